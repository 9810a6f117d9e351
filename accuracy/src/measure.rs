//! Runs a function on the device and finds its worst result.

use anyhow::Result;
use clport::{Arg, Device, Program};
use rayon::prelude::*;

use crate::format::Format;
use crate::functions::Function;
use crate::judge::{Arguments, Finding, Judge};
use crate::samples;

const BATCH: usize = 1 << 20;
/// How many floats one work-item of a sweep tries, as a power of two.
const RUN_BITS: u32 = 10;
/// How many of the worst inputs of a sweep are judged again by MPFR.
const CONFIRMED: usize = 256;

struct Subject<'a> {
    judge: Judge<'a>,
    device: &'a Device,
    program: Program,
}

impl<'a> Subject<'a> {
    fn new(device: &'a Device, function: &'a Function, format: Format, more_source: &str) -> Result<Self> {
        let source = format!(
            "#define T {format}\n#define EXPRESSION {}\n{}{more_source}",
            function.expression,
            include_str!("evaluate.cl")
        );
        let judge = Judge { function, format, flushes: !format.keeps_denormals(device) };
        Ok(Self { judge, device, program: device.build(source, function.options)? })
    }

    fn worst(&self, calls: &[Arguments]) -> Result<Finding> {
        let columns = [0, 1, 2].map(|at| calls.par_iter().map(|call| call.floats[at]).collect());
        let integers = self.device.buffer_from(&calls.iter().map(|call| call.n).collect::<Vec<_>>())?;
        let results = self.judge.format.transform(self.device, &columns, |mut buffers| {
            buffers.push(Arg::from(&integers));
            self.program.kernel("evaluate")?.launch(calls.len(), &buffers)?;
            Ok(())
        })?;
        let judge = &self.judge;
        let findings = calls.par_iter().zip(results).map(|(call, result)| judge.judge(*call, result));
        Ok(findings.reduce(Finding::default, Finding::worse))
    }
}

/// The worst of the edge cases and `count` random calls. One half argument takes no more than all its values.
pub fn sample(device: &Device, function: &Function, format: Format, count: usize) -> Result<Finding> {
    let subject = Subject::new(device, function, format, "")?;
    let exhaustive = format == Format::Half && function.arity() == 1 && count >= 1 << 16;
    let count = if exhaustive { 1 << 16 } else { count };
    let call = |index: usize| match exhaustive {
        true => Arguments { floats: [format.value(index as u64), 1.0, 1.0], n: 0 },
        false => samples::random(format, index as u64),
    };
    let mut worst = Finding::default();
    let mut calls = samples::edges(function, format);
    for start in (0..count.max(1)).step_by(BATCH) {
        calls.par_extend((start..count.min(start + BATCH)).into_par_iter().map(call));
        worst = worst.worse(subject.worst(&std::mem::take(&mut calls))?);
    }
    Ok(worst)
}

/// The worst of 2^`bits` evenly spread floats and the edge cases, for a function of one argument.
///
/// The device ranks the inputs against the same function on doubles, which [`sample`] shows to be 2^28 times
/// as accurate as needed. MPFR then judges the worst of them.
pub fn sweep(device: &Device, function: &Function, bits: u32) -> Result<Finding> {
    let format = Format::Float;
    let settings = format!(
        "#define WIDE_EXPRESSION {}\n#define LIMIT {:?}\n#define FLUSHES {}\n#define ABSOLUTE_IF_NEGATIVE {}\n",
        function.expression.replace("half_recip", "1 / ").replace("half_", ""),
        function.limit(format).unwrap_or_default(),
        u8::from(!format.keeps_denormals(device)),
        u8::from(function.has_absolute_error(-1.0)),
    );
    let subject = Subject::new(device, function, format, &(settings + include_str!("sweep.cl")))?;
    let items = 1 << (bits - RUN_BITS);
    let (errors, inputs) = (device.buffer::<f32>(items)?, device.buffer::<f32>(items)?);
    let (run, stride) = (1u32 << RUN_BITS, 1u32 << (32 - bits) | 1);
    subject.program.kernel("sweep")?.launch(items, &clport::args![run, stride, &errors, &inputs])?;

    let mut ranked: Vec<_> = errors.to_vec()?.into_iter().zip(inputs.to_vec()?).collect();
    ranked.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut calls = samples::edges(function, format);
    calls.extend(
        ranked.iter().take(CONFIRMED).map(|&(_, x)| Arguments { floats: [x.into(), 1.0, 1.0], n: 0 }),
    );
    let confirmed = subject.worst(&calls)?;
    // False alarms could hide a true fault below them, so the two judges must agree.
    let (suspected, input) = ranked[0];
    anyhow::ensure!(
        f64::from(suspected) <= confirmed.ulps * 1.001 + 0.01,
        "{}({input:e}) is off by {suspected} ULP from the same on doubles, but not from MPFR",
        function.name
    );
    Ok(confirmed)
}
