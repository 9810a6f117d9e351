//! The buffer through which `printf` reaches the host: the code that writes it and the code that reads it.
//!
//! The buffer is 32-bit words. Word 0 counts the bytes that kernels asked for, word 1 is the room
//! for records in bytes, and records follow. A record is its number of arguments, then for each a
//! header word (lanes in the low byte; lane size in the next; then 0 for an integer, 1 for a float
//! or 2 for a pointer) and its lanes, each widened to one or two words. The format string is the
//! first argument. Strings travel as device addresses into the program's data.

use crate::{Access, Atomic, Binary, Builder, Compare, Exit, Object, Op, Space, Type, Value, Values};

/// The size of the two words before the records.
pub const HEADER_BYTES: usize = 8;

/// One argument of one call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintedArgument {
    pub ty: Type,
    /// The bits of each lane.
    pub lanes: Vec<u64>,
}

const TYPES: [Type; 8] =
    [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64, Type::Ptr];

fn type_code(ty: Type) -> u32 {
    ty.bytes() | if ty == Type::Ptr { 2 << 8 } else { u32::from(ty.is_float()) << 8 }
}

/// Builds a call of `printf`, given the lanes of each argument, and gives its `I32` result.
pub fn call(builder: &mut Builder, arguments: &[Values]) -> Value {
    let mut words = vec![builder.constant(Type::I32, arguments.len() as u64)];
    for lanes in arguments {
        let ty = builder.type_of(lanes[0]);
        words.push(builder.constant(Type::I32, u64::from(type_code(ty)) << 8 | lanes.len() as u64));
        for &lane in lanes {
            if ty.bytes() < 4 {
                words.push(builder.place_bytes(lane, 0, Type::I32));
            } else {
                words.extend(builder.reinterpret(&[lane], Type::I32));
            }
        }
    }

    let access = Access::new(Space::Global, 4);
    let (reserve, write, done) = (builder.add_block(), builder.add_block(), builder.add_block());
    let result = builder.add_variable(Type::I32);
    let failure = builder.constant(Type::I32, u64::MAX);
    builder.set(result, failure);
    let buffer = builder.address(Object::PrintfBuffer);
    let room_pointer = builder.ptr_offset(buffer, 4);
    let room = builder.load(access, room_pointer, Type::I32, 1)[0];
    // Stop counting once the buffer is full, or the count would wrap around.
    let asked = builder.effect(Op::Atomic(Atomic::Load, Space::Global), &[buffer], &[Type::I32])[0];
    let open = builder.compare(Compare::ULe, asked, room);
    builder.end_then(Exit::branch(open, reserve, done), reserve);

    let size = builder.constant(Type::I32, words.len() as u64 * 4);
    let start = builder.effect(Op::Atomic(Atomic::Add, Space::Global), &[buffer, size], &[Type::I32])[0];
    let end = builder.binary(Binary::Add, start, size);
    let fits = builder.compare(Compare::ULe, end, room);
    builder.end_then(Exit::branch(fits, write, done), write);

    let start = builder.resize(start, Type::I64, false);
    let record = builder.ptr_add(buffer, start);
    for (offset, word) in (HEADER_BYTES as i64..).step_by(4).zip(words) {
        let pointer = builder.ptr_offset(record, offset);
        builder.store(access, pointer, &[word]);
    }
    let success = builder.constant(Type::I32, 0);
    builder.set(result, success);
    builder.end_then(Exit::jump(done), done);
    builder.get(result)
}

/// The calls recorded in `buffer`, in order. It was all zeros before the launch, but for word 1.
pub fn records(buffer: &[u32]) -> impl Iterator<Item = Vec<PrintedArgument>> + '_ {
    let mut words = buffer.iter().copied().skip(HEADER_BYTES / 4);
    std::iter::from_fn(move || {
        let count = words.next().filter(|&count| count > 0)?;
        (0..count).map(|_| read_argument(&mut words)).collect()
    })
}

fn read_argument(words: &mut impl Iterator<Item = u32>) -> Option<PrintedArgument> {
    let header = words.next()?;
    let ty = TYPES.into_iter().find(|&ty| type_code(ty) == header >> 8)?;
    let mut lane = || {
        let low = u64::from(words.next()?);
        Some(if ty.bytes() == 8 { low | u64::from(words.next()?) << 32 } else { low })
    };
    Some(PrintedArgument { ty, lanes: (0..header & 0xff).map(|_| lane()).collect::<Option<_>>()? })
}
