// Code that counts on a warp running in lock-step, with no barrier.
#include "check.h"

TEST(reduction_without_barriers)
{
    volatile local int *sums = (volatile local int *)pool;
    sums[LANE] = I(LANE + 1);
    sums[LANE + 32] = 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LANE < 16) {
        sums[LANE] += sums[LANE + 16];
        sums[LANE] += sums[LANE + 8];
        sums[LANE] += sums[LANE + 4];
        sums[LANE] += sums[LANE + 2];
        sums[LANE] += sums[LANE + 1];
    }
    CHECK(sums[0], 528);
}

TEST(scan_in_a_loop_that_some_work_items_leave_early)
{
    volatile local int *sums = (volatile local int *)pool;
    for (int round = 1; round <= I(2); round++) {
        sums[LANE] = round;
        for (int offset = I(1); offset <= LANE; offset *= 2)
            sums[LANE] += sums[LANE - offset];
        CHECK(sums[31 - LANE], (32 - LANE) * round);
    }
}
