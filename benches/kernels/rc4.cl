// RC4's key schedule and first four bytes of key stream, as a key search computes them.

void swap(uchar *a, uchar *b)
{
    uchar t = *a;
    *a = *b;
    *b = t;
}

__kernel void rc4(__global const uint2 *keys, __global uint *streams)
{
    uint2 words = keys[get_global_id(0)];
    const uchar *key = (const uchar *)&words;
    uchar s[256];
    for (int i = 0; i < 256; i++)
        s[i] = i;
    uchar j = 0;
    for (int i = 0; i < 256; i++) {
        j += s[i] + key[i % 8];
        swap(&s[i], &s[j]);
    }

    uint stream = 0;
    j = 0;
    for (int i = 1; i <= 4; i++) {
        j += s[i];
        swap(&s[i], &s[j]);
        stream = stream << 8 | s[(uchar)(s[i] + s[j])];
    }
    streams[get_global_id(0)] = stream;
}
