//! The bindings of a shader, and the comment that explains them.
//!
//! A buffer argument's binding is its index. The next number is the uniform buffer that stands for push constants, and
//! the one after it holds the by-value arguments that are indexed at run time. The program's tables are built in.

use std::fmt::Write;
use std::num::NonZeroU32;

use clport::emit::{KernelLayout, Parameter, ParameterBlock, ProgramData, Resource};
use clport::ir::KernelSignature;
use clport::{Error, Result};
use naga::{
    AddressSpace, ArraySize, Expression, Handle, Literal, Module, ResourceBinding, Scalar, Span,
    StructMember, Type, TypeInner,
};

/// `None` stands for the uniform buffer.
fn binding_of(resource: Option<Resource>, signature: &KernelSignature) -> u32 {
    match resource {
        Some(Resource::Argument(index)) => index.into(),
        _ => signature.arguments.len() as u32 + u32::from(resource.is_some()),
    }
}

pub fn adapt(
    module: &mut Module,
    signature: &KernelSignature,
    layout: &KernelLayout,
    data: &ProgramData,
) -> Result<()> {
    for handle in module.global_variables.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        let mut variable = module.global_variables[handle].clone();
        let resource = variable.binding.take().map(|bound| layout.bindings[bound.binding as usize].resource);
        if variable.space == AddressSpace::Immediate {
            (variable.space, variable.name) = (AddressSpace::Uniform, Some("launch".into()));
            name_members(module, variable.ty, &layout.push_constants, signature);
        }
        if resource == Some(Resource::ProgramData) {
            let (ty, contents) = tables(module, data, signature)?;
            (variable.space, variable.ty, variable.init) = (AddressSpace::Private, ty, Some(contents));
        } else if resource.is_some() || variable.space == AddressSpace::Uniform {
            variable.binding = Some(ResourceBinding { group: 0, binding: binding_of(resource, signature) });
        }
        module.global_variables[handle] = variable;
    }
    Ok(())
}

fn name_members(module: &mut Module, ty: Handle<Type>, block: &ParameterBlock, signature: &KernelSignature) {
    let mut inner = module.types[ty].inner.clone();
    if let TypeInner::Struct { members, .. } = &mut inner {
        for (member, field) in members.iter_mut().zip(&block.fields) {
            member.name = Some(meaning(field.parameter, signature).0);
        }
    }
    module.types.replace(ty, Type { name: Some("Launch".into()), inner });
}

/// A struct of one array of words, as a buffer is, and its value.
fn tables(
    module: &mut Module,
    data: &ProgramData,
    signature: &KernelSignature,
) -> Result<(Handle<Type>, Handle<Expression>)> {
    if data.mutable || !data.relocations.is_empty() {
        let held = if data.mutable { "global variables" } else { "tables of pointers" };
        let name = &signature.name;
        return Err(Error::Unsupported(format!(
            "kernel '{name}' is in a program with {held}, which WGSL lacks"
        )));
    }
    let count = NonZeroU32::new(data.bytes.len().div_ceil(4) as u32).unwrap_or(NonZeroU32::MIN);
    let mut declare = |name: Option<&str>, inner| {
        module.types.insert(Type { name: name.map(Into::into), inner }, Span::UNDEFINED)
    };
    let base = declare(None, TypeInner::Scalar(Scalar::U32));
    let array = declare(None, TypeInner::Array { base, size: ArraySize::Constant(count), stride: 4 });
    let members = vec![StructMember { name: Some("words".into()), ty: array, binding: None, offset: 0 }];
    let ty = declare(Some("Tables"), TypeInner::Struct { members, span: 4 * count.get() });

    let mut add = |expression| module.global_expressions.append(expression, Span::UNDEFINED);
    let word = |at: usize| {
        u32::from_le_bytes(std::array::from_fn(|byte| *data.bytes.get(4 * at + byte).unwrap_or(&0)))
    };
    let components =
        (0..count.get() as usize).map(|at| add(Expression::Literal(Literal::U32(word(at))))).collect();
    let components = vec![add(Expression::Compose { ty: array, components })];
    Ok((ty, add(Expression::Compose { ty, components })))
}

/// A name for a parameter, and what to put in it.
fn meaning(parameter: Parameter, signature: &KernelSignature) -> (String, String) {
    let along = |name: &str, axis: u8, text: &str| {
        let axis = ["x", "y", "z"][usize::from(axis)];
        (format!("{name}_{axis}"), text.replace('?', axis))
    };
    match parameter {
        Parameter::ArgumentBytes { argument, start } => {
            let argument = &signature.arguments[usize::from(argument)];
            let part = if argument.kind.value_bytes() > Some(4) {
                format!(", from its byte {start}")
            } else {
                String::new()
            };
            (argument.name.clone(), format!("{} {}{part}", argument.type_name, argument.name))
        }
        Parameter::GlobalSize(axis) => along("global_size", axis, "the launch's number of work-items in ?"),
        Parameter::GroupCount(axis) => along("group_count", axis, "the launch's number of groups in ?"),
        Parameter::FirstGlobalId(axis) => {
            along("first_id", axis, "0, or the first global id in ? of a later dispatch")
        }
        Parameter::FirstGroup(axis) => {
            along("first_group", axis, "0, or the first group in ? of a later dispatch")
        }
        Parameter::Dimensions => ("dimensions".into(), "the launch's number of dimensions".into()),
        _ => ("zero".into(), "0".into()),
    }
}

pub fn describe(signature: &KernelSignature, layout: &KernelLayout) -> String {
    let mut text = format!("// The kernel {}, from clport. The bindings of group 0:\n", signature.name);
    let mut resources: Vec<_> = layout.bindings.iter().map(|binding| Some(binding.resource)).collect();
    resources.extend((layout.push_constants.bytes > 0).then_some(None));
    resources.sort_by_key(|&resource| binding_of(resource, signature));
    for resource in resources {
        let (title, fields) = match resource {
            Some(Resource::Argument(index)) => {
                let argument = &signature.arguments[usize::from(index)];
                (format!("{} {}", argument.type_name, argument.name), &[][..])
            }
            Some(Resource::Parameters) => {
                ("a storage buffer that holds".into(), &layout.parameter_buffer.fields[..])
            }
            None => ("a uniform buffer that holds".into(), &layout.push_constants.fields[..]),
            Some(_) => continue,
        };
        let _ = writeln!(text, "//   {}: {title}", binding_of(resource, signature));
        for field in fields {
            let _ = writeln!(
                text,
                "//        at byte {}: {}",
                field.offset,
                meaning(field.parameter, signature).1
            );
        }
    }
    text + "\n"
}
