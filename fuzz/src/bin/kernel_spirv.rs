#![cfg_attr(fuzzing, no_main)]

clport_fuzz::target!(clport_fuzz::kernel_spirv, clport_fuzz::mutate::spirv);
