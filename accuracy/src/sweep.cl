// Follows evaluate.cl. Each work-item finds the worst of a run of floats, by the rules of judge.rs.

double wide_function(double x) {
    double t;
    int k;
    return (WIDE_EXPRESSION);
}

// A conversion might flush a denormal.
double widen(float x) {
    uint magnitude = as_uint(x) & INT_MAX;
    return magnitude < as_uint(FLT_MIN) ? copysign(magnitude * 0x1p-149, as_int(x) < 0 ? -1.0 : 1.0) : x;
}

double error(double x, double result, bool any_zero) {
    double reference = wide_function(x);
    if (isnan(reference) || isnan(result)) return isnan(reference) && isnan(result) ? 0 : INFINITY;
    if (FLUSHES && result == 0 && reference != 0 && fabs(reference) <= FLT_MIN + LIMIT * 0x1p-149) return 0;
    if (result == reference) return any_zero || signbit(result) == signbit(reference) ? 0 : INFINITY;
    if (isinf(result) && result == (float)reference) return 0;
    // A double overflows and underflows too, but only where a float has long done so.
    if (isinf(reference) || reference == 0) return INFINITY;
    int exponent = clamp(ilogb(reference), ABSOLUTE_IF_NEGATIVE && x < 0 ? 0 : -126, 127);
    double ulps = ldexp(fabs(clamp(result, -0x1p128, 0x1p128) - reference), 23 - exponent);
    // fract gives the float below 1 where rounding would give 1.
    return LIMIT == 0 && (ulps <= 0.5 || (ulps <= 1 && result == 0x1.fffffep-1)) ? 0 : ulps;
}

kernel void sweep(uint run, uint stride, global float *errors, global float *inputs) {
    uint item = get_global_id(0), worst_input = 0;
    float worst = -1;
    for (uint i = 0; i < run; i++) {
        uint input = (item * run + i) * stride;
        double x = widen(as_float(input)), result = widen(function(as_float(input), 1, 1, 0));
        float ulps = error(x, result, false);
        if (FLUSHES && x != 0 && fabs(x) < FLT_MIN) {
            ulps = fmin(ulps, (float)error(x * 0, fabs(result) < FLT_MIN ? 0 : result, true));
        }
        if (ulps > worst) {
            worst = ulps;
            worst_input = input;
        }
    }
    errors[item] = worst;
    inputs[item] = as_float(worst_input);
}
