// Rotates an image about its centre through a filtering sampler.

__constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void rotate_image(__read_only image2d_t in, __global float4 *out, float cosine, float sine)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    float2 centre = convert_float2(get_image_dim(in)) * 0.5f;
    float2 p = (float2)(x, y) - centre;
    float2 from = (float2)(p.x * cosine - p.y * sine, p.x * sine + p.y * cosine) + centre;
    out[y * get_global_size(0) + x] = read_imagef(in, smooth, from);
}
