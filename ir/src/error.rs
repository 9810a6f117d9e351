//! Why a program cannot be linked or turned into code.

/// Each message names the cause, and the place where there is one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The program breaks a rule of the language.
    #[error("{0}")]
    Invalid(String),
    /// The program is valid, but this device or clport cannot run it.
    #[error("{0}")]
    Unsupported(String),
    /// The program is past one of clport's stated limits.
    #[error("{0}")]
    Limit(String),
    #[error("internal compiler error: {0}")]
    Bug(String),
}
