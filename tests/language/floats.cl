#include "check.h"

TEST(conversions)
{
    CHECK((int)F(-2.9f), -2);
    CHECK((uint)F(4294967040.0f), 4294967040);
    CHECK((ulong)F(0x1p63f), LONG_MIN);
    CHECK((ulong)D(0x1.fffffffffffffp63), -2048);
    CHECK((long)D(-0x1p62), -0x4000000000000000);
    CHECK((uchar)F(255.9f), 255);
    CHECK_FLOAT((float)U(0xffffffff), 0x1p32f);
    CHECK_FLOAT((float)I(16777217), 16777216.0f);
    CHECK_FLOAT((float)I(16777219), 16777220.0f);
    CHECK_FLOAT((float)UL(0x8000008000000001), 0x1.000002p63f);
    CHECK_FLOAT((float)L(0x4000004000000001), 0x1.000002p62f);
    CHECK_DOUBLE((double)UL(-1), 0x1p64);
    CHECK_FLOAT((float)D(0x1.000001p0), 1.0f);
    CHECK_FLOAT((float)D(0x1.0000010000001p0), 0x1.000002p0f);
    CHECK_FLOAT((float)D(1e300), INFINITY);
    CHECK_FLOAT((float)(char)I(200), -56.0f);
    CHECK((int)(float)I(16777217), 16777216);
    CHECK_DOUBLE((double)(float)D(0.1), 0.1f);
}

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
TEST(a_round_trip_through_half_rounds)
{
    CHECK_FLOAT((float)(half)F(0x1.001p-1f), 0.5f);
    CHECK_DOUBLE((double)(half)F(0x1.003p-1f), 0x1.004p-1);
}
#endif

TEST(nan_comparisons)
{
    float nan = F(NAN), one = F(1.0f);
    CHECK(nan == nan, 0);
    CHECK(nan != nan, 1);
    CHECK(!(nan < one), 1);
    CHECK(!(nan >= one), 1);
    CHECK((nan < one) | (nan > one) | (nan <= one), 0);
    CHECK_FLOAT(nan < one ? nan : one, 1.0f);
    CHECK(isnan(one < nan ? one : nan), 1);
    CHECK(isnan(nan * 0.0f) + isnan(F(INFINITY) - F(INFINITY)) + isnan(nan - nan), 3);
    CHECK_LANES((float2)(nan, one) != (float2)(nan, one), (int2)(-1, 0));
    int taken = 0;
    if (nan)
        taken = 1;
    CHECK(taken, 1);
}

TEST(signed_zeros)
{
    CHECK_FLOAT(F(-0.0f) + 0.0f, 0.0f);
    CHECK_FLOAT(F(-0.0f) - 0.0f, -0.0f);
    CHECK_FLOAT(0.0f - F(0.0f), 0.0f);
    CHECK_FLOAT(-F(0.0f), -0.0f);
    CHECK_FLOAT(F(-3.0f) * 0.0f, -0.0f);
    CHECK_FLOAT(-(F(1.0f) - F(1.0f)), -0.0f);
    CHECK_DOUBLE(D(-0.0) + 0.0, 0.0);
    CHECK_DOUBLE(D(-1.0) * 0.0, -0.0);
    CHECK_FLOAT(1.0f / F(-0.0f), -INFINITY);
    CHECK_DOUBLE(D(1.0) / D(-0.0), -INFINITY);
}

TEST(no_reassociation)
{
    CHECK_FLOAT(F(1.0f) + 1e8f - 1e8f, 0.0f);
    CHECK_FLOAT(F(1e30f) * 1e30f * 1e-30f, INFINITY);
    CHECK_DOUBLE(D(0.1) + 0.2 + 0.3, 0.6000000000000001);
    CHECK_DOUBLE(D(49.0) / 49.0, 1.0);
    CHECK_DOUBLE(D(5.0) / 3.0, 1.6666666666666667);
    float sum = F(16777216.0f), lost = 0.0f;
    for (int i = 0; i < 4; i++) {
        float next = sum + 1.0f;
        lost += 1.0f - (next - sum);
        sum = next;
    }
    CHECK_FLOAT(lost, 4.0f);
}

