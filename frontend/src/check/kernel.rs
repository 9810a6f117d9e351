//! The rules for kernels, and what the host is told of their arguments.

use clport_ir::{Argument, ArgumentKind, FunctionId, Space};

use super::{Checker, Declaration};
use crate::diagnostic::Checked;
use crate::types::{Kind, Type};

impl<'t> Checker<'_, '_, 't> {
    /// Adds one declaration to what is known of a kernel. Argument names come from the definition.
    pub(super) fn declare_kernel(
        &mut self,
        id: FunctionId,
        declaration: &Declaration<'t>,
        params: &[Declaration<'t>],
    ) {
        if declaration.ty.kind != Kind::Void {
            self.error(declaration.loc, "a kernel must return void");
        }
        let arguments = params.iter().filter_map(|param| self.kernel_argument(param).ok()).collect();
        let function = &mut self.program.functions[id];
        let signature = function.kernel.get_or_insert_default();
        if function.body.is_none() {
            signature.name = self.cx.names[declaration.public_name()].to_owned();
            signature.arguments = arguments;
        }
        let attributes = declaration.attributes;
        signature.required_group_size = attributes.required_group_size.or(signature.required_group_size);
        if !signature.attributes.contains(attributes.kernel_text) {
            signature.attributes =
                format!("{} {}", signature.attributes, attributes.kernel_text).trim().to_owned();
        }
    }

    fn kernel_argument(&mut self, param: &Declaration<'t>) -> Checked<Argument> {
        let ty = param.ty;
        self.require_support(ty, param.loc)?;
        let kind = match ty.kind {
            Kind::Numeric(numeric) => ArgumentKind::Value(numeric),
            Kind::Record(_) => ArgumentKind::Aggregate { bytes: ty.bytes() as u32, align: ty.align() as u32 },
            Kind::Image(shape, access) => ArgumentKind::Image { shape, access },
            Kind::Sampler => ArgumentKind::Sampler,
            Kind::Pointer(pointee) => match pointee.space() {
                Space::Local => ArgumentKind::Local { align: pointee.align() as u32 },
                space @ (Space::Global | Space::Constant) => {
                    ArgumentKind::Buffer { constant: space == Space::Constant, element: pointee.numeric() }
                }
                Space::Private | Space::Generic => {
                    let message =
                        "a kernel's pointer argument must point to __global, __constant or __local memory";
                    return Err(self.error(param.loc, message));
                }
            },
            _ => return Err(self.error(param.loc, format!("a kernel argument cannot have type '{ty}'"))),
        };
        let pointee = ty.pointee().map(|pointee| pointee.qualifiers).unwrap_or_default();
        Ok(Argument {
            name: self.spelling(param.public_name()).to_owned(),
            type_name: type_name(ty, param.type_name.map(|(name, depth)| (self.spelling(name), depth))),
            kind,
            is_const: pointee.is_const || pointee.space == Some(Space::Constant),
            is_restrict: ty.qualifiers.is_restrict,
            is_volatile: pointee.is_volatile,
        })
    }
}

/// The type as declared, without qualifiers, and with `uint` for `unsigned int`.
fn type_name(ty: Type, written: Option<(&str, u16)>) -> String {
    match (ty.kind, written) {
        (Kind::Pointer(pointee), _) if written.is_none_or(|(_, depth)| depth < ty.depth) => {
            type_name(*pointee, written) + "*"
        }
        (Kind::Array(array), Some((_, depth))) if depth < ty.depth => type_name(array.element, written),
        (_, Some((name, _))) => name.to_owned(),
        (_, None) => ty.unqualified().to_string(),
    }
}
