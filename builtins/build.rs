//! Cuts `library/*.cl` into definitions and writes them out sorted by name, so that finding one at
//! run time is a binary search with no start-up cost.
//!
//! A definition starts in the first column, and ends on the first line that starts there too and
//! ends in `}` or `;`.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=library");
    let mut definitions = Vec::new();
    for file in fs::read_dir("library")? {
        let mut text = String::new();
        for line in fs::read_to_string(file?.path())?.lines() {
            let code = line.split("//").next().unwrap_or(line).trim_end();
            if code.is_empty() {
                continue;
            }
            text.push_str(code.trim_start());
            text.push('\n');
            if !code.starts_with(' ') && code.ends_with(['}', ';']) {
                definitions.push((name_of(&text).to_owned(), std::mem::take(&mut text)));
            }
        }
        assert!(text.is_empty(), "this definition does not end: {text}");
    }
    definitions.sort();
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("index.rs"), format!("&{definitions:?}"))
}

/// The last word before a routine's parameters or a constant's value.
fn name_of(definition: &str) -> &str {
    let head = definition.split(['(', '=']).next().unwrap_or(definition);
    head.trim_end().rsplit([' ', '*']).next().unwrap_or(head)
}
