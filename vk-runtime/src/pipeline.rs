//! Compute pipelines, and the descriptors that they are given.

use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use ash::vk;
use smallvec::SmallVec;

use crate::buffer::PADDING;
use crate::{Device, Error, Image, Quirks, Result, Sampler, Span, TexelView};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorKind {
    StorageBuffer,
    UniformBuffer,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    Sampler,
}

impl DescriptorKind {
    fn vulkan(self) -> vk::DescriptorType {
        match self {
            Self::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
            Self::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
            Self::SampledImage => vk::DescriptorType::SAMPLED_IMAGE,
            Self::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
            Self::UniformTexelBuffer => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
            Self::StorageTexelBuffer => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            Self::Sampler => vk::DescriptorType::SAMPLER,
        }
    }
}

pub struct PipelineSource<'a> {
    pub spirv: &'a [u32],
    pub entry_point: &'a str,
    /// Descriptor set 0, by binding number.
    pub bindings: &'a [DescriptorKind],
    pub push_constant_bytes: u32,
    /// Ids and values of 32-bit specialization constants.
    pub constants: &'a [(u32, u32)],
    /// The driver's cache from an earlier build, which may be empty. With `None`, no cache is kept.
    pub cache: Option<&'a [u8]>,
}

pub struct Pipeline {
    pub(crate) raw: vk::Pipeline,
    pub(crate) layout: vk::PipelineLayout,
    /// The last batch that used it.
    pub(crate) ticket: AtomicU64,
    set_layout: vk::DescriptorSetLayout,
    cache: vk::PipelineCache,
    types: Vec<vk::DescriptorType>,
    pushes_descriptors: bool,
    device: Arc<Device>,
}

impl Pipeline {
    /// Gives the pipeline, and the driver's cache to pass next time.
    ///
    /// # Safety
    ///
    /// The module must be valid for this device and agree with the rest of `source`, whose `cache` must be empty
    /// or have come from here undamaged.
    pub unsafe fn new(device: &Arc<Device>, source: &PipelineSource) -> Result<(Arc<Self>, Vec<u8>)> {
        // SAFETY: the caller vouches for `source`, and any other cache comes from building it.
        let make = |source: &PipelineSource| unsafe {
            Self::with_flags(device, source, vk::PipelineCreateFlags::empty())
        };
        if !device.info().quirks.contains(Quirks::RACY_PIPELINES) {
            return make(source);
        }
        let cache = source.cache.unwrap_or_default();
        device.code_gate.build(cache, |cache| make(&PipelineSource { cache: Some(cache), ..*source }))
    }

    pub(crate) unsafe fn with_flags(
        device: &Arc<Device>,
        source: &PipelineSource,
        flags: vk::PipelineCreateFlags,
    ) -> Result<(Arc<Self>, Vec<u8>)> {
        let count = source.bindings.len() as u32;
        let mut pipeline = Self {
            raw: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            ticket: AtomicU64::new(0),
            set_layout: vk::DescriptorSetLayout::null(),
            cache: vk::PipelineCache::null(),
            types: source.bindings.iter().map(|kind| kind.vulkan()).collect(),
            pushes_descriptors: (1..=device.capabilities().push_descriptors).contains(&count),
            device: device.clone(),
        };
        pipeline.create_layouts(source.push_constant_bytes)?;
        let mut cached = Vec::new();
        // SAFETY: the caller vouches for `source`, and the cache is used by nothing once the pipeline is built.
        unsafe {
            if let Some(data) = source.cache {
                let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
                pipeline.cache = device.raw.create_pipeline_cache(&info, None)?;
            }
            pipeline.compile(source, flags)?;
            if source.cache.is_some_and(<[u8]>::is_empty) {
                cached = device.raw.get_pipeline_cache_data(pipeline.cache).unwrap_or_default();
            }
            device.raw.destroy_pipeline_cache(std::mem::take(&mut pipeline.cache), None);
        }
        Ok((Arc::new(pipeline), cached))
    }

