// One radix-2 pass of Stockham's FFT over a batch of signals. span doubles from 1 to n / 2.

__kernel void fft_pass(__global const float2 *in, __global float2 *out, int n, int span)
{
    int i = get_global_id(0);
    in += get_global_id(1) * n;
    out += get_global_id(1) * n;
    int k = i & (span - 1);

    float cosine;
    float sine = sincos(-M_PI_F * k / span, &cosine);
    float2 a = in[i];
    float2 b = in[i + n / 2];
    b = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
    out[2 * i - k] = a + b;
    out[2 * i - k + span] = a - b;
}
