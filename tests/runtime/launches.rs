//! Ranges, arguments and variants.

use std::sync::mpsc;

use clport::{Arg, ArgumentProblem, Device, Error, NdRange, Quirks, RangeProblem, Specialization, args};

use crate::{ADD, device, device_with, dumped_variants, kernel};

/// Counts each work-item in its own slot, and checks its ids against each other.
const CENSUS: &str = "kernel void census(global int *seen) {
    size_t slot = 0;
    int good = 1;
    for (int d = 2; d >= 0; d--) {
        size_t id = get_global_id(d) - get_global_offset(d);
        slot = slot * get_global_size(d) + id;
#ifdef GROUPS
        good &= id == get_group_id(d) * get_local_size(d) + get_local_id(d);
        good &= get_global_size(d) == get_num_groups(d) * get_local_size(d);
#endif
    }
    seen[slot] += good;
}";

fn each_item_runs_once(device: &Device, options: &str, ranges: &[NdRange]) {
    let census = device.build(CENSUS, options).unwrap().kernel("census").unwrap();
    for &range in ranges {
        let items = range.global.iter().product();
        let seen = device.buffer::<i32>(items + 300).unwrap();
        census.launch(range, &args![&seen]).unwrap();
        assert!(seen.to_vec().unwrap() == [vec![1; items], vec![0; 300]].concat(), "{range:?}");
    }
}

#[test]
fn any_size_and_offset_runs_with_no_group_size_given() {
    let ranges = [
        NdRange::new(0),
        NdRange::new(1),
        NdRange::new(10_007).offset(5),
        NdRange::new([33, 7]).offset([1 << 40, 3]),
        NdRange::new([1, 300, 3]),
    ];
    for options in ["", "-DGROUPS"] {
        each_item_runs_once(&device(), options, &ranges);
    }
}

#[test]
fn from_opencl_c_2_the_last_groups_may_be_short() {
    let device = device();
    let source = "kernel void sizes(global int *out) {
        out[get_global_linear_id()] = get_local_size(0) + 10 * get_local_size(1) + 100 * get_enqueued_local_size(0)
            + 1000 * get_group_id(0) + 10000 * get_num_groups(0) + 100000 * get_local_id(0);
    }";
    let (range, out) = (NdRange::new([7, 3]).local([4, 2]).offset([3, 1]), device.buffer::<i32>(21).unwrap());
    let launch =
        |options| device.build(source, options).unwrap().kernel("sizes").unwrap().launch(range, &args![&out]);
    launch("-cl-std=CL2.0").unwrap();
    let expected =
        |(x, y): (i32, i32)| 4 - x / 4 + 10 * (2 - y / 2) + 400 + 1000 * (x / 4) + 20_000 + 100_000 * (x % 4);
    assert_eq!(out.to_vec().unwrap(), (0..21).map(|at| expected((at % 7, at / 7))).collect::<Vec<_>>());
    let refusal = launch("-cl-std=CL2.0 -cl-uniform-work-group-size");
    assert!(matches!(refusal, Err(Error::Range(RangeProblem::GroupDoesNotDivide { .. }))));
    each_item_runs_once(&device, "-cl-std=CL3.0", &[range, NdRange::new(3).local(64)]);
}

#[test]
fn more_groups_than_one_dispatch_takes() {
    let ranges = [NdRange::new(70_000).local(1), NdRange::new([1, 66_000, 2]).local([1, 1, 1])];
    each_item_runs_once(&device(), "-DGROUPS", &ranges);
}

#[test]
fn slices_under_a_watchdog_give_the_same_result() {
    let device = device_with(|settings| {
        settings.quirks = Quirks::WATCHDOG;
        settings.slice_milliseconds = Some(1);
    });
    let range = NdRange::new([100, 90, 40]).local([4, 3, 2]).offset([7, 8, 9]);
    each_item_runs_once(&device, "-DGROUPS", &[range, range, NdRange::new([4, 3, 2]).local([4, 3, 2])]);
}

