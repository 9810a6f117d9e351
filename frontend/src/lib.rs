//! OpenCL C to clport's IR.
