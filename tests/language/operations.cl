// One use of each kind of operation that Kernel SPIR-V spells in its own way, signs above all.
// Options: -cl-std=CL2.0
#include "check.h"

typedef struct { char tag; int values[3]; } Record;
typedef struct Node { global struct Node *next; int value; } Node;

constant Record records[] = { { 'a', { 1, 2, 3 } }, { 'b', { -4 } } };
global int counter = 5;

__attribute__((noinline)) int changes_its_copy(Record r) { return r.values[0] += r.tag; }
__attribute__((noinline)) int space_of(int *p) { return to_global(p) ? 2 : to_local(p) ? 1 : 0; }

TEST(signed_arithmetic)
{
    CHECK(I(-7) / I(2) * 10 + I(-9) % I(4), -31);
    CHECK(U(-7) / U(2), 0x7ffffffc);
    char4 v = (char4)(I(-128), -3, 3, 127);
    CHECK_LANES(v >> (char)1, (char4)(-64, -2, 1, 63));
    CHECK_LANES(v < (char)I(0), (char4)(-1, -1, 0, 0));
    CHECK_LANES(convert_long4(v.wzyx), (long4)(127, 3, -3, -128));
    CHECK(v[I(1)], -3);
}

TEST(builtins_that_differ_by_sign)
{
    CHECK(min(I(-1), 1) + (long)min(U(-1), 1u), 0);
    CHECK(abs(I(-5)) + mul_hi(I(-1), 2) + clz(U(1)) + popcount(L(-1)), 99);
    CHECK(upsample((char)I(-1), (uchar)2), -254);
    CHECK_LANES(clamp((short2)(I(-9), 9), (short2)(-2), (short2)(2)), (short2)(-2, 2));
    int exponent;
    CHECK_FLOAT(ldexp(frexp(F(0.125f), &exponent), I(-1)), 0.25f);
    CHECK(exponent, -2);
}

TEST(conversions)
{
    CHECK(convert_int_rtn(F(-1.5f)) + convert_int_rte(F(2.5f)), 0);
    CHECK(convert_uchar_sat(I(-4)) + convert_char_sat(U(300)) + convert_short_sat(F(1e9f)), 32894);
    CHECK_FLOAT(convert_float_rtp(I(0x1000001)), 0x1.000002p24f);
    CHECK_FLOAT((float)I(-3) / F(2), -1.5f);
    CHECK(as_uchar4(U(0x01020304)).x + !!isnan(F(NAN)) + any((float2)(F(1), 2) > 1.5f), 6);
}

TEST(memory)
{
    Record r = records[I(1)];
    CHECK(changes_its_copy(r) + r.values[0] + r.values[I(2)], 'b' - 8);
    global Node *nodes = (global Node *)MINE;
    nodes[0].next = nodes + I(1);
    nodes[1].value = counter;
    CHECK(nodes->next->value, 5);
    vstore3((int3)(I(1), 2, 3), 1, (global int *)MINE + 16);
    CHECK(vload2(10, (global int *)MINE).y, 3);
    vstore_half_rtz(F(1.0009f), 0, (global half *)(MINE + 128));
    CHECK_FLOAT(vload_half(0, (global half *)(MINE + 128)), 1);
    int own;
    CHECK(space_of(&own) + 10 * space_of((local int *)pool) + 100 * space_of((global int *)MINE), 210);
}

TEST(groups_and_atomics)
{
    local int least;
    if (LANE == 0)
        least = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(&least, 5 - LANE);
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(least, 6 - GROUP);
    global int *mine = (global int *)MINE;
    atomic_inc(mine);
    CHECK(atomic_cmpxchg(mine, 1, 7) + atomic_cmpxchg(mine, 1, 9), 8);
    CHECK(work_group_reduce_max(-LANE - 1) + work_group_scan_exclusive_add(2) + work_group_broadcast(LANE, 3), 2 * LANE + 2);
    event_t copied = async_work_group_copy((local ulong *)pool, (global ulong *)(memory + 200), 2, 0);
    wait_group_events(1, &copied);
    CHECK(pool[1] + get_num_groups(0) + get_work_dim(), 3);
}
