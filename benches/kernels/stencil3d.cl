// A seven-point stencil in double precision on a periodic grid, addressed by one flat index.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define AT(x, y, z) in[((z) * ny + (y)) * nx + (x)]

__kernel void stencil(__global const double *in, __global double *out, int nx, int ny, int nz)
{
    int i = get_global_id(0);
    int x = i % nx;
    int y = i / nx % ny;
    int z = i / (nx * ny);
    double around = AT((x + 1) % nx, y, z) + AT((x + nx - 1) % nx, y, z)
                  + AT(x, (y + 1) % ny, z) + AT(x, (y + ny - 1) % ny, z)
                  + AT(x, y, (z + 1) % nz) + AT(x, y, (z + nz - 1) % nz);
    out[i] = 0.25 * in[i] + 0.125 * around;
}
