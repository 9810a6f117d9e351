//! What names mean. Each symbol indexes its innermost meaning, and leaving a scope undoes what the scope bound.

use clport_ir::{GlobalId, ImageAccess, ImageShape, Numeric, Scalar};
use cranelift_entity::SecondaryMap;

use super::{Checker, Declaration};
use crate::diagnostic::Checked;
use crate::source::Loc;
use crate::symbol::Symbol;
use crate::tree::{ExprKind, Local, Node};
use crate::types::{Kind, Record, Type};

#[derive(Clone, Copy, Default)]
pub enum Binding<'t> {
    /// Not yet compared with the predeclared names.
    #[default]
    Unknown,
    Undeclared,
    /// Its declaration or an earlier use was an error, so a use adds no message.
    Failed,
    Typedef(&'t Type<'t>),
    /// The name of a function's type, which can only declare functions.
    FunctionTypedef(&'t Declaration<'t>),
    /// With its value, if that is a literal that cannot change.
    Local(&'t Local<'t>, Option<Node<'t>>),
    Global(GlobalId),
    Enumerator(Node<'t>),
    Function,
}

#[derive(Clone, Copy)]
pub enum Tag<'t> {
    Record(&'t Record<'t>),
    Enum(Scalar),
}

#[derive(Clone, Copy, Default)]
struct Entry<T> {
    meaning: T,
    loc: Loc,
    /// 0 for what is predeclared, 1 for the file's scope.
    depth: u32,
}

enum Shadowed<'t> {
    Name(Symbol, Entry<Binding<'t>>),
    Tag(Symbol, Entry<Option<Tag<'t>>>),
}

#[derive(Default)]
pub struct Scopes<'t> {
    names: SecondaryMap<Symbol, Entry<Binding<'t>>>,
    tags: SecondaryMap<Symbol, Entry<Option<Tag<'t>>>>,
    shadowed: Vec<Shadowed<'t>>,
    /// For each block scope, the length of `shadowed` when it began.
    starts: Vec<usize>,
}

impl Scopes<'_> {
    fn depth(&self) -> u32 {
        self.starts.len() as u32 + 1
    }
}

impl<'t> Checker<'_, '_, 't> {
    pub fn enter_scope(&mut self) {
        self.scopes.starts.push(self.scopes.shadowed.len());
    }

    pub fn leave_scope(&mut self) {
        let Scopes { names, tags, shadowed, starts } = &mut self.scopes;
        for old in shadowed.drain(starts.pop().expect("a scope is open")..).rev() {
            match old {
                Shadowed::Name(name, entry) => names[name] = entry,
                Shadowed::Tag(name, entry) => tags[name] = entry,
            }
        }
    }

    /// How many blocks are open.
    pub fn block_depth(&self) -> usize {
        self.scopes.starts.len()
    }

