//! The rules of OpenCL C. The parser calls these methods as it reads, and gets typed [`crate::tree`] nodes back.

mod access;
mod call;
mod control;
mod convert;
mod declare;
mod gnu;
mod kernel;
mod operators;
mod record;
mod scope;

use bumpalo::Bump;
use clport_builtins::Caller;
use clport_ir::{Scalar, Space};
use rustc_hash::FxHashMap;

pub use declare::{Attributes, Declaration, Storage};
pub use scope::{Binding, Tag};

use crate::context::Context;
use crate::diagnostic::{Checked, Reported};
use crate::source::Loc;
use crate::symbol::Symbol;
use crate::tree::{Expr, ExprKind, Node, Program};
use crate::types::{Array, Kind, Type};
use crate::{constant, limits};

pub struct Checker<'a, 'c, 't> {
    pub cx: &'a mut Context<'c>,
    pub arena: &'t Bump,
    pub program: Program<'t>,
    caller: Caller,
    scopes: scope::Scopes<'t>,
    function: control::FunctionState<'t>,
    /// By record and name; the members of an anonymous member count too.
    members: FxHashMap<(u32, Symbol), record::Member<'t>>,
    records: u32,
    builtins: call::ResolvedBuiltins<'t>,
    linked_variables: FxHashMap<Symbol, clport_ir::GlobalId>,
    overloads: FxHashMap<Symbol, Vec<clport_ir::FunctionId>>,
    static_bytes: u64,
    range_values: u64,
    warned: Vec<&'static str>,
}

impl<'a, 'c, 't> Checker<'a, 'c, 't> {
    pub fn new(cx: &'a mut Context<'c>, arena: &'t Bump, caller: Caller) -> Self {
        Self {
            cx,
            arena,
            program: Program::default(),
            caller,
            scopes: scope::Scopes::default(),
            function: control::FunctionState::default(),
            members: FxHashMap::default(),
            records: 0,
            builtins: call::ResolvedBuiltins::default(),
            linked_variables: FxHashMap::default(),
            overloads: FxHashMap::default(),
            static_bytes: 0,
            range_values: 0,
            warned: Vec::new(),
        }
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) -> Reported {
        self.cx.report.error(loc, message)
    }

    #[cold]
    pub fn warn(&mut self, loc: Loc, message: impl Into<String>) {
        self.cx.report.warn(loc, message);
    }

    /// Warns of an extension's first use only.
    pub fn warn_once(&mut self, loc: Loc, message: &'static str) {
        if !self.warned.contains(&message) {
            self.warned.push(message);
            self.warn(loc, message);
        }
    }

    pub fn spelling(&self, symbol: Symbol) -> &str {
        &self.cx.names[symbol]
    }

    /// A scalar with these bits.
    pub fn literal(&self, bits: u64, ty: impl Into<Type<'t>>, loc: Loc) -> Node<'t> {
        let ty = ty.into();
        self.arena.alloc(Expr { kind: ExprKind::Literal(bits & ty.lane_type().mask()), ty, loc, depth: 0 })
    }

    /// Makes a node, or a literal if its operands are literals.
    fn node(&mut self, kind: ExprKind<'t>, ty: impl Into<Type<'t>>, loc: Loc) -> Checked<Node<'t>> {
        let (mut depth, mut literal_operands) = (0, true);
        kind.for_each_operand(|operand| {
            depth = depth.max(operand.depth + 1);
            literal_operands &= operand.literal().is_some();
        });
        let expr = Expr { kind, ty: ty.into(), loc, depth };
        if literal_operands && let Some(folded) = self.folded(&expr) {
            return Ok(folded);
        }
        self.function.deepest = self.function.deepest.max(depth);
        if depth > limits::EXPRESSION_DEPTH {
            return Err(self.cx.report.past_limit(
                loc,
                "the depth of this expression",
                limits::EXPRESSION_DEPTH,
            ));
        }
        if self.arena.allocated_bytes() > limits::TREE_BYTES {
            return Err(self.cx.report.past_limit(loc, "the memory for this program's syntax tree", "2 GiB"));
        }
        Ok(self.arena.alloc(expr))
    }

    /// Accounts for the values that an `A ... B` adds.
    pub fn spend_range(&mut self, values: u64, loc: Loc) -> Checked<()> {
        self.range_values = self.range_values.saturating_add(values);
        if self.range_values > limits::RANGE_VALUES {
            return Err(self.cx.report.past_limit(
                loc,
                "the number of values in ranges",
                limits::RANGE_VALUES,
            ));
        }
        Ok(())
    }

