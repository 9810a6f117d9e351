//! An executable program's way from IR to pipelines, through the disk cache.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use clport_ir::{KernelSignature, Module, Target};
use clport_spirv_emit::{self as emit, Compiler, KernelLayout, LaunchFacts, ProgramData, Reflection};
use clport_vk_runtime::{self as gpu, DescriptorKind};
use serde::{Deserialize, Serialize};

use super::portable_target;
use crate::cache::Key;
use crate::launch::{Plan, Recipe, Variant};
use crate::{Device, Error, RawBuffer, Result, dump, threads};

/// What a launch must know of a kernel before it picks a variant.
#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    pub local_bytes: u32,
    pub private_bytes: u32,
    /// The group size can be observed.
    pub uses_groups: bool,
    /// The integer arguments that bound a loop, divide, or decide a branch.
    pub steering: Vec<usize>,
}

pub(crate) struct Code {
    pub device: Device,
    pub signatures: Vec<KernelSignature>,
    /// The group size must divide the range.
    pub uniform_groups: bool,
    key: Key,
    compiler: Option<(Compiler, Target)>,
    /// One module with every kernel, which was loaded, or made because the settings ask for it.
    exported: Option<(Vec<u32>, Reflection)>,
    summaries: Vec<OnceLock<Result<Summary>>>,
    data: OnceLock<RawBuffer>,
}

/// One variant as the cache holds it.
#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    spirv: Cow<'a, [u32]>,
    layout: KernelLayout,
    checks: Vec<emit::CheckedAccess>,
    pipeline_cache: Vec<u8>,
}

impl Code {
    pub fn linked(device: &Device, key: Key, module: Module, target: Target) -> Result<Self> {
        let checked = device.settings().checks_accesses();
        let (module, key) = (Arc::new(Module { checked, ..module }), Key::of((key, checked)));
        let signatures = module.kernels.iter().map(|kernel| kernel.signature.clone()).collect();
        let mut code = Self::new(device, key, signatures);
        // The probe's own target is not the device's, and it must see the bare instructions.
        if device.settings().exported && device.is_probed() {
            let spirv = Compiler::new(module.clone(), portable_target(target.features)).export()?;
            dump::save(device.settings(), key, "spv", || bytemuck::cast_slice::<_, u8>(&spirv))?;
            let reflection = Reflection::read(&spirv)?;
            code.exported = Some((spirv, reflection));
        }
        code.compiler = Some((Compiler::new(module, target.clone()), target));
        Ok(code)
    }

    pub fn exported(device: &Device, spirv: &[u32]) -> Result<Self> {
        let reflection = Reflection::read(spirv).map_err(|error| Error::Binary(error.to_string()))?;
        let signatures = reflection.kernels.iter().map(|kernel| kernel.signature.clone()).collect();
        Ok(Self {
            exported: Some((spirv.to_vec(), reflection)),
            ..Self::new(device, Key::of(spirv), signatures)
        })
    }

    fn new(device: &Device, key: Key, signatures: Vec<KernelSignature>) -> Self {
        let summaries = signatures.iter().map(|_| OnceLock::new()).collect();
        Self {
            device: device.clone(),
            signatures,
            uniform_groups: true,
            key,
            compiler: None,
            exported: None,
            summaries,
            data: OnceLock::new(),
        }
    }

    pub fn has_compiler(&self) -> bool {
        self.compiler.is_some()
    }

    /// Whether launches go without facts, as an exported module's do.
    pub fn is_exported(&self) -> bool {
        self.exported.is_some()
    }

    pub fn summary(&self, kernel: usize) -> Result<&Summary> {
        self.summaries[kernel].get_or_init(|| self.summarize(kernel)).as_ref().map_err(Error::clone)
    }

    fn summarize(&self, kernel: usize) -> Result<Summary> {
        if let Some((_, reflection)) = &self.exported {
            let KernelLayout { local_bytes, private_bytes, .. } = reflection.kernels[kernel].layout;
            return Ok(Summary { local_bytes, private_bytes, uses_groups: true, steering: Vec::new() });
        }
        let (compiler, target) = self.compiler();
        self.device.cache().load_or_make(Key::of(("summary", self.key, target, kernel)), || {
            let found = threads::compiling(|| Ok(compiler.summary(kernel)?))?;
            Ok(Summary {
                local_bytes: found.local_bytes,
                private_bytes: found.private_bytes,
                uses_groups: found.uses_groups,
                steering: (0..found.worth_specializing.len())
                    .filter(|&at| found.worth_specializing[at])
                    .collect(),
            })
        })
    }

    fn compiler(&self) -> &(Compiler, Target) {
        self.compiler.as_ref().expect("a program that was not loaded from a module has its compiler")
    }

