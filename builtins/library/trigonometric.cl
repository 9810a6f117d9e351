// Sines, cosines and tangents.
//
// An angle is reduced to (r, shifted): r in [-pi/4, pi/4], and the number of quarter turns plus SHIFTER.

// Up to here, three parts of pi/2 reduce every angle to full precision.
const float SMALL_ANGLE = 0x1p16;
const double SMALL_ANGLE = 0x1p31;

Real2 __reduce_radians(Real x) {
    Real shifted = mad(x, TWO_OVER_PI, SHIFTER), n = shifted - SHIFTER;
    // The sign of a zero survives only if every product is -0.
    Real r = __fused(n, -HALF_PI_3, __fused(n, -HALF_PI_2, __fused(n, -HALF_PI_1, x)));
    if (!FUSED_FMA && x == 0) r = x;
    Real2 angle = (Real2)(r, shifted);
    if (__rarely(!__below(x, SMALL_ANGLE))) angle = __reduce_large_radians(x);
    return angle;
}

// The word that starts so many bits into two.
U __funnel(I upper, I lower, int bits) { return upper << bits | lower >> 1 >> (T_BITS - 1 - bits); }

// Payne and Hanek's method: only a window of the bits of 2/pi matters to x * 2/pi modulo 4.
NOINLINE Real2 __reduce_large_radians(Real x) {
    if (!isfinite(x)) return (Real2)(T_NAN, SHIFTER);
    uint start = __normal_exponent(x) - T_FRACTION - 2 + T_BITS;
    U4 words = __two_over_pi_words(x, start / T_BITS);
    int skipped = start % T_BITS;
    U upper = __funnel(words.x, words.y, skipped);
    U middle = __funnel(words.y, words.z, skipped);
    U lower = __funnel(words.z, words.w, skipped);

    U digits = __significand(x), carried = mul_hi(digits, lower);
    U second = digits * middle + carried;
    U first = digits * upper + mul_hi(digits, middle) + (second < carried);
    int quarters = (first + (T_SIGN >> 2)) >> (T_BITS - 2);

    // The signed fraction of a quarter turn, whose first word is never all zeros or all ones.
    U negative = (S)(first << 2) >> (T_BITS - 1);
    first = __funnel(first, second, 2) ^ negative;
    second = __funnel(second, digits * lower, 2) ^ negative;
    int zeros = clz(first);
    Real r = (Real)mul_hi(__funnel(first, second, zeros), (U)QUARTER_PI_WORD) * __scale(1.0, 1 - T_BITS - zeros);
    return (Real2)(__flip(r, (int)negative ^ __high(x)), SHIFTER + (x < 0 ? -quarters : quarters));
}

// The same for x half turns, where the reduction is exact.
Real2 __reduce_half_turns(Real x) {
    if (!__below(x, __scale(1.0, T_FRACTION - 2))) x -= 2 * trunc(0.5 * x);
    Real shifted = mad(x, 2.0, SHIFTER);
    return (Real2)(mad(shifted - SHIFTER, -0.5, x) * PI, shifted);
}

Real __sin_near_zero(Real r) { return r * mad(r * r, __sin_polynomial(r * r), 1.0); }
Real __cos_near_zero(Real r) { return mad(r * r, __cos_polynomial(r * r), 1.0); }

// The sine of the angle after so many more quarter turns.
Real __sine(Real2 angle, int more) {
    int quarters = (int)as_S(angle.y) + more;
    Real sine = __sin_near_zero(angle.x), cosine = __cos_near_zero(angle.x);
    return __flip(quarters & 1 ? cosine : sine, quarters << 30);
}

float __tangent(float2 angle) {
    float r = angle.x, tangent = r * mad(r * r, __tan_polynomial(r * r), 1.0);
    return as_int(angle.y) & 1 ? -__reciprocal(tangent) : tangent;
}

double __tangent(double2 angle) {
    double sine = __sin_near_zero(angle.x), cosine = __cos_near_zero(angle.x);
    int odd = (int)as_long(angle.y) & 1;
    return __flip((odd ? cosine : sine) * __reciprocal(odd ? sine : cosine), odd << 31);
}

Real sin(Real x) { return __sine(__reduce_radians(x), 0); }
Real cos(Real x) { return __sine(__reduce_radians(x), 1); }
Real tan(Real x) { return __tangent(__reduce_radians(x)); }

F sincos(F x, AS F *cosine) {
    Real2 angle = __reduce_radians((Real)x);
    *cosine = __sine(angle, 1);
    return __sine(angle, 0);
}

// Adding zero would do, but some drivers drop that addition.
Real __with_positive_zero(Real x) { return x == 0 ? 0.0 : x; }

Real sinpi(Real x) { return __flip(__with_positive_zero(__sine(__reduce_half_turns(fabs(x)), 0)), __high(x)); }
Real cospi(Real x) { return __with_positive_zero(__sine(__reduce_half_turns(x), 1)); }

Real tanpi(Real x) {
    Real2 angle = __reduce_half_turns(fabs(x));
    Real tangent = __tangent(angle);
    int quarters = as_S(angle.y);
    if (angle.x == 0) tangent = __flip(quarters & 1 ? T_INFINITY : 0.0, quarters << 30);
    return __flip(tangent, __high(x));
}
