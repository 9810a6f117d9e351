//! Rebuilds a legalized kernel for a target that has only 32-bit words, which is all that WGSL promises.
//!
//! Such a target also lacks what the decorations and memory operands of SPIR-V say, so the code says it instead: a strict
//! float result is hidden from the next operation, and a volatile access is atomic. What has no such form is refused.

mod integers;
pub mod pairs;

use clport_ir::analysis::Cfg;
use clport_ir::{
    Atomic, Binary, Block, Builder, Cast, Compare, Edge, Editor, Error, Exit, ExitKind, FloatRules, Function,
    InstData, Op, Space, Type, Value, Values, opt,
};
use cranelift_entity::SecondaryMap;

use self::integers::{Words, word_type};
use crate::inputs::{Input, Inputs};
use crate::memory::{Memory, Storage};
use crate::opaque::hide;
use crate::variant::Context;
use crate::{Parameter, Resource};

struct Rebuild<'a> {
    old: &'a Function,
    inputs: &'a mut Inputs,
    values: SecondaryMap<Value, Option<Words>>,
    blocks: SecondaryMap<Block, Option<Block>>,
}

pub fn lower(
    old: &Function,
    memory: &Memory,
    context: &Context,
    inputs: &mut Inputs,
) -> Result<Function, Error> {
    if let Some((location, fault)) = obstacle(old, memory) {
        return Err(Error::Limit(context.message(location, fault)));
    }
    let mut function = Builder::new(old.declaration()).finish();
    let (mut b, cfg) = (Builder::at(&mut function, Function::ENTRY), Cfg::new(old));
    let mut rebuild = Rebuild { old, inputs, values: SecondaryMap::new(), blocks: SecondaryMap::new() };
    for &block in cfg.order() {
        rebuild.declare(&mut b, block);
    }
    for &block in cfg.order() {
        b.switch_to(rebuild.block(block));
        for &inst in &old.blocks[block].insts {
            rebuild.instruction(&mut b, &old.insts[inst]);
        }
        rebuild.exit(&mut b, &old.blocks[block].exit);
    }
    opt::simplify(&mut function, context.program);
    Ok(function)
}

fn obstacle(function: &Function, memory: &Memory) -> Option<(clport_ir::Location, &'static str)> {
    let by_address = memory.by_address.first().map(|&(location, _)| {
        (location, "uses a pointer that is not known to lead into one buffer, and WGSL has no addresses")
    });
    let prints = |array: u32| {
        memory.regions[memory.arrays[array as usize].region].storage == Storage::Buffer(Resource::Printf)
    };
    let fault = |inst: &InstData| match inst.op {
        Op::Element(array) if prints(array) => Some("calls printf, which WGSL lacks"),
        Op::Fence(_) => {
            Some("has a memory fence or an ordered atomic, and WGSL orders memory only at barriers")
        }
        _ => None,
    };
    by_address.or_else(|| function.instructions().find_map(|inst| Some((inst.location, fault(inst)?))))
}

