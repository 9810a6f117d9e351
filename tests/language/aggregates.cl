#include "check.h"

#define OFFSET(type, member) ((size_t) & ((type *)0)->member)

typedef struct { char a; float3 b; short c; } Spaced;
typedef struct __attribute__((packed)) { char a; int b; double c; short2 d; } Packed;
typedef struct { char a; int b __attribute__((packed)); char c __attribute__((aligned(32))); } Mixed;
typedef struct { char a; } __attribute__((aligned(8))) Padded;
typedef struct { char a; Packed inner; Padded tail[2]; } Outer;
typedef int WideInt __attribute__((aligned(16)));
typedef struct { char a; WideInt b; } HasWide;

TEST(layouts)
{
    CHECK(sizeof(Spaced) * 100 + OFFSET(Spaced, c), 4832);
    CHECK(sizeof(Packed) * 100 + OFFSET(Packed, d), 1713);
    CHECK(sizeof(Mixed) * 100 + OFFSET(Mixed, b), 6401);
    CHECK(sizeof(Outer) * 100 + OFFSET(Outer, tail[1]), 4032);
    CHECK(sizeof(HasWide), 32);
    CHECK(sizeof(union { char a[17]; int2 b; }), 24);
    CHECK(__alignof__(Padded) + __alignof__(long16), 136);
    char before = I(1);
    Mixed aligned;
    CHECK((size_t)&aligned % 32 + before, 1);
}

#define PACKED_ROUND_TRIP(p)                                                                                 \
    (p)[I(1)].b = 0x11223344;                                                                                \
    (p)[I(1)].c = -1.5;                                                                                      \
    (p)[I(1)].d = (short2)(5, -6);                                                                           \
    (p)[I(2)] = (p)[I(1)];                                                                                   \
    (p)[I(2)].b += 1;                                                                                        \
    CHECK((p)[2].b + (p)[2].d.y, 0x1122333f);                                                                \
    CHECK_DOUBLE((p)[2].c, -1.5)

TEST(packed_in_every_space)
{
    Packed own[3];
    PACKED_ROUND_TRIP(own);
    PACKED_ROUND_TRIP((global Packed *)(MINE + 1));
    PACKED_ROUND_TRIP((local Packed *)pool + 3 * LANE);
    CHECK(MINE[1 + 17 + 4], 0x11);
}

typedef struct { int x, y; } Point;
typedef struct { Point corners[2]; char name[6]; union { float f; uchar b[4]; } u; int2 v; } Shape;

TEST(initializers)
{
    Shape flat = {I(1), 2, 3, 4, "abc", 1.0f, (int2)(7, 8)};
    CHECK(flat.corners[I(1)].x + flat.name[I(2)] + flat.name[I(5)] + flat.u.b[I(3)] + flat.v.y, 3 + 'c' + 63 + 8);
    Shape named = {.u.b[2] = I(9), 10, .corners[1].y = 5, {'x'}, .corners[0] = {.y = 6}};
    CHECK(named.u.b[I(3)] * 100 + named.u.b[2] * 10 + named.u.b[0], 1090);
    CHECK(named.name[0] + named.corners[1].y + named.corners[0].y + named.corners[0].x + named.v.x, 'x' + 11);
    int sparse[] = {1, [5] = I(2), 3, [1] = 4, [5] = 8};
    CHECK(sizeof sparse + sparse[I(5)] + sparse[I(1)] + sparse[I(3)], 40);
    int grid[][3] = {{1}, 2, 3, 4, {I(5), 6}};
    CHECK(sizeof grid + grid[I(2)][I(1)] + grid[I(0)][I(2)] + grid[1][2], 46);
    char exact[3] = "xyz", braced[] = {"hi"};
    CHECK(exact[I(2)] + sizeof braced, 'z' + 3);
    Point origin = {I(3), 4};
    Shape from_values = {{origin, origin}};
    CHECK(from_values.corners[I(1)].y, 4);
    int scalar = {I(5)};
    CHECK(scalar, 5);
}

TEST(initializers_run_each_time)
{
    int sum = 0;
    for (int i = 0; i < I(3); i++) {
        int counts[40] = {0};
        int table[20] = {1, 2, 3, [19] = 4};
        counts[I(7)] += 5;
        table[I(19)] *= 2;
        sum += counts[7] + table[19 - I(0)];
    }
    CHECK(sum, 39);
}

