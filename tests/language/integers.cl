#include "check.h"

TEST(promotions)
{
    uchar a = I(200), b = I(100);
    char c = I(-100);
    ushort big = I(65535);
    CHECK(a + b, 300);
    CHECK((uchar)(a + b), 44);
    CHECK(~a, -201);
    CHECK(-a, -200);
    CHECK(c >> 2, -25);
    CHECK(a << 4, 3200);
    CHECK(c < a, 1);
    CHECK(big + 1, 65536);
    CHECK(I(-1) < U(1), 0);
    CHECK(L(-1) < U(1), 1);
    CHECK(I(-1) + UL(0), -1);
    CHECK(I(-2) / U(2), 0x7fffffff);
    CHECK(sizeof(a + b), 4);
    CHECK(sizeof(I(1) ? a : b), 4);
    CHECK(I(1) ? I(-1) : U(0), 0xffffffffL);
}

TEST(compound_assignment)
{
    uchar a = I(250);
    a += 10;
    CHECK(a, 4);
    char c = I(-128);
    c /= -2;
    CHECK(c, 64);
    a = I(200);
    a /= I(-3);
    CHECK(a, 190);
    short s = I(100);
    s *= F(2.75f);
    CHECK(s, 275);
    int i = I(-7);
    i %= U(4);
    CHECK(i, 1);
    i = I(-8);
    i /= L(0x100000002);
    CHECK(i, 0);
    a = I(129);
    a <<= I(9);
    CHECK(a, 0);
    a = I(255);
    CHECK(a++, 255);
    CHECK(--a, 255);
    CHECK((a = I(0x1234)), 0x34);
}

TEST(shift_counts_wrap)
{
    CHECK(I(1) << I(33), 2);
    CHECK(U(0x80000000) >> I(-1), 1);
    CHECK(I(-64) >> L(0x100000023), -8);
    CHECK(L(1) << I(65), 2);
    CHECK(L(1) << I(40), 0x10000000000);
    CHECK(UL(-1) >> U(127), 1);
    CHECK_LANES((uchar2)(I(1)) << (uchar2)(I(9)), (uchar2)(2));
    CHECK_LANES((short2)(I(-256)) >> (short2)(I(20)), (short2)(-16));
}

TEST(division_by_constants)
{
    CHECK(I(-7) / 2, -3);
    CHECK(I(-7) % 2, -1);
    CHECK(I(7) % -4, 3);
    CHECK(I(-7) / -4, 1);
    CHECK(I(INT_MIN) / 3, -715827882);
    CHECK(I(INT_MIN) / INT_MIN, 1);
    CHECK(I(INT_MAX) % INT_MIN, INT_MAX);
    CHECK(I(INT_MAX) / 7, 306783378);
    CHECK(U(-1) / 7, 613566756);
    CHECK(U(-1) % 0x80000001u, 0x7ffffffe);
    CHECK(UL(-1) / 7, 2635249153387078802);
    CHECK(UL(-1) % 1000000007, 582344007);
    CHECK(L(LONG_MIN) / 10, -922337203685477580);
    CHECK(L(LONG_MIN) % 10, -8);
    CHECK(L(-1) / 0x100000000, 0);
    CHECK(I(-7) % I(3), -1);
    CHECK(I(7) % I(-3), 1);
    CHECK(L(-7) % L(3), -1);
    CHECK_LANES((char2)(I(-7)) % (char2)(I(3)), (char2)(-1));
}

