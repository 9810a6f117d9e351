//! A few generated programs, whose results must not depend on the optimizer.

use anyhow::{Result, ensure};
use clport_differential::{generate, run};
use clport_host::Device;

use crate::route::platform_library;

pub fn optimizing_changes_nothing(seed: u64) -> Result<()> {
    let device = Device::open(platform_library()?)?;
    let source = generate(seed).to_string();
    ensure!(
        run(&device, &source, "")? == run(&device, &source, "-cl-opt-disable")?,
        "results differ for\n{source}"
    );
    Ok(())
}
