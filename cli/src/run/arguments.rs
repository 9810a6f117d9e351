//! Turns the words of a command line into a kernel's arguments, led by the kernel's own signature.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clport::ir::{Argument, ArgumentKind, KernelSignature, Numeric};
use clport::{Arg, Buffer, Device};

use super::array::{Array, Layout};
use super::numbers;
use crate::words::Sizes;

/// A parameter and its value.
pub struct Bound<'k> {
    parameter: &'k Argument,
    value: Value,
}

enum Value {
    Plain(Arg),
    Array(Buffer<u8>, Layout),
}

impl Bound<'_> {
    pub fn name(&self) -> &str {
        &self.parameter.name
    }

    pub fn argument(&self) -> Arg {
        match &self.value {
            Value::Plain(argument) => argument.clone(),
            Value::Array(buffer, _) => buffer.into(),
        }
    }

    pub fn is_buffer(&self) -> bool {
        matches!(self.value, Value::Array(..))
    }

    pub fn is_writable_buffer(&self) -> bool {
        let is_constant = matches!(self.parameter.kind, ArgumentKind::Buffer { constant: true, .. });
        self.is_buffer() && !is_constant && !self.parameter.is_const
    }

    /// What the buffer holds now, in the type and shape that it was given.
    pub fn contents(&self) -> Result<Array> {
        let Value::Array(buffer, layout) = &self.value else { bail!("{} is not a buffer", self.name()) };
        Ok(Array::from_device(layout.clone(), buffer.to_vec()?))
    }
}

/// Gives each parameter the word that names it, or else the next word without a name.
pub fn bind<'k>(device: &Device, kernel: &'k KernelSignature, words: &[String]) -> Result<Vec<Bound<'k>>> {
    let parameters = &kernel.arguments;
    let declared: Vec<_> = parameters.iter().map(|p| format!("{} {}", p.type_name, p.name)).collect();
    let signature = format!("{}({})", kernel.name, declared.join(", "));

    let mut named = vec![None; parameters.len()];
    let mut unnamed = Vec::new();
    for word in words {
        let name_and_text = word.split_once('=');
        match name_and_text
            .and_then(|(name, text)| Some((parameters.iter().position(|p| p.name == name)?, text)))
        {
            Some((index, text)) => {
                ensure!(named[index].replace(text).is_none(), "{} is given twice", parameters[index].name);
            }
            None if name_and_text.is_some() && !Path::new(word).exists() => {
                bail!("{word} names no parameter of {signature}")
            }
            None => unnamed.push(word.as_str()),
        }
    }
    ensure!(words.len() <= parameters.len(), "{} arguments are too many for {signature}", words.len());

    let mut unnamed = unnamed.into_iter();
    let bound = parameters.iter().zip(named).map(|(parameter, text)| {
        let Argument { name, type_name, .. } = parameter;
        let text =
            text.or_else(|| unnamed.next()).with_context(|| format!("no value for {name} in {signature}"))?;
        let value =
            value(device, parameter.kind, text).with_context(|| format!("argument {name} ({type_name})"))?;
        Ok(Bound { parameter, value })
    });
    bound.collect()
}

fn value(device: &Device, kind: ArgumentKind, text: &str) -> Result<Value> {
    Ok(Value::Plain(match kind {
        ArgumentKind::Buffer { .. } if text.eq_ignore_ascii_case("null") => Arg::Null,
        ArgumentKind::Buffer { element, .. } => return buffer(device, element, text),
        ArgumentKind::Value(numeric) => Arg::bytes(&numbers::parse_vector(numeric, text)?),
        ArgumentKind::Local { .. } => {
            let bytes = text.parse().ok().filter(|&bytes| bytes > 0);
            Arg::Local(bytes.with_context(|| format!("'{text}' is not a size of local memory in bytes"))?)
        }
        ArgumentKind::Aggregate { bytes, .. } => {
            let (_, data) = Array::read(text.as_ref())?.into_device(None)?;
            ensure!(
                data.len() == bytes as usize,
                "{text} holds {} bytes, and the type has {bytes}",
                data.len()
            );
            Arg::bytes(&data)
        }
        ArgumentKind::Image { .. } | ArgumentKind::Sampler => {
            bail!("images and samplers need a host program: use the Rust API or `clport exec`")
        }
    }))
}

fn buffer(device: &Device, element: Option<Numeric>, text: &str) -> Result<Value> {
    if let Some(shape) = text.strip_prefix("zeros:") {
        let layout = Layout::new(element, shape.parse::<Sizes>()?.0)?;
        return Ok(Value::Array(device.buffer(layout.device_bytes()?)?, layout));
    }
    let (layout, bytes) =
        Array::read(text.as_ref())?.into_device(element).with_context(|| text.to_owned())?;
    Ok(Value::Array(device.buffer_from(&bytes)?, layout))
}
