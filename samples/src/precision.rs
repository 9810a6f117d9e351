//! The errors of three builtins, plotted beside those of the driver's bare instructions.

use std::f64::consts::PI;

use anyhow::Result;
use clport::{Device, args};

use crate::picture::{BLUE, ORANGE};
use crate::{Exhibit, Launch, Outcome, Picture, Sample, worst};

const SOURCE: &str = include_str!("../kernels/precision.cl");
pub(crate) const SAMPLE: Sample =
    Sample { name: "precision", title: "Errors in the last place", source: SOURCE, run };

const POINTS: usize = 20_000;
const END: f32 = 4.0;

/// A builtin's name, OpenCL's limit on its error in ULP, and its exact value.
type Builtin = (&'static str, f64, fn(f64) -> f64);
const BUILTINS: [Builtin; 3] =
    [("sinpi", 4.0, sinpi), ("rsqrt", 2.0, |x| 1.0 / x.sqrt()), ("division", 2.5, |x| 10.0 / x)];

fn run(device: &Device) -> Result<Outcome> {
    let inputs: Vec<f32> = (0..POINTS).map(|i| END * (i as f32 + 0.5) / POINTS as f32).collect();
    let outputs = [device.buffer::<[f32; 2]>(POINTS)?, device.buffer(POINTS)?, device.buffer(POINTS)?];
    let kernel = device.build(SOURCE, "")?.kernel("both_ways")?;
    let arguments = args![&device.buffer_from(&inputs)?, &outputs[0], &outputs[1], &outputs[2]];
    let launch = Launch::queue(&kernel, POINTS, arguments)?;

    let (mut figures, mut dots) = (Vec::new(), Vec::new());
    for (((name, limit, exact), output), floor) in BUILTINS.into_iter().zip(outputs).zip([0.69, 0.36, 0.03]) {
        let results = output.to_vec()?;
        let errors = |form: usize| {
            inputs.iter().zip(&results).map(move |(&x, pair)| ulp_error(pair[form].into(), exact(x.into())))
        };
        figures.push(format!(
            "{name} {:.1} against {:.1}",
            worst(errors(0), limit)?,
            errors(1).fold(0.0, f64::max)
        ));
        for (form, colour) in [(1, ORANGE), (0, BLUE)] {
            let heights = errors(form).map(|error| floor + 0.035 * (1.0 + error as f32).log2().min(8.0));
            dots.extend(inputs.iter().zip(heights).map(|(x, y)| ([x / END, y], colour)));
        }
    }
    Ok(Outcome {
        summary: format!(
            "Errors from 0 to {END} on a log scale, the builtin blue, the bare instruction orange, both pink. \
             From the top, the worst in ULP: {}.",
            figures.join("; ")
        ),
        exhibit: Exhibit::Picture(Picture::of_dots(1.2, dots), launch),
    })
}

pub fn sinpi(x: f64) -> f64 {
    let sign = if x.round() % 2.0 == 0.0 { 1.0 } else { -1.0 };
    sign * (PI * (x - x.round())).sin()
}

/// The distance of a `float` from an exact value, in units of the floats' spacing there.
pub fn ulp_error(found: f64, exact: f64) -> f64 {
    let power_of_two =
        f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits()).max(f32::MIN_POSITIVE.into());
    (found - exact).abs() / (power_of_two * f64::from(f32::EPSILON))
}
