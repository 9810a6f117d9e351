//! Images and samplers.

use clport::{
    Access, Addressing, Arg, ChannelOrder, ChannelType, Color, Error, Filter, Image, ImageFormat, ImageKind,
    ImageShape, Pitched, Place, Sampler, args,
};

use crate::{device, direct_and_staged, kernel, noise};

const RGBA8: ImageFormat = ImageFormat { order: ChannelOrder::Rgba, channel: ChannelType::Uint8 };
const GREY: ImageFormat = ImageFormat { order: ChannelOrder::R, channel: ChannelType::Float };

const SHAPES: [ImageShape; 6] = [
    ImageShape { kind: ImageKind::D1, size: [9, 1, 1] },
    ImageShape { kind: ImageKind::D1Buffer, size: [9, 1, 1] },
    ImageShape { kind: ImageKind::D1Array, size: [9, 4, 1] },
    ImageShape { kind: ImageKind::D2, size: [700, 500, 1] },
    ImageShape { kind: ImageKind::D2Array, size: [9, 4, 3] },
    ImageShape { kind: ImageKind::D3, size: [9, 4, 3] },
];

fn noisy(shape: ImageShape) -> (Image, Vec<u8>) {
    let texels = noise(shape.size.iter().product::<usize>() * 4);
    (Image::from_bytes(&device(), shape, RGBA8, &texels, Pitched::default()).unwrap(), texels)
}

#[test]
fn every_kind_is_written_filled_and_read() {
    for shape in SHAPES {
        let (image, mut texels) = noisy(shape);
        let last = shape.size.map(|side| side - 1);
        device()
            .queue()
            .fill_image(&image, [7, last[1], last[2]], [2, 1, 1], Color::Uint([1, 2, 3, 999]), &[])
            .unwrap();
        let start = texels.len() - 4 * (shape.size[0] - 7);
        texels[start..start + 8].copy_from_slice(&[1, 2, 3, 255, 1, 2, 3, 255]);
        assert!(image.to_vec::<u8>().unwrap() == texels, "{shape:?}");
    }
}

#[test]
fn a_row_is_copied_between_any_two_kinds_and_to_any_byte_of_a_buffer() {
    let device = device();
    for (from, to) in SHAPES.into_iter().flat_map(|from| SHAPES.map(|to| (from, to))) {
        let ((source, texels), target) = (noisy(from), device.image(to, RGBA8).unwrap());
        let (buffer, queue) = (device.buffer::<u8>(13).unwrap(), device.queue());
        let corner = Place::Image(target, [2, to.size[1] - 1, to.size[2] - 1]);
        queue.copy(Place::Image(source, [1, 0, 0]), corner.clone(), [3, 1, 1], &[]).unwrap();
        queue.copy(corner, Place::Buffer(buffer.raw().clone(), Pitched::at(1)), [3, 1, 1], &[]).unwrap();
        assert_eq!(buffer.to_vec().unwrap()[1..], texels[4..16], "{from:?} to {to:?}");
    }
}

#[test]
fn a_mapped_box_has_the_images_pitches() {
    let ((image, mut texels), queue) = (noisy(ImageShape::d3(9, 4, 3)), device().queue());
    let (mapping, mapped) =
        queue.map(Place::Image(image.clone(), [1, 1, 1]), [2, 2, 2], Access::ReadWrite, &[]).unwrap();
    mapped.wait().unwrap();
    // SAFETY: the byte is inside the mapped box, and the map has ended.
    let seen = unsafe { mapping.pointer().add(mapping.row_pitch() + mapping.slice_pitch()).replace(42) };
    assert_eq!(seen, std::mem::replace(&mut texels[4 * (1 + 2 * 9 + 2 * 36)], 42));
    queue.unmap(mapping, &[]).unwrap();
    assert_eq!(image.to_vec::<u8>().unwrap(), texels);
}

