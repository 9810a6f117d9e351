// cl_amd_media_ops and cl_amd_media_ops2.

uint amd_pack(float4 v) { return as_uint(convert_uchar4(convert_uint4(v))); }
float amd_unpack0(uint x) { return as_uchar4(x).s0; }
float amd_unpack1(uint x) { return as_uchar4(x).s1; }
float amd_unpack2(uint x) { return as_uchar4(x).s2; }
float amd_unpack3(uint x) { return as_uchar4(x).s3; }

uint amd_bitalign(uint upper, uint lower, uint bits) { return lower >> bits | upper << 1 << ~bits; }
uint amd_bytealign(uint upper, uint lower, uint bytes) { return amd_bitalign(upper, lower, 8 * bytes); }
uint amd_bfm(uint width, uint offset) { return ((1u << width) - 1) << offset; }

I amd_bfe(I x, uint offset, uint width) {
    I field = (I)((U)(x >> offset) << -width) >> -width;
    return width % 32 == 0 ? 0 : field;
}

// The mean of each pair of bytes, rounded up where that byte of `up` is odd.
uint amd_lerp(uint a, uint b, uint up) {
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & up & 0x01010101);
}

uint __sum_of_lanes(IN v) {
    uint sum = 0;
    EACH_N(sum += v.LANE);
    return sum;
}

uint amd_sad(uint a, uint b, uint sum) { return sum + __sum_of_lanes(abs_diff(as_uchar4(a), as_uchar4(b))); }
uint amd_sadw(uint a, uint b, uint sum) { return sum + __sum_of_lanes(abs_diff(as_ushort2(a), as_ushort2(b))); }
uint amd_sadd(uint a, uint b, uint sum) { return sum + abs_diff(a, b); }
uint amd_sadhi(uint a, uint b, uint sum) { return sum + (amd_sad(a, b, 0u) << 16); }
uint amd_sad4(uint4 a, uint4 b, uint sum) { return sum + __sum_of_lanes(amd_sad(a, b, (uint4)0)); }

// Bytes that are zero in b do not count.
uint amd_msad(uint a, uint b, uint sum) { return amd_sad(a & as_uint(as_uchar4(b) != (uchar4)0), b, sum); }

uint4 __byte_windows(ulong x) { return (uint4)((uint)x, (uint)(x >> 8), (uint)(x >> 16), (uint)(x >> 24)); }

ulong amd_qsad(ulong a, uint b, ulong sums) {
    return as_ulong(convert_ushort4(amd_sad(__byte_windows(a), (uint4)b, convert_uint4(as_ushort4(sums)))));
}

ulong amd_mqsad(ulong a, uint b, ulong sums) {
    return as_ulong(convert_ushort4(amd_msad(__byte_windows(a), (uint4)b, convert_uint4(as_ushort4(sums)))));
}

T amd_min3(T a, T b, T c) { return min(min(a, b), c); }
T amd_max3(T a, T b, T c) { return max(max(a, b), c); }
T amd_median3(T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }
