//! Builds the variant that a launch would get, and tells what the driver made of it. Nothing is launched.

use std::collections::BTreeMap;

use clport_ir::{ArgumentKind, KernelSignature, Target};
use clport_spirv_emit::{AddressedAccess, KernelSummary};
use clport_vk_runtime as gpu;

use super::{Grid, GroupRules, Traits, Value};
use crate::program::with_pipeline_source;
use crate::{
    Adapter, AmdChip, BuildOptions, DeviceInfo, Driver, Error, NdRange, Portable, Result, Source, target,
    threads,
};

/// A device that compiles kernels to be looked at.
pub struct Inspector {
    driver: gpu::Inspector,
    target: Target,
}

/// The launch to compile for. Its range fills the device and has no offset, and its buffers are disjoint.
#[derive(Clone, Debug, Default)]
pub struct AssumedLaunch {
    /// For kernels that require no size. With `None`, it is what a launch would pick.
    pub group_size: Option<[usize; 3]>,
    /// By name, the sizes in bytes of `local` arguments, and the values of integer arguments that stay the same.
    /// A `local` argument that is not here has an element for each work-item.
    pub arguments: BTreeMap<String, i128>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    pub group_size: [usize; 3],
    /// With the `local` arguments.
    pub local_bytes: usize,
    /// The accesses that no descriptor could serve, in the order of the source.
    pub by_address: Vec<AddressedAccess>,
    pub executable: gpu::Executable,
}

impl Inspector {
    /// For the best device that the environment's settings allow.
    pub fn open() -> Result<Self> {
        let adapter = Adapter::all()?.remove(0);
        let target = adapter.open()?.target().clone();
        Ok(Self { driver: gpu::Inspector::open(adapter.vulkan())?, target })
    }

    /// For RADV's null device. The process must have started with one of the chip's
    /// [`families`](AmdChip::families) in `RADV_FORCE_FAMILY`.
    pub fn open_null(chip: AmdChip) -> Result<Self> {
        let adapter = gpu::Adapter::all()?.into_iter().find(|adapter| adapter.info.driver == Driver::Radv);
        let adapter = adapter.ok_or_else(|| Error::NoDevice(format!("RADV offers no null {chip}")))?;
        let driver = gpu::Inspector::open(&adapter)?;
        Ok(Self { target: chip.target(target::reported(driver.device())), driver })
    }

    pub fn info(&self) -> &DeviceInfo {
        self.driver.device().info()
    }

    pub fn build(&self, source: impl Into<Source>, options: &BuildOptions) -> Result<Portable> {
        Portable::build(source, options, self.target.clone())
    }

    /// Compiles the kernel with this index in [`Portable::signatures`]. `program` must come from [`Self::build`].
    pub fn inspect(
        &self,
        program: &Portable,
        kernel: usize,
        launch: &AssumedLaunch,
        with_assembly: bool,
    ) -> Result<Inspection> {
        let signature = program.signatures().nth(kernel).filter(|_| program.target == self.target);
        let (signature, info) = (signature.ok_or(Error::WrongDevice)?, self.info());
        threads::compiling(|| {
            let summary = program.compiler.summary(kernel)?;
            let grid = launch.grid(signature, &summary, info)?;
            let local_bytes = launch.local_bytes(signature, grid.group.iter().product());
            let traits = Traits::assumed(&grid, signature, &local_bytes);
            let facts = traits.facts(&launch.values(signature, &summary)?);
            let recipe = traits.recipe_with(Some(facts.clone()));
            recipe.check_local(summary.local_bytes, signature, info)?;
            let compiled = program.compiler.compile(kernel, &facts)?;
            let plan = recipe.plan(&compiled.layout, signature, info)?;
            let executable =
                with_pipeline_source(&compiled.words, &signature.name, &compiled.layout, &plan, |source| {
                    // SAFETY: the module is the emitter's for this device, and the layout is its own.
                    unsafe { self.driver.build(&source, with_assembly) }
                })?;
            Ok(Inspection {
                group_size: grid.group,
                local_bytes: summary.local_bytes as usize + local_bytes.iter().sum::<usize>(),
                by_address: compiled.by_address,
                executable,
            })
        })
    }
}

impl AssumedLaunch {
    fn grid(&self, signature: &KernelSignature, summary: &KernelSummary, info: &DeviceInfo) -> Result<Grid> {
        let required = signature.required_group_size;
        let local = required.map(|size| size.map(|side| side as usize)).or(self.group_size);
        let range = match (local, summary.dimensions) {
            (Some(group), _) => NdRange::new(group).local(group),
            (None, ..=1) => NdRange::new(1 << 24),
            (None, 2) => NdRange::new([1 << 12; 2]),
            (None, _) => NdRange::new([1 << 8; 3]),
        };
        Ok(Grid::new(&range, GroupRules { required, observed: summary.uses_groups, uniform: true }, info)?)
    }

    /// For each argument.
    fn local_bytes(&self, signature: &KernelSignature, group_items: usize) -> Vec<usize> {
        let given = |name| self.arguments.get(name).map(|&bytes| bytes.clamp(0, i32::MAX.into()) as usize);
        let sizes = signature.arguments.iter().map(|argument| match argument.kind {
            ArgumentKind::Local { align } => given(&argument.name).unwrap_or(align as usize * group_items),
            _ => 0,
        });
        sizes.collect()
    }

    /// Like a launch, it keeps only the values that steer the kernel.
    fn values(&self, signature: &KernelSignature, summary: &KernelSummary) -> Result<Vec<(usize, Value)>> {
        let mut values = Vec::new();
        for (index, argument) in signature.arguments.iter().enumerate() {
            let Some(&number) = self.arguments.get(&argument.name) else { continue };
            let fits = |bytes: u32| (-1 << (8 * bytes - 1)..1 << (8 * bytes)).contains(&number);
            match argument.kind {
                ArgumentKind::Local { .. } if number > 0 => {}
                ArgumentKind::Value(ty)
                    if ty.lanes == 1 && ty.scalar.ir_type().is_int() && fits(ty.bytes()) =>
                {
                    let value = Value::untyped(&number.to_le_bytes()[..ty.bytes() as usize]);
                    values.extend(summary.worth_specializing[index].then_some((index, value)));
                }
                _ => {
                    return Err(Error::Unsupported(format!(
                        "argument '{}' of kernel '{}' is a {}, which cannot be assumed to be {number}",
                        argument.name, signature.name, argument.type_name
                    )));
                }
            }
        }
        Ok(values)
    }
}
