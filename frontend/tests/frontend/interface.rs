//! What a module tells the host and the linker.

use clport_frontend::{Source, Unit};
use clport_ir::{ArgumentKind, Features, ImageAccess, ImageShape, Unroll};

use crate::{clean, compile_with};

#[test]
fn kernel_arguments_are_described_as_declared() {
    let text = "typedef struct { char c; int i; } Pair; typedef global int *Ints; struct T { int i; }; enum E { A };
        kernel void k(global const unsigned int *restrict a, constant Pair *b, local volatile float4 c[], const Pair d,
                      Ints e, global struct T *f, enum E g, write_only image2d_t h, sampler_t i, unsigned char j) {}";
    let module = clean(text, "").module;
    let arguments = &module.kernels[0].signature.arguments;
    let types: Vec<_> = arguments.iter().map(|argument| &*argument.type_name).collect();
    assert_eq!(
        types,
        [
            "uint*",
            "Pair*",
            "float4*",
            "Pair",
            "Ints",
            "struct T*",
            "enum E",
            "image2d_t",
            "sampler_t",
            "uchar"
        ]
    );
    let qualifiers: Vec<_> =
        arguments[..4].iter().map(|a| (&*a.name, a.is_const, a.is_restrict, a.is_volatile)).collect();
    assert_eq!(
        qualifiers,
        [
            ("a", true, true, false),
            ("b", true, false, false),
            ("c", false, false, true),
            ("d", false, false, false)
        ]
    );
    assert_eq!(arguments[2].kind, ArgumentKind::Local { align: 16 });
    assert_eq!(arguments[3].kind, ArgumentKind::Aggregate { bytes: 8, align: 4 });
    assert_eq!(
        arguments[7].kind,
        ArgumentKind::Image { shape: ImageShape::D2, access: ImageAccess::WriteOnly }
    );
}

#[test]
fn kernel_attributes_gather_over_declarations() {
    let text = "kernel __attribute__((reqd_work_group_size(4 * 2, 2, 1))) void k(int);
        __kernel_exec(16, float4) void k(int n) {}";
    let module = clean(text, "").module;
    let signature = &module.kernels[0].signature;
    assert_eq!((signature.required_group_size, &*signature.arguments[0].name), (Some([8, 2, 1]), "n"));
    assert_eq!(
        signature.attributes,
        "reqd_work_group_size(8,2,1) work_group_size_hint(16,1,1) vec_type_hint(float4)"
    );
}

#[test]
fn a_program_keeps_only_what_kernels_reach() {
    let source = Source::new(
        "t",
        "static void hidden() {} void spare() {} void used() {} kernel void k() { used(); }",
    );
    let names = |unit| {
        let module = compile_with(&source, "", Features::ALL, unit).unwrap().module;
        module.functions.values().map(|function| function.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(names(Unit::Program), ["k", "used"]);
    assert_eq!(names(Unit::Object), ["spare", "used", "k"]);
}

#[test]
fn units_that_share_a_header_link() {
    let header = "inline int one() { return 1; } const sampler_t plain = 0; extern constant int table[];
        int __attribute__((overloadable)) f(int), __attribute__((overloadable)) f(float);";
    let units = [
        "kernel void k(global int *p) { *p = one() + f(1) + f(1.0f) + table[1]; }",
        "constant int table[] = { 1, 2 }; int f(int x) { return one(); } int f(float x) { return 2; }",
    ];
    let program = clport_ir::link(units.map(|unit| clean(&format!("{header}{unit}"), "").module)).unwrap();
    assert_eq!(program.kernels.len(), 1);
}

#[test]
fn unroll_hints_reach_their_own_loops() {
    let hint = |prefix: &str| {
        let text = format!(
            "#define TWO 2\nvoid f(int n) {{\n{prefix}\nfor (;n;) {{ while (n) n--; }} do n++; while (n); }}"
        );
        let module = clean(&text, "").module;
        let hints =
            module.functions.values().flat_map(|function| function.blocks.values()).map(|block| block.unroll);
        hints.filter(|&hint| hint != Unroll::Unspecified).collect::<Vec<_>>()
    };
    assert_eq!(hint("#pragma unroll"), [Unroll::Fully]);
    assert_eq!(hint("#pragma unroll (TWO * 2)"), [Unroll::By(4)]);
    assert_eq!(hint("#pragma unroll 1"), [Unroll::Never]);
    assert_eq!(hint("#pragma clang loop unroll(disable)"), [Unroll::Never]);
    assert_eq!(hint("__attribute__((opencl_unroll_hint(3)))"), [Unroll::By(3)]);
    assert_eq!(hint("#pragma unroll\nn++;"), []);
}

#[test]
fn a_device_without_double_or_half_refuses_only_their_values() {
    let features = Features { fp16: false, fp64: false, ..Features::ALL };
    let compile = |text| compile_with(&Source::new("t", text), "", features, Unit::Object);
    let storage_only = "#ifdef cl_khr_fp64\n#error\n#endif\n_Static_assert(sizeof(1.0) == 4, \"\");
        void f(global half *h) { vstore_half(vload_half(0, h + 1) * M_PI, 0, h); }";
    assert!(compile(storage_only).unwrap().diagnostics.is_empty());
    let message = |text| compile(text).unwrap_err().iter().next().unwrap().message.clone();
    assert_eq!(message("void f(double2 d) {}"), "'double2' needs cl_khr_fp64, which this device lacks");
    assert_eq!(
        message("float f(global half *h) { return *h; }"),
        "'half' needs cl_khr_fp16, which this device lacks"
    );
}
