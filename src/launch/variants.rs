//! A kernel's compiled variants, and which of them a launch gets.
//!
//! Launches with the same [`Traits`] form a family, whose general variant is built when first needed. Once some of
//! the arguments that steer the kernel have kept their values, a variant for those values is built in the background.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use clport_spirv_emit::{CheckedAccess, KernelLayout, Parameter, Resource};
use clport_vk_runtime::Pipeline;
use parking_lot::Mutex;

use super::slicing::Pace;
use super::{Traits, Value};
use crate::{Arg, Device, DeviceKind, Kernel, Result, Specialization, threads};

/// Past this many, the least recently used family of a kernel goes.
const MAX_FAMILIES: usize = 32;
const MAX_SPECIALIZED: usize = 8;
/// The work-items that a family runs before a compilation is worth it. A launch counts as at least `LAUNCH_ITEMS`.
const WORTHWHILE_ITEMS: usize = 1 << 16;
const WORTHWHILE_ITEMS_ON_CPU: usize = 1 << 23;
const LAUNCH_ITEMS: usize = 1 << 6;

pub(crate) struct Variant {
    pub(super) pipeline: Arc<Pipeline>,
    pub(super) layout: KernelLayout,
    pub(super) checks: Vec<CheckedAccess>,
    pub(super) local_offsets: Vec<u32>,
    pub(super) needs: Needs,
}

/// Which resources besides the arguments a variant refers to.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub data: bool,
    pub printf: bool,
    pub status: bool,
}

impl Variant {
    pub fn new(
        pipeline: Arc<Pipeline>,
        layout: KernelLayout,
        checks: Vec<CheckedAccess>,
        local_offsets: Vec<u32>,
    ) -> Self {
        let needs = |resource| {
            let mut fields = layout.push_constants.fields.iter().chain(&layout.parameter_buffer.fields);
            layout.bindings.iter().any(|binding| binding.resource == resource)
                || fields.any(|field| {
                    [Parameter::Address(resource), Parameter::Size(resource)].contains(&field.parameter)
                })
        };
        let needs = Needs {
            data: needs(Resource::ProgramData),
            printf: needs(Resource::Printf),
            status: needs(Resource::Status),
        };
        Self { pipeline, layout, checks, local_offsets, needs }
    }
}

#[derive(Default)]
pub(crate) struct Variants {
    /// The most recently used first.
    families: Mutex<Vec<Arc<Family>>>,
    pub(super) pace: Mutex<Pace>,
}

struct Family {
    traits: Traits,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    general: Option<Arc<Variant>>,
    specialized: Vec<Arc<Specialized>>,
    watched: Vec<Watched>,
    /// Since the last compilation.
    items: usize,
}

struct Specialized {
    values: Vec<(usize, Value)>,
    /// Empty while it is built, and `None` if that failed.
    variant: OnceLock<Option<Arc<Variant>>>,
}

/// The recent history of one steering argument.
struct Watched {
    index: usize,
    value: Value,
    launches: u32,
    changes: u32,
}

impl Watched {
    /// An argument that has changed before must stay the same for longer.
    fn is_steady(&self) -> bool {
        self.launches >= 2 << (2 * self.changes.min(3))
    }
}

fn value_at(arguments: &[Arg], index: usize) -> Option<&Value> {
    if let Arg::Value(value) = &arguments[index] { Some(value) } else { None }
}

impl Variants {
    pub(super) fn choose(
        &self,
        kernel: &Kernel,
        traits: &Traits,
        arguments: &[Arg],
        items: usize,
    ) -> Result<Arc<Variant>> {
        let family = self.family(traits);
        let mut state = family.state.lock();
        let device = kernel.program().device();
        if device.settings().specialization != Specialization::Off {
            state.watch(&kernel.summary()?.steering, arguments, items);
            state.specialize(kernel, traits, arguments)?;
        }
        if let Some(building) = state.matching(arguments).find(|found| found.variant.get().is_none()) {
            await_while_busy(device, building)?;
        }
        let ready = state
            .matching(arguments)
            .filter_map(|found| Some((found.values.len(), found.variant.get()?.as_ref()?)));
        if let Some(variant) =
            ready.max_by_key(|&(known, _)| known).map(|(_, variant)| variant).or(state.general.as_ref())
        {
            return Ok(variant.clone());
        }
        Ok(state.general.insert(build(kernel, traits, &[])?).clone())
    }

