//! `clport inspect`, and the code that RADV's null device makes for each generation of AMD's chips.

use clport_bench::SourceFile;
use serde_json::{Value, json};

use crate::{Expect, Folder, SAXPY};

const PATTERNS: &str = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define i get_global_id(0)
kernel void uniform_read(global const int *table, global int *out, int at) { out[i] = table[at]; }
kernel void quads(global const float4 *in, global float4 *out) { out[i] = in[i] + 1; }
kernel void contracted(global float *x, global const float *y) { x[i] += y[i] * y[i]; }
kernel void fused(global float *x, global const float *y) { x[i] = fma(y[i], y[i], x[i]); }
kernel void quotient(global double *x, global const double *y) { x[i] /= y[i]; }
kernel void narrow_product(global uint *x, global const uint *y) { x[i] = mad24(x[i], y[i], 7u); }
kernel void upper_half(global uint *x, global const ulong *y) { x[i] = y[i] * 3 >> 40; }
kernel void wide_rotation(global ulong *x) { x[i] = rotate(x[i], 41ul); }
kernel void small_array(global int *x) {
    int kept[8];
    for (int k = 0; k < 8; k++) kept[k] = x[i + 64 * k];
    for (int k = 0; k < 8; k++) x[i + 64 * k] = kept[7 - k];
}
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void pairs(global half2 *x, global const half2 *y) { x[i] += y[i] * y[i]; }
#endif
";

const CHOICE: &str = "kernel void choose(global int *a, global int *b, global const int *which, int turns) {
    global int *chosen = which[get_global_id(0)] ? a : b;
    for (int turn = 0; turn < turns; turn++)
        chosen[get_global_id(1) + turn] = turn;
}
";

fn parse(json: &str) -> Vec<Value> {
    serde_json::from_str(json).unwrap()
}

fn check_chip(chip: &str, gfx: u32) {
    let folder = Folder::with(&[("patterns.cl", PATTERNS)]);
    let mut kernels =
        parse(&folder.clport(&format!("inspect patterns.cl --amd {chip} --json --isa")).succeeds());
    let mut files = SourceFile::of_benchmark().unwrap();
    let mut samples = SourceFile::of_samples().unwrap();
    samples.retain(|sample| files.iter().all(|file| file.path != sample.path));
    files.extend(samples);
    for file in files {
        let found = parse(&folder.clport("").args(file.inspect_arguments(chip)).arg("--isa").succeeds());
        assert!(!found.is_empty(), "{} has no kernel", file.name());
        kernels.extend(found);
    }
    for kernel in &kernels {
        let name = &kernel["kernel"];
        assert!(
            kernel["instructions"].as_u64().unwrap() > 0 && kernel["vgprs"].as_u64().unwrap() > 0,
            "{name}"
        );
        assert_eq!(kernel["spilled_vgprs"], 0, "{name}");
        // Only these index a long private array by their data.
        let may_use_scratch = ["rc4", "density"].iter().any(|known| name == known);
        assert!(kernel["scratch_bytes"] == 0 || may_use_scratch, "{name} uses scratch memory");
    }

    let count = |name: &str, instruction: &str| {
        let kernel = kernels.iter().find(|kernel| kernel["kernel"] == name).unwrap();
        kernel["isa"].as_str().unwrap().matches(&format!("\t{instruction}")).count()
    };
    let mut wanted = vec![
        ("uniform_read", "s_buffer_load_dword", 1),
        ("quads", "buffer_load_dwordx4", 1),
        ("quads", "buffer_store_dwordx4", 1),
        ("dgemm", "v_fma_f64", 16),
        ("nbody_step", "v_rsq_f32", 1),
        ("narrow_product", "v_mad_u32_u24", 1),
        // RADV's own quotient is a product with the reciprocal, which the library has to correct.
        ("quotient", "v_fma_f64", 2),
    ];
    wanted.extend((gfx >= 0x900).then_some(("pairs", "v_pk_fma", 1)));
    for (name, instruction, least) in wanted {
        // RDNA 3 names loads and stores by their bits.
        let renamed = instruction.replace("dwordx4", "b128").replace("dword", "b32");
        let found = count(name, instruction).max(count(name, &renamed));
        assert!(found >= least, "{name} has {found} of {instruction}, not {least}");
    }
    let described = folder.clport(&format!("inspect patterns.cl --amd {chip} --kernel quads")).succeeds();
    let hash = |instruction| count("sha1_chain", instruction);
    let mesa: u32 = described.split_once("Mesa ").unwrap().1[..2].parse().unwrap();
    if mesa >= 25 {
        assert!(hash("v_alignbit") >= 224 && hash("v_bfi") >= 20);
        assert_eq!(count("wide_rotation", "v_alignbit"), 2);
    } else {
        // Mesa 22 has no way to either. Each takes one more instruction, and two before Vega.
        assert!(hash("v_alignbit") + hash(if gfx >= 0x900 { "v_lshl_or" } else { "v_lshlrev" }) >= 224);
        assert!(hash("v_bfi") + hash(if gfx >= 0x900 { "v_and_or" } else { "v_and_b32" }) >= 20);
    }
    assert_eq!(count("upper_half", "v_lshrrev_b64"), 0);
    assert_eq!(count("uniform_read", "buffer_load"), 0);
    assert_eq!(count("dgemm", "v_mul_f64"), 0);

    // The target must agree with the driver: where it splits a multiply-add, `fma` cannot be one.
    let fuses = count("contracted", "v_fma") == 1;
    assert_eq!(fuses, gfx >= 0x1030);
    assert_eq!(count("fused", "v_") == count("contracted", "v_"), fuses);
}

