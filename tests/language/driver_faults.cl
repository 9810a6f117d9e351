// The shapes to which random programs shrank that gave wrong results on NVIDIA's driver.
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