    fn create_layouts(&mut self, push_constant_bytes: u32) -> Result<()> {
        let stage = vk::ShaderStageFlags::COMPUTE;
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stage);
        let bindings: Vec<_> =
            (0..).zip(&self.types).map(|(number, &ty)| binding.binding(number).descriptor_type(ty)).collect();
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        if self.pushes_descriptors {
            info = info.flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
        }
        let ranges = [vk::PushConstantRange { stage_flags: stage, offset: 0, size: push_constant_bytes }];
        // SAFETY: the structures are complete, and `drop` destroys what is made.
        unsafe {
            self.set_layout = self.device.raw.create_descriptor_set_layout(&info, None)?;
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(std::slice::from_ref(&self.set_layout))
                .push_constant_ranges(&ranges[..usize::from(push_constant_bytes > 0)]);
            self.layout = self.device.raw.create_pipeline_layout(&info, None)?;
        }
        Ok(())
    }

    unsafe fn compile(&mut self, source: &PipelineSource, flags: vk::PipelineCreateFlags) -> Result<()> {
        let name = CString::new(source.entry_point).map_err(|error| Error::Driver(error.to_string()))?;
        let entry = |(index, &(constant_id, _))| vk::SpecializationMapEntry {
            constant_id,
            offset: index * 4,
            size: 4,
        };
        let entries: Vec<_> = (0u32..).zip(source.constants).map(entry).collect();
        let values: Vec<_> = source.constants.iter().flat_map(|(_, value)| value.to_ne_bytes()).collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let mut width = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
            .required_subgroup_size(self.device.info().subgroup_size as u32);
        let device = &self.device.raw;
        // SAFETY: the caller vouches for the module, which the pipeline does not need once it is built.
        let built = unsafe {
            let info = vk::ShaderModuleCreateInfo::default().code(source.spirv);
            let module = device.create_shader_module(&info, None)?;
            let mut stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(&name)
                .specialization_info(&specialization);
            if self.device.adapter.features.fixed_subgroups {
                stage = stage.push_next(&mut width);
            }
            let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(self.layout);
            let built = device.create_compute_pipelines(self.cache, &[info], None);
            device.destroy_shader_module(module, None);
            built
        };
        self.raw = built.map_err(|(_, code)| code)?[0];
        Ok(())
    }

    /// Binds descriptor set 0. Past the limit on push descriptors that takes a pool, which the batch must keep.
    ///
    /// # Safety
    ///
    /// `commands` is recording, and `descriptors` suit the pipeline's bindings.
    pub(crate) unsafe fn bind(
        &self,
        commands: vk::CommandBuffer,
        descriptors: &[Descriptor],
    ) -> Result<Option<DescriptorPool>> {
        let point = vk::PipelineBindPoint::COMPUTE;
        let writes = (0..)
            .zip(&self.types)
            .zip(descriptors)
            .map(|((binding, &ty), descriptor)| descriptor.write().dst_binding(binding).descriptor_type(ty));
        let mut writes: SmallVec<[_; 12]> = writes.collect();
        // SAFETY: the caller vouches for the arguments, and the pool has room for exactly this set.
        unsafe {
            if self.pushes_descriptors {
                self.device.push_descriptor.cmd_push_descriptor_set(commands, point, self.layout, 0, &writes);
                return Ok(None);
            }
            let device = &self.device.raw;
            let sizes: Vec<_> =
                self.types.iter().map(|&ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = DescriptorPool {
                raw: device.create_descriptor_pool(&info, None)?,
                device: self.device.clone(),
            };
            let layouts = [self.set_layout];
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
            let sets = device.allocate_descriptor_sets(&info)?;
            writes.iter_mut().for_each(|write| write.dst_set = sets[0]);
            device.update_descriptor_sets(&writes, &[]);
            device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &sets, &[]);
            Ok(Some(pool))
        }
    }

    /// `commands` must be recording, with this pipeline and its descriptors bound.
    pub(crate) unsafe fn dispatch(&self, commands: vk::CommandBuffer, constants: &[u8], [x, y, z]: [u32; 3]) {
        let device = &self.device.raw;
        // SAFETY: the same contract.
        unsafe {
            if !constants.is_empty() {
                device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::COMPUTE, 0, constants);
            }
            device.cmd_dispatch(commands, x, y, z);
        }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let device = &self.device.raw;
        // SAFETY: batches hold the pipelines that they use until they have run. Null handles are ignored.
        unsafe {
            device.destroy_pipeline(self.raw, None);
            device.destroy_pipeline_cache(self.cache, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

pub(crate) struct DescriptorPool {
    raw: vk::DescriptorPool,
    device: Arc<Device>,
}

impl Drop for DescriptorPool {
    fn drop(&mut self) {
        // SAFETY: the batch that used the pool's one set has run.
        unsafe { self.device.raw.destroy_descriptor_pool(self.raw, None) };
    }
}

/// What one binding refers to. It does not keep that alive; the dispatch's [`Use`](crate::Use)s do.
#[derive(Clone, Copy)]
pub struct Descriptor(Target);

#[derive(Clone, Copy)]
enum Target {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
    Texels(vk::BufferView),
}

impl Descriptor {
    /// Covers as much of the span as a descriptor can.
    pub fn buffer(span: Span) -> Self {
        let limit = span.buffer.device.capabilities().storage_buffer_range;
        let range = span.size.max(1).next_multiple_of(PADDING).min(limit);
        Self(Target::Buffer(vk::DescriptorBufferInfo { buffer: span.buffer.raw, offset: span.offset, range }))
    }

    pub fn image(image: &Image) -> Self {
        let info = vk::DescriptorImageInfo::default().image_view(image.view);
        Self(Target::Image(info.image_layout(vk::ImageLayout::GENERAL)))
    }

    pub fn texels(view: &TexelView) -> Self {
        Self(Target::Texels(view.raw))
    }

    /// `integer` says whether it reads integer images.
    pub fn sampler(device: &Device, sampler: Sampler, integer: bool) -> Result<Self> {
        Ok(Self(Target::Image(vk::DescriptorImageInfo::default().sampler(device.sampler(sampler, integer)?))))
    }

    fn write(&self) -> vk::WriteDescriptorSet<'_> {
        let write = vk::WriteDescriptorSet::default();
        match &self.0 {
            Target::Buffer(info) => write.buffer_info(std::slice::from_ref(info)),
            Target::Image(info) => write.image_info(std::slice::from_ref(info)),
            Target::Texels(view) => write.texel_buffer_view(std::slice::from_ref(view)),
        }
    }
}

impl PartialEq for Descriptor {
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Target::Buffer(a), Target::Buffer(b)) => {
                (a.buffer, a.offset, a.range) == (b.buffer, b.offset, b.range)
            }
            (Target::Image(a), Target::Image(b)) => (a.sampler, a.image_view) == (b.sampler, b.image_view),
            (Target::Texels(a), Target::Texels(b)) => a == b,
            _ => false,
        }
    }
}
