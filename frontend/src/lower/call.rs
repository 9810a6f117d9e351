//! Calls of the program's functions and of builtins.

use clport_builtins::{self as builtins, Caller, Implementation};
use clport_ir::{self as ir, FunctionId, Op, Scalar, Value, Values};
use smallvec::{SmallVec, smallvec};

use super::{Lowering, lane_types};
use crate::tree::{Call, Callee, ExprKind, Node};

impl<'t> Lowering<'_, '_, '_, 't> {
    /// `result_address` is where an aggregate result goes.
    pub(super) fn call(&mut self, call: &Call<'t>, expr: Node<'t>, result_address: Option<Value>) -> Values {
        let arguments: SmallVec<[Values; 4]> =
            call.arguments.iter().map(|argument| self.argument(argument)).collect();
        self.locate(expr);
        let flat: Values = result_address.into_iter().chain(arguments.iter().flatten().copied()).collect();
        let results: SmallVec<[_; 16]> = lane_types(expr.ty).filter(|_| result_address.is_none()).collect();
        let implementation = match call.callee {
            Callee::Printf => return smallvec![ir::printf::call(&mut self.ir, &arguments)],
            Callee::Builtin(implementation) => implementation,
            Callee::Function(id) => match self.redeclared_builtin(id) {
                Some(implementation) => implementation,
                None => return self.ir.effect(Op::Call(self.unit.function(id)), &flat, &results),
            },
        };
        match implementation {
            Implementation::Whole(callee) => self.builtin(callee, &flat, &results),
            Implementation::PerLane(callee) => {
                let call_lane = |lane| {
                    let of_lane =
                        |(lanes, argument): (&Values, &Node)| self.lane_argument(lanes, argument, lane);
                    let scalars: Values = arguments.iter().zip(call.arguments).map(of_lane).collect();
                    self.builtin(callee, &scalars, &results[..1])[0]
                };
                (0..results.len()).map(call_lane).collect()
            }
            Implementation::Reinterpret => {
                let mut lanes = flat;
                if lanes.len() == 3 {
                    lanes.push(self.ir.constant(call.arguments[0].ty.lane_type(), 0));
                }
                let mut lanes = self.ir.reinterpret(&lanes, results[0]);
                lanes.truncate(results.len());
                lanes
            }
        }
    }

    fn argument(&mut self, argument: Node<'t>) -> Values {
        if !argument.ty.is_aggregate() {
            return self.lanes(argument);
        }
        if let ExprKind::Call(_) = argument.kind {
            return smallvec![self.aggregate(argument).pointer];
        }
        let copy = self.temporary(argument.ty);
        self.store_value(copy, argument);
        smallvec![copy.pointer]
    }

    fn lane_argument(&mut self, lanes: &[Value], argument: Node, lane: usize) -> Value {
        match argument.ty.pointee() {
            Some(pointee) => {
                self.ir.ptr_offset(lanes[0], lane as i64 * i64::from(pointee.lane_type().bytes()))
            }
            None => lanes[lane % lanes.len()],
        }
    }

    fn builtin(&mut self, callee: builtins::Callee, arguments: &[Value], results: &[ir::Type]) -> Values {
        let op = match callee {
            builtins::Callee::Op(op) => op,
            builtins::Callee::Routine(routine) => {
                let output = &mut *self.unit.output;
                Op::Call(*output.routines.entry(routine).or_insert_with(|| {
                    let id = output.module.functions.push(ir::Function::default());
                    output.routines_to_define.push((routine, id));
                    id
                }))
            }
        };
        self.ir.effect(op, arguments, results)
    }

    fn caller(&self) -> Caller {
        self.unit.cx.options.caller()
    }

    /// The builtin that a function means which the program declares, never defines, and types as a builtin.
    fn redeclared_builtin(&self, id: FunctionId) -> Option<Implementation> {
        let function = Some(&self.unit.program.functions[id]).filter(|function| function.body.is_none())?;
        let params = function.params.iter().map(|param| param.numeric().and(param.for_builtins()));
        let params = params.collect::<Option<Vec<_>>>()?;
        let call = builtins::resolve(&self.unit.cx.names[function.name], &params, self.caller()).ok()?;
        let result = function.result.for_builtins().unwrap_or(builtins::Type::Void);
        (call.params == params && call.result == result && !function.result.is_aggregate())
            .then_some(call.implementation)
    }

    pub(super) fn divide(&mut self, scalar: Scalar, x: Value, y: Value) -> Value {
        let caller = self.caller();
        let callee = *self.unit.output.divisions.entry(scalar).or_insert_with(|| {
            match builtins::resolve(builtins::DIVIDE, &[builtins::Type::scalar(scalar); 2], caller) {
                Ok(builtins::Call { implementation: Implementation::Whole(callee), .. }) => callee,
                _ => unreachable!("the library divides every float type"),
            }
        });
        self.builtin(callee, &[x, y], &[scalar.ir_type()])[0]
    }
}
