//! The sizes past which input is refused. `docs/language.md` states them.

/// Bytes of source, each inclusion of a file counted again; also bytes of preprocessed tokens.
pub const SOURCE_BYTES: usize = 256 << 20;
/// Tokens that leave the preprocessor; also those of one macro call, in its arguments or its expansion.
pub const TOKENS: usize = 1 << 24;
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
/// Values that a program's `case A ... B` and `[A ... B]` ranges cover together.
pub const RANGE_VALUES: u64 = 1 << 20;
/// Bytes of the checked program's tree.
pub const TREE_BYTES: usize = 2 << 30;
/// IR instructions, before any inlining.
pub const INSTRUCTIONS: usize = 1 << 23;
/// Functions of one name.
pub const OVERLOADS: usize = 1024;
pub const ERRORS: usize = 50;
pub const WARNINGS: usize = 100;
