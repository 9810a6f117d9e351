//! Kernels' reads and writes in every image shape and sampler mode, beside the specification's formulas.

use crate::host::*;
use crate::images::{description, format, image_from, texels};

#[derive(Clone, Copy, Debug)]
struct Shape {
    kind: cl_mem_object_type,
    name: &'static str,
    axes: usize,
    size: [usize; 3],
    /// The lanes of a 4-vector that are its coordinates.
    lanes: &'static str,
}

const SHAPES: [Shape; 5] = [
    Shape { kind: CL_MEM_OBJECT_IMAGE1D, name: "image1d_t", axes: 1, size: [5, 1, 1], lanes: "x" },
    Shape {
        kind: CL_MEM_OBJECT_IMAGE1D_ARRAY,
        name: "image1d_array_t",
        axes: 1,
        size: [5, 3, 1],
        lanes: "xy",
    },
    Shape { kind: CL_MEM_OBJECT_IMAGE2D, name: "image2d_t", axes: 2, size: [5, 3, 1], lanes: "xy" },
    Shape {
        kind: CL_MEM_OBJECT_IMAGE2D_ARRAY,
        name: "image2d_array_t",
        axes: 2,
        size: [5, 3, 2],
        lanes: "xyzw",
    },
    Shape { kind: CL_MEM_OBJECT_IMAGE3D, name: "image3d_t", axes: 3, size: [5, 3, 2], lanes: "xyzw" },
];

#[derive(Clone, Copy, Debug)]
struct Mode {
    normalized: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
}

impl Mode {
    /// The indices that one coordinate reaches, with their weights. `None` is the border.
    fn taps(self, coordinate: f32, size: usize) -> Vec<(Option<usize>, f64)> {
        let size = size as i64;
        let position = f64::from(coordinate) * if self.normalized { size as f64 } else { 1.0 };
        let index = |at: f64| {
            let at = at.floor().clamp(-1e9, 1e9) as i64;
            Some(match self.addressing {
                CL_ADDRESS_CLAMP if !(0..size).contains(&at) => return None,
                CL_ADDRESS_REPEAT => at.rem_euclid(size),
                CL_ADDRESS_MIRRORED_REPEAT => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
                _ => at.clamp(0, size - 1),
            } as usize)
        };
        if self.filter == CL_FILTER_NEAREST {
            return vec![(index(position), 1.0)];
        }
        let weight = (position - 0.5).rem_euclid(1.0);
        vec![(index(position - 0.5), 1.0 - weight), (index(position + 0.5), weight)]
    }

    /// What a [`sampling_kernel`] finds at these places.
    fn read(self, session: &Session, kernel: Handle, image: Handle, places: &[[f32; 4]]) -> Vec<[f32; 4]> {
        let Self { normalized, addressing, filter } = self;
        let sampler =
            create!(clCreateSampler(session.context, normalized.into(), addressing, filter)).unwrap();
        let out = session.buffer(places);
        session.launch(kernel, places.len(), &[image, sampler, session.buffer(places), out]);
        session.read(out)
    }

    fn sample(self, shape: Shape, values: &[f32], place: [f32; 4]) -> f64 {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let layer = place[axis].round_ties_even().clamp(0.0, (shape.size[axis] - 1) as f32);
            if axis < shape.axes {
                self.taps(place[axis], shape.size[axis])
            } else {
                vec![(Some(layer as usize), 1.0)]
            }
        });
        let value = |x: Option<usize>, y: Option<usize>, z: Option<usize>| {
            Some(values[(z? * shape.size[1] + y?) * shape.size[0] + x?])
        };
        let mut sum = 0.0;
        for (x, a) in &xs {
            for (y, b) in &ys {
                sum +=
                    zs.iter().map(|(z, c)| a * b * c * value(*x, *y, *z).map_or(0.0, f64::from)).sum::<f64>();
            }
        }
        sum
    }
}

