//! Tables between OpenCL's constants and the library's enums, read in both directions.

use opencl_sys::cl_uint;

pub struct Names<T: 'static>(pub &'static [(cl_uint, T)]);

impl<T: Copy + PartialEq> Names<T> {
    pub fn value(&self, name: cl_uint) -> Option<T> {
        self.0.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The value must have come from this table.
    pub fn name(&self, value: T) -> cl_uint {
        self.0.iter().find(|entry| entry.1 == value).expect("the value came from this table").0
    }
}
