// C = A B for square row-major matrices whose size is a multiple of 64.
// A group of 16 x 16 work-items makes a 64 x 64 block of C, and each keeps 4 x 4 of it in registers.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define SIDE 16
#define WORK 4
#define BLOCK (SIDE * WORK)

__kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void dgemm(int n, __global const double *a, __global const double *b, __global double *c)
{
    __local double a_tile[BLOCK][SIDE + 1];
    __local double b_tile[SIDE][BLOCK];
    int tx = get_local_id(0), ty = get_local_id(1);
    int column = get_group_id(0) * BLOCK + tx;
    int row = get_group_id(1) * BLOCK + ty;

    double sum[WORK][WORK];
    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            sum[i][j] = 0.0;

    for (int start = 0; start < n; start += SIDE) {
        for (int i = 0; i < WORK; i++) {
            a_tile[ty + i * SIDE][tx] = a[(row + i * SIDE) * n + start + tx];
            b_tile[ty][tx + i * SIDE] = b[(start + ty) * n + column + i * SIDE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int k = 0; k < SIDE; k++) {
            double b_row[WORK];
            for (int j = 0; j < WORK; j++)
                b_row[j] = b_tile[k][tx + j * SIDE];
            for (int i = 0; i < WORK; i++) {
                double a_value = a_tile[ty + i * SIDE][k];
                for (int j = 0; j < WORK; j++)
                    sum[i][j] = fma(a_value, b_row[j], sum[i][j]);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            c[(row + i * SIDE) * n + column + j * SIDE] = sum[i][j];
}
