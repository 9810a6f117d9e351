//! Macros, conditions, includes, and text as people save it.

use std::fs;

use clport_frontend::{BuildOptions, Header, Source, Unit};
use clport_ir::Features;

use crate::{clean, compile_with, errors};

/// The tokens that a source becomes, with one space between.
#[track_caller]
fn tokens_of(source: &Source, options: &str) -> String {
    let result = clport_frontend::preprocess(source, &BuildOptions::parse(options).unwrap(), &Features::ALL);
    let text = result.unwrap_or_else(|log| panic!("{log}")).to_string();
    let lines: Vec<_> =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    lines.join(" ")
}

#[track_caller]
fn tokens(text: &(impl AsRef<[u8]> + ?Sized)) -> String {
    tokens_of(&Source::new("test.cl", text), "")
}

#[test]
fn a_macro_never_expands_inside_itself() {
    assert_eq!(tokens("#define a a b\n#define b a\na b"), "a a a b");
    assert_eq!(tokens("#define id(x) x\n#define self self + 1\nid(id(self))"), "self + 1");
    assert_eq!(tokens("#define f(x) x f\nf(1)(2)"), "1 f ( 2 )");
    assert_eq!(tokens("#define open f(open\n#define f(x) [x]\nopen)"), "[ open ]");
}

#[test]
fn a_call_may_end_after_the_expansion_that_names_it() {
    assert_eq!(tokens("#define g f\n#define f(x) <x>\ng\n/* */ (1) g + g"), "< 1 > f + f");
    assert_eq!(
        tokens("#define none\n#define f() 1\n#define again(x) x\nf none () again(f none ())"),
        "f ( ) 1"
    );
}

#[test]
fn pasting_handles_empty_operands() {
    assert_eq!(
        tokens("#define j(a,b,c) a##b##c\nj(1,2,3) j(,4,5) j(6,,7) j(8,9,) j(,,) j(,x,) j(<,<,=)"),
        "123 45 67 89 x <<="
    );
    assert_eq!(
        tokens("#define N 4\n#define j(a,b) a##b\n#define x(a,b) j(a,b)\nj(int,N) x(int,N) j(a b,c d)"),
        "intN int4 a bc d"
    );
}

