//! Buffers: transfers, fills, copies, mappings and the host's own memory.

use std::sync::mpsc;

use clport::{Access, Error, Pitched, Place, RawBuffer, UserEvent, args};

use crate::{ADD, device, direct_and_staged, kernel, noise};

#[test]
fn transfers_of_every_size_class_come_back_whole() {
    for device in direct_and_staged() {
        for len in [0, 1, 4097, 256 << 10, (256 << 10) + 1, (3 << 20) + 5, (70 << 20) + 3] {
            let data = noise(len);
            let buffer = device.buffer_from(&data).unwrap();
            assert!(buffer.to_vec().unwrap() == data, "{len} bytes");
        }
    }
}

#[test]
fn a_new_buffer_is_zeroed_even_in_used_memory() {
    let device = device();
    for len in [1001, 5 << 20] {
        drop(device.buffer_from(&vec![0xffu8; len]).unwrap());
        assert!(device.buffer::<u8>(len).unwrap().to_vec().unwrap() == vec![0; len]);
    }
}

#[test]
fn many_small_writes_land_in_order() {
    for device in direct_and_staged() {
        let buffer = device.buffer::<u32>(600).unwrap();
        for start in 0..500 {
            buffer.slice(start..).unwrap().write(&vec![start as u32; 600 - start]).unwrap();
        }
        assert_eq!(buffer.to_vec().unwrap(), (0..600).map(|at| at.min(499)).collect::<Vec<_>>());
    }
}

#[test]
fn frequent_small_reads_of_any_length_and_offset_are_right() {
    let [_, device] = direct_and_staged();
    let data = noise(300_000);
    let buffer = device.buffer_from(&data).unwrap();
    for turn in 0..600 {
        let range = turn * 64..turn * 64 + 1 + turn * turn % 70_000;
        assert!(buffer.slice(range.clone()).unwrap().to_vec().unwrap() == data[range]);
    }
}

#[test]
fn fills_take_any_pattern_at_any_offset() {
    let device = device();
    for (pattern_len, offset, count) in [(1, 3, 10), (2, 4, 6), (4, 8, 100), (3, 1, 50_000), (128, 128, 1500)]
    {
        let (pattern, size) = (noise(pattern_len + 9).split_off(9), pattern_len * count);
        let buffer = device.buffer_from(&vec![7u8; offset + size + 5]).unwrap();
        device.queue().fill(&buffer.raw().slice(offset, size).unwrap(), &pattern, &[]).unwrap();
        assert!(buffer.to_vec().unwrap() == [vec![7; offset], pattern.repeat(count), vec![7; 5]].concat());
    }
}

#[test]
fn boxes_move_between_different_pitches() {
    for device in direct_and_staged() {
        for extent in [[3, 2, 2], [1000, 300, 4]] {
            let pitched = |offset, gap| {
                let row_pitch = extent[0] + gap;
                Pitched { offset, row_pitch, slice_pitch: row_pitch * (extent[1] + 1) }
            };
            let (host, first, second) = (pitched(1, 2), pitched(5, 7), pitched(2, 0));
            let size = first.range(extent).unwrap().end;
            let (data, queue) = (noise(size), device.queue());
            let [a, b] = [(); 2].map(|()| device.buffer::<u8>(size).unwrap());
            let (a, b) = (Place::Buffer(a.raw().clone(), first), Place::Buffer(b.raw().clone(), second));
            let mut tight = vec![0; extent.iter().product()];
            // SAFETY: both vectors hold their boxes, and outlive the wait.
            unsafe {
                queue.write_raw(a.clone(), data.as_ptr(), host, extent, &[]).unwrap();
                queue.copy(a, b.clone(), extent, &[]).unwrap();
                queue
                    .read_raw(b, tight.as_mut_ptr(), Pitched::default(), extent, false, &[])
                    .unwrap()
                    .wait()
                    .unwrap();
            }
            assert!(
                tight
                    == host
                        .rows(extent)
                        .flat_map(|row| &data[row..][..extent[0]])
                        .copied()
                        .collect::<Vec<_>>()
            );
        }
    }
}

