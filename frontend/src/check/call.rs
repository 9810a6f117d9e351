//! Calls: choosing among the program's functions and the builtins, and converting the arguments.

use clport_builtins::{self as builtins, Caller, Implementation};
use clport_ir::{FunctionId, Numeric, Scalar, Space};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::convert::{Fit, fit};
use super::{Binding, Checker};
use crate::diagnostic::{Checked, Reported};
use crate::source::Loc;
use crate::symbol::Symbol;
use crate::tree::{Call, Callee, ExprKind, Node};
use crate::types::{Kind, Type, promoted};

pub type Arguments<'t> = SmallVec<[Node<'t>; 8]>;

/// Resolving is slow, and a program makes the same few calls many times.
pub type ResolvedBuiltins<'t> = FxHashMap<(Symbol, SmallVec<[builtins::Type; 4]>), &'t Builtin<'t>>;

pub struct Builtin<'t> {
    params: &'t [Type<'t>],
    result: Type<'t>,
    implementation: Implementation,
    leniency: Option<builtins::Leniency>,
    exact: bool,
}

impl<'t> Checker<'_, '_, 't> {
    pub(super) fn is_builtin(&self, name: Symbol) -> bool {
        builtins::is_builtin(self.spelling(name), self.caller)
    }

    pub fn call(&mut self, name: Symbol, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        let arguments =
            arguments.iter().map(|argument| self.value(argument)).collect::<Checked<Arguments>>()?;
        match self.lookup(name) {
            // A routine's own name, used inside it, means another overload.
            Binding::Function if self.caller != Caller::Library => self.call_function(name, &arguments, loc),
            Binding::Failed => Err(Reported),
            Binding::Function | Binding::Undeclared | Binding::Unknown => {
                self.call_undeclared(name, &arguments, loc)
            }
            _ => Err(self.error(loc, format!("'{}' is not a function", self.spelling(name)))),
        }
    }

    fn call_function(&mut self, name: Symbol, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        let overloads = self.overloads.get(&name).ok_or(Reported)?;
        if let [only] = overloads[..]
            && !self.program.functions[only].overloadable
        {
            return self.call_chosen(only, arguments, loc);
        }
        let fits_of = |&id: &FunctionId| {
            let params = self.program.functions[id].params;
            let fits = arguments.iter().zip(params).map(|(argument, &param)| fit(argument, param));
            Some((
                id,
                fits.collect::<Option<SmallVec<[Fit; 8]>>>().filter(|_| params.len() == arguments.len())?,
            ))
        };
        let viable: Vec<_> = overloads.iter().filter_map(fits_of).collect();
        let beats = |a: &[Fit], b: &[Fit]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let best = viable
            .iter()
            .find(|(id, fits)| viable.iter().all(|other| other.0 == *id || beats(fits, &other.1)));

        // A builtin of the same name is one more overload, which loses a tie.
        let close = |(argument, &fit): (&Node, &Fit)| {
            fit == Fit::Exact || fit == Fit::Promotion && argument.ty.pointee().is_some()
        };
        if !best.is_some_and(|(_, fits)| arguments.iter().zip(fits).all(close))
            && let Ok(builtin) = self.resolve_builtin(name, arguments)
            && (builtin.exact || best.is_none())
        {
            return self.call_builtin(builtin, arguments, loc);
        }
        if let Some(&(id, _)) = best {
            return self.call_chosen(id, arguments, loc);
        }
        let types = arguments.iter().map(|argument| argument.ty.to_string()).collect::<Vec<_>>().join(", ");
        let count = if viable.is_empty() { "no" } else { "more than one" };
        Err(self.error(loc, format!("{count} overload of '{}' takes ({types})", self.spelling(name))))
    }

    fn call_chosen(&mut self, id: FunctionId, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        let function = &self.program.functions[id];
        let (params, result) = (function.params, function.result);
        if params.len() != arguments.len() {
            let (name, expected, given) = (self.spelling(function.name), params.len(), arguments.len());
            let message = format!("'{name}' takes {expected} argument(s), not {given}");
            return Err(self.cx.report.conflict(loc, message, function.loc));
        }
        if !result.is_complete() && result.kind != Kind::Void {
            return Err(self.error(loc, format!("the result has the incomplete type '{result}'")));
        }
        let converted =
            arguments.iter().zip(params).map(|(argument, &param)| self.assignable(argument, param));
        let converted = converted.collect::<Checked<Arguments>>()?;
        self.call_node(Callee::Function(id), &converted, result, loc)
    }

    fn call_node(
        &mut self,
        callee: Callee,
        arguments: &[Node<'t>],
        ty: Type<'t>,
        loc: Loc,
    ) -> Checked<Node<'t>> {
        let call = self.arena.alloc(Call { callee, arguments: self.arena.alloc_slice_copy(arguments) });
        self.node(ExprKind::Call(call), ty, loc)
    }

