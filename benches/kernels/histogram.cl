// Counts bytes in local memory, then adds each group's counts to the result.

#define BINS 256

__kernel void histogram(__global const uchar4 *data, uint count, __global uint *bins)
{
    __local uint mine[BINS];
    for (uint i = get_local_id(0); i < BINS; i += get_local_size(0))
        mine[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        uchar4 bytes = data[i];
        atomic_inc(&mine[bytes.x]);
        atomic_inc(&mine[bytes.y]);
        atomic_inc(&mine[bytes.z]);
        atomic_inc(&mine[bytes.w]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_local_id(0); i < BINS; i += get_local_size(0))
        atomic_add(&bins[i], mine[i]);
}
