//! Sets the machine code that clport gets from RADV beside clang's for the same AMD chip. It needs no card.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clport_bench::{SourceFile, run_tool};
use rayon::prelude::*;
use serde::Deserialize;

const DARKTABLE: &str = "/usr/share/darktable/kernels";
/// Like RADV, clang makes waves of 64, flushes float denormals and calls no function.
const CLANG_OPTIONS: &str = "-target amdgcn-amd-amdhsa -cl-std=CL1.2 -O3 -S -w -o - -mwavefrontsize64 \
    -cl-denorms-are-zero -mllvm -amdgpu-early-inline-all=true -mllvm -amdgpu-function-calls=false";

/// Compares clport's code for AMD chips with clang's, on the benchmark's kernels and darktable's
#[derive(Parser)]
struct Options {
    #[arg(long, value_delimiter = ',', default_value = "gfx906,gfx1030")]
    chips: Vec<String>,
    /// Only the files whose paths contain one of these
    #[arg(long, value_delimiter = ',', value_name = "TEXT")]
    only: Vec<String>,
    #[arg(long, default_value = "target/release/clport")]
    clport: PathBuf,
    #[arg(long, default_value = "clang-15")]
    clang: PathBuf,
    /// The folder with rocm-device-libs' bitcode
    #[arg(long, default_value = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode")]
    device_libs: PathBuf,
}

#[derive(Deserialize)]
struct Inspected {
    kernel: String,
    group_size: [u32; 3],
    wave_size: u32,
    instructions: u32,
    vgprs: u32,
    scratch_bytes: u32,
}

#[derive(Clone, Copy)]
struct Code {
    instructions: u32,
    vgprs: u32,
    /// Spills and private arrays alike.
    uses_scratch: bool,
}

/// clport's code and clang's.
type Pair = [Code; 2];

fn main() -> Result<()> {
    let options = Options::parse();
    let darktable = SourceFile::in_folder(Path::new(DARKTABLE), "-cl-fast-relaxed-math")?;
    let sets = [("benchmark", SourceFile::of_benchmark()?), ("darktable", darktable)];
    let is_wanted = |file: &&SourceFile| {
        options.only.is_empty() || options.only.iter().any(|text| file.path.to_string_lossy().contains(text))
    };
    for chip in &options.chips {
        println!("\n{chip:56}{:>16}{:>16}{:>16}", "instructions", "VGPRs", "scratch");
        println!("{:56}{}", "", "  clport   clang".repeat(3));
        let mut all = Vec::new();
        for (name, files) in &sets {
            let compared = files.par_iter().filter(is_wanted).map(|file| compare(&options, chip, file));
            let pairs = compared.collect::<Result<Vec<_>>>()?.concat();
            sum_up(&format!("{chip}, {name}"), &pairs);
            all.extend(pairs);
        }
        sum_up(&format!("{chip}, all"), &all);
    }
    Ok(())
}

fn sum_up(title: &str, pairs: &[Pair]) {
    let mean = |figure: fn(&Code) -> u32| {
        let logs =
            pairs.iter().map(|[ours, theirs]| (f64::from(figure(ours)) / f64::from(figure(theirs))).ln());
        (logs.sum::<f64>() / pairs.len() as f64).exp()
    };
    let only_ours = pairs.iter().filter(|[ours, theirs]| ours.uses_scratch && !theirs.uses_scratch).count();
    if !pairs.is_empty() {
        let (count, instructions, vgprs) =
            (pairs.len(), mean(|code| code.instructions), mean(|code| code.vgprs));
        println!(
            "{title}: {count} kernels, {instructions:.2}x clang's instructions, {vgprs:.2}x its VGPRs, \
             {only_ours} with scratch where it has none"
        );
    }
}

/// Prints a row for each kernel of the file.
fn compare(options: &Options, chip: &str, file: &SourceFile) -> Result<Vec<Pair>> {
    let json = run_tool(Command::new(&options.clport).args(file.inspect_arguments(chip)))?;
    let (mut listings, mut pairs) = (HashMap::new(), Vec::new());
    for found in serde_json::from_str::<Vec<Inspected>>(&json)? {
        let Inspected { kernel, group_size, wave_size, instructions, vgprs, scratch_bytes } = found;
        ensure!(wave_size == 64, "RADV gave {kernel} waves of {wave_size}");
        let listing = listings.entry(group_size).or_insert_with(|| clang(options, chip, file, group_size));
        let listing = listing.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"))?;
        let theirs = clang_code(listing, &kernel, chip).with_context(|| format!("clang made no {kernel}"))?;
        let pair = [Code { instructions, vgprs, uses_scratch: scratch_bytes > 0 }, theirs];
        let cells = [
            pair.map(|code| code.instructions),
            pair.map(|code| code.vgprs),
            pair.map(|code| code.uses_scratch.into()),
        ];
        let cells: String = cells.as_flattened().iter().map(|cell| format!("{cell:8}")).collect();
        println!("{:56}{cells}", format!("{}/{kernel}", file.name()));
        pairs.push(pair);
    }
    Ok(pairs)
}

/// The file's assembly, with every kernel told its group size.
fn clang(options: &Options, chip: &str, file: &SourceFile, [x, y, z]: [u32; 3]) -> Result<String> {
    let sized = |word| format!("-D{word}={word} __attribute__((reqd_work_group_size({x},{y},{z})))");
    run_tool(
        Command::new(&options.clang)
            .args(CLANG_OPTIONS.split_whitespace())
            .arg(format!("-mcpu={chip}"))
            .arg(format!("--rocm-device-lib-path={}", options.device_libs.display()))
            .args(["kernel", "__kernel"].map(sized))
            .args(file.options.split_whitespace())
            .arg(&file.path),
    )
}

fn clang_code(listing: &str, kernel: &str, chip: &str) -> Option<Code> {
    let (_, rest) = listing.split_once(&format!("\n{kernel}:"))?;
    let (body, notes) = rest.split_once("\n.Lfunc_end")?;
    let note = |name| notes.lines().find_map(|line| line.strip_prefix(name)?.parse::<u32>().ok());
    let is_instruction =
        |line: &&str| line.strip_prefix('\t').is_some_and(|text| text.starts_with(char::is_alphabetic));
    // RADV reports the registers that a wave is given, and clang those that it uses.
    let granule = if u32::from_str_radix(chip.strip_prefix("gfx")?, 16).ok()? >= 0x1030 { 8 } else { 4 };
    Some(Code {
        instructions: body.lines().filter(is_instruction).count() as u32,
        vgprs: note("; NumVgprs: ")?.max(1).next_multiple_of(granule),
        uses_scratch: note("; ScratchSize: ")? > 0,
    })
}
