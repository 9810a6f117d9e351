// What vendors' compilers let through, with the meaning that they gave it.
// Options: -O3 -cl-nv-verbose -fno-bin-llvmir
#include "check.h"

const int primes[] = { 2, 3, 5, 7 };
float weights[2] = { 0.25f, 0.75f };
const implicit_int = 9;

inline int doubled(int x) { return 2 * x; }

// These replace the builtins for their own parameter types only.
int max(int a, int b) { return a + b; }
float clamp(float x) { return x > 1 ? 1 : x; }

int first_word(global int *p) { return *p; }

TEST(ambiguous_builtin_calls)
{
    CHECK(mul24(get_local_id(0), get_local_size(0)), LANE * GROUP);
    CHECK(min(U(0xffffff00), 255), 255);
    CHECK(min(I(-1), 2u), 2);
    CHECK_FLOAT(pow(F(2), 3), 8);
    CHECK_FLOAT(sqrt(I(0)), 0);
    CHECK(abs(F(-2.5f)), 2);
}

TEST(scalars_that_outrank_vectors)
{
    float4 v = (float4)(F(3)) * 0.1;
    CHECK_FLOAT(v.z, 3 * 0.1f);
    uchar4 bytes = (uchar4)(I(200)) + 100;
    CHECK(bytes.w, 44);
    CHECK(((int2)(I(-8)) / 2u).x, -4);
}

TEST(vectors_that_differ_in_sign)
{
    uint2 u = (int2)(I(-1), 2);
    CHECK(u.x, 0xffffffff);
    CHECK((u > (int2)(1)).x, -1);
    CHECK(((int2)u).x, -1);
}

TEST(local_variables_in_inner_scopes)
{
    for (int turn = 0; turn < 2; turn++) {
        local int shared[GROUP];
        shared[LANE] = LANE + turn;
        barrier(CLK_LOCAL_MEM_FENCE);
        CHECK(shared[GROUP - 1 - LANE], GROUP - 1 - LANE + turn);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

TEST(tables_without_an_address_space)
{
    static const short squares[] = { 0, 1, 4, 9 };
    CHECK(primes[I(3)] + squares[I(2)] + implicit_int, 20);
    CHECK_FLOAT(weights[I(1)], 0.75f);
}

TEST(mismatched_pointers)
{
    global float *floats = MINE;
    *floats = F(1);
    CHECK(first_word(floats), 0x3f800000);
    ((uint *)MINE)[1] = 0x01020304;
    CHECK(MINE[4], 4);
}

TEST(own_functions_with_builtin_names)
{
    CHECK(max(I(3), 4), 7);
    CHECK(max((int2)(I(3)), (int2)(4)).x, 4);
    CHECK_FLOAT(max(F(3), 4.5f), 4.5f);
    CHECK_FLOAT(clamp(F(3)) + clamp(F(3), 0.0f, 2.0f), 3);
    CHECK(doubled(I(4)), 8);
}

#define SMALLER(a, b) ({ typeof(a) x = (a); __typeof__(b) y = (b); x < y ? x : y; })

TEST(gnu_expressions)
{
    int n = I(5);
    CHECK(SMALLER(n++, 9), 5);
    CHECK(n, 6);
    CHECK(SMALLER(MINE[0], 3), 0);
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += ({ if (i == 1) continue; if (i == 4) break; i * 10; });
    CHECK(sum, 50);
    switch (n) {
    case 1 ... 5: n = 0; break;
    case 6 ... 9: n = -n;
    }
    CHECK(n, -6);
    unsigned long long wide = 1ULL << I(40);
    CHECK(wide + sizeof wide, 0x10000000008);
}

typedef short Shorts __attribute__((vector_size(8)));

TEST(gnu_declarations)
{
    int n = I(3);
    __auto_type half_more = (n++ ?: 9) + 0.5f;
    CHECK_FLOAT(half_more + (I(0) ?: n), 7.5f);
    CHECK(_Generic(half_more, int: 1, float: 2, default: 3), 2);
    struct { int a; Shorts v; } s = { v: { 1, 2, 3, n } };
    CHECK(s.a + s.v[3], 4);
}

TEST(gnu_builtins)
{
    CHECK(__builtin_popcount(U(0xf0f)) + __builtin_popcountll(L(-1)), 72);
    CHECK(__builtin_clz(U(1)) + __builtin_ctzl(L(1L << 40)) + __builtin_parity(U(7)), 72);
    CHECK(__builtin_bswap32(U(0x01020304)), 0x04030201);
    CHECK(__builtin_bswap64(L(0xff)), 0xff00000000000000);
    CHECK(__builtin_rotateright32(U(1), 1), 0x80000000);
    CHECK(__builtin_expect(I(7), 0) + __builtin_abs(I(-2)), 9);
    CHECK_FLOAT(__builtin_fabsf(I(-2)), 2);
    CHECK(__builtin_astype(F(1), int) + __builtin_convertvector((float2)(F(2.5f)), int2).y, 0x3f800002);
    float one = F(1);
    int bits;
    __builtin_memcpy(&bits, &one, sizeof bits);
    CHECK(bits, 0x3f800000);
}

TEST(gnu_checked_arithmetic)
{
    uint u;
    int i;
    long l;
    CHECK(__builtin_usub_overflow(U(2), 3, &u), 1);
    CHECK(u, UINT_MAX);
    CHECK(__builtin_uadd_overflow(u, 0, &u), 0);
    CHECK(__builtin_add_overflow(I(INT_MAX), 1, &i), 1);
    CHECK(i, INT_MIN);
    CHECK(__builtin_smul_overflow(I(-65536), 32768, &i), 0);
    CHECK(__builtin_smul_overflow(I(65536), 32768, &i), 1);
    CHECK(__builtin_mul_overflow(U(65536), 65535u, &u), 0);
    CHECK(__builtin_smull_overflow(L(1L << 62), 5, &l), 1);
    CHECK(l, 1L << 62);
}

TEST(a_size_is_reinterpreted_as_if_it_had_32_bits)
{
    CHECK(as_uchar4(get_local_id(0) + 0x0700).y, 7);
    CHECK(as_int(get_local_id(0) - LANE - 1), -1);
}

TEST(amd_extensions_are_named)
{
    CHECK(cl_amd_fp64 + cl_amd_printf + cl_amd_media_ops + cl_amd_media_ops2 + cl_amd_popcnt, 5);
}

#define LANE_OF(v, name) v.##name

TEST(vector_elements)
{
    int4 v = { 1, 2, 3, 4 };
    v[I(2)] = 30;
    *&v.y += 18;
    CHECK(LANE_OF(v, z) + v.g + v[0] + (v + 1)[I(3)] + v.wz[I(0)], 60);
}

int stores_or_gives(global uchar *to, int x)
{
    if (x > 0)
        return x;
    *to = 9;
    return;
}

TEST(a_return_may_lack_a_value_that_is_not_used)
{
    stores_or_gives(MINE, I(0));
    CHECK(*MINE + stores_or_gives(MINE, I(3)), 12);
}
