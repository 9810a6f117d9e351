//! Seeded OpenCL C programs whose results every correct platform agrees on, and a reducer for them.
//!
//! Each piece of a program is well defined whatever its holes hold: a division guards its own divisor, an index
//! wraps itself, a backward jump spends fuel. So any piece may be dropped or replaced by another of its type,
//! which is all that the reducer does. The one liberty taken is type punning, which clport promises to honour.

mod expression;
mod formulas;
mod place;
mod program;
mod reduce;
mod statement;
mod tree;
mod types;

use anyhow::Result;
use clport_host::{Device, Program};

pub use formulas::generate_formulas;
pub use program::generate;
pub use reduce::reduce;
pub use tree::Node;

const GROUP: usize = 16;
const ITEMS: usize = 2 * GROUP;
/// The number of words that all work-items update atomically.
const TOTALS: usize = 4;

/// Runs a generated program. Returns a hash of each work-item's state, followed by the atomic totals.
pub fn run(device: &Device, program: &Program) -> Result<Vec<u64>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let inputs = device.upload(&[(); 2 * ITEMS].map(|()| rng.u64(..) >> rng.u32(..64)))?;
    let records = device.buffer::<u8>(ITEMS * program::MOST_RECORD_BYTES)?;
    let (hashes, totals) = (device.buffer(ITEMS)?, device.upload(&[0_u32; TOTALS])?);
    let kernel = program.kernel("test", &[&hashes, &inputs, &records, &totals, &3, &-70_000])?;
    kernel.launch([ITEMS], [GROUP])?;
    Ok(hashes.read()?.into_iter().chain(totals.read()?.into_iter().map(u64::from)).collect())
}
