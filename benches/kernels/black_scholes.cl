// Prices European calls and puts. REAL is float or double.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// The normal distribution's integral, by formula 26.2.17 of Abramowitz and Stegun.
REAL normal_cdf(REAL x)
{
    REAL k = 1 / (1 + (REAL)0.2316419 * fabs(x));
    REAL series = k * ((REAL)0.319381530 + k * ((REAL)-0.356563782 + k * ((REAL)1.781477937
                + k * ((REAL)-1.821255978 + k * (REAL)1.330274429))));
    REAL tail = (REAL)0.3989422804014327 * exp(-x * x / 2) * series;
    return x > 0 ? 1 - tail : tail;
}

// An option is its price, strike, years to expiry and volatility.
__kernel void price(__global const float4 *options, __global REAL *prices, float rate)
{
    size_t i = get_global_id(0);
    REAL s = options[i].x, x = options[i].y, t = options[i].z, v = options[i].w;
    REAL d1 = (log(s / x) + (rate + v * v / 2) * t) / (v * sqrt(t));
    REAL d2 = d1 - v * sqrt(t);
    REAL discounted = x * exp(-rate * t);
    REAL call = s * normal_cdf(d1) - discounted * normal_cdf(d2);
    prices[2 * i] = call;
    prices[2 * i + 1] = call - s + discounted;
}
