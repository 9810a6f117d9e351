//! Building programs: compiling, linking, and loading what was saved.

mod binary;
mod code;
mod portable;
mod source;

use std::sync::Arc;

use clport_frontend::BuildOptions;
use clport_ir::{Features, Module, Target};

pub(crate) use code::{Code, Summary, with_pipeline_source};
pub use portable::{Exported, Portable, export};
pub use source::Source;
use source::Unit;

use crate::launch::Variants;
use crate::{Device, Error, Kernel, Result, threads};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    Object,
    Library,
    Executable,
}

/// A program for one device. Building checks it; each kernel becomes SPIR-V when it is first launched.
#[derive(Clone)]
pub struct Program(Arc<Shared>);
crate::handle!(Program, 0);

struct Shared {
    device: Device,
    units: Vec<Arc<Unit>>,
    log: String,
    body: Body,
}

enum Body {
    /// An object or a library, with a module for each unit.
    Unlinked(ProgramKind, Vec<Module>),
    /// The code, and the variants of each kernel.
    Executable(Arc<Code>, Vec<Variants>),
}

impl Program {
    pub(crate) fn build(device: &Device, source: Source, options: &str) -> Result<Self> {
        Self::build_for(device, source, &with_settings(device, options), device.target().clone())
    }

    pub(crate) fn build_for(device: &Device, source: Source, options: &str, target: Target) -> Result<Self> {
        Self::from_sources(device, &[(source, options.to_owned())], ProgramKind::Executable, target)
    }

    /// Compiles one source to an object, with `clCompileProgram`'s options.
    pub fn compile(device: &Device, source: impl Into<Source>, options: &str) -> Result<Self> {
        let sources = [(source.into(), with_settings(device, options))];
        Self::from_sources(device, &sources, ProgramKind::Object, device.target().clone())
    }

    /// Links objects and libraries, with `clLinkProgram`'s options.
    pub fn link(device: &Device, inputs: &[Self], options: &str) -> Result<Self> {
        let library = BuildOptions::parse_link(options)?.create_library;
        let (mut units, mut modules) = (Vec::new(), Vec::new());
        for input in inputs {
            let Body::Unlinked(_, own) = &input.0.body else {
                return Err(Error::Link("an executable program cannot be linked again".into()));
            };
            if input.device().target().features != device.target().features {
                return Err(Error::WrongDevice);
            }
            units.extend_from_slice(&input.0.units);
            modules.extend_from_slice(own);
        }
        let kind = if library { ProgramKind::Library } else { ProgramKind::Executable };
        let linked =
            threads::compiling(|| Self::assemble(device, units, modules, kind, device.target().clone()));
        linked.map_err(|error| if let Error::Build(log) = error { Error::Link(log) } else { error })
    }

    /// Launches the kernels of a module that [`export`] made, as its own reflection says.
    ///
    /// # Safety
    ///
    /// The module is trusted: the driver gets it as it is, and no launch of it is guarded.
    pub unsafe fn from_exported(device: &Device, spirv: &[u32]) -> Result<Self> {
        let body = Body::executable(Code::exported(device, spirv)?);
        Ok(Self(Arc::new(Shared { device: device.clone(), units: Vec::new(), log: String::new(), body })))
    }

    fn from_sources(
        device: &Device,
        sources: &[(Source, String)],
        kind: ProgramKind,
        target: Target,
    ) -> Result<Self> {
        let whole = kind == ProgramKind::Executable && sources.len() == 1;
        threads::compiling(|| {
            let compile = |(source, options): &(Source, String)| {
                Unit::compile(source, options, target.features, whole, device.settings())
            };
            let (units, modules) = sources.iter().map(compile).collect::<Result<_>>()?;
            Self::assemble(device, units, modules, kind, target.clone())
        })
    }

    fn assemble(
        device: &Device,
        units: Vec<Arc<Unit>>,
        modules: Vec<Module>,
        kind: ProgramKind,
        target: Target,
    ) -> Result<Self> {
        let log: String = units.iter().map(|unit| &*unit.log).collect();
        let body = if kind == ProgramKind::Executable {
            let module = link(modules, &log)?;
            let mut code = Code::linked(device, Unit::joint_key(&units), module, target)?;
            code.uniform_groups = units.iter().any(|unit| unit.uniform_groups);
            Body::executable(code)
        } else {
            Body::Unlinked(kind, modules)
        };
        Ok(Self(Arc::new(Shared { device: device.clone(), units, log, body })))
    }

    pub fn kind(&self) -> ProgramKind {
        match self.0.body {
            Body::Unlinked(kind, _) => kind,
            Body::Executable(..) => ProgramKind::Executable,
        }
    }

    /// The compiler's warnings.
    pub fn log(&self) -> &str {
        &self.0.log
    }

    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// In the order of the source. An object or library has none.
    pub fn kernel_names(&self) -> Vec<&str> {
        let signatures = self.executable().map_or(&[][..], |(code, _)| &code.signatures);
        signatures.iter().map(|signature| &*signature.name).collect()
    }

    /// The device memory that holds its program-scope variables, with its constants; 0 if it has no variables.
    pub fn variable_bytes(&self) -> usize {
        let data = self.executable().ok().map(|(code, _)| code.data());
        data.filter(|data| data.mutable).map_or(0, |data| data.bytes.len())
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let (code, _) = self.executable()?;
        match code.signatures.iter().position(|signature| signature.name == name) {
            Some(index) => Ok(Kernel::new(self.clone(), index)),
            None => {
                let available = self.kernel_names().into_iter().map(str::to_owned).collect();
                Err(Error::NoSuchKernel { name: name.to_owned(), available })
            }
        }
    }

    pub(crate) fn executable(&self) -> Result<(&Arc<Code>, &[Variants])> {
        match &self.0.body {
            Body::Executable(code, variants) => Ok((code, variants)),
            Body::Unlinked(..) => Err(Error::NotExecutable),
        }
    }
}

impl Body {
    fn executable(code: Code) -> Self {
        let variants = code.signatures.iter().map(|_| Variants::default()).collect();
        Self::Executable(Arc::new(code), variants)
    }
}

fn with_settings(device: &Device, options: &str) -> String {
    match &*device.settings().build_options {
        "" => options.to_owned(),
        added => format!("{options} {added}"),
    }
}

/// A failure's message follows the warnings in `log`.
fn link(modules: impl IntoIterator<Item = Module>, log: &str) -> Result<Module> {
    clport_ir::link(modules).map_err(|error| Error::Build(format!("{log}error: {error}\n")))
}

/// The target of exported modules, for a device with `features`.
fn portable_target(features: Features) -> Target {
    Target { features, ..Target::CONSERVATIVE }
}
