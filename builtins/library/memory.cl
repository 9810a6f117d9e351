// Vector loads and stores, copies by a whole group, and the atomics that are not one operation.
// Adjacent lanes become one wide access again in the optimizer.

TN vload(size_t offset, const AS T *p) {
    p += offset * N;
    return (TN)(EACH_N(p[LANE]));
}

void vstore(TN data, size_t offset, AS T *p) {
    p += offset * N;
    EACH_N(p[LANE] = data.LANE);
}

const int ALIGNED_LANES = N == 3 ? 4 : N;

TN vload_half(size_t offset, const AS ushort *p) {
    p += offset * N;
    return (TN)(EACH_N(__half_to_float(p[LANE])));
}

TN vloada_half(size_t offset, const AS ushort *p) {
    p += offset * ALIGNED_LANES;
    return (TN)(EACH_N(__half_to_float(p[LANE])));
}

void vstore_half(RealN data, size_t offset, AS ushort *p) {
    ushortN bits = (ushortN)(EACH_N(__half_bits(data.LANE, ROUNDING)));
    p += offset * N;
    EACH_N(p[LANE] = bits.LANE);
}

void vstorea_half(RealN data, size_t offset, AS ushort *p) {
    ushortN bits = (ushortN)(EACH_N(__half_bits(data.LANE, ROUNDING)));
    p += offset * ALIGNED_LANES;
    EACH_N(p[LANE] = bits.LANE);
}

// The stride is that of the global side. Each work-item copies its share at once, so waiting is a barrier.
event_t async_work_group_strided_copy(AS TN *to, const AS2 TN *from, size_t count, size_t stride, event_t event) {
    size_t to_stride = AS_IS_LOCAL ? 1 : stride, from_stride = AS_IS_LOCAL ? stride : 1;
    uint items = __group_items();
    for (uint i = get_local_linear_id(); i < (uint)count; i += items) {
        // The padding of a 3-vector is copied too.
        if (N == 3) ((AS T4 *)to)[i * to_stride] = ((const AS2 T4 *)from)[i * from_stride];
        else to[i * to_stride] = from[i * from_stride];
    }
    return event;
}

event_t async_work_group_copy(AS TN *to, const AS2 TN *from, size_t count, event_t event) {
    return async_work_group_strided_copy(to, (AS2 TN *)from, count, (size_t)1, event);
}

void wait_group_events(int count, AS void *events) { barrier(ALL_MEMORY); }

// Only a hint, and Vulkan has no way to pass it on.
void prefetch(global void *p, size_t count) {}

I atomic_inc(SHARED I *p) { return atomic_add(p, (I)1); }
I atomic_dec(SHARED I *p) { return atomic_sub(p, (I)1); }
I atom_inc(SHARED I *p) { return atomic_inc(p); }
I atom_dec(SHARED I *p) { return atomic_dec(p); }
F atomic_xchg(SHARED F *p, F value) { return as_F(atomic_xchg((SHARED U *)p, as_U(value))); }
F atom_xchg(SHARED F *p, F value) { return atomic_xchg(p, value); }
