// 3 x 3 filters on RGBA bytes, with the edges repeated.

uchar4 pixel(__global const uchar4 *in, int x, int y, int width, int height)
{
    return in[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

#define AT(dx, dy) convert_float4(pixel(in, x + (dx), y + (dy), width, height))

__kernel void sobel(__global const uchar4 *in, __global uchar4 *out, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    float4 gx = AT(1, -1) + 2.0f * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2.0f * AT(-1, 0) - AT(-1, 1);
    float4 gy = AT(-1, 1) + 2.0f * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2.0f * AT(0, -1) - AT(1, -1);
    out[y * width + x] = convert_uchar4_sat(hypot(gx, gy) / 2.0f);
}

__kernel void median(__global const uchar4 *in, __global uchar4 *out, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    uchar4 window[9];
    for (int i = 0; i < 9; i++)
        window[i] = pixel(in, x + i % 3 - 1, y + i / 3 - 1, width, height);

    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            uchar4 smaller = min(window[i], window[j]);
            window[j] = max(window[i], window[j]);
            window[i] = smaller;
        }
    }
    out[y * width + x] = window[4];
}
