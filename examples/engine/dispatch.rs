//! One dispatch of a compute shader, in ash alone.

use std::ffi::CString;

use ash::vk;

use crate::engine::{Gpu, Result};

pub struct Dispatch<'a> {
    pub spirv: &'a [u32],
    pub entry_point: &'a str,
    /// The values of the specialization constants, from 0 on.
    pub constants: &'a [u32],
    /// Descriptor set 0, by binding number.
    pub bindings: &'a [(vk::DescriptorType, vk::Buffer)],
    pub push_constants: &'a [u8],
    pub groups: [u32; 3],
}

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

impl Dispatch<'_> {
    /// Runs it and waits. The module must be valid, and agree with the other fields.
    pub unsafe fn run(&self, gpu: &Gpu) -> Result<()> {
        let (device, point) = (&gpu.device, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: the caller vouches for the module, and nothing is destroyed before the wait.
        unsafe {
            let (set_layout, pool, set) = self.descriptor_set(device)?;
            let ranges = [vk::PushConstantRange::default().stage_flags(STAGE).size(128)];
            let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
            let layout = device.create_pipeline_layout(&info.set_layouts(&[set_layout]), None)?;
            let pipeline = self.pipeline(device, layout)?;
            gpu.run(|commands| {
                device.cmd_bind_pipeline(commands, point, pipeline);
                device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
                if !self.push_constants.is_empty() {
                    device.cmd_push_constants(commands, layout, STAGE, 0, self.push_constants);
                }
                device.cmd_dispatch(commands, self.groups[0], self.groups[1], self.groups[2]);
                Ok(())
            })?;
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
            device.destroy_descriptor_pool(pool, None);
            device.destroy_descriptor_set_layout(set_layout, None);
        }
        Ok(())
    }

    unsafe fn descriptor_set(
        &self,
        device: &ash::Device,
    ) -> Result<(vk::DescriptorSetLayout, vk::DescriptorPool, vk::DescriptorSet)> {
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(STAGE);
        let numbered = || (0..).zip(self.bindings);
        let bindings: Vec<_> =
            numbered().map(|(at, &(ty, _))| binding.binding(at).descriptor_type(ty)).collect();
        let sizes: Vec<_> =
            self.bindings.iter().map(|&(ty, _)| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        // SAFETY: the pool has room for exactly this set.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layouts = [device.create_descriptor_set_layout(&info, None)?];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            for (at, &(ty, buffer)) in numbered() {
                let whole = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
                let write =
                    vk::WriteDescriptorSet::default().dst_set(set).dst_binding(at).descriptor_type(ty);
                device.update_descriptor_sets(&[write.buffer_info(&whole)], &[]);
            }
            Ok((layouts[0], pool, set))
        }
    }

    unsafe fn pipeline(&self, device: &ash::Device, layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
        let entry =
            |constant_id| vk::SpecializationMapEntry { constant_id, offset: 4 * constant_id, size: 4 };
        let entries: Vec<_> = (0..self.constants.len() as u32).map(entry).collect();
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(self.constants));
        let name = CString::new(self.entry_point)?;
        // SAFETY: the caller vouches for the module, which a pipeline does not need once it is built.
        unsafe {
            let module =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(self.spirv), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE).module(module).name(&name);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage.specialization_info(&constants));
            let built =
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info.layout(layout)], None);
            device.destroy_shader_module(module, None);
            Ok(built.map_err(|(_, code)| code)?[0])
        }
    }
}
