//! Keeps in a value what a loop stores to one address on every turn, as in `c[i] += a[k] * b[k]`.
//!
//! It is loaded before the loop and stored after it, both only if the loop runs at all.

use rustc_hash::{FxHashMap, FxHashSet};

use super::copy_region::add_landing;
use super::ssa::build_ssa;
use crate::analysis::{Cfg, Footprint, Footprints, Loops, Objects};
use crate::{Block, Builder, Editor, Exit, Function, Inst, Type, Unary, Value, Values};

/// Bounds the pairs of accesses that are compared.
const MOST_ACCESSES: usize = 256;

/// Bytes that a loop touches only as a whole, through these instructions.
struct Cell {
    footprint: Footprint,
    accesses: Vec<Inst>,
}

/// Returns whether anything changed.
pub fn accumulate_in_values(function: &mut Function, objects: &dyn Objects) -> bool {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let mut chosen: Vec<_> =
        loops.all.keys().filter_map(|id| Some((id, loops.only_exit(function, id)?))).collect();
    if chosen.is_empty() {
        return false;
    }
    let mut footprints = Footprints::new(function, &cfg, objects);
    let mut variables = FxHashMap::default();
    // Later loops go first: an earlier one's exit may be the edge that enters them.
    chosen.sort_by_key(|&(id, _)| std::cmp::Reverse(cfg.position(loops.all[id].header)));
    for (id, leaves) in chosen {
        let (header, blocks) = (loops.all[id].header, &loops.all[id].blocks);
        let Some(cells) =
            find_cells(function, &cfg, blocks, &mut footprints).filter(|cells| !cells.is_empty())
        else {
            continue;
        };
        let mut b = Builder::at(&mut *function, header);
        let onward = add_landing(&mut b, &cfg, header);
        let runs = first_test(&mut b, header, &onward.args, leaves);
        let mut held = Vec::new();
        for Cell { footprint, accesses } in cells {
            let Footprint { pointer, access, lane, bytes, .. } = footprint;
            let lanes = (bytes.end - bytes.start) as usize / lane.bytes() as usize;
            let first = b.if_else(runs, |b| b.load(access, pointer, lane, lanes), Builder::zeros);
            let own: Vec<_> = first.iter().map(|_| b.add_variable(lane)).collect();
            own.iter().zip(first).for_each(|(&variable, value)| b.set(variable, value));
            variables.extend(accesses.into_iter().map(|inst| (inst, own.clone())));
            held.push((access, pointer, own));
        }
        let after = b.add_block();
        b.end_then(Exit::jump(onward), after);
        let write_back = |b: &mut Editor| {
            for (access, pointer, own) in held {
                let lanes: Values = own.into_iter().map(|variable| b.get(variable)).collect();
                b.store(access, pointer, &lanes);
            }
            Values::new()
        };
        b.if_else(runs, write_back, Builder::zeros);
        let way_out =
            std::mem::replace(&mut b.function_mut().blocks[header].exit.edges[leaves], after.into());
        b.end(Exit::jump(way_out));
    }
    if variables.is_empty() {
        return false;
    }
    Builder::at(&mut *function, Function::ENTRY).edit_blocks(cfg.order(), |b, inst, data| {
        let own = variables.get(&inst)?;
        own.iter().zip(&data.args[1..]).for_each(|(&variable, &value)| b.set(variable, value));
        Some(own[..data.results().len()].iter().map(|&variable| b.get(variable)).collect())
    });
    build_ssa(function);
    true
}

fn find_cells(
    function: &Function,
    cfg: &Cfg,
    blocks: &[Block],
    footprints: &mut Footprints,
) -> Option<Vec<Cell>> {
    let header = blocks[0];
    let mut accesses = Vec::new();
    for &block in blocks {
        let runs_every_turn = cfg.runs_every_turn(block, header);
        for &inst in function.blocks[block].insts.iter().filter(|&&inst| !function.insts[inst].op.is_pure()) {
            let footprint = footprints
                .of(function, &function.insts[inst])
                .filter(|footprint| !footprint.access.volatile)?;
            (block != header && accesses.len() < MOST_ACCESSES).then_some(())?;
            accesses.push((inst, footprint, runs_every_turn && function.insts[inst].op.has_effect()));
        }
    }
    let changing: FxHashSet<_> = blocks.iter().flat_map(|&block| function.values_defined_in(block)).collect();
    let mut cells = Vec::<Cell>::new();
    for (store, footprint, _) in
        accesses.iter().filter(|access| access.2 && !changing.contains(&access.1.pointer))
    {
        let colliding = accesses.iter().filter(|other| footprints.may_collide(function, footprint, &other.1));
        let is_same = |other: &Footprint| {
            (other.base, &other.bytes, other.lane) == (footprint.base, &footprint.bytes, footprint.lane)
        };
        let is_new = !cells.iter().any(|cell| cell.accesses.contains(store));
        if is_new && footprint.lane != Type::Ptr && colliding.clone().all(|other| is_same(&other.1)) {
            cells.push(Cell {
                footprint: footprint.clone(),
                accesses: colliding.map(|other| other.0).collect(),
            });
        }
    }
    Some(cells)
}

/// Whether a header, which only computes, stays in its loop when it is entered with `args`.
fn first_test(b: &mut Editor, header: Block, args: &[Value], leaves: usize) -> Value {
    let data = b.function().blocks[header].clone();
    let mut values: FxHashMap<_, _> = data.params.iter().copied().zip(args.iter().copied()).collect();
    for inst in data.insts {
        let inst = b.function().insts[inst].clone();
        let args: Values = inst.args.iter().map(|arg| *values.get(arg).unwrap_or(arg)).collect();
        b.float_rules = inst.float_rules;
        values.insert(inst.result(), b.pure(inst.op, &args, b.type_of(inst.result())));
    }
    let test = *values.get(&data.exit.args[0]).unwrap_or(&data.exit.args[0]);
    if leaves == 0 { b.unary(Unary::Not, test) } else { test }
}
