// Rarely written C, where a front end most easily goes wrong.
#include "check.h"

typedef struct { int a[3]; bool flag; float3 v; } Mixed;
typedef struct {} Empty;
typedef struct { char name[4]; int n; } Named;

Mixed make(int n) { return (Mixed){ { n, n + 1, n + 2 }, n, (float3)(n) }; }
int bump(int *p) { return ++*p; }
int nothing(Empty e) { return sizeof e; }
int no_return_on_one_path(int n) { if (n) return 1; }

TEST(members_of_values)
{
    CHECK(make(I(4)).a[I(2)], 6);
    CHECK(make(I(4)).flag, 1);
    Mixed x = make(1), y = make(I(7));
    CHECK((I(0) ? x : y).a[0] + (x = y).a[1] + (0, x).a[2], 24);
    CHECK_FLOAT(make(I(2)).v.z, 2);
}

TEST(objects_of_no_size)
{
    Empty e = {}, f = e;
    int none[0], zero = {};
    CHECK(nothing(f) + sizeof none + zero, 0);
    no_return_on_one_path(I(0));
}

TEST(strings_in_private_arrays)
{
    char exact[3] = "abc", padded[40] = "ab", whole[] = "a string that is longer than twenty bytes";
    Named named[] = { "one", 1, { "xy", I(2) }, [0].name[0] = 'O' };
    whole[I(0)] = 'A';
    CHECK(exact[I(2)] + padded[I(1)] + padded[I(39)], 'c' + 'b');
    CHECK(whole[0] + whole[I(40)] + sizeof whole, 'A' + 's' + 42);
    CHECK(named[I(0)].name[0] + named[0].name[1] + named[1].name[I(3)] + named[1].n, 'O' + 'n' + 2);
    CHECK("xyz"[I(1)] + sizeof __func__, 'y' + 26);
}

TEST(updates_nest_and_find_their_target_once)
{
    int a[3] = { 1, 2, 3 }, i = I(0), n = 10;
    a[bump(&i)] += a[2] *= n -= 8;
    CHECK(a[1] * 100 + a[2] * 10 + i, 861);
    bool b = I(0);
    b++;
    b += 2;
    CHECK(b, 1);
    uchar c = I(3);
    c *= 1.5f;
    CHECK(c, 4);
    int *p = a;
    CHECK(*++p + (p - a), 9);
}

TEST(three_lanes_have_no_fourth)
{
    global int3 *p = (global int3 *)MINE;
    ((global int *)p)[3] = 99;
    p->hi = (int2)(I(5), 6);
    p->odd.x = 7;
    CHECK(p->z * 10 + p->y, 57);
    CHECK(((global int *)p)[3], 99);
    int4 v = (int4)(1, 2, 3, I(4));
    v.wzy.lo = v.xyz.hi.xx;
    CHECK_LANES(v, (int4)(1, 2, 3, 3));
}

TEST(casts_that_look_like_vector_literals)
{
    int a[2] = { I(8), 9 };
    Named named = { .n = I(3) };
    CHECK(((int2)(a)[1]).x + ((int2)(named).n).y + (int2)(1, I(2)).y + ((int2)(short)I(65537)).x, 15);
    CHECK(((int2)true).x, -1);
    CHECK((bump)(a), 9);
}

TEST(dead_arms_may_hold_labels)
{
    int n = I(1);
    if (n)
        goto inside;
    if (0) {
    inside:
        n += 10;
    }
    switch (n) {
        int skipped[2];
        if (0) {
        case 11:
            skipped[I(1)] = 100;
            n += skipped[1];
        }
    }
    CHECK(n, 111);
}

TEST(constants_are_shadowed_like_any_name)
{
    const int n = 4;
    int a[n];
    {
        const int n = I(5);
        CHECK(n + *&n, 10);
    }
    CHECK(n + sizeof a, 20);
}
