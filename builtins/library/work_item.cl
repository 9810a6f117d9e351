// Work-item functions. Past the third dimension, sizes are 1 and everything else is 0.

size_t __axis(uint d, size_t x, size_t y, size_t z, size_t beyond) {
    size_t upper = d == 2 ? z : beyond;
    size_t lower = d == 0 ? x : y;
    return d < 2 ? lower : upper;
}

uint get_work_dim(void) { return __dimensions_0(); }
size_t get_global_id(uint d) { return __axis(d, __global_id_0(), __global_id_1(), __global_id_2(), 0); }
size_t get_local_id(uint d) { return __axis(d, __local_id_0(), __local_id_1(), __local_id_2(), 0); }
size_t get_group_id(uint d) { return __axis(d, __group_id_0(), __group_id_1(), __group_id_2(), 0); }
size_t get_global_size(uint d) { return __axis(d, __global_size_0(), __global_size_1(), __global_size_2(), 1); }
size_t get_local_size(uint d) { return __axis(d, __local_size_0(), __local_size_1(), __local_size_2(), 1); }
size_t get_num_groups(uint d) { return __axis(d, __group_count_0(), __group_count_1(), __group_count_2(), 1); }

size_t get_enqueued_local_size(uint d) {
    return __axis(d, __enqueued_local_size_0(), __enqueued_local_size_1(), __enqueued_local_size_2(), 1);
}

size_t get_global_offset(uint d) {
    return __axis(d, __global_offset_0(), __global_offset_1(), __global_offset_2(), 0);
}

size_t get_local_linear_id(void) {
    return (__local_id_2() * __local_size_1() + __local_id_1()) * __local_size_0() + __local_id_0();
}

size_t get_global_linear_id(void) {
    size_t plane = __global_id_2() - __global_offset_2();
    size_t row = plane * __global_size_1() + __global_id_1() - __global_offset_1();
    return row * __global_size_0() + __global_id_0() - __global_offset_0();
}
