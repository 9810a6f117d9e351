// Sums CALL, an expression of type T, along a run of arguments.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define divide(x, y) ((x) / (y))

kernel void sum_up(global const T *xs, global const T *ys, T x_step, T y_step, int steps, global T *sums) {
    int item = get_global_id(0);
    T x = xs[item], y = ys[item], sum = 0;
    int integers = 0;
#pragma unroll 4
    for (int step = 0; step < steps; step++) {
        int n = 2 + ((item + step) & 3), k = 0, ignored;
        T t = -(T)0;
        sum += CALL;
        sum += t;
        integers += k & 7;
        x += x_step;
        y += y_step;
    }
    sums[item] = sum + integers;
}
