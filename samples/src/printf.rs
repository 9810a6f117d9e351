//! Vectors printed by a kernel, and caught by the host.

use std::io::{Write, stdout};
use std::sync::mpsc::channel;

use anyhow::{Result, ensure};
use clport::{Device, args};

use crate::{Exhibit, Outcome, Sample};

const SOURCE: &str = include_str!("../kernels/printf.cl");
pub(crate) const SAMPLE: Sample = Sample { name: "printf", title: "Vector printf", source: SOURCE, run };

fn run(device: &Device) -> Result<Outcome> {
    let (position, bytes) = ([1.5_f32, -2.25, 10.0, 0.75], *b"clport!\n");
    let (sender, printed) = channel();
    device.on_printf(move |text| drop(sender.send(text.to_vec())));
    device.build(SOURCE, "")?.kernel("show")?.launch(1, &args![position, bytes])?;
    device.finish()?;
    device.on_printf(|text| drop(stdout().write_all(text)));
    let text = String::from_utf8(printed.try_iter().flatten().collect())?;

    let mut floats = position.map(|lane| format!("{lane:6.2}"));
    let forwards = floats.join(",");
    floats.reverse();
    let words = bytes.as_chunks().0.iter().map(|word| format!("{:#x}", u32::from_le_bytes(*word)));
    let expected = format!(
        "position  {forwards}\nreversed  {}\nrounded   {}\nbytes     {}\nas words  {}\n",
        floats.join(","),
        position.map(|lane| format!("{:6}", lane.round_ties_even())).join(","),
        bytes.map(|byte| format!("{byte:02x}")).join(","),
        words.collect::<Vec<_>>().join(","),
    );
    ensure!(text == expected, "the kernel printed\n{text}and the CPU\n{expected}");
    Ok(Outcome {
        summary: "The kernel prints what the CPU's formatting gives.".to_owned(),
        exhibit: Exhibit::Text(text),
    })
}
