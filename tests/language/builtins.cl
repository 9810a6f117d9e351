// The builtins that work across lanes, memory or work-items.
#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CHECK_NEAR(found, expected) CHECK(fabs((found) - (expected)) <= 1e-6f * fabs(expected), 1)

TEST(geometry)
{
    float4 v = (float4)(F(1), F(2), F(2), F(4));
    CHECK_FLOAT(dot(v, v.wzyx), 16);
    CHECK_LANES(cross(v.xyz, v.wzy), (float3)(0, 6, -6));
    CHECK_LANES(cross(v, v.wzyx), (float4)(0, 6, -6, 0));
    CHECK_NEAR(length(v), 5.0f);
    CHECK_NEAR(fast_length(v.xyz), 3.0f);
    CHECK_NEAR(distance(v.xy, (float2)(4, 6)), 5.0f);
    CHECK_NEAR(fast_distance(v.x, 8.0f), 7.0f);
    CHECK_NEAR(normalize(v).w, 0.8f);
    CHECK_NEAR(fast_normalize(v).x, 0.2f);
    CHECK(as_ushort(length(convert_half4(v * 1000))), as_ushort(5000.0h));
    CHECK(as_ushort(normalize(convert_half4(v)).w), as_ushort(0.8h));
}

TEST(geometry_at_the_ends_of_the_range)
{
    float4 v = (float4)(F(1), F(2), F(2), F(4));
    CHECK_NEAR(length(v * 0x1p120f), 0x5p120f);
    CHECK_NEAR(length(v * 0x1p-120f), 0x5p-120f);
    CHECK_DOUBLE(length(convert_double4(v) * 0x1p1000), 0x5p1000);
    CHECK_DOUBLE(length(convert_double4(v) * 0x1p-1000), 0x5p-1000);
    CHECK_NEAR(normalize(v * 0x1p120f).w, 0.8f);
    CHECK_NEAR(normalize(v * 0x1p-120f).w, 0.8f);
    CHECK_NEAR(normalize((float2)(F(0x1p100f), 0x1p-10f)).y, 0x1p-110f);
    CHECK_LANES(normalize(v - v), (float4)0);
    CHECK_LANES(fast_normalize(v - v), (float4)0);
    CHECK_LANES(normalize((float2)(F(-INFINITY), 7)), (float2)(-1, 0));
    CHECK(all(isnan(normalize((float3)(F(NAN), INFINITY, 1)))), 1);
}

TEST(interpolation)
{
    CHECK_LANES(mix((float2)(F(2), 4), (float2)(6, 0), 0.25f), (float2)(3, 3));
    CHECK_LANES(smoothstep(F(1), 5, (float4)(0, 2, 3, 9)), (float4)(0, 0.15625f, 0.5f, 1));
    CHECK_LANES(step(D(2), (double3)(1, 2, 3)), (double3)(0, 1, 1));
}

TEST(math_on_vectors)
{
    int3 exponents;
    CHECK_LANES(frexp((float3)(F(8), -3, 0), &exponents), (float3)(0.5f, -0.75f, 0));
    CHECK_LANES(exponents, (int3)(4, 2, 0));
    global double2 *wholes = (global double2 *)MINE;
    CHECK_LANES(modf((double2)(D(2.5), -7.25), wholes), (double2)(0.5, -0.25));
    CHECK_LANES(*wholes, (double2)(2, -7));
    local int4 *quotients = (local int4 *)(pool + 8 * LANE);
    CHECK_LANES(remquo((float4)(F(7), 5, -9, 1), (float4)2, quotients), (float4)(-1, 1, -1, 1));
    CHECK_LANES(*quotients, (int4)(4, 2, -4, 0));
    CHECK_LANES(ldexp((float2)(F(1), 3), I(4)), (float2)(16, 48));
    float16 cosines;
    CHECK_LANES(sincos((float16)F(0), &cosines), (float16)0);
    CHECK_LANES(cosines, (float16)1);
}

