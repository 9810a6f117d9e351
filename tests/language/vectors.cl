#include "check.h"

#define COUNTING (int16)(I(0), 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

TEST(literals)
{
    int2 pair = (int2)(I(1), 2);
    int3 triple = (int3)(pair, 3);
    CHECK_LANES((int8)(triple, 4, pair.yx, pair), ((int8)(1, 2, 3, 4, 2, 1, 1, 2)));
    CHECK_LANES((float4)(I(3)), ((float4)(3.0f, 3.0f, 3.0f, 3.0f)));
    CHECK_LANES((uchar4)I(257), (uchar4)(1));
    CHECK(((int4)(1, 2, I(3), 4)).z, 3);
    int4 braces = {I(5), 6, 7, 8};
    CHECK(braces.w, 8);
    int calls = 0;
    int4 splat = (int4)(++calls);
    CHECK(splat.x + splat.w + calls, 3);
    CHECK(((int4)((calls, 9))).y, 9);
}

TEST(swizzles)
{
    int16 v = COUNTING;
    CHECK_LANES(v.sFa07, ((int4)(15, 10, 0, 7)));
    CHECK_LANES(v.odd.hi.even, ((int2)(9, 13)));
    CHECK_LANES(v.S321.zzy, ((int3)(1, 1, 2)));
    CHECK(v.s01.s0101010101010101.sf, 1);
    CHECK(v.s456.hi.x + v.s456.even.y + v.s456.odd.x, 17);
    v.hi.lo.wx = (int2)(-1, -2);
    CHECK_LANES(v.s89ab, ((int4)(-2, 9, 10, -1)));
    v.s01 = v.s10;
    CHECK_LANES(v.s01, ((int2)(1, 0)));
    v.even.lo += v.odd.lo;
    CHECK_LANES(v.lo, ((int8)(1, 0, 5, 3, 9, 5, 13, 7)));
    CHECK((v.sc++, v.sc), 13);
    CHECK_LANES(v.sde = (int2)(4, 5), ((int2)(4, 5)));
    CHECK(vec_step(v.xyz) + vec_step(char16) + vec_step(float), 21);
}

TEST(stores_to_some_lanes_keep_the_others)
{
    global uchar4 *bytes = (global uchar4 *)MINE;
    bytes[1] = (uchar4)(1, 2, 3, 4);
    bytes[I(1)].wy = (uchar2)(9, 8);
    bytes[I(1)].x--;
    CHECK(((global uint *)bytes)[1], 0x09030800);
    local short4 *shared = (local short4 *)pool + LANE;
    *shared = (short4)(-1);
    shared->odd = (short2)(LANE, 5);
    CHECK_LANES(*shared, ((short4)(-1, LANE, -1, 5)));
    int index = 0;
    float4 rows[3] = {0};
    rows[index++ + I(1)].zw += 2.0f;
    CHECK(index + (int)rows[1].w + (int)rows[1].x + (int)rows[2].w, 3);
}

TEST(comparisons_and_logic)
{
    char4 c = (char4)(I(-1), 0, 1, 2);
    CHECK_LANES(c > (char)0, ((char4)(0, 0, -1, -1)));
    CHECK_LANES(!c, ((char4)(0, -1, 0, 0)));
    CHECK_LANES(c && c.wzyx, ((char4)(-1, 0, 0, -1)));
    CHECK_LANES(c.yyyz || (char4)(0, 4, 0, 0), ((char4)(0, -1, 0, -1)));
    CHECK(sizeof((double2)(1) < 2.0), 16);
    CHECK(sizeof((ushort8)(1) == (ushort8)(1)), 16);
    CHECK_LANES((ulong2)(UL(-1), 0) > 1ul, ((long2)(-1, 0)));
    CHECK_LANES(!(float2)(F(0.0f), 2.0f), ((int2)(-1, 0)));
    int2 effects = 0;
    CHECK_LANES((int2)(I(0)) && (effects += 1), (int2)(0));
    CHECK(effects.y, 1);
}