TEST(contraction_off)
{
#pragma OPENCL FP_CONTRACT OFF
    float x = F(0x1.001p0f);
    CHECK_FLOAT(x * x - F(0x1.002p0f), 0.0f);
    CHECK_FLOAT(fma(x, x, -F(0x1.002p0f)), 0x1p-24f);
    double y = D(0x1.0000001p0);
    CHECK_DOUBLE(y * y - D(0x1.0000002p0), 0.0);
    CHECK_DOUBLE(fma(y, y, -D(0x1.0000002p0)), 0x1p-56);
}

TEST(mixed_arithmetic)
{
    CHECK(sizeof(F(1) * 2.0), 8);
    CHECK(sizeof(F(1) * L(2)), 4);
    CHECK(F(0.1f) == 0.1, 0);
    CHECK(I(16777217) == F(16777216.0f), 1);
    CHECK_DOUBLE(I(1) ? I(3) : 0.5, 3.0);
    float f = F(1.0f);
    f += 0x1.0000001p-24;
    CHECK_FLOAT(f, 0x1.000002p0f);
    f = F(0.5f);
    CHECK_FLOAT(f++, 0.5f);
    CHECK_FLOAT(f, 1.5f);
}

TEST(bit_patterns_survive_copies)
{
    global float *slot = (global float *)MINE;
    float values[2] = {as_float(U(0x00000001)), as_float(U(0x7fc12345))};
    slot[0] = values[I(0)];
    slot[1] = I(1) ? values[I(1)] : 0.0f;
    CHECK(((global uint *)slot)[I(0)], 1);
    CHECK(((global uint *)slot)[I(1)], 0x7fc12345);
    CHECK(as_ulong(as_double(UL(3))), 3);
}

TEST(directed_conversions_of_doubles_reach_denormal_floats)
{
    CHECK(as_uint(convert_float_rtn(D(-0x1.fffffcp-127))), 0x807fffff);
    CHECK(as_uint(convert_float_rtp(D(-0x1.fffffbfffffffp-127))), 0x807ffffe);
    CHECK(as_uint(convert_float_rtz(D(0x1.fffffffffffffp-127))), 0x007fffff);
    CHECK(as_uint(convert_float_rtp(D(0x1.fffffffffffffp-127))), 0x00800000);
    CHECK(as_uint(convert_float_rtp(D(0x1p-200))), 1);
    CHECK(as_uint(convert_float_rtz(D(-0x1p-200))), 0x80000000);
    CHECK(as_uint(convert_float_rtn(D(-0.0))), 0x80000000);
}

// With an odd y and q * y = 1 modulo 2^54, x / y misses the midpoint q / 2^54 by as little as a quotient can.
TEST(double_quotients_beside_a_midpoint_round_the_right_way)
{
    for (int turn = 0; turn < I(200); turn++) {
        ulong y = turn ? (ID * 200 + turn) * 0x9e3779b97f4a7c15 >> 11 | 1UL << 52 | 1 : (1UL << 53) - 1 - 2 * ID;
        ulong q = y;
        for (int step = 0; step < 5; step++) q *= 2 - q * y;
        bool is_over = q >> 53 & 1;
        q = (is_over ? q : -q) << 10 >> 10;
        ulong x = (mul_hi(q, y) << 10 | q * y >> 54) + !is_over;
        double expected = ((q >> 1) + !is_over) * 0x1p-53;
        CHECK_DOUBLE((double)x / y, expected);
        CHECK_DOUBLE(x * 0x1p-300 / (y * -0x1p100), expected * -0x1p-400);
    }
    CHECK_DOUBLE(1 / D(0x1.fffffffffffffp0), 0x1.0000000000001p-1);
    CHECK_DOUBLE(D(1) / 0x1.fffffffffffffp0, 0x1.0000000000001p-1);
    CHECK_DOUBLE(1 / D(-3), -0x1.5555555555555p-2);
    CHECK_DOUBLE(D(-0.0) / 3, -0.0);
    CHECK_DOUBLE(D(5) / -0.25, -20);
    CHECK_DOUBLE(1 / D(-0.0), -INFINITY);
}
