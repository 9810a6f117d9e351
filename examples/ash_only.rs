//! Launches the module of `group_sums.cl` as its reflection says, with ash and none of clport.
//!
//! Usage: `ash_only MODULE.spv REFLECTION.json`. It knows every kind of argument but images and samplers.

#[path = "engine/dispatch.rs"]
mod dispatch;
mod engine;

use std::fs::File;

use ash::vk;
use serde_json::Value;

use dispatch::Dispatch;
use engine::{Gpu, HostBuffer, Result};

enum Argument<'a> {
    Buffer(&'a HostBuffer),
    Bytes(&'a [u8]),
    Local(usize),
}

/// A launch in one dispatch, with no offset.
struct Launch<'a> {
    gpu: &'a Gpu,
    dimensions: usize,
    groups: [u32; 3],
    group_size: [u32; 3],
    arguments: &'a [Argument<'a>],
}

/// What a launch needs besides its arguments.
struct Extras {
    data: HostBuffer,
    status: HostBuffer,
    parameters: HostBuffer,
    local_offsets: Vec<usize>,
}

fn main() -> Result<()> {
    let [_, module, reflection] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: ash_only MODULE.spv REFLECTION.json".into());
    };
    let spirv = ash::util::read_spv(&mut File::open(module)?)?;
    println!("{:?}", group_sums(&spirv, &serde_json::from_reader(File::open(reflection)?)?)?);
    Ok(())
}

fn group_sums(spirv: &[u32], reflection: &Value) -> Result<Vec<f32>> {
    let gpu = Gpu::open()?;
    let x: Vec<f32> = (0..256).map(|at| (at / 64 + 1) as f32).collect();
    let (x, sums) = (storage(&gpu, bytemuck::cast_slice(&x))?, storage(&gpu, &[0; 16])?);
    let scale = 0.5f32.to_le_bytes();
    let arguments =
        &[Argument::Buffer(&x), Argument::Buffer(&sums), Argument::Bytes(&scale), Argument::Local(64 * 4)];
    let launch = Launch { gpu: &gpu, dimensions: 1, groups: [4, 1, 1], group_size: [64, 1, 1], arguments };
    // SAFETY: the module is clport's, and the arguments suit the kernel.
    unsafe { launch.run(spirv, reflection, "group_sums") }?;
    Ok(sums.read())
}

