//! `clport run`.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use npyz::NpyHeader;

use crate::{Expect, Folder, SAXPY};

impl Folder {
    /// Writes an array the way `numpy.save` does. `descr` and `shape` are Python's literals.
    fn save<T: Pod>(&self, name: &str, descr: &str, is_fortran: bool, shape: &str, values: &[T]) {
        let order = if is_fortran { "True" } else { "False" };
        let header = format!(
            "{:117}\n",
            format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}")
        );
        let length = (header.len() as u16).to_le_bytes();
        self.write(name, [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), cast_slice(values)].concat());
    }

    fn save_floats(&self, name: &str, values: &[f32]) {
        self.save(name, "'<f4'", false, &format!("({},)", values.len()), values);
    }

    fn load<T: Pod>(&self, name: &str) -> (String, Vec<u64>, Vec<T>) {
        let mut bytes = &self.read(name)[..];
        let header = NpyHeader::from_reader(&mut bytes).unwrap();
        assert_eq!(header.order(), npyz::Order::C);
        (header.dtype().descr(), header.shape().to_vec(), pod_collect_to_vec(bytes))
    }
}

fn saxpy_folder() -> Folder {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    folder.save_floats("x.npy", &[1.0, 2.0, 3.0, 4.0]);
    folder.save_floats("y.npy", &[10.0, 20.0, 30.0, 40.0]);
    folder
}

#[test]
fn prints_the_buffers_that_are_not_const_and_changes_no_file() {
    let folder = saxpy_folder();
    let before = folder.read("y.npy");
    assert_eq!(
        folder.clport("run k.cl --global 4 -2.5 x.npy y.npy").succeeds(),
        "y = [7.5, 15.0, 22.5, 30.0]\n"
    );
    assert_eq!(folder.read("y.npy"), before);
    let long = folder.clport("run k.cl --global 4 1 x.npy zeros:1000").succeeds();
    assert!(
        long.starts_with("y = [1.0, 2.0, 3.0, 4.0, 0.0,") && long.ends_with("0.0] (1000 values)\n"),
        "{long}"
    );
}

#[test]
fn takes_arguments_by_name_and_saves_over_an_input_on_request() {
    let folder = saxpy_folder();
    assert_eq!(
        folder.clport("run k.cl y=y.npy --global 2 --offset 1 a=2 x.npy --out y=y.npy").succeeds(),
        ""
    );
    assert_eq!(folder.load("y.npy"), ("'<f4'".to_owned(), vec![4], vec![10.0_f32, 24.0, 36.0, 40.0]));
}

#[test]
fn takes_every_kind_of_argument() {
    let source = "typedef struct { short a; long b; } Pair;
        kernel void unused(void) {}
        kernel void kinds(global long *out, char c, ulong u, double d, int3 v, float2 same, Pair pair,
                          global int *nothing, local int *shared)
        {
            shared[get_local_id(1)] = get_global_id(1) + BIAS;
            barrier(CLK_LOCAL_MEM_FENCE);
            long all[] = {c, u, d * 4, v.x + v.z, same.x + same.y, pair.a + pair.b, !nothing, shared[1]};
            out[get_global_id(1)] = all[get_global_id(1)];
        }";
    let folder = Folder::with(&[("k.cl", source)]);
    folder.save("pair.npy", "[('a', '<i2'), ('', '|V6'), ('b', '<i8')]", false, "()", &[3_i64, 40]);
    let line = "run k.cl --kernel kinds --global 1x8 --local 1,2 zeros:8 -128 0xfffffffffffffffe -1.25e0 -1,0,-3 1.5f \
                pair.npy null 8 -D";
    let printed = folder.clport(line).arg("BIAS=sizeof \"a b\"").succeeds();
    assert_eq!(printed, "out = [-128, -2, -5, -4, 3, 43, 1, 11]\n");
}

#[test]
fn reads_arrays_in_any_order_of_axes_and_bytes() {
    let folder = Folder::with(&[("k.cl", SAXPY)]);
    let columns = [1.0_f32, 4.0, 2.0, 5.0, 3.0, 6.0].map(f32::to_be_bytes);
    folder.save("x.npy", "'>f4'", true, "(2, 3)", &columns);
    folder.save("y.npy", "'>c8'", false, "(3,)", &columns);
    folder.clport("run k.cl --global 6 10 x.npy y.npy -o y=sum.npy -o x=copy.npy").succeeds();
    assert_eq!(
        folder.load("sum.npy"),
        ("'<c8'".to_owned(), vec![3], vec![11.0_f32, 24.0, 32.0, 45.0, 53.0, 66.0])
    );
    assert_eq!(
        folder.load("copy.npy"),
        ("'<f4'".to_owned(), vec![2, 3], vec![1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])
    );
}

