//! Fills the descriptors and parameters that a variant's layout lists.

use std::sync::Arc;

use clport_spirv_emit::{Binding, Parameter, ParameterBlock, Resource};
use clport_vk_runtime::{Descriptor, Dispatcher, Span, TexelView, Use};
use smallvec::SmallVec;

use super::argument::{query_image, sampler_bits, sampler_from_bits};
use super::slicing::Groups;
use super::{Feedback, Launch};
use crate::{Arg, Device, Error, Result};

type Bytes = SmallVec<[u8; 256]>;

/// One launch's resources on its device.
pub(super) struct Bindings<'a> {
    launch: &'a Launch<'a>,
    device: &'a Device,
    feedback: &'a Feedback,
    data: Option<Span<'a>>,
    /// The views of the arguments that are images over buffers.
    views: Vec<(usize, Arc<TexelView>)>,
}

impl<'a> Bindings<'a> {
    pub fn new(launch: &'a Launch, feedback: &'a Feedback) -> Result<Self> {
        let code = launch.kernel.code();
        let device = &code.device;
        let has_data = launch.variant.needs.data;
        let data = if has_data { Some(code.data_buffer()?.span(device)) } else { None };
        let mut views = Vec::new();
        for (index, argument) in launch.arguments.iter().enumerate() {
            if let Arg::Image(image) = argument
                && let Some(buffer) = image.buffer()
            {
                views.push((index, TexelView::new(buffer.span(device), image.format())?));
            }
        }
        Ok(Self { launch, device, feedback, data, views })
    }

    pub fn dispatch(&self, recorder: &mut impl Dispatcher, groups: Groups) -> Result<()> {
        let variant = &self.launch.variant;
        let layout = &variant.layout;
        let (mut uses, mut descriptors, mut bytes) =
            (SmallVec::new(), SmallVec::<[_; 12]>::new(), Bytes::new());
        self.list_uses(&mut uses);
        let size = u64::from(layout.parameter_buffer.bytes);
        let mut overflow = None;
        if size > 0 {
            self.fill(&mut bytes, &layout.parameter_buffer, groups, None);
            overflow = Some(recorder.parameters(&bytes)?);
        }
        let overflow = overflow.as_ref().map(|(buffer, offset)| Span { buffer, offset: *offset, size });
        for binding in &layout.bindings {
            descriptors.push(self.descriptor(binding, overflow)?);
        }
        self.fill(&mut bytes, &layout.push_constants, groups, overflow);
        // SAFETY: all was filled as the variant's own layout says, from arguments that suit the kernel's signature.
        Ok(unsafe { recorder.dispatch(&variant.pipeline, &descriptors, &bytes, &uses, groups.count) }?)
    }

    fn list_uses<'s>(&'s self, uses: &mut SmallVec<[Use<'s>; 12]>) {
        for (index, (argument, usage)) in
            self.launch.arguments.iter().zip(&self.launch.variant.layout.argument_usage).enumerate()
        {
            uses.extend(match argument {
                Arg::Buffer(buffer) => Some(Use::Buffer(buffer.span(self.device).buffer, usage.written)),
                Arg::Image(image) => match self.view(index) {
                    Some(view) => Some(Use::Texels(view, usage.written)),
                    None => image.on(self.device).map(|image| Use::Image(image, usage.written)),
                },
                _ => None,
            });
        }
        uses.extend(self.data.map(|data| Use::Buffer(data.buffer, self.launch.kernel.code().data().mutable)));
        let feedback = [&self.feedback.status, &self.feedback.printf];
        uses.extend(feedback.into_iter().flatten().map(|buffer| Use::Buffer(buffer, true)));
    }

    fn view(&self, argument: usize) -> Option<&Arc<TexelView>> {
        self.views.iter().find(|(index, _)| *index == argument).map(|(_, view)| view)
    }

