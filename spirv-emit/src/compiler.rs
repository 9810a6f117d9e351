//! A program bound to a device, from which kernel variants are made.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use clport_ir::opt::Optimizer;
use clport_ir::{Error, Function, Location, Module, STACK_BYTES, Target};
use serde::{Deserialize, Serialize};

use crate::data::PlacedData;
use crate::variant::{Context, Variant};
use crate::write::ModuleWriter;
use crate::{
    CheckedAccess, KernelLayout, KernelSummary, LaunchFacts, ProgramData, ReflectedKernel, Reflection,
};

/// A module with one entry point, and how to launch it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompiledKernel {
    pub words: Vec<u32>,
    pub layout: KernelLayout,
    /// Empty unless the program is checked.
    pub checks: Vec<CheckedAccess>,
    /// In the order of the source.
    pub by_address: Vec<AddressedAccess>,
}

/// An access that goes by device address because no one descriptor is known to hold it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AddressedAccess {
    pub file: String,
    pub line: u32,
    pub column: u16,
    pub writes: bool,
}

/// Cheap to make: each kernel is optimized when it is first needed. Kernels are numbered as in the program.
pub struct Compiler {
    optimizer: Optimizer,
    data: PlacedData,
    kernels: Vec<OnceLock<Result<Function, Error>>>,
}

impl Compiler {
    /// `program` comes from [`clport_ir::link`].
    pub fn new(program: Arc<Module>, target: Target) -> Self {
        let kernels = program.kernels.iter().map(|_| OnceLock::new()).collect();
        Self { data: PlacedData::new(&program), kernels, optimizer: Optimizer::new(program, target) }
    }

    pub fn data(&self) -> &ProgramData {
        &self.data.contents
    }

    pub fn summary(&self, kernel: usize) -> Result<KernelSummary, Error> {
        let program = &self.optimizer.program;
        Ok(KernelSummary::new(self.optimized(kernel)?, &program.kernels[kernel].signature, program))
    }

    /// The variant of a kernel for launches of which `facts` hold.
    pub fn compile(&self, kernel: usize, facts: &LaunchFacts) -> Result<CompiledKernel, Error> {
        let mut writer = ModuleWriter::new(&self.optimizer);
        let mut variant = self.variant(kernel, facts)?;
        let group_size = variant.context.group_size();
        let layout = writer.kernel(&mut variant, group_size)?;
        let files = &self.optimizer.program.files;
        let placed = variant.memory.by_address.iter().map(|&(Location { file, line, column }, writes)| {
            let file = files.get(usize::from(file)).map(ToString::to_string).unwrap_or_default();
            AddressedAccess { file, line, column, writes }
        });
        let by_address = placed.collect::<BTreeSet<_>>().into_iter().collect();
        Ok(CompiledKernel { words: writer.finish(&[])?, layout, checks: variant.checks, by_address })
    }

    /// One module with every kernel, for any launch, that carries its [`Reflection`].
    pub fn export(&self) -> Result<Vec<u32>, Error> {
        let kernels = &self.optimizer.program.kernels;
        // The specialization constants for the group size, once present, hold for every entry point.
        let all_fixed = kernels.iter().all(|kernel| kernel.signature.required_group_size.is_some());
        let mut writer = ModuleWriter::new(&self.optimizer);
        let mut reflection =
            Reflection { version: Reflection::VERSION, kernels: Vec::new(), data: self.data().clone() };
        let facts = LaunchFacts::default();
        for (variant, kernel) in self.all_variants(&facts).into_iter().zip(kernels) {
            let fixed_size = kernel.signature.required_group_size.filter(|_| all_fixed);
            let layout = writer.kernel(&mut variant?, fixed_size)?;
            reflection.kernels.push(ReflectedKernel { signature: kernel.signature.clone(), layout });
        }
        writer.finish(&reflection.to_strings())
    }

    /// The optimized IR of every kernel.
    pub fn ir_text(&self) -> Result<String, Error> {
        (0..self.kernels.len()).map(|kernel| Ok(format!("{}\n", self.optimized(kernel)?))).collect()
    }

    /// Each kernel's variant, made on as many threads as there are cores and kernels.
    fn all_variants<'a>(&'a self, facts: &'a LaunchFacts) -> Vec<Result<Variant<'a>, Error>> {
        let variants: Vec<_> = self.kernels.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let untaken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for kernel in untaken.take_while(|&kernel| kernel < variants.len()) {
                variants[kernel].get_or_init(|| self.variant(kernel, facts));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(variants.len()) {
                // If a thread cannot start, the others do its share.
                let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            }
            work();
        });
        variants.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn optimized(&self, kernel: usize) -> Result<&Function, Error> {
        let optimize = || self.optimizer.kernel(&self.optimizer.program.kernels[kernel]);
        self.kernels[kernel].get_or_init(optimize).as_ref().map_err(Error::clone)
    }

    fn variant<'a>(&'a self, kernel: usize, facts: &'a LaunchFacts) -> Result<Variant<'a>, Error> {
        let Optimizer { program, target, .. } = &self.optimizer;
        let context = Context {
            program,
            target,
            data: &self.data,
            signature: &program.kernels[kernel].signature,
            facts,
        };
        Variant::new(self.optimized(kernel)?.clone(), context)
    }
}
