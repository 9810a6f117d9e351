//! Which overloads exist: one row for each family, in the notation of [`crate::signature`].

use clport_ir::Scalar::{self, Char, Double, Float, Half, Int, Long, Short, UChar, UInt, ULong, UShort};

/// How the routine of a family is applied to vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Once for each lane.
    Lanes,
    /// Once for each lane, knowing whether it is part of a vector, where truth is the top bit.
    Masks,
    /// Once.
    Whole,
}

/// The overloads that a signature gives for each of some elements `T` and widths `N`.
#[derive(Debug)]
pub(crate) struct Family {
    pub form: Form,
    pub scalars: &'static [Scalar],
    pub widths: &'static [u8],
    pub signature: &'static str,
    /// With spaces between.
    pub names: &'static str,
}

pub(crate) fn all() -> impl Iterator<Item = &'static Family> {
    TABLES.iter().copied().flatten()
}

/// The families that have this name.
pub(crate) fn families(name: &str) -> impl Iterator<Item = &'static Family> {
    all().filter(move |family| {
        family.names.contains(name) && family.names.split(' ').any(|other| other == name)
    })
}

const TABLES: &[&[Family]] = &[
    WORK_ITEMS,
    MATH,
    INTEGER,
    COMMON,
    RELATIONAL,
    MEMORY,
    C11_ATOMICS,
    GROUPS,
    BALLOTS,
    AMD_MEDIA,
    crate::image::FAMILIES,
    INTRINSICS,
];

type Text = &'static str;
type Scalars = &'static [Scalar];

const ALL: Scalars = &[Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double];
const INTEGERS: Scalars = &[Char, UChar, Short, UShort, Int, UInt, Long, ULong];
const FLOATS: Scalars = &[Half, Float, Double];
const WORDS: Scalars = &[Int, UInt, Long, ULong];

const WIDTHS: &[u8] = &[1, 2, 3, 4, 8, 16];
const VECTORS: &[u8] = &[2, 3, 4, 8, 16];

const fn lanes(scalars: Scalars, signature: Text, names: Text) -> Family {
    Family { form: Form::Lanes, scalars, widths: WIDTHS, signature, names }
}

/// For the overloads that mix vectors with scalars.
const fn mixed(scalars: Scalars, signature: Text, names: Text) -> Family {
    Family { widths: VECTORS, ..lanes(scalars, signature, names) }
}

const fn masks(scalars: Scalars, signature: Text, names: Text) -> Family {
    Family { form: Form::Masks, ..lanes(scalars, signature, names) }
}

pub(crate) const fn whole(scalars: Scalars, widths: &'static [u8], signature: Text, names: Text) -> Family {
    Family { form: Form::Whole, scalars, widths, signature, names }
}

pub(crate) const fn single(signature: Text, names: Text) -> Family {
    whole(&[UInt], &[1], signature, names)
}

const WORK_ITEMS: &[Family] = &[
    single("uint ()", "get_work_dim"),
    single("size_t ()", "get_global_linear_id get_local_linear_id"),
    single(
        "size_t (uint)",
        "get_global_id get_local_id get_group_id get_global_size get_local_size get_enqueued_local_size \
         get_num_groups get_global_offset",
    ),
    single("void (uint)", "barrier mem_fence read_mem_fence write_mem_fence"),
];

const MATH: &[Family] = &[
    lanes(
        FLOATS,
        "TN (TN)",
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 \
         expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi \
         tgamma trunc",
    ),
    lanes(
        FLOATS,
        "TN (TN, TN)",
        "__divide atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder",
    ),
    mixed(FLOATS, "TN (TN, T)", "fmax fmin"),
    lanes(FLOATS, "TN (TN, TN, TN)", "fma mad"),
    lanes(FLOATS, "TN (TN, AS TN *)", "fract modf sincos"),
    lanes(FLOATS, "TN (TN, AS intN *)", "frexp lgamma_r"),
    lanes(FLOATS, "TN (TN, TN, AS intN *)", "remquo"),
    lanes(FLOATS, "TN (TN, intN)", "ldexp pown rootn"),
    mixed(FLOATS, "TN (TN, int)", "ldexp"),
    lanes(FLOATS, "intN (TN)", "ilogb"),
    lanes(FLOATS, "TN (UN)", "nan"),
    lanes(
        &[Float],
        "TN (TN)",
        "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin \
         half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 \
         native_sin native_tan",
    ),
    lanes(&[Float], "TN (TN, TN)", "half_divide half_powr native_powr"),
    // Vendors offer these on doubles too, where going through float would lose digits unasked.
    lanes(&[Float, Double], "TN (TN)", "native_recip native_rsqrt native_sqrt"),
    lanes(&[Float, Double], "TN (TN, TN)", "native_divide"),
];

