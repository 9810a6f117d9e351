// Comparisons, classes, and choosing among values and lanes.

const int TRUE = VECTOR ? -1 : 1;

Truth isequal(F a, F b) { return a == b ? TRUE : 0; }
Truth isnotequal(F a, F b) { return a != b ? TRUE : 0; }
Truth isgreater(F a, F b) { return a > b ? TRUE : 0; }
Truth isgreaterequal(F a, F b) { return a >= b ? TRUE : 0; }
Truth isless(F a, F b) { return a < b ? TRUE : 0; }
Truth islessequal(F a, F b) { return a <= b ? TRUE : 0; }
Truth islessgreater(F a, F b) { return (a < b) | (a > b) ? TRUE : 0; }
Truth isordered(F a, F b) { return (a == a) & (b == b) ? TRUE : 0; }
Truth isunordered(F a, F b) { return (a != a) | (b != b) ? TRUE : 0; }
Truth isnan(F x) { return x != x ? TRUE : 0; }
Truth isinf(F x) { return fabs(x) == T_INFINITY ? TRUE : 0; }
Truth isfinite(F x) { return fabs(x) < T_INFINITY ? TRUE : 0; }
Truth isnormal(F x) { return (fabs(x) >= T_MIN) & (fabs(x) < T_INFINITY) ? TRUE : 0; }
Truth signbit(F x) { return as_S(x) < 0 ? TRUE : 0; }

int any(IN x) {
    I bits = 0;
    EACH_N(bits |= x.LANE);
    return bits < 0;
}

int all(IN x) {
    I bits = -1;
    EACH_N(bits &= x.LANE);
    return bits < 0;
}

T bitselect(T a, T b, T mask) { return as_T((U)(as_U(a) & ~as_U(mask) | as_U(b) & as_U(mask))); }
T select(T a, T b, S mask) { return (VECTOR ? mask < 0 : mask != 0) ? b : a; }

// Selections rather than an array, so that a mask known only at run time stays in registers.
T __lane(TN x, uint index) {
    T chosen = x.s0;
    EACH_N(chosen = (index & (N - 1)) == LANE ? x.LANE : chosen);
    return chosen;
}

T __lane_of_two(TN x, TN y, uint index) {
    T first = __lane(x, index), second = __lane(y, index);
    return index & N ? second : first;
}

TM shuffle(TN x, UM mask) { return (TM)(EACH_M(__lane(x, mask.LANE))); }
TM shuffle2(TN x, TN y, UM mask) { return (TM)(EACH_M(__lane_of_two(x, y, mask.LANE))); }
