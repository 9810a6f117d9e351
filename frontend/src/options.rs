//! The option strings of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// A version of OpenCL C, as `-cl-std` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LanguageVersion {
    Cl10,
    Cl11,
    #[default]
    Cl12,
    Cl20,
    Cl30,
}

impl LanguageVersion {
    /// The value of `__OPENCL_C_VERSION__`.
    pub fn number(self) -> u32 {
        match self {
            Self::Cl10 => 100,
            Self::Cl11 => 110,
            Self::Cl12 => 120,
            Self::Cl20 => 200,
            Self::Cl30 => 300,
        }
    }
}

/// What becomes of warnings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Warnings {
    #[default]
    Report,
    /// `-w`
    Suppress,
    /// `-Werror`
    Deny,
}

/// One `-D` or `-U`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MacroOption {
    /// `head` is the macro's name with its parameter list, if it has one.
    Define {
        head: String,
        body: String,
    },
    Undefine(String),
}

/// An option string that cannot be accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    #[error("unknown build option '{0}'")]
    Unknown(String),
    #[error("build option '{0}' needs a value")]
    MissingValue(String),
    #[error("'{0}' does not name a macro")]
    BadMacroName(String),
    #[error("unsupported language '{0}'; use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0")]
    BadVersion(String),
    #[error("a quotation mark in the build options is never closed")]
    OpenQuote,
    #[error("-enable-link-options needs -create-library")]
    LinkOptionsWithoutLibrary,
}

/// Parsed options. An option that implies others, such as `-cl-fast-relaxed-math`, sets them too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BuildOptions {
    pub macros: Vec<MacroOption>,
    pub include_dirs: Vec<PathBuf>,
    /// `-include`: files read before the source.
    pub forced_includes: Vec<String>,
    /// `-spirv-constant=ID=BITS`: the values of a SPIR-V module's specialization constants.
    pub spirv_constants: BTreeMap<u32, u64>,
    pub language: LanguageVersion,
    pub warnings: Warnings,
    pub single_precision_constant: bool,
    pub correctly_rounded_divide_sqrt: bool,
    pub opt_disable: bool,
    pub unsafe_math: bool,
    pub fast_relaxed_math: bool,
    pub uniform_work_group_size: bool,
    /// `-create-library`, which only [`BuildOptions::parse_link`] accepts.
    pub create_library: bool,
}

/// Options that are accepted and change nothing here.
const IGNORED: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-finite-math-only",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    // The specification has spelled it both ways.
    "-cl-no-signed-zeroes",
    "-cl-no-signed-zeros",
    "-g",
    "-g0",
    "-fuse-native",
    "-fno-builtin",
    "-cl-strict-aliasing",
    "-cl-no-subgroup-ifp",
    "-pedantic",
    "-fno-strict-aliasing",
];

/// Families of other compilers' tuning options, which draw no error so that host programs run unchanged.
const IGNORED_PREFIXES: &[&str] = &[
    "-frontend=",
    "-cl-nv-",
    "-cl-intel-",
    "-cl-amd-",
    "-cl-arm-",
    "-cl-ext=",
    "-fbin-",
    "-fno-bin-",
    "-save-temps",
    "-legacy",
    "-nv-",
    "-O",
    "-W",
];

impl BuildOptions {
    /// Parses the options of a build or a compilation. Quotation marks group words, as in `-I"my dir"`.
    pub fn parse(text: &str) -> Result<Self, OptionError> {
        Self::from_words(split_words(text)?)
    }

