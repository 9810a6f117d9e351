// The shapes to which random programs shrank that gave wrong results on some driver.
#include "check.h"

TEST(bits_of_negative_chars_and_shorts)
{
    char c = I(-2 - ID % 2);
    short s = I(-2);
    for (int i = 0; i < I(2); i++) {
        c ^= popcount(c);
        s ^= popcount(s);
    }
    CHECK(c, ID % 2 ? -4 : -1);
    CHECK(s, -4);
    CHECK(popcount((uint)(uchar)I(-1)), 8);
}

TEST(saturation_in_64_bits)
{
    ulong x = UL(ID) << ID / 2, group = get_group_id(0);
    CHECK(sub_sat(1ul, x), ID == 0);
    CHECK(sub_sat(x, 1ul), x - (ID != 0));
    CHECK(sub_sat(group, 1ul), 0);
    CHECK(add_sat(x, ULONG_MAX - 1), ID == 0 ? -2 : -1);
    CHECK(max(x, 2ul) - 2, ID < 2 ? 0 : (long)x - 2);
    ulong rest = 0;
    if (x <= 3) {
        rest = 3 - x;
        *MINE = 1;
    }
    CHECK(rest, ID == 0 ? 3 : ID == 1 ? 2 : 0);
}

TEST(saturation_in_16_and_8_bits)
{
    ushort x = U(0xb4b5 + ID);
    uchar y = U(0xc0 + ID);
    CHECK(sub_sat((ushort)0xb4c5, x), max(16 - ID, 0));
    CHECK(add_sat((ushort)0x4b3a, x), min(0xffef + ID, 0xffff));
    CHECK(sub_sat((uchar)0xd0, y), max(16 - ID, 0));
    CHECK(add_sat(y, (uchar)0x2f), min(0xef + ID, 0xff));
}

TEST(narrow_loads_straight_after_a_wide_store)
{
    uint4 words = (uint4)(1, 0x00030002, 4, 0x85000000) + U(0);
    global uint4 *far = (global uint4 *)MINE;
    local uint4 *near = (local uint4 *)pool + LANE;
    *far = *near = words;
    ushort half_word = ((local ushort *)near)[3];
    char byte = ((local char *)near)[15];
    ulong2 longs = *(global ulong2 *)far;
    CHECK(half_word, 3);
    CHECK(byte, -123);
    CHECK(longs.x, 0x0003000200000001);
}