    /// The literal that a constant scalar expression amounts to.
    fn folded(&self, expr: &Expr<'t>) -> Option<Node<'t>> {
        if expr.ty.lanes() > 1 || expr.ty.is_aggregate() {
            return None;
        }
        let lane = constant::evaluate(expr, &self.program)?[0];
        lane.base.is_none().then(|| self.literal(lane.bits, expr.ty, expr.loc))
    }

    /// The value of an integer constant expression. `what` names its purpose.
    pub fn integer_constant(&mut self, expr: Node<'t>, what: &str) -> Checked<i128> {
        let expr = self.value(expr)?;
        self.try_integer(expr)
            .ok_or_else(|| self.error(expr.loc, format!("{what} must be an integer constant")))
    }

    pub fn try_integer(&self, value: Node<'t>) -> Option<i128> {
        constant::integer(value).or_else(|| constant::integer(self.folded(value)?))
    }

    /// A pointer that the program declares, whose pointee has the language's default space if it names none.
    pub fn declared_pointer(&mut self, pointee: Type<'t>, loc: Loc) -> Checked<Type<'t>> {
        let default = if self.cx.is_cl2() { Space::Generic } else { Space::Private };
        let pointer = self.pointer_to(pointee.in_space(pointee.qualifiers.space.unwrap_or(default)));
        self.within_limits(pointer, loc)
    }

    fn pointer_to(&self, pointee: Type<'t>) -> Type<'t> {
        Kind::Pointer(self.arena.alloc(pointee)).into()
    }

    pub fn array_of(&mut self, element: Type<'t>, length: Option<u64>, loc: Loc) -> Checked<Type<'t>> {
        if !element.is_complete() || matches!(element.kind, Kind::Image(..)) {
            return Err(self.error(loc, format!("an array cannot have elements of type '{element}'")));
        }
        let array = self.arena.alloc(Array { element: element.with(Default::default()), length });
        self.within_limits(Type::from(Kind::Array(array)).with(element.qualifiers), loc)
    }

    fn within_limits(&mut self, ty: Type<'t>, loc: Loc) -> Checked<Type<'t>> {
        if u32::from(ty.depth) > limits::NESTING {
            return Err(self.cx.report.past_limit(loc, "the nesting of this type", limits::NESTING));
        }
        if ty.bytes() > limits::TYPE_BYTES {
            return Err(self.cx.report.past_limit(loc, "the size of this type", "2 GiB"));
        }
        Ok(ty)
    }

    /// Refuses values of a type that the device lacks.
    pub fn require_support(&mut self, ty: Type<'t>, loc: Loc) -> Checked<()> {
        let extension = match ty.numeric().map(|numeric| numeric.scalar) {
            Some(Scalar::Double) if !self.cx.features.fp64 => "cl_khr_fp64",
            Some(Scalar::Half) if !self.cx.features.fp16 => "cl_khr_fp16",
            None if matches!(ty.kind, Kind::Image(..)) && !self.cx.features.images => "image support",
            _ => return Ok(()),
        };
        Err(self.error(loc, format!("'{}' needs {extension}, which this device lacks", ty.unqualified())))
    }
}

/// The message for an undeclared name that gives away a feature which clport or this language version lacks.
pub fn missing_feature(name: &str) -> Option<String> {
    let feature = match name {
        _ if ["generic", "to_global", "to_local", "to_private"].contains(&name)
            || clport_builtins::enumerator(name).is_some()
            || scope::predeclared_type(name, true).is_some() =>
        {
            return Some(format!("'{name}' needs -cl-std=CL2.0 or CL3.0"));
        }
        "template" | "class" | "namespace" | "typename" | "using" | "operator" => "C++ in kernels",
        "pipe" | "reserve_id_t" | "read_pipe" | "write_pipe" | "reserve_read_pipe" | "reserve_write_pipe" => {
            "pipes"
        }
        "queue_t" | "clk_event_t" | "ndrange_t" | "enqueue_kernel" | "get_default_queue" => {
            "device-side enqueue"
        }
        "image2d_depth_t" | "image2d_array_depth_t" => "depth images",
        "image2d_msaa_t" | "image2d_array_msaa_t" => "multisample images",
        "counter32_t" | "counter64_t" => "atomic counters",
        _ => return None,
    };
    Some(format!("'{name}' belongs to {feature}, which clport does not support"))
}
