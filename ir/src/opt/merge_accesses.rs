//! Joins loads, and stores, of adjacent bytes into wide ones, where they lie in one aligned 16 bytes.
//!
//! Within a block, loads move up to the first of them and stores down to the last, past nothing that may collide.

use rustc_hash::FxHashMap;

use crate::analysis::{Cfg, Footprint, Footprints, Objects};
use crate::{Access, Builder, Editor, Function, Inst, Op, Space, Value, Values};

const WIDEST: u32 = 16;

/// Keeps the pass linear, and bounds how long a merged access ties up registers.
const MOST_OPEN_GROUPS: usize = 64;

/// Accesses of one kind and lane size in one aligned window, in the order of the code.
struct Group {
    is_store: bool,
    members: Vec<(Inst, Footprint)>,
    /// The whole window.
    window: Footprint,
    /// Stores that follow the first load or may sink past it, above which a load that they collide with cannot move.
    stores_passed: Vec<Footprint>,
}

/// Accesses that cover `whole` with no gap, in the order of the code.
struct Run {
    members: Vec<(Inst, Footprint)>,
    whole: Footprint,
}

/// Returns whether anything changed.
pub fn merge_accesses(function: &mut Function, objects: &dyn Objects) -> bool {
    let cfg = Cfg::new(function);
    let mut footprints = Footprints::new(function, &cfg, objects);
    let mut runs = Vec::new();
    for &block in cfg.order() {
        for group in find_groups(function, &function.blocks[block].insts, &mut footprints) {
            runs.extend(group.runs().filter(|run| run.members.len() > 1));
        }
    }
    if runs.is_empty() {
        return false;
    }
    let mut membership = FxHashMap::default();
    for (index, run) in runs.iter().enumerate() {
        membership.extend(run.members.iter().map(|(inst, footprint)| (*inst, (index, footprint))));
    }
    let mut lanes = vec![Values::new(); runs.len()];
    Builder::at(function, Function::ENTRY).edit_blocks(cfg.order(), |b, inst, data| {
        let &(index, part) = membership.get(&inst)?;
        let (run, lanes) = (&runs[index], &mut lanes[index]);
        let (ty, count) = (run.whole.lane, run.lane_at(run.whole.bytes.end));
        let own_lanes = run.lane_at(part.bytes.start)..run.lane_at(part.bytes.end);
        if matches!(data.op, Op::Load(_)) {
            if lanes.is_empty() {
                let pointer = run.pointer(b, part);
                *lanes = b.load(run.whole.access, pointer, ty, count);
            }
            return Some(b.reinterpret(&lanes[own_lanes], part.lane));
        }
        lanes.resize(count, b.constant(ty, 0));
        lanes[own_lanes].copy_from_slice(&b.reinterpret(&data.args[1..], ty));
        if run.members.last().is_some_and(|last| last.0 == inst) {
            let pointer = run.pointer(b, part);
            b.store(run.whole.access, pointer, lanes);
        }
        Some(Values::new())
    });
    true
}

fn find_groups(function: &Function, insts: &[Inst], footprints: &mut Footprints) -> Vec<Group> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for &inst in insts {
        let data = &function.insts[inst];
        let Some(footprint) = footprints.of(function, data).filter(|footprint| !footprint.access.volatile)
        else {
            if data.op.has_effect() || matches!(data.op, Op::Image(_)) && !data.op.is_pure() {
                closed.append(&mut open);
            }
            continue;
        };
        let is_store = matches!(data.op, Op::Store(_));
        let collides = |other: &Footprint| footprints.may_collide(function, &footprint, other);
        let window = window_of(&footprint);
        let fits = |group: &Group| {
            let key =
                |window: &Footprint| (window.base, window.bytes.start, window.lane, window.access.space);
            group.is_store == is_store && window.as_ref().map(key) == Some(key(&group.window))
        };
        closed.extend(open.extract_if(.., |group| match group.is_store {
            true => group.members.iter().any(|member| collides(&member.1)),
            false => {
                fits(group) && group.stores_passed.iter().any(collides)
                    || group.stores_passed.len() > MOST_OPEN_GROUPS
            }
        }));
        for group in open.iter_mut().filter(|group| is_store && !group.is_store && collides(&group.window)) {
            group.stores_passed.push(footprint.clone());
        }
        if let Some(group) = open.iter_mut().find(|group| fits(group)) {
            group.members.push((inst, footprint));
        } else if let Some(window) = window {
            closed.extend((open.len() == MOST_OPEN_GROUPS).then(|| open.remove(0)));
            let stores_passed = open
                .iter()
                .filter(|group| group.is_store && !is_store)
                .flat_map(|group| group.members.iter().map(|member| member.1.clone()))
                .filter(|store| footprints.may_collide(function, store, &window))
                .collect();
            open.push(Group { is_store, members: vec![(inst, footprint)], window, stores_passed });
        }
    }
    closed.append(&mut open);
    closed
}

/// The aligned window that holds an access, if that could hold more.
fn window_of(part: &Footprint) -> Option<Footprint> {
    let size = i64::from(part.base_align.min(WIDEST));
    let start = part.bytes.start.div_euclid(size) * size;
    let bytes = start..start.checked_add(size)?;
    let has_room = part.bytes.end <= bytes.end
        && part.bytes != bytes
        && part.bytes.start % i64::from(part.lane.bytes()) == 0;
    // Pointers would lose their origins as integers, and private arrays keep to one element type.
    let is_worthwhile = part.lane != crate::Type::Ptr && part.access.space != Space::Private;
    (has_room && is_worthwhile).then(|| Footprint { bytes, lane: part.lane.as_int(), ..part.clone() })
}

impl Group {
    fn runs(self) -> impl Iterator<Item = Run> {
        let mut spans: Vec<_> = self.members.iter().map(|member| member.1.bytes.clone()).collect();
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|next, span| {
            let touches = next.start <= span.end;
            span.end = if touches { span.end.max(next.end) } else { span.end };
            touches
        });
        spans.into_iter().map(move |bytes| {
            let members =
                self.members.iter().filter(|member| bytes.contains(&member.1.bytes.start)).cloned().collect();
            let access =
                Access::new(self.window.access.space, self.window.base_align).at_offset(bytes.start as u64);
            Run { members, whole: Footprint { bytes, access, ..self.window.clone() } }
        })
    }
}

impl Run {
    fn lane_at(&self, offset: i64) -> usize {
        (offset - self.whole.bytes.start) as usize / self.whole.lane.bytes() as usize
    }

    /// The run's start, from the pointer of the member that is at hand.
    fn pointer(&self, b: &mut Editor, member: &Footprint) -> Value {
        b.ptr_offset(member.pointer, self.whole.bytes.start - member.bytes.start)
    }
}
