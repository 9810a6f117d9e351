// Functions of a whole sub-group or work-group.

uint __group_items(void) { return __local_size_0() * __local_size_1() * __local_size_2(); }

uint get_max_sub_group_size(void) { return min((uint)__sub_group_width_0(), __group_items()); }
uint get_num_sub_groups(void) { return __sub_group_count_0(); }
uint get_enqueued_num_sub_groups(void) { return __sub_group_count_0(); }
uint get_sub_group_id(void) { return __sub_group_id_0(); }
uint get_sub_group_local_id(void) { return __sub_group_local_id_0(); }

uint get_sub_group_size(void) {
    uint width = __sub_group_width_0();
    return min(width, __group_items() - get_sub_group_id() * width);
}

void sub_group_barrier(uint flags, uint scope = memory_scope_sub_group) {
    if (scope != memory_scope_sub_group) atomic_work_item_fence(flags, memory_order_seq_cst, scope);
    __sub_group_barrier(flags);
}

int sub_group_all(int holds) { return sub_group_reduce_min((uint)(holds != 0)); }
int sub_group_any(int holds) { return sub_group_reduce_max((uint)(holds != 0)); }
T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, get_sub_group_local_id() ^ mask); }
T sub_group_shuffle_up(T x, uint delta) { return sub_group_shuffle(x, get_sub_group_local_id() - delta); }
T sub_group_shuffle_down(T x, uint delta) { return sub_group_shuffle(x, get_sub_group_local_id() + delta); }

// Groups have up to 1024 work-items, and sub-groups at least 4 lanes.
const int MOST_SUB_GROUPS = 256;

T __add(T a, T b) { return a + b; }
T __min(T a, T b) { return min(a, b); }
T __max(T a, T b) { return max(a, b); }

// Combines `start` with the values of the first `count` sub-groups.
T __across_sub_groups_reduce(T x, T start, uint count) {
    local T totals[MOST_SUB_GROUPS];
    T total = sub_group_reduce_OPERATION(x);
    if (get_sub_group_local_id() == 0) totals[get_sub_group_id()] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < count; i++) start = __OPERATION(start, totals[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return start;
}

T work_group_reduce(T x) {
    T identity = sub_group_shuffle(sub_group_scan_exclusive_OPERATION(x), 0u);
    return __across_sub_groups_reduce_OPERATION(x, identity, get_num_sub_groups());
}

T work_group_scan_inclusive(T x) {
    return __across_sub_groups_reduce_OPERATION(x, sub_group_scan_inclusive_OPERATION(x), get_sub_group_id());
}

T work_group_scan_exclusive(T x) {
    return __across_sub_groups_reduce_OPERATION(x, sub_group_scan_exclusive_OPERATION(x), get_sub_group_id());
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
