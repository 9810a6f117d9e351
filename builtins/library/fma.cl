// fma, which is exact whether or not the driver's instruction is.

Real fma(Real a, Real b, Real c) {
    if (FUSED_FMA) return mad(a, b, c);
    if (T_BITS == 32 && HAS_DOUBLE) return __sum_to_odd((double)a * (double)b, (double)c);
    return __fma_by_integers(a, b, c);
}

F fma(F a, F b, F c) {
    if (FUSED_FMA) return mad(a, b, c);
    return convert_half(__sum_to_odd((float)a * (float)b, (float)c));
}

// A sum whose last bit is set if it is inexact, so that rounding it again to a narrower type is right.
Real __sum_to_odd(Real a, Real b) {
    Real sum = a + b, b_part = sum - a;
    Real error = (a - (sum - b_part)) + (b - b_part);
    Real odd = as_Real((as_S(sum) - ((error < 0) != (sum < 0))) | 1);
    return fabs(error) > 0 ? odd : sum;
}

// Shifts 128 bits (lower word first) right, and sets the last bit if any that fell out was set.
ulong2 __shift_sticky(ulong2 x, int count) {
    if (count >= 64) x = (ulong2)(x.y | (x.x != 0), 0);
    count = count >= 64 ? min(count - 64, 63) : count;
    ulong lost = x.x << 1 << (63 - count), carried = x.y << 1 << (63 - count);
    return (ulong2)(x.x >> count | carried | (lost != 0), x.y >> count);
}

ulong2 __negate_wide(ulong2 x) { return (ulong2)(-x.x, ~x.y + (x.x == 0)); }

NOINLINE Real __fma_by_integers(Real a, Real b, Real c) {
    if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b)) return a * b + c;
    if (c == 0) return a * b;
    if (!isfinite(c)) return c;

    // Both terms get 126 bits or one less, which leaves room for a carry and a sign.
    ulong a_digits = (ulong)__significand(a) << (62 - T_FRACTION);
    ulong b_digits = (ulong)__significand(b) << (62 - T_FRACTION);
    ulong2 product = (ulong2)(a_digits * b_digits, mul_hi(a_digits, b_digits));
    ulong2 addend = (ulong2)(0, (ulong)__significand(c) << (61 - T_FRACTION));
    int product_power = __exponent(a) + __exponent(b) - 124, addend_power = __exponent(c) - 125;
    int power = max(product_power, addend_power);
    product = __shift_sticky(product, power - product_power);
    addend = __shift_sticky(addend, power - addend_power);

    if ((__high(a) ^ __high(b) ^ __high(c)) < 0) product = __negate_wide(product);
    ulong2 sum = product + addend;
    sum.y += sum.x < addend.x;
    if ((sum.x | sum.y) == 0) return 0;
    int sign = sum.y >> 32;
    if (sign < 0) sum = __negate_wide(sum);
    int excess = 64 - clz(sum.y);
    return __assemble(__flip(c, sign), __shift_sticky(sum, excess).x, power + excess);
}
