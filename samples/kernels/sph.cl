// The neighbour search and density sum of smoothed particle hydrodynamics.
//
// The octree is threaded, so walking it needs no stack. Its first nodes are the particles and the rest
// are cells, with half their edge in w. more[] leads into a cell and next[] past a node; -1 ends the walk.

#define MAX_NEIGHBOURS 128

float cubic_spline(float q)
{
    float rest = 1.0f - q;
    return q < 0.5f ? 1.0f - 6.0f * q * q * rest : 2.0f * rest * rest * rest;
}

__kernel void density(__global const float4 *nodes, __global const int *next, __global const int *more,
                      int particles, int root, float radius,
                      __global int *neighbour_counts, __global float *densities)
{
    int me = get_global_id(0);
    if (me >= particles)
        return;
    float4 here = nodes[me];
    int neighbours[MAX_NEIGHBOURS];
    int found = 0;

    int node = root;
    while (node >= 0) {
        float4 there = nodes[node];
        float dx = there.x - here.x;
        float dy = there.y - here.y;
        float dz = there.z - here.z;
        if (node < particles) {
            if (dx * dx + dy * dy + dz * dz < radius * radius && found < MAX_NEIGHBOURS)
                neighbours[found++] = node;
            node = next[node];
        } else {
            float reach = there.w + radius;
            node = fabs(dx) < reach && fabs(dy) < reach && fabs(dz) < reach ? more[node] : next[node];
        }
    }

    float sum = 0.0f;
    for (int i = 0; i < found; i++) {
        float4 other = nodes[neighbours[i]];
        float4 d = other - here;
        sum += other.w * cubic_spline(sqrt(d.x * d.x + d.y * d.y + d.z * d.z) / radius);
    }
    neighbour_counts[me] = found;
    densities[me] = sum * 8.0f / (M_PI_F * radius * radius * radius);
}
