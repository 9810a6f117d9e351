// An exclusive prefix sum: scan each block of four values a work-item, scan the blocks' totals, add them back.

uint scan_group(uint value, __local uint *scratch)
{
    uint size = get_local_size(0);
    uint at = get_local_id(0);
    scratch[at] = 0;
    at += size;
    scratch[at] = value;
    for (uint offset = 1; offset < size; offset <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint sum = scratch[at] + scratch[at - offset];
        barrier(CLK_LOCAL_MEM_FENCE);
        scratch[at] = sum;
    }
    return scratch[at] - value;
}

__kernel void scan_blocks(__global const uint4 *in, __global uint4 *out, __global uint *totals,
                          __local uint *scratch)
{
    uint4 v = in[get_global_id(0)];
    uint4 before = (uint4)(0, v.x, v.x + v.y, v.x + v.y + v.z);
    before += scan_group(before.w + v.w, scratch);
    out[get_global_id(0)] = before;
    if (get_local_id(0) == get_local_size(0) - 1)
        totals[get_group_id(0)] = before.w + v.w;
}

__kernel void add_offsets(__global uint4 *data, __global const uint *offsets)
{
    data[get_global_id(0)] += offsets[get_group_id(0)];
}
