//! Image objects: creation, transfers, and kernels' conversions in every format.

use std::ffi::c_void;

use bytemuck::Pod;
use half::f16;

use crate::host::*;

pub fn format(order: cl_channel_order, channel: cl_channel_type) -> cl_image_format {
    cl_image_format { image_channel_order: order, image_channel_data_type: channel }
}

/// `size` has an array's layers after its axes.
pub fn description(kind: cl_mem_object_type, size: [usize; 3]) -> cl_image_desc {
    cl_image_desc {
        image_type: kind,
        image_width: size[0],
        image_height: size[1],
        image_depth: size[2],
        image_array_size: if kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { size[1] } else { size[2] },
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    }
}

pub fn image_from<T: Pod>(
    session: &Session,
    format: cl_image_format,
    description: cl_image_desc,
    texels: &[T],
) -> Handle {
    create!(clCreateImage(
        session.context,
        CL_MEM_COPY_HOST_PTR,
        &format,
        &description,
        source(texels).cast_mut()
    ))
    .unwrap()
}

pub fn texels<T: Pod>(session: &Session, image: Handle, size: [usize; 3]) -> Vec<T> {
    let texel: usize = value!(clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE));
    let mut data = vec![T::zeroed(); size.iter().product::<usize>() * texel / size_of::<T>()];
    assert_eq!(
        enqueue!(clEnqueueReadImage(
            session.queue,
            image,
            CL_TRUE,
            ORIGIN,
            size.as_ptr(),
            0,
            0,
            target(&mut data)
        )),
        0
    );
    data
}

const ORIGIN: *const usize = [0; 3].as_ptr();
const BYTES: cl_image_format =
    cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_UNSIGNED_INT8 };

#[test]
fn creation_and_use_are_checked() {
    let session = Session::new();
    let plain = description(CL_MEM_OBJECT_IMAGE2D, [4, 4, 1]);
    let new = |flags, format, description| {
        create!(clCreateImage(session.context, flags, &format, &description, null_mut()))
    };
    assert_eq!(new(0, format(0, CL_FLOAT), plain), Err(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR));
    assert_eq!(new(0, format(CL_RGB, CL_UNORM_SHORT_565), plain), Err(CL_IMAGE_FORMAT_NOT_SUPPORTED));
    assert_eq!(new(0, BYTES, cl_image_desc { num_samples: 1, ..plain }), Err(CL_INVALID_IMAGE_DESCRIPTOR));
    assert_eq!(new(0, BYTES, cl_image_desc { image_width: 1 << 24, ..plain }), Err(CL_INVALID_IMAGE_SIZE));
    assert_eq!(
        new(0, BYTES, cl_image_desc { buffer: session.buffer(&[0; 4]), ..plain }),
        Err(CL_INVALID_OPERATION)
    );
    assert_eq!(
        create!(clCreateImage2D(session.context, 0, &BYTES, 0, 4, 0, null_mut())),
        Err(CL_INVALID_IMAGE_SIZE)
    );

    let (image, floats) =
        (new(CL_MEM_WRITE_ONLY, BYTES, plain).unwrap(), new(0, format(CL_R, CL_FLOAT), plain).unwrap());
    let copy = |to, region: [usize; 3]| {
        enqueue!(clEnqueueCopyImage(session.queue, image, to, ORIGIN, [1, 0, 0].as_ptr(), region.as_ptr()))
    };
    assert_eq!(copy(floats, [1, 1, 1]), CL_IMAGE_FORMAT_MISMATCH);
    assert_eq!(copy(image, [2, 1, 1]), CL_MEM_COPY_OVERLAP);
    assert_eq!([[1, 5, 1], [1, 1, 2], [1, 1, 0]].map(|region| copy(image, region)), [CL_INVALID_VALUE; 3]);

    let kernel =
        session.kernel("kernel void k(read_only image2d_t a, read_only image3d_t b, sampler_t s) {}");
    assert_eq!(set(kernel, 0, &image), CL_INVALID_ARG_VALUE);
    assert_eq!(set(kernel, 0, &session.buffer(&[0])), CL_INVALID_MEM_OBJECT);
    assert_eq!(set(kernel, 1, &floats), CL_INVALID_ARG_VALUE);
    assert_eq!(set(kernel, 2, &null::<c_void>()), CL_INVALID_SAMPLER);
}

