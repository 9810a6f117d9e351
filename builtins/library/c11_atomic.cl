// The atomics of OpenCL C 2.0: a relaxed operation, with fences around it as its order asks.

const uint ALL_MEMORY = CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE;

void atomic_work_item_fence(uint flags, uint order, uint scope) {
    if (order == memory_order_relaxed) return;
    if (scope == memory_scope_work_group) __group_fence(flags);
    else mem_fence(flags);
}

void __release(uint order, uint scope) {
    if (order != memory_order_acquire) atomic_work_item_fence(ALL_MEMORY, order, scope);
}

void __acquire(uint order, uint scope) {
    if (order != memory_order_release) atomic_work_item_fence(ALL_MEMORY, order, scope);
}

void work_group_barrier(uint flags, uint scope = memory_scope_work_group) {
    if (scope != memory_scope_work_group) mem_fence(flags);
    barrier(flags);
}

void atomic_init(AS T *p, T value) { *p = value; }

T atomic_load(SHARED T *p, uint order = memory_order_seq_cst, uint scope = memory_scope_device) {
    if (order == memory_order_seq_cst) __release(order, scope);
    U bits = __atomic_load((SHARED U *)p);
    __acquire(order, scope);
    return as_T(bits);
}

T atomic_exchange(SHARED T *p, T value, uint order = memory_order_seq_cst, uint scope = memory_scope_device) {
    __release(order, scope);
    U old = atomic_xchg((SHARED U *)p, as_U(value));
    __acquire(order, scope);
    return as_T(old);
}

I atomic_fetch(SHARED I *p, I operand, uint order = memory_order_seq_cst, uint scope = memory_scope_device) {
    __release(order, scope);
    I old = atomic_OPERATION(p, operand);
    __acquire(order, scope);
    return old;
}

// The order for a failure is never the stronger one.
int atomic_compare_exchange(SHARED T *p, AS2 T *expected, T value, uint order = memory_order_seq_cst,
                            uint failure = 0, uint scope = memory_scope_device) {
    U wanted = as_U(*expected);
    __release(order, scope);
    U old = atomic_cmpxchg((SHARED U *)p, wanted, as_U(value));
    __acquire(order, scope);
    if (old != wanted) *expected = as_T(old);
    return old == wanted;
}

void atomic_store(SHARED T *p, T x, uint order = memory_order_seq_cst, uint scope = memory_scope_device) {
    atomic_exchange(p, x, order, scope);
}

void atomic_flag_clear(SHARED I *p, uint order = memory_order_seq_cst, uint scope = memory_scope_device) {
    atomic_store(p, 0, order, scope);
}

int atomic_flag_test_and_set(SHARED I *p,
                             uint order = memory_order_seq_cst, uint scope = memory_scope_device) {
    return atomic_exchange(p, 1, order, scope) != 0;
}
