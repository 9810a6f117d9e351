// Casts one ray a pixel at spheres and shades the nearest, with structs and the geometric builtins.

typedef struct {
    float3 origin, direction;
} Ray;

typedef struct {
    float distance;
    int sphere;
} Hit;

void intersect(const Ray *ray, float4 sphere, int index, Hit *hit)
{
    float3 to_centre = sphere.xyz - ray->origin;
    float along = dot(to_centre, ray->direction);
    float3 across = to_centre - along * ray->direction;
    float inside = sphere.w * sphere.w - dot(across, across);
    if (inside > 0.0f && along - sqrt(inside) < hit->distance) {
        hit->distance = along - sqrt(inside);
        hit->sphere = index;
    }
}

__kernel void shade(__global const float4 *spheres, int count, __global float *brightness)
{
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    Ray ray = {(float3)(0.0f), normalize((float3)(x - side / 2, y - side / 2, side))};
    Hit hit = {INFINITY, -1};
    for (int i = 0; i < count; i++)
        intersect(&ray, spheres[i], i, &hit);

    float light = 0.0f;
    if (hit.sphere >= 0) {
        float3 normal = normalize(ray.origin + hit.distance * ray.direction - spheres[hit.sphere].xyz);
        light = pow(fabs(dot(normal, ray.direction)), 2.5f);
    }
    brightness[y * side + x] = light;
}
