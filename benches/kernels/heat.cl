// One explicit step of heat flow on a plate with sources and insulated edges.

__kernel void heat_step(__global const float *in, __global float *out, __global const float *power,
                        int width, int height, float resistance)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int here = y * width + x;
    int west = x > 0 ? here - 1 : here;
    int east = x < width - 1 ? here + 1 : here;
    int north = y > 0 ? here - width : here;
    int south = y < height - 1 ? here + width : here;
    float flow = in[west] + in[east] + in[north] + in[south] - 4.0f * in[here];
    out[here] = in[here] + flow / resistance + power[here];
}
