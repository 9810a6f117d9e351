//! clport as an OpenCL platform for the ICD loader.