#[test]
fn stringizing_keeps_spelling_and_one_space() {
    let define = "#define s(x) #x\n#define x(y) s(y)\n#define none\n";
    assert_eq!(
        tokens(&format!(r#"{define}s( a  +b/**/c ) s("\n" '"') s() x(a none+b)"#)),
        r#""a +b c" "\"\\n\" '\"'" "" "a +b""#
    );
}

#[test]
fn variadic_macros() {
    let define = "#define all(...) [__VA_ARGS__]\n#define tail(a, ...) f(a, ## __VA_ARGS__)\n#define named(rest...) rest\n";
    assert_eq!(
        tokens(&format!("{define}all() all(1,(2,3)) tail(1) tail(1,2) named(4,5)")),
        "[ ] [ 1 , ( 2 , 3 ) ] f ( 1 ) f ( 1 , 2 ) 4 , 5"
    );
}

#[test]
fn conditions_use_64_bits_and_skip_what_is_not_evaluated() {
    for condition in [
        "-1 < 0 && -1 > 0u",
        "1 << 40 > 0xffffffff && -0xffffffff < 0",
        "(1 || 1 / 0) && !(0 && 1 % 0) && (1 ? 2 : 1 / 0) == 2",
        "(1 ? -1 : 0u) > 0",
        "defined M_PI && defined(__LINE__) && !defined nothing && !nothing && true",
        "'a' == 97 && '\\377' < 0 && 010 == 8",
        "__OPENCL_C_VERSION__ == CL_VERSION_1_2 && cl_khr_fp64 && !defined __FAST_RELAXED_MATH__",
        "!__has_include(<no/such.h>)",
        "__has_builtin(__builtin_expect) && !__has_builtin(x) && __has_attribute(__packed__) && !__has_feature(x)",
    ] {
        assert_eq!(tokens(&format!("#if {condition}\nyes\n#else\nno\n#endif")), "yes", "{condition}");
    }
}

#[test]
fn skipped_groups_may_hold_anything() {
    let text = "#if 0\ndon't \"\n#bogus\n#if 1/0\n#else\n#endif\n/*\n#endif */ \"/*\"\n#elif 1\na\n#elif 1/0\n#else\nb\n#endif";
    assert_eq!(tokens(text), "a");
}

#[test]
fn macros_are_saved_and_restored() {
    assert_eq!(
        tokens("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n_Pragma(\"pop_macro(\\\"A\\\")\") A"),
        "A 1"
    );
}

#[test]
fn directives_work_among_arguments() {
    assert_eq!(tokens("#define f(a,b) b a\nf(1,\n#if 0\n2\n#else\n3\n#endif\n)"), "3 1");
}

#[test]
fn lines_are_counted_through_splices_and_renumbered() {
    assert_eq!(
        tokens("a\\\nb __LI\\  \r\nNE__\n__LINE__\n#line 70 \"x.h\"\n__LINE__ __FILE__"),
        "ab 2 4 70 \"x.h\""
    );
    assert_eq!(tokens("??=define A <: ??) %>\nA __COUNTER__ __COUNTER__"), "[ ] } 0 1");
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let saved = b"\xEF\xBB\xBF#define A 1 // caf\xE9\r\n/* \xFC */ A\rA \"\xE9\"\x1A\0";
    assert_eq!(tokens(saved), "1 1 \"\\351\"");
}

#[test]
fn options_define_macros_in_order() {
    let options = "-D A -D F(x)=x+A -D B=2 -U B -D M_PI=3 -cl-std=CL3.0";
    assert_eq!(tokens_of(&Source::new("t", "F(B) M_PI __OPENCL_C_VERSION__"), options), "B + 1 3 300");
}

#[test]
fn includes_search_in_order_and_are_recorded() {
    let root = tempfile::tempdir().unwrap();
    let path = |name: &str| root.path().join(name);
    fs::create_dir(path("a dir")).unwrap();
    for (name, text) in [
        ("near.h", "beside"),
        ("a dir/near.h", "searched"),
        ("a dir/guarded.h", "#ifndef G\n#define G\nguarded\n#endif\n"),
        ("a dir/half.h", "#ifndef H\n#define H\n#endif\nunguarded"),
        ("a dir/once.h", "#pragma once\nonce"),
    ] {
        fs::write(path(name), text).unwrap();
    }
    let text = "#include \"near.h\"\n#include <near.h>\n#define NAME <guarded.h>\n#include NAME\n#include NAME\n#undef G\n\
        #include NAME\n#include \"half.h\"\n#include \"half.h\"\n#include <once.h>\n#include \"a dir/../a dir/once.h\"";
    let (name, options) =
        (path("main.cl").display().to_string(), format!("-I\"{}\"", path("a dir").display()));
    let source = Source::new(&name, text);
    assert_eq!(tokens_of(&source, &options), "beside searched guarded guarded unguarded unguarded once");

    let result =
        clport_frontend::preprocess(&source, &BuildOptions::parse(&options).unwrap(), &Features::ALL)
            .unwrap();
    let content = |name| {
        result.included_files().iter().find(|file| file.path == path(name)).unwrap().content.as_deref()
    };
    assert_eq!((content("near.h"), content("half.h")), (Some(&b"beside"[..]), None));
}

#[test]
fn embedded_headers_include_each_other() {
    let header = |name: &str, text: &str| Header { name: name.into(), text: text.into() };
    let headers = [
        header("lib/a.h", "a\n#include \"b.h\"\n#include \"../c.h\""),
        header("lib/b.h", "b"),
        header("./c.h", "c"),
    ];
    assert_eq!(
        tokens_of(&Source { headers: &headers, ..Source::new("<source>", "#include <lib/a.h>") }, ""),
        "a b c"
    );
}

#[test]
fn preprocessed_text_compiles_to_the_same_module() {
    let text = "#undef M_PI\n#define twice(x) (x + x)\n#pragma pack(1)\nstruct S { char c; int M_PI; };\n\
        kernel void k(global struct S *s, float N_) {\n#pragma OPENCL FP_CONTRACT OFF\n_Pragma(\"unroll 2\")\n\
        for (int i = 0; i < 4; i++)\n\n\n s[i].M_PI = twice(N_) * - -1.0f + '\\n';\n printf(\"\u{e9} ?\\?=\");\n}";
    let options = "-D N_=N_1 -D N_1=N_";
    let first = clean(text, options);
    let stored = first.preprocessed.to_string();
    let second =
        compile_with(&Source::new("other.cl", &stored), options, Features::ALL, Unit::Object).unwrap();
    let essence = |module: &clport_ir::Module| {
        let code = |f: &clport_ir::Function| {
            (f.to_string(), f.instructions().map(|i| i.location.line).collect::<Vec<_>>())
        };
        let data = module.globals.values().map(|global| global.initializer.clone().unwrap().bytes);
        (
            module.functions.values().map(code).collect::<Vec<_>>(),
            data.collect::<Vec<_>>(),
            module.files.clone(),
        )
    };
    assert_eq!(essence(&first.module), essence(&second.module));
}

#[test]
fn faults_are_named() {
    for (text, error) in [
        ("#if 1\n", "1: this conditional has no #endif"),
        ("\n#endif", "2: #endif without #if"),
        ("#if 1\n#else\n#else\n#endif", "3: #else after #else"),
        ("#if 1 +\n#endif", "1: expected a value in this condition"),
        ("#if 1/0\n#endif", "1: division by zero in this condition"),
        ("#error no 'way", "1: #error no 'way"),
        ("void f() { _Pragma(1) }", "1: _Pragma takes one string in parentheses"),
        ("#frob", "1: unknown preprocessing directive '#frob'"),
        ("#include \"absent.h\"", "1: cannot find 'absent.h'; name its directory with -I"),
        ("#define f(a,a)", "1: macro parameter 'a' is repeated"),
        ("#define f(a) #b", "1: '#' must be followed by a macro parameter"),
        ("#define f(a)\nf(1,2)", "2: macro 'f' takes 1 argument(s), but 2 were given"),
        ("#define f(a)\nf(1", "2: the call of macro 'f' has no ')'"),
        ("\n/* open", "2: this comment is never closed"),
    ] {
        assert_eq!(errors(text, ""), [error]);
    }
}

#[test]
fn a_latin_1_name_survives_being_stored() {
    let stored =
        clean(b"kernel void gr\xf6\xdfe(global int *\xe4) { *\xe4 = 1; }", "").preprocessed.to_string();
    assert_eq!(clean(&stored, "").module.kernels[0].signature.name, "gr\u{f6}\u{df}e");
}
