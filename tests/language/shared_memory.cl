#include "check.h"

TEST(local_variables_do_not_overlap)
{
    local char flag;
    local double4 wide[2];
    local short odd[GROUP + 1];
    local struct { char tag; long value; } records[GROUP];
    odd[LANE] = -LANE;
    records[LANE].tag = LANE;
    records[LANE].value = -1;
    pool[LANE] = -1;
    if (LANE == 0) {
        flag = get_group_id(0) + 1;
        wide[0] = wide[1] = (double4)(1, 2, 3, 4);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = LANE ^ I(1);
    CHECK(flag + odd[other] + records[other].tag + (int)wide[LANE % 2].z, ID / GROUP + 4);
    CHECK((size_t)wide % 32 + (size_t)pool % 8, 0);
}

TEST(neighbours_write_one_word)
{
    local uchar4 lanes[GROUP / 4];
    local uchar4 *four = &lanes[LANE / 4];
    global uchar4 *far = (global uchar4 *)(MINE - 256 * (LANE % 4));
    switch (LANE % 4) {
    case 0: four->x = far->x = 1; break;
    case 1: four->y = far->y = 2; break;
    case 2: four->z = far->z = 3; break;
    case 3: four->w = far->w = 4; break;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    CHECK(*(local uint *)four, 0x04030201);
    CHECK(as_uint(*far), 0x04030201);
}

TEST(barriers_end_what_is_known_of_memory)
{
    global int *mine = (global int *)MINE;
    global int *next = (global int *)(memory + 256 * (ID ^ 1));
    local int counter;
    *mine = 1;
    if (LANE == 0)
        counter = 0;
    int seen = 0;
    for (int i = 0; i < 3; i++) {
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        *next += 1;
        if (LANE == i)
            counter += 10;
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        seen += *mine + counter;
    }
    CHECK(seen, 69);
}

TEST(atomics_beside_plain_accesses)
{
    local struct { char tag; int sum; uint most; float total; } shared;
    if (LANE == 0) {
        shared.sum = shared.most = 0;
        shared.total = 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_sub(&shared.sum, LANE);
    atomic_max(&shared.most, (uint)-LANE);
    volatile local int *bits = (volatile local int *)&shared.total;
    int old;
    do
        old = *bits;
    while (atomic_cmpxchg(bits, old, as_int(as_float(old) + 0.5f)) != old);
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(shared.sum, -496);
    CHECK(shared.most, 0xffffffff);
    CHECK_FLOAT(shared.total, 16.0f);

    global int *mine = (global int *)MINE;
    *mine = 5;
    CHECK(atomic_min(mine, I(-2)), 5);
    CHECK(*mine, -2);
    CHECK_FLOAT(atomic_xchg((global float *)mine + 1, 1.5f), 0.0f);
    CHECK(mine[1], 0x3fc00000);
}

TEST(a_private_table_beside_local_memory_of_several_widths)
{
    local uint words[GROUP];
    uchar counts[16] = {0};
    words[LANE] = 0x01010101 * LANE;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 0; other < I(GROUP); other++)
        counts[(((local uchar *)words)[4 * other] + LANE) % 16] += other;
    CHECK(counts[LANE % 16], 16);
    CHECK(counts[(LANE + 5) % 16], 26);
    CHECK(words[GROUP - 1], 0x1f1f1f1f);
}
