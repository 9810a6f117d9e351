//! Runs what `clport compile --emit wgsl` writes, bound as its opening comment says. naga turns it into SPIR-V again.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ash::vk::{BufferUsageFlags, DescriptorType};
use clport_bench::run_tool;
use libtest_mimic::Trial;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::Decoration::ArrayStride;
use rspirv::spirv::StorageClass::{Function, Private, Workgroup};

use crate::dispatch::Dispatch;
use crate::engine::{self, Gpu};
use crate::route::{Launch, Route, Value};
use crate::{cases, file_trials, language, trial};

/// How the names start of the files in `tests/cases` and `tests/language` that run this way too.
#[rustfmt::skip]
const FILES: [&str; 18] = [
    "atomic-float", "barrier-between", "byte-buffer", "half-storage", "integer-ops", "irreducible", "local-struct",
    "local-union", "nan-infinity", "narrow-vector", "nested-loop", "no-contraction", "packed-struct",
    "private-array", "struct-by-value", "switch-masked", "vec3-layout", "control_flow",
];

pub fn trials() -> Result<Vec<Trial>> {
    let mut trials = file_trials("cases", &[Route::Wgsl], cases::run)?;
    trials.extend(file_trials("language", &[Route::Wgsl], language::run)?);
    trials.retain(|trial| FILES.iter().any(|name| trial.name().contains(&format!("::{name}"))));
    let compared = ["wide", "narrow", "floats", "contended"]
        .map(|kernel| trial(format!("wgsl::{kernel}"), move || agrees_with_the_library(kernel)));
    Ok(trials.into_iter().chain(compared).collect())
}

/// The kernels of `wgsl.cl` take two numbers for each work-item, and give up to 32.
fn agrees_with_the_library(kernel: &str) -> Result<()> {
    const ITEMS: usize = 1024;
    let mut random = fastrand::Rng::with_seed(9);
    let mut number = || match random.u8(..4) {
        0 => (1u64 << random.u32(..64)).wrapping_add_signed(random.i64(-1..=1)),
        1 => (random.i64(..) >> random.u32(..64)) as u64,
        _ => random.u64(..) >> random.u32(..2),
    };
    let inputs: Vec<u64> = (0..2 * ITEMS).map(|_| number()).collect();
    let [found, expected] = [Route::Wgsl, Route::Exported].map(|route| -> Result<Vec<u64>> {
        let arguments =
            vec![Value::Buffer(bytemuck::cast_slice(&inputs).into()), Value::Buffer(vec![0; ITEMS * 32 * 8])];
        let mut launches = [Launch { kernel, global: ITEMS, local: 64, arguments }];
        route.run("../tests/end_to_end/wgsl.cl".as_ref(), "", &mut launches)?;
        Ok(bytemuck::pod_collect_to_vec(launches[0].arguments[1].contents()))
    });
    let (found, expected) = (found?, expected?);
    ensure!(expected.iter().any(|&result| result != 0), "the kernel wrote nothing");
    let Some(at) = found.iter().zip(&expected).position(|(found, expected)| found != expected) else {
        return Ok(());
    };
    bail!(
        "result {} of {:x?} is {:#x}, not {:#x}",
        at % 32,
        &inputs[at / 32 * 2..][..2],
        found[at],
        expected[at]
    )
}

pub fn run(path: &Path, options: &str, launches: &mut [Launch]) -> Result<()> {
    let exported = clport::export(clport::Source::read(path)?, options)?;
    let kernels = clport::emit::Reflection::read(&exported.spirv)?.kernels;
    for launch in launches {
        let kernel =
            kernels.iter().find(|kernel| kernel.signature.name == launch.kernel).context("no such kernel")?;
        let names: Vec<_> = kernel.signature.arguments.iter().map(|argument| &*argument.name).collect();
        let mut compile = Command::new(env!("CARGO_BIN_EXE_clport"));
        compile.arg("compile").arg(path).args(options.split_whitespace());
        compile.args(["--emit", "wgsl", "--kernel", launch.kernel, "--local", &launch.local.to_string()]);
        for (name, value) in names.iter().zip(&launch.arguments) {
            if let Value::Local(bytes) = value {
                compile.args(["--arg", &format!("{name}={bytes}")]);
            }
        }
        dispatch(&run_tool(&mut compile)?, &names, launch)
            .map_err(|error| anyhow!("{}: {error}", launch.kernel))?;
    }
    Ok(())
}

