// The source of module-1.spv, which `clport compile` wrote with version 1 of the reflection.
typedef struct {
    int steps[4];
} Steps;

constant int tens[] = {10, 20}, hundreds[] = {100, 200};
constant int *constant tables[] = {tens, hundreds};

kernel void spread(global int *out, Steps steps, local int *shared, int rounds)
{
    int id = get_local_id(0);
    shared[id] = steps.steps[id] + tables[id / 2][id % 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int round = 0; round < rounds; round++)
        out[get_global_id(0)] += shared[get_local_size(0) - 1 - id];
}
