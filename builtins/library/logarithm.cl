// Logarithms and inverse hyperbolic functions.

// ln(1 + f) for 1 + f within a factor of sqrt 2 of 1.
float __log_near_one(float f) { return mad(f * f, __log_polynomial(f), f); }

// It is 2 atanh s. Writing 2 s as f - s f keeps the error of s out of the leading term.
double __log_near_one(double f) {
    double s = f * __reciprocal(f + 2), square = s * s;
    return mad(s, mad(square, __log_polynomial(square), -f), f);
}

// The same for f in [-1/4, 1/2], which log1p can reach without rounding.
float __log1p_near_zero(float f) { return mad(f * f, __log1p_polynomial(f), f); }
double __log1p_near_zero(double f) { return __log_near_one(f); }

// The logarithm, to any base, of a number that is not both positive and finite.
Real __special_log(Real x) {
    if (T_BITS == 32 && ACCURATE_HARDWARE) return native_log2((float)x);
    return x == 0 ? -T_INFINITY : x < 0 ? T_NAN : x;
}

int __log_exponent(Real x, Real least) { return (__high(x) - __high(least)) >> HIGH_FRACTION; }

// (m, e) with x = m * 2^e and m within a factor of sqrt 2 of 1. If x has no finite logarithm, that is e.
Real2 __log_split(Real x) {
    int power = __log_exponent(x, SQRT_HALF);
    Real2 parts = (Real2)(__scale(x, -power), (Real)power);
    if (__rarely(!__is_positive_normal(x))) {
        parts.y = __special_log(x);
        if (!FLUSHES && x > 0 && x < 1) {
            x *= 0x1p64;
            power = __log_exponent(x, SQRT_HALF);
            parts = (Real2)(__scale(x, -power), (Real)(power - 64));
        }
    }
    return parts;
}

Real log(Real x) {
    Real2 parts = __log_split(x);
    return mad(parts.y, LN2, __log_near_one(parts.x - 1));
}

Real log2(Real x) {
    Real2 parts = __log_split(x);
    return mad(__log_near_one(parts.x - 1), LOG2E, parts.y);
}

// Accurate enough to give powers of ten exactly.
Real log10(Real x) {
    Real2 parts = __log_split(x);
    return mad(parts.y, LOG10_2_SHORT, mad(__log_near_one(parts.x - 1), LOG10E, parts.y * LOG10_2_SHORT_REST));
}

// ln((1 + x) * 2^doublings). The sum 1 + x only chooses the exponent, so its rounding does no harm.
Real __log1p_doubled(Real x, int doublings) {
    Real sum = 1 + x;
    int power = __log_exponent(sum, 0.75);
    Real f = __scale(x, -power) + mad(__scale(4.0, -power), 0.25, -1.0);
    Real result = mad((Real)(power + doublings), LN2, __log1p_near_zero(f));
    if (!__is_positive_normal(sum)) result = __special_log(sum);
    return result;
}

Real log1p(Real x) {
    Real result = __log1p_doubled(x, 0);
    return x == 0 ? x : result;
}

// From here on, 1 is lost beside x, so that asinh and acosh are ln 2x.
const float HUGE_BESIDE_ONE = 0x1p25;
const double HUGE_BESIDE_ONE = 0x1p54;

Real asinh(Real x) {
    Real a = fabs(x), excess = mad(a * a, __reciprocal(1 + __root(mad(a, a, 1.0))), a);
    int huge = !__below(a, HUGE_BESIDE_ONE);
    return copysign(__log1p_doubled(huge ? a : excess, huge), x);
}

Real acosh(Real x) {
    Real t = x - 1, excess = t + __root(t * (x + 1));
    int huge = !__below(x, HUGE_BESIDE_ONE);
    excess = huge ? t : excess;
    return __log1p_doubled(x < 1 ? T_NAN : excess, huge);
}

Real atanh(Real x) {
    Real a = fabs(x), excess = a * __reciprocal(mad(a, -0.5, 0.5));
    if (!__below(a, 1.0)) excess = a == 1 ? T_INFINITY : T_NAN;
    return copysign(0.5 * __log1p_doubled(excess, 0), x);
}
