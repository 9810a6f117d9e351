//! The whole compiler, with no device.

use std::sync::Arc;

use clport::emit::{Compiler, LaunchFacts};
use clport_frontend::{BuildOptions, Source, Unit, compile};
use clport_ir::{Driver, Error, Features, Module, PerFloat, Target};

/// A device that takes the paths which [`Target::CONSERVATIVE`] does not.
const CAPABLE: Target = Target {
    driver: Driver::Nvidia,
    fused_fma: PerFloat::ALL,
    denormals: PerFloat::ALL,
    explicit_local_layout: true,
    loop_cap: false,
    sub_group_width: 32,
    uniform_buffer_bytes: 64 << 10,
    read_by_address: true,
    local_bytes_for_arrays: 48 << 10,
    ..Target::CONSERVATIVE
};

/// The length of `text` picks one way to compile it, so that every input costs one compilation.
pub fn run(text: &[u8], options: &BuildOptions) {
    let front = |text: &[u8]| {
        let source = Source::new("<input>", text);
        compile(&source, options, &Features::ALL, Unit::Program).map_err(|log| log.to_string())
    };
    let Ok(compiled) = front(text) else { return };
    std::hint::black_box(compiled.diagnostics.to_string());
    let way = text.len() % 5;
    if way == 4 {
        front(compiled.preprocessed.to_string().as_bytes()).expect("what a program binary stores compiles");
    } else if let Err(Error::Bug(message)) = emit(compiled.module, way) {
        panic!("{message}");
    }
}

fn emit(module: Module, way: usize) -> Result<(), Error> {
    let program = Arc::new(Module { checked: way == 1, ..clport_ir::link([module])? });
    let target = if way < 2 { Target::CONSERVATIVE } else { CAPABLE };
    let compiler = Compiler::new(program.clone(), target);
    if way == 0 {
        return compiler.export().map(drop);
    }
    for (index, kernel) in program.kernels.iter().enumerate() {
        let facts = LaunchFacts {
            group_size: kernel.signature.required_group_size.or(Some([32, 1, 1])),
            plain_grid: true,
            small_grid: true,
            guarded: way == 2,
            ..LaunchFacts::default()
        };
        compiler.summary(index)?;
        compiler.compile(index, &facts)?;
    }
    Ok(())
}