#[test]
fn gfx803_gets_good_code() {
    check_chip("gfx803", 0x803);
}

#[test]
fn gfx906_gets_good_code() {
    check_chip("gfx906", 0x906);
}

#[test]
fn gfx1010_gets_good_code() {
    check_chip("gfx1010", 0x1010);
}

#[test]
fn gfx1030_gets_good_code() {
    check_chip("gfx1030", 0x1030);
}

#[test]
fn gfx1100_gets_good_code() {
    check_chip("gfx1100", 0x1100);
}

#[test]
fn waves_keep_64_lanes_when_the_driver_prefers_32() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    let mut command = folder.clport("inspect k.cl --amd gfx1030 --json");
    assert_eq!(parse(&command.env("RADV_PERFTEST", "cswave32").succeeds())[0]["wave_size"], 64);
}

#[test]
fn more_private_memory_than_a_wave_can_have_is_refused() {
    let source = "kernel void k(global int *x) { int a[N]; a[x[0]] = x[1]; x[2] = a[x[3]]; }";
    let folder = Folder::with(&[("k.cl", source)]);
    let fits = parse(&folder.clport("inspect k.cl --amd gfx906 --json -DN=30000").succeeds());
    assert!((120_000 * 64..8191 << 10).contains(&fits[0]["scratch_bytes"].as_u64().unwrap()));
    folder.clport("inspect k.cl --amd gfx906 -DN=33000").fails(1, "needs 132000 bytes of private memory");
}

#[test]
fn accesses_by_address_are_shown_with_their_lines() {
    let folder = Folder::with(&[("k.cl", CHOICE)]);
    for line in ["inspect k.cl", "inspect k.cl --amd Navi21"] {
        let printed = folder.clport(line).succeeds();
        assert!(printed.contains("k.cl:4:15: write: chosen[get_global_id(1) + turn] = turn;"), "{printed}");
        assert!(!printed.contains("k.cl:2"), "{printed}");
    }
}

#[test]
fn the_variant_follows_the_launch_that_is_described() {
    let folder = Folder::with(&[("k.cl", CHOICE)]);
    let inspect = |more| {
        parse(&folder.clport(&format!("inspect k.cl --amd gfx906 --json {more}")).succeeds()).remove(0)
    };
    assert_eq!(inspect("")["group_size"], json!([32, 8, 1]));
    let idle = inspect("--local 64x2 --arg turns=0");
    assert_eq!((&idle["group_size"], &idle["by_address"]), (&json!([64, 2, 1]), &json!([])));
}

#[test]
fn bad_requests_are_explained() {
    let folder = Folder::with(&[("k.cl", SAXPY), ("radeon_icd.json", "{}")]);
    folder.clport("inspect k.cl --amd gfx1").fails(2, "gfx1030 (navi21)");
    folder.clport("inspect k.cl --kernel other").fails(1, "saxpy");
    folder.clport("inspect k.cl --arg n=1").fails(1, "no argument has that name");
    folder.clport("inspect k.cl --arg x=1").fails(1, "cannot be assumed");
    folder.clport("inspect k.cl --amd gfx906 --local 4096").fails(1, "4096");
    let mut broken = folder.clport("inspect k.cl --amd gfx906");
    broken.env("VK_DRIVER_FILES", folder.path("radeon_icd.json")).fails(1, "older than 26.0");
}