TEST(work_item_ids_are_unsigned_and_wide)
{
    size_t id = get_global_id(0);
    CHECK(sizeof id, 8);
    CHECK(id - 64 > 100, 1);
    CHECK((id - 64) >> 32, 0xffffffff);
    CHECK((id << 40) >> 38, ID * 4);
    CHECK((id + 0xffffffff) >> 32, ID != 0);
    CHECK(id * 0x10000000 / 0x8000000, ID * 2);
    CHECK((long)(id - 70) / 100, 0);
    CHECK((get_local_id(0) - 1) % 32, (LANE + 31) % 32);
    CHECK((get_local_id(0) - 1) % 7, LANE ? (LANE - 1) % 7 : 1);
    CHECK(get_global_id(I(0)), ID);
    CHECK(get_global_size(I(1)) + get_local_size(I(2)) + get_num_groups(I(0)), 4);
    CHECK(get_global_id(I(1)) + get_group_id(I(2)) + get_global_offset(I(0)), 0);
    CHECK(get_work_dim(), 1);
}

TEST(literals)
{
    CHECK(sizeof(2147483648), 8);
    CHECK(sizeof(0x80000000), 4);
    CHECK(-0x80000000 > 0, 1);
    CHECK(-2147483648 < 0, 1);
    CHECK(0xffffffffffffffff > 0, 1);
    CHECK(017 + 0X1f + 10Lu + 1uL, 57);
    CHECK('\377', -1);
    CHECK('\x41' + '\n' + '\'' + '\0' + '\\', 206);
    CHECK(sizeof('a'), 4);
    CHECK(sizeof("a\0b" "cd"), 6);
    CHECK("hello"[I(1)], 'e');
    CHECK(I(4)["hello"], 'o');
    CHECK_FLOAT(0x1.8p1f, 3.0f);
    CHECK_FLOAT(.5e+1F, 5.0f);
    CHECK(as_uint(1.00000005960464477539062500001f), 0x3f800001);
    CHECK(as_long(0x.1p-1018), 0x0010000000000000);
}

TEST(bools)
{
    bool b = I(256);
    CHECK(b, 1);
    CHECK((bool)F(0.25f), 1);
    CHECK((bool)F(-0.0f), 0);
    CHECK((bool)F(NAN), 1);
    CHECK((bool)L(0x100000000), 1);
    CHECK((bool)memory, 1);
    b += 1;
    CHECK(b, 1);
    b--;
    CHECK(b, 0);
    b--;
    CHECK(b, 1);
    b &= 2;
    CHECK(b, 0);
    bool flags[5] = {I(2), 0, true};
    CHECK(flags[I(0)] + flags[I(2)] + flags[I(4)] - -flags[0], 3);
    CHECK_FLOAT((float)flags[I(0)], 1.0f);
    CHECK(!!I(-5) + !F(0.0f) + !L(1L << 40), 2);
}

enum colour { RED = -2, GREEN, BLUE = GREEN + 10, LAST = sizeof(float4) };

TEST(enums)
{
    enum colour c = I(-1);
    CHECK(c == GREEN, 1);
    CHECK(c < 0, 1);
    CHECK(BLUE + LAST, 25);
    enum { RED = 7, ROSE = RED + 1 };
    int table[ROSE] = {[RED] = 3};
    CHECK(table[I(7)], 3);
}

TEST(identities_that_do_not_hold)
{
    uint x = U(0x80000001);
    int n = I(-5);
    CHECK(x * 2 / 2, 1);
    CHECK(x << 1 >> 1, 1);
    CHECK(x + 0x7fffffff > x, 0);
    CHECK((ulong)(x + x), 2);
    CHECK((long)(uint)n, 0xfffffffb);
    CHECK((ulong)(short)(x - 2), -1);
    CHECK((uint)(ushort)(char)n, 0xfffb);
    CHECK(n / 4 * 4 + n % 4, -5);
    CHECK(n >> 31 >> 31, -1);
    CHECK(x >> 20 >> 20, 0);
    CHECK((x & 0xff) << 28 >> 28, 1);
    CHECK((n << 4) | (n >> 28), -1);
}

