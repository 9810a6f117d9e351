//! On a driver that cuts loops short, wrong data is never handed back. On any other, the data is right.

use clport::{Access, Error, NdRange, Quirks, args};

use crate::{ADD, device_with, kernel};

pub const SPIN: &str = "kernel void spin(global uint *out, uint turns) {
    uint x = 1;
    for (uint i = 0; i < (get_global_id(0) == 5 ? turns : 1); i++) x = x * 1664525 + 1013904223;
    out[get_global_id(0)] = x;
}";

/// Past the cap however far the compiler unrolls the loop.
pub const LONG: u32 = 5_000_000;

pub fn spun(turns: u32) -> u32 {
    (0..turns).fold(1u32, |x, _| x.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
}

#[test]
fn a_long_loop_is_right_or_fails_with_all_that_follows_from_it() {
    for exported in [false, true] {
        let device = device_with(|settings| settings.exported = exported);
        let (spin, queue) = (kernel(&device, SPIN), device.queue());
        let [out, copy, unrelated] = [(); 3].map(|()| device.buffer::<u32>(64).unwrap());
        spin.launch(64, &args![&out, 1000u32]).unwrap();
        assert_eq!(out.to_vec().unwrap()[5], spun(1000));

        let long = spin.launch(64, &args![&out, LONG]).unwrap();
        if !device.info().quirks.contains(Quirks::LOOP_CAP) {
            assert_eq!(out.to_vec().unwrap()[5], spun(LONG));
            continue;
        }
        let cap = Error::LoopCap { kernel: "spin".into() };
        assert_eq!(long.wait(), Err(cap.clone()));
        assert!(cap.to_string().contains("Mesa 25.0"));
        assert_eq!(queue.marker(&[long]).wait().unwrap_err().cause(), &cap);
        let failures = [
            out.to_vec().map(drop),
            queue.map((&out).into(), [4, 1, 1], Access::Read, &[]).unwrap().1.wait(),
            kernel(&device, ADD).launch(64, &args![&out, 1]).unwrap().wait(),
            copy.copy_from(&out),
            copy.to_vec().map(drop),
            device.finish(),
        ];
        assert_eq!(failures, [(); 6].map(|()| Err(cap.clone())));
        assert_eq!(unrelated.to_vec().unwrap(), [0; 64]);

        let half = out.slice(..32).unwrap();
        half.fill(3).unwrap();
        assert_eq!((half.to_vec(), out.to_vec()), (Ok(vec![3; 32]), Err(cap)));
        out.write(&[4; 64]).unwrap();
        assert_eq!(out.to_vec().unwrap(), [4; 64]);
    }
}

#[test]
fn the_lanes_beside_a_row_of_one_do_not_spend_the_budget() {
    let source = "kernel void count(global int *out) {
        int id = get_global_id(0) + 2 * get_global_id(1) + 4 * get_global_id(2);
        while (atomic_inc(&out[id]) < id) {}
    }";
    for exported in [false, true] {
        let device = device_with(|settings| settings.exported = exported);
        let count = kernel(&device, source);
        for group in [[1, 1, 1], [1, 2, 1], [1, 1, 2], [1, 2, 2], [2, 1, 1], [2, 2, 2]] {
            let out = device.buffer::<i32>(8).unwrap();
            let range = NdRange::new([2, 2, 2]).local(group);
            // SAFETY: the kernel stays inside its buffer. A guarded launch would not use the exported module.
            unsafe { device.queue().launch_unguarded(&count, range, &args![&out], &[]) }.unwrap();
            assert_eq!(out.to_vec(), Ok(vec![1, 2, 3, 4, 5, 6, 7, 8]), "{group:?}");
        }
    }
}
