// The functions that trade precision for speed, and what -cl-fast-relaxed-math puts in place of others.

float native_exp(float x) { return native_exp2(x * LOG2E); }
float native_exp10(float x) { return native_exp2(x * LOG2_10); }
float native_log(float x) { return native_log2(x) * LN2; }
float native_log10(float x) { return native_log2(x) * LOG10_2; }
float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }
float native_tan(float x) { return native_sin(x) / native_cos(x); }
float native_recip(float x) { return 1.0 / x; }
double native_recip(double x) { return __divide(1.0, x); }

// These may be off by 8192 ULP, which the hardware's sines and logarithms exceed near their zeros.
float half_cos(float x) { return cos(x); }
float half_sin(float x) { return sin(x); }
float half_tan(float x) { return tan(x); }
float half_exp(float x) { return exp2(x * LOG2E); }
float half_exp2(float x) { return exp2(x); }
float half_exp10(float x) { return exp2(x * LOG2_10); }
float half_log(float x) { return __rough_log2(x) * LN2; }
float half_log2(float x) { return __rough_log2(x); }
float half_log10(float x) { return __rough_log2(x) * LOG10_2; }
float half_powr(float x, float y) { return powr(x, y); }
float half_divide(float x, float y) { return __divide(x, y); }
float half_recip(float x) { return __divide(1.0, x); }
float half_rsqrt(float x) { return rsqrt(x); }
float half_sqrt(float x) { return sqrt(x); }

float __rough_log2(float x) {
    if (!ACCURATE_HARDWARE) return log2(x);
    float f = x - 1, near_one = f * mad(f, -0.5 * LOG2E, LOG2E);
    return fabs(f) < 0x1p-6 ? near_one : native_log2(x);
}

float __relaxed_cos(float x) { return native_cos(x); }
float __relaxed_sin(float x) { return native_sin(x); }
float __relaxed_tan(float x) { return native_tan(x); }
float __relaxed_exp(float x) { return native_exp(x); }
float __relaxed_exp2(float x) { return native_exp2(x); }
float __relaxed_exp10(float x) { return native_exp10(x); }
float __relaxed_log(float x) { return native_log(x); }
float __relaxed_log2(float x) { return native_log2(x); }
float __relaxed_log10(float x) { return native_log10(x); }
float __relaxed_divide(float x, float y) { return x / y; }
float __relaxed_sqrt(float x) { return native_sqrt(x); }
float __relaxed_rsqrt(float x) { return native_rsqrt(x); }
float __relaxed_powr(float x, float y) { return native_powr(x, y); }
float __relaxed_length(floatN v) { return fast_length(v); }
float __relaxed_distance(floatN a, floatN b) { return fast_distance(a, b); }
floatN __relaxed_normalize(floatN v) { return fast_normalize(v); }

float __relaxed_sincos(float x, AS float *cosine) {
    *cosine = native_cos(x);
    return native_sin(x);
}

float __relaxed_pow(float x, float y) {
    if (__is_small_constant(y)) return __small_power(x, y);
    return __signed_power(x, y, native_powr(fabs(x), y));
}

float __relaxed_pown(float x, int n) { return __relaxed_pow(x, (float)n); }
