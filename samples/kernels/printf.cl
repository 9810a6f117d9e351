// printf takes whole vectors, with the number of lanes after a v.

__kernel void show(float4 position, uchar8 bytes)
{
    printf("position  %6.2v4hlf\n", position);
    printf("reversed  %6.2v4hlf\n", position.wzyx);
    printf("rounded   %6v4hld\n", convert_int4_rte(position));
    printf("bytes     %02v8hhx\n", bytes);
    printf("as words  %#v2hlx\n", as_uint2(bytes));
}
