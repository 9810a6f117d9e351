//! Programs from Kernel SPIR-V. The library takes a module as a source, and its constants as build options.

use std::collections::BTreeMap;

use opencl_sys::*;
use parking_lot::Mutex;

use super::{Origin, Program};
use crate::abi::{Bytes, Handle, Shared};
use crate::context::Context;
use crate::error::{Code, Result, require};

/// The minor numbers of the versions 1.x that are accepted.
pub const MINOR_VERSIONS: [u32; 3] = [0, 1, 2];

pub(super) struct Module {
    pub bytes: Vec<u8>,
    /// The size of each specialization constant, by its id.
    sizes: BTreeMap<u32, u32>,
    values: Mutex<BTreeMap<u32, u64>>,
}

impl Module {
    /// The options that give the constants their values, each after a space.
    pub fn options(&self) -> String {
        self.values.lock().iter().map(|(id, bits)| format!(" -spirv-constant={id}={bits}")).collect()
    }
}

pub fn create(context: &Handle<Context>, Bytes(bytes): Bytes) -> Result<Shared<Program>> {
    let sizes = clport::specialization_constants(bytes).map_err(clport::Error::Binary);
    let sizes = context.report(sizes).map_err(|_| Code(CL_INVALID_VALUE))?;
    let module = Module { bytes: bytes.to_vec(), sizes, values: Mutex::default() };
    Ok(Program::new(context, Origin::Il(module), context.devices.clone()))
}

pub fn set_constant(program: &Handle<Program>, id: cl_uint, Bytes(value): Bytes) -> Result<()> {
    let Origin::Il(module) = &program.origin else { return Err(Code(CL_INVALID_PROGRAM)) };
    let size = *module.sizes.get(&id).ok_or(Code(CL_INVALID_SPEC_ID))?;
    require(value.len() == size as usize, CL_INVALID_VALUE)?;
    module.values.lock().insert(id, value.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    Ok(())
}
