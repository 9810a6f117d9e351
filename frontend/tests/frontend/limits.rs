//! Input at a limit compiles within the stated stack, and input past it is refused by name.

use crate::{clean, errors};

/// Ways to nest `n` deep.
fn nestings(n: usize) -> [String; 9] {
    let around =
        |open: &str, middle: &str, close: &str| format!("{}{middle}{}", open.repeat(n), close.repeat(n));
    [
        format!("int f(int x) {{ return {}; }}", around("(", "x", ")")),
        format!("int f(int x) {{ return {}; }}", around("f(", "x", ")")),
        format!("int f(int x) {{ return {}; }}", around("x ? 1 : ", "x", "")),
        format!("void f(int x) {{ {} }}", around("if (x) ; else ", ";", "")),
        format!("void f(int x) {{ {} }}", around("while (x) {", "", "}")),
        format!("void f() {{ int {}; }}", around("*", "p", "")),
        format!("void f() {{ int x = {}; }}", around("{", "1", "}")),
        format!("void f() {{ {} }}", around("struct { ", "int m;", "} m;")),
        format!("#if {}\n#endif", around("(", "1", ")")),
    ]
}

#[track_caller]
fn is_refused(text: &str, what: &str) {
    let errors = errors(text, "");
    assert!(
        errors.len() == 1 && errors[0].contains(what) && errors[0].contains("exceeds the limit"),
        "{errors:?}"
    );
}

#[test]
fn nesting() {
    for text in nestings(4000) {
        let text = text.replacen("int f(int x) {", "int f(int x); int g(int x) {", 1);
        assert!(clean(&text, "").module.functions.len() <= 2);
    }
    for text in nestings(5000) {
        is_refused(&text, "nesting");
    }
}

#[test]
fn long_expressions() {
    let chain = |step: &str, n| format!("int f(int x) {{ return x{}; }}", step.repeat(n));
    for step in [" + x", " && x", ", x"] {
        clean(&chain(step, 19_000), "");
        is_refused(&chain(step, 21_000), "depth of this expression");
    }
}

#[test]
fn macros_that_double() {
    let word = "w".repeat(1 << 16);
    let doubling =
        |body| format!("#define J(a) {body}\n#define D(a) J(a)\n{}{word}{}", "D(".repeat(14), ")".repeat(14));
    is_refused(&doubling("a a"), "size of the source");
}

#[test]
fn an_expansion_too_long_to_hold() {
    let many = "a ".repeat(4100);
    is_refused(&format!("#define DROP(a)\n#define MANY(a) DROP({many})\nMANY({many})"), "number of tokens");
}

#[test]
fn a_file_that_includes_itself() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = format!("#include \"{}\"", file.path().display());
    std::fs::write(&file, &text).unwrap();
    is_refused(&text, "nesting of #include");
}

#[test]
fn sizes() {
    is_refused("void f() { long a[1L << 62]; }", "size of this type");
    is_refused("struct S { char a[1 << 30], b[1 << 30]; };", "size of this type");
    is_refused("constant char a[1 << 30] = { [(1 << 30) - 1] = 1 };", "size of the program's variables");
    is_refused("void f(long x) { switch (x) { case 0 ... LONG_MAX: ; } }", "values in ranges");
    let overload = |n| format!("struct S{n}; void __attribute__((overloadable)) f(struct S{n} *p);");
    is_refused(&(0..2000).map(overload).collect::<String>(), "number of overloads");
}

#[test]
fn errors_stop_at_fifty() {
    let errors = errors(&"int;;] ;\n".repeat(1000), "");
    assert_eq!((errors.len(), &*errors[50]), (51, "51: too many errors; stopping here"));
}
