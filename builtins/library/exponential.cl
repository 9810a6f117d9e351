// Exponentials and hyperbolic functions.
//
// e^x is 2^n * e^r, where n is the integer nearest to x / ln 2. That n travels as `shifted`, n + SHIFTER.

// The first part of the step has so few digits that its multiples are exact.
Real __exp_reduce(Real x, Real n) { return mad(n, -LN2_SHORT_REST, mad(n, -LN2_SHORT, x)); }
Real __exp10_reduce(Real x, Real n) { return LN10 * mad(n, -LOG10_2_SHORT_REST, mad(n, -LOG10_2_SHORT, x)); }

Real __exp_near_zero(Real r) { return mad(mad(__exp_polynomial(r), r, 1.0), r, 1.0); }

// Whether 2^n and 2^-n stay normal when multiplied by a number near 1.
bool __is_safe_power(Real n) { return __below(n, (Real)(T_BIAS - 2)); }

// factor * 2^n for any n. Far out of range the factor may be anything, even a NaN.
Real __times_any_power(Real factor, Real shifted) {
    Real n = shifted - SHIFTER;
    int power = __shifted_integer(shifted), first = power >> 1;
    Real product = factor * __scale(1.0, first) * __scale(1.0, power - first);
    return __below(n, (Real)(2 * T_BIAS - 4)) ? product : n < 0 ? 0.0 : n + T_INFINITY;
}

// e^r * 2^n
Real __exp_combine(Real r, Real shifted) {
    Real factor = __exp_near_zero(r), result = __scale(factor, __shifted_integer(shifted));
    if (__rarely(!__is_safe_power(shifted - SHIFTER))) result = __times_any_power(factor, shifted);
    return result;
}

// The hardware's exp2 takes any n, which leaves an r so small that e^r is 1 + r.
const int HARDWARE_EXP = T_BITS == 32 && ACCURATE_HARDWARE && FUSED_FMA;

Real __hardware_exp(Real r, Real n) {
    Real power = native_exp2((float)n), result = mad(power, r, power);
    return result == result ? result : power;
}

Real exp(Real x) {
    if (HARDWARE_EXP) return __hardware_exp(__exp_reduce(x, x * LOG2E), x * LOG2E);
    Real shifted = mad(x, LOG2E, SHIFTER);
    return __exp_combine(__exp_reduce(x, shifted - SHIFTER), shifted);
}

Real exp10(Real x) {
    if (HARDWARE_EXP) return __hardware_exp(__exp10_reduce(x, x * LOG2_10), x * LOG2_10);
    Real shifted = mad(x, LOG2_10, SHIFTER);
    return __exp_combine(__exp10_reduce(x, shifted - SHIFTER), shifted);
}

Real exp2(Real x) {
    if (T_BITS == 32 && ACCURATE_HARDWARE) return native_exp2((float)x);
    Real shifted = x + SHIFTER;
    return __exp_combine((x - (shifted - SHIFTER)) * LN2, shifted);
}

// e^x - 1, where x / ln 2 is a safe power.
Real __moderate_expm1(Real x) {
    Real shifted = mad(x, LOG2E, SHIFTER), r = __exp_reduce(x, shifted - SHIFTER);
    Real power = __scale(1.0, __shifted_integer(shifted));
    return mad(power, mad(r * r, __exp_polynomial(r), r), power - 1);
}

Real expm1(Real x) {
    Real result = __moderate_expm1(x);
    if (!__below(x, (Real)(T_BIAS * 2 / 3))) result = x < 0 ? -1.0 : exp(x);
    return copysign(result, x);
}

// (e^a + sign * e^-a) / 2 for a >= 0, from sinh r and cosh r, so that nothing cancels or is divided.
Real __hyperbolic(Real a, Real sign) {
    Real shifted = mad(a, LOG2E, SHIFTER), r = __exp_reduce(a, shifted - SHIFTER), square = r * r;
    Real odd = mad(r * square, __sinh_polynomial(square), r);
    Real even_less_one = square * __cosh_polynomial(square);
    int power = __shifted_integer(shifted);
    Real up = __scale(0.5, power), down = __scale(0.5, -power);
    Real of_even = mad(sign, down, up), of_odd = mad(-sign, down, up);
    Real result = mad(of_odd, odd, of_even * even_less_one) + of_even;
    if (!__is_safe_power(shifted - SHIFTER)) result = __times_any_power(odd + even_less_one + 1, shifted - 1);
    return result;
}

Real sinh(Real x) { return copysign(__hyperbolic(fabs(x), -1.0), x); }

Real cosh(Real x) {
    if (!HARDWARE_EXP || !__below(x, 87.0)) return __hyperbolic(fabs(x), 1.0);
    Real growth = exp(fabs(x));
    return 0.5 * (growth + __reciprocal(growth));
}

float tanh(float x) {
    float square = x * x, small = x * mad(square, __tanh_polynomial(square), 1.0);
    float large = mad(-2.0, __reciprocal(exp2(fmin(fabs(x), 10.0) * (2 * LOG2E)) + 1), 1.0);
    return fabs(x) >= 0.625 ? copysign(large, x) : small;
}

double tanh(double x) {
    double growth = __moderate_expm1(2 * fabs(x)), inverse = __reciprocal(growth + 2);
    double result = __below(x, 0.625) ? growth * inverse : mad(-2.0, inverse, 1.0);
    if (!__below(x, 20.0)) result = x == x ? 1.0 : x;
    return copysign(result, x);
}
