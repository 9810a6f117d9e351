//! The front end through its public interface. What compiled kernels compute is tested in `tests/language`.

mod diagnostics;
mod interface;
mod kernel_spirv;
mod layout;
mod limits;
mod options;
mod preprocessor;

use clport_frontend::{BuildOptions, Compiled, Diagnostics, Source, Unit};
use clport_ir::Features;

fn compile_with(
    source: &Source,
    options: &str,
    features: Features,
    unit: Unit,
) -> Result<Compiled, Diagnostics> {
    let options = BuildOptions::parse(options).unwrap();
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(clport_frontend::STACK_BYTES);
        thread
            .spawn_scoped(scope, || clport_frontend::compile(source, &options, &features, unit))
            .unwrap()
            .join()
            .unwrap()
    })
}

fn compile(text: &(impl AsRef<[u8]> + ?Sized), options: &str) -> Result<Compiled, Diagnostics> {
    compile_with(&Source::new("test.cl", text), options, Features::ALL, Unit::Object)
}

/// Compiles text that must draw no diagnostic.
#[track_caller]
fn clean(text: &(impl AsRef<[u8]> + ?Sized), options: &str) -> Compiled {
    let compiled = compile(text, options).unwrap_or_else(|log| panic!("{log}"));
    assert!(compiled.diagnostics.is_empty(), "{}", compiled.diagnostics);
    compiled
}

/// Each diagnostic of a failing text, as `line: message`.
#[track_caller]
fn errors(text: &str, options: &str) -> Vec<String> {
    let Err(log) = compile(text, options) else { panic!("this compiled:\n{text:.300}") };
    log.iter().map(|diagnostic| format!("{}: {}", diagnostic.line, diagnostic.message)).collect()
}
