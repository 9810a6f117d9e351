// Three builtins, each beside the native_ form that is the driver's bare instruction.

__kernel void both_ways(__global const float *inputs, __global float2 *sines, __global float2 *roots,
                        __global float2 *quotients)
{
    size_t i = get_global_id(0);
    float x = inputs[i];
    sines[i] = (float2)(sinpi(x), native_sin(M_PI_F * x));
    roots[i] = (float2)(rsqrt(x), native_rsqrt(x));
    quotients[i] = (float2)(10.0f / x, native_divide(10.0f, x));
}
