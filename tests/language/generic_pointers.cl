// OpenCL C 2.0: pointers with no address space, and variables that last as long as the program.
// Options: -cl-std=CL2.0
#include "check.h"

typedef struct { int *target; int step; } Counter;

int table[4] = { 10, 20, 30, 40 };
global int *third = &table[2];
int slots[2 * GROUP];
atomic_int ready = ATOMIC_VAR_INIT(7);

void add(int *p, int n) { *p += n; }
void count(Counter *counter) { *counter->target += counter->step; }
int space_of(const generic void *p) { return !!to_private(p) + 2 * !!to_local(p) + 4 * !!to_global(p); }

TEST(one_function_serves_every_space)
{
    int own = 1;
    local int *shared = (local int *)pool + LANE;
    global int *far = (global int *)MINE;
    *shared = 2;
    add(&own, 10);
    add(shared, 20);
    add(far, 30);
    CHECK(own + *shared + *far, 63);
    CHECK(space_of(&own) * 100 + space_of(shared) * 10 + space_of(far), 124);
    CHECK(get_fence((int *)shared), CLK_LOCAL_MEM_FENCE);
}

TEST(the_space_is_chosen_at_run_time)
{
    int own = 0;
    local int *shared = (local int *)pool + LANE;
    global int *far = (global int *)MINE;
    *shared = 0;
    Counter counters[3] = { { &own, 1 }, { shared, 2 }, { far, 3 } };
    int which = I(LANE % 3);
    count(&counters[which]);
    CHECK(own * 100 + *shared * 10 + *far, which == 0 ? 100 : which == 1 ? 20 : 3);
    CHECK(space_of(counters[which].target), 1 << which);
    int *p = I(LANE & 1) ? far : shared;
    CHECK(p == far, LANE & 1);
    vstore2((int2)(5, 6), 0, I(1) ? (int *)far : &own);
    CHECK(far[1], 6);
}

TEST(program_scope_variables)
{
    static int inner = 3;
    CHECK(table[I(1)] + *third + third[1] + inner, 93);
    slots[ID] = 0;
    add(&slots[ID], ID);
    CHECK(slots[I(ID)], ID);
    CHECK(atomic_load_explicit(&ready, memory_order_relaxed, memory_scope_work_group), 7);
}

TEST(atomics_reach_every_space)
{
    int own = 5, expected = 8;
    local int *shared = (local int *)pool + LANE;
    global int *far = (global int *)MINE;
    *shared = *far = 5;
    int *places[3] = { &own, shared, far };
    atomic_int *word = (atomic_int *)places[I(LANE % 3)];
    CHECK(atomic_fetch_add(word, 3), 5);
    CHECK(atomic_compare_exchange_strong(word, &expected, -4), 1);
    CHECK(atomic_compare_exchange_strong(word, &expected, 1), 0);
    CHECK(atomic_fetch_max(word, -9), -4);
    CHECK(atomic_exchange(word, 20), -4);
    CHECK(own + *shared + *far, 30);

    int alone = I(2);
    CHECK(atomic_fetch_sub((atomic_int *)&alone, 3), 2);
    CHECK(alone, -1);
}