const INTEGER: &[Family] = &[
    lanes(INTEGERS, "UN (TN)", "abs"),
    lanes(INTEGERS, "UN (TN, TN)", "abs_diff"),
    lanes(INTEGERS, "TN (TN)", "clz ctz popcount popcnt"),
    lanes(INTEGERS, "TN (TN, TN)", "add_sat hadd mul_hi rhadd rotate sub_sat"),
    lanes(INTEGERS, "TN (TN, TN, TN)", "mad_hi mad_sat"),
    lanes(&[Char, UChar, Short, UShort, Int, UInt], "WN (TN, UN)", "upsample"),
    lanes(&[Int, UInt], "TN (TN, TN)", "mul24"),
    lanes(&[Int, UInt], "TN (TN, TN, TN)", "mad24"),
];

const COMMON: &[Family] = &[
    lanes(ALL, "TN (TN, TN)", "max min"),
    mixed(ALL, "TN (TN, T)", "max min"),
    lanes(ALL, "TN (TN, TN, TN)", "clamp"),
    mixed(ALL, "TN (TN, T, T)", "clamp"),
    lanes(FLOATS, "TN (TN)", "degrees radians sign"),
    lanes(FLOATS, "TN (TN, TN)", "step"),
    mixed(FLOATS, "TN (T, TN)", "step"),
    lanes(FLOATS, "TN (TN, TN, TN)", "mix smoothstep"),
    mixed(FLOATS, "TN (TN, TN, T)", "mix"),
    mixed(FLOATS, "TN (T, T, TN)", "smoothstep"),
    lanes(ALL, "RN (TN)", "__cast __to_float __to_integer"),
    whole(FLOATS, &[3, 4], "TN (TN, TN)", "cross"),
    whole(FLOATS, WIDTHS, "T (TN, TN)", "distance dot fast_distance"),
    whole(FLOATS, WIDTHS, "T (TN)", "length fast_length"),
    whole(FLOATS, WIDTHS, "TN (TN)", "normalize fast_normalize"),
];

const RELATIONAL: &[Family] = &[
    masks(FLOATS, "TruthN (TN)", "isfinite isinf isnan isnormal signbit"),
    masks(
        FLOATS,
        "TruthN (TN, TN)",
        "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered",
    ),
    whole(&[Char, Short, Int, Long], WIDTHS, "int (TN)", "all any"),
    lanes(ALL, "TN (TN, TN, TN)", "bitselect"),
    masks(ALL, "TN (TN, TN, SN)", "select"),
    masks(ALL, "TN (TN, TN, UN)", "select"),
    whole(ALL, &[2, 4, 8, 16], "TM (TN, UM)", "shuffle"),
    whole(ALL, &[2, 4, 8, 16], "TM (TN, TN, UM)", "shuffle2"),
];

const MEMORY: &[Family] = &[
    whole(ALL, WIDTHS, "TN (size_t, const AS T *)", "vload"),
    whole(ALL, WIDTHS, "void (TN, size_t, AS T *)", "vstore"),
    whole(&[Float], WIDTHS, "TN (size_t, const AS half *)", "vload_half vloada_half"),
    whole(&[Float, Double], WIDTHS, "void (TN, size_t, AS half *)", "vstore_half vstorea_half"),
    whole(ALL, WIDTHS, "event_t (local TN *, global TN *, size_t, event_t)", "async_work_group_copy"),
    whole(ALL, WIDTHS, "event_t (global TN *, local TN *, size_t, event_t)", "async_work_group_copy"),
    whole(ALL, WIDTHS, "event_t (local TN *, global TN *, size_t, size_t, event_t)", STRIDED_COPY),
    whole(ALL, WIDTHS, "event_t (global TN *, local TN *, size_t, size_t, event_t)", STRIDED_COPY),
    single("void (int, AS void *)", "wait_group_events"),
    single("void (global void *, size_t)", "prefetch"),
    whole(WORDS, &[1], "T (SHARED T *)", "atomic_inc atomic_dec atom_inc atom_dec"),
    whole(
        WORDS,
        &[1],
        "T (SHARED T *, T)",
        "atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor atom_add atom_sub atom_min \
         atom_max atom_and atom_or atom_xor",
    ),
    whole(&[Int, UInt, Long, ULong, Float], &[1], "T (SHARED T *, T)", "atomic_xchg atom_xchg"),
    whole(WORDS, &[1], "T (SHARED T *, T, T)", "atomic_cmpxchg atom_cmpxchg"),
];

const STRIDED_COPY: Text = "async_work_group_strided_copy";

const ATOMICS: Scalars = &[Int, UInt, Long, ULong, Float, Double];

