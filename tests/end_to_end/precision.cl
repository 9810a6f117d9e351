// APPLY(a, b) on vectors of LANES values of type REAL: whole, and lane by lane through private arrays.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define JOIN(a, b) a##b
#define WIDE(name, lanes) JOIN(name, lanes)
#if LANES == 1
#define VECTOR REAL
#define LOAD(index, from) (from)[index]
#define STORE(value, index, to) (to)[index] = (value)
#else
#define VECTOR WIDE(REAL, LANES)
#define LOAD WIDE(vload, LANES)
#define STORE WIDE(vstore, LANES)
#endif

kernel void whole(global const REAL *x, global const REAL *y, global REAL *out)
{
    size_t i = get_global_id(0);
    VECTOR a = LOAD(i, x), b = LOAD(i, y);
    STORE(APPLY, i, out);
}

kernel void by_lane(global const REAL *x, global const REAL *y, global REAL *out, int lanes)
{
    size_t i = get_global_id(0);
    REAL first[LANES], second[LANES], results[LANES];
    STORE(LOAD(i, x), 0, first);
    STORE(LOAD(i, y), 0, second);
    for (int lane = 0; lane < lanes; lane++) {
        REAL a = first[lane], b = second[lane];
        results[lane] = APPLY;
    }
    STORE(LOAD(0, results), i, out);
}
