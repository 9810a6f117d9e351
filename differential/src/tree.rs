//! A program as text with holes, which is all the structure that printing and reducing need.

use std::fmt;

use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A value without side effects, which any other of its type may replace.
    Expression(Type),
    /// A run of statements or functions, any of which may be dropped.
    List,
    /// Anything else.
    Fixed,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) role: Role,
    /// `$0`, `$1` and so on stand for the children, each any number of times. A list has no text.
    pub(crate) text: String,
    pub(crate) children: Vec<Node>,
}

impl Node {
    pub(crate) fn expression(ty: Type, text: impl Into<String>, children: impl Into<Vec<Self>>) -> Self {
        Self { role: Role::Expression(ty), ..Self::fixed(text, children) }
    }

    pub(crate) fn fixed(text: impl Into<String>, children: impl Into<Vec<Self>>) -> Self {
        Self { role: Role::Fixed, text: text.into(), children: children.into() }
    }

    pub(crate) fn list(children: Vec<Self>) -> Self {
        Self { role: Role::List, text: String::new(), children }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.role == Role::List {
            return self.children.iter().try_for_each(|child| writeln!(f, "{child}"));
        }
        let mut pieces = self.text.split('$');
        f.write_str(pieces.next().unwrap_or_default())?;
        pieces.try_for_each(|piece| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let index: usize = piece[..piece.len() - rest.len()].parse().map_err(|_| fmt::Error)?;
            write!(f, "{}{rest}", self.children[index])
        })
    }
}