fn dispatch(text: &str, names: &[&str], launch: &mut Launch) -> engine::Result<()> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;
    let options =
        naga::back::spv::Options { lang_version: (1, 3), force_loop_bounding: false, ..Default::default() };
    let spirv = without_needless_strides(&naga::back::spv::write_vec(&module, &info, &options, None)?)?;

    let gpu = Gpu::open()?;
    let blocks = parameter_blocks(text, names, launch)?;
    let contents = launch.arguments.iter().map(Value::contents).chain(blocks.iter().map(Vec::as_slice));
    let usage = BufferUsageFlags::STORAGE_BUFFER | BufferUsageFlags::UNIFORM_BUFFER;
    let buffers = contents.map(|bytes| gpu.buffer(usage, bytes)).collect::<engine::Result<Vec<_>>>()?;
    let mut bindings: Vec<_> =
        buffers.iter().map(|buffer| (DescriptorType::STORAGE_BUFFER, buffer.raw)).collect();
    bindings[names.len()].0 = DescriptorType::UNIFORM_BUFFER;
    let (entry_point, groups) = (&module.entry_points[0].name, [(launch.global / launch.local) as u32, 1, 1]);
    let dispatch = Dispatch {
        spirv: &spirv,
        entry_point,
        constants: &[],
        bindings: &bindings,
        push_constants: &[],
        groups,
    };
    // SAFETY: naga has validated the module, and the tests' kernels stay within their buffers.
    unsafe { dispatch.run(&gpu) }?;
    for (value, buffer) in launch.arguments.iter_mut().zip(buffers) {
        if let Value::Buffer(bytes) = value {
            *bytes = buffer.read()[..bytes.len()].to_vec();
        }
    }
    Ok(())
}

/// naga gives every array a stride, which Vulkan forbids outside buffers.
fn without_needless_strides(spirv: &[u32]) -> engine::Result<Vec<u32>> {
    let mut module = rspirv::dr::load_words(spirv)?;
    let unlaid = |instruction: &Instruction| match instruction.operands[..] {
        [Operand::StorageClass(Workgroup | Private | Function), Operand::IdRef(pointee)] => Some(pointee),
        _ => None,
    };
    let types: Vec<_> = module.types_global_values.iter().filter_map(unlaid).collect();
    module.annotations.retain(|annotation| {
        !matches!(annotation.operands[..], [Operand::IdRef(ty), Operand::Decoration(ArrayStride), _] if types.contains(&ty))
    });
    Ok(module.assemble())
}

/// The contents of the two bindings that follow the arguments'.
fn parameter_blocks(text: &str, names: &[&str], launch: &Launch) -> engine::Result<[Vec<u8>; 2]> {
    let (mut blocks, mut current) = ([Vec::new(), Vec::new()], 0);
    for line in text.lines().map_while(|line| line.strip_prefix("//")) {
        current += usize::from(line.ends_with("a storage buffer that holds"));
        let Some((offset, meaning)) =
            line.trim().strip_prefix("at byte ").and_then(|rest| rest.split_once(": "))
        else {
            continue;
        };
        let number = |number: usize| (number as u32).to_le_bytes().to_vec();
        let value = match meaning {
            "the launch's number of work-items in x" => number(launch.global),
            "the launch's number of groups in x" => number(launch.global / launch.local),
            _ if meaning.starts_with("the launch's") => number(1),
            _ if meaning.starts_with('0') => number(0),
            _ => {
                let (declaration, start) = meaning.split_once(", from its byte ").unwrap_or((meaning, "0"));
                let index = names.iter().position(|&name| declaration.rsplit(' ').next() == Some(name));
                launch.arguments[index.ok_or(meaning)?].contents()[start.parse()?..].to_vec()
            }
        };
        blocks[current].resize(offset.parse()?, 0);
        blocks[current].extend(value);
    }
    Ok(blocks)
}
