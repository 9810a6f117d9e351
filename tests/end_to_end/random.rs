//! A few generated programs, whose results are known from another platform.

use anyhow::{Result, ensure};
use clport_differential::{Node, generate, generate_formulas, run};
use clport_host::Device;
use libtest_mimic::Trial;

use crate::route::platform_library;
use crate::trial;

/// The wrapping sum of each seed's results on PoCL. After a change to the generator, run these tests with
/// `TEST_PLATFORM=libpocl.so.2 POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable` and take the sums from the failures.
const SUMS: [(u64, u64); 11] = [
    (0, 0x01b9_f7b9_afde_6a01),
    (1, 0xb9b3_7576_7cff_c59c),
    (2, 0xdb75_e9a3_debf_094b),
    (3, 0x9620_229e_b998_0529),
    (4, 0x5e50_0725_8b0e_5b9f),
    (5, 0xf048_82b2_b41e_86b9),
    (7, 0xdb5c_4aa0_0095_20a6),
    (8, 0x63ef_9735_bb4d_ed8b),
    (9, 0x48ec_98c6_ae0a_ca4c),
    (10, 0xc334_e43f_4393_fef2),
    (26, 0x6bcd_70f1_e3e6_6c1b),
];

const FORMULA_SUMS: [(u64, u64); 6] = [
    (0, 0x294b_0cf2_bd67_454c),
    (1, 0x37e2_047a_9a06_ba6d),
    (2, 0x0304_d720_5ef6_890c),
    (3, 0xae39_a6f8_b89d_c115),
    (4, 0xc02f_3c9b_cd41_d863),
    (98, 0x3bfd_49ad_d708_300e),
];

pub fn trials() -> impl Iterator<Item = Trial> {
    let of_kind = |kind, generate: fn(u64) -> Node, sums: &'static [(u64, u64)]| {
        sums.iter().map(move |&(seed, sum)| {
            trial(format!("random::{kind}::{seed}"), move || check(&generate(seed), sum))
        })
    };
    of_kind("program", generate, &SUMS).chain(of_kind("formulas", generate_formulas, &FORMULA_SUMS))
}

fn check(program: &Node, expected: u64) -> Result<()> {
    let device = Device::open(platform_library()?)?;
    let results = run(&device, &device.build(&program.to_string(), "-w")?)?;
    let sum = results.into_iter().fold(0, u64::wrapping_add);
    ensure!(sum == expected, "the sum is {sum:#x}, expected {expected:#x}");
    Ok(())
}
