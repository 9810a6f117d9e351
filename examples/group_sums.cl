// Each group adds up its share of x, with weights from a table.

constant float weights[4] = {1, 2, 3, 4};

kernel void group_sums(global const float *x, global float *sums, float scale, local float *partial)
{
    size_t lane = get_local_id(0);
    partial[lane] = x[get_global_id(0)] * weights[lane % 4];
    for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < stride)
            partial[lane] += partial[lane + stride];
    }
    if (lane == 0)
        sums[get_group_id(0)] = scale * partial[0];
}