TEST(a_long_made_of_four_shorts)
{
    typedef struct __attribute__((packed, aligned(2))) { ushort before[3]; ulong value; } Shifted;
    local ushort *near = (local ushort *)pool + 32 * LANE;
    *(local uint4 *)near = (uint4)(1, 0x00030002, 0x00050004, 0x00070006) + U(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(((local Shifted *)near)->value, 0x0006000500040003);
    CHECK(near[3] | (ulong)near[4] << 16 | (ulong)near[5] << 32 | (ulong)near[6] << 48, 0x0006000500040003);
    CHECK(upsample(upsample(near[4], near[3]), upsample(near[2], near[1])), 0x0004000300020000);
}

constant short TWO_ROWS[2][96] = {{11}, {22}};

TEST(a_low_bit_of_a_long_chooses)
{
    global long *longs = (global long *)MINE;
    longs[0] = L(0x123456789a) + ID;
    barrier(CLK_GLOBAL_MEM_FENCE);
    uint low = longs[I(0)];
    long pair[2] = {5, 6};
    pair[(low + 70000) % 2] += 10;
    CHECK(pair[0], ID % 2 ? 5 : 15);
    CHECK(TWO_ROWS[low % 2][I(0)], ID % 2 ? 22 : 11);
}

TEST(shorts_stored_across_the_words_of_a_long)
{
    union { ulong longs[2]; char bytes[16]; } raw = {{0, 0}};
    vstore8(as_char8((short4)I(0x0102 + ID)), 0, raw.bytes + 3);
    ulong low = 2 + ID;
    CHECK(raw.longs[0], 0x0001000100000000 | low << 24 | low << 40 | low << 56);
    CHECK(raw.longs[1], 0x010001 | low << 8);
}

TEST(an_int_moves_up_by_31_bits)
{
    CHECK((long)I(3) << 31, 0x180000000);
    CHECK((long)I(-3 - ID) * 0x80000000, -0x180000000 - ID * 0x80000000L);
    CHECK((long)I(-2) * 3000000000, -6000000000);
}

TEST(shifted_values_are_compared)
{
    CHECK(L(0x0100000000000001) << 7 < 1, 1);
    CHECK(I(0x01000001) << 7 < 1, 1);
    char sign = I(ID - 32);
    int words[8] = {10, 11, 12, 13, 14, 15, 16, 17};
    words[4 * ((uint)sign < 0xfffeee90) + 3] += 100;
    CHECK(words[3], ID < 32 ? 113 : 13);
}

TEST(low_bits_of_a_large_float)
{
    float large = F(0x1p32f + 1024);
    CHECK(convert_ushort_sat(large), 0xffff);
    CHECK((uchar)convert_ulong_sat(large), 0);
    CHECK((uint)(ulong)large, 1024);
    CHECK((int)(long)D(-0x1p40 - 7), -7);
    CHECK(1UL << convert_ulong_sat(large), 1);
}

TEST(narrow_values_meet_a_maximum)
{
    global short *shorts = (global short *)MINE;
    shorts[0] = I(-2);
    barrier(CLK_GLOBAL_MEM_FENCE);
    int loaded = shorts[I(0)];
    CHECK(popcount(max(loaded, 1)) + popcount(max(loaded, -4)), 32);
    CHECK(convert_uint_sat((short)(char)L(ID - 8)) > 0, ID > 8);
    CHECK(convert_ushort_sat((short)I(-5)), 0);
}

TEST(long_divisions_share_an_operand)
{
    ulong divisor = UL(ID % 2 + 1);
    ulong2 quotients = (ulong2)(0x3bc2b2d4b0f01e40, 6) / divisor - 1;
    CHECK(quotients.x, ID % 2 ? 0x1de1596a58780f1f : 0x3bc2b2d4b0f01e3f);
    CHECK(quotients.y, ID % 2 ? 2 : 5);
    long same_for_all = reports[0].zero - 70000;
    CHECK(L(70000000000L + ID) / same_for_all, -1000000);
    CHECK(L(-140000000000L - ID) / same_for_all, 2000000);
}

TEST(a_choice_of_constants_indexes_an_array)
{
    long number = L(5), others[8] = {0};
    *(I(ID) == 1 ? &number : &others[5]) = 7;
    CHECK(number, ID == 1 ? 7 : 5);
}

TEST(a_truth_of_all_ones_is_compared_without_a_sign)
{
    int2 value = I(-70);
    uint2 ones = as_uint2((int2)reports[0].zero != 1);
    for (uint turn = 0; turn < 4; turn++)
        value >>= ones < turn;
    CHECK(value.x, -70);
}

typedef struct {
    uint words[64];
} Words;

void store_in_vain(Words first, Words second, int index)
{
    Words copies[2] = {first, second};
    if (as_short((char2)(copies[0].words[39], copies[0].words[36])) == 1)
        copies[index].words[42] = 1;
}

TEST(a_store_at_a_variable_index_is_never_read)
{
    Words arrays[2] = {{{1, 2, 3}}, {{[36] = 4, [39] = 5}}};
    arrays[I(ID % 2)].words[42] -= 1;
    store_in_vain(arrays[1], arrays[0], I(ID % 2));
    CHECK(arrays[1].words[42], ID % 2 ? UINT_MAX : 0);
}

TEST(a_count_of_minus_32_comes_to_light_late)
{
    global long *longs = (global long *)MINE;
    longs[0] = L(0x500000007);
    barrier(CLK_GLOBAL_MEM_FENCE);
    int count = -32;
    switch ((uint)(reports[0].zero == 1) % 5)
    case 2:
        count = 1;
    CHECK(longs[I(0)] >> (char)count, 5);
}

TEST(a_halved_sum_needs_the_low_bit_of_a_long)
{
    global ulong *longs = (global ulong *)MINE;
    longs[0] = UL(0x123456789a00) + ID;
    barrier(CLK_GLOBAL_MEM_FENCE);
    ulong loaded = longs[I(0)];
    ushort one = I(ID) < 100, flipped = ((char)loaded != 1) ^ (ushort)loaded;
    CHECK(hadd(one, flipped), (0x9a00 + (ID == 1 ? 1 : ID ^ 1) + 1) / 2);
}

TEST(the_low_bit_of_a_long_and_a_truth)
{
    long2 truth = (long2)reports[0].zero < 1;
    ulong sum = convert_ulong_sat(F(ID)) + truth.x;
    CHECK(sum % 2 ^ 0x1234567800000000, ID % 2 ? 0x1234567800000000 : 0x1234567800000001);
}

TEST(a_short_loses_its_maximum)
{
    ushort value = I(ID);
    for (int turn = 0; turn < I(2); turn++)
        value -= value < 0xe4be ? 0xe4be : value;
    CHECK(value, 0x3684 + ID);
}

TEST(the_upper_half_of_a_product_is_added_three_times)
{
    uint sum = U(ID), factor = U(0x40000000);
#pragma unroll
    for (int turn = 0; turn < 3; turn++)
        sum += mul_hi(factor, 0xb0000000);
    CHECK(sum, 0x84000000 + ID);
}

TEST(a_factor_of_2_to_the_31_comes_to_light_late)
{
    char small = I(ID);
    CHECK(I(-3) * (small < 0x80000000L ? 0x80000000L : small), -0x180000000);
}

TEST(a_low_bit_chooses_beside_a_conversion_to_long)
{
    local uint4 *near = (local uint4 *)pool + LANE;
    *near = U(2 + ID % 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    int rows[2][48] = {{[20] = 5}, {[20] = 7}};
    rows[near->x % 2][20] ^= 1;
    CHECK(rows[1][20], ID % 2 ? 6 : 7);
    CHECK((convert_ulong_sat(F(0.5f)) <= 1) & (I(ID) ? L(0x1f00000000 + ID) : 1), ID % 2 || !ID);
}

TEST(tests_for_overflow)
{
    uint x = U(70000 + ID), y = U(65536);
    CHECK(x > UINT_MAX / y, 1);
    CHECK(x * y / x != y, 1);
    CHECK((ulong)x * (y / 2) > UINT_MAX, 0);
    CHECK(convert_long_sat(F(3.5f)), 3);
}

TEST(sums_of_narrow_numbers_are_tested_for_overflow)
{
    global char *bytes = (global char *)MINE;
    global short *shorts = (global short *)MINE + 8;
    bytes[0] = I(-100), bytes[1] = I(ID - 60), bytes[2] = I(1);
    shorts[0] = I(32700), shorts[1] = I(2 * ID);
    barrier(CLK_GLOBAL_MEM_FENCE);
    int sum = bytes[I(0)] + bytes[I(1)], mixed = (bytes[I(0)] ^ bytes[2]) + (bytes[I(1)] | bytes[2]);
    CHECK(sum < -128 || sum > 127, ID < 32);
    CHECK(mixed < -128 || mixed > 127, ID < 30);
    sum = shorts[I(0)] + shorts[I(1)];
    CHECK(sum != (short)sum, ID >= 34);
}

TEST(a_byte_is_negated_and_masked)
{
    MINE[0] = I(96 + ID);
    barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK(add_sat((uint)(uchar)-(uint)MINE[I(0)], 0xffffff80) != UINT_MAX, ID > 33);
}

TEST(upper_halves_of_products_of_shorts_keep_their_signs)
{
    global short *shorts = (global short *)MINE;
    shorts[0] = I(ID - 9);
    barrier(CLK_GLOBAL_MEM_FENCE);
    shorts[2] = mul_hi((int)shorts[I(0)], 255);
    shorts[4] = (long)shorts[I(0)] * 1000 >> 20;
    barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK(shorts[I(2)], -(ID < 9));
    CHECK(shorts[I(4)], -(ID < 9));
}

TEST(bounds_replace_a_nan)
{
    float x = F(NAN), capped = x < 1 ? x : 1;
    CHECK_FLOAT(fmax(fmin(x, 1), 0), 1);
    CHECK_FLOAT(fmax(0, fmin(1, x * x)), 1);
    CHECK_FLOAT(capped > 0 ? capped : 0, 1);
    CHECK_DOUBLE(fmax(fmin(D(NAN), 1), 0), 1);
    CHECK(fabs(x) >= 0 || -fabs(x) <= 0, 0);
    CHECK_FLOAT(fmax(fabs(x), 0), 0);
    CHECK_FLOAT(-1 < fabs(x) ? fabs(x) : -1, -1);
}

TEST(constant_nans_and_negative_zeros)
{
    CHECK_FLOAT(F(ID) == 1 ? 1.0f : -0.0f, ID == 1 ? 1 : F(-0.0f));
    CHECK_FLOAT(fabs(F(ID) >= 1 ? 0.5f : -0.0f), ID ? 0.5f : 0);
    float scaled = (F(ID) < NAN ? F(ID) : NAN) * 0.7f;
    CHECK(scaled != scaled, 1);
}

TEST(floats_widen_beside_narrow_and_long_arithmetic)
{
    CHECK((char)-(uint)(char)I(-128), -128);
    CHECK((long)(UL(ID - 5L) << 15) >> 15, ID - 5);
    CHECK_DOUBLE((double)F(-0x1.fffffep127f), -0x1.fffffep127);
    CHECK_DOUBLE((double)F(0x1.000002p-126f), 0x1.000002p-126);
    CHECK_DOUBLE((double)F(-0.0f), -0.0);
    CHECK_DOUBLE((double)F(-INFINITY), -INFINITY);
    CHECK(isnan((double)F(NAN) + D(1)), 1);
    CHECK((long)F(-0x1p63f), LONG_MIN);
    CHECK((long)F(-0x1.000002p32f), -0x100000200);
    CHECK((long)F(-2.75f), -2);
    CHECK((ulong)F(0x1.fffffep63f), 0xffffff0000000000);
}

TEST(a_compared_long_moves_up_by_31_bits)
{
    CHECK(I(ID) <= I(3) * 0x80000000L, 1);
    CHECK((long)((ulong)((long)I(-ID) | 1) << 31), (-ID | 1) * L(0x80000000));
    CHECK((long)((ulong)(long)I(-ID) >> 1 << 32), (-ID >> 1) * L(0x100000000));
    CHECK(((long)I(-ID) + 1) * 0x80000000L, (1 - ID) * L(0x80000000));
}

TEST(swapped_bytes_with_some_bits_set)
{
    uchar4 bytes = as_uchar4(U(0x04030211 + 0x100 * ID)).s1032;
    CHECK(as_uint(bitselect(bytes, (uchar4)(0xf8, 0x80, 1, 4), (uchar4)(0x40, 0x2a, 6, 0x10))), 0x03001140 | 2 + ID);
}

TEST(chosen_zeros_keep_their_signs)
{
    CHECK_FLOAT(F(ID) <= 1 ? 0.0f : -1.0f, ID <= 1 ? F(0) : -1);
    CHECK_FLOAT(-(F(ID) < 1 ? -1.0f : 0.0f), ID ? F(-0.0f) : 1);
    CHECK_FLOAT((F(ID) < 2 ? 1.0f : 0.0f) * -1.0f, ID < 2 ? -1 : F(-0.0f));
    float x = F(ID - 2);
    CHECK_FLOAT(-(0 < x ? 0 : x), ID >= 2 ? F(-0.0f) : 2 - ID);
}

TEST(a_zero_factor_meets_infinity_in_a_fused_sum)
{
    CHECK(isnan(fma(D(INFINITY), 0.0, D(1))), 1);
    CHECK(isnan(fma(0.0f, F(INFINITY), F(1))), 1);
    float never = fmax(1, F(ID)) <= -INFINITY;
    CHECK(isnan(fma(never, F(INFINITY), 1)), 1);
    CHECK(isnan(never * F(INFINITY)), 1);
}

TEST(a_long_turns_out_to_be_an_int)
{
    long x = I(ID - 3);
    CHECK(min(x, 1L) < 1 ? 0x10000L : 1, ID < 4 ? 0x10000 : 1);
    CHECK(min(x, 1L) < x ? 0x10000L : 1, ID > 4 ? 0x10000 : 1);
    CHECK(bitselect(x, x, x) < 1 ? 0xffffffffL : 1, ID < 4 ? 0xffffffffL : 1);

    // Only the driver follows these values through the array.
    long table[40] = {0, 5, 9};
    table[39] = x;
    CHECK(table[0] < 0 ? 7 : table[I(2)], 9);
    CHECK(x < table[1], ID < 8);
}

TEST(a_divisor_turns_out_to_be_constant)
{
    long x = U(0x70000 + (ID << 16));
    CHECK(x / min(x, -0x10000L), -7 - ID);
    CHECK((x << 20) / min(x, -0x1000000000L), -7 - ID);
}

TEST(results_of_a_loop_that_lanes_leave_in_turn)
{
    uchar count = 18;
    int fuel = 6;
    bool goes_on = I(ID % 2);
    do count++;
    while (goes_on && fuel-- > 0);
    CHECK(count, ID % 2 ? 25 : 19);

    global int *numbers = (global int *)MINE;
    for (int i = 0; i < I(8); i++) numbers[i] = ID + i;
    int last, i = 0;
#pragma unroll 1
    do last = numbers[i++];
    while (i <= I(ID % 8));
    CHECK(last, ID + ID % 8);
}
