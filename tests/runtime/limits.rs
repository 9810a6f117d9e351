//! Programs that grow past a limit after the front end are refused by its name.

use clport::{Error, NdRange, args, export};

use crate::{device, kernel};

/// `f0` has the body `first`, and each later function has `step`, in which `F` is the one before.
fn call_chain(first: &str, step: &str, length: usize) -> String {
    let function = |n, body: &str| format!("void f{n}(global int *p, int x) {{ {body} }}\n");
    let later = (1..=length).map(|n| function(n, &step.replace('F', &format!("f{}", n - 1))));
    format!("{}{}", function(0, first), later.collect::<String>())
        + &format!("kernel void k(global int *p, int x) {{ f{length}(p, x); }}")
}

#[track_caller]
fn is_refused(source: &str, cause: &str) {
    let error = export(source, "").unwrap_err();
    assert!(matches!(&error, Error::Build(log) if log.contains(cause)), "{error}");
}

#[test]
fn recursion() {
    let source = "int g(int); int f(int x) { return x ? g(x - 1) : 0; } int g(int x) { return f(x) + 1; }
                  kernel void k(global int *p) { *p = f(*p); }";
    is_refused(source, "is called recursively");
}

#[test]
fn kernel_spirv_that_takes_one_kind_of_argument_for_another() {
    let misuses = [
        ("global int *in", "get_image_width((image2d_t)in)"),
        ("global int *in", "read_imagei((image2d_t)in, (int2)0).x"),
        ("image1d_t in", "read_imagei((image2d_t)in, (int2)0).x"),
        ("write_only image2d_t in", "read_imagei((image2d_t)in, (int2)0).x"),
    ];
    for (argument, misuse) in misuses {
        // A module is restated as such a source.
        let source = format!(
            "#pragma clport spirv\nkernel void k({argument}, global int *out) {{ *out = {misuse}; }}"
        );
        let error = export(&source, "").unwrap_err().to_string();
        assert!(error.contains("<source>:2:") && error.contains("a kind of image that it is not"), "{error}");
    }
}

#[test]
fn a_required_group_whose_size_wraps_around_is_refused_at_its_launch() {
    let source = "kernel __attribute__((reqd_work_group_size(65536, 65536, 1))) void k(global int *p) {
                      int table[8] = {1}; table[get_local_id(0)] = 2; *p = table[*p]; }";
    export(source, "").unwrap();
    let (buffer, range) = (device().buffer::<i32>(1).unwrap(), NdRange::new([65536; 2]).local([65536; 2]));
    let error = kernel(&device(), source).launch(range, &args![&buffer]).unwrap_err();
    assert!(error.to_string().contains("65536"), "{error}");
}

#[test]
fn deep_calls() {
    is_refused(&call_chain("*p = x;", "F(p, x);", 5000), "calls nest more than 4096 deep");
}

#[test]
fn deep_loops() {
    is_refused(&call_chain("++*p;", "while (p[x++]) F(p, x);", 80), "more than 72 deep");
}

#[test]
fn growth_by_inlining() {
    let branches = "if (p[x]) p[1]++;".repeat(1000);
    is_refused(&call_chain(&branches, &"F(p, x++);".repeat(101), 1), "more than 100000 basic blocks");
    // The second function folds to little at each call, but that cannot be known before.
    let sums = "x = x * x + 1;".repeat(5000) + "*p = x;";
    is_refused(&call_chain(&sums, &"F(p, 0);".repeat(500), 1), "more than 4000000 instructions");
}

#[test]
fn large_variables() {
    let source = |space| {
        format!("kernel void k(global int *p) {{ {space} int a[500000000]; a[p[0]] = 1; *p = a[p[1]]; }}")
    };
    is_refused(&source("private"), "bytes of private memory, and the limit is");
    is_refused(&source("local"), "bytes of local memory, and the limit is");
}

#[test]
fn a_loop_too_long_to_unroll_stays_a_loop() {
    let source = |pragma| {
        format!(
            "kernel void k(global int *p) {{
                 #pragma {pragma}
                 for (int i = 0; i < 2000000000; i++) {{ if (p[i] < 0) break; p[i] += i; }}
             }}"
        )
    };
    for pragma in ["unroll", "unroll 1000000000"] {
        let buffer = device().buffer_from(&[5, 5, 5, -1]).unwrap();
        kernel(&device(), &source(pragma)).launch(1, &args![&buffer]).unwrap();
        assert_eq!(buffer.to_vec().unwrap(), [5, 6, 7, -1]);
    }
}
