//! Sizes, alignments, constant expressions and the bytes of initializers.

use crate::clean;

#[track_caller]
fn holds(declarations: &str, conditions: &[&str]) {
    let assertions: String =
        conditions.iter().map(|condition| format!("_Static_assert({condition}, \"\");\n")).collect();
    clean(&format!("#define AT __builtin_offsetof\n{declarations}\n{assertions}"), "");
}

/// The bytes of the variable `v`.
#[track_caller]
fn bytes(text: &str) -> Vec<u8> {
    let module = clean(text, "").module;
    let variable = module.globals.values().find(|global| global.name == "v").unwrap();
    let mut bytes = variable.initializer.clone().unwrap().bytes;
    bytes.resize(variable.bytes as usize, 0);
    bytes
}

#[test]
fn members_are_aligned_naturally() {
    holds(
        "typedef struct { char c; float3 v; short s; long16 w; bool b; global int *p; } S;
         typedef union { char c[5]; int i; } U;
         typedef struct { char c; struct { short a; union { long b; }; }; int tail[]; } N;",
        &[
            "AT(S, v) == 16 && AT(S, s) == 32 && AT(S, w) == 128 && AT(S, p) == 264",
            "sizeof(S) == 384 && _Alignof(S) == 128 && sizeof(U) == 8",
            "AT(N, a) == 8 && AT(N, b) == 16 && AT(N, tail[2]) == 32 && sizeof(N) == 24",
            "(size_t)&((S *)0)->s == 32 && vec_step(int3) == 4 && sizeof(int[2][3]) == 24",
        ],
    );
}

#[test]
fn attributes_and_pragmas_change_layouts() {
    holds(
        "typedef struct __attribute__((packed)) { char c; int i; int j __attribute__((aligned(2))); } P;
         typedef struct { char c; long l __attribute__((packed)); } __attribute__((aligned(32))) A;
         typedef int Wide __attribute__((aligned(16)));
         typedef struct { char c; Wide w[1]; } W;
         #pragma pack(push, 2)
         typedef struct { char c; long l; } Two;
         #pragma pack(pop)
         typedef struct { char c; long l; } Plain;
         enum __attribute__((packed)) Small { TOP = 255 };
         enum Large { BIG = 1L << 40 };",
        &[
            "AT(P, i) == 1 && AT(P, j) == 6 && sizeof(P) == 10",
            "AT(A, l) == 1 && sizeof(A) == 32 && AT(W, w) == 16",
            "sizeof(Two) == 10 && sizeof(Plain) == 16",
            "sizeof(enum Small) == 1 && sizeof(enum Large) == 8",
        ],
    );
}

#[test]
fn constant_expressions_follow_the_types_of_their_operands() {
    holds(
        "constant int N = 3; constant short table[] = { 5, -6 };",
        &[
            "(-1 < 0u) == 0 && -1L < 0u && (char)200 == -56 && -7 / 2 == -3 && -7 % 2 == -1",
            "1 << 33 == 2 && -8 >> 1 == -4 && ~0u == UINT_MAX && !5 == 0",
            "(int)2.9f == 2 && (float)16777217 == 16777216 && 0.1f != 0.1 && (half)2049 == 2048",
            "(float)0x8000008000000001UL == 0x1.000002p63f && NAN != NAN && 1 / 0.0f == INFINITY",
            "sizeof(1 < 2) == 4 && sizeof('a') == 4 && sizeof(\"ab\" \"c\") == 4 && sizeof(1 ? 1 : 1.0) == 8",
            "N * table[1] == -18 && ((int2)(1, 2) + 3).y == 5 && as_uint(1.0f) == 0x3f800000",
        ],
    );
}

#[test]
fn braces_may_be_elided_and_designators_move_on() {
    assert_eq!(bytes("constant char v[][3] = { 1, 2, 3, { 4 }, 5 };"), [1, 2, 3, 4, 0, 0, 5, 0, 0]);
    assert_eq!(bytes("constant char v[] = { [3] = 1, 2, [0] = 3, 4, };"), [3, 4, 0, 1, 2]);
    assert_eq!(bytes("constant struct { char a[2], b, c[2]; } v = { .a[1] = 1, 2, 3 };"), [0, 1, 2, 3, 0]);
    assert_eq!(
        bytes("constant struct { union { char a; short b; }; char c; } v = { .b = 258, 3 };"),
        [2, 1, 3, 0]
    );
    assert_eq!(bytes("constant char v[] = { [1 ... 3] = 7, 8 };"), [0, 7, 7, 7, 8]);
}

#[test]
fn later_values_override_earlier_ones() {
    assert_eq!(bytes("constant char v[1][2] = { { 1, 2 }, [0] = { 3 } };"), [3, 0]);
    assert_eq!(bytes("constant struct { char s[3]; } v = { \"ab\", .s[0] = 'x' };"), *b"xb\0");
}

#[test]
fn strings_fill_character_arrays() {
    assert_eq!(bytes("constant char v[] = { \"a\\x62\\143\" };"), *b"abc\0");
    assert_eq!(bytes("constant uchar v[][3] = { \"abc\", \"d\" };"), *b"abcd\0\0");
}

#[test]
fn vectors_are_initialized_by_lane() {
    assert_eq!(
        bytes("constant char3 v[] = { 1, (char3)((char2)(2, 3), 4), { 5, 6, 7 } };"),
        [1, 1, 1, 0, 2, 3, 4, 0, 5, 6, 7, 0]
    );
    assert_eq!(bytes("constant char2 v = -((char2)(1, 2) * (char)2).yx;"), [252, 254]);
    assert_eq!(bytes("constant char2 v = (char2)(1, 2) > (char)1;"), [0, 255]);
}

#[test]
fn addresses_become_relocations() {
    let module =
        clean("constant int a[4] = { 0 }; constant int *constant v[] = { 0, &a[1] + 2 };", "").module;
    let variable = module.globals.values().find(|global| global.name == "v").unwrap();
    let [pointer] = variable.initializer.as_ref().unwrap().pointers[..] else {
        panic!("one pointer is stored")
    };
    assert_eq!((pointer.offset, &*module.globals[pointer.target].name, pointer.addend), (8, "a", 12));
}