const C11_ATOMICS: &[Family] = &[
    single("void (uint, uint, uint)", "atomic_work_item_fence"),
    whole(ATOMICS, &[1], "void (AS T *, T)", "atomic_init"),
    whole(ATOMICS, &[1], "T (SHARED T *, uint =, uint =)", "atomic_load"),
    whole(ATOMICS, &[1], "void (SHARED T *, T, uint =, uint =)", "atomic_store"),
    whole(ATOMICS, &[1], "T (SHARED T *, T, uint =, uint =)", "atomic_exchange"),
    whole(ATOMICS, &[1], "int (SHARED T *, AS T *, T, uint =, uint =, uint =)", "atomic_compare_exchange"),
    whole(WORDS, &[1], "T (SHARED T *, T, uint =, uint =)", "atomic_fetch"),
    whole(&[Int], &[1], "T (SHARED T *, uint =, uint =)", "atomic_flag_test_and_set"),
    whole(&[Int], &[1], "void (SHARED T *, uint =, uint =)", "atomic_flag_clear"),
];

const COLLECTIVE: Scalars = &[Int, UInt, Long, ULong, Half, Float, Double];

const GROUPS: &[Family] = &[
    single(
        "uint ()",
        "get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups \
         get_sub_group_id get_sub_group_local_id",
    ),
    single("void (uint, uint =)", "sub_group_barrier work_group_barrier"),
    single(
        "int (int)",
        "sub_group_all sub_group_any sub_group_non_uniform_all sub_group_non_uniform_any work_group_all \
         work_group_any",
    ),
    lanes(
        ALL,
        "TN (TN, uint)",
        "sub_group_broadcast sub_group_non_uniform_broadcast sub_group_shuffle sub_group_shuffle_xor \
         sub_group_shuffle_up sub_group_shuffle_down",
    ),
    lanes(ALL, "TN (TN)", "sub_group_broadcast_first"),
    whole(ALL, &[1], "T (T)", "sub_group_reduce sub_group_scan_inclusive sub_group_scan_exclusive"),
    whole(COLLECTIVE, &[1], "T (T, size_t, size_t =, size_t =)", "work_group_broadcast"),
    whole(COLLECTIVE, &[1], "T (T)", "work_group_reduce work_group_scan_inclusive work_group_scan_exclusive"),
];

const BALLOTS: &[Family] = &[
    single("int ()", "sub_group_elect"),
    whole(ALL, &[1], "int (T)", "sub_group_non_uniform_all_equal"),
    single("uint4 (int)", "sub_group_ballot"),
    single("int (uint4)", "sub_group_inverse_ballot"),
    single("int (uint4, uint)", "sub_group_ballot_bit_extract"),
    single(
        "uint (uint4)",
        "sub_group_ballot_bit_count sub_group_ballot_inclusive_scan sub_group_ballot_exclusive_scan \
         sub_group_ballot_find_lsb sub_group_ballot_find_msb",
    ),
    single(
        "uint4 ()",
        "get_sub_group_eq_mask get_sub_group_ge_mask get_sub_group_gt_mask get_sub_group_le_mask \
         get_sub_group_lt_mask",
    ),
];

const AMD_MEDIA: &[Family] = &[
    whole(&[Float], &[4], "uint (TN)", "amd_pack"),
    lanes(&[UInt], "floatN (TN)", "amd_unpack0 amd_unpack1 amd_unpack2 amd_unpack3"),
    lanes(
        &[UInt],
        "TN (TN, TN, TN)",
        "amd_bitalign amd_bytealign amd_lerp amd_sad amd_sadhi amd_msad amd_sadw amd_sadd",
    ),
    single("uint (uint4, uint4, uint)", "amd_sad4"),
    lanes(&[ULong], "TN (TN, uintN, TN)", "amd_qsad amd_mqsad"),
    lanes(&[UInt], "TN (TN, TN)", "amd_bfm"),
    lanes(&[Int, UInt], "TN (TN, uintN, uintN)", "amd_bfe"),
    lanes(&[Int, UInt, Float], "TN (TN, TN, TN)", "amd_min3 amd_max3 amd_median3"),
];

/// Operations that the library needs and OpenCL C has no name for.
const INTRINSICS: &[Family] = &[
    whole(INTEGERS, &[1], "int (T, T, AS T *)", "__add_overflow __sub_overflow __mul_overflow"),
    single("bool (bool)", "__rarely"),
    single("float (ushort)", "__half_to_float"),
    single("double (double)", "__trunc __rint"),
    single("void (uint)", "__group_fence __sub_group_barrier"),
    single("uint4 (bool)", "__sub_group_ballot"),
    whole(ALL, &[1], "T (T, uint)", "__sub_group_shuffle"),
    whole(ALL, &[1], "T (T)", "__sub_group_reduce __sub_group_scan_inclusive __sub_group_scan_exclusive"),
    whole(WORDS, &[1], "T (SHARED T *)", "__atomic_load"),
    whole(ALL, &[1], "bool (T)", "__is_constant"),
];
