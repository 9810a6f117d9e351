// Self-checking kernels. Each TEST runs as two groups of GROUP work-items, and every work-item must pass
// every CHECK that it reaches, and reach one at least. A line "// Options: ..." gives build options.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define GROUP 32

typedef struct {
    int zero, checks, failed_line, unused;
    long found, expected;
} Report;

// memory has 256 zeroed bytes for each work-item of the launch, and pool 64 for each one of the group.
#define TEST(name) kernel void name(global Report *reports, global uchar *memory, local ulong *pool)

#define ID ((int)get_global_id(0))
#define LANE ((int)get_local_id(0))
#define MINE (memory + 256 * get_global_id(0))

// These hide a constant from the compiler, except in the run that tests its folding.
#ifdef FOLD
#define ZERO 0
#else
#define ZERO (reports[get_global_id(0)].zero)
#endif
#define I(x) ((int)(x) ^ ZERO)
#define U(x) ((uint)(x) ^ ZERO)
#define L(x) ((long)(x) ^ ZERO)
#define UL(x) ((ulong)(x) ^ ZERO)
#define F(x) as_float(as_int((float)(x)) ^ ZERO)
#define D(x) as_double(as_long((double)(x)) ^ ZERO)

void check(global Report *report, int line, long found, long expected)
{
    report->checks++;
    if (found != expected && !report->failed_line) {
        report->failed_line = line;
        report->found = found;
        report->expected = expected;
    }
}

#define CHECK(found, ...) check(reports + get_global_id(0), __LINE__, (found), (__VA_ARGS__))
#define CHECK_FLOAT(found, expected) CHECK(as_uint(found), as_uint((float)(expected)))
#define CHECK_DOUBLE(found, expected) CHECK(as_long(found), as_long((double)(expected)))
#define CHECK_LANES(found, expected) CHECK(all((found) == (expected)), 1)
