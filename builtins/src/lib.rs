//! The signatures of OpenCL C's builtins, and their library.
