// Sums plane waves at each voxel, as MRI reconstruction from scattered samples does.

typedef struct {
    float kx, ky, kz, weight;
} Sample;

__kernel void plane_waves(__global const float4 *voxels, __constant Sample *samples, int count,
                          __global float2 *out)
{
    float4 p = voxels[get_global_id(0)];
    float real = 0.0f, imaginary = 0.0f;
    for (int k = 0; k < count; k++) {
        float phase = 2.0f * M_PI_F * (samples[k].kx * p.x + samples[k].ky * p.y + samples[k].kz * p.z);
        real += samples[k].weight * cos(phase);
        imaginary += samples[k].weight * sin(phase);
    }
    out[get_global_id(0)] = (float2)(real, imaginary);
}
