//! The checked program. Every conversion is a node, so lowering applies none of C's typing rules.

use std::cell::Cell;

use clport_builtins::Implementation;
use clport_ir::{self as ir, FunctionId, GlobalId, KernelSignature, Linkage, Space, Unroll};
use cranelift_entity::{PrimaryMap, entity_impl};

use crate::operator::Operator;
use crate::source::Loc;
use crate::symbol::Symbol;
use crate::types::Type;

/// One translation unit. Its handles are its own: lowering gives new ones to what it keeps.
#[derive(Default)]
pub struct Program<'t> {
    pub functions: PrimaryMap<FunctionId, Function<'t>>,
    pub globals: PrimaryMap<GlobalId, Global<'t>>,
}

pub struct Function<'t> {
    pub name: Symbol,
    pub loc: Loc,
    pub params: &'t [Type<'t>],
    pub result: Type<'t>,
    pub linkage: Linkage,
    pub overloadable: bool,
    pub noinline: bool,
    pub kernel: Option<KernelSignature>,
    pub body: Option<Body<'t>>,
}

pub struct Body<'t> {
    pub params: &'t [&'t Local<'t>],
    pub statement: Stmt<'t>,
    pub locals: u32,
}

/// A variable in the constant, global or local space, or a string literal.
pub struct Global<'t> {
    pub name: Symbol,
    pub loc: Loc,
    pub ty: Type<'t>,
    pub linkage: Linkage,
    pub definition: Definition,
}

pub enum Definition {
    Elsewhere,
    /// Declared with no initializer, which a later declaration may still give.
    Zero,
    Data(ir::Initializer),
}

/// A private variable, parameter or temporary.
pub struct Local<'t> {
    pub index: u32,
    pub name: Symbol,
    pub ty: Cell<Type<'t>>,
    pub address_taken: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(u32);
entity_impl!(Label);

/// The values that an initializer gives, by rising offset. The rest of the object is zero.
pub type Initializer<'t> = &'t [(u64, Node<'t>)];

pub type Node<'t> = &'t Expr<'t>;

#[derive(Clone, Copy)]
pub struct Expr<'t> {
    pub kind: ExprKind<'t>,
    pub ty: Type<'t>,
    pub loc: Loc,
    /// The height of the tree, which the checker bounds.
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'t> {
    /// The bits of a scalar, a sampler, an event or a pointer to no object.
    Literal(u64),

    // Objects.
    Local(&'t Local<'t>),
    Global(GlobalId),
    Deref(Node<'t>),
    /// The part of an object at this offset.
    Member(Node<'t>, u64),
    /// A compound literal or other unnamed object, initialized each time this is evaluated.
    Temporary(&'t (&'t Local<'t>, Initializer<'t>)),
    /// Lanes of a vector object or value, four bits each. Lane 3 of a 3-vector is nothing.
    Swizzle(Node<'t>, u64),

    Load(Node<'t>),
    AddressOf(Node<'t>),
    /// To this node's type. A scalar becomes a vector by repetition.
    Convert(Node<'t>),
    /// The lanes of these scalars and vectors, in order.
    Vector(&'t [Node<'t>]),
    Negate(Node<'t>),
    /// Operands have one type, but for a shift's count. Comparing scalars gives a `bool`, and `&&` and `||` take them.
    Binary(Operator, Node<'t>, Node<'t>),
    /// A pointer and a `long` number of bytes.
    Offset(Node<'t>, Node<'t>),
    /// With a `bool` condition, one arm is evaluated; with a vector, both are, and its top bits choose.
    Conditional(&'t [Node<'t>; 3]),
    Comma(Node<'t>, Node<'t>),
    Assign(Node<'t>, Node<'t>),
    /// `target op= x`, `++` or `--`.
    Update(&'t Update<'t>),
    /// Inside [`Update::value`], what the target held.
    Previous,
    /// Inside [`Update::value`], the value of [`Update::operand`].
    Operand,
    Call(&'t Call<'t>),
    /// A generic pointer if it points into this space, or else null.
    IfInSpace(Space, Node<'t>),
    /// A GNU statement expression.
    Statements(&'t (Stmt<'t>, Option<Node<'t>>)),
}

pub struct Update<'t> {
    pub target: Node<'t>,
    /// Evaluated before the target is read.
    pub operand: Node<'t>,
    pub value: Node<'t>,
    pub gives_previous: bool,
}

pub struct Call<'t> {
    pub callee: Callee,
    pub arguments: &'t [Node<'t>],
}

#[derive(Clone, Copy)]
pub enum Callee {
    Function(FunctionId),
    Builtin(Implementation),
    Printf,
}

impl<'t> Expr<'t> {
    pub fn literal(&self) -> Option<u64> {
        match self.kind {
            ExprKind::Literal(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_object(&self) -> bool {
        use ExprKind::*;
        match self.kind {
            Swizzle(base, _) => base.is_object(),
            kind => matches!(kind, Local(_) | Global(_) | Deref(_) | Member(..) | Temporary(_)),
        }
    }
}

impl<'t> ExprKind<'t> {
    /// Visits the operands that are not inside statements.
    pub fn for_each_operand(self, mut visit: impl FnMut(Node<'t>)) {
        use ExprKind::*;
        match self {
            Literal(_) | Local(_) | Global(_) | Previous | Operand => {}
            Deref(x) | Member(x, _) | Swizzle(x, _) | Load(x) | AddressOf(x) | Convert(x) | Negate(x) => {
                visit(x)
            }
            IfInSpace(_, x) => visit(x),
            Binary(_, x, y) | Offset(x, y) | Comma(x, y) | Assign(x, y) => [x, y].into_iter().for_each(visit),
            Temporary((_, values)) => values.iter().for_each(|&(_, value)| visit(value)),
            Vector(operands) => operands.iter().copied().for_each(visit),
            Conditional(operands) => operands.iter().copied().for_each(visit),
            Update(update) => [update.target, update.operand, update.value].into_iter().for_each(visit),
            Call(call) => call.arguments.iter().copied().for_each(visit),
            Statements((_, result)) => result.iter().copied().for_each(visit),
        }
    }
}

/// The lane numbers in a [`ExprKind::Swizzle`] of this many lanes.
pub fn swizzle_lanes(packed: u64, count: u8) -> impl Iterator<Item = usize> {
    (0..count).map(move |position| (packed >> (4 * position) & 15) as usize)
}

#[derive(Clone, Copy)]
pub enum Stmt<'t> {
    Expr(Node<'t>),
    Initialize(&'t Local<'t>, Initializer<'t>, Loc),
    Block(&'t [Stmt<'t>]),
    /// Allows or forbids contraction up to the end of the enclosing block.
    Contract(bool),
    If(Node<'t>, &'t Stmt<'t>, Option<&'t Stmt<'t>>),
    Loop(&'t Loop<'t>),
    Switch(&'t Switch<'t>),
    Label(Label),
    /// Also `break` and `continue`.
    Goto(Label),
    Return(Option<Node<'t>>),
}

pub struct Loop<'t> {
    pub condition: Option<Node<'t>>,
    pub tests_first: bool,
    pub body: Stmt<'t>,
    pub step: Option<Node<'t>>,
    pub next_turn: Label,
    pub end: Label,
    pub unroll: Unroll,
}

pub struct Switch<'t> {
    pub value: Node<'t>,
    pub cases: &'t [(u64, Label)],
    pub default: Label,
    pub body: Stmt<'t>,
    pub end: Label,
}