    fn call_undeclared(&mut self, name: Symbol, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        let is_cl2 = self.cx.is_cl2();
        match (self.spelling(name), arguments) {
            ("printf", _) => return self.printf(arguments, loc),
            ("to_global", [pointer]) if is_cl2 => return self.narrow_pointer(pointer, Space::Global),
            ("to_local", [pointer]) if is_cl2 => return self.narrow_pointer(pointer, Space::Local),
            ("to_private", [pointer]) if is_cl2 => return self.narrow_pointer(pointer, Space::Private),
            ("get_fence", [pointer]) if is_cl2 => {
                let flags = [clport_ir::fence::LOCAL, clport_ir::fence::GLOBAL];
                let [local, global] = flags.map(|flag| self.literal(flag, Scalar::UInt, loc));
                let is_local = self.narrow_pointer(pointer, Space::Local)?;
                return self.conditional([is_local, local, global], loc);
            }
            (text, _) if let Some(stem) = text.strip_prefix("__builtin_") => {
                return self.gnu_builtin(&String::from(stem), arguments, loc);
            }
            _ => {}
        }
        self.builtin(name, arguments, loc)
    }

    /// A call of one of OpenCL's builtins on values.
    pub(super) fn builtin(&mut self, name: Symbol, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        match self.resolve_builtin(name, arguments) {
            Ok(builtin) => self.call_builtin(builtin, arguments, loc),
            Err(message) if self.is_builtin(name) => Err(self.error(loc, message)),
            Err(_) => {
                self.rebind(name, Binding::Failed, loc);
                let name = self.spelling(name);
                let message = super::missing_feature(name);
                let message = message.unwrap_or_else(|| format!("the function '{name}' is not declared"));
                Err(self.error(loc, message))
            }
        }
    }

    fn resolve_builtin(&mut self, name: Symbol, arguments: &[Node<'t>]) -> Result<&'t Builtin<'t>, String> {
        let describe = |argument: &Node| {
            let unfit = || format!("'{}' cannot take a '{}'", self.spelling(name), argument.ty);
            argument.ty.for_builtins().ok_or_else(unfit)
        };
        let key = (name, arguments.iter().map(describe).collect::<Result<SmallVec<_>, _>>()?);
        if let Some(known) = self.builtins.get(&key) {
            return Ok(known);
        }
        let call = builtins::resolve(self.spelling(name), &key.1, self.caller);
        let call = call.map_err(|error| error.to_string().replace('`', "'"))?;
        let builtin = &*self.arena.alloc(Builtin {
            params: self.arena.alloc_slice_fill_iter(call.params.iter().map(|&ty| self.builtin_type(ty))),
            result: self.builtin_type(call.result),
            implementation: call.implementation,
            leniency: call.leniency,
            exact: call.params[..] == key.1[..],
        });
        self.builtins.insert(key, builtin);
        Ok(builtin)
    }

    fn builtin_type(&self, ty: builtins::Type) -> Type<'t> {
        match ty {
            builtins::Type::Void => Kind::Void.into(),
            builtins::Type::Bool => Kind::Bool.into(),
            builtins::Type::Value(numeric) => numeric.into(),
            builtins::Type::Pointer(space, pointee) => {
                self.pointer_to(Type::from(pointee.map_or(Kind::Void, Kind::Numeric)).in_space(space))
            }
            builtins::Type::Event => Kind::Event.into(),
            builtins::Type::Sampler => Kind::Sampler.into(),
            builtins::Type::Image(shape, access) => Kind::Image(shape, access).into(),
        }
    }

    fn call_builtin(
        &mut self,
        builtin: &'t Builtin<'t>,
        arguments: &[Node<'t>],
        loc: Loc,
    ) -> Checked<Node<'t>> {
        if let Some(leniency) = builtin.leniency {
            self.warn(loc, leniency.to_string());
        }
        self.require_support(builtin.result, loc)?;
        let converted =
            arguments.iter().zip(builtin.params).map(|(argument, &param)| self.convert(argument, param));
        let converted = converted.collect::<Checked<Arguments>>()?;
        self.call_node(Callee::Builtin(builtin.implementation), &converted, builtin.result, loc)
    }

    /// Floats stay as they are: the host widens them, so that printing one needs no `double` on the device.
    fn printf(&mut self, arguments: &[Node<'t>], loc: Loc) -> Checked<Node<'t>> {
        let is_text = |ty: Type| {
            ty.pointee().is_some_and(|pointee| pointee.space() == Space::Constant && pointee.bytes() == 1)
        };
        if !arguments.first().is_some_and(|format| is_text(format.ty)) {
            return Err(self.error(loc, "printf needs a format string in the __constant address space"));
        }
        let promote = |&argument: &Node<'t>| match argument.ty.arithmetic() {
            Some(Numeric { scalar: Scalar::Half, lanes: 1 }) => self.convert(argument, Scalar::Float),
            Some(numeric) => self.convert(argument, promoted(numeric)),
            None if argument.ty.pointee().is_some() => Ok(argument),
            None => Err(self.error(argument.loc, format!("printf cannot print a '{}'", argument.ty))),
        };
        let arguments = arguments.iter().map(promote).collect::<Checked<Arguments>>()?;
        self.call_node(Callee::Printf, &arguments, Scalar::Int.into(), loc)
    }

    fn narrow_pointer(&mut self, pointer: Node<'t>, space: Space) -> Checked<Node<'t>> {
        match pointer.ty.pointee().filter(|pointee| pointee.space() != Space::Constant) {
            Some(pointee) => self.node(
                ExprKind::IfInSpace(space, pointer),
                self.pointer_to(pointee.in_space(space)),
                pointer.loc,
            ),
            None => Err(self.error(pointer.loc, format!("'{}' is not a generic pointer", pointer.ty))),
        }
    }
}
