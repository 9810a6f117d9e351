// Loops that run several turns at a time, at the edges of their counters' ranges.
#include "check.h"

#define COUNT(type, first, test, step) ({ int turns = 0; for (type i = first; test; i += step) turns++; turns; })

TEST(every_remainder)
{
    CHECK(COUNT(int, 0, i < I(ID), 1), ID);
    CHECK(COUNT(int, 0, i <= I(ID), 1), ID + 1);
    CHECK(COUNT(int, I(ID), i > 0, -1), ID);
    CHECK(COUNT(int, I(ID), i >= 0, -3), ID / 3 + 1);
    CHECK(COUNT(int, -40, !(i >= I(ID)), 2), (ID + 41) / 2);
    CHECK(COUNT(size_t, 5, i < UL(ID), 1), max(ID - 5, 0));
    int stride = I(LANE + 1);
    CHECK(COUNT(uint, 0, i < 100, stride), (100 + LANE) / (LANE + 1));
}

TEST(bounds_near_the_ends_of_the_range)
{
    int low = I(INT_MIN + ID), high = I(INT_MAX - ID);
    CHECK(COUNT(int, INT_MIN, i < low, 1), ID);
    CHECK(COUNT(int, high, i < INT_MAX, 1), ID);
    CHECK(COUNT(int, INT_MAX, i > high, -1), ID);
    uint huge = U(0x30000000), backwards = U(-1), end = U(ID);
    CHECK(COUNT(uint, 0, i < 0xe0000000, huge), 5);
    CHECK(COUNT(uint, end, i < 100, backwards), ID + 1);
    CHECK(COUNT(uint, 0, i < end, 1), ID);
}

TEST(bound_that_the_loop_changes_in_memory)
{
    global int *bound = (global int *)MINE, *same = bound + I(0);
    *bound = 2 * ID;
    int turns = 0;
    for (int i = 0; i < *bound; i++, turns++)
        --*same;
    CHECK(turns, ID);
}

TEST(merged_accesses_keep_their_order)
{
    global int *words = (global int *)MINE;
    int other = I(LANE % 4);
    words[0] = 1;
    words[1] = 2;
    words[other] += 10;
    words[2] += 3;
    int first = words[0];
    words[other] *= 2;
    CHECK(first, other == 0 ? 11 : 1);
    CHECK(words[1] + words[2] + words[3], other == 0 ? 5 : other == 1 ? 27 : other == 2 ? 28 : 25);
    for (int i = 0; i < I(20); i++)
        words[i + 9] = words[i + 8] + i;
    CHECK(words[28], 190);
}

TEST(sums_kept_in_memory)
{
    global int *words = (global int *)MINE, *far = words + L(1 << 28);
    for (int i = 0; i < I(ID); i++)
        words[0] += i;
    CHECK(words[0], ID * (ID - 1) / 2);
    for (int i = 0; i < I(0); i++)
        *far += i;
    int other = I(1 + LANE % 2);
    for (int i = 0; i < I(5); i++)
        words[1] += words[other] + 1;
    CHECK(words[1], other == 1 ? 31 : 5);
}

TEST(loops_that_test_at_their_end)
{
    int n = I(ID), i = 0, last = -1, sum = 0;
    if (i < n)
        do {
            last = 3 * i;
            sum += last;
        } while (++i < n);
    CHECK(last, ID ? 3 * ID - 3 : -1);
    CHECK(sum, 3 * ID * (ID - 1) / 2);

    int j = 0, turns = 0;
    if (j < last)
        do
            *MINE += 1;
        while (++j < last);
    CHECK(*MINE, max(last, 0));

    uint k = 3, count = 0;
    do
        count += I(1);
    while ((k += 2) - 2 < 2001);
    CHECK(count, 1000);
    k = 0;
    do
        count -= I(1);
    while (k++ < 998);
    CHECK(count, 1);

    j = 5;
    do
        turns++;
    while (++j < n);
    CHECK(turns, max(ID - 5, 1));

    j = 5;
    if (!(j < n))
        do
            turns--;
        while (++j < n);
    CHECK(turns, max(ID - 5, 0));
}

TEST(loads_follow_branches_and_stores_in_each_turn)
{
    global int *next = (global int *)MINE, *values = next + 24;
    for (int i = 0; i < 24; i++)
        next[i] = (5 * i + 1) % 24, values[i] = i;
    int sum = 0, at = 0;
    for (int i = 0; i < I(19); i++) {
        int value = values[next[i]];
        if (value % 2)
            sum += 1000 / value;
        at = next[at];
    }
    CHECK(sum, 1952);
    CHECK(at, 7);
    for (int i = 0; i < I(19); i++)
        if (values[i] % 2 == 0)
            values[i + 1] += 1000 / (values[i] + 500);
    CHECK(values[19], 20);
}
