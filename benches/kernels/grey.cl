// Packed RGB bytes to luma, byte by byte.

__kernel void to_grey(__global const uchar *rgb, __global uchar *grey)
{
    size_t i = get_global_id(0);
    grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
}
