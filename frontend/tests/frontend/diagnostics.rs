//! What the log says of faults and leniencies.

use clport_frontend::Severity;

use crate::{clean, compile, errors};

fn in_kernel(statements: &str) -> String {
    format!(
        "struct S {{ int m; }}; kernel void k(global int *g, local int *l, int i, float4 v) {{ {statements} }}"
    )
}

#[test]
fn the_log_shows_the_place_and_the_macro_trail() {
    let text = "#define INNER(x) x.w\n#define OUTER(x) INNER(x)\nfloat f(float2 v) {\n  return OUTER(v);\n}";
    let expected = "\
error: 'float2' has no components 'w'
  --> test.cl:4:10
  |
4 |   return OUTER(v);
  |          ^^^^^
  |
  --> test.cl:2:18
  |
2 | #define OUTER(x) INNER(x)
  |                  ----- expanded from macro 'OUTER'
  |
  --> test.cl:1:20
  |
1 | #define INNER(x) x.w
  |                    - expanded from macro 'INNER'

";
    assert_eq!(compile(text, "").unwrap_err().to_string(), expected);
}

#[test]
fn each_fault_is_reported_once_and_checking_goes_on() {
    let text = "\
        typedef struct { flaot x; int y; } T;
        thing broken(int a) { return a; }
        int f(T t) {
            int a = missing + 1;
            if (a +) { t.y = 1.2.3; } else a = missing;
            unknown b = broken(a); b++;
            for (int i = 0; i < nope; i++) t.z++;
            int c = 1
            return c;
        }
        void g() { break; }";
    let expected = [
        "1: 'flaot' is not a type",
        "2: 'thing' is not a type",
        "4: 'missing' is not declared",
        "5: expected an expression, not ')'",
        "5: '1.2.3' is not a valid number",
        "6: 'unknown' is not a type",
        "7: 'nope' is not declared",
        "7: 'struct (unnamed)' has no member 'z'",
        "8: expected ';' after this",
        "11: 'break' is outside any loop or switch",
    ];
    assert_eq!(errors(text, ""), expected);
}

#[test]
fn faults_in_statements() {
    for (statements, message) in [
        ("g = l;", "cannot convert '__local int *' to '__global int *': the address spaces differ"),
        ("(local int *)g;", "cannot convert '__global int *' to '__local int *': the address spaces differ"),
        ("int4 w = v;", "cannot convert 'float4' to 'int4'; use convert_int4 or as_int4"),
        ("v + v.xy;", "this operator cannot take 'float4' and 'float2'"),
        ("(int4)(1) * 0.5f;", "this operator cannot take 'int4' and 'float'"),
        ("v.x % 2;", "this operator cannot take 'float' and 'int'"),
        ("v = (float4)(1, v.xy);", "'float4' has 4 elements, but 3 are given"),
        ("v.xx = v.zw;", "cannot assign to this: it names a vector element twice"),
        ("i + 1 = 2;", "cannot assign to this: it is a value, not an object"),
        ("const int c = 1; c++;", "cannot assign to a 'const int', which is read-only"),
        ("if (v > 0) ;", "a condition cannot have type 'int4'; use any() or all()"),
        ("struct S *p; p.m;", "'struct S *' has no member 'm'; use '->' on a pointer"),
        ("int a[i];", "an array's length must be an integer constant"),
        ("int i;", "'i' is already declared"),
        ("local int n = 0;", "a __local variable cannot have an initializer"),
        ("constant int n = i;", "a __constant variable needs a constant initializer"),
        ("global int n;", "a variable in a function cannot be __global"),
        ("switch (i) { case 1: case 0 ... 2: ; }", "this switch already has a case 1"),
        ("goto nowhere;", "the label 'nowhere' is not defined"),
        ("k(g);", "'k' takes 4 argument(s), not 1"),
        ("sine(v);", "the function 'sine' is not declared"),
        ("sin(g);", "no overload of 'sin' takes (__global int *)"),
        ("char c = 'a;\n;", "this quotation mark is never closed"),
        ("asm volatile(\"nop\");", "inline assembly is not supported"),
        ("atomic_int *p;", "'atomic_int' needs -cl-std=CL2.0 or CL3.0"),
        ("queue_t q;", "'queue_t' belongs to device-side enqueue, which clport does not support"),
    ] {
        assert_eq!(errors(&in_kernel(statements), ""), [format!("1: {message}")]);
    }
    let into_expression = in_kernel("goto inside; i = ({ inside: 1; });");
    assert_eq!(errors(&into_expression, "-w"), ["1: the label 'inside' is inside a statement expression"]);
}

