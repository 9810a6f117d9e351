//! Runs a counted loop several turns at a time, so that its loads overlap and its tests thin out.
//!
//! A new loop of several copies of the body, with no tests between them, runs while that many turns
//! are sure to be left. The original loop follows it and does the rest.

use cranelift_entity::SecondaryMap;

use super::copy_region::{Region, add_landing};
use super::rare_paths::{RarePaths, doubtful_values, redo_if_missed};
use crate::analysis::{Cfg, LoopId, Loops};
use crate::{
    Binary, Block, Builder, Compare, Driver, Edge, Editor, Exit, Function, Op, Type, Unroll, Value, Values,
};

/// The most instructions that the copies of a body may have together, unless the programmer asked.
const BUDGET: usize = 320;
const MOST_COPIES: usize = 8;
pub const MOST_COPIES_ASKED: usize = 64;

/// A loop that goes on while `counter` is less than `bound` (or, descending, greater), and has no other exit.
struct Counted {
    /// The header's parameter that counts.
    counter: usize,
    bound: Value,
    /// What each turn adds, which is constant if the loop descends.
    step: Value,
    descends: bool,
    signed: bool,
    /// Whether it also goes on when the two are equal.
    inclusive: bool,
    /// The index of the header's edge that stays in the loop.
    stays: usize,
}

/// Returns whether anything changed.
pub fn unroll_partly(function: &mut Function, driver: Driver) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let mut homes = SecondaryMap::new();
    for &block in loops.all.values().flat_map(|data| &data.blocks) {
        function.values_defined_in(block).for_each(|value| homes[value] = loops.innermost(block));
    }
    let doubtful = matches!(driver, Driver::Nvidia | Driver::Lavapipe)
        .then(|| doubtful_values(function, &cfg, &loops))
        .flatten();
    let chosen = loops.all.keys().filter_map(|id| {
        let rare = doubtful.as_ref().and_then(|doubtful| RarePaths::of(function, &cfg, &loops, id, doubtful));
        let copies = copies(function, &loops, id, rare.as_ref().map_or(&[], |rare| &rare.blocks))?;
        let counted = as_counted(function, &cfg, &loops, id, |value| homes[value] != Some(id))?;
        // AMD's chips hide latency with more waves, which more registers would cost, and count on a separate unit.
        let header = loops.all[id].header;
        let pays = driver != Driver::Radv
            || function.blocks[header].unroll != Unroll::Unspecified
            || counted.turns(function, &cfg, header).is_some();
        pays.then_some((id, copies, counted, rare))
    });
    let chosen: Vec<_> = chosen.collect();
    for (id, data) in loops.all.iter().filter(|&(id, _)| loops.is_innermost(id)) {
        // A driver would unroll these whole if it can count their turns, and overflow its instruction cache.
        if function.blocks[data.header].unroll == Unroll::Unspecified
            && 2 * loops.instructions(function, id).count() > BUDGET
        {
            function.blocks[data.header].unroll = Unroll::Never;
        }
    }
    if chosen.is_empty() {
        return false;
    }
    let mut source = function.clone();
    for (id, _, _, rare) in &chosen {
        rare.as_ref().inspect(|rare| rare.pass_over(&mut source, &loops.all[*id].blocks));
    }
    source.resolve_aliases();
    for (id, copies, counted, rare) in chosen {
        let (header, blocks) = (loops.all[id].header, &loops.all[id].blocks);
        let mut b = Builder::at(&mut *function, header);
        let args = add_landing(&mut b, &cfg, header).args;
        let types: Vec<_> = args.iter().map(|&arg| b.type_of(arg)).collect();
        let limit = counted.limit(&mut b, copies);
        let turns = counted.turns(&source, &cfg, header);
        let fast_header = b.add_block();
        b.end_then(Exit::jump(Edge { target: fast_header, args }), fast_header);
        let args: Values =
            types.into_iter().map(|ty| b.function_mut().add_block_param(fast_header, ty)).collect();
        let (left, right) =
            if counted.descends { (limit, args[counted.counter]) } else { (args[counted.counter], limit) };
        let enough_left = b.compare(if counted.signed { Compare::SLt } else { Compare::ULt }, left, right);
        let has_remainder = rare.is_some() || turns.is_none_or(|turns| turns % copies as u64 != 0);
        let onward = Edge { target: header, args };
        let mut into_turns = onward.clone();
        into_turns.args.extend(rare.is_some().then(|| b.constant(Type::Bool, 0)));
        b.end(Exit::branch(enough_left, into_turns, onward.clone()));

        let region =
            Region { source: &source, cfg: &cfg, blocks, call: None, first_exit: Some(counted.stays) };
        let mut repeats =
            (0..copies).fold(vec![(fast_header, 0)], |arrivals, _| region.copy(&mut b, arrivals).repeats);
        if rare.is_some() {
            repeats = vec![redo_if_missed(&mut b, &repeats, onward)];
        }
        for (from, index) in repeats {
            function.blocks[from].exit.edges[index].target = fast_header;
        }
        if !has_remainder {
            let exit = &mut function.blocks[header].exit;
            *exit = Exit::jump(exit.edges.swap_remove(1 - counted.stays));
        }
        for block in [header, fast_header] {
            function.blocks[block].unroll = Unroll::Never;
        }
    }
    true
}

