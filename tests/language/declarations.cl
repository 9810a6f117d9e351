#include "check.h"

typedef int T;
typedef T Pair[2], *Pointer;
struct T { T T; };
struct Later;
static inline int defined_below(int, struct Later *);
struct Later { int value; };
extern constant int table[];

TEST(names_and_scopes)
{
    struct T tagged = {I(1)};
    T total = tagged.T;
    {
        float T = 2.0f;
        total += (T) * 2;
        total += sizeof(T);
    }
    for (T T = 0; T < 2; T++)
        total += T;
    {
        struct T { char c[3]; } inner;
        typedef char T;
        total += sizeof inner + sizeof(T);
    }
    goto T;
T:
    CHECK(total + (T)-1, 13);
    int x = sizeof x;
    CHECK(x, 4);
}

TEST(declarators)
{
    long unsigned int const a = I(1);
    short signed b = -1, *pb = &b, pair[2] = {3, 4};
    unsigned c = 2;
    const Pair both = {5, 6};
    const Pointer p = &(T){7};
    int (parenthesised) = 8, (*(rows))[2] = 0;
    *p += a;
    CHECK(a + *pb + pair[1] + c + both[I(1)] + *p + parenthesised + sizeof *rows, 36);
    CHECK(sizeof(int (*[3])[5]) + sizeof(char[2][1 ? 3 : 0]), 30);
    CHECK(defined_below(I(2), &(struct Later){3}) + table[I(1)], 26);
    private int explicit_space = 1;
    global uchar *private const restrict qualified = MINE;
    CHECK(explicit_space + *qualified + sizeof(ptrdiff_t), 9);
}

static inline int defined_below(int factor, struct Later *later)
{
    return factor * later->value;
}

constant int table[] = {10, 20};

int __attribute__((overloadable)) which(int x) { return 1; }
int __attribute__((overloadable)) which(float x) { return 2; }
int __attribute__((overloadable)) which(float2 x) { return 3; }
int __attribute__((overloadable)) which(global uchar *p) { return 4; }
int __attribute__((overloadable)) which(local ulong *p) { return 5; }
int __attribute__((overloadable)) which(ulong x) { return 6; }
int __attribute__((overloadable)) which(int x, int y) { return 7; }

TEST(overloads)
{
    CHECK(which((char)1) * 10 + which(1.0f), 12);
    CHECK(which((float2)(1)) * 100 + which(memory) * 10 + which(pool), 345);
    CHECK(which(sizeof(int)) * 10 + which(1.0f, 'a'), 67);
}

uchar narrow(char c, bool b, float f)
{
    return c + b + f;
}

TEST(arguments_and_results_convert)
{
    CHECK(narrow(I(0x17f), I(512), L(100)), 228);
    int length = 3, step = I(2), min = length * step;
    CHECK(min, 6);
    CHECK(__func__[I(1)], 'r');
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) __attribute__((vec_type_hint(float4)))
void callee(global uchar *bytes, int value)
{
    bytes[get_local_id(0)] += value;
}

TEST(kernels_call_kernels)
{
    callee(MINE, I(3));
    callee(MINE, 4);
    CHECK(MINE[LANE], 7);
}

long before_prototypes(scale, values, index, bias)
    const int values[], index;
    float scale;
{
    return scale * values[index] + bias;
}

TEST(parameters_may_be_declared_after_their_list)
{
    int values[] = { 4, 6 };
    CHECK(before_prototypes(F(1.5f), values, I(1), -2), 7);
}

TEST(the_default_alignment_is_the_hosts)
{
    struct __attribute__((aligned)) { char c; } pair[2];
    CHECK(sizeof pair, 32);
}

constant int grid[2][3] = { { 1 }, { 4, 5 } };
constant long apart = &grid[1][1] - &grid[0][0];

TEST(addresses_in_one_table_are_a_constant_apart)
{
    CHECK(apart, 4);
}

typedef int Combiner(int, const int *);
static Combiner added, (doubled);

TEST(a_typedef_declares_functions)
{
    int other = 4;
    CHECK(added(I(3), &other) * doubled(I(5), 0), 70);
}

static int added(int x, const int *y) { return x + *y; }
static int doubled(int x, const int *unused) { return 2 * x; }
