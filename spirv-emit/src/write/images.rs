//! Writes image operations. A read-only image is a sampled one; any other is a storage image of unknown format.

use clport_ir::{ArgumentKind, Error, ImageAccess, ImageOp, ImageShape, InstData, Texel, Type, Value};
use rspirv::spirv::{Capability, Decoration, Dim, ImageFormat, ImageOperands, Op as Spv, Word};

use super::body::BodyWriter;
use crate::memory::Shape;
use crate::{Binding, Descriptor, Resource};

/// A loaded image.
struct Image {
    id: Word,
    ty: Word,
    /// The type of a texel's lanes. Only here does SPIR-V care that an integer is signed.
    lane: Word,
    descriptor: Descriptor,
}

impl BodyWriter<'_, '_> {
    pub fn image(&mut self, op: ImageOp, inst: &InstData) -> Result<(), Error> {
        let (ImageOp::Fetch(texel) | ImageOp::Sample(texel) | ImageOp::Write(texel)) = op else {
            return Err(Error::Bug("an image query reached the SPIR-V writer".into()));
        };
        let image = self.load_image(inst.args[0], texel)?;
        let texel_type = self.out.vector(image.lane, 4);
        let plain_type =
            self.out.shape(Shape { ty: if texel == Texel::Float { Type::F32 } else { Type::I32 }, lanes: 4 });
        let retype = |writer: &mut Self, id, to| {
            if texel_type == plain_type { id } else { writer.emit(Spv::Bitcast, to, &[id]) }
        };
        let level = ImageOperands::LOD.bits();
        let read = match op {
            ImageOp::Write(_) => {
                self.out.require(Capability::StorageImageWriteWithoutFormat);
                let (coordinates, lanes) = inst.args[1..].split_at(inst.args.len() - 5);
                let (coordinates, lanes) = (self.vector(coordinates), self.vector(lanes));
                let lanes = retype(self, lanes, texel_type);
                self.code.add(Spv::ImageWrite, &[image.id, coordinates, lanes]);
                return Ok(());
            }
            ImageOp::Sample(_) => {
                let sampler = self.load_sampler(inst, texel != Texel::Float)?;
                let pair_type = self.out.shared(Spv::TypeSampledImage, None, &[image.ty]);
                let coordinates = self.vector(&inst.args[2..]);
                let operands = [
                    self.emit(Spv::SampledImage, pair_type, &[image.id, sampler]),
                    coordinates,
                    level,
                    self.out.constant(Type::F32, 0),
                ];
                self.emit(Spv::ImageSampleExplicitLod, texel_type, &operands)
            }
            _ => {
                let operands = [image.id, self.vector(&inst.args[1..]), level, self.out.word(0)];
                match image.descriptor {
                    Descriptor::SampledImage => self.emit(Spv::ImageFetch, texel_type, &operands),
                    Descriptor::UniformTexelBuffer => self.emit(Spv::ImageFetch, texel_type, &operands[..2]),
                    _ => {
                        self.out.require(Capability::StorageImageReadWithoutFormat);
                        self.emit(Spv::ImageRead, texel_type, &operands[..2])
                    }
                }
            }
        };
        let read = retype(self, read, plain_type);
        self.define_members(inst, read);
        Ok(())
    }

    fn vector(&mut self, lanes: &[Value]) -> Word {
        let ty = self.out.shape(Shape { ty: self.function.type_of(lanes[0]), lanes: lanes.len() as u32 });
        let lanes = self.values(lanes);
        self.compose(ty, &lanes)
    }

    /// `handle` is a constant: the index of the image's argument.
    fn load_image(&mut self, handle: Value, texel: Texel) -> Result<Image, Error> {
        let index = self.function.as_constant(handle).unwrap_or_default() as u16;
        let (interface, out) = self.interface();
        let ArgumentKind::Image { shape, access } = interface.variant.context.argument_kind(index) else {
            return Err(Error::Bug("an image operation names something else".into()));
        };
        let written = access != ImageAccess::ReadOnly;
        let (dimension, capabilities, descriptors) = match shape {
            ImageShape::D1Buffer => (
                Dim::DimBuffer,
                [Capability::SampledBuffer, Capability::ImageBuffer],
                [Descriptor::UniformTexelBuffer, Descriptor::StorageTexelBuffer],
            ),
            ImageShape::D1 | ImageShape::D1Array => {
                (Dim::Dim1D, [Capability::Sampled1D, Capability::Image1D], IMAGE_DESCRIPTORS)
            }
            ImageShape::D2 | ImageShape::D2Array => (Dim::Dim2D, [Capability::Shader; 2], IMAGE_DESCRIPTORS),
            ImageShape::D3 => (Dim::Dim3D, [Capability::Shader; 2], IMAGE_DESCRIPTORS),
        };
        out.require(capabilities[usize::from(written)]);
        let lane = match texel {
            Texel::Float => out.scalar(Type::F32),
            Texel::Unsigned => out.scalar(Type::I32),
            Texel::Signed => out.shared(Spv::TypeInt, None, &[32, 1]),
        };
        let arrayed = matches!(shape, ImageShape::D1Array | ImageShape::D2Array);
        let operands = [
            lane,
            dimension as Word,
            0,
            arrayed.into(),
            0,
            1 + Word::from(written),
            ImageFormat::Unknown as Word,
        ];
        let ty = out.shared(Spv::TypeImage, None, &operands);
        let descriptor = descriptors[usize::from(written)];
        let decorations: &[_] = match access {
            ImageAccess::ReadOnly => &[],
            ImageAccess::WriteOnly => &[Decoration::NonReadable],
            ImageAccess::ReadWrite => &[Decoration::Coherent, Decoration::Aliased],
        };
        let variable = interface.handle(
            out,
            Binding { resource: Resource::Argument(index), descriptor, written },
            ty,
            decorations,
        );
        Ok(Image { id: self.emit(Spv::Load, ty, &[variable]), ty, lane, descriptor })
    }

    fn load_sampler(&mut self, inst: &InstData, integer: bool) -> Result<Word, Error> {
        let bits = self
            .function
            .as_constant(inst.args[1])
            .ok_or_else(|| Error::Bug("a hardware sampler is not constant".into()))?;
        let (interface, out) = self.interface();
        let ty = out.shared(Spv::TypeSampler, None, &[]);
        let resource = Resource::Sampler { bits: bits as u32, integer };
        let variable = interface.handle(
            out,
            Binding { resource, descriptor: Descriptor::Sampler, written: false },
            ty,
            &[],
        );
        Ok(self.emit(Spv::Load, ty, &[variable]))
    }
}

/// For a read-only image, and for any other.
const IMAGE_DESCRIPTORS: [Descriptor; 2] = [Descriptor::SampledImage, Descriptor::StorageImage];
