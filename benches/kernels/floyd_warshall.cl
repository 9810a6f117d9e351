// One pass of all-pairs shortest paths: the paths that may lead through node k.

__kernel void relax(__global uint *distance, uint nodes, uint k)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    uint through = distance[y * nodes + k] + distance[k * nodes + x];
    if (through < distance[y * nodes + x])
        distance[y * nodes + x] = through;
}