TEST(wide_division_by_constants)
{
#define BY(divisor) \
    CHECK(u / divisor, u / UL(divisor)); CHECK(u % divisor, u % UL(divisor)); \
    CHECK(s / divisor, s / L(divisor)); CHECK(s % divisor, s % L(divisor));
    ulong u = UL(ID < 8 ? -1 - ID : ID < 16 ? LONG_MIN + ID - 12 : ID * 0x9e3779b97f4a7c15 >> ID);
    long s = u;
    BY(3) BY(7) BY(16) BY(1000000007) BY(0x100000001) BY(LONG_MAX)
    CHECK(UL(-1) / 10, 1844674407370955161);
    CHECK(L(-100) / 7, -14);
    CHECK(L(-100) % 7, -2);
}

TEST(long_division_by_divisors_of_every_size)
{
    ulong random = UL(ID);
    for (int turn = 0; turn < 64 * 6; turn++) {
        random = random * 6364136223846793005UL + 1442695040888963407UL;
        ulong near_a_power = (1UL << turn / 6) + LANE % 4 - 2;
        ulong y = max(turn % 2 ? random >> turn / 6 : near_a_power, 1UL);
        ulong x = turn % 3 ? ULONG_MAX - ID / 4 : rotate(random, 29UL) >> ID % 40;
        ulong quotient = x / y, rest = x % y;
        CHECK(mul_hi(quotient, y) == 0 && quotient * y <= x && x - quotient * y == rest && rest < y, 1);
    }
}

TEST(long_division_by_negative_numbers)
{
    CHECK(L(7000000000001) / -70000, -100000000);
    CHECK(L(-7000000000001) % -70000, -1);
    CHECK(L(-7000000000001) / L(-70000), 100000000);
    CHECK(L(LONG_MIN) / L(LONG_MIN), 1);
    CHECK(L(LONG_MAX) / LONG_MIN, 0);
    CHECK(L(5) / -1, -5);
    CHECK(UL(ULONG_MAX) / (ULONG_MAX - 1), 1);
}

// Its value is unspecified, but lies in the type's range.
TEST(division_by_zero_spoils_nothing_else)
{
    global uchar4 *bytes = (global uchar4 *)MINE;
    global ushort2 *shorts = (global ushort2 *)(MINE + 64);
    bytes[0] = (uchar4)(9, 200, 7, 128) ^ (uchar)ZERO;
    bytes[1] = (uchar4)(0, 3, 50, 255) ^ (uchar)ZERO;
    shorts[0] = (ushort2)(9, 40000) ^ (ushort)ZERO;
    shorts[1] = (ushort2)(0, 3) ^ (ushort)ZERO;
    barrier(CLK_GLOBAL_MEM_FENCE);
    bytes[2] = bytes[I(0)] / bytes[1];
    bytes[3] = bytes[I(0)] % bytes[1];
    shorts[2] = shorts[I(0)] / shorts[1];
    barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK_LANES(bytes[I(2)].yzw, (uchar3)(66, 0, 0));
    CHECK_LANES(bytes[I(3)].yzw, (uchar3)(2, 7, 128));
    CHECK(shorts[I(2)].y, 13333);
    CHECK((((U(5) & 7) / U(0) & 7) | U(16)) >> 3, 2);
    CHECK((U(1000) % (U(0) & 7) & 7 | U(16)) >> 3, 2);
    CHECK((UL(1000) % (UL(0) & 7) & 7 | UL(16)) >> 3, 2);
    CHECK(((UL(-1) >> 24) / UL(0) & 0xffffffffff | UL(1) << 41) >> 40, 2);
}

TEST(narrow_numbers_beside_constants_past_their_range)
{
    CHECK(I(ID) < 0x80000000L, 1);
    CHECK(I(-ID) <= -0x80000001L, 0);
    CHECK(0x80000000L > I(INT_MAX), 1);
    CHECK(I(INT_MIN) == 0x80000000L, 0);
    CHECK(I(INT_MIN) <= -0x80000000L, 1);
    CHECK(I(-1) < 0x80000000UL, 0);
    CHECK((short)I(ID) < 0x8000, 1);
    CHECK((char)I(-128) != 128, 1);
}
