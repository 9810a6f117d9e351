#![cfg_attr(fuzzing, no_main)]

clport_fuzz::target!(clport_fuzz::c, clport_fuzz::mutate::text);
