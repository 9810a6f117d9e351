// Common and geometric functions.

F clamp(F x, F least, F most) { return fmin(fmax(x, least), most); }
Real degrees(Real x) { return x * DEGREES_PER_RADIAN; }
Real radians(Real x) { return x * RADIANS_PER_DEGREE; }
F mix(F a, F b, F share) { return mad(b - a, share, a); }
F step(F edge, F x) { return x < edge ? (F)0 : (F)1; }

F sign(F x) {
    F unit = copysign(x == 0 ? (F)0 : (F)1, x);
    return x != x ? (F)0 : unit;
}

Real smoothstep(Real start, Real end, Real x) {
    Real t = clamp(__divide(x - start, end - start), 0.0, 1.0);
    return t * t * mad(t, -2.0, 3.0);
}

F dot(FN a, FN b) {
    F sum = 0;
    EACH_N(sum = LANE == 0 ? a.LANE * b.LANE : mad(a.LANE, b.LANE, sum));
    return sum;
}

// Unfused, so that a vector crossed with itself is exactly zero.
FN cross(FN a, FN b) {
    FN product = 0;
    product.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
    return product;
}

// Whether a sum of squares may have overflowed, or lost digits to underflow.
bool __needs_rescaling(Real squares) { return !__between(squares, -T_BIAS + T_FRACTION + 4, T_BIAS); }

// The power of two that brings the terms of such a sum into range.
int __rescaling(Real squares) { return squares < 1 ? T_BIAS * 3 / 4 : -T_BIAS * 3 / 4; }

Real length(RealN v) {
    Real squares = dot(v, v), unit = 1;
    if (__needs_rescaling(squares)) {
        int power = __rescaling(squares);
        v *= __scale(1.0, power);
        unit = __scale(1.0, -power);
        squares = dot(v, v);
    }
    return sqrt(squares) * unit;
}

Real hypot(Real x, Real y) {
    Real result = length((Real2)(x, y));
    if (result != result && (isinf(x) || isinf(y))) result = T_INFINITY;
    // Only a correctly rounded root is sure to undo a square.
    return T_BITS == 32 && (x == 0) | (y == 0) ? fabs(x) + fabs(y) : result;
}

RealN normalize(RealN v) {
    Real squares = dot(v, v);
    if (!__needs_rescaling(squares)) return v * rsqrt(squares);
    Real scale = __scale(1.0, __rescaling(squares));
    RealN scaled = v * scale;
    squares = dot(scaled, scaled);
    if (squares == 0) return v;
    if (isinf(squares)) {
        EACH_N(v.LANE = copysign(isinf(v.LANE) ? 1.0 : 0.0, v.LANE));
        return v * rsqrt(dot(v, v));
    }
    // Scaling down comes last, or small lanes would underflow before they had to.
    return scale < 1 ? v * rsqrt(squares) * scale : scaled * rsqrt(squares);
}

Real distance(RealN a, RealN b) { return length(a - b); }
Real fast_length(RealN v) { return native_sqrt(dot(v, v)); }
Real fast_distance(RealN a, RealN b) { return fast_length(a - b); }

RealN fast_normalize(RealN v) {
    Real squares = dot(v, v);
    return v * native_rsqrt(squares < T_MIN ? 1.0 : squares);
}
