//! Runs each file in `passes/`: a line that names the passes, a function, `---`, and the expected result.
//!
//! With `CLPORT_BLESS=1`, writes what the passes gave in place of the expectation.

use std::fs;
use std::path::Path;

use clport_ir::{Function, Module, opt, text, verify};

fn run(pass: &str, function: &mut Function) {
    let program = Module::default();
    match pass {
        "contract" => opt::contract(function),
        "reducible" => opt::make_reducible(function),
        "scalarize" => opt::scalarize(function, &program),
        "simplify" => opt::simplify(function, &program),
        "ssa" => opt::build_ssa(function),
        _ => panic!("no pass is called `{pass}`"),
    }
    verify(function).unwrap_or_else(|fault| panic!("after {pass}: {fault}\n{function}"));
}

#[test]
fn passes_give_what_their_files_expect() {
    let mut differences = Vec::new();
    let files: Vec<_> =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).unwrap().collect();
    assert!(!files.is_empty());
    for path in files.into_iter().map(|entry| entry.unwrap().path()) {
        let file = fs::read_to_string(&path).unwrap();
        let (input, expected) = file.split_once("---\n").unwrap();
        let mut function = text::parse(input).unwrap_or_else(|fault| panic!("{}: {fault}", path.display()));
        let passes = input.lines().find_map(|line| line.strip_prefix("; run:")).unwrap();
        passes.split_whitespace().for_each(|pass| run(pass, &mut function));
        let actual = function.to_string();
        assert_eq!(
            text::parse(&actual).unwrap().to_string(),
            actual,
            "{} does not read back",
            path.display()
        );
        if std::env::var_os("CLPORT_BLESS").is_some() {
            fs::write(&path, format!("{input}---\n{actual}")).unwrap();
        } else if actual != expected {
            differences.push(format!("{} gave:\n{actual}", path.display()));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_verifier_rejects_a_use_that_its_definition_does_not_dominate() {
    let text = "function f -> i32\nb0 c:bool x:i32\n branch c b1() b2()\nb1\n y:i32 = add x x\n jump b2()\nb2\n return y\n";
    assert!(verify(&text::parse(text).unwrap()).unwrap_err().contains("does not dominate"));
}

#[test]
fn the_verifier_rejects_mismatched_types() {
    let text = "function f -> i32\nb0 x:i32 y:i64\n z:i32 = add x y\n return z\n";
    assert!(verify(&text::parse(text).unwrap()).unwrap_err().contains("Add"));
}