/// Odd multiples of 1/64 lie on no texel's edge, and give weights that 8 bits of a texture unit hold.
fn places(reach: i32) -> Vec<[f32; 4]> {
    let coordinate =
        |index: i32, step: i32| ((index * step % (64 * reach)) * 2 + 1 - 64 * reach) as f32 / 64.0;
    (0..256).map(|index| [coordinate(index, 37), coordinate(index, 91), coordinate(index, 53), 0.0]).collect()
}

fn sampling_kernel(session: &Session, Shape { name, lanes, .. }: Shape) -> Handle {
    session.kernel(&format!(
        "kernel void k(read_only {name} image, sampler_t sampler, global float4 *places, global float4 *out) {{
            out[get_global_id(0)] = read_imagef(image, sampler, places[get_global_id(0)].{lanes});
        }}"
    ))
}

fn check_sampling(shape: Shape) {
    let session = Session::new();
    let values: Vec<f32> =
        (0..shape.size.iter().product()).map(|at: usize| (at * at % 17 + 1) as f32).collect();
    let image = image_from(&session, format(CL_R, CL_FLOAT), description(shape.kind, shape.size), &values);
    let (kernel, name) = (sampling_kernel(&session, shape), shape.name);
    let modes =
        [CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP].map(|addressing| (false, addressing)).into_iter();
    for (normalized, addressing) in
        modes.chain((CL_ADDRESS_CLAMP_TO_EDGE..=CL_ADDRESS_MIRRORED_REPEAT).map(|it| (true, it)))
    {
        for filter in [CL_FILTER_NEAREST, CL_FILTER_LINEAR] {
            let mode = Mode { normalized, addressing, filter };
            let mut places = places(if normalized { 2 } else { 7 });
            if !normalized {
                places.extend([[1e6, 0.5, 0.5, 0.0], [-1e6, 1.5, 1.5, 0.0]]);
            }
            for (&place, got) in places.iter().zip(mode.read(&session, kernel, image, &places)) {
                let want = mode.sample(shape, &values, place);
                // A texture unit rounds the products of its weights as well.
                let tolerance = if filter == CL_FILTER_LINEAR { 0.15 } else { 0.0 };
                assert!(
                    (f64::from(got[0]) - want).abs() <= tolerance,
                    "{name} {mode:x?} at {place:?}: {got:?}, not {want}"
                );
                assert!(
                    got[1] == 0.0 && (got[3] - 1.0).abs() < 1e-6,
                    "{name} {mode:x?} at {place:?}: {got:?}"
                );
            }
        }
    }
}

#[test]
fn every_shape_samples_in_every_mode() {
    SHAPES.into_iter().for_each(check_sampling);
}

#[test]
fn signed_volumes_are_filtered_within_a_128th_of_their_texels() {
    let (session, shape) = (Session::new(), SHAPES[4]);
    let shorts: Vec<i16> = (0..30).map(|at| if at % 7 % 2 == 0 { 16000 } else { -16000 }).collect();
    let values: Vec<_> = shorts.iter().map(|&short| f32::from(short) / 32767.0).collect();
    let image =
        image_from(&session, format(CL_R, CL_SNORM_INT16), description(shape.kind, shape.size), &shorts);
    let kernel = sampling_kernel(&session, shape);
    let places: Vec<_> =
        places(1).into_iter().map(|place| place.map(|coordinate| coordinate * 0.9)).collect();
    for addressing in [CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_MIRRORED_REPEAT] {
        let mode = Mode { normalized: true, addressing, filter: CL_FILTER_LINEAR };
        for (place, got) in places.iter().zip(mode.read(&session, kernel, image, &places)) {
            let error = f64::from(got[0]) - mode.sample(shape, &values, *place);
            assert!(error.abs() <= f64::from(values[0]) / 128.0, "{mode:x?} at {place:?}: off by {error}");
        }
    }
}

