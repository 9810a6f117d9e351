//! What each fuzz target does with its bytes. Any input may be refused; a panic is a fault, even one that the
//! library would catch, and so is an internal error.

mod compiler;
#[path = "../../src/launch/printf.rs"]
mod formatter;
pub mod mutate;

use std::sync::LazyLock;

use clport::{Device, Error, Program};
use clport_frontend::{BuildOptions, Header, Source};
use clport_ir::printf::records;
use clport_ir::{Features, STACK_BYTES};
use xxhash_rust::xxh3::xxh3_128;

/// Defines a target, perhaps with a mutator from [`mutate`]. Built without cargo-fuzz, it runs the files that its command line names.
#[macro_export]
macro_rules! target {
    ($run:path, $mutate:path) => {
        $crate::target!($run);

        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            let mut rng = fastrand::Rng::with_seed(seed.into());
            match (rng.u8(..4) > 0).then(|| $mutate(&data[..size], &mut rng)).flatten() {
                Some(changed) if (1..=max_size).contains(&changed.len()) => {
                    data[..changed.len()].copy_from_slice(&changed);
                    changed.len()
                }
                _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
            }
        });
    };
    ($run:path) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $run(input));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|input| $run(&input)))
        }
    };
}

fn on_compiler_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .expect("a thread starts");
    });
}

/// Source text, which can include itself as `self.h`.
pub fn preprocessor(text: &[u8]) {
    let headers = [Header { name: "self.h".into(), text: text.to_vec() }];
    on_compiler_stack(|| {
        preprocess(&Source { name: "<input>", text, headers: &headers }, &BuildOptions::default())
    });
}

fn preprocess(source: &Source, options: &BuildOptions) {
    let result = clport_frontend::preprocess(source, options, &Features::ALL);
    std::hint::black_box(result.map_or_else(|log| log.to_string(), |tokens| tokens.to_string()));
}

/// OpenCL C, taken all the way to SPIR-V. As in the tests, a first line `// Options: ...` gives build options.
pub fn c(text: &[u8]) {
    let line = text.strip_prefix(b"// Options:").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    let options = BuildOptions::parse(&String::from_utf8_lossy(line.unwrap_or_default()));
    on_compiler_stack(|| compiler::run(text, &options.unwrap_or_default()));
}

/// A Kernel SPIR-V module, taken all the way to Shader SPIR-V.
pub fn kernel_spirv(module: &[u8]) {
    if clport_frontend::is_spirv(module) {
        on_compiler_stack(|| {
            std::hint::black_box(clport_frontend::specialization_constants(module).ok());
            compiler::run(module, &BuildOptions::default());
        });
    }
}

/// A program binary, first as it is, and then with its checksum made right so that the rest of it is read.
pub fn binary(bytes: &[u8]) {
    const HEADER_BYTES: usize = 12;
    static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::open().expect("there is a Vulkan device"));
    let open = |bytes: &[u8]| match Program::from_binary(&DEVICE, bytes) {
        Ok(program) => {
            let again = Program::from_binary(&DEVICE, &program.to_binary()).expect("what was saved opens");
            assert_eq!(again.kernel_names(), program.kernel_names());
        }
        Err(error) => assert!(!matches!(error, Error::Internal(_)), "{error}"),
    };
    open(bytes);
    if let Some((sealed, _)) = bytes.split_last_chunk::<16>()
        && let Some(body) = sealed.get(HEADER_BYTES..)
    {
        open(&[sealed, &xxh3_128(body).to_le_bytes()].concat());
    }
}

/// Build options, and what they make of a source that uses the macros `A` and `F`.
pub fn options(text: &[u8]) {
    let text = String::from_utf8_lossy(text);
    std::hint::black_box(BuildOptions::parse_link(&text).err().map(|error| error.to_string()));
    if let Ok(options) = BuildOptions::parse(&text) {
        on_compiler_stack(|| preprocess(&Source::new("<input>", "A F(A, 1)\n#if A\n#endif"), &options));
    }
}

/// A program's strings, of which the first is a format; then 0xff; then the words of a `printf` buffer, which a
/// kernel that goes out of bounds can fill with anything.
pub fn printf(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == 0xff);
    let strings = formatter::Strings { base: 0, bytes: parts.next().unwrap_or_default() };
    let (written, _) = parts.next().unwrap_or_default().as_chunks();
    let buffer: Vec<_> = [0, 0].into_iter().chain(written.iter().copied().map(u32::from_le_bytes)).collect();
    for call in records(&buffer) {
        formatter::format(&mut Vec::new(), &call, strings);
    }
}
