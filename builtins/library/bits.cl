// What the math routines share: access to a float's fields, and products without rounding.
//
// The high word of a float is all of it; that of a double holds its sign, exponent and first 20
// digits. Working on it keeps the routines for doubles free of 64-bit integers.

const int HIGH_FRACTION = T_FRACTION + 32 - T_BITS;

int __high(float x) { return as_int(x); }
int __high(double x) { return as_int2(x).y; }
float __with_high(float x, int high) { return as_float(high); }
double __with_high(double x, int high) { return as_double((int2)(as_int2(x).x, high)); }

// The first 21 digits of a positive number in the range of floats. Conversions would be far slower.
float __narrow_estimate(double x) { return as_float((__high(x) - ((1023 - 127) << 20)) << 3); }
double __widen_estimate(float x) { return as_double((uint2)(0, (as_uint(x) >> 3) + ((1023 - 127) << 20))); }

// x * 2^power, where both are normal.
Real __scale(Real x, int power) { return __with_high(x, __high(x) + (power << HIGH_FRACTION)); }

// x, negated if the top bit of `sign` is set.
Real __flip(Real x, int sign) { return __with_high(x, __high(x) ^ (sign & INT_MIN)); }

// Whether |x| < limit, which must have at most 21 digits. False for a NaN.
bool __below(Real x, Real limit) { return fabs(as_float(__high(x))) < as_float(__high(limit)); }

// Whether 2^least <= x < 2^beyond. False for a NaN.
bool __between(Real x, int least, int beyond) {
    return (uint)(__high(x) - ((least + T_BIAS) << HIGH_FRACTION)) < (uint)(beyond - least) << HIGH_FRACTION;
}

bool __is_positive_normal(Real x) { return __between(x, 1 - T_BIAS, T_BIAS + 1); }

// Whether products and quotients of such numbers, and their rounding errors, are all normal.
bool __is_moderate(Real x) { return __between(x, -T_BIAS / 3, T_BIAS / 3); }

// The same of |x|, which for a double takes an instruction to make.
bool __has_moderate_size(double x) { return __below(x, 0x1p341) & !__below(x, 0x1p-341); }

// Adding this rounds a small number to an integer, which then stands in the sum's last bits.
const float SHIFTER = 0x1.8p23;
const double SHIFTER = 0x1.8p52;

int __shifted_integer(Real shifted) { return (int)as_S(shifted) - (int)as_S(SHIFTER); }

// How far a finite x other than zero must move left to have its first digit where a normal one has.
int __denormal_shift(Real x) { return max((int)clz(as_U(x) & ~T_SIGN) - (T_BITS - T_FRACTION - 1), 0); }

// x is __significand(x) * 2^(__exponent(x) - T_FRACTION), whether or not the device keeps denormals.
U __significand(Real x) { return (as_U(x) << __denormal_shift(x) & (as_U(T_MIN) - 1)) | as_U(T_MIN); }
int __exponent(Real x) { return max((__high(x) & INT_MAX) >> HIGH_FRACTION, 1) - T_BIAS - __denormal_shift(x); }

// The same digits, in [1, 2).
Real __mantissa(Real x) { return as_Real(__significand(x) | as_U(1.0)); }

// digits * 2^power, rounded to nearest even. The digits are not zero.
Real __assemble(Real sign, ulong digits, int power) {
    int zeros = clz(digits);
    int field = power + 63 - zeros + T_BIAS;
    int dropped = 63 - T_FRACTION + max(1 - field, 0);
    digits <<= zeros;
    ulong kept = dropped < 64 ? digits >> dropped : 0;
    ulong rest = dropped <= 64 ? digits << (64 - dropped) : 0;
    kept += (rest | (kept & 1)) > 1UL << 63;
    U bits = ((U)max(field - 1, 0) << T_FRACTION) + (U)kept;
    return copysign(field > 2 * T_BIAS ? T_INFINITY : as_Real(bits), sign);
}

// x rounded to half its digits, so that products of such parts, and of what they leave, are exact.
Real __upper_half(Real x) {
    U unit = (U)1 << (T_FRACTION + 2) / 2;
    return as_Real((as_U(x) + unit / 2) & -unit);
}

// What `product`, the rounded a * b, lacks of the exact one (Dekker's method where fma is not fused).
Real __product_error(Real a, Real b, Real product) {
    if (FUSED_FMA) return mad(a, b, -product);
    Real a1 = __upper_half(a), a2 = a - a1;
    Real b1 = __upper_half(b), b2 = b - b1;
    return mad(a2, b2, mad(a2, b1, mad(a1, b2, mad(a1, b1, -product))));
}

// a * b + c from the exact product. Where c cancels most of that, as good as fma and far cheaper.
Real __fused(Real a, Real b, Real c) {
    if (FUSED_FMA) return mad(a, b, c);
    Real product = a * b;
    return (product + c) + __product_error(a, b, product);
}
