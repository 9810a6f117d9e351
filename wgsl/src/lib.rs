//! Exports one OpenCL C kernel as WGSL.
//!
//! The compiler writes SPIR-V with 32-bit words only, `spirv` checks that naga will lose nothing of it, naga reads it,
//! `interface` and `exchange` adjust what naga read, and naga writes the text.
//!
//! ```
//! let program = clport_wgsl::build("kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }", &Default::default())?;
//! let shader = clport_wgsl::export(&program, 0, &Default::default())?;
//! assert!(shader.contains("@compute @workgroup_size(64, 1, 1)"));
//! # Ok::<(), clport::Error>(())
//! ```

#![forbid(unsafe_code)]

mod exchange;
mod interface;
mod spirv;

use std::collections::BTreeMap;

use clport::emit::{ArgumentFacts, KernelSummary, LaunchFacts};
use clport::ir::{ArgumentKind, Features, KernelSignature, PerFloat, Target};
use clport::{BuildOptions, Error, Portable, Result, Source};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const TARGET: Target = Target {
    features: Features::NONE,
    words_only: true,
    special_values_mode: PerFloat::NONE,
    loop_cap: false,
    // They become a uniform buffer, of which WebGPU promises this much.
    push_constant_bytes: 16 << 10,
    ..Target::CONSERVATIVE
};

/// What WGSL must know beforehand, and OpenCL leaves to the launch.
#[derive(Clone, Debug, Default)]
pub struct Sizes {
    /// For a kernel that requires none. With `None`, a group has 64 work-items.
    pub group: Option<[u32; 3]>,
    /// The size in bytes of each `local` argument, by name.
    pub local_bytes: BTreeMap<String, u32>,
}

/// Builds a program for [`export`], without the optional types of OpenCL C.
pub fn build(source: impl Into<Source>, options: &BuildOptions) -> Result<Portable> {
    Portable::build(source, options, TARGET).map_err(|error| match error {
        Error::Build(log) => Error::Build(log.replace("which this device lacks", "which WGSL lacks")),
        _ => error,
    })
}

/// The kernel with this index in [`Portable::signatures`], of a program from [`build`]. The text opens with a
/// comment that says how to bind it.
pub fn export(program: &Portable, kernel: usize, sizes: &Sizes) -> Result<String> {
    let signature = program.signatures().nth(kernel).expect("the index is a kernel's");
    let facts = sizes.facts(signature, &program.summary(kernel)?)?;
    let compiled = program.variant(kernel, &facts)?;
    let mut module = spirv::read(&compiled.words)?;
    interface::adapt(&mut module, signature, &compiled.layout, program.data())?;
    module.functions.iter_mut().for_each(|(_, function)| exchange::make_strong(function, &module.types));

    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    let code = naga::back::wgsl::write_string(
        &module,
        &info.map_err(fault)?,
        naga::back::wgsl::WriterFlags::empty(),
    );
    Ok(interface::describe(signature, &compiled.layout) + &code.map_err(fault)?)
}

impl Sizes {
    /// WebGPU has no null or overlapping buffers, no offset and no short groups.
    fn facts(&self, signature: &KernelSignature, summary: &KernelSummary) -> Result<LaunchFacts> {
        let refuse = |problem| Err(Error::Unsupported(format!("kernel '{}' {problem}", signature.name)));
        let usual = [[64, 1, 1], [8, 8, 1], [4, 4, 4]][usize::from(summary.dimensions.max(1)) - 1];
        let group = self.group.or(signature.required_group_size).unwrap_or(usual);
        if let Some(required) = signature.required_group_size.filter(|&required| required != group) {
            return refuse(format!("requires the group size {required:?}"));
        }
        if group.contains(&0) || group.iter().map(|&side| f64::from(side)).product::<f64>() > 1024.0 {
            return refuse(format!("cannot have groups of {group:?}: WGSL takes 1 to 1024 work-items"));
        }
        let (mut unused, mut arguments) = (self.local_bytes.clone(), Vec::new());
        for (overlap_group, argument) in (0..).zip(&signature.arguments) {
            arguments.push(match argument.kind {
                ArgumentKind::Buffer { .. } => {
                    ArgumentFacts::Buffer { overlap_group, by_address: false, fits_uniform: false }
                }
                ArgumentKind::Local { .. } => match unused.remove(&argument.name) {
                    Some(bytes @ 1..) => ArgumentFacts::LocalBytes(bytes),
                    _ => {
                        return refuse(format!(
                            "needs the size of its local argument '{0}' beforehand (--arg {0}=BYTES)",
                            argument.name
                        ));
                    }
                },
                _ => ArgumentFacts::Unknown,
            });
        }
        if let Some(name) = unused.keys().next() {
            return refuse(format!("has no local argument '{name}'"));
        }
        let (group_size, trimmed) = (Some(group), !summary.uses_groups);
        Ok(LaunchFacts {
            group_size,
            plain_grid: true,
            trimmed,
            small_grid: true,
            arguments,
            ..LaunchFacts::default()
        })
    }
}

/// naga refused what the compiler gave it.
fn fault(error: impl std::error::Error) -> Error {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    Error::Internal(format!("naga: {}", causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")))
}
