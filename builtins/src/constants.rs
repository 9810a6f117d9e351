//! The predefined macros that are the same for every device and every build.

/// The replacement text of a predefined constant. It names no other macro.
pub fn constant(name: &str) -> Option<&'static str> {
    if name.starts_with("M_") {
        return mathematical(name);
    }
    Some(match name {
        "CHAR_BIT" => "8",
        "CHAR_MAX" | "SCHAR_MAX" => "127",
        "CHAR_MIN" | "SCHAR_MIN" => "(-127 - 1)",
        "UCHAR_MAX" => "255",
        "SHRT_MAX" => "32767",
        "SHRT_MIN" => "(-32767 - 1)",
        "USHRT_MAX" => "65535",
        "INT_MAX" | "FP_ILOGBNAN" => "2147483647",
        "INT_MIN" | "FP_ILOGB0" => "(-2147483647 - 1)",
        "UINT_MAX" => "0xffffffffU",
        "LONG_MAX" => "0x7fffffffffffffffL",
        "LONG_MIN" => "(-0x7fffffffffffffffL - 1)",
        "ULONG_MAX" => "0xffffffffffffffffUL",
        "INFINITY" | "HUGE_VALF" => "__builtin_inff()",
        "HUGE_VAL" => "__builtin_inf()",
        "NAN" => "__builtin_nanf(\"\")",
        "FLT_RADIX" | "DBL_RADIX" | "HALF_RADIX" => "2",
        "FLT_DIG" => "6",
        "FLT_MANT_DIG" => "24",
        "FLT_MAX_10_EXP" => "38",
        "FLT_MAX_EXP" => "128",
        "FLT_MIN_10_EXP" => "(-37)",
        "FLT_MIN_EXP" => "(-125)",
        "FLT_MAX" | "MAXFLOAT" => "0x1.fffffep127f",
        "FLT_MIN" => "0x1.0p-126f",
        "FLT_EPSILON" => "0x1.0p-23f",
        "DBL_DIG" => "15",
        "DBL_MANT_DIG" => "53",
        "DBL_MAX_10_EXP" => "308",
        "DBL_MAX_EXP" => "1024",
        "DBL_MIN_10_EXP" => "(-307)",
        "DBL_MIN_EXP" => "(-1021)",
        "DBL_MAX" => "0x1.fffffffffffffp1023",
        "DBL_MIN" => "0x1.0p-1022",
        "DBL_EPSILON" => "0x1.0p-52",
        "HALF_DIG" => "3",
        "HALF_MANT_DIG" => "11",
        "HALF_MAX_10_EXP" => "4",
        "HALF_MAX_EXP" => "16",
        "HALF_MIN_10_EXP" => "(-4)",
        "HALF_MIN_EXP" => "(-13)",
        "HALF_MAX" => "0x1.ffcp15h",
        "HALF_MIN" => "0x1.0p-14h",
        "HALF_EPSILON" => "0x1.0p-10h",
        "CLK_LOCAL_MEM_FENCE" => "1",
        "CLK_GLOBAL_MEM_FENCE" => "2",
        "CLK_IMAGE_MEM_FENCE" => "4",
        "CLK_NORMALIZED_COORDS_FALSE" | "CLK_ADDRESS_NONE" => "0",
        "CLK_NORMALIZED_COORDS_TRUE" => "1",
        "CLK_ADDRESS_CLAMP_TO_EDGE" => "2",
        "CLK_ADDRESS_CLAMP" => "4",
        "CLK_ADDRESS_REPEAT" => "6",
        "CLK_ADDRESS_MIRRORED_REPEAT" => "8",
        "CLK_FILTER_NEAREST" => "0x10",
        "CLK_FILTER_LINEAR" => "0x20",
        "CLK_R" => "0x10B0",
        "CLK_A" => "0x10B1",
        "CLK_RG" => "0x10B2",
        "CLK_RA" => "0x10B3",
        "CLK_RGB" => "0x10B4",
        "CLK_RGBA" => "0x10B5",
        "CLK_BGRA" => "0x10B6",
        "CLK_ARGB" => "0x10B7",
        "CLK_INTENSITY" => "0x10B8",
        "CLK_LUMINANCE" => "0x10B9",
        "CLK_Rx" => "0x10BA",
        "CLK_RGx" => "0x10BB",
        "CLK_RGBx" => "0x10BC",
        "CLK_DEPTH" => "0x10BD",
        "CLK_DEPTH_STENCIL" => "0x10BE",
        "CLK_sRGB" => "0x10BF",
        "CLK_sRGBx" => "0x10C0",
        "CLK_sRGBA" => "0x10C1",
        "CLK_sBGRA" => "0x10C2",
        "CLK_ABGR" => "0x10C3",
        "CLK_SNORM_INT8" => "0x10D0",
        "CLK_SNORM_INT16" => "0x10D1",
        "CLK_UNORM_INT8" => "0x10D2",
        "CLK_UNORM_INT16" => "0x10D3",
        "CLK_UNORM_SHORT_565" => "0x10D4",
        "CLK_UNORM_SHORT_555" => "0x10D5",
        "CLK_UNORM_INT_101010" => "0x10D6",
        "CLK_SIGNED_INT8" => "0x10D7",
        "CLK_SIGNED_INT16" => "0x10D8",
        "CLK_SIGNED_INT32" => "0x10D9",
        "CLK_UNSIGNED_INT8" => "0x10DA",
        "CLK_UNSIGNED_INT16" => "0x10DB",
        "CLK_UNSIGNED_INT32" => "0x10DC",
        "CLK_HALF_FLOAT" => "0x10DD",
        "CLK_FLOAT" => "0x10DE",
        "CLK_UNORM_INT24" => "0x10DF",
        _ => return None,
    })
}

