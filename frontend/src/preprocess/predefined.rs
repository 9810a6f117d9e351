//! The macros that exist before the source begins. Each is made when it is first named.

use std::borrow::Cow;
use std::rc::Rc;

use super::Preprocessor;
use super::expand::{Macro, MacroSlot};
use crate::context::Context;
use crate::diagnostic::Checked;
use crate::lexer::TokenKind;
use crate::symbol::{Symbol, sym};

const COMPUTED: [Symbol; 8] = [
    sym::LINE_MACRO,
    sym::FILE_MACRO,
    sym::COUNTER_MACRO,
    sym::HAS_INCLUDE,
    sym::HAS_BUILTIN,
    sym::HAS_ATTRIBUTE,
    sym::HAS_FEATURE,
    sym::HAS_EXTENSION,
];

/// In the bodies below, these stand for the first and the second parameter.
const PARAMETERS: [&str; 2] = ["$1", "$2"];

impl Preprocessor<'_, '_> {
    pub(super) fn is_predefined(&self, name: Symbol) -> bool {
        body(&self.cx.names[name], self.cx).is_some()
    }

    #[cold]
    pub(super) fn predefined(&mut self, name: Symbol) -> Checked<MacroSlot> {
        if !self.has_predefined_macros {
            return Ok(MacroSlot::Undefined);
        }
        if COMPUTED.contains(&name) {
            return Ok(MacroSlot::Computed);
        }
        let Some(text) = body(&self.cx.names[name], self.cx) else { return Ok(MacroSlot::Undefined) };
        let mut body = self.tokenize("<predefined macro>", text.as_bytes())?;
        body.pop();
        let mut parameters = None;
        for token in &mut body {
            if let Some(index) = PARAMETERS.iter().position(|name| **name == self.cx.names[token.symbol]) {
                (token.kind, token.symbol) = (TokenKind::Parameter, Symbol(index as u32));
                parameters = parameters.max(Some(index + 1));
            }
        }
        Ok(MacroSlot::Defined {
            definition: Rc::new(Macro { parameters, variadic: false, body }),
            expanding: false,
        })
    }
}

fn body(name: &str, cx: &Context) -> Option<Cow<'static, str>> {
    let (options, features) = (cx.options, cx.features);
    let text = match name {
        "__OPENCL_C_VERSION__" => return Some(options.language.number().to_string().into()),
        "__OPENCL_VERSION__" | "CL_VERSION_3_0" => "300",
        "CL_VERSION_1_0" => "100",
        "CL_VERSION_1_1" => "110",
        "CL_VERSION_1_2" => "120",
        "CL_VERSION_2_0" => "200",
        "__STDC_VERSION__" => "199901L",
        "__STDC__" | "__ENDIAN_LITTLE__" | "__CLPORT__" => "1",
        "__IMAGE_SUPPORT__" if features.images => "1",
        "__FAST_RELAXED_MATH__" if options.fast_relaxed_math => "1",
        // C99 allows any valid date. A fixed one keeps builds reproducible and cacheable.
        "__DATE__" => "\"Jan  1 1970\"",
        "__TIME__" => "\"00:00:00\"",
        "NULL" => "((void*)0)",
        "kernel_exec" | "__kernel_exec" => {
            "__kernel __attribute__((work_group_size_hint($1, 1, 1))) __attribute__((vec_type_hint($2)))"
        }
        "ATOMIC_VAR_INIT" if cx.is_cl2() => "($1)",
        "ATOMIC_FLAG_INIT" if cx.is_cl2() => "0",
        _ if name.starts_with("cl_") && features.extensions().any(|extension| extension == name) => "1",
        _ if name.starts_with("__opencl_c_")
            && cx.is_cl2()
            && features.language_features().any(|feature| feature == name) =>
        {
            "1"
        }
        _ => clport_builtins::constant(name).or_else(|| gnu_constant(name))?,
    };
    Some(text.into())
}

/// What headers that are shared with the host ask of GCC and clang. In `#if`, two unknown byte orders would be equal.
fn gnu_constant(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("__")?.strip_suffix("__")? {
        "BYTE_ORDER" | "ORDER_LITTLE_ENDIAN" => "1234",
        "ORDER_BIG_ENDIAN" => "4321",
        "ORDER_PDP_ENDIAN" => "3412",
        "LITTLE_ENDIAN" | "LP64" => "1",
        "SIZEOF_SHORT" => "2",
        "SIZEOF_INT" | "SIZEOF_FLOAT" => "4",
        "SIZEOF_LONG" | "SIZEOF_DOUBLE" | "SIZEOF_POINTER" | "SIZEOF_SIZE_T" | "SIZEOF_PTRDIFF_T" => "8",
        "SIZE_TYPE" | "UINTPTR_TYPE" => "unsigned long",
        "PTRDIFF_TYPE" | "INTPTR_TYPE" => "long",
        limit @ ("CHAR_BIT" | "SCHAR_MAX" | "SHRT_MAX" | "INT_MAX" | "LONG_MAX") => {
            clport_builtins::constant(limit)?
        }
        limit if limit.starts_with("FLT_") || limit.starts_with("DBL_") => clport_builtins::constant(limit)?,
        _ => return None,
    })
}
