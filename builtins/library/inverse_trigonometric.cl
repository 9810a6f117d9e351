// Arc sines, cosines and tangents.

// asin a for a <= 1/2, and beyond that half of acos a, which is asin sqrt((1 - a) / 2).
Real __small_arc(Real a) {
    Real square = a * a;
    if (a > 0.5) {
        square = mad(a, -0.5, 0.5);
        a = T_BITS == 64 && a > 1 ? T_NAN : __root(square);
    }
    return mad(a * square, __asin_polynomial(square), a);
}

Real asin(Real x) {
    Real arc = __small_arc(fabs(x));
    if (fabs(x) > 0.5) arc = mad(arc, -2.0, HALF_PI_1) + HALF_PI_2;
    return copysign(arc, x);
}

Real acos(Real x) {
    Real arc = copysign(__small_arc(fabs(x)), x);
    Real near_zero = HALF_PI - arc, near_one = mad(arc, 2.0, x < 0 ? PI : 0.0);
    return fabs(x) > 0.5 ? near_one : near_zero;
}

Real __atan_near_zero(Real t) { return mad(t * (t * t), __atan_polynomial(t * t), t); }

// atan(less / more), where `more` is far from both ends of the range.
float __atan_of_ratio(float less, float more) { return __atan_near_zero(less * __reciprocal(more)); }

// Turning by an eighth halves the length of the polynomial, and needs no second division.
double __atan_of_ratio(double less, double more) {
    double base = 0, sum = less + more;
    if (less > TAN_EIGHTH_PI * more) {
        less -= more;
        more = sum;
        base = 0.25 * PI;
    }
    return base + __atan_near_zero(less * __reciprocal(more));
}

// The angle of a point in the first quadrant.
Real __first_quadrant_angle(Real y, Real x) {
    int steep = y > x;
    Real less = steep ? x : y, more = steep ? y : x, angle = __atan_of_ratio(less, more);
    if (__rarely(!__between(more, 4 - T_BIAS, T_BIAS - 4))) angle = __atan_of_extreme_ratio(less, more);
    return steep ? HALF_PI - angle : angle;
}

NOINLINE Real __atan_of_extreme_ratio(Real less, Real more) {
    if (less != less) return less;
    if (more == T_INFINITY) return less == more ? 0.25 * PI : 0.0;
    if (more == 0) return 0;
    Real scale = more < 1 ? 0x1p64 : 0x1p-64;
    return __atan_of_ratio(less * scale, more * scale);
}

float atan(float x) {
    float a = fabs(x), angle = __atan_near_zero(a > 1 ? __reciprocal(a) : a);
    return copysign(a > 1 ? HALF_PI - angle : angle, x);
}

double atan(double x) { return copysign(__first_quadrant_angle(fabs(x), 1.0), x); }

Real atan2(Real y, Real x) {
    Real angle = __first_quadrant_angle(fabs(y), fabs(x));
    return copysign(__high(x) < 0 ? PI - angle : angle, y);
}

Real asinpi(Real x) { return asin(x) * ONE_OVER_PI; }
Real acospi(Real x) { return acos(x) * ONE_OVER_PI; }
Real atanpi(Real x) { return atan(x) * ONE_OVER_PI; }

Real atan2pi(Real y, Real x) {
    Real half_turns = __first_quadrant_angle(fabs(y), fabs(x)) * ONE_OVER_PI;
    return copysign(__high(x) < 0 ? 1 - half_turns : half_turns, y);
}
