// Division and square roots: quick forms for the library's own use, then OpenCL's.

// 1 / x, where both are normal. Exact enough for an estimate that is refined, or within about an ULP.
float __reciprocal(float x) { return 1.0 / x; }

// The float unit estimates the inverse of the digits; sign and exponent are put back as bits.
double __reciprocal(double x) {
    int high = __high(x);
    float estimate = 1.0f / as_float(high << 3 & 0x007fffff | 0x3f800000);
    double r = __with_high(0.0, (as_uint(estimate) >> 3) + ((2 * 1023 - 127) << 20) - (high & 0xfff00000));
    double error = __fused(-x, r, 1.0);
    return mad(r, mad(error, error, error), r);
}

// Whether `__rsqrt_estimate` takes x, and the square of a root of it has a normal rounding error.
bool __has_easy_root(Real x) { return __between(x, -72, 120); }

// 1 / sqrt(x) to 19 bits or more, for a positive x in the range of floats.
float __rsqrt_estimate(float x) { return native_rsqrt(x); }
double __rsqrt_estimate(double x) { return __widen_estimate(native_rsqrt(__narrow_estimate(x))); }

// Corrects `value`, a multiple of that estimate, by the series of 1 / sqrt(1 + error).
double __refine_root(double value, double x, double estimate) {
    double error = __fused(x * estimate, estimate, -1.0);
    return mad(value * error, mad(error, 0.375, -0.5), value);
}

// sqrt(x) within about an ULP, for zero or such an x.
float __root(float x) { return sqrt(x); }

double __root(double x) {
    double estimate = __rsqrt_estimate(x);
    return __refine_root(x * estimate, x, estimate);
}

// The driver multiplies by a reciprocal, which must not leave the normal range.
float __divide(float x, float y) {
    if (IEEE_DIVIDE) return x / y;
    bool flushes_anyway = FLUSHES && __is_constant(x) && fabs(x) <= 1;
    if (!flushes_anyway && fabs(y) > 0x1p126) {
        x *= 0.25;
        y *= 0.25;
    }
    if (!FLUSHES && fabs(y) < T_MIN) {
        x *= 0x1p24;
        y *= 0x1p24;
    }
    return x / y;
}

// Markstein's method: with a correctly rounded inverse, one correction makes the quotient so too. Newton's step gives
// that inverse from one within an ULP, unless the divisor's digits are all ones.
double __divide(double x, double y) {
    bool is_power_of_two = __is_constant(y) && as_ulong(y) << 12 == 0 && __has_moderate_size(y);
    if (IEEE_DIVIDE || is_power_of_two || __is_constant(x) && __is_constant(y)) return x / y;
    if (!FUSED_FMA) return __exact_divide(x, y);
    double inverse = __reciprocal(y);
    inverse = __is_constant(y) ? 1.0 / y : mad(inverse, mad(-y, inverse, 1.0), inverse);
    double quotient = x * inverse;
    if (!(__is_constant(x) && x == 1)) quotient = mad(mad(-y, quotient, x), inverse, quotient);
    bool is_easy = __has_moderate_size(x) & __has_moderate_size(y) & (as_int2(y).x != -1);
    if (__rarely(!is_easy)) quotient = __flip(__extreme_quotient(fabs(x), fabs(y)), __high(x) ^ __high(y));
    return quotient;
}

// One correction in float leaves too little error to change how the quotient rounds to half.
F __divide(F x, F y) {
    float inverse = 1.0 / (float)y, quotient = (float)x * inverse;
    float corrected = mad(__fused(-quotient, (float)y, (float)x), inverse, quotient);
    return (F)(fabs(corrected) > 0 ? corrected : quotient);
}

Real __exact_divide(Real x, Real y) {
    if (IEEE_DIVIDE) return x / y;
    Real a = fabs(x), b = fabs(y), quotient = __nearest_quotient(a, b);
    if (__rarely(!(__is_moderate(a) & __is_moderate(b)))) quotient = __extreme_quotient(a, b);
    return __flip(quotient, __high(x) ^ __high(y));
}

