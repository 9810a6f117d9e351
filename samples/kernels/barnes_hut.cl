// Gravity by Barnes and Hut's method: a cell that looks small from here pulls as one body.
//
// The octree is threaded. Its first nodes are the bodies and the rest are cells, with half their edge in w.
// more[] leads into a cell and next[] past a node. masses[] has each node's centre of mass, and its mass in w.

__kernel void accelerations(__global const float4 *nodes, __global const float4 *masses,
                            __global const int *next, __global const int *more,
                            int bodies, int root, float angle, float softening2, __global float4 *out)
{
    float3 here = masses[get_global_id(0)].xyz;
    float3 acceleration = 0.0f;

    int node = root;
    while (node >= 0) {
        float4 mass = masses[node];
        float3 r = mass.xyz - here;
        float distance2 = dot(r, r);
        float edge = 2.0f * nodes[node].w;
        if (node >= bodies && edge * edge > angle * angle * distance2) {
            node = more[node];
        } else {
            float inverse = rsqrt(distance2 + softening2);
            acceleration += r * (mass.w * inverse * inverse * inverse);
            node = next[node];
        }
    }
    out[get_global_id(0)] = (float4)(acceleration, 0.0f);
}
