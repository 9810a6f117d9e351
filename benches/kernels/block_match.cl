// Motion search: for each 8 x 8 block, the sum of absolute differences at each of 8 x 8 displacements.
// The reference frame is 8 pixels wider and taller than the current one.

__kernel void block_sad(__global const uchar *current, __global const uchar *reference, __global uint *sads,
                        int width)
{
    int block = get_group_id(0);
    int x = block % (width / 8) * 8;
    int y = block / (width / 8) * 8;
    int dx = get_local_id(0) % 8;
    int dy = get_local_id(0) / 8;
    ushort8 sum = 0;
    for (int row = 0; row < 8; row++) {
        uchar8 a = vload8(0, current + (y + row) * width + x);
        uchar8 b = vload8(0, reference + (y + dy + row) * (width + 8) + x + dx);
        sum += convert_ushort8(abs_diff(a, b));
    }
    sads[get_global_id(0)] = sum.s0 + sum.s1 + sum.s2 + sum.s3 + sum.s4 + sum.s5 + sum.s6 + sum.s7;
}
