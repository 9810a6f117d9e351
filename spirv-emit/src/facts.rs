//! What is known about a launch when a kernel is compiled for it.

/// In bytes. It is short of 2 GiB so that an offset is still a signed 32-bit number without its constant part.
pub const LARGEST_INDEXED_BUFFER: u32 = (1 << 31) - (1 << 22);

/// The default knows nothing, and gives code that serves any launch whose buffers fit a descriptor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaunchFacts {
    /// If `None` and the kernel requires none, specialization constants give it.
    pub group_size: Option<[u32; 3]>,
    /// The global offset is zero, and every group is whole.
    pub plain_grid: bool,
    /// The groups may reach past the global size, and the work-items there do nothing.
    /// Only for a kernel that cannot tell its group size.
    pub trimmed: bool,
    /// In each dimension, the global offset plus the global size is below 2^31.
    pub small_grid: bool,
    /// No access may leave the kernel's own objects, whatever the kernel computes. Descriptors must be robust.
    pub guarded: bool,
    /// One for each argument; missing ones are unknown.
    pub arguments: Vec<ArgumentFacts>,
}

impl LaunchFacts {
    pub(crate) fn argument(&self, index: u16) -> &ArgumentFacts {
        self.arguments.get(usize::from(index)).unwrap_or(&ArgumentFacts::Unknown)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum ArgumentFacts {
    /// A buffer may then be null or overlap any other, and is under 2 GiB and within the descriptor range.
    #[default]
    Unknown,
    /// A null buffer.
    Null,
    /// A buffer that is not null.
    Buffer {
        /// Buffers that overlap share a number; those with different numbers are disjoint.
        overlap_group: u16,
        /// It is past [`LARGEST_INDEXED_BUFFER`] or the descriptor range, so it is reached by its address.
        by_address: bool,
        /// It has at most the target's `uniform_buffer_bytes`.
        fits_uniform: bool,
    },
    /// The size of a `local` argument.
    LocalBytes(u32),
    /// The bytes of a scalar, vector or sampler.
    Value(Box<[u8]>),
}
