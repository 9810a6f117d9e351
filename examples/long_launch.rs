//! Shows that a launch of over 10 s goes out in submissions of under a second, with the right result.

use std::error::Error;
use std::time::{Duration, Instant};

use clport::{Device, Quirks, Settings, args};

const SOURCE: &str = "kernel void advance(global uint *states, uint factor, uint turns) {
    uint state = get_global_id(0);
    for (uint turn = 0; turn < turns; turn++)
        state = state * factor + 1;
    states[get_global_id(0)] = state;
}";
const FACTOR: u32 = 747_796_405;
const ITEMS_PER_UNIT: usize = 1 << 19;
const LONG: Duration = Duration::from_secs(10);

fn main() -> Result<(), Box<dyn Error>> {
    let mut settings = Settings::from_env()?;
    // AMD's drivers have this already.
    settings.quirks |= Quirks::WATCHDOG;
    let device = Device::open_with(&settings)?;
    let items = device.info().compute_units as usize * ITEMS_PER_UNIT;
    let states = device.buffer::<u32>(items)?;
    println!("{}, {}", device.info().name, device.info().driver_version);

    let mut turns = 1000u32;
    loop {
        // A new program, so that nothing is known of the launch.
        let kernel = device.build(SOURCE, "")?.kernel("advance")?;
        let start = Instant::now();
        kernel.launch(items, &args![&states, FACTOR, turns])?.wait()?;
        let (took, slices) = (start.elapsed(), kernel.slice_times());
        let longest = slices.iter().max().copied().unwrap_or(took);
        println!("{turns} turns: {took:.2?} in {} submissions, the longest {longest:.2?}", slices.len());

        // All the turns together are one multiplication and one addition.
        let (factor, term) = (0..turns).fold((1u32, 0u32), |(factor, term), _| {
            (factor.wrapping_mul(FACTOR), term.wrapping_mul(FACTOR).wrapping_add(1))
        });
        let expected = (0..items as u32).map(|item| item.wrapping_mul(factor).wrapping_add(term));
        if !expected.eq(states.to_vec()?) {
            return Err("the result is wrong".into());
        }
        if longest >= Duration::from_secs(1) {
            return Err("a submission took a second or more".into());
        }
        if took > LONG {
            println!("All {items} results are right.");
            return Ok(());
        }
        turns = (f64::from(turns) * (1.3 * LONG.div_duration_f64(took)).min(100.0)) as u32;
    }
}
