// Escape times of the Mandelbrot set in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void escape_times(__global int *times, double left, double top, double step, int limit)
{
    int column = get_global_id(0), row = get_global_id(1);
    double cx = left + column * step, cy = top + row * step;
    double x = 0.0, y = 0.0;
    int time = 0;
    while (time < limit && x * x + y * y <= 4.0) {
        double next_x = x * x - y * y + cx;
        y = 2.0 * x * y + cy;
        x = next_x;
        time++;
    }
    times[row * get_global_size(0) + column] = time;
}
