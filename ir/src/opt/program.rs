//! Optimizes a linked program for a device, from the callees up, each function once and only when needed.

use std::sync::OnceLock;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::copies::{expand_copies, forward_constant_copies};
use super::growth::Growth;
use super::inline::Body;
use super::{
    build_ssa, check, contract, entry::entry_function, make_reducible, move_negations, remove_dead_code,
    rewrite, scalarize, simplify,
};
use crate::{
    Argument, ArgumentKind, Error, Function, FunctionId, Inlining, Kernel, Module, Object, Op, Target, Type,
    Values,
};

/// A smaller function costs less to inline than to call.
const SMALLEST_KEPT_FUNCTION: usize = 24;

pub struct Optimizer {
    pub program: std::sync::Arc<Module>,
    pub target: Target,
    bodies: PrimaryMap<FunctionId, OnceLock<Result<Body, Error>>>,
    kept: PrimaryMap<FunctionId, OnceLock<Function>>,
}

impl Optimizer {
    pub fn new(program: std::sync::Arc<Module>, target: Target) -> Self {
        let bodies = program.functions.keys().map(|_| OnceLock::new()).collect();
        let kept = program.functions.keys().map(|_| OnceLock::new()).collect();
        Self { program, target, bodies, kept }
    }

    /// A kernel as one reducible function of no parameters, whose only calls are `Apply`.
    /// Its float arithmetic is final: no later step changes how anything rounds.
    pub fn kernel(&self, kernel: &Kernel) -> Result<Function, Error> {
        let mut function = entry_function(kernel, self.program.functions[kernel.function].location);
        self.inline_calls(&mut function)?;
        self.inline_lone_applications(&mut function)?;
        self.optimize(&mut function);
        self.settle(&mut function, &kernel.signature.arguments);
        Ok(Body::new(&function).function)
    }

    /// The function that an `Apply` in a kernel, or in another such function, names.
    pub fn applied(&self, id: FunctionId) -> &Function {
        self.kept[id].get_or_init(|| {
            let mut function = self.body(id).expect("an applied function was optimized").function.clone();
            self.settle(&mut function, &[]);
            function
        })
    }

    fn body(&self, id: FunctionId) -> Result<&Body, Error> {
        let optimize = || {
            let mut function = self.program.functions[id].clone();
            build_ssa(&mut function);
            make_reducible(&mut function);
            check(&function, "lowering");
            let inlined = self.inline_calls(&mut function)?;
            self.optimize(&mut function);
            let mut body = Body::new(&function);
            body.growth = body.growth.after(inlined);
            Ok(body)
        };
        self.bodies[id].get_or_init(optimize).as_ref().map_err(Error::clone)
    }

    fn optimize(&self, function: &mut Function) {
        if function.instructions().any(|inst| matches!(inst.op, Op::Copy { .. } | Op::Zero { .. })) {
            simplify(function, &self.program);
            forward_constant_copies(function);
            expand_copies(function);
        }
        scalarize(function, &self.program);
    }

    /// Makes the choices that wait for a function to have all its callers' constants.
    fn settle(&self, function: &mut Function, arguments: &[Argument]) {
        let is_sampler_argument = |function: &Function, value| {
            let load = function.producer(value).filter(|inst| matches!(inst.op, Op::Load(_)));
            matches!(load.and_then(|load| function.as_fixed_address(load.args[0])),
                Some((Object::Argument(index), _)) if arguments[usize::from(index)].kind == ArgumentKind::Sampler)
        };
        if function.instructions().any(|inst| inst.op == Op::IsConstant) {
            rewrite(function, |b, inst| {
                let is_settled =
                    inst.op == Op::IsConstant && !is_sampler_argument(b.function(), inst.args[0]);
                is_settled.then(|| Values::from_slice(&[b.constant(Type::Bool, 0)]))
            });
            simplify(function, &self.program);
        }
        contract(function);
        move_negations(function);
        remove_dead_code(function);
    }

    /// Also answers the questions about the device, first, so that calls in dead branches cost nothing.
    fn inline_calls(&self, function: &mut Function) -> Result<Growth, Error> {
        let mut growth = Growth::of(function);
        let mut outcome = Ok(());
        rewrite(function, |b, inst| match inst.op {
            Op::Property(property) => {
                Some(Values::from_slice(&[b.constant(Type::Bool, property.holds(&self.target).into())]))
            }
            Op::Call(id) if outcome.is_ok() => {
                let body = self.body(id).map_err(|error| outcome = Err(error)).ok()?;
                if stays_a_function(body) && !self.target.words_only {
                    return Some(b.effect(Op::Apply(id), &inst.args, &body.function.returns));
                }
                growth.add(body.growth);
                outcome = self.within_limits(growth, b.function());
                outcome.is_ok().then(|| body.inline(b, &inst.args))
            }
            _ => None,
        });
        outcome.map(|()| growth)
    }

    fn inline_lone_applications(&self, function: &mut Function) -> Result<(), Error> {
        loop {
            let mut calls = SecondaryMap::<FunctionId, u32>::new();
            for inst in function.instructions() {
                if let Op::Apply(id) = inst.op {
                    calls[id] += 1;
                }
            }
            if !calls.values().any(|&count| count == 1) {
                return Ok(());
            }
            rewrite(function, |b, inst| match inst.op {
                Op::Apply(id) if calls[id] == 1 => Some(self.body(id).ok()?.inline(b, &inst.args)),
                _ => None,
            });
            simplify(function, &self.program);
            self.within_limits(Growth::of(function), function)?;
        }
    }

    fn within_limits(&self, growth: Growth, function: &Function) -> Result<(), Error> {
        let Some(limit) = growth.excess() else { return Ok(()) };
        Err(Error::Limit(format!(
            "{}: error: `{}` has more than {limit} once its calls are inlined",
            self.program.place(function.location),
            function.name
        )))
    }
}

fn stays_a_function(body: &Body) -> bool {
    let function = &body.function;
    let only_computes = |op: Op| match op {
        Op::Address(_) | Op::WorkItem(..) => false,
        op => op.is_pure() || matches!(op, Op::Apply(_)),
    };
    // The programmer's own functions are inlined even so: drivers would, and workarounds for their faults see only the kernel.
    function.inlining == Inlining::Avoid
        && function.location.line == 0
        && body.growth.instructions >= SMALLEST_KEPT_FUNCTION
        && !function.returns.is_empty()
        && !function.params.iter().chain(&function.returns).any(|&ty| ty == Type::Ptr)
        && function.instructions().all(|inst| only_computes(inst.op))
}
