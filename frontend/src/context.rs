//! What every phase of one compilation shares.

use clport_ir::Features;

use crate::diagnostic::{Diagnostics, Reporter};
use crate::options::{BuildOptions, LanguageVersion};
use crate::source::SourceMap;
use crate::symbol::Interner;

pub struct Context<'a> {
    pub options: &'a BuildOptions,
    pub features: Features,
    pub names: Interner,
    pub sources: SourceMap,
    pub report: Reporter,
    /// Whether the text restates a SPIR-V module, which needs a few things that OpenCL C forbids.
    pub is_spirv: bool,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a BuildOptions, features: Features) -> Self {
        let report = Reporter::new(options.warnings);
        Self {
            options,
            features,
            names: Interner::new(),
            sources: SourceMap::default(),
            report,
            is_spirv: false,
        }
    }

    /// Whether the generic address space, program-scope variables and the atomic types exist.
    pub fn is_cl2(&self) -> bool {
        self.is_spirv || self.options.language >= LanguageVersion::Cl20
    }

    pub fn diagnostics(&self) -> Diagnostics {
        self.report.resolve(&self.sources, &self.names)
    }
}
