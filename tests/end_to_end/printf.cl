// Byte vectors of every width cross calls that are not inlined, and are printed lane by lane.

#define SHOW(lanes)                                                                                          \
    __attribute__((noinline)) void show##lanes(uchar##lanes v)                                               \
    {                                                                                                        \
        for (int i = 0; i < lanes; i++)                                                                      \
            printf("%8x", ((uchar *)&v)[i]);                                                                 \
        printf(" |%8x |%8v" #lanes "hhx\n", v.s1, v);                                                        \
    }

SHOW(2)
SHOW(3)
SHOW(4)
SHOW(8)
SHOW(16)

kernel void show(global const uchar *bytes)
{
    show2(vload2(0, bytes));
    show3(vload3(0, bytes));
    show4(vload4(0, bytes));
    show8(vload8(0, bytes));
    show16(vload16(0, bytes));
}
