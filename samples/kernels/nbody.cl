// One step of gravity between all pairs of bodies. A body is its position, with its mass in w.
// The number of bodies is a multiple of the group size; tile holds one body for each work-item.

float3 pull(float4 from, float4 on, float softening2)
{
    float3 r = from.xyz - on.xyz;
    float inverse = rsqrt(r.x * r.x + r.y * r.y + r.z * r.z + softening2);
    return r * (from.w * inverse * inverse * inverse);
}

__kernel void nbody_step(__global const float4 *bodies, __global const float4 *velocities,
                         __global float4 *new_bodies, __global float4 *new_velocities,
                         int count, float dt, float softening2, __local float4 *tile)
{
    int me = get_global_id(0);
    int lane = get_local_id(0);
    int tile_size = get_local_size(0);
    float4 body = bodies[me];
    float3 acceleration = 0.0f;

    for (int start = 0; start < count; start += tile_size) {
        tile[lane] = bodies[start + lane];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < tile_size; j++)
            acceleration += pull(tile[j], body, softening2);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    float4 velocity = velocities[me];
    velocity.xyz += acceleration * dt;
    body.xyz += velocity.xyz * dt;
    new_bodies[me] = body;
    new_velocities[me] = velocity;
}
