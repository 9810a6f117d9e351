// Gravity between all pairs in double precision. A body is its position, with its mass in w.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define TILE 128

__kernel void accelerations(__global const double4 *bodies, __global double4 *out, int count, double softening2)
{
    __local double4 tile[TILE];
    int lane = get_local_id(0);
    double4 body = bodies[get_global_id(0)];
    double4 acceleration = (double4)(0.0);

    for (int start = 0; start < count; start += TILE) {
        tile[lane] = bodies[start + lane];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < TILE; j++) {
            double dx = tile[j].x - body.x;
            double dy = tile[j].y - body.y;
            double dz = tile[j].z - body.z;
            double inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening2);
            double strength = tile[j].w * inverse * inverse * inverse;
            acceleration.x += dx * strength;
            acceleration.y += dy * strength;
            acceleration.z += dz * strength;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = acceleration;
}
