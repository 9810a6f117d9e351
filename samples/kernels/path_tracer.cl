// Traces paths of light among matt and mirrored spheres under a bright sky.

typedef struct {
    float4 ball;    // centre and radius
    float4 surface; // colour, and roughness from 0 to 1
} Sphere;

float uniform(uint *state)
{
    *state = *state * 747796405u + 2891336453u;
    return ((*state ^ *state >> 16) >> 8) / 16777216.0f;
}

float3 random_direction(uint *state)
{
    float z = 2.0f * uniform(state) - 1.0f;
    float turn = 2.0f * uniform(state);
    float radius = sqrt(1.0f - z * z);
    return (float3)(radius * cospi(turn), radius * sinpi(turn), z);
}

float3 trace(__constant Sphere *spheres, int count, float3 direction, uint *state)
{
    float3 origin = 0.0f, colour = 1.0f;
    for (int bounce = 0; bounce < 5; bounce++) {
        __constant Sphere *hit = 0;
        float nearest = INFINITY;
        for (__constant Sphere *s = spheres; s < spheres + count; s++) {
            float3 to_centre = s->ball.xyz - origin;
            float along = dot(to_centre, direction);
            float distance = along - sqrt(s->ball.w * s->ball.w - dot(to_centre, to_centre) + along * along);
            if (distance > 0.002f && distance < nearest) {
                nearest = distance;
                hit = s;
            }
        }
        if (!hit)
            return colour * mix((float3)(1.0f, 0.9f, 0.8f), (float3)(0.3f, 0.5f, 1.0f), fabs(direction.y));

        origin += nearest * direction;
        float3 normal = (origin - hit->ball.xyz) / hit->ball.w;
        float3 mirrored = direction - 2.0f * dot(direction, normal) * normal;
        direction = normalize(mix(mirrored, normal + random_direction(state), hit->surface.w));
        colour *= hit->surface.xyz;
    }
    return 0.0f;
}

__kernel void render(__constant Sphere *spheres, int count, int paths, __global float4 *picture)
{
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    uint state = (y * side + x) * 2654435769u;
    float3 sum = 0.0f;
    for (int path = 0; path < paths; path++) {
        float right = x + uniform(&state) - side / 2;
        float up = side / 2 - (y + uniform(&state));
        sum += trace(spheres, count, normalize((float3)(right, up, side)), &state);
    }
    picture[y * side + x] = (float4)(sum / paths, 1.0f);
}
