//! Checked mode finds an overrun in each address space, and keeps it from doing harm.

use clport::{Arg, BadAccess, NdRange, args};

use crate::device_with;

/// Runs `body`, which is line 3, as four work-items. Gives the one report, and a buffer of which `out` is the start.
fn overrun(body: &str) -> (BadAccess, Vec<i32>) {
    let device = device_with(|settings| settings.check = true);
    let source = format!(
        "constant int table[3] = {{1, 2, 3}};
        kernel void k(global int *out, global int *other, local int *pool) {{ int id = get_global_id(0);
        {body} }}"
    );
    let kernel = device.build(source, "").unwrap().kernel("k").unwrap();
    let (whole, other) = (device.buffer_from(&[9; 5]).unwrap(), device.buffer::<i32>(64).unwrap());
    let out = whole.slice(0..4).unwrap();
    for _ in 0..2 {
        kernel.launch(NdRange::new(4).local(4), &args![&out, &other, Arg::local::<i32>(3)]).unwrap();
    }
    let result = whole.to_vec().unwrap();
    let [report] = device.bad_accesses().try_into().unwrap();
    assert!(report.place.contains(":3:"), "{report}");
    (report, result)
}

fn gist(report: &BadAccess) -> (&str, bool, i64, u64, u64) {
    (&report.object, report.writes, report.offset, report.object_bytes, report.work_item[0])
}

#[test]
fn a_store_past_a_buffer_is_skipped() {
    let (report, result) = overrun("out[id + 1] = id;");
    assert_eq!((gist(&report), result), (("argument 'out'", true, 16, 16, 3), vec![9, 0, 1, 2, 9]));
    let text =
        "kernel 'k' writes 4 bytes at offset 16 of argument 'out', which has 16, in work-item (3, 0, 0)";
    assert!(report.to_string().ends_with(text), "{report}");
}

#[test]
fn a_load_before_a_table_gives_zero() {
    let (report, result) = overrun("out[id] = table[id - 1];");
    assert_eq!((gist(&report), result), (("variable 'table'", false, -4, 12, 0), vec![0, 1, 2, 3, 9]));
}

#[test]
fn local_memory_is_checked_to_the_byte() {
    let (report, _) = overrun("pool[id] = id; barrier(CLK_LOCAL_MEM_FENCE); out[id] = pool[0];");
    assert_eq!(gist(&report), ("argument 'pool'", true, 12, 12, 3));
    let (report, _) = overrun("local int tile[3]; atomic_inc(&tile[id]);");
    assert_eq!(gist(&report), ("local variable 'tile'", true, 12, 12, 3));
}

#[test]
fn a_private_overrun_survives_unrolling() {
    let (report, result) =
        overrun("int a[2]; for (int i = 0; i <= 2; i++) a[i] = id; out[id] = a[0] + a[1];");
    assert_eq!((&*report.object, report.offset, report.count), ("private variable 'a'", 8, 4));
    assert_eq!(result, [0, 2, 4, 6, 9]);
}

#[test]
fn a_chosen_pointer_is_blamed_on_the_nearest_object() {
    let (report, _) = overrun("global int *p = id % 2 ? other : out; p[2 * id] = 1;");
    assert_eq!(gist(&report), ("argument 'out'", true, 16, 16, 2));
}
