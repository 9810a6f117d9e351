//! Compiling with no device, to one module that has every kernel and serves any launch.

use std::sync::Arc;

use clport_ir::{KernelSignature, Module, Target};
use clport_spirv_emit::{CompiledKernel, Compiler, KernelSummary, LaunchFacts, ProgramData};

use super::{Source, link};
use crate::{BuildOptions, Result, threads};

/// A program built for a [`Target`] and not for a device.
pub struct Portable {
    pub(crate) compiler: Compiler,
    pub(crate) target: Target,
    module: Arc<Module>,
    log: String,
}

impl Portable {
    pub fn build(source: impl Into<Source>, options: &BuildOptions, target: Target) -> Result<Self> {
        let source = source.into();
        threads::compiling(|| {
            let compiled = source.compile(options, target.features, true)?;
            let log = compiled.diagnostics.to_string();
            let module = Arc::new(link([compiled.module], &log)?);
            Ok(Self { compiler: Compiler::new(module.clone(), target.clone()), target, module, log })
        })
    }

    /// The compiler's warnings.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// In the order of the source.
    pub fn signatures(&self) -> impl Iterator<Item = &KernelSignature> {
        self.module.kernels.iter().map(|kernel| &kernel.signature)
    }

    /// The module, with the reflection that says how to bind it.
    pub fn spirv(&self) -> Result<Vec<u32>> {
        threads::compiling(|| Ok(self.compiler.export()?))
    }

    /// `kernel` is an index in [`Portable::signatures`].
    pub fn summary(&self, kernel: usize) -> Result<KernelSummary> {
        threads::compiling(|| Ok(self.compiler.summary(kernel)?))
    }

    /// A module with one kernel, for the launches of which `facts` hold.
    pub fn variant(&self, kernel: usize, facts: &LaunchFacts) -> Result<CompiledKernel> {
        threads::compiling(|| Ok(self.compiler.compile(kernel, facts)?))
    }

    pub fn data(&self) -> &ProgramData {
        self.compiler.data()
    }

    /// The optimized IR of every kernel.
    pub fn ir_text(&self) -> Result<String> {
        threads::compiling(|| Ok(self.compiler.ir_text()?))
    }
}

#[derive(Clone, Debug)]
pub struct Exported {
    pub spirv: Vec<u32>,
    /// The compiler's warnings.
    pub log: String,
}

/// The module that `clport compile` writes, for any Vulkan 1.2 device that has the features which its kernels use.
///
/// ```
/// let module = clport::export("kernel void clear(global int *out) { out[get_global_id(0)] = 0; }", "")?;
/// let reflection = clport::emit::Reflection::read(&module.spirv).expect("the module describes itself");
/// assert_eq!(reflection.kernels[0].signature.name, "clear");
/// # Ok::<(), clport::Error>(())
/// ```
pub fn export(source: impl Into<Source>, options: &str) -> Result<Exported> {
    let program = Portable::build(source, &BuildOptions::parse(options)?, Target::CONSERVATIVE)?;
    Ok(Exported { spirv: program.spirv()?, log: program.log })
}
