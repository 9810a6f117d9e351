//! Which overload a call means, and what is said when it means none.

use clport_builtins::{Call, Callee, Caller, Implementation, Leniency, Options, Type, is_builtin, resolve};
use clport_ir::{Numeric, Space};

const USER: Caller = Caller::User(Options { relaxed: false, exact_divide_sqrt: false });

/// Reads `float4` or `global int`, which is a pointer.
fn parse(text: &str) -> Type {
    let numeric = |name: &str| {
        let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some(Numeric { scalar: element.parse().ok()?, lanes: name[element.len()..].parse().unwrap_or(1) })
    };
    match text.split_once(' ') {
        Some((space, pointee)) => Type::Pointer(space.parse::<Space>().unwrap(), numeric(pointee)),
        None => Type::Value(numeric(text).unwrap()),
    }
}

fn call(text: &str, caller: Caller) -> Result<Call, String> {
    let (name, arguments) = text.trim_end_matches(')').split_once('(').unwrap();
    let arguments: Vec<_> = arguments.split(", ").filter(|text| !text.is_empty()).map(parse).collect();
    resolve(name, &arguments, caller).map_err(|error| error.to_string())
}

#[track_caller]
fn check(text: &str, overload: &str, leniency: Option<Leniency>) {
    let call = call(text, USER).unwrap();
    let params: Vec<_> = call.params.iter().map(Type::to_string).collect();
    assert_eq!(
        (format!("{} ({})", call.result, params.join(", ")).as_str(), call.leniency),
        (overload, leniency)
    );
}

#[test]
fn valid_calls_pick_the_closest_overload() {
    check("pow(float, int)", "float (float, float)", None);
    check("fmax(float4, double)", "float4 (float4, float)", None);
    check("pow(float4, float)", "float4 (float4, float4)", None);
    check("clamp(uchar8, int, int)", "uchar8 (uchar8, uchar, uchar)", None);
    check("step(float, float3)", "float3 (float, float3)", None);
    check("abs(short)", "ushort (short)", None);
    check("mul24(short, char)", "int (int, int)", None);
    check("isnan(double)", "int (double)", None);
    check("isnan(double2)", "long2 (double2)", None);
    check("nan(ulong)", "double (ulong)", None);
    check("upsample(short2, ushort2)", "int2 (short2, ushort2)", None);
    check("select(float4, float4, uint4)", "float4 (float4, float4, uint4)", None);
    check("shuffle2(float4, float4, uint16)", "float16 (float4, float4, uint16)", None);
    check("convert_uchar4_sat_rte(float4)", "uchar4 (float4)", None);
    check("vload3(int, constant short)", "short3 (ulong, __constant short *)", None);
    check("atomic_add(local uint, int)", "uint (__local uint *, uint)", None);
    check("as_float3(int4)", "float3 (int4)", None);
}

#[test]
fn ambiguous_calls_take_the_common_type() {
    let ambiguous = Some(Leniency::Ambiguous);
    check("mul24(ulong, ulong)", "uint (uint, uint)", ambiguous);
    check("mul24(int, uint)", "uint (uint, uint)", ambiguous);
    check("min(uint, int)", "uint (uint, uint)", ambiguous);
    check("min(uchar, int)", "int (int, int)", ambiguous);
    check("max(ulong, int)", "ulong (ulong, ulong)", ambiguous);
    check("max(float, int)", "float (float, float)", ambiguous);
    check("fmax(float, double)", "double (double, double)", ambiguous);
    check("sqrt(int)", "float (float)", ambiguous);
    check("pow(long, int)", "float (float, float)", ambiguous);
    check("atomic_add(global float, int)", "int (__global int *, int)", Some(Leniency::PointerMismatch));
}

#[test]
fn errors_name_the_cause() {
    let error = |text| call(text, USER).unwrap_err();
    assert_eq!(error("sin(float, float)"), "`sin` takes 1 argument(s), not 2");
    assert_eq!(error("fmax(float4, int4)"), "no overload of `fmax` takes (float4, int4)");
    assert_eq!(error("convert_int4(float2)"), "no overload of `convert_int4` takes (float2)");
    assert_eq!(error("atomic_inc(private int)"), "no overload of `atomic_inc` takes (__private int *)");
    assert_eq!(
        error("vstore2(int2, int, constant int)"),
        "no overload of `vstore2` takes (int2, int, __constant int *)"
    );
    assert_eq!(error("as_int(double)"), "`as_int` needs an argument of 4 bytes, not `double`");
    assert_eq!(error("__scale(float, int)"), "there is no builtin named `__scale`");
    for name in ["convert_float_sat", "convert_int5", "vload4_rte", "as_bool", "LN2", "sinf"] {
        assert!(!is_builtin(name, USER), "{name}");
    }
}

#[test]
fn options_change_only_users_calls_on_floats() {
    let routine = |text, caller| match call(text, caller).unwrap().implementation {
        Implementation::Whole(Callee::Routine(routine))
        | Implementation::PerLane(Callee::Routine(routine)) => routine,
        other => panic!("{other:?}"),
    };
    let both = Caller::User(Options { relaxed: true, exact_divide_sqrt: true });
    assert_eq!(routine("sin(float4)", both).name(), "__relaxed_sin");
    assert_eq!(routine("sin(double)", both).name(), "sin");
    assert_eq!(routine("__divide(float, float)", both).name(), "__exact_divide");
    assert_eq!(routine("sin(float4)", USER), routine("sin(float)", Caller::Library));
}
