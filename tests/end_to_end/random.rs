//! A few generated programs, whose results are known from another platform.

use anyhow::{Result, ensure};
use clport_differential::{generate, run};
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

pub fn trials() -> impl Iterator<Item = Trial> {
    SUMS.into_iter().map(|(seed, sum)| trial(format!("random::{seed}"), move || check(seed, sum)))
}

fn check(seed: u64, expected: u64) -> Result<()> {
    let device = Device::open(platform_library()?)?;
    let results = run(&device, &device.build(&generate(seed).to_string(), "-w")?)?;
    let sum = results.into_iter().fold(0, u64::wrapping_add);
    ensure!(sum == expected, "seed {seed} gives {sum:#x}, expected {expected:#x}");
    Ok(())
}
