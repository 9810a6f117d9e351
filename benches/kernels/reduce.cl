// Each group sums its share of a dot product. REAL is float or double.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

__kernel void partial_dots(__global const REAL *x, __global const REAL *y, __global REAL *sums, unsigned int n,
                           __local REAL *scratch)
{
    unsigned int lane = get_local_id(0);
    REAL sum = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        sum += x[i] * y[i];
    scratch[lane] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (unsigned int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
        if (lane < stride)
            scratch[lane] += scratch[lane + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0)
        sums[get_group_id(0)] = scratch[0];
}