#[test]
fn faults_in_declarations() {
    for (text, message) in [
        ("kernel int k() { return 0; }", "a kernel must return void"),
        (
            "kernel void k(int *p) {}",
            "a kernel's pointer argument must point to __global, __constant or __local memory",
        ),
        ("kernel void k(global int n) {}", "a parameter cannot be __global; should n be a pointer?"),
        ("kernel void k(bool b) {}", "a kernel argument cannot have type 'bool'"),
        ("global int n;", "a __global variable needs -cl-std=CL2.0 or CL3.0"),
        ("void f(int); void f(float);", "'f' was declared with another type"),
        ("void f() {} void f() {}", "'f' is already defined"),
        ("void f(int, ...);", "OpenCL C has no variadic functions but printf"),
        ("typedef void F(void); F *p;", "OpenCL C has no function pointers"),
        ("void (*p)(void);", "OpenCL C has no function pointers"),
        ("struct S { int b : 1; };", "OpenCL C has no bit-fields"),
        ("struct S { struct S s; };", "a member cannot have type 'struct S'"),
        ("constant int a[2] = { [2] = 1 };", "'__constant int[2]' has no element with this index"),
        ("void f() {", "this '{' is never closed"),
        (
            "template <class T> T f(T t) { return t; }",
            "'template' belongs to C++ in kernels, which clport does not support",
        ),
    ] {
        assert_eq!(errors(text, ""), [format!("1: {message}")]);
    }
}

#[test]
fn leniencies_warn_and_obey_the_warning_options() {
    let in_file = [
        "int table[] = { 1 };",
        "float mix(float a) { return a; }",
        "#define J(a) a##+\nconstant int n = J(1) 1;",
    ];
    let in_function = [
        "mul24(get_local_id(0), get_local_id(1));",
        "min((uint)i, 255);",
        "v / 5.65;",
        "(uint4)(1) + (int4)(1);",
        "{ local int inner; }",
        "global float *f = g;",
        "*(float *)g = 1;",
        "i = ({ 1; });",
        "typeof(i) j;",
        "__builtin_popcount(i);",
        "long long n;",
        "register int r;",
        "&v.x;",
    ];
    for text in in_file.map(String::from).into_iter().chain(in_function.map(in_kernel)) {
        let warnings = compile(&text, "").unwrap_or_else(|log| panic!("{log}")).diagnostics;
        assert_eq!(
            warnings.iter().map(|warning| warning.severity).collect::<Vec<_>>(),
            [Severity::Warning],
            "{text}"
        );
        assert_eq!(errors(&text, "-Werror").len(), 1, "{text}");
        clean(&text, "-w -Werror");
    }
}

#[test]
fn valid_programs_keep_the_names_that_extensions_use() {
    clean(
        "typedef unsigned int uint; int f(int generic, int asm, int typeof, int pipe) { return generic + asm; }",
        "",
    );
}

#[test]
fn a_message_may_stand_on_line_zero() {
    let log = compile("#line 0\nint f() { return x; }", "").unwrap_err();
    assert_eq!(log.iter().next().unwrap().line, 0);
    assert!(log.to_string().contains("return x;"), "{log}");
}