#[test]
fn boxes_of_texels_move_between_images_buffers_and_the_host() {
    let (session, counting) = (Session::new(), Vec::from_iter(0..32u8));
    let queue = session.queue;
    let padded = cl_image_desc {
        image_row_pitch: 4,
        image_slice_pitch: 12,
        ..description(CL_MEM_OBJECT_IMAGE3D, [3, 2, 2])
    };
    let volume = image_from(&session, BYTES, padded, &counting);
    assert_eq!(texels::<u8>(&session, volume, [3, 2, 2]), [0, 1, 2, 4, 5, 6, 12, 13, 14, 16, 17, 18]);

    // The layers of a 1D array are a slice pitch apart.
    let layered =
        cl_image_desc { image_slice_pitch: 8, ..description(CL_MEM_OBJECT_IMAGE1D_ARRAY, [2, 3, 1]) };
    let lines = image_from(&session, BYTES, layered, &counting);
    assert_eq!(texels::<u8>(&session, lines, [2, 3, 1]), [0, 1, 8, 9, 16, 17]);

    let [corner, below, square, dot] =
        [&[1, 0, 1], &[0, 1, 0], &[2, 2, 1], &[1, 1, 1]].map(|it: &[usize; 3]| it.as_ptr());
    let (plane, buffer) = (
        image_from(&session, BYTES, description(CL_MEM_OBJECT_IMAGE2D, [2, 3, 1]), &[0u8; 6]),
        session.buffer(&[0u8; 5]),
    );
    assert_eq!(enqueue!(clEnqueueCopyImage(queue, volume, plane, corner, below, square)), CL_SUCCESS);
    assert_eq!(
        enqueue!(clEnqueueFillImage(queue, plane, source(&[300u32, 0, 0, 0]), ORIGIN, dot)),
        CL_SUCCESS
    );
    assert_eq!(texels::<u8>(&session, plane, [2, 3, 1]), [255, 0, 13, 14, 17, 18]);
    assert_eq!(enqueue!(clEnqueueCopyImageToBuffer(queue, plane, buffer, ORIGIN, square, 1)), CL_SUCCESS);
    assert_eq!(enqueue!(clEnqueueCopyBufferToImage(queue, buffer, lines, 1, below, square)), CL_SUCCESS);
    assert_eq!(texels::<u8>(&session, lines, [2, 3, 1]), [0, 1, 255, 0, 13, 14]);
}

#[test]
fn a_mapping_has_the_pitches_of_the_host_memory() {
    let (session, mut host) = (Session::new(), [0u8; 24]);
    let padded = cl_image_desc {
        image_row_pitch: 4,
        image_slice_pitch: 12,
        ..description(CL_MEM_OBJECT_IMAGE2D_ARRAY, [2, 2, 2])
    };
    let start = target(&mut host);
    let image = create!(clCreateImage(session.context, CL_MEM_USE_HOST_PTR, &BYTES, &padded, start)).unwrap();
    let (origin, region, mut row, mut slice) = ([1, 1, 0], [1, 1, 2], 0, 0);
    assert_eq!(
        enqueue!(clEnqueueFillImage(
            session.queue,
            image,
            source(&[7u32; 4]),
            origin.as_ptr(),
            region.as_ptr()
        )),
        0
    );
    let mapped = create!(clEnqueueMapImage(
        session.queue,
        image,
        CL_TRUE,
        CL_MAP_WRITE,
        origin.as_ptr(),
        region.as_ptr(),
        &mut row,
        &mut slice,
        0,
        null(),
        null_mut()
    ));
    assert_eq!((mapped, row, slice), (Ok(start.wrapping_byte_add(5)), 4, 12));
    // SAFETY: this is the second of the two texels that are mapped.
    assert_eq!(unsafe { mapped.unwrap().cast::<u8>().add(slice).replace(9) }, 7);
    assert_eq!(enqueue!(clEnqueueUnmapMemObject(session.queue, image, mapped.unwrap())), CL_SUCCESS);
    assert_eq!(texels::<u8>(&session, image, [2, 2, 2]), [0, 0, 0, 7, 0, 0, 0, 9]);
}

#[test]
fn a_buffer_image_shares_its_buffers_bytes() {
    let session = Session::new();
    let over = |buffer| {
        let description = cl_image_desc { buffer, ..description(CL_MEM_OBJECT_IMAGE1D_BUFFER, [2, 1, 1]) };
        create!(clCreateImage(session.context, 0, &format(CL_RG, CL_SIGNED_INT32), &description, null_mut()))
    };
    let (from, to) = (session.buffer(&[1, 2, 3, 4]), session.buffer(&[0; 5]));
    let kernel = session.kernel(
        "kernel void k(read_only image1d_buffer_t from, write_only image1d_buffer_t to) {
            int x = get_global_id(0);
            write_imagei(to, x, read_imagei(from, x).yxzw * get_image_width(from));
        }",
    );
    session.launch(kernel, 3, &[over(from).unwrap(), over(to).unwrap()]);
    assert_eq!(session.read::<i32>(to), [4, 2, 8, 6, 0]);
    assert_eq!(over(session.buffer(&[0; 3])), Err(CL_INVALID_IMAGE_SIZE));
}

/// A colour, the bytes that each of its channels is stored as, and what a kernel then reads.
struct Conversion {
    suffix: &'static str,
    color: [u32; 4],
    stored: [Vec<u8>; 4],
    read: [f64; 4],
}