#[test]
fn a_write_sees_what_an_unfinished_read_puts_in_host_memory() {
    for device in direct_and_staged() {
        for len in [64, 1 << 20] {
            let (data, queue) = (noise(len), device.queue());
            let (from, to) = (device.buffer_from(&data).unwrap(), device.buffer::<u8>(len).unwrap());
            let mut between = vec![0u8; len];
            let (pointer, tight) = (between.as_mut_ptr(), Pitched::default());
            // SAFETY: `between` outlives both commands, which `to_vec` waits for.
            unsafe {
                queue.read_raw((&from).into(), pointer, tight, [len, 1, 1], false, &[]).unwrap();
                queue.write_raw((&to).into(), pointer, tight, [len, 1, 1], &[]).unwrap();
            }
            assert!(to.to_vec().unwrap() == data);
        }
    }
}

#[test]
fn a_blocking_write_returns_after_the_reads_before_it() {
    let device = device();
    let [from, other] = [[5u8], [0]].map(|data| device.buffer_from(&data).unwrap());
    let mut seen = 0;
    // SAFETY: `seen` outlives the read, which the write waits for.
    unsafe { device.queue().read_raw((&from).into(), &raw mut seen, Pitched::default(), [1; 3], false, &[]) }
        .unwrap();
    other.write(&[1]).unwrap();
    assert_eq!(seen, 5);
}

#[test]
fn bad_regions_are_refused() {
    let device = device();
    let (buffer, queue) = (device.buffer::<u8>(100).unwrap(), device.queue());
    let at = |offset| Place::Buffer(buffer.raw().clone(), Pitched::at(offset));
    assert_eq!(queue.copy(at(0), at(9), [10, 1, 1], &[]).unwrap_err(), Error::Overlap);
    assert!(queue.copy(at(0), at(10), [10, 1, 1], &[]).is_ok());
    let refusals = [
        queue.copy(at(0), at(95), [10, 1, 1], &[]).map(drop),
        queue.copy(at(usize::MAX), at(0), [2, 1, 1], &[]).map(drop),
        queue.copy(at(0), at(50), [usize::MAX; 3], &[]).map(drop),
        queue.fill(&buffer, &[1, 2, 3], &[]).map(drop),
        queue.fill(&buffer, &[], &[]).map(drop),
        buffer.slice(50..101).map(drop),
        buffer.write(&[0; 99]),
    ];
    for refusal in refusals {
        assert!(matches!(refusal, Err(Error::Region(_))), "{refusal:?}");
    }
    assert!(matches!(device.buffer::<u64>(usize::MAX / 2), Err(Error::Size { .. })));
}

#[test]
fn a_mapping_shows_and_changes_the_contents() {
    for device in direct_and_staged() {
        let (buffer, queue) = (device.buffer_from(&[1, 2, 3, 4]).unwrap(), device.queue());
        kernel(&device, ADD).launch(4, &args![&buffer, 10]).unwrap();
        let place = Place::Buffer(buffer.raw().clone(), Pitched::at(4));
        let (mapping, mapped) = queue.map(place, [8, 1, 1], Access::ReadWrite, &[]).unwrap();
        mapped.wait().unwrap();
        // SAFETY: two integers are mapped, and the map has ended.
        let seen = unsafe { mapping.pointer().cast::<[i32; 2]>().replace([-1, -2]) };
        assert_eq!(seen, [12, 13]);
        queue.unmap(mapping, &[]).unwrap();
        assert_eq!(buffer.to_vec().unwrap(), [11, -1, -2, 14]);
    }
}

