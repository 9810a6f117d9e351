//! The options of builds and links.

use std::path::PathBuf;

use clport_frontend::{BuildOptions, LanguageVersion, MacroOption, OptionError, Warnings};

fn parse(text: &str) -> BuildOptions {
    BuildOptions::parse(text).unwrap()
}

#[test]
fn quotation_marks_group_words() {
    let options = parse(
        r#" -I"my dir" -I 'other dir' -IC:\sdk\include -I a\ b -D "SUM=1 + 2" -DC='a' -DS=\"s\" -DON -UOFF "#,
    );
    assert_eq!(options.include_dirs, ["my dir", "other dir", r"C:\sdk\include", "a b"].map(PathBuf::from));
    let define = |head: &str, body: &str| MacroOption::Define { head: head.into(), body: body.into() };
    let defined = [define("SUM", "1 + 2"), define("C", "'a'"), define("S", "\"s\""), define("ON", "1")];
    assert_eq!(options.macros[..4], defined);
    assert_eq!(options.macros[4..], [MacroOption::Undefine("OFF".into())]);
}

#[test]
fn options_set_those_that_they_imply() {
    let options = parse("-cl-fast-relaxed-math -cl-std=CL2.0");
    assert!(options.unsafe_math && options.fast_relaxed_math);
    assert_eq!(options.language, LanguageVersion::Cl20);
    assert_eq!([parse("-w -Werror").warnings, parse("-Werror -w").warnings], [Warnings::Suppress; 2]);
}

#[test]
fn vendors_options_change_nothing() {
    assert_eq!(
        parse("-cl-nv-verbose -cl-nv-maxrregcount=32 -O3 -fno-bin-amdil -Wall -g"),
        BuildOptions::default()
    );
}

#[test]
fn bad_options_name_their_fault() {
    for (text, error) in [
        ("-cl-fast", OptionError::Unknown("-cl-fast".into())),
        ("-create-library", OptionError::Unknown("-create-library".into())),
        ("-D", OptionError::MissingValue("-D".into())),
        ("-D 1=2", OptionError::BadMacroName("1=2".into())),
        ("-cl-std=CL9", OptionError::BadVersion("CL9".into())),
        ("-x clc++", OptionError::BadVersion("clc++".into())),
        ("-I\"open", OptionError::OpenQuote),
    ] {
        assert_eq!(BuildOptions::parse(text), Err(error));
    }
}

#[test]
fn link_options() {
    let options =
        BuildOptions::parse_link("-enable-link-options -cl-no-signed-zeroes -create-library").unwrap();
    assert!(options.create_library);
    assert_eq!(BuildOptions::parse_link("-enable-link-options"), Err(OptionError::LinkOptionsWithoutLibrary));
}
