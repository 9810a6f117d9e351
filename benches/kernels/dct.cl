// The 8 x 8 cosine transform of each block of a picture, as two matrix products.

__kernel void dct8x8(__global const float *in, __global float *out, __global const float *basis,
                     __local float *rows, uint width, uint side)
{
    uint i = get_local_id(0), j = get_local_id(1);
    uint corner = get_group_id(1) * side * width + get_group_id(0) * side;

    float sum = 0.0f;
    for (uint k = 0; k < side; k++)
        sum += basis[i * side + k] * in[corner + j * width + k];
    rows[j * side + i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    sum = 0.0f;
    for (uint k = 0; k < side; k++)
        sum += basis[j * side + k] * rows[k * side + i];
    out[corner + j * width + i] = sum;
}
