//! `cl_mem_flags`: which combinations are valid, what they allow, and what a part inherits.

use std::ffi::c_void;

use clport::Access;
use opencl_sys::*;

use crate::abi::FromC;
use crate::error::{Result, require};

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_MEMORY: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A valid combination.
#[derive(Clone, Copy)]
pub struct Flags(cl_mem_flags);

impl FromC<cl_mem_flags> for Flags {
    unsafe fn from_c(bits: cl_mem_flags) -> Result<Self> {
        Self::new(bits)
    }
}

impl Flags {
    pub fn new(bits: cl_mem_flags) -> Result<Self> {
        let valid = bits & !(KERNEL_ACCESS | HOST_ACCESS | HOST_MEMORY) == 0
            && (bits & KERNEL_ACCESS).count_ones() <= 1
            && (bits & HOST_ACCESS).count_ones() <= 1
            && (bits & CL_MEM_USE_HOST_PTR == 0 || bits & HOST_MEMORY == CL_MEM_USE_HOST_PTR);
        require(valid, CL_INVALID_VALUE)?;
        Ok(Self(bits))
    }

    pub fn bits(self) -> cl_mem_flags {
        self.0
    }

    pub fn has(self, any_of: cl_mem_flags) -> bool {
        self.0 & any_of != 0
    }

    /// The host must give a pointer if, and only if, the flags use one.
    pub(super) fn check_host_pointer(self, host: *mut c_void) -> Result<()> {
        require(self.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != host.is_null(), CL_INVALID_HOST_PTR)
    }

    pub(super) fn check_host_access(self, access: Access) -> Result<()> {
        let forbidding = match access {
            Access::Read => HOST_ACCESS & !CL_MEM_HOST_READ_ONLY,
            Access::Write => HOST_ACCESS & !CL_MEM_HOST_WRITE_ONLY,
            Access::ReadWrite => HOST_ACCESS,
        };
        require(!self.has(forbidding), CL_INVALID_OPERATION)
    }

    /// The flags of a sub-buffer or buffer image that asks for these. It may narrow its parent's access.
    pub(super) fn inheriting(self, parent: Self) -> Result<Self> {
        require(!self.has(HOST_MEMORY), CL_INVALID_VALUE)?;
        let mut bits = parent.0 & HOST_MEMORY;
        for (group, widest, narrowest) in
            [(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0), (HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)]
        {
            let (own, inherited) = (self.0 & group, parent.0 & group);
            require(
                [0, inherited, narrowest].contains(&own) || [0, widest].contains(&inherited),
                CL_INVALID_VALUE,
            )?;
            bits |= if own == 0 { inherited } else { own };
        }
        Ok(Self(bits))
    }
}
