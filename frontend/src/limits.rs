//! The sizes past which input is refused. `docs/language.md` states them.

/// Bytes of source, each inclusion of a file counted again.
pub const SOURCE_BYTES: usize = 256 << 20;
/// Tokens that leave the preprocessor.
pub const TOKENS: usize = 1 << 25;
/// Tokens that macro expansion may copy, and bytes that `#` and `##` may make.
pub const MACRO_WORK: usize = 1 << 27;
pub const INCLUDE_DEPTH: usize = 200;
/// Inclusions, which cost time even when the files are empty.
pub const INCLUSIONS: usize = 100_000;
/// Nesting of brackets, statements, declarators, types and macro arguments.
pub const NESTING: u32 = 4096;
/// Depth of an expression's tree, which grows with each term of a long sum.
pub const EXPRESSION_DEPTH: u32 = 20_000;
/// Bytes in one type.
pub const TYPE_BYTES: u64 = (1 << 31) - 1;
/// Bytes in all of a program's constant and program-scope variables.
pub const STATIC_BYTES: u64 = 256 << 20;
/// Values that one `case A ... B` or `[A ... B]` may cover.
pub const RANGE: u64 = 1 << 16;
pub const ERRORS: usize = 50;
pub const WARNINGS: usize = 100;
