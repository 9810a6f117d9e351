//! Turns byte addresses into what Vulkan has: elements of typed arrays, and device addresses.
//!
//! Objects are gathered into regions, each of which becomes a variable or a descriptor. An access
//! whose region is known goes to an element of it, by a 32-bit index. Any other global access goes
//! by device address. Any other private or local access goes to that space's arena, a region that
//! holds every object that such an access could reach.
//!
//! Afterwards a `Ptr` is an `Op::Element` or a plain 64-bit address. Private and local addresses
//! have a tag in their top bits, so that they differ from null, from each other and from global ones.

mod access;
mod divergence;
mod offsets;
mod plan;
mod shapes;
mod spaces;

use clport_ir::analysis::{Alignments, Cfg, Origins};
use clport_ir::{Error, Function, Location, Op, Space, opt};

pub use plan::MAX_PRIVATE_BYTES;
pub use shapes::{Shape, WIDEST_ACCESS};

use crate::inputs::Inputs;
use crate::variant::Context;
use crate::{LocalPool, ParameterBlock, Resource, Usage};

const TAG_SHIFT: u64 = 48;

/// No device address has these top bits.
fn tag(space: Space) -> u64 {
    if space == Space::Private { 0x7ff1 } else { 0x7ff2 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Buffer(Resource),
    /// A second way to a small buffer that nothing writes.
    Uniform(Resource),
    Private {
        bytes: u32,
    },
    /// Private memory that lies in local memory: `bytes`, a multiple of 16, for each work-item.
    Interleaved {
        bytes: u32,
        group_items: u32,
        /// Where it starts, if the kernel's local memory is overlaid.
        overlaid_at: Option<u32>,
    },
    Local {
        bytes: u32,
    },
    /// All of the kernel's local memory, which arrays of several types overlay.
    OverlaidLocal {
        bytes: u32,
    },
    /// Local memory whose size is a specialization constant.
    Pool,
}

pub struct Region {
    pub storage: Storage,
    pub name: String,
    /// The one type of its elements, if it cannot have an array of each type that is wanted.
    unit: Option<Shape>,
    pub usage: Usage,
    /// Nothing changes it during the launch.
    pub read_only: bool,
    /// It changes, and its memory is also reached through another variable or by address.
    pub aliased: bool,
    /// Work-items see each other's writes to it.
    pub coherent: bool,
}

/// What `Op::Element` numbers: a region seen as elements of one type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Array {
    pub region: usize,
    pub element: Shape,
}

#[derive(Default)]
pub struct Memory {
    pub regions: Vec<Region>,
    pub arrays: Vec<Array>,
    pub argument_usage: Vec<Usage>,
    pub local_pool: Option<LocalPool>,
    /// The by-value arguments that are indexed at run time. They lead the parameter buffer.
    pub indexed_arguments: ParameterBlock,
    /// Accesses by address must be coherent.
    pub coherent_addresses: bool,
    /// Where the accesses are that have no region, and whether each writes.
    pub by_address: Vec<(Location, bool)>,
}

impl Memory {
    fn array(&mut self, region: usize, element: Shape) -> u32 {
        let array = Array { region, element };
        let index = self.arrays.iter().position(|&known| known == array).unwrap_or_else(|| {
            self.arrays.push(array);
            self.arrays.len() - 1
        });
        index as u32
    }

    /// The private region that `op` points into, if it is such an `Op::Element`.
    pub fn private_region(&self, op: Op) -> Option<usize> {
        let Op::Element(array) = op else { return None };
        let region = self.arrays[array as usize].region;
        matches!(self.regions[region].storage, Storage::Private { .. }).then_some(region)
    }

    /// Adds the array that holds the status word.
    pub fn add_status(&mut self) -> u32 {
        let mut region = Region::new(Storage::Buffer(Resource::Status), "status");
        region.usage.written = true;
        self.regions.push(region);
        self.array(self.regions.len() - 1, Shape::scalar(4))
    }
}

impl Region {
    fn new(storage: Storage, name: &str) -> Self {
        let usage = Usage::default();
        Self {
            storage,
            name: name.to_owned(),
            unit: None,
            usage,
            read_only: false,
            aliased: false,
            coherent: false,
        }
    }
}

pub fn lower(function: &mut Function, context: &Context, inputs: &mut Inputs) -> Result<Memory, Error> {
    spaces::resolve_spaces(function, context);
    let cfg = Cfg::new(function);
    let (origins, alignments) = (Origins::new(function, &cfg), Alignments::new(function, &cfg));
    let divergent = divergence::divergent_values(function, &cfg, context, inputs);
    let plan = plan::Plan::new(function, context, origins, alignments, divergent)?;
    let memory = access::lower_accesses(function, &cfg, plan, context, inputs)?;
    opt::check(function, "lowering memory");
    Ok(memory)
}
