// A fixed-point filter over four channels of 16-bit samples.

__kernel void fir(__global const short4 *in, __constant short *taps, __global short4 *out, int tap_count)
{
    int i = get_global_id(0);
    int4 sum = 0;
    for (int t = 0; t < tap_count; t++)
        sum += convert_int4(in[i + t]) * (int)taps[t];
    out[i] = convert_short4_sat(sum >> 12);
}
