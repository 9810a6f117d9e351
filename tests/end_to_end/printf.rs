//! What kernels print.

use std::sync::mpsc::channel;

use anyhow::{Result, ensure};
use clport::{Device, args};

pub fn byte_vectors_by_value() -> Result<()> {
    let device = Device::open()?;
    let (sender, printed) = channel();
    device.on_printf(move |text| drop(sender.send(text.to_vec())));
    let bytes: [u8; 16] = std::array::from_fn(|i| (i as u8).wrapping_mul(0x95).wrapping_add(7));
    let kernel = device.build(include_str!("printf.cl"), "")?.kernel("show")?;
    kernel.launch(1, &args![&device.buffer_from(&bytes)?])?;
    device.finish()?;

    let fields = bytes.map(|byte| format!("{byte:8x}"));
    let line =
        |lanes| format!("{} |{} |{}\n", fields[..lanes].concat(), fields[1], fields[..lanes].join(","));
    let expected = [2, 3, 4, 8, 16].map(line).concat();
    let found = String::from_utf8(printed.try_iter().flatten().collect())?;
    ensure!(found == expected, "printed\n{found}instead of\n{expected}");
    Ok(())
}
