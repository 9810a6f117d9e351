#define TEST(name) kernel void name(global long *out, global uchar *memory, local ulong *pool, int ZERO)
#define GROUP 32
#define ID ((int)get_global_id(0))
#define LANE ((int)get_local_id(0))
#define MINE memory
#define I(x) ((int)(x) ^ ZERO)
#define U(x) (uint)I(x)
#define L(x) ((long)(x) ^ ZERO)
#define UL(x) (ulong)L(x)
#define F(x) ((float)(x) + ZERO)
#define D(x) ((double)(x) + ZERO)
#define CHECK(found, ...) (*out++ = (found))
#define CHECK_FLOAT CHECK
#define CHECK_DOUBLE CHECK
#define CHECK_LANES(found, expected) CHECK(all((found) == (expected)))
