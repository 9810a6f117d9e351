// Gaussian elimination without pivoting: two launches for each column.

__kernel void multipliers(__global float *m, __global const float *a, int size, int column)
{
    int row = get_global_id(0) + column + 1;
    if (row < size)
        m[row] = a[row * size + column] / a[column * size + column];
}

__kernel void eliminate(__global const float *m, __global float *a, int size, int column)
{
    int j = get_global_id(0) + column;
    int row = get_global_id(1) + column + 1;
    if (row < size && j < size)
        a[row * size + j] -= m[row] * a[column * size + j];
}