Point flip(Point p)
{
    return (Point){p.y, p.x};
}

Shape grow(Shape shape, int at)
{
    shape.corners[at].x++;
    return shape;
}

Point from_pointer(const Point *p)
{
    Point result;
    result.x = p->y;
    result.y = p->x;
    return result;
}

TEST(values_are_copied)
{
    Point p = {I(1), 2}, q = {5, 6};
    p = (Point){p.y, p.x};
    CHECK(p.x * 10 + p.y, 21);
    p = from_pointer(&p);
    CHECK(p.x * 10 + p.y, 12);
    CHECK(flip(flip(flip(p))).x, 2);
    CHECK((I(0) ? p : q).y, 6);
    CHECK((p = q).x + (I(0), q).y, 11);
    Shape a = {0}, b, c;
    c = b = grow(grow(a, I(1)), 1);
    CHECK(a.corners[1].x * 100 + b.corners[1].x * 10 + c.corners[1].x, 22);
    CHECK(grow(c, 0).corners[I(1)].x, 2);
    c = *(I(1) ? &c : &a);
    CHECK(c.corners[1].x, 2);
}

TEST(compound_literals_are_objects)
{
    int *list = (int[]){I(1), 2, 3};
    list[I(1)] += 10;
    CHECK(list[1] + sizeof((char[]){1, 2, 3}), 15);
    CHECK(from_pointer(&(Point){.y = I(4)}).x, 4);
}

TEST(unions)
{
    union { ulong whole; uint2 halves; uchar bytes[8]; struct { short low; char middle; } parts; double d; } u;
    u.whole = UL(0x0807060504030201);
    u.bytes[I(5)] = 0xff;
    u.parts.middle = -2;
    CHECK(u.halves.y, 0x0807ff05);
    CHECK(u.whole, 0x0807ff0504fe0201);
    for (int i = 0; i < I(8); i++)
        u.bytes[i] = i == 7 ? 0x40 : 0;
    CHECK_DOUBLE(u.d, 2.0);
    union { float4 v; float f[4]; } lanes[2] = {{(float4)(1, 2, 3, 4)}, {.f = {5, 6}}};
    CHECK_FLOAT(lanes[I(0)].f[I(2)] + lanes[I(1)].v.y, 9.0f);
}

typedef struct { int id; struct { short a, b; }; union { int i; float f; }; } Anonymous;

TEST(anonymous_members)
{
    Anonymous x = {.b = I(2), .f = 1.0f};
    CHECK(x.i + x.b + x.a + x.id, 0x3f800002);
}

typedef struct { ushort rows[9][13]; char tag; } Big;

TEST(large_copies_between_spaces)
{
    local Big shared;
    Big own;
    for (int i = 0; i < I(9 * 13); i++)
        own.rows[i / 13][i % 13] = i + ID;
    own.tag = 3;
    *(global Big *)(MINE + 2) = own;
    if (LANE == 5)
        shared = *(global Big *)(MINE + 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    own = shared;
    CHECK(own.rows[I(8)][I(12)] + own.tag, 116 + ID - LANE + 5 + 3);
}

constant Shape shapes[] = {{{{1, 2}, {3, 4}}, "one"}, [2] = {.name = "three", .v = (int2)(5, 6)}};
constant float4 folded = (float4)(1.0f / 4, 2 * 3, -1, sizeof(Shape));
constant Packed packed_table[2] = {{1, 2, 3.0}, {4, 5, 6.0, (short2)(7)}};
constant int primes[] = {2, 3, 5, 7};
constant int *constant second_prime = &primes[1];
constant char *constant words[] = {"zero", "one" "two" + 3};

TEST(program_scope_constants)
{
    CHECK(shapes[I(2)].name[I(4)] + shapes[I(1)].v.x + shapes[I(2)].v.y, 'e' + 6);
    Shape copy = shapes[I(0)];
    CHECK(copy.corners[I(1)].y, 4);
    CHECK_LANES(folded, ((float4)(0.25f, 6, -1, 40)));
    CHECK(packed_table[I(1)].b + (int)packed_table[I(1)].c + packed_table[I(1)].d.y, 18);
    CHECK(second_prime[I(1)] + second_prime[I(-1)], 7);
    CHECK(words[I(1)][I(1)], 'w');
    CHECK(((constant uchar *)primes)[I(12)], 7);
    constant short inner[] = {-1, -2};
    CHECK(inner[I(1)], -2);
}