impl Launch<'_> {
    unsafe fn run(&self, spirv: &[u32], reflection: &Value, name: &str) -> Result<()> {
        if reflection["version"] != 1 {
            return Err("the reflection is not of version 1".into());
        }
        let kernel = list(&reflection["kernels"]).iter().find(|kernel| kernel["signature"]["name"] == name);
        let kernel = kernel.ok_or("the module has no such kernel")?;
        let layout = &kernel["layout"];
        let (local_offsets, pool_bytes) = self.place_locals(kernel);
        let extras = Extras {
            data: self.program_data(&reflection["data"])?,
            status: storage(self.gpu, &[0; 4])?,
            parameters: storage(self.gpu, &vec![0; number(&layout["parameter_buffer"]["bytes"])])?,
            local_offsets,
        };
        self.upload(&extras.parameters, &self.fill(&layout["parameter_buffer"], &extras)?)?;
        let bindings = list(&layout["bindings"]).iter().map(|binding| {
            Ok((vk::DescriptorType::STORAGE_BUFFER, self.resource(&binding["resource"], &extras)?.raw))
        });
        let [x, y, z] = self.group_size;
        let dispatch = Dispatch {
            spirv,
            entry_point: name,
            constants: &[x, y, z, pool_bytes as u32],
            bindings: &bindings.collect::<Result<Vec<_>>>()?,
            push_constants: &self.fill(&layout["push_constants"], &extras)?,
            groups: self.groups,
        };
        // SAFETY: all of it was filled as the module's reflection says.
        unsafe { dispatch.run(self.gpu) }?;
        if extras.status.read::<u32>()[0] == 1 { Err("the driver cut a loop short".into()) } else { Ok(()) }
    }

    /// Each argument's offset in the pool of local memory, and the pool's size.
    fn place_locals(&self, kernel: &Value) -> (Vec<usize>, usize) {
        let mut end = number(&kernel["layout"]["local_pool"]["reserved_bytes"]);
        let place = |(argument, declared): (&Argument, &Value)| {
            let Argument::Local(bytes) = argument else { return 0 };
            let start = end.next_multiple_of(number(&declared["kind"]["align"]).max(16));
            end = start + bytes;
            start
        };
        let offsets = self.arguments.iter().zip(list(&kernel["signature"]["arguments"])).map(place).collect();
        (offsets, end.max(1).next_multiple_of(16))
    }

    fn program_data(&self, data: &Value) -> Result<HostBuffer> {
        let mut bytes: Vec<u8> = serde_json::from_value(data["bytes"].clone())?;
        let buffer = storage(self.gpu, &bytes)?;
        for at in list(&data["relocations"]) {
            let field = bytes[number(at)..].first_chunk_mut().ok_or("a relocation is out of bounds")?;
            *field = (u64::from_le_bytes(*field) + self.address(&buffer)).to_le_bytes();
        }
        self.upload(&buffer, &bytes)?;
        Ok(buffer)
    }

    fn resource<'a>(&'a self, resource: &Value, extras: &'a Extras) -> Result<&'a HostBuffer> {
        match tagged(resource) {
            ("argument", index) if let Argument::Buffer(buffer) = self.arguments[number(index)] => Ok(buffer),
            ("program_data", _) => Ok(&extras.data),
            ("parameters", _) => Ok(&extras.parameters),
            ("status", _) => Ok(&extras.status),
            _ => Err(format!("this example cannot bind {resource}").into()),
        }
    }

    fn fill(&self, block: &Value, extras: &Extras) -> Result<Vec<u8>> {
        let mut bytes = vec![0; number(&block["bytes"])];
        for field in list(&block["fields"]) {
            let mut value = self.parameter(&field["parameter"], extras)?;
            value.resize(number(&field["bytes"]), 0);
            bytes[number(&field["offset"])..][..value.len()].copy_from_slice(&value);
        }
        Ok(bytes)
    }

    fn parameter(&self, parameter: &Value, extras: &Extras) -> Result<Vec<u8>> {
        let along = |sizes: [u32; 3], axis| u64::from(sizes[number(axis)]);
        let value = match tagged(parameter) {
            ("argument_bytes", part)
                if let Argument::Bytes(bytes) = self.arguments[number(&part["argument"])] =>
            {
                return Ok(bytes.iter().copied().skip(number(&part["start"])).collect());
            }
            ("address", resource) => self.address(self.resource(resource, extras)?),
            ("size", resource) => self.resource(resource, extras)?.info.size,
            ("local_offset", index) => extras.local_offsets[number(index)] as u64,
            ("global_size", axis) => along(self.groups, axis) * along(self.group_size, axis),
            ("group_count", axis) => along(self.groups, axis),
            ("enqueued_group_size", axis) => along(self.group_size, axis),
            ("dimensions", _) => self.dimensions as u64,
            ("global_offset" | "first_group" | "first_global_id" | "zero", _) => 0,
            _ => return Err(format!("this example cannot give {parameter}").into()),
        };
        Ok(value.to_le_bytes().into())
    }

    fn address(&self, buffer: &HostBuffer) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.raw);
        // SAFETY: `storage` allows its buffers an address.
        unsafe { self.gpu.device.get_buffer_device_address(&info) }
    }

    /// Replaces the contents of a buffer that was made from as many bytes.
    fn upload(&self, buffer: &HostBuffer, bytes: &[u8]) -> Result<()> {
        let (source, region) = (storage(self.gpu, bytes)?, vk::BufferCopy::default().size(buffer.info.size));
        self.gpu.run(|commands| {
            // SAFETY: the two buffers have one size.
            unsafe { self.gpu.device.cmd_copy_buffer(commands, source.raw, buffer.raw, &[region]) };
            Ok(())
        })
    }
}

fn storage(gpu: &Gpu, contents: &[u8]) -> Result<HostBuffer> {
    use vk::BufferUsageFlags as Usage;
    let usage =
        Usage::STORAGE_BUFFER | Usage::SHADER_DEVICE_ADDRESS | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    gpu.buffer(usage, contents)
}

/// Splits `"tag"` or `{"tag": content}`.
fn tagged(value: &Value) -> (&str, &Value) {
    let entry = value.as_object().and_then(|object| object.iter().next());
    entry.map_or((value.as_str().unwrap_or_default(), value), |(tag, content)| (tag, content))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// 0 for `null`.
fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

#[test]
fn the_reflection_is_enough_to_launch() -> Result<()> {
    let spirv = clport::export(include_str!("group_sums.cl"), "")?.spirv;
    let reflection = serde_json::to_value(clport::emit::Reflection::read(&spirv)?)?;
    assert_eq!(group_sums(&spirv, &reflection)?, [80.0, 160.0, 240.0, 320.0]);
    Ok(())
}