#[test]
fn local_arguments_take_the_size_that_the_host_gives() {
    const REVERSE: &str = "kernel void reverse(global long *data, local char *low, local long *high) {
        size_t i = get_local_id(0), j = get_local_size(0) - 1 - i;
        low[i] = i;
        high[i] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[i] = high[j] + low[j];
    }";
    for device in [device(), device_with(|settings| settings.exported = true)] {
        let reverse = kernel(&device, REVERSE);
        for len in [3, 50] {
            let data = device.buffer_from(&(0..len as i64).map(|i| i << 32).collect::<Vec<_>>()).unwrap();
            let arguments = args![&data, Arg::local::<i8>(len), Arg::local::<i64>(len)];
            reverse.launch(NdRange::new(len).local(len), &arguments).unwrap();
            assert_eq!(
                data.to_vec().unwrap(),
                (0..len as i64).rev().map(|i| (i << 32) + i).collect::<Vec<_>>()
            );
        }
        let too_much = args![Arg::Null, Arg::Local(1), Arg::Local(usize::MAX)];
        assert!(matches!(reverse.launch(1, &too_much), Err(Error::OutOfResources(_))));
    }
}

#[test]
fn arguments_may_overflow_the_push_constants() {
    let device = device();
    let sum = kernel(
        &device,
        "typedef struct { int values[200]; } Table;
         kernel void sum(global int *out, Table table, int16 v, char c, float3 f) {
             out[get_global_id(0)] += table.values[get_global_id(0)] + v.sf + c + (int)f.z;
         }",
    );
    let out = device.buffer::<i32>(200).unwrap();
    for round in 0..400 {
        let table: Vec<i32> = (round..round + 200).collect();
        let arguments =
            args![&out, Arg::bytes(bytemuck::cast_slice(&table)), [1000; 16], -3i8, [0.0f32, 0.0, 5.0]];
        sum.launch(200, &arguments).unwrap();
    }
    assert_eq!(
        out.to_vec().unwrap(),
        (0..200).map(|i| (0..400).map(|round| round + i + 1002).sum()).collect::<Vec<i32>>()
    );
}

#[test]
fn more_buffers_than_descriptors() {
    let device = device();
    let list = |item: fn(usize) -> String| (0..100).map(item).collect::<String>();
    let (parameters, sum) = (list(|i| format!(", global const int *b{i}")), list(|i| format!(" + *b{i}")));
    let total =
        kernel(&device, &format!("kernel void total(global int *out{parameters}) {{ *out = {sum}; }}"));
    let buffers: Vec<_> = (0..=100).map(|value| device.buffer_from(&[value]).unwrap()).collect();
    total.launch(1, &buffers.iter().map(Arg::from).collect::<Vec<_>>()).unwrap();
    assert_eq!(buffers[0].to_vec().unwrap(), [5050]);
}

#[test]
fn arguments_may_be_one_buffer_slices_of_one_or_null() {
    let device = device();
    let mix = kernel(
        &device,
        "kernel void mix3(global int *a, global int *b, global const int *c) {
             a[64] = 1; b[0] = 2; b[64] = 4; a[1] = a[64] + (c ? c[0] : 100);
         }",
    );
    let run = |pick: fn(&clport::Buffer<i32>) -> [Arg; 2]| {
        let a = device.buffer::<i32>(256).unwrap();
        let [b, c] = pick(&a);
        mix.launch(1, &[Arg::from(&a), b, c]).map(|_| a.to_vec().unwrap()[1])
    };
    assert_eq!(run(|a| args![a, Arg::Null]), Ok(104));
    assert_eq!(run(|a| args![&a.slice(64..).unwrap(), &a.slice(128..).unwrap()]), Ok(6));
    assert!(matches!(run(|a| args![&a.slice(1..).unwrap(), a]), Err(Error::Region(_))));
}

#[test]
fn a_buffer_past_lavapipes_descriptor_range_is_reached_to_its_end() {
    let device = device();
    let len = (130 << 20) / 4;
    let buffer = device.buffer::<i32>(len).unwrap();
    kernel(&device, ADD).launch(NdRange::new(2).offset(len - 2), &args![&buffer, 7]).unwrap();
    assert_eq!(buffer.slice(len - 3..).unwrap().to_vec().unwrap(), [0, 7, 7]);
}

