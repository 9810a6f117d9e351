#include "check.h"

#define TEXT(x) #x
#define EXPANDED_TEXT(...) TEXT((__VA_ARGS__))
#define JOIN(a, b) a##b
#define EXPANDED_JOIN(a, b) JOIN(a, b)
#define EMPTY

bool same(constant char *a, constant char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

#define CHECK_TEXT(expected, ...) CHECK(same(EXPANDED_TEXT(__VA_ARGS__), "(" expected ")"), 1)

#define self self + 1
#define ping(x) pong(x) + ping
#define pong(x) ping(x) * x
#define callee(x) [x]
#define alias callee
#define open callee(
#define apply(f, ...) f(__VA_ARGS__)
#define third(a, b, c, ...) c
#define count(...) third(__VA_ARGS__, 2, 1, 0)

TEST(expansion)
{
    CHECK_TEXT("self + 1", self);
    CHECK_TEXT("ping(2) * 2 + ping", ping(2));
    CHECK_TEXT("[1] callee", alias(1) alias);
    CHECK_TEXT("[[(a, b)]]", apply(alias, callee((a, b))));
    CHECK_TEXT("1 2", count(x) count(x, (y, z)));
    CHECK_TEXT("[]", callee());
#define minus -
    CHECK(-minus I(1), 1);
    CHECK(EXPANDED_JOIN(1, EXPANDED_JOIN(EMPTY, 2)) + JOIN(, 3) + JOIN(4, ) + JOIN(0x, 10), 35);
    int shifted = I(1);
    shifted JOIN(<, <=) 3;
    CHECK(shifted, 8);
    CHECK_FLOAT(JOIN(1e, 2f), 100.0f);
}

TEST(stringizing)
{
    CHECK(same(TEXT(  a  +   b/* gone */c ), "a + b c"), 1);
    CHECK(same(TEXT("q\n" '\''), "\"q\\n\" '\\''"), 1);
    CHECK(sizeof(TEXT()), 1);
}

#define HAS_EMPTY defined(EMPTY)
#if -1 < 0u || 0xffffffff + 1 == 0 || (1 ? -1 : 0u) < 0 || undefined_name || 'a' != 97
#error wrong arithmetic
#elif (0 && 1 / 0) || !(1 || 1 / 0) || !defined EMPTY || 1 << 40 >> 39 != 2 || !HAS_EMPTY
#error wrong logic
#elif 1
#define CONDITIONS 1
#elif 1 / 0
#endif
#if 0
#unknown directive, and a stray @ `
#if (
#else
#endif
#endif
#
 /* a comment first */ # /* and another */ define SPACED 2
#define SPLI\
CED 3 // a comment that goes on \
#error still the comment

TEST(directives)
{
    CHECK(CONDITIONS + SPACED + SPLICED, 6);
    int digraphs<:2:> = <%I(1), 2%>;
    CHECK(digraphs<:1:>, 2);
    _Pragma("unroll") for (int i = 0; i < 2; i++) digraphs[i]++;
    CHECK(digraphs[0] /*/ still a comment */ + digraphs[1], 5);
    CHECK(__ENDIAN_LITTLE__ + CL_VERSION_1_2 + (__OPENCL_C_VERSION__ >= 120), 122);
#line 500 "other.cl"
    CHECK(__LINE__ + same(__FILE__, "other.cl"), 501);
}

#ident "preprocessor.cl 1.4"

TEST(headers_of_the_host_learn_the_data_model)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error
#endif
    CHECK(__INT_MAX__, 2147483647);
    CHECK_FLOAT(__FLT_EPSILON__, 0x1p-23f);
    CHECK(sizeof(__SIZE_TYPE__), 8);
    CHECK(__PRETTY_FUNCTION__[I(0)], 'h');
}
