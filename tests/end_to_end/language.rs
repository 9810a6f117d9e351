//! Runs the self-checking kernels of `tests/language`, whose conventions `check.h` there describes.

use std::path::Path;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};

use crate::route::{Launch, Route, Value};

const GROUP: usize = 32;
const ITEMS: usize = 2 * GROUP;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Report {
    zero: i32,
    checks: i32,
    failed_line: i32,
    unused: i32,
    found: i64,
    expected: i64,
}

pub fn run(path: &Path, route: Route) -> Result<()> {
    let source = std::fs::read_to_string(path)?;
    let kernels = source.lines().filter_map(|line| Some(line.strip_prefix("TEST(")?.split_once(')')?.0));
    let mut launches: Vec<_> = kernels.map(launch).collect();
    ensure!(!launches.is_empty(), "the file has no TEST");
    let options = source.lines().find_map(|line| line.strip_prefix("// Options: ")).unwrap_or_default();
    route.run(path, options, &mut launches)?;
    if route == Route::Platform {
        let mut folded: Vec<_> = launches.iter().map(|done| launch(done.kernel)).collect();
        route.run(path, &format!("{options} -DFOLD"), &mut folded)?;
        launches.append(&mut folded);
    }
    let failures: Vec<_> = launches.iter().filter_map(failure).collect();
    ensure!(failures.is_empty(), "{}\n{}", path.display(), failures.join("\n"));
    Ok(())
}

fn launch(kernel: &str) -> Launch<'_> {
    let zeros = |bytes_each| Value::Buffer(vec![0; ITEMS * bytes_each]);
    let arguments = vec![zeros(size_of::<Report>()), zeros(256), Value::Local(GROUP * 64)];
    Launch { kernel, global: ITEMS, local: GROUP, arguments }
}

fn failure(Launch { kernel, arguments, .. }: &Launch) -> Option<String> {
    let reports: Vec<Report> = bytemuck::pod_collect_to_vec(arguments[0].contents());
    reports.into_iter().enumerate().find_map(|(item, Report { checks, failed_line, found, expected, .. })| {
        match (checks, failed_line) {
            (0, _) => Some(format!("{kernel}: work-item {item} reached no check")),
            (_, 0) => None,
            (_, line) => Some(format!(
                "{kernel}, line {line}, work-item {item}: {found} ({found:#x}), expected {expected} ({expected:#x})"
            )),
        }
    })
}
