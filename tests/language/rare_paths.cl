// Unrolled turns pass over the builtins' rare paths. Each test meets one in some turn, or in none.
#include "check.h"

TEST(a_sum_of_roots_meets_a_huge_one)
{
    for (int odd = I(-1); odd < 45; odd += 5) {
        double sum = 0, huge = 0;
        for (int i = 0; i < I(43); i++) {
            double side = i == odd + LANE % 3 ? 0x1p200 : i, root = sqrt(side * side);
            sum += root < 100 ? root : 0;
            huge += root < 100 ? 0 : root;
        }
        int turn = odd + LANE % 3, met = turn >= 0 && turn < 43;
        CHECK_DOUBLE(sum, 903 - met * turn);
        CHECK_DOUBLE(huge, met * 0x1p200);
    }
}

TEST(a_fixed_count_of_turns_meets_tiny_divisors)
{
    double sum = 0;
    for (int i = 0; i < 256; i++) {
        double scale = i == 8 * LANE + 7 ? 0x1p-1000 : D(1);
        sum += (i + 1) * scale / (2 * scale);
    }
    CHECK_DOUBLE(sum, 256 * 257 / 4);
}

TEST(only_some_turns_divide)
{
    double sum = 0;
    for (int i = 0; i < I(60); i++) {
        double scale = i == LANE ? 0x1p-1000 : D(1);
        if (i % 3) sum += i * scale / (i % 2 ? scale : -scale);
    }
    CHECK_DOUBLE(sum, 0);
    for (int i = 0; i < I(60); i++)
        if (i % 3 == LANE % 3) sum += 1 / (i == ID ? D(INFINITY) : D(4));
    CHECK_DOUBLE(sum, ID < 32 ? 4.75 : 5);
}

TEST(turns_load_their_divisors_early)
{
    global double *divisors = (global double *)MINE;
    for (int i = 0; i < 32; i++)
        divisors[i] = i == LANE ? INFINITY : I(i % 4 * 2);
    barrier(CLK_GLOBAL_MEM_FENCE);
    double sum = 0;
    for (int i = 0; i < I(32); i++)
        if (divisors[i] > 0) sum += 12 / divisors[i];
    CHECK_DOUBLE(sum, 88 - (LANE % 4 ? 6 / (LANE % 4) : 0));
}

TEST(only_one_lane_meets_an_infinite_angle)
{
    float sum = 0;
    for (int i = 0; i < I(64); i++)
        sum += cos(ID == 37 && i == 30 ? INFINITY : F(0));
    CHECK(ID == 37 ? isnan(sum) : sum == 64, 1);
}

TEST(a_rare_result_chooses_what_to_read_and_write)
{
    for (int i = 0; i < 4; i++)
        MINE[i] = 10 * i;
    int sum = 0;
    for (int i = 0; i < I(32); i++)
        sum += MINE[(long)(sqrt(i % 8 == 5 ? 0x1p402 : D(0x1p400)) * 0x1p-200)];
    for (int i = 0; i < I(32); i++)
        MINE[8] += sqrt(i == 21 ? 0 : D(4));
    CHECK(sum, 360);
    CHECK(MINE[8], 62);
}