    /// `None` for a null buffer, and for a status word that nobody will read.
    fn span<'s>(&'s self, resource: Resource, overflow: Option<Span<'s>>) -> Option<Span<'s>> {
        match resource {
            Resource::Argument(index) => match self.launch.arguments.get(usize::from(index))? {
                Arg::Buffer(buffer) => Some(buffer.span(self.device)),
                _ => None,
            },
            Resource::ProgramData => self.data,
            Resource::Parameters => overflow,
            Resource::Printf => self.feedback.printf.as_ref().map(|buffer| buffer.whole()),
            Resource::Status => self.feedback.status.as_ref().map(|buffer| buffer.whole()),
            Resource::Sampler { .. } => None,
        }
    }

    fn descriptor(&self, binding: &Binding, overflow: Option<Span>) -> Result<Descriptor> {
        let stream = self.device.stream();
        if let Some(span) = self.span(binding.resource, overflow) {
            return Ok(Descriptor::buffer(span));
        }
        match binding.resource {
            Resource::Sampler { bits, integer } => {
                Ok(Descriptor::sampler(stream.device(), sampler_from_bits(bits), integer)?)
            }
            Resource::Argument(index)
                if let Some(Arg::Image(image)) = self.launch.arguments.get(usize::from(index)) =>
            {
                let texels = self.view(index.into()).map(|view| Descriptor::texels(view));
                let descriptor =
                    texels.or_else(|| image.on(self.device).map(|image| Descriptor::image(image)));
                descriptor.ok_or_else(|| Error::Internal("an image has neither texels nor a buffer".into()))
            }
            _ => Ok(Descriptor::buffer(stream.placeholder()?)),
        }
    }

    fn fill(&self, bytes: &mut Bytes, block: &ParameterBlock, groups: Groups, overflow: Option<Span>) {
        bytes.clear();
        bytes.resize(block.bytes as usize, 0);
        for field in &block.fields {
            let number;
            let value = match field.parameter {
                Parameter::ArgumentBytes { argument, start }
                    if let Arg::Value(value) = &self.launch.arguments[usize::from(argument)] =>
                {
                    value.bytes.get(start as usize..).unwrap_or_default()
                }
                parameter => {
                    number = self.number(parameter, groups, overflow).to_le_bytes();
                    &number[..]
                }
            };
            let length = value.len().min(field.bytes as usize);
            bytes[field.offset as usize..][..length].copy_from_slice(&value[..length]);
        }
    }

    fn number(&self, parameter: Parameter, groups: Groups, overflow: Option<Span>) -> u64 {
        let Launch { arguments, grid, variant, .. } = self.launch;
        let first_group = |axis: usize| grid.first[axis] + groups.first[axis];
        let number = match parameter {
            Parameter::Address(resource) => return self.span(resource, overflow).map_or(0, Span::address),
            Parameter::Size(resource) => return self.span(resource, overflow).map_or(0, |span| span.size),
            Parameter::ArgumentBytes { argument, .. } => match arguments[usize::from(argument)] {
                Arg::Sampler(sampler) => sampler_bits(sampler) as usize,
                _ => 0,
            },
            Parameter::LocalOffset(argument) => variant.local_offsets[usize::from(argument)] as usize,
            Parameter::Image(argument, query) => match &arguments[usize::from(argument)] {
                Arg::Image(image) => query_image(image, query),
                _ => 0,
            },
            Parameter::FirstGlobalId(axis) => {
                let axis = usize::from(axis);
                grid.range.offset[axis] + first_group(axis) * grid.whole_group[axis]
            }
            Parameter::FirstGroup(axis) => first_group(axis.into()),
            Parameter::GroupCount(axis) => grid.all_groups[usize::from(axis)],
            Parameter::GlobalSize(axis) => grid.range.global[usize::from(axis)],
            Parameter::GlobalOffset(axis) => grid.range.offset[usize::from(axis)],
            Parameter::EnqueuedGroupSize(axis) => grid.whole_group[usize::from(axis)],
            Parameter::Dimensions => grid.range.dimensions,
            Parameter::Zero => 0,
        };
        number as u64
    }
}