/// The value of an enumerator of `memory_order` or `memory_scope`, which OpenCL C has from 2.0 on.
pub fn enumerator(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("memory_")? {
        "order_relaxed" | "scope_work_item" => "0",
        "scope_work_group" => "1",
        "order_acquire" | "scope_device" => "2",
        "order_release" | "scope_all_svm_devices" | "scope_all_devices" => "3",
        "order_acq_rel" | "scope_sub_group" => "4",
        "order_seq_cst" => "5",
        _ => return None,
    })
}

/// `M_PI` is a double, `M_PI_F` a float and `M_PI_H` a half.
fn mathematical(name: &str) -> Option<&'static str> {
    macro_rules! literals {
        ($digits:literal) => {
            [$digits, concat!($digits, "f"), concat!($digits, "h")]
        };
    }
    let (stem, suffix) = match name.rsplit_once('_') {
        Some((stem, "F")) => (stem, 1),
        Some((stem, "H")) => (stem, 2),
        _ => (name, 0),
    };
    let literals = match stem {
        "M_E" => literals!("2.718281828459045235360"),
        "M_LOG2E" => literals!("1.442695040888963407360"),
        "M_LOG10E" => literals!("0.434294481903251827651"),
        "M_LN2" => literals!("0.693147180559945309417"),
        "M_LN10" => literals!("2.302585092994045684018"),
        "M_PI" => literals!("3.141592653589793238463"),
        "M_PI_2" => literals!("1.570796326794896619231"),
        "M_PI_4" => literals!("0.785398163397448309616"),
        "M_1_PI" => literals!("0.318309886183790671538"),
        "M_2_PI" => literals!("0.636619772367581343076"),
        "M_2_SQRTPI" => literals!("1.128379167095512573896"),
        "M_SQRT2" => literals!("1.414213562373095048802"),
        "M_SQRT1_2" => literals!("0.707106781186547524401"),
        _ => return None,
    };
    Some(literals[suffix])
}
