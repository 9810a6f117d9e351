// Gravity between all pairs, with each coordinate in an array of its own and eight sources at a time.

float total(float8 v)
{
    float4 halves = v.lo + v.hi;
    return (halves.x + halves.y) + (halves.z + halves.w);
}

__kernel void accelerations(__global const float8 *restrict x, __global const float8 *restrict y,
                            __global const float8 *restrict z, __global const float8 *restrict mass,
                            __global float4 *restrict out, int count, float softening2)
{
    size_t me = get_global_id(0);
    float8 px = ((__global const float *)x)[me];
    float8 py = ((__global const float *)y)[me];
    float8 pz = ((__global const float *)z)[me];
    float8 ax = 0.0f, ay = 0.0f, az = 0.0f;

    for (int j = 0; j < count / 8; j++) {
        float8 dx = x[j] - px;
        float8 dy = y[j] - py;
        float8 dz = z[j] - pz;
        float8 inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening2);
        float8 strength = mass[j] * inverse * inverse * inverse;
        ax += dx * strength;
        ay += dy * strength;
        az += dz * strength;
    }
    out[me] = (float4)(total(ax), total(ay), total(az), 0.0f);
}