TEST(conditionals)
{
    int4 condition = (int4)(I(1), -1, 0, INT_MIN);
    CHECK_LANES(condition ? (int4)(10) : (int4)(20), ((int4)(20, 10, 20, 10)));
    CHECK_LANES(condition < 0 ? 1.5f : 2.5f, ((float4)(2.5f, 1.5f, 2.5f, 1.5f)));
    CHECK_LANES(condition < 0 ? condition : 7, ((int4)(7, -1, 7, INT_MIN)));
    CHECK_LANES(I(2) ? condition : (int4)(0), condition);
    CHECK_LANES(I(0) ? condition : 3, (int4)(3));
}

TEST(narrow_lanes_are_not_promoted)
{
    uchar4 a = (uchar4)(I(200));
    CHECK_LANES((a + a) >> 1, (uchar4)(72));
    CHECK_LANES(-a / (uchar)2, (uchar4)(28));
    CHECK_LANES(~a, (uchar4)(55));
    ushort3 s = (ushort3)(I(65535));
    CHECK_LANES(s * s, (ushort3)(1));
    s++;
    CHECK_LANES(s, (ushort3)(0));
    CHECK_LANES(100 - (long2)(L(1), 2), ((long2)(99, 98)));
    CHECK_LANES(2 * (float2)(F(1), 2), ((float2)(2, 4)));
}

TEST(reinterpretation)
{
    CHECK(as_uint((uchar4)(I(1), 2, 3, 4)), 0x04030201);
    CHECK_LANES(as_short4(L(0x8000000300020001)), ((short4)(1, 2, 3, -32768)));
    CHECK_LANES(as_int2(D(1.0)), ((int2)(0, 0x3ff00000)));
    CHECK(as_ulong2((uchar16)(I(1))).y, 0x0101010101010101);
    CHECK(as_char16(as_double2((int4)(I(0), 0, 0, -256))).sd, -1);
    CHECK_LANES(as_int3((float4)(F(1.0f))), (int3)(0x3f800000));
    CHECK(as_long8(COUNTING).s7, 0x0000000f0000000e);
}

float16 reverse(float16 v)
{
    return v.sfedcba9876543210;
}

TEST(wide_vectors_through_calls_and_loops)
{
    float16 v = convert_float16(COUNTING);
    for (int i = 0; i < I(3); i++)
        v = reverse(v) + (float)i;
    CHECK_FLOAT(v.s0, 18.0f);
    CHECK_FLOAT(reverse(v).s1, 4.0f);
    CHECK_FLOAT(((float *)&v)[I(13)], 5.0f);
    double16 wide = convert_double16(v);
    *(global double16 *)(MINE + 128) = wide;
    CHECK_DOUBLE(((global double *)MINE)[I(31)], 3.0);
}

TEST(three_lanes)
{
    global int *words = (global int *)MINE;
    words[4] = 77;
    vstore3((int3)(I(1), 2, 3), 0, words + 1);
    CHECK_LANES(vload4(0, words + I(1)), ((int4)(1, 2, 3, 77)));
    CHECK(vload3(I(1), words).y, 77);
    char3 small[3] = {(char3)(1), (char3)(2), (char3)(3)};
    CHECK(((char *)small)[I(8)], 3);
    CHECK(sizeof(double3) + sizeof small, 44);
}

TEST(the_pieces_of_a_long_load_keep_their_lanes)
{
    for (int i = 0; i < I(16); i++)
        ((global int *)MINE)[i] = ~i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK_LANES(*(global int16 *)MINE, ~(int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

TEST(a_bool_is_one_in_a_literal_and_all_bits_in_a_cast)
{
    bool truth = I(2);
    int4 repeated = (int4)(truth), cast = (int4)truth, compared = (int4)(I(1) < 2);
    CHECK(repeated.w, 1);
    CHECK((int4)(true).y, 1);
    CHECK(cast.w, -1);
    CHECK(compared.w, 1);
}