    pub fn data(&self) -> &ProgramData {
        self.exported.as_ref().map_or_else(|| self.compiler().0.data(), |(_, reflection)| &reflection.data)
    }

    /// The program's variables, tables and strings, on the device.
    pub fn data_buffer(&self) -> Result<&RawBuffer> {
        if let Some(buffer) = self.data.get() {
            return Ok(buffer);
        }
        let ProgramData { bytes, relocations, .. } = self.data();
        let buffer = RawBuffer::new(&self.device, bytes.len())?;
        let address = buffer.span(&self.device).address();
        let mut bytes = bytes.clone();
        for &at in relocations {
            let field = bytes.get_mut(at as usize..).and_then(<[u8]>::first_chunk_mut);
            let field = field.ok_or_else(|| Error::Binary("the module's reflection is damaged".into()))?;
            *field = u64::from_le_bytes(*field).wrapping_add(address).to_le_bytes();
        }
        buffer.initialize(&bytes)?;
        Ok(self.data.get_or_init(|| buffer))
    }

    /// Builds one variant. It takes long, and needs the compiler's stack.
    pub fn variant(&self, kernel: usize, recipe: &Recipe) -> Result<Arc<Variant>> {
        let (cache, name) = (self.device.cache(), &self.signatures[kernel].name);
        let target = self.compiler.as_ref().map(|(_, target)| target);
        let key = Key::of((self.key, target, self.device.identity(), kernel, recipe));
        let found = cache.load::<Stored>(key);
        let is_new = found.is_none();
        let mut stored = found.map_or_else(|| self.emit(kernel, recipe.facts.as_ref()), Ok)?;
        if recipe.facts.is_some() {
            let suffix = format!("{name:.100}-{:08x}.spv", key.0 as u32);
            dump::save(self.device.settings(), self.key, &suffix, || {
                bytemuck::cast_slice::<_, u8>(&stored.spirv)
            })?;
        }

        let plan = recipe.plan(&stored.layout, &self.signatures[kernel], self.device.info())?;
        let (pipeline, pipeline_cache) =
            with_pipeline_source(&stored.spirv, name, &stored.layout, &plan, |source| {
                let source = gpu::PipelineSource {
                    cache: cache.is_enabled().then_some(&stored.pipeline_cache),
                    ..source
                };
                // SAFETY: the module is the emitter's, or one that `from_exported`'s caller vouched for, and the layout
                // is its own. What came from the cache passed its checksum.
                unsafe { gpu::Pipeline::new(self.device.stream().device(), &source) }
            })?;
        if is_new {
            stored.pipeline_cache = pipeline_cache;
            cache.store(key, &stored);
        }
        Ok(Arc::new(Variant::new(pipeline, stored.layout, stored.checks, plan.local_offsets)))
    }

    fn emit(&self, kernel: usize, facts: Option<&LaunchFacts>) -> Result<Stored<'_>> {
        let (spirv, layout, checks) = match (facts, &self.exported) {
            (None, Some((spirv, reflection))) => {
                (spirv.into(), reflection.kernels[kernel].layout.clone(), Vec::new())
            }
            _ => {
                let compiled = self.compiler().0.compile(kernel, facts.unwrap_or(&LaunchFacts::default()))?;
                (compiled.words.into(), compiled.layout, compiled.checks)
            }
        };
        Ok(Stored { spirv, layout, checks, pipeline_cache: Vec::new() })
    }
}

pub(crate) fn with_pipeline_source<T>(
    spirv: &[u32],
    entry_point: &str,
    layout: &KernelLayout,
    plan: &Plan,
    build: impl FnOnce(gpu::PipelineSource) -> T,
) -> T {
    let bindings: Vec<_> =
        layout.bindings.iter().map(|binding| descriptor_kind(binding.descriptor)).collect();
    build(gpu::PipelineSource {
        spirv,
        entry_point,
        bindings: &bindings,
        push_constant_bytes: layout.push_constants.bytes,
        constants: &plan.constants,
        cache: None,
    })
}

fn descriptor_kind(descriptor: emit::Descriptor) -> DescriptorKind {
    match descriptor {
        emit::Descriptor::StorageBuffer => DescriptorKind::StorageBuffer,
        emit::Descriptor::UniformBuffer => DescriptorKind::UniformBuffer,
        emit::Descriptor::SampledImage => DescriptorKind::SampledImage,
        emit::Descriptor::StorageImage => DescriptorKind::StorageImage,
        emit::Descriptor::UniformTexelBuffer => DescriptorKind::UniformTexelBuffer,
        emit::Descriptor::StorageTexelBuffer => DescriptorKind::StorageTexelBuffer,
        emit::Descriptor::Sampler => DescriptorKind::Sampler,
    }
}
