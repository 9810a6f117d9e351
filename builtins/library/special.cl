// The error and gamma functions.

float erf(float x) {
    float small = x * __erf_polynomial(x * x);
    float large = 1 - native_exp2(__log2_erfc_polynomial(fmin(fabs(x), 4.0)));
    return fabs(x) >= 1 ? copysign(large, x) : small;
}

double erf(double x) {
    double a = fabs(x) > 6 ? 6.0 : fabs(x);
    return copysign(__moderate_expm1(a * __log_erfc_polynomial(a)), x);
}

// From here on, erfc is zero.
const float ERFC_END = 10.25;
const double ERFC_END = 27.5;

// erfc a = e^(-a^2) P(u - 1/2) / (a + K), where u = a / (a + K) maps the half line to [0, 1).
Real erfc(Real x) {
    Real a = fabs(x) > ERFC_END ? ERFC_END : fabs(x);
    Real inverse = __reciprocal(a + ERFC_POLE), square = a * a;
    Real factor = __erfc_polynomial(mad(a, inverse, -0.5)) * inverse;
    Real result = exp(-square) * mad(factor, -__product_error(a, a, square), factor);
    return x > 0 ? result : x == 0 ? 1.0 : 2 - result;
}

// The product of the steps of 1 that lie between x and 2 + f, where x = n + f. It is
// gamma(x) / gamma(2 + f) if n >= 2, and else the inverse of that.
Real __gamma_steps(Real x, Real n) {
    Real factor = n < 2 ? x : x - (n - 2), left = fabs(n - 2), product = 1;
    for (; left > 1; left -= 2) {
        product *= factor * (factor + 1);
        factor += 2;
    }
    return left > 0 ? product * factor : product;
}

// Stirling's series serves from here on.
const float STIRLING_START = 4.0;
const double STIRLING_START = 8.0;

// ln gamma(a) - ((a - 1/2) (ln a - 1) + (ln 2 pi - 1) / 2)
Real __stirling_rest(Real a) {
    Real inverse = __reciprocal(a);
    return inverse * __stirling_polynomial(inverse * inverse);
}

// Steps reach every factorial that is exact. Past GAMMA_END the result is infinite or zero.
const float GAMMA_BY_STEPS = 32.5;
const double GAMMA_BY_STEPS = 23.5;
const float GAMMA_END = 48.0;
const double GAMMA_END = 200.0;

NOINLINE Real __large_gamma(Real x) {
    Real a = fabs(x) > GAMMA_END ? GAMMA_END : fabs(x);
    Real2 logarithm = __log2_pair(a);
    Real less_one = logarithm.x - LOG2E;
    logarithm = (Real2)(less_one, (logarithm.x - less_one - LOG2E) + (logarithm.y - LOG2E_REST));
    Real2 power = __pair_product(logarithm, a - 0.5);
    power.y = mad(__stirling_rest(a), LOG2E, power.y);
    Real factor = STIRLING_FACTOR, sine = 1;
    if (x < 0) {
        // The reflection formula.
        sine = sinpi(x);
        factor = PI * __reciprocal(fabs(sine) * a * STIRLING_FACTOR);
        power = -power;
    }
    return fabs(sine) > 0 ? copysign(__times_exp2_pair(factor, power), sine) : T_NAN;
}

Real tgamma(Real x) {
    if (!__below(x, GAMMA_BY_STEPS)) return __large_gamma(x);
    Real n = rint(x), f = x - n, steps = __gamma_steps(x, n);
    Real inverse = mad(f, __inverse_gamma_polynomial(f), 1.0);
    if (n >= 2) return steps * __reciprocal(inverse);
    return f == 0 && n < 0 ? T_NAN : __divide(1.0, inverse * steps);
}

// ln |gamma(x)|, and a number with the sign of gamma(x), which is zero at the poles.
Real2 __log_gamma(Real x) {
    // Both ways end in scale * (ln a - bias) + rest, so that lanes which differ share the logarithm.
    Real a = fabs(x), scale = a - 0.5, bias = 1, sign = 1, rest;
    if (__below(x, STIRLING_START)) {
        Real n = rint(x), f = x - n;
        sign = __gamma_steps(x, n);
        a = fabs(sign);
        scale = n < 2 ? -1.0 : 1.0;
        bias = 0;
        rest = f * __log_gamma_polynomial(f);
    } else {
        rest = __stirling_rest(__below(x, HUGE_BESIDE_ONE) ? a : HUGE_BESIDE_ONE) + LOG_STIRLING_FACTOR;
    }
    Real result = mad(scale, log(a) - bias, rest);
    return x <= -STIRLING_START ? __reflect_log_gamma(x, result) : (Real2)(result, sign);
}

NOINLINE Real2 __reflect_log_gamma(Real x, Real of_magnitude) {
    Real sine = sinpi(x);
    if (!(fabs(sine) > 0)) return (Real2)(T_INFINITY, 0.0);
    return (Real2)(-log(fabs(sine * x) * ONE_OVER_PI) - of_magnitude, sine);
}

Real lgamma(Real x) { return __log_gamma(x).x; }

Real lgamma_r(Real x, AS int *sign) {
    Real2 result = __log_gamma(x);
    *sign = (result.y > 0) - (result.y < 0);
    return result.x;
}