TEST(results_that_users_expect_exactly)
{
    CHECK_FLOAT(pow(F(-3), 2), 9);
    CHECK_FLOAT(pow(F(-3), 3), -27);
    CHECK_FLOAT(pown(F(-3), 4), 81);
    CHECK_FLOAT(pow(F(2), F(10)), 1024);
    CHECK_FLOAT(pow(F(1), F(123.4f)), 1);
    CHECK_FLOAT(log10(F(1000)), 3);
    CHECK_DOUBLE(log10(D(1e15)), 15);
    CHECK_FLOAT(log2(F(0x1p-20f)), -20);
    CHECK_FLOAT(cbrt(F(-27)), -3);
    CHECK_FLOAT(tgamma(F(11)), 3628800);
    CHECK_DOUBLE(tgamma(D(21)), 2432902008176640000.0);
    CHECK_FLOAT(erf(F(5)), 1);
    CHECK_DOUBLE(tanh(D(19.5)), 1);
    CHECK_FLOAT(acospi(F(-1)), 1);
    CHECK_FLOAT(cospi(F(3)), -1);
    CHECK_FLOAT(sinpi(F(-2.5f)), -1);
}

TEST(denormals_are_told_apart_on_any_device)
{
    float small = as_float(I(3)), large = as_float(I(0x80000005));
    CHECK(as_uint(maxmag(small, large)), 0x80000005);
    CHECK(as_uint(minmag(large, small)), 3);
    CHECK(as_uint(nextafter(small, large)), 2);
    CHECK(as_uint(nextafter(large, -INFINITY)), 0x80000006);
}

TEST(across_lanes)
{
    short4 v = (short4)(I(10), 11, -12, 13);
    CHECK(any(v), 1);
    CHECK(any(v.xy), 0);
    CHECK(all(v), 0);
    CHECK(all(v.z), 1);
    CHECK_LANES(shuffle(v, (ushort2)(I(7), 0x8001)), (short2)(13, 11));
    CHECK_LANES(shuffle2(v.lo, v.hi, (ushort8)(I(3), 2, 1, 0, 4, 6, 5, 7)), (short8)(13, -12, 11, 10, 10, -12, 11, 13));
}

TEST(loads_and_stores_at_any_element)
{
    global ushort *p = (global ushort *)MINE;
    vstore3((ushort3)(1, 2, 3), I(1), p + 1);
    CHECK_LANES(vload8(0, p + I(1)), (ushort8)(0, 0, 0, 1, 2, 3, 0, 0));
    vstorea_half3((float3)(F(1), 2, -2), I(4), (global half *)p);
    CHECK_LANES(vload4(4, p), (ushort4)(0x3c00, 0x4000, 0xc000, 0));
    CHECK_LANES(vload_half3(5, (global half *)p + 1), (float3)(1, 2, -2));
}

TEST(copies_by_a_group)
{
    global int *mine = (global int *)MINE, *first = mine - 64 * LANE;
    local int *staged = (local int *)pool;
    mine[0] = ID;
    barrier(CLK_GLOBAL_MEM_FENCE);
    prefetch(first, 1);
    event_t event = async_work_group_strided_copy(staged, first, GROUP, 64, 0);
    wait_group_events(1, &event);
    CHECK(staged[GROUP - 1 - LANE], ID + GROUP - 1 - 2 * LANE);
    event = async_work_group_copy((global int4 *)first + 1, (local int4 *)staged, GROUP / 4, 0);
    wait_group_events(1, &event);
    CHECK(first[4 + LANE], ID);
}

TEST(atomics)
{
    global int *word = (global int *)MINE;
    CHECK(atomic_add(word, 5), 0);
    CHECK(atomic_sub(word, 7), 5);
    CHECK(atomic_min(word, 1), -2);
    CHECK(atomic_min((global uint *)word, 9u), 0xfffffffe);
    CHECK(atom_max(word, -1), 9);
    CHECK(atomic_cmpxchg(word, 8, 1), 9);
    CHECK(atomic_cmpxchg(word, 9, 12), 9);
    CHECK(atomic_and(word, 6), 12);
    CHECK(atomic_or(word, 1), 4);
    CHECK(atomic_xor(word, 5), 5);
    CHECK_FLOAT(atomic_xchg((global float *)word, 1.5f), 0);
    CHECK(atomic_dec(word), 0x3fc00000);

    if (LANE == 0) pool[0] = 0xfffffff0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc((local uint *)pool);
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(pool[0], GROUP - 16);
}