#[test]
fn unmapping_waits_for_a_read_into_the_mapping() {
    for device in direct_and_staged() {
        let ([from, to], queue) = ([[5], [0]].map(|data| device.buffer_from(&data).unwrap()), device.queue());
        let (mapping, _) = queue.map((&to).into(), [4, 1, 1], Access::Write, &[]).unwrap();
        // SAFETY: the mapping has four bytes, and is given back after the read.
        unsafe {
            queue.read_raw((&from).into(), mapping.pointer(), Pitched::default(), [4, 1, 1], false, &[])
        }
        .unwrap();
        queue.unmap(mapping, &[]).unwrap();
        kernel(&device, ADD).launch(1, &args![&to, 1]).unwrap();
        assert_eq!(to.to_vec().unwrap(), [6]);
    }
}

#[test]
fn a_large_mapping_serves_as_the_host_side_of_transfers() {
    const LEN: usize = 1 << 20;
    for device in direct_and_staged() {
        let (data, queue) = (noise(LEN), device.queue());
        let [source, carrier, target] =
            [&data, &vec![0; LEN], &vec![0; LEN]].map(|data| device.buffer_from(data).unwrap());
        let (mapping, _) = queue.map((&carrier).into(), [LEN, 1, 1], Access::ReadWrite, &[]).unwrap();
        let (tight, extent) = (Pitched::default(), [LEN - 3, 1, 1]);
        // SAFETY: both boxes lie in the mapping, which the host touches only once the write has taken its data.
        unsafe {
            queue.read_raw((&source).into(), mapping.pointer().add(3), tight, extent, false, &[]).unwrap();
            let written =
                queue.write_raw((&target).into(), mapping.pointer(), Pitched::at(3), extent, &[]).unwrap();
            written.wait_for_host().unwrap();
            mapping.pointer().write_bytes(9, 10);
        }
        queue.unmap(mapping, &[]).unwrap();
        assert!(target.to_vec().unwrap()[..LEN - 3] == data[..LEN - 3]);
        assert!(carrier.to_vec().unwrap() == [&[9; 10], &data[7..LEN - 3]].concat());
    }
}

#[test]
fn host_memory_may_have_any_alignment() {
    let device = device();
    let mut memory = [9u8, 1, 0, 0, 0, 2, 0, 0, 0, 9];
    let start = memory[1..].as_mut_ptr();
    // SAFETY: `memory` outlives the buffer.
    let buffer = unsafe { RawBuffer::with_host_memory(&device, start, 8) }.unwrap();
    kernel(&device, ADD).launch(2, &args![&buffer, 0x100]).unwrap();
    let (mapping, mapped) = device.queue().map((&buffer).into(), [8, 1, 1], Access::Read, &[]).unwrap();
    mapped.wait().unwrap();
    assert_eq!(mapping.pointer(), start);
    assert_eq!(memory, [9, 1, 1, 0, 0, 2, 1, 0, 0, 9]);
}

#[test]
fn release_callbacks_follow_the_last_use_in_reverse() {
    let device = device();
    let (buffer, gate) = (RawBuffer::new(&device, 64).unwrap(), UserEvent::new());
    let (sender, released) = mpsc::channel();
    for number in 0..2 {
        let sender = sender.clone();
        buffer.on_release(move || sender.send(number).unwrap());
    }
    drop(sender);
    device.new_queue(Default::default()).fill(&buffer, &[1], &[gate.event()]).unwrap();
    drop(buffer);
    assert_eq!(released.try_recv(), Err(mpsc::TryRecvError::Empty));
    gate.complete();
    assert_eq!(released.iter().collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_buffer_follows_the_device_that_uses_it() {
    let devices = direct_and_staged();
    let kernels = devices.each_ref().map(|device| kernel(device, ADD));
    let buffer = devices[0].buffer_from(&[0; 64]).unwrap();
    let mut last = Vec::new();
    for turn in 0..6 {
        last = vec![
            devices[turn % 2]
                .queue()
                .launch(&kernels[turn % 2], 64, &args![&buffer, 1 << turn], &last)
                .unwrap(),
        ];
    }
    last[0].wait().unwrap();
    assert_eq!(buffer.to_vec().unwrap(), [63; 64]);
    assert_eq!(
        devices[0].queue().launch(&kernels[1], 64, &args![&buffer, 1], &[]).unwrap_err(),
        Error::WrongDevice
    );
}
