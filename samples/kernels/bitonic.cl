// Bitonic sort. Strides that fit in a group's block of keys run in local memory, the others one a launch.

#define BLOCK 512

__kernel void merge_global(__global uint *keys, uint size, uint stride)
{
    uint pair = get_global_id(0);
    uint low = 2 * pair - pair % stride;
    uint a = keys[low], b = keys[low + stride];
    bool ascending = (low & size) == 0;
    if ((a > b) == ascending) {
        keys[low] = b;
        keys[low + stride] = a;
    }
}

__kernel void merge_local(__global uint *keys, uint first_size, uint last_size)
{
    __local uint block[BLOCK];
    uint lane = get_local_id(0);
    uint base = get_group_id(0) * BLOCK;
    block[lane] = keys[base + lane];
    block[lane + BLOCK / 2] = keys[base + lane + BLOCK / 2];

    for (uint size = first_size; size <= last_size; size <<= 1) {
        for (uint stride = min(size / 2, (uint)(BLOCK / 2)); stride > 0; stride >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint low = 2 * lane - (lane & (stride - 1));
            uint a = block[low], b = block[low + stride];
            if ((a > b) == (((base + low) & size) == 0)) {
                block[low] = b;
                block[low + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    keys[base + lane] = block[lane];
    keys[base + lane + BLOCK / 2] = block[lane + BLOCK / 2];
}
