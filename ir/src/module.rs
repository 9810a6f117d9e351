//! A translation unit or a linked program.

use cranelift_entity::PrimaryMap;

use crate::{Function, FunctionId, GlobalId, KernelSignature, Space};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub kernels: Vec<Kernel>,
    /// The names that [`Location::file`] counts.
    pub files: Vec<String>,
    /// From `-cl-opt-disable`: loops, private memory and accesses stay as they were written.
    pub unoptimized: bool,
    /// Accesses will be checked against their objects' bounds, so none that is outside may be optimized away.
    pub checked: bool,
}

impl Module {
    /// `file:line:column`, for a message.
    pub fn place(&self, location: Location) -> String {
        match self.files.get(usize::from(location.file)) {
            Some(file) if location.line > 0 => format!("{file}:{}:{}", location.line, location.column),
            _ => "<unknown place>".to_owned(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its parameters follow the signature's arguments by the calling convention.
    pub function: FunctionId,
    pub signature: KernelSignature,
}

/// A place in the source. Line 0 means none: library code has none, and takes its caller's when it is inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u16,
    pub file: u16,
}

/// How a function or variable meets those of the same name in other modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    /// It does not; the name need not be unique.
    #[default]
    Internal,
    /// At most one module defines it.
    External,
    /// Any one definition serves, and an `External` one wins.
    Weak,
}

/// A variable in the constant, global or local space. String literals and samplers' tables are constant ones.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub space: Space,
    pub bytes: u32,
    pub align: u32,
    pub linkage: Linkage,
    pub location: Location,
    /// `None` for an `extern` declaration. A local variable has an empty initializer.
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug, Default)]
pub struct Initializer {
    /// The leading bytes, little-endian; the rest are zero.
    pub bytes: Vec<u8>,
    pub pointers: Vec<StoredPointer>,
}

/// Eight bytes at `offset` in an initializer that hold the address `addend` bytes into `target`.
#[derive(Clone, Copy, Debug)]
pub struct StoredPointer {
    pub offset: u32,
    pub target: GlobalId,
    pub addend: i64,
}