    /// Parses options that a shell has already split.
    pub fn from_words(words: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, OptionError> {
        let mut options = Self::default();
        let mut words = words.into_iter().map(Into::into);
        while let Some(word) = words.next() {
            if options.set_flag(&word) {
                continue;
            }
            if let Some(version) = word.strip_prefix("-cl-std=") {
                options.language = parse_version(version)?;
            } else if let Some(setting) = word.strip_prefix("-spirv-constant=") {
                let parsed =
                    setting.split_once('=').and_then(|(id, bits)| id.parse().ok().zip(bits.parse().ok()));
                let (id, bits) = parsed.ok_or(OptionError::MissingValue(word))?;
                options.spirv_constants.insert(id, bits);
            } else if word == "-x" {
                return Err(OptionError::BadVersion(words.next().ok_or(OptionError::MissingValue(word))?));
            } else if let Some(flag) =
                ["-D", "-U", "-I", "-include"].into_iter().find(|f| word.starts_with(f))
            {
                let value = match &word[flag.len()..] {
                    "" => words.next().ok_or(OptionError::MissingValue(word))?,
                    attached => attached.to_owned(),
                };
                options.set_value(flag, value)?;
            } else if !IGNORED.contains(&&*word) && !IGNORED_PREFIXES.iter().any(|p| word.starts_with(p)) {
                return Err(OptionError::Unknown(word));
            }
        }
        Ok(options)
    }

    /// Parses the options of a link. Hosts often repeat their compile options there, so those are allowed.
    pub fn parse_link(text: &str) -> Result<Self, OptionError> {
        let mut words = split_words(text)?;
        let mut take = |flag: &str| words.extract_if(.., |word| word == flag).count() > 0;
        let (create_library, enable_link_options) = (take("-create-library"), take("-enable-link-options"));
        let options = Self { create_library, ..Self::from_words(words)? };
        if enable_link_options && !create_library {
            return Err(OptionError::LinkOptionsWithoutLibrary);
        }
        Ok(options)
    }

    /// What the builtins need to know of these options.
    pub(crate) fn caller(&self) -> clport_builtins::Caller {
        let (relaxed, exact_divide_sqrt) = (self.unsafe_math, self.correctly_rounded_divide_sqrt);
        clport_builtins::Caller::User(clport_builtins::Options { relaxed, exact_divide_sqrt })
    }

    /// Returns whether `word` is an option that takes no value.
    fn set_flag(&mut self, word: &str) -> bool {
        match word {
            "-cl-unsafe-math-optimizations" => self.unsafe_math = true,
            "-cl-fast-relaxed-math" => (self.unsafe_math, self.fast_relaxed_math) = (true, true),
            "-cl-single-precision-constant" => self.single_precision_constant = true,
            "-cl-fp32-correctly-rounded-divide-sqrt" => self.correctly_rounded_divide_sqrt = true,
            "-cl-opt-disable" => self.opt_disable = true,
            "-cl-uniform-work-group-size" => self.uniform_work_group_size = true,
            "-w" => self.warnings = Warnings::Suppress,
            "-Werror" if self.warnings == Warnings::Report => self.warnings = Warnings::Deny,
            _ => return false,
        }
        true
    }

    fn set_value(&mut self, flag: &str, value: String) -> Result<(), OptionError> {
        match flag {
            "-I" => self.include_dirs.push(value.into()),
            "-include" => self.forced_includes.push(value),
            _ if !value.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$') => {
                return Err(OptionError::BadMacroName(value));
            }
            "-U" => self.macros.push(MacroOption::Undefine(value)),
            _ => {
                let (head, body) = value.split_once('=').unwrap_or((&value, "1"));
                self.macros.push(MacroOption::Define { head: head.to_owned(), body: body.to_owned() });
            }
        }
        Ok(())
    }
}

fn parse_version(name: &str) -> Result<LanguageVersion, OptionError> {
    match &*name.to_ascii_uppercase() {
        "CL" | "CL1.0" => Ok(LanguageVersion::Cl10),
        "CL1.1" => Ok(LanguageVersion::Cl11),
        "CL1.2" => Ok(LanguageVersion::Cl12),
        "CL2.0" => Ok(LanguageVersion::Cl20),
        "CL3.0" => Ok(LanguageVersion::Cl30),
        _ => Err(OptionError::BadVersion(name.to_owned())),
    }
}

/// Splits at white space outside quotation marks.
///
/// This is not a shell's rule: a backslash escapes only a quotation mark or a space, so that Windows paths
/// survive, and single quotes group only at the start of a word or path, so that `-DC='a'` defines a character.
fn split_words(text: &str) -> Result<Vec<String>, OptionError> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let starts_value = matches!(word.as_deref(), None | Some("-I" | "-D"));
        match c {
            '\\' => {
                let escaped = chars.next_if(|next| matches!(next, '"' | ' '));
                word.get_or_insert_default().push(escaped.unwrap_or(c));
            }
            _ if quote == Some(c) => quote = None,
            '"' | '\'' if quote.is_none() && (c == '"' || starts_value) => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && (c.is_whitespace() || c == '\0') => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word.filter(|word| !word.is_empty()));
    if quote.is_some() { Err(OptionError::OpenQuote) } else { Ok(words) }
}