// a / b correctly rounded, for moderate operands: of the two neighbours, the one that leaves less over.
Real __nearest_quotient(Real a, Real b) {
    Real inverse = __reciprocal(b), quotient = a * inverse;
    quotient = mad(__fused(-quotient, b, a), inverse, quotient);
    Real over = __fused(-quotient, b, a);
    Real other = __step_away(quotient, over < 0 ? -1 : 1);
    return fabs(__fused(-other, b, a)) < fabs(over) ? other : quotient;
}

NOINLINE Real __extreme_quotient(Real a, Real b) {
    if (b == 0) return a * T_INFINITY;
    if (b == T_INFINITY) return a < b ? 0.0 : T_NAN;
    if (a == 0 || !isfinite(a) || b != b) return a * b;
    int power = __exponent(a) - __exponent(b);
    a = __mantissa(a);
    b = __mantissa(b);
    // The quotient may be rounded again, to a denormal, so it must say on which side the exact one lies.
    Real quotient = __nearest_quotient(a, b), over = __fused(-quotient, b, a);
    ulong digits = ((ulong)__significand(quotient) << 3) + (over > 0) - (over < 0);
    return __assemble(1.0, digits, power + __exponent(quotient) - T_FRACTION - 3);
}

// x is this, in [1, 4), times 4^(__exponent(x) >> 1).
Real __root_operand(Real x) { return __scale(__mantissa(x), __exponent(x) & 1); }

Real __exact_sqrt(Real x) {
    if (IEEE_SQRT) return native_sqrt(x);
    Real estimate = __rsqrt_estimate(x), root = T_BITS == 32 ? x * estimate : __root(x);
    // Newton's step is -excess / (2 root). It rounds as a slightly shorter and a slightly longer
    // one do, if those agree.
    Real excess = __fused(root, root, -x);
    int slope = __high(estimate) + INT_MIN - (1 << HIGH_FRACTION);
    Real shorter = mad(excess, __with_high(0.0, slope - 16), root);
    Real longer = mad(excess, __with_high(0.0, slope + 16), root);
    if (__rarely(!__has_easy_root(x) | ((int)as_S(shorter) != (int)as_S(longer)))) return __hard_sqrt(x);
    return shorter;
}

NOINLINE Real __hard_sqrt(Real x) {
    if (!(x > 0 && x < T_INFINITY)) return x == 0 ? copysign(0.0, x) : x < 0 ? T_NAN : x;
    Real a = __root_operand(x), estimate = __rsqrt_estimate(a), root = T_BITS == 32 ? a * estimate : __root(a);
    root = mad(__fused(-root, root, a), 0.5 * estimate, root);
    // Tuckerman's test: the nearest root has below * root < a <= above * root.
    int too_small = __fused(-root, __step_away(root, 1), a) > 0;
    int too_large = __fused(-root, __step_away(root, -1), a) <= 0;
    return __scale(__step_away(root, too_small - too_large), __exponent(x) >> 1);
}

float sqrt(float x) { return ACCURATE_HARDWARE ? native_sqrt(x) : __exact_sqrt(x); }
F sqrt(F x) { return __exact_sqrt((Real)x); }

float __easy_rsqrt(float x) { return native_rsqrt(x); }

double __easy_rsqrt(double x) {
    double estimate = __rsqrt_estimate(x);
    return __refine_root(estimate, x, estimate);
}

Real rsqrt(Real x) {
    if (T_BITS == 32 && (ACCURATE_HARDWARE || IEEE_SQRT)) return native_rsqrt(x);
    Real result = __easy_rsqrt(x);
    if (__rarely(!__has_easy_root(x))) result = __extreme_rsqrt(x);
    return result;
}

NOINLINE Real __extreme_rsqrt(Real x) {
    if (x == 0) return copysign(T_INFINITY, x);
    if (x == T_INFINITY) return 0;
    return x > 0 ? __scale(__easy_rsqrt(__root_operand(x)), -(__exponent(x) >> 1)) : T_NAN;
}
