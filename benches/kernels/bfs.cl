// Breadth-first search with frontier masks: two launches a level. Costs start at -1 and the masks at 0.

typedef struct {
    int first_edge;
    int edge_count;
} Node;

__kernel void begin(__global char *frontier, __global char *visited, __global int *cost, int source)
{
    frontier[source] = 1;
    visited[source] = 1;
    cost[source] = 0;
}

__kernel void expand(__global const Node *nodes, __global const int *edges, __global char *frontier,
                     __global char *reached, __global const char *visited, __global int *cost, int count)
{
    int me = get_global_id(0);
    if (me < count && frontier[me]) {
        frontier[me] = 0;
        for (int i = nodes[me].first_edge; i < nodes[me].first_edge + nodes[me].edge_count; i++) {
            int other = edges[i];
            if (!visited[other]) {
                cost[other] = cost[me] + 1;
                reached[other] = 1;
            }
        }
    }
}

__kernel void advance(__global char *frontier, __global char *reached, __global char *visited,
                      __global char *go_on, int count)
{
    int me = get_global_id(0);
    if (me < count && reached[me]) {
        frontier[me] = 1;
        visited[me] = 1;
        reached[me] = 0;
        *go_on = 1;
    }
}
