// Applies SHA-1's compression function to a 16-word block a number of times, feeding the digest back.

void compress(uint *state, const uint *block)
{
    uint w[80];
    for (int t = 0; t < 16; t++)
        w[t] = block[t];
    for (int t = 16; t < 80; t++)
        w[t] = rotate(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1u);

    uint a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
#pragma unroll
    for (int t = 0; t < 80; t++) {
        uint f;
        if (t < 20)
            f = bitselect(d, c, b) + 0x5a827999u;
        else if (t < 40)
            f = (b ^ c ^ d) + 0x6ed9eba1u;
        else if (t < 60)
            f = ((b & c) | (d & (b | c))) + 0x8f1bbcdcu;
        else
            f = (b ^ c ^ d) + 0xca62c1d6u;
        uint next = rotate(a, 5u) + f + e + w[t];
        e = d;
        d = c;
        c = rotate(b, 30u);
        b = a;
        a = next;
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
}

__kernel void sha1_chain(__global const uint *blocks, __global uint *digests, int rounds)
{
    size_t me = get_global_id(0);
    uint block[16];
    uint state[5] = {0x67452301u, 0xefcdab89u, 0x98badcfeu, 0x10325476u, 0xc3d2e1f0u};
    for (int i = 0; i < 16; i++)
        block[i] = blocks[me * 16 + i];
    for (int round = 0; round < rounds; round++) {
        compress(state, block);
        for (int i = 0; i < 5; i++)
            block[i] ^= state[i];
    }
    digests[me] = state[0] ^ state[1] ^ state[2] ^ state[3] ^ state[4];
}
