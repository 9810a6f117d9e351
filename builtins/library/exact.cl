// The math functions whose results are exact: signs, neighbours, rounding, exponents and remainders.

F copysign(F x, F sign) { return as_F((U)(as_U(x) & ~T_SIGN | as_U(sign) & T_SIGN)); }
Real copysign(Real x, Real sign) { return __with_high(x, __high(x) & INT_MAX | __high(sign) & INT_MIN); }
F nan(U code) { return as_F((U)(code | as_U(T_NAN))); }

F fdim(F x, F y) {
    F difference = x - y;
    return x <= y ? (F)0 : difference;
}

S __rank(F x) { return as_S(x) < 0 ? (S)(T_SIGN - as_U(x)) : as_S(x); }

// a < b for numbers, telling denormals apart even where arithmetic flushes them. Doubles keep theirs.
bool __precedes(F a, F b) { return T_BITS == 64 ? a < b : __rank(a) < __rank(b); }

bool __is_smaller(F a, F b) {
    if (T_BITS == 64) return fabs(a) < fabs(b);
    return isordered(a, b) & ((as_U(a) & ~T_SIGN) < (as_U(b) & ~T_SIGN));
}

F maxmag(F x, F y) {
    F tie = fmax(x, y);
    return __is_smaller(y, x) ? x : __is_smaller(x, y) ? y : tie;
}

F minmag(F x, F y) {
    F tie = fmin(x, y);
    return __is_smaller(x, y) ? x : __is_smaller(y, x) ? y : tie;
}

F nextafter(F x, F toward) {
    int up = __precedes(x, toward), down = __precedes(toward, x);
    F next = __step_away(x, up != (as_S(x) < 0) ? 1 : -1);
    next = (as_U(x) & ~T_SIGN) == 0 ? copysign(as_F((U)1), toward) : next;
    return isunordered(x, toward) ? T_NAN : up | down ? next : toward;
}

double trunc(double x) { return ROUNDS_DOUBLE ? __trunc(x) : copysign(floor(fabs(x)), x); }

double rint(double x) {
    if (ROUNDS_DOUBLE) return __rint(x);
    return __below(x, 0x1p52) ? copysign(fabs(x) + 0x1p52 - 0x1p52, x) : x;
}

// Adding a little less than a half never carries a value past the next integer by rounding.
F round(F x) { return trunc(x + copysign(__step_away((F)0.5, -1), x)); }

F modf(F x, AS F *whole) {
    F part = x - trunc(x);
    *whole = trunc(x);
    return copysign(isinf(x) ? (F)0 : part, x);
}

F fract(F x, AS F *whole) {
    F part = x - floor(x);
    *whole = floor(x);
    part = part == 1 ? __step_away((F)1, -1) : part;
    return isinf(x) | (x == 0) ? copysign((F)0, x) : part;
}

bool __is_denormal(Real x) { return (as_U(x) & ~T_SIGN) - 1 < as_U(T_MIN) - 1; }
int __normal_exponent(Real x) { return ((__high(x) & INT_MAX) >> HIGH_FRACTION) - T_BIAS; }

Real frexp(Real x, AS int *exponent) {
    int power = __normal_exponent(x) + 1;
    Real fraction = __scale(x, -power);
    if (!__is_positive_normal(fabs(x))) {
        int denormal = !FLUSHES && __is_denormal(x);
        power = denormal ? __exponent(x) + 1 : 0;
        fraction = denormal ? copysign(0.5 * __mantissa(x), x) : x + x;
    }
    *exponent = power;
    return fraction;
}

int ilogb(Real x) {
    int power = __normal_exponent(x);
    if (!__is_positive_normal(fabs(x))) {
        power = power > 0 ? INT_MAX : FP_ILOGB0;
        if (!FLUSHES && __is_denormal(x)) power = __exponent(x);
    }
    return power;
}

Real logb(Real x) {
    Real power = __normal_exponent(x);
    if (!__is_positive_normal(fabs(x))) {
        power = power > 0 ? fabs(x) : -T_INFINITY;
        if (!FLUSHES && __is_denormal(x)) power = __exponent(x);
    }
    return power;
}

// Each third of a large power is so large that a product which was rounded early ends as zero.
Real ldexp(Real x, int power) {
    if (abs(power) >= T_BIAS) {
        power = clamp(power, -3 * (T_BIAS - 3), 3 * (T_BIAS - 3));
        int third = power / 3;
        x = x * __scale(1.0, third) * __scale(1.0, third);
        power -= 2 * third;
    }
    return x * __scale(1.0, power);
}

// So many bits of a quotient come out of a rounded reciprocal with an error of less than one.
const int STEP_BITS = T_FRACTION - 3;

// The remainder of a by a moderate b, and the quotient plus SHIFTER, which must fit STEP_BITS.
Real2 __remainder_step(Real a, Real b) {
    Real shifted = a < b ? SHIFTER : mad(a, __reciprocal(b), SHIFTER);
    Real rest = __fused(SHIFTER - shifted, b, a);
    return rest < 0 ? (Real2)(rest + b, shifted - 1) : (Real2)(rest, shifted);
}

// Moves such a result to the nearest multiple of b, or the even one of two.
Real2 __to_nearest_multiple(Real2 result, Real b) {
    Real short_of_next = b - result.x;
    int odd = __shifted_integer(result.y) & 1;
    int up = (result.x > short_of_next) | (odd & (result.x == short_of_next));
    return up ? (Real2)(-short_of_next, result.y + 1) : result;
}

// For any magnitudes, and with only the last bits of the quotient.
NOINLINE Real2 __long_remainder(Real a, Real b, int nearest) {
    if (!(b > 0 && a < T_INFINITY)) return (Real2)(T_NAN, SHIFTER);
    Real2 result = (Real2)(a, SHIFTER);
    int power = 0;
    if (a >= b) {
        power = __exponent(b);
        int bits_left = __exponent(a) - power;
        U quotient = 0;
        result.x = __mantissa(a);
        b = __mantissa(b);
        do {
            int bits = min(bits_left, STEP_BITS - 1);
            result = __remainder_step(result.x * __scale(1.0, bits), b);
            quotient = (quotient << bits) + __shifted_integer(result.y);
            bits_left -= bits;
        } while (bits_left > 0);
        result.y = as_Real(as_U(SHIFTER) + (quotient & 127));
    }
    if (nearest) result = __to_nearest_multiple(result, b);
    return (Real2)(ldexp(result.x, power), result.y);
}

Real2 __remainder(Real x, Real y, int nearest) {
    Real a = fabs(x), b = fabs(y);
    Real2 result = __remainder_step(a, b);
    if (nearest) result = __to_nearest_multiple(result, b);
    if (!(__is_moderate(b) & (a < __scale(b, STEP_BITS)))) result = __long_remainder(a, b, nearest);
    return (Real2)(__flip(result.x, __high(x)), result.y);
}

Real fmod(Real x, Real y) { return __remainder(x, y, 0).x; }
Real remainder(Real x, Real y) { return __remainder(x, y, 1).x; }

Real remquo(Real x, Real y, AS int *quotient) {
    Real2 result = __remainder(x, y, 1);
    int last_bits = __shifted_integer(result.y) & 127;
    *quotient = (__high(x) ^ __high(y)) < 0 ? -last_bits : last_bits;
    return result.x;
}
