// Modular powers by repeated squaring, with 64-bit products.

__kernel void modpow(__global const uint2 *pairs, __global uint *powers, uint modulus)
{
    uint2 pair = pairs[get_global_id(0)];
    ulong base = pair.x, result = 1;
    for (uint exponent = pair.y; exponent != 0; exponent >>= 1) {
        if (exponent & 1)
            result = result * base % modulus;
        base = base * base % modulus;
    }
    powers[get_global_id(0)] = result;
}
