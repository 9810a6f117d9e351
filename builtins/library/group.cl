// Functions of a whole work-group.

T __add(T a, T b) { return a + b; }
T __min(T a, T b) { return min(a, b); }
T __max(T a, T b) { return max(a, b); }

// What leaves a value of this type unchanged.
T __neutral_to_add(T x) { return 0; }
I __neutral_to_min(I x) { return T_MAX; }
I __neutral_to_max(I x) { return T_MIN; }
F __neutral_to_min(F x) { return T_INFINITY; }
F __neutral_to_max(F x) { return -T_INFINITY; }

// A group is combined in runs of work-items: its sub-groups, or single ones if those may be out of order.
uint __run(void) { return ORDERED_SUB_GROUPS ? get_sub_group_id() : (uint)get_local_linear_id(); }
uint __run_count(void) { return ORDERED_SUB_GROUPS ? get_num_sub_groups() : __group_items(); }

const uint RUNS_AT_ONCE = 64;

// Combines `start` with all x of the first `count` runs.
T __runs_reduce(T x, T start, uint count) {
    local T totals[RUNS_AT_ONCE];
    if (ORDERED_SUB_GROUPS) x = sub_group_reduce_OPERATION(x);
    int leads = !ORDERED_SUB_GROUPS || get_sub_group_local_id() == 0;
    for (uint first = 0; first < __run_count(); first += RUNS_AT_ONCE) {
        if (leads && __run() - first < RUNS_AT_ONCE) totals[__run() - first] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = first; i < min(count, first + RUNS_AT_ONCE); i++) {
            start = __OPERATION(start, totals[i - first]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return start;
}

T work_group_reduce(T x) { return __runs_reduce_OPERATION(x, __neutral_to_OPERATION(x), __run_count()); }

T work_group_scan_inclusive(T x) {
    return __runs_reduce_OPERATION(x, ORDERED_SUB_GROUPS ? sub_group_scan_inclusive_OPERATION(x) : x, __run());
}

T work_group_scan_exclusive(T x) {
    T start = ORDERED_SUB_GROUPS ? sub_group_scan_exclusive_OPERATION(x) : __neutral_to_OPERATION(x);
    return __runs_reduce_OPERATION(x, start, __run());
}

int work_group_all(int holds) { return work_group_reduce_min((uint)(holds != 0)); }
int work_group_any(int holds) { return work_group_reduce_max((uint)(holds != 0)); }

T work_group_broadcast(T value, size_t x, size_t y = 0, size_t z = 0) {
    local T shared;
    if ((get_local_id(0) == x) & (get_local_id(1) == y) & (get_local_id(2) == z)) shared = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = shared;
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}
