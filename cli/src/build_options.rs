//! OpenCL's build options stand among the command's own, spelled as a host program would spell them.

use std::ffi::OsString;

pub const HELP: &str = "OpenCL build options, such as -DNAME=VALUE, -I DIR, -Werror and -cl-fast-relaxed-math, \
                        may stand anywhere after the subcommand.";

/// Splits a command line into the command's own words and the build options of the commands that compile.
pub fn separate(mut words: impl Iterator<Item = OsString>) -> (Vec<OsString>, Vec<String>) {
    let mut own: Vec<OsString> = words.by_ref().take(2).collect();
    let mut build = Vec::new();
    if own.get(1).is_some_and(|subcommand| matches!(subcommand.to_str(), Some("compile" | "run" | "inspect")))
    {
        while let Some(word) = words.next() {
            match word.to_str() {
                Some("--") => own.extend([word].into_iter().chain(words.by_ref())),
                Some(option @ ("-D" | "-U" | "-I" | "-include")) => {
                    build.push(option.to_owned());
                    build.extend(words.next().map(|value| value.to_string_lossy().into_owned()));
                }
                // The space keeps clap from taking a negative number, or a list of them, for an option.
                Some(number) if is_negative_number(number) => own.push(format!(" {number}").into()),
                Some(option) if is_build_option(option) => build.push(option.to_owned()),
                _ => own.push(word),
            }
        }
    }
    own.extend(words);
    (own, build)
}

/// The command's own options are long, but for `-o` and `-h`.
fn is_build_option(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_alphabetic() && c != 'o'))
        && word != "-h"
}

fn is_negative_number(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            || matches!(rest.split(',').next(), Some("inf"))
    })
}

/// The option string that means what `words` do.
pub fn join(words: &[String]) -> String {
    let quoted = words.iter().map(|word| format!("\"{}\"", word.replace('"', "\\\"")));
    quoted.collect::<Vec<_>>().join(" ")
}