#[test]
fn kernels_sample_and_write_images_of_any_device() {
    let [device, other] = direct_and_staged();
    let shift = kernel(
        &device,
        "kernel void shift(read_only image2d_t in, sampler_t sampler, float by, write_only image2d_t out) {
             int x = get_global_id(0);
             write_imagef(out, (int2)(x, 0), read_imagef(in, sampler, (float2)(x + by, 0.5f)) + get_image_width(in));
         }",
    );
    let [input, output] = [(); 2].map(|()| other.image(ImageShape::d2(3, 1), GREY).unwrap());
    input.write(&[2.0f32, 4.0, 8.0]).unwrap();
    let shifted = |addressing, filter, by: f32| {
        let sampler = Sampler { normalized: false, addressing, filter };
        shift.launch(3, &args![&input, sampler, by, &output]).unwrap().wait().unwrap();
        output.to_vec::<f32>().unwrap()
    };
    assert_eq!(shifted(Addressing::Clamp, Filter::Nearest, 1.5), [7.0, 11.0, 3.0]);
    assert_eq!(shifted(Addressing::ClampToEdge, Filter::Linear, 1.0), [6.0, 9.0, 11.0]);
}

#[test]
fn an_image_over_a_buffer_shares_its_bytes() {
    let device = device();
    let double = kernel(
        &device,
        "kernel void twice(read_only image1d_buffer_t in, write_only image1d_buffer_t out) {
             write_imagef(out, (int)get_global_id(0), 2 * read_imagef(in, (int)get_global_id(0)));
         }",
    );
    let buffers = [[1.0f32, 2.0, 3.0]; 2].map(|data| device.buffer_from(&data).unwrap());
    double
        .launch(2, &buffers.each_ref().map(|buffer| Arg::Image(Image::over_buffer(buffer, 2, GREY).unwrap())))
        .unwrap();
    assert_eq!(buffers[1].to_vec().unwrap(), [2.0, 4.0, 3.0]);
}

#[test]
fn more_images_than_can_be_pushed() {
    let device = device();
    let count = device.info().images.unwrap().max_read_images.min(40);
    let list = |item: fn(usize) -> String| (0..count).map(item).collect::<String>();
    let (parameters, sum) =
        (list(|i| format!(", image1d_t i{i}")), list(|i| format!(" + read_imagef(i{i}, 0).x")));
    let total =
        kernel(&device, &format!("kernel void total(global float *out{parameters}) {{ *out = {sum}; }}"));
    let out = device.buffer::<f32>(1).unwrap();
    let image = |value| {
        Image::from_bytes(&device, ImageShape::d1(1), GREY, &(value as f32).to_ne_bytes(), Pitched::default())
    };
    let images = (0..count).map(|value| Arg::Image(image(value).unwrap()));
    total.launch(1, &[Arg::from(&out)].into_iter().chain(images).collect::<Vec<_>>()).unwrap();
    assert_eq!(out.to_vec().unwrap(), [(0..count).sum::<usize>() as f32]);
}

#[test]
fn bad_images_are_refused() {
    let device = device();
    for shape in [
        ImageShape::d2(0, 1),
        ImageShape::d2(1 << 30, 1),
        ImageShape { kind: ImageKind::D1, size: [2, 2, 1] },
    ] {
        assert!(matches!(device.image(shape, GREY), Err(Error::ImageSize(_))));
    }
    let one = ImageShape::d1(1);
    assert!(matches!(
        device.image(one, ImageFormat { order: ChannelOrder::Bgra, ..GREY }),
        Err(Error::ImageFormat(_))
    ));
    assert!(matches!(
        Image::from_bytes(&device, one, GREY, &[0; 3], Pitched::default()),
        Err(Error::Region(_))
    ));
    let [grey, colour] = [GREY, RGBA8].map(|format| Place::from(&device.image(one, format).unwrap()));
    assert!(matches!(device.queue().copy(grey, colour, [1; 3], &[]), Err(Error::ImageFormat(_))));
}
