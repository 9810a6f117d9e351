// Rounds of SipHash's permutation: 64-bit additions, rotations and exclusive ors.

#define ROTATE(x, n) (((x) << (n)) | ((x) >> (64 - (n))))

__kernel void sip_rounds(__global const ulong4 *states, __global ulong *hashes, int rounds)
{
    ulong4 v = states[get_global_id(0)];
    for (int round = 0; round < rounds; round++) {
        v.x += v.y; v.y = ROTATE(v.y, 13) ^ v.x; v.x = ROTATE(v.x, 32);
        v.z += v.w; v.w = ROTATE(v.w, 16) ^ v.z;
        v.x += v.w; v.w = ROTATE(v.w, 21) ^ v.x;
        v.z += v.y; v.y = ROTATE(v.y, 17) ^ v.z; v.z = ROTATE(v.z, 32);
    }
    hashes[get_global_id(0)] = v.x ^ v.y ^ v.z ^ v.w;
}