fn conversion(channel: cl_channel_type) -> Conversion {
    let bytes = match channel {
        CL_SNORM_INT8 | CL_UNORM_INT8 | CL_SIGNED_INT8 | CL_UNSIGNED_INT8 => 1,
        CL_SIGNED_INT32 | CL_UNSIGNED_INT32 | CL_FLOAT => 4,
        _ => 2,
    };
    let (unsigned_max, signed_max) = ((1i64 << (8 * bytes)) - 1, (1i64 << (8 * bytes - 1)) - 1);
    let (floats, integers) = ([0.375f32, -1.0, 2.0, 0.125], [70_000, -70_000, 100, -3]);
    let normalized = |least: f64, max: i64| {
        let stored = floats.map(|x| (f64::from(x).clamp(least, 1.0) * max as f64).round() as i64);
        (stored, stored.map(|x| x as f64 / max as f64))
    };
    let exact = |stored: [i64; 4]| (stored, stored.map(|x| x as f64));
    let (suffix, (stored, read)) = match channel {
        CL_UNORM_INT8 | CL_UNORM_INT16 => ("f", normalized(0.0, unsigned_max)),
        CL_SNORM_INT8 | CL_SNORM_INT16 => ("f", normalized(-1.0, signed_max)),
        CL_HALF_FLOAT => ("f", (floats.map(|x| f16::from_f32(x).to_bits().into()), floats.map(f64::from))),
        CL_FLOAT => ("f", (floats.map(|x| x.to_bits().into()), floats.map(f64::from))),
        CL_SIGNED_INT8..=CL_SIGNED_INT32 => {
            ("i", exact(integers.map(|x| i64::from(x).clamp(!signed_max, signed_max))))
        }
        _ => ("ui", exact(integers.map(|x| i64::from(x as u32).min(unsigned_max)))),
    };
    let color = if suffix == "f" { floats.map(f32::to_bits) } else { integers.map(i32::cast_unsigned) };
    Conversion { suffix, color, stored: stored.map(|x| x.to_le_bytes()[..bytes].to_vec()), read }
}

#[test]
fn every_format_converts_on_write_fill_and_read() {
    let session = Session::new();
    let (mut formats, mut count) = ([BYTES; 64], 0);
    ok!(clGetSupportedImageFormats(
        session.context,
        CL_MEM_READ_WRITE,
        CL_MEM_OBJECT_IMAGE2D,
        64,
        formats.as_mut_ptr(),
        &mut count
    ));
    assert!(count >= 3 * 12, "R, RG and RGBA in every channel type");
    let kernels = [("f", "float4"), ("i", "int4"), ("ui", "uint4")].map(|(suffix, ty)| {
        let write = format!("kernel void k(write_only image2d_t a, global {ty} *c) {{ write_image{suffix}(a, (int2)0, *c); }}");
        let read = format!(
            "constant sampler_t bordered = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
            kernel void k(read_only image2d_t a, global double4 *out) {{
                out[0] = convert_double4(read_image{suffix}(a, (int2)0));
                out[1] = convert_double4(read_image{suffix}(a, bordered, (int2)(0, -1)));
                out[2] = (double4)(get_image_channel_order(a), get_image_channel_data_type(a), convert_double2(get_image_dim(a)));
            }}"
        );
        (suffix, session.kernel(&write), session.kernel(&read))
    });
    for &format in &formats[..count as usize] {
        let Conversion { suffix, color, stored, read } = conversion(format.image_channel_data_type);
        let &(_, writer, reader) = kernels.iter().find(|kernel| kernel.0 == suffix).unwrap();
        let channels: &[usize] = match format.image_channel_order {
            CL_R => &[0],
            CL_RG => &[0, 1],
            CL_BGRA => &[2, 1, 0, 3],
            _ => &[0, 1, 2, 3],
        };
        let image = create!(clCreateImage2D(session.context, 0, &format, 2, 1, 0, null_mut())).unwrap();
        session.launch(writer, 1, &[image, session.buffer(&color)]);
        assert_eq!(
            enqueue!(clEnqueueFillImage(
                session.queue,
                image,
                source(&color),
                [1, 0, 0].as_ptr(),
                [1; 3].as_ptr()
            )),
            0
        );
        let texel: Vec<u8> = channels.iter().flat_map(|&channel| stored[channel].clone()).collect();
        assert_eq!(texels::<u8>(&session, image, [2, 1, 1]), texel.repeat(2), "{format:x?}");

        let out = session.buffer(&[0f64; 12]);
        session.launch(reader, 1, &[image, out]);
        let filled = |color: [f64; 4]| {
            [0, 1, 2, 3].map(|at| if channels.contains(&at) { color[at] } else { f64::from(at == 3) })
        };
        let described = [format.image_channel_order, format.image_channel_data_type, 2, 1].map(f64::from);
        for (got, want) in
            session.read::<f64>(out).into_iter().zip([filled(read), filled([0.0; 4]), described].concat())
        {
            assert!((got - want).abs() < 2e-7, "{format:x?}: {got}, not {want}");
        }
    }
}
