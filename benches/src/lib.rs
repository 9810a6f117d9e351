//! The benchmark's cases. Each runs on any OpenCL platform, checks its result and returns its times.

mod bench;
mod data;
mod expected;
mod host_side;
pub mod kernel_spirv;
mod kernels;
mod math;
mod source_file;
mod tool;

use anyhow::Result;

pub use bench::{Bench, Scale, Timing};
pub use host_side::{SMALL_PROGRAM_FLAG, small_program};
pub use source_file::SourceFile;
pub use tool::run_tool;

/// A set of cases that is summed up apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Suite {
    /// Kernels and multi-launch programs
    Kernels,
    /// Launch latency, transfers and start-up
    Host,
    /// Each math builtin, on floats and doubles
    Math,
}

type Run = dyn Fn(&Bench) -> Result<Timing> + Send + Sync;

pub struct Case {
    /// Unique among all suites.
    pub name: String,
    pub run: Box<Run>,
}

impl Case {
    fn new(name: impl Into<String>, run: impl Fn(&Bench) -> Result<Timing> + Send + Sync + 'static) -> Self {
        Self { name: name.into(), run: Box::new(run) }
    }
}

impl Suite {
    pub fn cases(self) -> Vec<Case> {
        match self {
            Self::Kernels => kernels::cases(),
            Self::Host => host_side::cases(),
            Self::Math => math::cases(),
        }
    }
}
