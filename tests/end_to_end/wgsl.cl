// What WGSL lacks and the export builds from 32-bit words. Each kernel must give the bits that its SPIR-V gives.

#define KERNEL(name) kernel void name(global const ulong2 *inputs, global ulong *results)
#define OPERANDS(T) T x = inputs[get_global_id(0)].x, y = inputs[get_global_id(0)].y; \
    u##T ux = x, uy = y; \
    global ulong *out = results + 32 * get_global_id(0)

KERNEL(wide)
{
    OPERANDS(long);
    long divisor = y == 0 || y == -1 ? 3 : y;
    *out++ = ux + uy, *out++ = ux - uy, *out++ = ux * uy, *out++ = ~ux & uy ^ (ux | 5);
    *out++ = ux << uy, *out++ = ux >> uy, *out++ = x >> y, *out++ = rotate(ux, 13ul);
    *out++ = x / divisor, *out++ = x % divisor, *out++ = ux / divisor, *out++ = ux % divisor;
    *out++ = x / 1000, *out++ = ux % 10000000019ul;
    *out++ = mul_hi(x, y), *out++ = mul_hi(ux, uy), *out++ = mul_hi((int)x, (int)y), *out++ = mul_hi((uint)x, (uint)y);
    *out++ = min(x, y), *out++ = max(ux, uy), *out++ = clz(ux), *out++ = popcount(ux), *out++ = add_sat(x, y);
    *out++ = (x < y) | (x <= y) << 1 | (ux < uy) << 2 | (ux <= uy) << 3 | (x == y) << 4 | (x != y) << 5;
    *out++ = as_uint((float)x), *out++ = as_uint((float)ux);
    *out++ = (long)(float)(x / 2), *out++ = (ulong)((float)ux * 0.75f);
    *out++ = (int)x >> (int)y, *out++ = (int)x / ((int)y / 4 * 2 | 3 & ~1), *out++ = min((int)x, (int)y);
    switch (ux & 0x100000003) {
    case 1: *out = 7; break;
    case 0x100000001: *out = 8; break;
    case 2: *out = out - results;
    }
}

#define NARROW(T) { \
    OPERANDS(T); \
    T##4 v = (T##4)(x, y, x ^ y, 77), w = v.wzyx | (T)2 & (T)~1; \
    T##4 all[] = {v + w, v * w, v >> w, v << w, max(v, w), v < w, mul_hi(v, w), clz(v), ~v, sub_sat(v, w), v / (T)3}; \
    for (int i = 0; i < 11; i++) \
        for (int lane = 0; lane < 4; lane++) \
            ((global T *)(out + 16 * (sizeof(T) - 1)))[4 * i + lane] = ((T *)&all[i])[lane]; \
    out[14 + sizeof(T)] += (long)x * uy + (int)(float)x; \
}

KERNEL(narrow)
{
    NARROW(char)
    NARROW(short)
}

KERNEL(floats)
{
    OPERANDS(int);
    float a = x * 0x1p-20f, b = (uy | 1) * 0x1p-28f;
    float all[] = {
        a / b, sqrt(b), fma(a, b, a), sin(a * 1e20f), exp(b), log(b), pow(b, 0.3f), fmod(a, b), rint(a), fmin(a, b),
        (a + 0x1p24f) - 0x1p24f, x & 1 ? INFINITY : -0.0f, vload_half(0, (global const half *)(inputs + get_global_id(0))) > 1,
    };
    for (int i = 0; i < 13; i++)
        out[i] = as_uint(all[i]);
    out[13] = (int)a;
    vstore_half(a, 0, (global half *)(out + 14));
}

KERNEL(contended)
{
    OPERANDS(int);
    local int least;
    local uchar bytes[64];
    if (get_local_id(0) == 0)
        least = INT_MAX;
    bytes[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(&least, x);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[20] = least, out[21] = bytes[63 - get_local_id(0)];

    volatile global int *shared = (global int *)results;
    atomic_max(shared, x), atomic_min(shared + 1, x), atomic_max((volatile global uint *)shared + 2, ux);
    atomic_add(shared + 3, x), atomic_xor(shared + 4, y);
    for (int seen = shared[5], found; (found = atomic_cmpxchg(shared + 5, seen, as_int(as_float(seen) + 1))) != seen;)
        seen = found;
    ((global uchar *)(results + 4))[get_global_id(0) % 64] = get_global_id(0) % 64 + 1;
}
