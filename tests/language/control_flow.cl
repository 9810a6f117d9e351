#include "check.h"

TEST(duffs_device)
{
    int count = ID + I(1), rounds = (count + 3) / 4, done = 0;
    switch (count % 4) {
    case 0:
        do {
            done++;
        case 3:
            done++;
        case 2:
            done++;
        case 1:
            done++;
        } while (--rounds > 0);
    }
    CHECK(done, ID + 1);
}

int classify(long x)
{
    int trail = 0;
    switch (x) {
        trail = 9;
    case 0x100000001:
        trail += 1;
    default:
        trail += 10;
        if (x < 0)
    case 1:
            trail += 100;
        else
            break;
    case LONG_MIN:
        trail += 1000;
    }
    return trail;
}

TEST(switch_shapes)
{
    CHECK(classify(L(0x100000001)), 11);
    CHECK(classify(L(1)), 1100);
    CHECK(classify(L(-5)), 1110);
    CHECK(classify(L(LONG_MIN)), 1000);
    int hits = 0;
    switch ((char)I(255)) {
    case 255: hits += 1; break;
    case -1: hits += 2; break;
    }
    switch (U(-1))
    case -1:
        hits += 4;
    switch (hits++) {}
    switch (I(3)) { default: hits += 10; }
    CHECK(hits, 17);
}

TEST(continue_through_a_switch)
{
    int sum = 0, i = 0;
    do {
        switch ((i + I(0)) % 3) {
        case 0:
            continue;
        case 1:
            switch (i) {
            case 4: continue;
            case 7: goto out;
            }
            sum += 100;
            break;
        }
        sum += i;
    } while (++i < 20);
out:
    CHECK(sum, 108);
}

TEST(jumps_into_loops_and_blocks)
{
    int i = 5, sum = 0;
    if (ID % 2 + I(0))
        goto middle;
    for (i = 0; i < 8; i++) {
        sum += 100;
        for (int j = 0; j < 2; j++) {
            sum += 10;
            if (j == 0)
                continue;
        middle:
            sum += i;
            break;
        }
    }
    CHECK(sum, ID % 2 ? 258 : 988);
    goto inside;
    if (0) {
    inside:
        sum = -1;
    }
    CHECK(sum, -1);
}

TEST(state_machine_with_three_entries)
{
    uint x = ID + I(1), steps = 0, expected = 0;
    if (x == 1) goto done;
    if (x % 2) goto odd;
    if (x % 4) goto even;
twice:
    x /= 2;
    steps++;
even:
    x /= 2;
    steps++;
    if (x == 1) goto done;
    if (x % 4 == 0) goto twice;
    if (x % 2 == 0) goto even;
odd:
    x = 3 * x + 1;
    steps++;
    if (x % 4) goto even;
    goto twice;
done:
    for (x = ID + 1; x != 1; x = x % 2 ? 3 * x + 1 : x / 2)
        expected++;
    CHECK(steps, expected);
}

TEST(values_that_rotate_and_leave_loops)
{
    int a = I(1), b = 2, c = 3, previous = 0, i = 0;
    do {
        previous = a;
        int t = a;
        a = b;
        b = c;
        c = t;
    } while (++i <= ID);
    CHECK(previous, ID % 3 + 1);
    CHECK(a * b * c + a, 6 + (ID + 1) % 3 + 1);
}

int note(int *trail, int digit)
{
    *trail = *trail * 10 + digit;
    return digit;
}

TEST(short_circuits)
{
    int trail = 1;
    if ((note(&trail, I(0)) && note(&trail, 2)) || (note(&trail, 3), note(&trail, 4)) || note(&trail, 5))
        I(0) ? (void)note(&trail, 6) : (void)note(&trail, 7);
    CHECK(trail, 10347);
    CHECK(sizeof(trail++) + trail, 10351);
    int turns = 0;
    for (trail = 0; turns < 9 && (turns % 2 || note(&trail, turns) < 4); turns < 2 ? turns++ : (turns += 2))
        ;
    CHECK(trail, 24);
}

TEST(counted_loops_at_their_edges)
{
    int turns = 0;
    for (uchar c = 250; c != 4; c++)
        turns++;
    for (uint u = 3; u < 4; u--)
        turns += 100;
    for (int i = INT_MAX - 2; i < INT_MAX; i++)
        turns += 1000;
    for (float f = 0.0f; f < 1.0f; f += 0.25f)
        turns += 10000;
    CHECK(turns, 42410);
    turns = 0;
#pragma unroll 4
    for (int i = 0; i < ID + I(0); i++) {
        if (i == 50)
            break;
        turns++;
    }
    CHECK(turns, min(ID, 50));
#pragma unroll
    for (int i = 0; i < 10; i++) {
        if (i == I(2))
            i += 5;
        turns++;
    }
    CHECK(turns, min(ID, 50) + 5);
}

int find(global const int *values, int wanted)
{
    for (int i = 0;; i++)
        for (int j = 0; j < 4; j++) {
            if (values[i * 4 + j] == wanted)
                return i * 10 + j;
            while (i == 3)
                return -1;
        }
}

TEST(returns_from_nested_loops)
{
    global int *values = (global int *)MINE;
    values[ID % 16] = 1;
    CHECK(find(values, I(1)), ID % 16 <= 12 ? ID % 16 / 4 * 10 + ID % 4 : -1);
    if (ID % 2)
        return;
    CHECK(ID % 2, 0);
}

int group_sum(local int *scratch, int value)
{
    scratch[LANE] = value;
    for (int stride = GROUP / 2;; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (stride == 0)
            break;
        if (LANE >= stride)
            continue;
        scratch[LANE] += scratch[LANE + stride];
    }
    int sum = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

TEST(barriers_in_callees_and_loops)
{
    local int *scratch = (local int *)pool;
    int left = LANE + I(0), rounds = 0;
    while (group_sum(scratch, left) > 0) {
        left /= 2;
        rounds++;
    }
    CHECK(rounds, 5);
    int sum = 0;
    switch (get_group_id(0)) {
    case 0:
        sum = group_sum(scratch, 1);
    case 1:
        sum += group_sum(scratch, LANE);
    }
    CHECK(sum, ID < GROUP ? 528 : 496);
}

TEST(barrier_after_a_divergent_loop)
{
    local int *scratch = (local int *)pool;
    int value = 0, round = 0;
again:
    for (int i = 0; i < (LANE << round) + I(0); i++)
        if (++value % 64 == 63)
            break;
    scratch[LANE] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = scratch[GROUP - 1 - LANE];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++round < I(2))
        goto again;
    CHECK(value, 62 - LANE);
}
