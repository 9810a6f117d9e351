// Conversions. Vulkan has no directed rounding, so that is done on the bits.

R __cast(T x) { return (R)x; }

R __to_integer(I x) {
    if (SATURATE && (ulong)R_MAX < (ulong)T_MAX) x = min(x, (I)R_MAX);
    if (SATURATE && (long)R_MIN > (long)T_MIN) x = max(x, (I)R_MIN);
    return (R)x;
}

R __to_integer(F x) {
    Real whole = x;
    if (ROUNDING == RTE) whole = rint(whole);
    if (ROUNDING == RTP) whole = ceil(whole);
    if (ROUNDING == RTN) whole = floor(whole);
    if (!SATURATE) return (R)whole;
    // R_MIN is exact as a float. R_MAX may not be, but the number after it is.
    R inside = (R)fmax(whole, (Real)R_MIN);
    if (R_SIGNED) inside = whole != whole ? (R)0 : inside;
    return whole >= __scale(1.0, R_BITS - R_SIGNED) ? R_MAX : inside;
}

// Whether a directed rounding moves a value of this sign away from zero.
bool __rounds_away(int rounding, int negative) { return rounding == (negative ? RTN : RTP); }

// The float so many steps further from zero.
F __step_away(F x, int steps) { return as_F((S)(as_S(x) + steps)); }

R __to_float(I x) {
    if (ROUNDING == RTE || T_BITS <= R_FRACTION) return (R)x;
    U magnitude = abs(x);
    int dropped = max(T_BITS - (int)clz(magnitude) - (R_FRACTION + 1), 0);
    U kept = magnitude >> dropped << dropped;
    if (R_BITS == 16) kept = min((ulong)kept, (ulong)HALF_MAX);
    R rounded = __step_away((R)kept, (kept != magnitude) & __rounds_away(ROUNDING, x < 0));
    return x < 0 ? -rounded : rounded;
}

R __to_float(F x) {
    if (R_BITS >= T_BITS) return (R)x;
    if (R_BITS == 16) return as_half(__half_bits((Real)x, ROUNDING));
    R nearest = (R)x;
    F before = fabs(x), after = fabs((F)nearest);
    bool away = __rounds_away(ROUNDING, x < 0);
    R normal = __step_away(nearest, away ? after < before : -(after > before));
    // A cast either way may flush a denormal float, whose bits count steps of 2^-149.
    Real steps = fmin((Real)before, FLT_MIN) * 0x1p100 * 0x1p49;
    uint sign = as_S(x) < 0 ? 0x80000000 : 0;
    return before < FLT_MIN ? (R)as_float((uint)(away ? ceil(steps) : steps) | sign) : normal;
}

// The bits of the half that x rounds to.
ushort __half_bits(Real x, int rounding) {
    if (T_BITS == 32 && rounding == RTE && ROUNDS_TO_HALF) return as_ushort((half)x);
    int negative = as_S(x) < 0;
    U bits = as_U(x) & ~T_SIGN;
    // With this taken off the exponent, a normal half's bits are a prefix of what is left.
    int field = bits >> T_FRACTION;
    int rebias = clamp(field, 1, T_BIAS - 14) - 1;
    U digits = bits - ((U)rebias << T_FRACTION);
    int dropped = min(T_FRACTION - 10 + T_BIAS - 15 - rebias, T_FRACTION + 2);
    U below_one = ((U)1 << dropped) - 1;
    int away = __rounds_away(rounding, negative);
    U carry = rounding == RTE ? (below_one >> 1) + (digits >> dropped & 1) : away ? below_one : 0;
    U most = (rounding == RTE) | away | (bits == as_U(T_INFINITY)) ? 0x7c00 : 0x7bff;
    uint magnitude = min((digits + carry) >> dropped, most);
    return (bits > as_U(T_INFINITY) ? 0x7e00 : magnitude) | negative << 15;
}
