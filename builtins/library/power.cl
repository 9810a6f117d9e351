// Powers and roots. A pair is a sum (x, y) of a number and what rounding it left out.

// log2(x) as a pair, from the series of atanh s with s = (m - 1) / (m + 1), its first two terms in pairs.
// If x has no finite logarithm, the pair is NaN.
Real2 __log2_pair(Real x) {
    Real2 parts = __log_split(x);
    Real f = parts.x - 1, inverse = __reciprocal(parts.x + 1);
    Real s = f * inverse, s_rest = inverse * __fused(-s, f, mad(-2.0, s, f));
    Real square = s * s, cube = square * s;
    Real cube_rest = mad(__product_error(s, s, square), s, __product_error(square, s, cube));

    Real first = mad(s, ATANH_1, parts.y), sum = mad(cube, ATANH_3, first);
    Real rest = __fused(s, ATANH_1, parts.y - first) + __fused(cube, ATANH_3, first - sum);
    rest = mad(s, ATANH_1_REST, mad(cube_rest, ATANH_3, rest));
    rest = mad(s_rest, mad(square, mad(square, ATANH_1, ATANH_1), ATANH_1), rest);
    rest = mad(cube, mad(square, __log2_tail_polynomial(square), ATANH_3_REST), rest);
    Real total = sum + rest;
    return (Real2)(total, rest - (total - sum));
}

Real2 __pair_product(Real2 a, Real b) {
    Real product = a.x * b;
    return (Real2)(product, mad(a.y, b, __product_error(a.x, b, product)));
}

// factor * 2^power, for any power and a positive factor.
NOINLINE Real __times_exp2_pair(Real factor, Real2 power) {
    Real shifted = power.x + SHIFTER, r = (power.x - (shifted - SHIFTER) + power.y) * LN2;
    return __times_any_power(factor * __exp_near_zero(r), shifted);
}

// a^(y + y_rest) for a >= 0. It is NaN for 0^0, inf^0 and 1^inf, as powr wants.
Real __power(Real a, Real y, Real y_rest) {
    Real2 logarithm = __log2_pair(a), power = __pair_product(logarithm, y);
    if (!(__is_constant(y_rest) && y_rest == 0)) power.y = mad(logarithm.x, y_rest, power.y);
    if (__rarely(!__is_safe_power(power.x))) {
        if (a == 0 || a == T_INFINITY) power.x = __special_log(a) * y;
        return __times_exp2_pair(1.0, power);
    }
    if (T_BITS == 32 && ACCURATE_HARDWARE) {
        Real rough = native_exp2((float)power.x);
        return mad(rough, power.y * LN2, rough);
    }
    Real shifted = power.x + SHIFTER, r = (power.x - (shifted - SHIFTER) + power.y) * LN2;
    return __scale(__exp_near_zero(r), __shifted_integer(shifted));
}

// Kernels often write squares and cubes as powers.
bool __is_small_constant(Real y) { return __is_constant(y) && (y == 1 || y == 2 || y == 3 || y == 4); }
Real __small_power(Real x, Real y) { return y == 1 ? x : y == 2 ? x * x : y == 3 ? x * x * x : (x * x) * (x * x); }

// x^y from |x|^y.
Real __signed_power(Real x, Real y, Real result) {
    if ((__high(x) < 0) | (result != result)) {
        if (fabs(x) == 1 && y == y) result = 1;
        if (fabs(y - 2 * trunc(0.5 * y)) == 1) result = copysign(result, x);
        if (y != trunc(y) && x < 0 && x > -T_INFINITY) result = T_NAN;
        if (x == 1 || y == 0) result = 1;
    }
    return result;
}

Real pow(Real x, Real y) {
    if (__is_small_constant(y)) return __small_power(x, y);
    return __signed_power(x, y, __power(fabs(x), y, 0.0));
}

Real powr(Real x, Real y) {
    Real result = __power(fabs(x), y, 0.0);
    // Without a fused fma, splitting the very largest y overflows.
    if (!FUSED_FMA && x == 1 && isfinite(y)) result = 1;
    return x < 0 ? T_NAN : result;
}

Real pown(Real x, int n) {
    Real y = n, y_rest = 0;
    if (__is_small_constant(y)) return __small_power(x, y);
    if (T_BITS == 32) y_rest = (Real)(n & 255) - (y - (Real)(n & ~255));
    Real result = __flip(__power(fabs(x), y, y_rest), __high(x) & n << 31);
    return n == 0 ? 1.0 : result;
}

Real rootn(Real x, int n) {
    Real y = __reciprocal((Real)n);
    Real result = __flip(__power(fabs(x), y, y * __fused(-y, (Real)n, 1.0)), __high(x) & n << 31);
    return (n == 0) | ((x < 0) & ~n) ? T_NAN : result;
}

// The cube root of a, from an estimate of a^(-2/3).
Real __refine_cbrt(Real a, Real estimate) {
    Real root = a * estimate, error = __fused(-(root * estimate), root, 1.0);
    return mad(root * error, T_BITS == 32 ? ONE_THIRD : mad(error, (2 * ONE_THIRD * ONE_THIRD), ONE_THIRD), root);
}

float __normal_cbrt(float a) { return __refine_cbrt(a, native_exp2(native_log2(a) * (-2 * ONE_THIRD))); }

// The estimate is made in float, of what is left when a multiple of three is taken off the exponent.
double __normal_cbrt(double a) {
    int third = (int)((uint)(__high(a) >> 20) * 21846 >> 16) - 1023 / 3;
    a = __scale(a, -3 * third);
    float estimate = native_exp2(native_log2(__narrow_estimate(a)) * -0.6666667f);
    return __scale(__refine_cbrt(a, __widen_estimate(estimate)), third);
}

Real cbrt(Real x) {
    Real a = fabs(x), root = __normal_cbrt(a);
    if (!__is_positive_normal(a)) {
        root = a + a;
        if (!FLUSHES && a > 0 && a < 1) root = __normal_cbrt(a * 0x1p60) * 0x1p-20;
    }
    return copysign(root, x);
}
