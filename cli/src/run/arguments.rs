//! Turns the words of a command line into a kernel's arguments, led by the kernel's own signature.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clport::ir::{Argument, ArgumentKind, ImageAccess, KernelSignature};
use clport::{Arg, Buffer, Device, Image};

use super::array::{Array, Layout};
use super::{image, numbers};

/// A parameter and its value.
pub struct Bound<'k> {
    parameter: &'k Argument,
    value: Value,
}

enum Value {
    Plain(Arg),
    Buffer(Buffer<u8>, Layout),
    Image(Image, Layout),
}

impl Bound<'_> {
    pub fn name(&self) -> &str {
        &self.parameter.name
    }

    pub fn argument(&self) -> Arg {
        match &self.value {
            Value::Plain(argument) => argument.clone(),
            Value::Buffer(buffer, _) => buffer.into(),
            Value::Image(image, _) => image.into(),
        }
    }

    pub fn is_memory(&self) -> bool {
        !matches!(self.value, Value::Plain(_))
    }

    pub fn is_writable(&self) -> bool {
        let is_constant = matches!(
            self.parameter.kind,
            ArgumentKind::Buffer { constant: true, .. }
                | ArgumentKind::Image { access: ImageAccess::ReadOnly, .. }
        );
        self.is_memory() && !is_constant && !self.parameter.is_const
    }

    /// What the buffer or image holds now, in the type and shape that it was given.
    pub fn contents(&self) -> Result<Array> {
        match &self.value {
            Value::Buffer(buffer, layout) => Ok(Array::from_device(layout.clone(), buffer.to_vec()?)),
            Value::Image(image, layout) => Ok(Array::from_device(layout.clone(), image.to_vec()?)),
            Value::Plain(_) => bail!("{} is neither a buffer nor an image", self.name()),
        }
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
        ArgumentKind::Buffer { element, .. } => {
            let (layout, bytes) =
                Array::named(text, element, device)?.into_device(element).with_context(|| text.to_owned())?;
            return Ok(Value::Buffer(device.buffer_from(&bytes)?, layout));
        }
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
        ArgumentKind::Image { shape, .. } => {
            return image::load(device, shape, text).map(|(image, layout)| Value::Image(image, layout));
        }
        ArgumentKind::Sampler => image::sampler(text)?.into(),
    }))
}
