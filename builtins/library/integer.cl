// Integer functions. Types narrower than int are promoted, hence the casts back.

U abs(I x) { return x < 0 ? -(U)x : (U)x; }
U abs_diff(I a, I b) { return (U)max(a, b) - (U)min(a, b); }
I hadd(I a, I b) { return (a & b) + ((a ^ b) >> 1); }
I rhadd(I a, I b) { return (a | b) - ((a ^ b) >> 1); }
I clamp(I x, I least, I most) { return min(max(x, least), most); }
I ctz(I x) { return popcount((U)(~(U)x & ((U)x - 1))); }
I mad_hi(I a, I b, I c) { return (U)mul_hi(a, b) + (U)c; }
W upsample(I upper, U lower) { return (W)upper << T_BITS | (W)lower; }

// The result is open for operands past 24 bits, and the full product is what their users hope for.
// AMD's chips drop the other bits, and are four times as fast for it; RADV sees that in unsigned factors only.
I mul24(I a, I b) {
    U mask = SHORT_MULTIPLY && !T_SIGNED ? 0xffffff : -1;
    return ((U)a & mask) * ((U)b & mask);
}

I mad24(I a, I b, I c) { return (U)mul24(a, b) + (U)c; }

I rotate(I x, I count) {
    uint left = (uint)count & (T_BITS - 1);
    return (U)x << left | (U)x >> (-left & (T_BITS - 1));
}

I add_sat(I a, I b) {
    I sum = (U)a + (U)b;
    if (!T_SIGNED) return sum < a ? T_MAX : sum;
    I bound = a < 0 ? T_MIN : T_MAX;
    return ((a ^ sum) & (b ^ sum)) < 0 ? bound : sum;
}

I sub_sat(I a, I b) {
    I difference = (U)a - (U)b;
    if (!T_SIGNED) return a < b ? (I)0 : difference;
    I bound = a < 0 ? T_MIN : T_MAX;
    return ((a ^ b) & (a ^ difference)) < 0 ? bound : difference;
}

I mad_sat(I a, I b, I c) {
    if (T_BITS < 64) return clamp((W)((W)a * (W)b + (W)c), (W)T_MIN, (W)T_MAX);
    U lower = (U)a * (U)b + (U)c;
    I upper = mul_hi(a, b) + (lower < (U)c) - (c < 0);
    I bound = upper < 0 ? T_MIN : T_MAX;
    return upper == ((I)lower < 0 ? -1 : 0) ? (I)lower : bound;
}

// GNU C's checked arithmetic: stores the wrapped result, and says whether it differs from the true one.
int __add_overflow(I a, I b, AS I *result) { return (*result = (U)a + (U)b) != add_sat(a, b); }
int __sub_overflow(I a, I b, AS I *result) { return (*result = (U)a - (U)b) != sub_sat(a, b); }

int __mul_overflow(I a, I b, AS I *result) {
    I lower = (ulong)a * (ulong)b;
    *result = lower;
    return mul_hi(a, b) != (I)-(lower < 0);
}
