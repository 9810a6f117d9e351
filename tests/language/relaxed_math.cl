// The builtins that trade precision for speed still compute the right function.
// Options: -cl-fast-relaxed-math
#include "check.h"

#define CHECK_NEAR(found, expected) CHECK(fabs((found) - (expected)) <= 1e-3f * fabs(expected), 1)
#define CHECK_BOTH(name, arguments, expected) \
    CHECK_NEAR(name arguments, expected); \
    CHECK_NEAR(native_##name arguments, expected)

TEST(relaxed_and_native)
{
    float two = F(2), cosine;
    CHECK_BOTH(sin, (two), 0.9092974f);
    CHECK_BOTH(cos, (two), -0.4161468f);
    CHECK_BOTH(tan, (two), -2.1850399f);
    CHECK_BOTH(exp, (two), 7.3890561f);
    CHECK_BOTH(exp2, (two + 1), 8.0f);
    CHECK_BOTH(exp10, (two), 100.0f);
    CHECK_BOTH(log, (two), M_LN2_F);
    CHECK_BOTH(log2, (two + 6), 3.0f);
    CHECK_BOTH(log10, (two), 0.30103f);
    CHECK_BOTH(sqrt, (two), M_SQRT2_F);
    CHECK_BOTH(rsqrt, (two), M_SQRT1_2_F);
    CHECK_BOTH(powr, (two + 1, two), 9.0f);
    CHECK_NEAR(native_divide(3.0f, two), 1.5f);
    CHECK_NEAR(native_recip(two), 0.5f);
    CHECK_NEAR(sincos(two, &cosine), 0.9092974f);
    CHECK_NEAR(cosine, -0.4161468f);
    CHECK_NEAR(pow(-two, two + 1), -8.0f);
    CHECK_NEAR(pown(-two, I(-2)), 0.25f);
    CHECK_NEAR(distance((float2)(two, 0), (float2)(5, 4)), 5.0f);
    CHECK_NEAR(normalize((float2)(two + 1, 4)).y, 0.8f);
}
