// Functions of a sub-group. The device's own sub-groups serve if all but a group's last are sure to be full.
// Otherwise each work-item is a sub-group by itself, which OpenCL allows.

uint __group_items(void) { return __local_size_0() * __local_size_1() * __local_size_2(); }
uint __enqueued_items(void) { return __enqueued_local_size_0() * __enqueued_local_size_1() * __enqueued_local_size_2(); }

// Some drivers start a sub-group at each row.
int __fills_sub_groups(uint row, uint items) {
    return ORDERED_SUB_GROUPS || row == items || row % (uint)__sub_group_width_0() == 0;
}

uint __enqueued_lanes(void) {
    return __fills_sub_groups(__enqueued_local_size_0(), __enqueued_items()) ? (uint)__sub_group_width_0() : 1;
}

uint __lanes(void) { return __fills_sub_groups(__local_size_0(), __group_items()) ? __enqueued_lanes() : 1; }
int __is_alone(void) { return !ORDERED_SUB_GROUPS && __lanes() == 1; }

uint get_max_sub_group_size(void) { return min(__enqueued_lanes(), __enqueued_items()); }
uint get_enqueued_num_sub_groups(void) { return (__enqueued_items() - 1) / __enqueued_lanes() + 1; }
uint get_num_sub_groups(void) { return (__group_items() - 1) / __lanes() + 1; }
uint get_sub_group_id(void) { return __is_alone() ? (uint)get_local_linear_id() : (uint)__sub_group_id_0(); }
uint get_sub_group_local_id(void) { return __is_alone() ? 0 : (uint)__sub_group_local_id_0(); }
uint get_sub_group_size(void) { return min(__lanes(), __group_items() - get_sub_group_id() * __lanes()); }

void sub_group_barrier(uint flags, uint scope = memory_scope_sub_group) {
    if (scope != memory_scope_sub_group) atomic_work_item_fence(flags, memory_order_seq_cst, scope);
    __sub_group_barrier(flags);
}

T sub_group_reduce(T x) { return __is_alone() ? x : __sub_group_reduce_OPERATION(x); }
T sub_group_scan_inclusive(T x) { return __is_alone() ? x : __sub_group_scan_inclusive_OPERATION(x); }

T sub_group_scan_exclusive(T x) {
    return __is_alone() ? __neutral_to_OPERATION(x) : __sub_group_scan_exclusive_OPERATION(x);
}

T sub_group_shuffle(T x, uint lane) { return __is_alone() ? x : __sub_group_shuffle(x, lane); }
T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, get_sub_group_local_id() ^ mask); }
T sub_group_shuffle_up(T x, uint delta) { return sub_group_shuffle(x, get_sub_group_local_id() - delta); }
T sub_group_shuffle_down(T x, uint delta) { return sub_group_shuffle(x, get_sub_group_local_id() + delta); }
T sub_group_broadcast(T x, uint lane) { return sub_group_shuffle(x, lane); }
T sub_group_non_uniform_broadcast(T x, uint lane) { return sub_group_shuffle(x, lane); }
T sub_group_broadcast_first(T x) { return sub_group_shuffle(x, __first_active_lane()); }

// Votes. They count the work-items that reach them together, so the uniform ones need nothing more.

uint4 sub_group_ballot(int holds) { return __is_alone() ? (uint4)(holds != 0, 0, 0, 0) : __sub_group_ballot(holds); }
uint __first_active_lane(void) { return sub_group_ballot_find_lsb(sub_group_ballot(1)); }
int sub_group_elect(void) { return get_sub_group_local_id() == __first_active_lane(); }

int sub_group_any(int holds) {
    uint4 votes = sub_group_ballot(holds);
    return (votes.x | votes.y | votes.z | votes.w) != 0;
}

int sub_group_all(int holds) { return !sub_group_any(!holds); }
int sub_group_non_uniform_any(int holds) { return sub_group_any(holds); }
int sub_group_non_uniform_all(int holds) { return sub_group_all(holds); }
int sub_group_non_uniform_all_equal(T x) { return sub_group_all(x == sub_group_broadcast_first(x)); }

// Masks have a bit for each of up to 128 lanes.

uint4 __lanes_below(uint lane) {
    int4 count = (int)lane - (int4)(0, 32, 64, 96);
    return count >= 32 ? (uint4)UINT_MAX : ((uint4)1 << as_uint4(max(count, 0))) - 1;
}

uint4 __all_lanes(void) { return __lanes_below(get_max_sub_group_size()); }

uint4 get_sub_group_lt_mask(void) { return __lanes_below(get_sub_group_local_id()); }
uint4 get_sub_group_le_mask(void) { return __lanes_below(get_sub_group_local_id() + 1); }
uint4 get_sub_group_eq_mask(void) { return get_sub_group_le_mask() ^ get_sub_group_lt_mask(); }
uint4 get_sub_group_ge_mask(void) { return __all_lanes() ^ get_sub_group_lt_mask(); }
uint4 get_sub_group_gt_mask(void) { return __all_lanes() ^ get_sub_group_le_mask(); }

uint __count_lanes(uint4 mask) { return popcount(mask.x) + popcount(mask.y) + popcount(mask.z) + popcount(mask.w); }
uint sub_group_ballot_bit_count(uint4 mask) { return __count_lanes(mask & __all_lanes()); }
uint sub_group_ballot_inclusive_scan(uint4 mask) { return __count_lanes(mask & get_sub_group_le_mask()); }
uint sub_group_ballot_exclusive_scan(uint4 mask) { return __count_lanes(mask & get_sub_group_lt_mask()); }
int sub_group_inverse_ballot(uint4 mask) { return sub_group_ballot_bit_extract(mask, get_sub_group_local_id()); }

int sub_group_ballot_bit_extract(uint4 mask, uint lane) {
    uint2 words = lane < 64 ? mask.lo : mask.hi;
    return (lane & 32 ? words.y : words.x) >> lane & 1;
}

uint sub_group_ballot_find_lsb(uint4 mask) {
    ulong2 halves = as_ulong2(mask);
    return halves.x ? ctz(halves.x) : 64 + ctz(halves.y);
}

uint sub_group_ballot_find_msb(uint4 mask) {
    ulong2 halves = as_ulong2(mask & __all_lanes());
    return halves.y ? 127 - clz(halves.y) : 63 - clz(halves.x);
}
