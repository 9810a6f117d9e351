//! `clport compile`.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::Value;

use crate::{Expect, Folder, SAXPY};

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

fn kernel_names(reflection: &str) -> Vec<String> {
    let reflection: Value = serde_json::from_str(reflection).unwrap();
    let kernels = reflection["kernels"].as_array().unwrap().iter();
    kernels.map(|kernel| kernel["signature"]["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn needs_no_device_and_names_the_module_after_the_source() {
    let folder = Folder::with(&[("src/k.cl", SAXPY)]);
    assert_eq!(folder.clport("compile src/k.cl").without_vulkan().succeeds(), "");
    assert_eq!(folder.read("k.spv")[..4], SPIRV_MAGIC);
    assert_eq!(folder.clport("compile src/k.cl -o -").output().unwrap().stdout, folder.read("k.spv"));
}

#[test]
fn text_forms_go_to_standard_output() {
    let folder = Folder::with(&[("k.cl", &format!("{SAXPY} kernel void second(void) {{}}"))]);
    assert_eq!(
        folder.clport("compile k.cl --emit asm").succeeds().matches("OpEntryPoint GLCompute").count(),
        2
    );
    assert!(folder.clport("compile k.cl --emit ir").succeeds().contains("saxpy"));
    for target in ["portable", "device"] {
        let reflection = folder.clport("compile k.cl --emit reflection --target").arg(target).succeeds();
        assert_eq!(kernel_names(&reflection), ["saxpy", "second"]);
    }
    assert_eq!(folder.names(), ["k.cl"]);
}

#[test]
fn wgsl_is_written_or_what_is_in_the_way_is_named() {
    let others = r#"
        kernel void tiled(local int *tile, global int *out) { *tile = 1; *out = *tile; }
        kernel void prints(int n) { printf("%d", n); }
        kernel void chooses(global int *a, global int *b) { *(*a ? a : b) = 1; }
        kernel void fences(global int *a) { a[0] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); a[1] = 1; }"#;
    let folder =
        Folder::with(&[("k.cl", &format!("{SAXPY}{others}")), ("d.cl", "kernel void k(double d) {}")]);
    let text =
        folder.clport("compile k.cl --emit wgsl --kernel saxpy --local 32").without_vulkan().succeeds();
    assert!(text.contains("//   2: float* y\n") && text.contains("@workgroup_size(32, 1, 1)"), "{text}");
    for (line, message) in [
        ("k.cl", "choose a kernel with --kernel: saxpy, tiled"),
        ("k.cl --kernel tiled", "--arg tile=BYTES"),
        ("k.cl --kernel saxpy --arg x=4", "has no local argument 'x'"),
        ("k.cl --kernel saxpy --local 0", "cannot have groups"),
        ("k.cl --kernel prints", "k.cl:8:37: error: kernel `prints` calls printf"),
        ("k.cl --kernel chooses", "WGSL has no addresses"),
        ("k.cl --kernel fences", "has a memory fence"),
        ("d.cl", "'double' needs cl_khr_fp64, which WGSL lacks"),
    ] {
        folder.clport(&format!("compile --emit wgsl {line}")).fails(1, message);
    }
    folder.clport("compile k.cl --kernel saxpy").fails(2, "go with --emit wgsl");
}

#[test]
fn build_options_stand_anywhere() {
    let source = "#include <join.h>\n#include \"near.h\"\n#if defined __FAST_RELAXED_MATH__ && !defined GONE\n\
                  kernel void JOIN(A, B, NEAR)(void) {}\n#endif\n";
    let folder = Folder::with(&[
        ("src/k.cl", source),
        ("src/near.h", "#define NEAR c"),
        ("my headers/join.h", "#define PASTE(a, b, c) a##b##c\n#define JOIN(a, b, c) PASTE(a, b, c)"),
    ]);
    let line = "compile -DA=a -D GONE src/k.cl -cl-fast-relaxed-math --emit reflection -UGONE -D B=b -I";
    assert_eq!(kernel_names(&folder.clport(line).arg("my headers").succeeds()), ["abc"]);
}

#[test]
fn a_source_as_windows_saves_it_gives_the_same_module() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    folder.clport("compile k.cl -o clean.spv").succeeds();
    folder.write("k.cl", [b"\xef\xbb\xbf", SAXPY.replace('\n', "\r\n").as_bytes(), b"// caf\xe9"].concat());
    folder.clport("compile k.cl -o windows.spv").succeeds();
    assert_eq!(folder.read("windows.spv"), folder.read("clean.spv"));
}

#[test]
fn errors_name_their_places_and_keep_the_old_output() {
    let source = "kernel void k(global int *p)\n{\n    p[0] = first;\n    p[1] = second;\n}\n";
    let folder = Folder::with(&[("k.cl", source), ("k.spv", "old")]);
    for place in ["k.cl:3:12", "k.cl:4:12"] {
        folder.clport("compile k.cl -o k.spv").fails(1, place);
    }
    folder.clport("compile absent.cl -o k.spv").fails(1, "absent.cl");
    assert_eq!(folder.read("k.spv"), b"old");
    assert_eq!(folder.names(), ["k.cl", "k.spv"]);
}

#[test]
fn warnings_are_shown_and_can_be_errors() {
    let folder = Folder::with(&[("k.cl", &format!("#warning mind the gap\n{SAXPY}"))]);
    folder.clport("compile k.cl").fails(0, "mind the gap");
    folder.clport("compile k.cl -Werror").fails(1, "mind the gap");
    assert_eq!(folder.clport("compile k.cl -w").output().unwrap().stderr, b"");
}

#[test]
fn the_source_is_never_the_output() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    symlink("k.cl", folder.path("link")).unwrap();
    for output in ["./k.cl", "link"] {
        folder.clport("compile k.cl -o").arg(output).fails(1, "is the source file");
    }
    folder.clport("compile k.cl -o absent/k.spv").fails(1, "cannot write absent/k.spv");
    assert_eq!(folder.read("k.cl"), SAXPY.as_bytes());
}

#[test]
fn replacing_an_output_keeps_its_links_and_permissions() {
    let folder = Folder::with(&[("k.cl", SAXPY), ("real.spv", "old")]);
    std::fs::set_permissions(folder.path("real.spv"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.spv", folder.path("link.spv")).unwrap();
    folder.clport("compile k.cl -o link.spv").succeeds();
    assert_eq!(folder.read("real.spv")[..4], SPIRV_MAGIC);
    assert_eq!(folder.path("real.spv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