#[test]
fn pads_three_vectors_and_keeps_records() {
    let source = "typedef struct { int id; ushort tags[2]; } Record;
        kernel void k(global const short3 *in, global short3 *out, global Record *records)
        {
            size_t i = get_global_id(0);
            out[i] = in[i].zyx;
            records[i].id += records[i].tags[1];
        }";
    let folder = Folder::with(&[("k.cl", source)]);
    folder.save("in.npy", "'<i2'", false, "(2, 3)", &[1_i16, 2, 3, 4, 5, 6]);
    let records = [[0_u8, 0, 0, 1, 0, 2, 0, 3], [0, 0, 1, 0, 0, 0, 0, 5]];
    folder.save("records.npy", "[('id', '>i4'), ('tags', '>u2', (2,))]", false, "(2,)", &records);
    folder
        .clport("run k.cl --global 2 in.npy zeros:2 records.npy -o out=out.npy -o records=records.npy")
        .succeeds();
    assert_eq!(folder.load("out.npy"), ("'<i2'".to_owned(), vec![2, 3], vec![3_i16, 2, 1, 6, 5, 4]));
    let (descr, _, words) = folder.load::<u32>("records.npy");
    assert!(descr.contains("('id', '<i4')"), "{descr}");
    assert_eq!(words, [4, 0x0003_0002, 261, 0x0005_0000]);
}

#[test]
fn takes_images_and_samplers() {
    let source = "kernel void k(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(in, sampler, at + (int2)(1, 0)));
    }";
    let folder = Folder::with(&[("k.cl", source)]);
    folder.save("grey.npy", "'|u1'", false, "(2, 3)", &[0_u8, 255, 0, 0, 0, 255]);
    folder.save("rgb.npy", "'<f4'", false, "(1, 1, 3)", &[0.0_f32; 3]);
    let run = |line: &str| folder.clport(&format!("run k.cl --global 3x2 {line}"));
    assert_eq!(run("norm:grey.npy clamp zeros:2x3").succeeds(), "out = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0]\n");
    run("norm:grey.npy nearest norm:grey.npy -o out=moved.npy").succeeds();
    assert_eq!(folder.load("moved.npy"), ("'|u1'".to_owned(), vec![2, 3], vec![255_u8, 0, 0, 0, 255, 255]));
    run("grey.npy nearest zeros:2x3").fails(1, "write norm:grey.npy");
    run("rgb.npy nearest zeros:2x3").fails(1, "1, 2 or 4 channels");
    run("zeros:2x3 repeat zeros:2x3").fails(1, "must be normalized");
    run("zeros:99999999x99999999 nearest zeros:2x3").fails(1, "too large");
}

#[test]
fn shows_what_the_kernel_prints() {
    let folder = Folder::with(&[("k.cl", r#"kernel void k(int2 v) { printf("%v2hld\n", v); }"#)]);
    assert_eq!(folder.clport("run k.cl --global 1 3,-4").succeeds(), "3,-4\n");
}

#[test]
fn bad_input_names_the_cause_and_leaves_every_file() {
    let folder = saxpy_folder();
    folder.save("double.npy", "'<f8'", false, "(4,)", &[0.0_f64; 4]);
    folder.save("short.npy", "'<f4'", false, "(4000000000000,)", &[0.0_f32; 4]);
    folder.save("deep.npy", &"[".repeat(40), false, "(4,)", &[0.0_f32; 4]);
    folder.write("two.cl", format!("{SAXPY} kernel void count(uchar n) {{}}"));
    let (names, before) = (folder.names(), folder.read("y.npy"));
    for (line, message) in [
        ("k.cl 1 x.npy", "no value for y in saxpy(float a, float* x, float* y)"),
        ("k.cl 1 x.npy y.npy 2", "too many"),
        ("k.cl 1 x.npy z=y.npy", "z=y.npy names no parameter"),
        ("k.cl a=1 a=2 x.npy", "a is given twice"),
        ("k.cl one x.npy y.npy", "argument a (float): 'one' is not a number"),
        ("k.cl 1,5 x.npy y.npy", "is 2 numbers"),
        ("k.cl 1e39 x.npy y.npy", "out of range for float"),
        ("k.cl 1 absent.npy y.npy", "cannot read absent.npy"),
        ("k.cl 1 k.cl y.npy", "k.cl is not a usable .npy file"),
        ("k.cl 1 double.npy y.npy", ".astype('float32')"),
        ("k.cl 1 deep.npy y.npy", "nests more than 10 deep"),
        ("k.cl 1 short.npy y.npy", "and it has 16"),
        ("k.cl 1 zeros:99999999999x99999999999 y.npy", "too large"),
        ("k.cl 1 x.npy y.npy --local 3", "3"),
        ("k.cl 1 x.npy y.npy --out a=a.npy", "no buffer or image argument has that name"),
        ("k.cl 1 x.npy y.npy --out x=y.npy", "twice"),
        ("k.cl 1 x.npy y.npy --out x=absent/x.npy", "cannot write absent/x.npy"),
        ("two.cl 1 x.npy y.npy", "saxpy, count"),
        ("two.cl --kernel third", "third"),
        ("two.cl --kernel count 256", "out of range for uchar"),
    ] {
        folder.clport(&format!("run --global 4 --out y=y.npy {line}")).fails(1, message);
    }
    assert_eq!((folder.names(), folder.read("y.npy")), (names, before));
}
