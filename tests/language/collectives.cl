// C11 atomics, and the functions of a whole sub-group or work-group.
// Options: -cl-std=CL3.0
#include "check.h"

TEST(c11_atomics)
{
    global atomic_int *word = (global atomic_int *)MINE;
    atomic_init(word, 5);
    CHECK(atomic_fetch_add(word, 2), 5);
    CHECK(atomic_fetch_sub_explicit(word, 9, memory_order_relaxed), 7);
    CHECK(atomic_fetch_max_explicit(word, 3, memory_order_acq_rel, memory_scope_work_group), -2);
    CHECK(atomic_fetch_xor(word, 6), 3);
    int expected = 4;
    CHECK(atomic_compare_exchange_strong(word, &expected, 8), 0);
    CHECK(expected, 5);
    CHECK(atomic_compare_exchange_weak_explicit(word, &expected, 8, memory_order_release, memory_order_relaxed), 1);
    CHECK(atomic_load_explicit(word, memory_order_acquire), 8);

    local atomic_float *number = (local atomic_float *)(pool + LANE);
    atomic_store(number, 1.5f);
    CHECK_FLOAT(atomic_exchange(number, 2.5f), 1.5f);
    CHECK_FLOAT(atomic_load(number), 2.5f);

    global atomic_flag *flag = (global atomic_flag *)MINE + 1;
    CHECK(atomic_flag_test_and_set(flag), 0);
    CHECK(atomic_flag_test_and_set(flag), 1);
    atomic_flag_clear(flag);
    CHECK(atomic_flag_test_and_set(flag), 0);
}

TEST(sub_groups)
{
    int lane = get_sub_group_local_id(), size = get_sub_group_size(), first = ID - lane;
    CHECK(get_sub_group_id() * get_max_sub_group_size() + lane, LANE);
    CHECK(get_num_sub_groups() * size, GROUP);
    CHECK(sub_group_reduce_add(lane), size * (size - 1) / 2);
    CHECK(sub_group_reduce_max(L(ID) << 33), (long)(first + size - 1) << 33);
    CHECK_FLOAT(sub_group_reduce_min(F(-lane - 1)), -size);
    CHECK(sub_group_scan_inclusive_add(I(2)), 2 * lane + 2);
    CHECK(sub_group_scan_exclusive_min((uint)ID), lane ? first : UINT_MAX);
    CHECK(sub_group_broadcast(ID, 1), first + 1);
    CHECK(sub_group_shuffle_xor(ID, 1), ID ^ 1);
    CHECK(sub_group_all(lane) + 2 * sub_group_any(lane), 2);
    CHECK(sub_group_ballot(lane < 3).x, 7);
    pool[LANE] = ID;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(pool[LANE ^ 1], ID ^ 1);
}

TEST(sub_groups_of_small_types_and_vectors)
{
    int lane = get_sub_group_local_id(), size = get_sub_group_size();
    CHECK(sub_group_reduce_add((uchar)U(200)), (uchar)(200 * size));
    CHECK(sub_group_reduce_min((char)(1 - lane)), 2 - size);
    CHECK(sub_group_scan_exclusive_max((short)-lane), lane ? 0 : SHRT_MIN);
    CHECK_LANES(sub_group_broadcast((short3)(lane, -lane, 7), 2), (short3)(2, -2, 7));
    CHECK(sub_group_shuffle(L(lane) << 40, size - 1 - lane), (long)(size - 1 - lane) << 40);
    int up = sub_group_shuffle_up(lane, 2), down = sub_group_shuffle_down(lane, 1);
    if (lane >= 2) CHECK(up, lane - 2);
    if (lane < size - 1) CHECK(down, lane + 1);
}

TEST(votes_count_only_the_work_items_in_the_branch)
{
    int lane = get_sub_group_local_id(), size = get_sub_group_size();
    if (lane % 2) {
        uint4 odd = sub_group_ballot(1);
        CHECK(sub_group_ballot_bit_count(odd), size / 2);
        CHECK(sub_group_ballot_exclusive_scan(odd), lane / 2);
        CHECK(sub_group_ballot_inclusive_scan(odd), lane / 2 + 1);
        CHECK(sub_group_ballot_find_lsb(odd), 1);
        CHECK(sub_group_ballot_find_msb(odd), size - 1);
        CHECK(sub_group_elect(), lane == 1);
        CHECK(sub_group_broadcast_first(10 * lane), 10);
        CHECK(sub_group_non_uniform_broadcast(10 * lane, 3), 30);
        CHECK(sub_group_non_uniform_all(lane) + 2 * sub_group_non_uniform_any(lane == 2), 1);
        CHECK(sub_group_non_uniform_all_equal(lane % 2) + 2 * sub_group_non_uniform_all_equal(lane), 1);
    } else {
        CHECK(sub_group_elect(), lane == 0);
        CHECK(sub_group_ballot(lane < 5).x, size > 4 ? 0x15 : 5);
    }
}

TEST(lane_masks)
{
    uint lane = get_sub_group_local_id(), own = 1u << lane, all_lanes = (1L << get_max_sub_group_size()) - 1;
    CHECK_LANES(get_sub_group_eq_mask(), (uint4)(own, 0, 0, 0));
    CHECK_LANES(get_sub_group_lt_mask(), (uint4)(own - 1, 0, 0, 0));
    CHECK_LANES(get_sub_group_ge_mask(), (uint4)(all_lanes & -own, 0, 0, 0));
    CHECK(get_sub_group_le_mask().x + get_sub_group_gt_mask().x, all_lanes);
    CHECK(sub_group_inverse_ballot((uint4)(U(6), 0, 0, 0)), lane == 1 || lane == 2);
    CHECK(sub_group_ballot_bit_extract((uint4)(U(6), 0, 0, 0), I(2)), 1);
    CHECK(sub_group_ballot_find_msb((uint4)U(-1)), get_sub_group_size() - 1);
}

TEST(work_groups)
{
    int first = ID - LANE;
    CHECK(work_group_reduce_add(LANE), GROUP * (GROUP - 1) / 2);
    CHECK(work_group_reduce_max(-ID - 1), -first - 1);
    CHECK_DOUBLE(work_group_reduce_min(D(ID + 1)), first + 1);
    CHECK(work_group_scan_inclusive_add(L(1) << 40), (LANE + 1L) << 40);
    CHECK(work_group_scan_exclusive_max(ID), LANE ? ID - 1 : INT_MIN);
    CHECK(work_group_broadcast(ID, 19), first + 19);
    CHECK(work_group_all(LANE != 30) + 2 * work_group_any(LANE == 30), 2);
}