    fn family(&self, traits: &Traits) -> Arc<Family> {
        let mut families = self.families.lock();
        match families.iter().position(|family| family.traits == *traits) {
            Some(at) => families[..=at].rotate_right(1),
            None => {
                families.truncate(MAX_FAMILIES - 1);
                families.insert(0, Arc::new(Family { traits: traits.clone(), state: Mutex::default() }));
            }
        }
        families[0].clone()
    }
}

impl State {
    fn watch(&mut self, steering: &[usize], arguments: &[Arg], items: usize) {
        if self.watched.is_empty() {
            let start = |&index: &usize| {
                Some(Watched { index, value: value_at(arguments, index)?.clone(), launches: 0, changes: 0 })
            };
            self.watched = steering.iter().filter_map(start).collect();
        }
        for watched in &mut self.watched {
            if let Some(value) = value_at(arguments, watched.index).filter(|&value| *value != watched.value) {
                (watched.value, watched.launches, watched.changes) =
                    (value.clone(), 0, watched.changes.saturating_add(1));
            }
            watched.launches = watched.launches.saturating_add(1);
        }
        self.items = self.items.saturating_add(items.max(LAUNCH_ITEMS));
    }

    fn matching(&self, arguments: &[Arg]) -> impl Iterator<Item = &Arc<Specialized>> {
        let holds = |(index, value): &(usize, Value)| value_at(arguments, *index) == Some(value);
        self.specialized.iter().filter(move |candidate| candidate.values.iter().all(holds))
    }

    /// Starts on a variant for the steady arguments, if none knows as many and the work is worth it.
    fn specialize(&mut self, kernel: &Kernel, traits: &Traits, arguments: &[Arg]) -> Result<()> {
        let device = kernel.program().device();
        let eager = device.settings().specialization == Specialization::Eager;
        let worthwhile =
            if device.info().kind == DeviceKind::Cpu { WORTHWHILE_ITEMS_ON_CPU } else { WORTHWHILE_ITEMS };
        if self.specialized.len() == MAX_SPECIALIZED || self.items < worthwhile && !eager {
            return Ok(());
        }
        let steady = self.watched.iter().filter(|watched| eager || watched.is_steady());
        if steady.clone().count()
            <= self.matching(arguments).map(|found| found.values.len()).max().unwrap_or(0)
        {
            return Ok(());
        }
        let values = steady.map(|watched| (watched.index, watched.value.clone())).collect();
        let wanted = Arc::new(Specialized { values, variant: OnceLock::new() });
        if eager {
            let variant = build(kernel, traits, &wanted.values)?;
            wanted.variant.get_or_init(|| Some(variant));
        } else {
            let (kernel, traits, wanted) = (kernel.clone(), traits.clone(), wanted.clone());
            let job = move || {
                wanted.variant.get_or_init(|| build(&kernel, &traits, &wanted.values).ok());
                Ok(())
            };
            if !threads::in_background(job) {
                return Ok(());
            }
        }
        self.specialized.push(wanted);
        self.items = 0;
        Ok(())
    }
}

fn build(kernel: &Kernel, traits: &Traits, values: &[(usize, Value)]) -> Result<Arc<Variant>> {
    let code = kernel.code();
    let recipe = traits.recipe(code, values)?;
    recipe.check_local(kernel.summary()?.local_bytes, kernel.signature(), code.device.info())?;
    threads::compiling(|| code.variant(kernel.index, &recipe))
}

/// A host that queues far ahead would give every launch the slower variant. While the device has work in hand,
/// waiting for the faster one costs it nothing.
fn await_while_busy(device: &Device, building: &Specialized) -> Result<()> {
    const STEP: Duration = Duration::from_micros(50);
    while building.variant.get().is_none() && device.stream().backlog()? >= 2 {
        std::thread::sleep(STEP);
    }
    Ok(())
}
