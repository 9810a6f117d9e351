// Checks that a group which does not fill the driver's lanes leaves a loop that only a loaded value ends.
/*!
[config]
name: loop-ended-by-a-load-in-a-small-group
clc_version_min: 12
kernel_name: test
dimensions: 1

[test]
name: three work-items
global_size: 3 0 0
local_size: 3 0 0
arg_in: 0 buffer int[3] repeat 90
arg_out: 0 buffer int[3] 1 1 5
arg_in: 1 buffer int[6] 0 7 0 0 0 7
!*/

kernel void test(global int *out, global const int *values)
{
    int i = get_global_id(0);
    while (values[i] == 0)
        i++;
    out[get_global_id(0)] = i;
}