#[test]
fn bad_launches_say_what_is_wrong() {
    let device = device();
    let (add, buffer) = (kernel(&device, ADD), device.buffer::<i32>(8).unwrap());
    let refusal = |range: NdRange, arguments: &[Arg]| add.launch(range, arguments).unwrap_err();
    let (one, good) = (NdRange::new(1), args![&buffer, 1]);
    assert_eq!(refusal(one, &good[..1]).to_string(), "kernel 'add' takes 2 arguments, but was given 1");
    assert_eq!(
        refusal(one, &args![&buffer, 1.0f32]).to_string(),
        "argument 1 ('step') of kernel 'add' must be an integer"
    );
    assert_eq!(
        refusal(one, &args![1, 1]).to_string(),
        "argument 0 ('data') of kernel 'add' must be a buffer"
    );
    let wrong_size = refusal(one, &args![&buffer, 1i64]);
    assert!(matches!(
        wrong_size,
        Error::Argument { problem: ArgumentProblem::Size { expected: 4, given: 8 }, .. }
    ));
    assert!(matches!(
        refusal(NdRange::new(8).local(3), &good),
        Error::Range(RangeProblem::GroupDoesNotDivide { .. })
    ));
    assert!(matches!(refusal(one.local(0), &good), Error::Range(RangeProblem::GroupTooLarge { .. })));
    assert!(matches!(
        refusal(one.local(1 << 20), &good),
        Error::Range(RangeProblem::GroupSideTooLarge { .. })
    ));
    assert_eq!(refusal(one.offset(usize::MAX), &good), Error::Range(RangeProblem::Overflow));

    let fixed = kernel(
        &device,
        "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int *n) { *n = get_local_size(0); }",
    );
    let not_as_required = Error::Range(RangeProblem::GroupNotAsRequired { required: [4, 1, 1] });
    assert_eq!(fixed.launch(NdRange::new(8).local(2), &good[..1]).unwrap_err(), not_as_required);
    fixed.launch(8, &good[..1]).unwrap();
    assert_eq!(buffer.to_vec().unwrap()[0], 4);
}

const REMAINDERS: &str = "kernel void remainders(global uint *out, uint divisor) {
    out[get_global_id(0)] = (uint)get_global_id(0) % divisor;
}";

#[test]
fn specialized_variants_agree_and_are_bounded() {
    let dump = tempfile::tempdir().unwrap();
    let device = device_with(|settings| {
        settings.specialization = Specialization::Eager;
        settings.dump = Some(dump.path().into());
    });
    let (remainders, out) = (kernel(&device, REMAINDERS), device.buffer::<u32>(64).unwrap());
    for divisor in (1..20u32).chain(1..20) {
        remainders.launch(64, &args![&out, divisor]).unwrap();
        assert_eq!(out.to_vec().unwrap(), (0..64).map(|i| i % divisor).collect::<Vec<_>>());
    }
    assert_eq!(dumped_variants(dump.path(), "remainders"), 9);
}

#[test]
fn a_steady_argument_is_specialized_in_the_background() {
    const ITEMS: usize = 1 << 22;
    let dump = tempfile::tempdir().unwrap();
    let device = device_with(|settings| settings.dump = Some(dump.path().into()));
    let (remainders, out) = (kernel(&device, REMAINDERS), device.buffer::<u32>(ITEMS).unwrap());
    let last_after = |divisor: u32| {
        remainders.launch(ITEMS, &args![&out, divisor]).unwrap();
        out.slice(ITEMS - 1..).unwrap().to_vec().unwrap()[0]
    };
    let launches = (0..2000).take_while(|_| dumped_variants(dump.path(), "remainders") < 2);
    assert!(launches.inspect(|_| assert_eq!(last_after(1000), 303)).count() < 2000);
    assert_eq!([1000, 7, 1000].map(last_after), [303, 1, 303]);
}

#[test]
fn printf_reaches_the_sink_and_stops_when_full() {
    let device = device_with(|_| {});
    let (sender, printed) = mpsc::channel();
    device.on_printf(move |text| sender.send(String::from_utf8(text.to_vec()).unwrap()).unwrap());
    let hello = kernel(
        &device,
        r#"kernel void hello(int n) { printf("%s %d %.1v2hlf\n", "n =", n, (float2)(n, 0.5f)); }"#,
    );
    hello.launch(1, &args![3]).unwrap().wait().unwrap();
    assert_eq!(printed.try_recv().unwrap(), "n = 3 3.0,0.5\n");

    let flood = kernel(
        &device,
        r#"kernel void flood(global int *refused) { if (printf("%v16d\n", (int16)1)) atomic_inc(refused); }"#,
    );
    let refused = device.buffer::<i32>(1).unwrap();
    flood.launch(60_000, &args![&refused]).unwrap();
    let (refused, text) = (refused.to_vec().unwrap()[0] as usize, printed.try_recv().unwrap());
    assert!(refused > 0);
    assert!(text == "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1\n".repeat(60_000 - refused));
}