/// How many turns to take at a time, if more than one. The copies will lack the blocks `left_out`.
fn copies(function: &Function, loops: &Loops, id: LoopId, left_out: &[Block]) -> Option<usize> {
    let data = &loops.all[id];
    let blocks = || data.blocks.iter().filter(|block| !left_out.contains(block));
    let insts =
        || blocks().flat_map(|&block| &function.blocks[block].insts).map(|&inst| &function.insts[inst]);
    let is_plain = !insts().any(|inst| matches!(inst.op, Op::Barrier(_) | Op::SubGroup(_) | Op::Apply(_)));
    let copies = match function.blocks[data.header].unroll {
        Unroll::Never => 1,
        Unroll::By(factor) => (factor as usize).min(MOST_COPIES_ASKED),
        Unroll::Unspecified | Unroll::Fully => {
            1 << (BUDGET / insts().count().max(1)).clamp(1, MOST_COPIES).ilog2()
        }
    };
    (is_plain && copies > 1).then_some(copies)
}

fn as_counted(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    id: LoopId,
    is_invariant: impl Fn(Value) -> bool,
) -> Option<Counted> {
    let (header, stays) = (loops.all[id].header, 1 - loops.only_exit(function, id)?);
    let test = function.producer(function.blocks[header].exit.args[0])?;
    let (signed, or_equal) = match test.op {
        Op::Compare(op @ (Compare::SLt | Compare::SLe)) => (true, op == Compare::SLe),
        Op::Compare(op @ (Compare::ULt | Compare::ULe)) => (false, op == Compare::ULe),
        _ => return None,
    };
    // Going on while `a < b` fails is going on while `b <= a`.
    let (lesser, greater, inclusive) = (test.args[stays], test.args[1 - stays], or_equal == (stays == 0));
    let descends = is_invariant(lesser);
    let (variable, bound) = if descends { (greater, lesser) } else { (lesser, greater) };
    let counter = function.blocks[header].params.iter().position(|&param| param == variable)?;
    let mut nexts =
        cfg.back_edges(header).map(|(from, edge)| function.blocks[from].exit.edges[edge].args[counter]);
    let next = function.producer(nexts.next().filter(|&first| nexts.all(|other| other == first))?)?;
    let step = match next.args[..] {
        [x, step] | [step, x] if x == variable && next.op == Op::Binary(Binary::Add) => step,
        _ => return None,
    };
    let is_regular = is_invariant(bound) && is_invariant(step) && function.type_of(step).bits() >= 32;
    let needs_constant = descends || inclusive;
    (is_regular && (!needs_constant || function.as_constant(step).is_some_and(|bits| bits != 0)))
        .then_some(Counted { counter, bound, step, descends, signed, inclusive, stays })
}

impl Counted {
    /// The number of turns, if it is constant.
    fn turns(&self, function: &Function, cfg: &Cfg, header: Block) -> Option<u64> {
        let mut starts =
            cfg.entries(header).map(|(from, edge)| function.blocks[from].exit.edges[edge].args[self.counter]);
        let start = starts.next().filter(|&first| starts.all(|other| other == first))?;
        let small = |value| function.as_constant(value).filter(|&bits| bits < 1 << 24);
        let (span, step) = (small(self.bound)?.checked_sub(small(start)?)?, small(self.step)?);
        (!self.descends && !self.inclusive && step > 0).then(|| span.div_ceil(step))
    }

    /// The value short of which the counter has `turns` turns left. If that would wrap around, one that it is never short of.
    fn limit(&self, b: &mut Editor, turns: usize) -> Value {
        let ty = b.type_of(self.bound);
        // Flipping bits maps each kind of loop onto an unsigned one that ascends.
        let flip = if self.signed { ty.sign_bit() } else { 0 } ^ if self.descends { ty.mask() } else { 0 };
        let zero = b.constant(ty, 0);
        let stride = if self.descends { b.binary(Binary::Sub, zero, self.step) } else { self.step };
        let reach = b.binary_with(Binary::Mul, stride, turns as u64 - 1);
        let reach = b.binary_with(Binary::Sub, reach, self.inclusive.into());
        let bound = b.binary_with(Binary::Xor, self.bound, flip);
        let bound = b.binary(Binary::UMax, bound, reach);
        let limit = b.binary(Binary::Sub, bound, reach);
        let is_modest = b.compare_with(Compare::ULe, stride, ty.sign_bit() / turns as u64);
        let limit = b.select(is_modest, limit, zero);
        b.binary_with(Binary::Xor, limit, flip)
    }
}
