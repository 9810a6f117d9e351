// Code that nests deeper than drivers allow.
#include "check.h"

#define TEN(STEP, n) STEP(n##0) STEP(n##1) STEP(n##2) STEP(n##3) STEP(n##4) STEP(n##5) STEP(n##6) STEP(n##7) STEP(n##8) STEP(n##9)
#define HUNDRED(STEP) TEN(STEP, 10) TEN(STEP, 11) TEN(STEP, 12) TEN(STEP, 13) TEN(STEP, 14) \
    TEN(STEP, 15) TEN(STEP, 16) TEN(STEP, 17) TEN(STEP, 18) TEN(STEP, 19)

TEST(else_if_chain)
{
#define ARM(n) if (x == n) { *MINE = n; found = before + n; } else
    for (int x = I(100) + ID; x < 200; x += 64) {
        int before = x * 3, found = -1;
        HUNDRED(ARM) found = 0;
        CHECK(found, 4 * x);
        CHECK(*MINE, x);
    }
}

TEST(nested_conditions_keep_their_values)
{
#define OPEN(n) if (x >= n) { int outer = ++*MINE;
#define CLOSE(n) sum += outer; }
    int x = I(136) + ID, sum = 0;
    HUNDRED(OPEN) HUNDRED(CLOSE)
    CHECK(sum, (x - 99) * (x - 98) / 2);
}

TEST(run_of_returns)
{
#define LEAVE(n) if (x == n) { CHECK(*MINE, n - 100); return; } ++*MINE;
    int x = I(136) + ID;
    HUNDRED(LEAVE)
    CHECK(0, 1);
}