impl Rebuild<'_> {
    fn block(&self, old: Block) -> Block {
        self.blocks[old].expect("every block that can be reached is declared")
    }

    fn declare(&mut self, b: &mut Editor, old: Block) {
        let block = if old == Function::ENTRY { old } else { b.add_block() };
        self.blocks[old] = Some(block);
        for &param in &self.old.blocks[old].params {
            let ty = self.old.type_of(param);
            let mut add = || b.function_mut().add_block_param(block, word_type(ty));
            self.values[param] =
                Some(if ty.bits() == 64 { Words::Two([add(), add()]) } else { Words::One(add()) });
        }
    }

    fn value(&mut self, b: &mut Editor, old: Value) -> Words {
        let ty = self.old.type_of(old);
        match self.old.as_constant(old) {
            None => self.values[old].expect("a definition comes before its uses"),
            Some(bits) if ty.bits() == 64 => Words::Two(pairs::constant(b, bits)),
            Some(bits) => {
                let constant = b.constant(word_type(ty), bits);
                // WGSL has no literal for the other floats, and naga spells the largest so that browsers refuse it.
                let size = f32::from_bits(bits as u32).abs();
                let is_plain = ty != Type::F32 || bits == 0 || (f32::MIN_POSITIVE..f32::MAX).contains(&size);
                Words::One(if is_plain { constant } else { hide(b, self.inputs, constant) })
            }
        }
    }

    fn instruction(&mut self, b: &mut Editor, inst: &InstData) {
        (b.location, b.float_rules) = (inst.location, inst.float_rules);
        let args: Vec<_> = inst.args.iter().map(|&arg| self.value(b, arg)).collect();
        let words: Values = args.iter().map(|arg| arg.low()).collect();
        let is_shared = |access: clport_ir::Access| access.volatile && access.space != Space::Private;
        let result = match inst.op {
            Op::Input { .. } => Some(self.input(b, inst.op)),
            Op::Element(_) => Some(Words::One(b.pure(inst.op, &words, Type::Ptr))),
            op if op.is_pure() => Some(self.computation(b, inst, args)),
            Op::Atomic(op @ (Atomic::SMin | Atomic::SMax), space) => {
                Some(Words::One(signed_atomic(b, op, space, words[0], words[1])))
            }
            Op::Load(access) if is_shared(access) => {
                Some(Words::One(atomic(b, Atomic::Load, access.space, &words)))
            }
            Op::Store(access) if is_shared(access) => {
                Some(Words::One(atomic(b, Atomic::Exchange, access.space, &words)))
            }
            op => b.effect(op, &words, &[Type::I32][..inst.results().len()]).pop().map(Words::One),
        };
        inst.results().for_each(|old| self.values[old] = result);
    }

    fn computation(&mut self, b: &mut Editor, inst: &InstData, mut args: Vec<Words>) -> Words {
        let [from, to] = [inst.args[0], inst.result()].map(|value| self.old.type_of(value));
        // WGSL would work out what the optimizer left to the device, and refuse a result that is not finite.
        let is_constant = inst.args.iter().all(|&arg| self.old.as_constant(arg).is_some());
        // It may also assume that nothing is a NaN.
        let tests_for_nan = matches!((inst.op, &inst.args[..]), (Op::Compare(_), [x, y]) if x == y);
        if from == Type::F32 && (is_constant || tests_for_nan) {
            args[0] = Words::One(hide(b, self.inputs, args[0].low()));
        }
        // Its min and max may give a NaN where OpenCL's give the other operand.
        if matches!(inst.op, Op::Binary(Binary::FMin | Binary::FMax)) && inst.float_rules != FloatRules::Fast
        {
            let [x, y] = [0, 1].map(|at| args[at].low());
            args = Vec::from([(x, y), (y, x)].map(|(own, other)| {
                let hidden = hide(b, self.inputs, own);
                let is_number = b.compare(Compare::FEq, hidden, own);
                Words::One(b.select(is_number, own, other))
            }));
        }
        let result = integers::compute(b, inst.op, &args, from, to);
        let computes = to == Type::F32 && !matches!(inst.op, Op::Select | Op::Cast(Cast::Bitcast));
        if computes && inst.float_rules != FloatRules::Fast {
            Words::One(hide(b, self.inputs, result.low()))
        } else {
            result
        }
    }

    fn input(&mut self, b: &mut Editor, op: Op) -> Words {
        match self.inputs.of(op) {
            Some(Input::Host(Parameter::ArgumentBytes { argument, start }, Type::I64)) => {
                Words::Two([start, start + 4].map(|start| {
                    self.inputs.host(b, Parameter::ArgumentBytes { argument, start }, Type::I32)
                }))
            }
            // Nothing is reached by these addresses, so they need only be far apart.
            Some(Input::Host(Parameter::Address(resource), _)) => {
                let number = match resource {
                    Resource::Argument(index) => u64::from(index) + 3,
                    Resource::ProgramData => 2,
                    _ => 1,
                };
                Words::Two(pairs::constant(b, number << 32))
            }
            _ => Words::One(b.pure(op, &[], Type::I32)),
        }
    }

    /// A switch becomes a chain of branches, since naga mistakes a way out of a loop for one out of a switch in it.
    fn exit(&mut self, b: &mut Editor, exit: &Exit) {
        let mut edge = |old: &Edge| {
            let args: Vec<_> = old.args.iter().map(|&arg| self.value(b, arg)).collect();
            Edge {
                target: self.block(old.target),
                args: args.iter().flat_map(Words::as_slice).copied().collect(),
            }
        };
        let edges: Vec<_> = exit.edges.iter().map(&mut edge).collect();
        let ExitKind::Switch(cases) = &exit.kind else {
            let args = exit.args.iter().map(|&arg| self.value(b, arg).low()).collect();
            return b.end(Exit { kind: exit.kind.clone(), args, edges: edges.into() });
        };
        let selector = match self.value(b, exit.args[0]) {
            Words::One(word) => pairs::extend(b, word, false),
            Words::Two(pair) => pair,
        };
        for (&case, edge) in cases.iter().zip(&edges) {
            let (case, next) = (pairs::constant(b, case), b.add_block());
            let matches = pairs::compare(b, Compare::Eq, selector, case);
            b.end_then(Exit::branch(matches, edge.clone(), next), next);
        }
        b.end(Exit::jump(edges[cases.len()].clone()));
    }
}

fn atomic(b: &mut Editor, op: Atomic, space: Space, args: &[Value]) -> Value {
    b.effect(Op::Atomic(op, space), args, &[Type::I32])[0]
}

/// WGSL orders atomics by the type of their memory, which is unsigned here.
fn signed_atomic(b: &mut Editor, op: Atomic, space: Space, pointer: Value, operand: Value) -> Value {
    let (attempt, after) = (b.add_block(), b.add_block());
    b.end_then(Exit::jump(attempt), attempt);
    let old = atomic(b, Atomic::Load, space, &[pointer]);
    let new = b.binary(if op == Atomic::SMin { Binary::SMin } else { Binary::SMax }, old, operand);
    let found = atomic(b, Atomic::CompareExchange, space, &[pointer, old, new]);
    let held = b.compare(Compare::Eq, found, old);
    b.end_then(Exit::branch(held, after, attempt), after);
    old
}
