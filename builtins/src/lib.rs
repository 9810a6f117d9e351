//! OpenCL C's builtin functions: which overloads exist, and how each is computed.
//!
//! # Calling a builtin from a front end
//!
//! 1. When a call names no function of the program and [`is_builtin`] knows the name, describe the
//!    arguments as [`Type`]s and call [`resolve`]. Warn about a [`Leniency`].
//! 2. Convert each argument to its entry of [`Call::params`] as a cast would: a scalar may have to
//!    become a vector, and qualifiers of pointees do not count.
//! 3. Do what [`Call::implementation`] says. The value has the type [`Call::result`].
//!
//! To call a [`Routine`], compile [`Routine::source`] once and keep the function under the routine
//! as its key. The source is one plain function definition that needs no preprocessor and nothing in
//! scope but OpenCL C's types. Compile it with `half` and `double` allowed, with literals of their
//! written type, with every float operation strict, and with `/` as the bare IR operation. Resolve
//! the calls in it with [`Caller::Library`]; none is recursive. A routine may declare `local` variables.
//!
//! In user code, `/` on floats is a call of [`DIVIDE`]. `printf` is variadic, and left to the front
//! end. [`constant`] gives the predefined macros that do not depend on options or the device, and
//! [`enumerator`] the memory orders and scopes.
//!
//! # Adding a builtin
//!
//! Give it a row in `table.rs` and a routine of the same name in any file of `library/`.
//! `template.rs` describes the placeholders that let one routine serve every type and width.

#![forbid(unsafe_code)]

mod constants;
mod image;
mod intrinsic;
mod library;
mod resolve;
mod signature;
mod spelling;
mod table;
mod template;
mod types;

pub use constants::{constant, enumerator};
pub use library::Routine;
pub use resolve::{is_builtin, resolve};
pub use types::Type;

/// The builtin that divides two floats, or two vectors of them, at OpenCL's precision.
pub const DIVIDE: &str = "__divide";

/// The build options that change how builtins are computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `-cl-unsafe-math-optimizations`, which `-cl-fast-relaxed-math` implies.
    pub relaxed: bool,
    /// `-cl-fp32-correctly-rounded-divide-sqrt`
    pub exact_divide_sqrt: bool,
}

/// Whose code a call is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    User(Options),
    /// A [`Routine`], which also sees the library's private routines and the intrinsics.
    Library,
}

/// The overload that a call means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub params: Vec<Type>,
    pub result: Type,
    pub implementation: Implementation,
    /// Why the call is invalid by the letter, if it is.
    pub leniency: Option<Leniency>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implementation {
    /// One call, with the parameter and result types of the [`Call`].
    Whole(Callee),
    /// One call on scalars for each lane of the result. Lane `i` gets lane `i` of each vector, each
    /// scalar as it is, and each pointer advanced by `i` elements.
    PerLane(Callee),
    /// The bytes of the one argument, as the result's type.
    Reinterpret,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Routine(Routine),
    /// One instruction, whose arguments and results are the lanes of the call's.
    Op(clport_ir::Op),
}

/// A fault that vendors' compilers let through. It displays as the text of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Leniency {
    #[error("the call is ambiguous; its arguments were converted to their common type")]
    Ambiguous,
    #[error("a pointer argument points to another type than the builtin expects")]
    PointerMismatch,
    #[error("the argument has 64 bits; only the lower 32 are used, as where size_t has 32")]
    NarrowedSize,
}

/// Why a call means no builtin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("there is no builtin named `{0}`")]
    Unknown(String),
    #[error("`{name}` takes {expected} argument(s), not {given}")]
    ArgumentCount { name: String, expected: usize, given: usize },
    #[error("no overload of `{name}` takes ({arguments})")]
    NoOverload { name: String, arguments: String },
    #[error("the call of `{name}` with ({arguments}) is ambiguous; cast the arguments to one type")]
    Ambiguous { name: String, arguments: String },
    #[error("`{name}` needs an argument of {bytes} bytes, not `{argument}`")]
    Size { name: String, bytes: u32, argument: Type },
}
