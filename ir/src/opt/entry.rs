//! The code around a kernel that fetches its arguments.

use crate::{
    Access, ArgumentKind, Builder, Exit, Function, Kernel, Location, Object, Op, Space, Type, Values,
};

/// A function of no parameters that calls `kernel`.
pub fn entry_function(kernel: &Kernel, location: Location) -> Function {
    let mut b = Builder::new(Function::new(&*kernel.signature.name, Vec::new(), Vec::new()));
    b.function_mut().location = location;
    b.location = location;
    let mut args = Values::new();
    for (index, argument) in (0..).zip(&kernel.signature.arguments) {
        let pointer = b.address(Object::Argument(index));
        let from = Access::new(Space::Constant, 16);
        match argument.kind {
            ArgumentKind::Buffer { .. } | ArgumentKind::Local { .. } | ArgumentKind::Image { .. } => {
                args.push(pointer)
            }
            ArgumentKind::Value(value) => {
                args.extend(b.load(from, pointer, value.scalar.ir_type(), value.lanes.into()))
            }
            ArgumentKind::Sampler => args.extend(b.load(from, pointer, Type::I32, 1)),
            ArgumentKind::Aggregate { bytes, align } => {
                let slot = b.add_slot(&*argument.name, bytes, align);
                let copy = b.address(Object::Slot(slot));
                b.effect(
                    Op::Copy { bytes, to: Access::new(Space::Private, align), from },
                    &[copy, pointer],
                    &[],
                );
                args.push(copy);
            }
        }
    }
    b.effect(Op::Call(kernel.function), &args, &[]);
    b.end(Exit::ret(&[]));
    b.finish()
}