    #[inline]
    pub fn lookup(&mut self, name: Symbol) -> Binding<'t> {
        if let Binding::Unknown = self.scopes.names[name].meaning {
            self.scopes.names[name].meaning = self.predeclared(name);
        }
        self.scopes.names[name].meaning
    }

    fn predeclared(&self, name: Symbol) -> Binding<'t> {
        let (text, is_cl2) = (self.spelling(name), self.cx.is_cl2());
        if is_cl2 && let Some(Ok(value)) = clport_builtins::enumerator(text).map(str::parse) {
            return Binding::Enumerator(self.literal(value, Scalar::UInt, Loc::default()));
        }
        predeclared_type(text, is_cl2)
            .map_or(Binding::Undeclared, |ty| Binding::Typedef(self.arena.alloc(ty)))
    }

    /// The meaning that the innermost scope gives `name`, and where it does so.
    pub(super) fn in_this_scope(&self, name: Symbol) -> Option<(Binding<'t>, Loc)> {
        let entry = self.scopes.names[name];
        let declared = entry.depth == self.scopes.depth() && !matches!(entry.meaning, Binding::Failed);
        declared.then_some((entry.meaning, entry.loc))
    }

    pub fn rebind(&mut self, name: Symbol, meaning: Binding<'t>, loc: Loc) {
        let entry = Entry { meaning, loc, depth: self.scopes.depth() };
        let old = std::mem::replace(&mut self.scopes.names[name], entry);
        self.scopes.shadowed.push(Shadowed::Name(name, old));
    }

    /// Declares a name that this scope must not have yet.
    pub fn bind(&mut self, name: Symbol, meaning: Binding<'t>, loc: Loc) -> Checked<()> {
        if let Some((_, earlier)) = self.in_this_scope(name) {
            return Err(self.cx.report.conflict(
                loc,
                format!("'{}' is already declared", self.spelling(name)),
                earlier,
            ));
        }
        self.rebind(name, meaning, loc);
        Ok(())
    }

    /// The tag's meaning, and whether the innermost scope gives it.
    pub fn lookup_tag(&self, name: Symbol) -> Option<(Tag<'t>, bool)> {
        let entry = self.scopes.tags[name];
        Some((entry.meaning?, entry.depth == self.scopes.depth()))
    }

    pub fn bind_tag(&mut self, name: Symbol, tag: Tag<'t>, loc: Loc) {
        let entry = Entry { meaning: Some(tag), loc, depth: self.scopes.depth() };
        let old = std::mem::replace(&mut self.scopes.tags[name], entry);
        self.scopes.shadowed.push(Shadowed::Tag(name, old));
    }

    /// An identifier as an expression.
    pub fn identifier(&mut self, name: Symbol, loc: Loc) -> Checked<Node<'t>> {
        let fault = match self.lookup(name) {
            Binding::Local(local, _) => return self.node(ExprKind::Local(local), local.ty.get(), loc),
            Binding::Global(id) => return self.node(ExprKind::Global(id), self.program.globals[id].ty, loc),
            Binding::Enumerator(value) => return self.node(value.kind, value.ty, loc),
            Binding::Failed => return Err(crate::diagnostic::Reported),
            Binding::Typedef(_) | Binding::FunctionTypedef(_) => "is a type, where a value is expected",
            Binding::Function => "is a function; OpenCL C has no function pointers",
            Binding::Unknown | Binding::Undeclared => {
                if let ("__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__", Some(id)) =
                    (self.spelling(name), self.function.id)
                {
                    let bytes = self.spelling(self.program.functions[id].name).into();
                    return self.string(bytes, loc);
                }
                self.rebind(name, Binding::Failed, loc);
                if let Some(message) = super::missing_feature(self.spelling(name)) {
                    return Err(self.error(loc, message));
                }
                "is not declared"
            }
        };
        Err(self.error(loc, format!("'{}' {fault}", self.spelling(name))))
    }
}

/// OpenCL C's type names that are no keywords. A program may declare them again, as many do.
pub fn predeclared_type<'t>(name: &str, is_cl2: bool) -> Option<Type<'t>> {
    let image = |shape| Kind::Image(shape, ImageAccess::ReadOnly).into();
    Some(match name {
        "size_t" | "uintptr_t" => Scalar::ULong.into(),
        "ptrdiff_t" | "intptr_t" => Scalar::Long.into(),
        "cl_mem_fence_flags" => Scalar::UInt.into(),
        "sampler_t" => Kind::Sampler.into(),
        "event_t" => Kind::Event.into(),
        "image1d_t" => image(ImageShape::D1),
        "image1d_array_t" => image(ImageShape::D1Array),
        "image1d_buffer_t" => image(ImageShape::D1Buffer),
        "image2d_t" => image(ImageShape::D2),
        "image2d_array_t" => image(ImageShape::D2Array),
        "image3d_t" => image(ImageShape::D3),
        "memory_order" | "memory_scope" if is_cl2 => Scalar::UInt.into(),
        "atomic_flag" if is_cl2 => Scalar::Int.into(),
        _ if is_cl2 && let Some(value) = name.strip_prefix("atomic_") => {
            predeclared_type(value, false).filter(|ty| ty.is_scalar() && ty.bytes() >= 4)?
        }
        _ => {
            let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let lanes = match &name[element.len()..] {
                "" => 1,
                lanes @ ("2" | "3" | "4" | "8" | "16") => lanes.parse().ok()?,
                _ => return None,
            };
            Numeric { scalar: element.parse().ok()?, lanes }.into()
        }
    })
}
