// Assigns each point to its nearest centre. Points are stored feature by feature.

__kernel void assign(__global const float *features, __global const float *centres, __global int *membership,
                     int points, int clusters, int dimensions)
{
    unsigned int point = get_global_id(0);
    if (point >= points)
        return;
    float best = FLT_MAX;
    int nearest = 0;
    for (int c = 0; c < clusters; c++) {
        float distance = 0.0f;
        for (int d = 0; d < dimensions; d++) {
            float difference = features[d * points + point] - centres[c * dimensions + d];
            distance += difference * difference;
        }
        if (distance < best) {
            best = distance;
            nearest = c;
        }
    }
    membership[point] = nearest;
}
