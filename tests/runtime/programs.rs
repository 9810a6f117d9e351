//! Building, linking, saving and exporting.

use clport::{Device, Error, Program, ProgramKind, Settings, Source, args};

use crate::{device, device_with};

const CALLER: &str = "#include \"scale.h\"\nkernel void k(global int *out) { *out = scale(SEED); }";
const CALLEE: &str = "constant int factors[] = {2, 3}; int scale(int x) { return x * factors[x & 1]; }";

fn result(program: &Program) -> i32 {
    let out = program.device().buffer::<i32>(1).unwrap();
    program.kernel("k").unwrap().launch(1, &args![&out]).unwrap();
    out.to_vec().unwrap()[0]
}

fn objects(device: &Device) -> [Program; 2] {
    let caller = Source::from(CALLER).with_header("scale.h", "int scale(int);");
    [Program::compile(device, caller, "-DSEED=7").unwrap(), Program::compile(device, CALLEE, "").unwrap()]
}

#[test]
fn objects_link_directly_or_through_a_library() {
    let device = device();
    let [caller, callee] = objects(&device);
    assert_eq!(caller.kernel("k").unwrap_err(), Error::NotExecutable);
    let library = Program::link(&device, &[callee], "-create-library").unwrap();
    assert_eq!(library.kind(), ProgramKind::Library);
    assert_eq!(result(&Program::link(&device, &[caller.clone(), library], "").unwrap()), 21);
    assert!(matches!(Program::link(&device, &[caller], ""), Err(Error::Link(log)) if log.contains("scale")));
}

#[test]
fn binaries_reload_as_what_they_were() {
    let device = device();
    let reload = |program: &Program| Program::from_binary(&device, &program.to_binary()).unwrap();
    let objects = objects(&device).each_ref().map(reload);
    assert_eq!(objects[0].kind(), ProgramKind::Object);
    assert_eq!(result(&reload(&reload(&Program::link(&device, &objects, "").unwrap()))), 21);
}

#[test]
fn a_binary_of_version_1_still_opens() {
    assert_eq!(result(&Program::from_binary(&device(), include_bytes!("version-1.bin")).unwrap()), 21);
}

#[test]
fn a_damaged_binary_is_refused() {
    let device = device();
    let good = device.build("kernel void k() {}", "").unwrap().to_binary();
    for at in 0..good.len() {
        let mut flipped = good.clone();
        flipped[at] ^= 0x10;
        for damaged in [&flipped[..], &good[..at]] {
            assert!(matches!(Program::from_binary(&device, damaged), Err(Error::Binary(_))));
        }
    }
}

#[test]
fn an_exported_module_launches_by_its_reflection() {
    let source = format!(
        "{CALLEE} kernel void other() {{}} kernel void k(global int *out) {{ *out = scale(*out + 5); }}"
    );
    let spirv = clport::export(source, "").unwrap().spirv;
    // SAFETY: the module is clport's own, and its kernel stays inside its buffer.
    let program = unsafe { Program::from_exported(&device(), &spirv) }.unwrap();
    assert_eq!((program.kernel_names(), result(&program)), (vec!["other", "k"], 15));
    // SAFETY: without its reflection it never reaches the driver.
    assert!(matches!(unsafe { Program::from_exported(&device(), &spirv[..5]) }, Err(Error::Binary(_))));
}

#[test]
fn a_module_of_version_1_still_launches() {
    let (device, words) = (device(), bytemuck::pod_collect_to_vec(include_bytes!("module-1.spv")));
    // SAFETY: the module is clport's own, and its kernel stays inside its buffer.
    let kernel = unsafe { Program::from_exported(&device, &words) }.unwrap().kernel("spread").unwrap();
    let out = device.buffer::<i32>(4).unwrap();
    let arguments = args![&out, clport::Arg::value(&[1, 2, 3, 4]), clport::Arg::local::<i32>(4), 2];
    kernel.launch(clport::NdRange::new(4).local(4), &arguments).unwrap();
    assert_eq!(out.to_vec().unwrap(), [408, 206, 44, 22]);
}

#[test]
fn failures_name_their_cause() {
    let device = device();
    let log =
        device.build(Source::new("a.cl", "kernel void k() {\n  missing;\n}"), "").unwrap_err().to_string();
    assert!(log.contains("a.cl:2") && log.contains("missing"), "{log}");
    assert_eq!(
        device.build("", "-bogus").unwrap_err(),
        Error::Options("unknown build option '-bogus'".into())
    );
    let program = device.build("#warning careful\nkernel void a() {} kernel void b() {}", "").unwrap();
    assert!(program.log().contains("careful"));
    assert_eq!(program.kernel("c").unwrap_err().to_string(), "the program has no kernel 'c'; it has: a, b");

    let mut settings = Settings::default();
    settings.device = Some("no such card".into());
    let message = Device::open_with(&settings).unwrap_err().to_string();
    assert!(message.contains("no such card") && message.contains(&device.info().name), "{message}");
}

#[test]
fn settings_add_build_options() {
    let device = device_with(|settings| settings.build_options = "-DB=2".into());
    assert_eq!(
        result(&device.build("kernel void k(global int *out) { *out = A + B; }", "-DA=1").unwrap()),
        3
    );
}
