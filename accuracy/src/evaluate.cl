// Evaluates EXPRESSION on values of type T.

T function(T x, T y, T z, int n) {
    T t;
    int k;
    return (EXPRESSION);
}

kernel void evaluate(global T *results, global const T *xs, global const T *ys, global const T *zs,
                     global const int *ns) {
    size_t i = get_global_id(0);
    results[i] = function(xs[i], ys[i], zs[i], ns[i]);
}
