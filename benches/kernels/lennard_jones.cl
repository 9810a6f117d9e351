// Lennard-Jones forces from lists of neighbours, which are stored neighbour by neighbour.

__kernel void forces(__global const float4 *positions, __global const int *neighbours, __global float4 *out,
                     int neighbour_count, float cutoff2)
{
    uint me = get_global_id(0);
    float4 here = positions[me];
    float4 force = 0.0f;
    for (int j = 0; j < neighbour_count; j++) {
        float4 d = here - positions[neighbours[j * get_global_size(0) + me]];
        float r2 = d.x * d.x + d.y * d.y + d.z * d.z;
        if (r2 < cutoff2) {
            float inverse2 = 1.0f / r2;
            float inverse6 = inverse2 * inverse2 * inverse2;
            force += d * (inverse2 * inverse6 * (48.0f * inverse6 - 24.0f));
        }
    }
    out[me] = force;
}