#[test]
fn every_shape_is_written_and_read_by_index_and_drops_stray_writes() {
    let session = Session::new();
    for Shape { kind, name, size, lanes, .. } in SHAPES {
        let kernel = session.kernel(&format!(
            "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
            kernel void k(read_only {name} from, write_only {name} to) {{
                int at = get_global_id(0);
                int4 place = (int4)(at % 7 - 1, at / 7 % 3, at / 21, 0);
                uint4 right = read_imageui(from, CLK_ADDRESS_CLAMP_TO_EDGE, (place + (int4)(1, 0, 0, 0)).{lanes});
                write_imageui(to, place.{lanes}, read_imageui(from, place.{lanes}) * 100 + right);
            }}"
        ));
        let values = Vec::from_iter(0..size.iter().product::<usize>() as u32);
        let [from, to] = [(); 2].map(|()| {
            image_from(&session, format(CL_R, CL_UNSIGNED_INT32), description(kind, size), &values)
        });
        session.launch(kernel, 42, &[from, to]);
        let want: Vec<_> = values.iter().map(|at| at * 101 + u32::from(at % 5 < 4)).collect();
        assert_eq!(texels::<u32>(&session, to, size), want, "{name}");
    }
}

#[test]
fn kernels_learn_sizes_and_pass_images_to_functions() {
    let session = Session::new();
    let kernel = session.kernel(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        __attribute__((noinline)) float first(read_only image3d_t image, sampler_t sampler) {
            return read_imageh(image, sampler, (float4)0.5f).x;
        }
        kernel void k(read_only image1d_array_t a, read_only image2d_array_t b, read_only image3d_t c, global int *out) {
            const sampler_t nearest = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
            vstore8((int8)((int)get_image_array_size(a), (int)get_image_array_size(b), get_image_dim(b), get_image_dim(c)), 0, out);
            out[8] = first(c, nearest);
        }",
    );
    let [a, b, c] = [1, 3, 4].map(|at| {
        image_from(
            &session,
            format(CL_R, CL_FLOAT),
            description(SHAPES[at].kind, SHAPES[at].size),
            &[6f32; 30],
        )
    });
    let out = session.buffer(&[0; 9]);
    session.launch(kernel, 1, &[a, b, c, out]);
    assert_eq!(session.read::<i32>(out), [3, 2, 5, 3, 5, 3, 2, 0, 6]);
}

#[test]
fn a_kernel_reads_back_its_own_writes_if_the_device_says_so() {
    let session = Session::new();
    let offered =
        query!(clGetDeviceInfo(session.device, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)).unwrap().value::<u32>()
            > 0;
    let (flags, mut formats) = (CL_MEM_KERNEL_READ_AND_WRITE, 0);
    ok!(clGetSupportedImageFormats(
        session.context,
        flags,
        CL_MEM_OBJECT_IMAGE2D,
        0,
        null_mut(),
        &mut formats
    ));
    assert_eq!(formats > 0, offered);

    let program = session.program(
        "#ifdef __opencl_c_read_write_images
        kernel void k(read_write image2d_t image) {
            int2 at = (int2)(get_global_id(0), 0);
            write_imagei(image, at, read_imagei(image, at) + 1);
            atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
            write_imagei(image, at, read_imagei(image, at) * 10);
        }
        #else
        kernel void k(read_only image2d_t image) {}
        #endif",
    );
    assert_eq!(build(program, "-cl-std=CL3.0"), CL_SUCCESS, "{}", session.log(program));
    let image = image_from(
        &session,
        format(CL_R, CL_SIGNED_INT32),
        description(CL_MEM_OBJECT_IMAGE2D, [2, 1, 1]),
        &[1, 2],
    );
    session.launch(kernel_of(program), 2, &[image]);
    assert_eq!(texels::<i32>(&session, image, [2, 1, 1]), if offered { [20, 30] } else { [1, 2] });
}
