// Ways to swap the two bytes of a short, which compilers like to recognize.
#include "check.h"

#define SWAPS(name, ...) TEST(name) { \
    global uchar *bytes = MINE; global ushort *shorts = (global ushort *)MINE; \
    for (int i = 0; i < I(2); i++) bytes[i] = 0xd2 + i + ID; \
    mem_fence(CLK_GLOBAL_MEM_FENCE); \
    __VA_ARGS__; \
    mem_fence(CLK_GLOBAL_MEM_FENCE); \
    CHECK(bytes[I(8)], (0xd3 + ID) & 255); \
    CHECK(bytes[I(9)], (0xd2 + ID) & 255); }

SWAPS(by_swizzle, ((global uchar2 *)bytes)[4] = ((global uchar2 *)bytes)[0].yx)
SWAPS(by_elements, bytes[8] = bytes[1], bytes[9] = bytes[0])
SWAPS(by_shifts, shorts[4] = shorts[0] << 8 | shorts[0] >> 8)
SWAPS(by_masks, shorts[4] = (shorts[0] & 0xff) << 8 | (shorts[0] & 0xff00) >> 8)
SWAPS(by_rotate, shorts[4] = rotate(shorts[0], (ushort)8))
SWAPS(by_upsample, shorts[4] = upsample(bytes[0], bytes[1]))
SWAPS(in_a_word, ((global uint *)bytes)[2] = as_uint(((global uchar4 *)bytes)[0].yxwz))
SWAPS(in_a_vector, ((global ushort2 *)bytes)[2] = ((global ushort2 *)bytes)[0] << 8 | ((global ushort2 *)bytes)[0] >> 8)

TEST(narrow_rotations)
{
    CHECK(rotate((uchar)I(0xd2), (uchar)3), 0x96);
    CHECK(rotate((ushort)I(0xd2f9), (ushort)4), 0x2f9d);
    CHECK(rotate((ushort)I(0xd2f9), (ushort)I(12)), 0x9d2f);
    CHECK(rotate(UL(0x0123456789abcdef), 8ul), 0x23456789abcdef01);
    CHECK(rotate(UL(0x0123456789abcdef), 32ul), 0x89abcdef01234567);
    CHECK(rotate(UL(0x0123456789abcdef), 44ul), 0xbcdef0123456789a);
}

// The same from an address that all work-items share, which NVIDIA computes in other registers.
constant uchar table[32] = { [4] = 0xd2, 0xf9 };

TEST(from_a_shared_address)
{
    constant ushort *word = (constant ushort *)table + get_work_dim() * 2;
    global ushort *out = (global ushort *)MINE;
    out[0] = *word << 8 | *word >> 8;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    CHECK(out[I(0)], 0xd2f9);
}
