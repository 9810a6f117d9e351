// The mean price along random walks, with normal steps from Box and Muller's transform.

float uniform(uint *state)
{
    *state = *state * 1664525u + 1013904223u;
    return ((*state >> 8) + 1) * (1.0f / 16777216.0f);
}

__kernel void mean_price(__global const uint *seeds, __global float *means, int steps, float volatility)
{
    uint state = seeds[get_global_id(0)];
    float price = 1.0f, sum = 0.0f;
    for (int i = 0; i < steps; i++) {
        float radius = sqrt(-2.0f * log(uniform(&state)));
        float angle = 2.0f * M_PI_F * uniform(&state);
        price *= exp(volatility * radius * cos(angle));
        sum += price;
    }
    means[get_global_id(0)] = sum / steps;
}
