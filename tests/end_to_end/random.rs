//! A few generated programs, whose results are known from another platform.

use anyhow::{Result, ensure};
use clport_differential::{generate, run};
use clport_host::Device;
use libtest_mimic::Trial;

use crate::route::platform_library;
use crate::trial;

/// The wrapping sum of each seed's results on PoCL. After a change to the generator, run these tests with
/// `TEST_PLATFORM=libpocl.so.2 POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable` and take the sums from the failures.
const SUMS: [(u64, u64); 8] = [
    (0, 0x414c_86df_f794_225a),
    (1, 0xac55_6371_de92_4b05),
    (2, 0xe8fa_a7d7_39cf_8bd7),
    (3, 0x8ae3_3f54_6d89_7b7f),
    (5, 0x1f08_e5ea_3176_df02),
    (6, 0x8bd1_4e7f_a84d_5064),
    (7, 0x726a_2cb4_613f_844e),
    (8, 0x28ac_aa1a_0822_725c),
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
