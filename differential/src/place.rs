//! Objects in memory, in every address space, and the ways to name a part of one.

use crate::program::{Generator, Member};
use crate::tree::Node;
use crate::types::{Class, Type, UINT, pick};

/// The size of the union `Raw`, which has no padding and so may be seen as any integer type.
pub const RAW_BYTES: u32 = 64;

pub fn fits_raw(ty: Type) -> bool {
    !ty.is_float() && ty.bytes() <= RAW_BYTES
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Private,
    Global,
    Local,
    Constant,
}

impl Space {
    pub const WRITABLE: [Self; 3] = [Self::Private, Self::Global, Self::Local];

    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Local => "local",
            Self::Constant => "constant",
        }
    }
}

impl Generator {
    pub fn writable_space(&mut self) -> Space {
        if self.rng.bool() { Space::Private } else { pick(&mut self.rng, &Space::WRITABLE) }
    }

    pub fn any_space(&mut self) -> Space {
        if self.rng.u8(..8) == 0 { Space::Constant } else { self.writable_space() }
    }

    /// A number below `count`.
    pub fn index(&mut self, count: u32, depth: u32) -> Node {
        if depth == 0 || self.rng.u32(..100) >= self.dynamic_index_percent {
            return Node::fixed(self.rng.u32(..count).to_string(), []);
        }
        Node::fixed(format!("$0 % {count}u"), [self.expression(UINT, depth.min(2) - 1)])
    }

    /// A whole `Record` that this work-item owns.
    pub fn record(&mut self, space: Space, depth: u32) -> Node {
        match (space, self.rng.u8(..3)) {
            (Space::Private, 0) => Node::fixed("record", []),
            (Space::Private, 1) => Node::fixed("(*own)", []),
            (Space::Private, _) => Node::fixed("records[$0]", [self.index(2, depth)]),
            (Space::Global, _) => Node::fixed("(*far)", []),
            (Space::Local, _) => Node::fixed("(*near)", []),
            (Space::Constant, _) => Node::fixed("table[$0]", [self.index(2, depth)]),
        }
    }

    fn raw(&mut self, space: Space, depth: u32) -> Node {
        if space == Space::Private && self.rng.bool() {
            return Node::fixed("raw", []);
        }
        Node::fixed("$0.raw", [self.record(space, depth)])
    }

    /// An aligned integer or vector somewhere in a `Raw`.
    pub fn punned(&mut self, ty: Type, space: Space, depth: u32) -> Node {
        let (raw, index) = (self.raw(space, depth), self.index(RAW_BYTES / ty.bytes(), depth));
        if ty.lanes == 1 && ty.class == Class::Unsigned && self.rng.bool() {
            return Node::fixed(format!("$0.{ty}s[$1]"), [raw, index]);
        }
        Node::fixed(format!("(({} {ty} *)&$0)[$1]", space.name()), [raw, index])
    }

    /// The address for a `vload` or `vstore` of `ty`, aligned only to its lanes.
    pub fn lane_address(&mut self, ty: Type, space: Space, depth: u32) -> Node {
        let starts = RAW_BYTES / ty.scalar().bytes() - ty.lanes + 1;
        let text = format!("({} {} *)&$0 + $1", space.name(), ty.scalar());
        Node::fixed(text, [self.raw(space, depth), self.index(starts, depth)])
    }

    /// Somewhere that holds a number, and its type. `wanted` is a wish.
    pub fn place(&mut self, wanted: Option<Type>, space: Space, depth: u32) -> (Node, Type) {
        let fits = |ty: &Type| wanted.is_none_or(|wanted| wanted == *ty);
        let choice = self.rng.u8(..8);
        if space == Space::Private && self.rng.u32(..100) >= self.memory_percent {
            let fitting: Vec<_> = (0..self.variables.len()).filter(|&i| fits(&self.variables[i])).collect();
            let index = self.rng.choice(fitting).unwrap_or_else(|| self.rng.usize(..self.variables.len()));
            return (Node::fixed(format!("v{index}"), []), self.variables[index]);
        }
        if choice == 0 && space != Space::Constant {
            return (Node::fixed(format!("(*{}_pointer)", space.name()), []), self.pointee);
        }
        let ty = wanted.unwrap_or_else(|| Type::random(&mut self.rng));
        // A store to a 3-vector may write its fourth lane.
        if choice < 4 && fits_raw(ty) && ty.lanes != 3 {
            return (self.punned(ty, space, depth), ty);
        }
        let fitting: Vec<_> = self.members.iter().filter(|member| fits(&member.ty)).cloned().collect();
        let Member { path, ty, count } =
            self.rng.choice(fitting).unwrap_or_else(|| pick(&mut self.rng, &self.members));
        let record = self.record(space, depth);
        match count {
            Some(count) => (Node::fixed(format!("$0.{path}[$1]"), [record, self.index(count, depth)]), ty),
            None => (Node::fixed(format!("$0.{path}"), [record]), ty),
        }
    }

    /// A value for the pointer variable of `space`.
    pub fn address(&mut self, space: Space, depth: u32) -> Node {
        match self.rng.u8(..6) {
            0 if depth > 0 => {
                let parts =
                    [self.condition(1), self.address(space, depth - 1), self.address(space, depth - 1)];
                Node::fixed("($0 ? $1 : $2)", parts)
            }
            1 if depth > 0 => {
                let text = format!("({} {} *)(size_t)$0", space.name(), self.pointee);
                Node::fixed(text, [self.address(space, depth - 1)])
            }
            2 if space == Space::Private => Node::fixed("&v0", []),
            _ => Node::fixed("&$0", [self.punned(self.pointee, space, depth)]),
        }
    }
}
