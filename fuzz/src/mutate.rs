//! Changes that respect an input's tokens or instructions, and so get past the parser more often than changed bytes do.

use std::ops::Range;

use fastrand::Rng;

const SCALARS: &str = "bool char uchar short ushort int uint long ulong half float double size_t void";
const WIDTHS: [&str; 10] = ["", "", "", "", "2", "3", "4", "8", "16", " *"];
const QUALIFIERS: &str = "global local constant private generic const volatile static extern";
const NUMBERS: &str = "0 1 -1 2 3 31 32 64 255 65536 2147483647 0x80000000 4294967295u 0x7fffffffffffffff \
                       0x8000000000000000 -1UL 0.0f 1e39f 0x1p-1074 NAN";
const OPERATORS: &str = "+ - * / % << >> & | ^ && || < == >= = += <<= ,";

/// Replaces a token or a bracketed group of OpenCL C with another of its kind.
pub fn text(input: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let pieces = pieces(input);
    let old = rng.choice(&pieces)?.clone();
    let piece = String::from_utf8_lossy(&input[old.clone()]);
    let is_in = |list: &str| list.split(' ').any(|word| word == piece.trim_end_matches(char::is_numeric));
    let mut pick = |list: &'static str| rng.choice(list.split(' ').collect::<Vec<_>>());
    let new = match input[old.start] {
        b'0'..=b'9' => pick(NUMBERS)?.into(),
        _ if is_in(SCALARS) => [pick(SCALARS)?, rng.choice(WIDTHS)?].concat().into_bytes(),
        _ if is_in(QUALIFIERS) => pick(QUALIFIERS)?.into(),
        _ if is_in(OPERATORS) => pick(OPERATORS)?.into(),
        first => {
            let alike = |other: &&Range<usize>| match input[other.start] {
                b'(' => first == b'(' || is_in_word(first),
                other => other == first || is_in_word(other) && is_in_word(first),
            };
            input[rng.choice(pieces.iter().filter(alike).collect::<Vec<_>>())?.clone()].to_vec()
        }
    };
    Some([&input[..old.start], &new, &input[old.end..]].concat())
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Words, operators and bracketed groups.
fn pieces(input: &[u8]) -> Vec<Range<usize>> {
    let is_in_operator = |byte| b"+-*/%<>&|^=".contains(&byte);
    let joins = |&a: &u8, &b: &u8| is_in_word(a) && is_in_word(b) || is_in_operator(a) && is_in_operator(b);
    let (mut pieces, mut open, mut start) = (Vec::new(), Vec::new(), 0);
    for token in input.chunk_by(joins) {
        let end = start + token.len();
        match token[0] {
            b'(' | b'[' | b'{' => open.push(start),
            b')' | b']' | b'}' => pieces.extend(open.pop().map(|start| start..end)),
            first if is_in_word(first) || is_in_operator(first) => pieces.push(start..end),
            _ => {}
        }
        start = end;
    }
    pieces
}

/// Drops or repeats an instruction of a SPIR-V module, or changes its opcode or an operand.
pub fn spirv(input: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    const HEADER_WORDS: usize = 5;
    let mut words: Vec<_> = input.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let instruction_at = |start: usize| {
        let end = start + (words.get(start)? >> 16) as usize;
        (start < end && end <= words.len()).then_some(start..end)
    };
    let all: Vec<_> =
        std::iter::successors(instruction_at(HEADER_WORDS), |last| instruction_at(last.end)).collect();
    let (chosen, other) = (rng.choice(&all)?.clone(), rng.choice(&all)?.clone());
    let at = rng.usize(chosen.clone());
    match rng.u8(..8) {
        0 => drop(words.drain(chosen)),
        1 => drop(words.splice(chosen.start..chosen.start, words[other].to_vec())),
        _ if at == chosen.start => words[at] = words[at] & !0xffff | rng.u32(..400),
        2 | 3 => words[at] = words[at].wrapping_add_signed(rng.i32(-4..=4)),
        4 => words[at] = rng.choice([0, 1 << 31, u32::MAX >> 1, u32::MAX, 1 << 16, 200])?,
        _ => words[at] = words[rng.usize(other)],
    }
    Some(words.into_iter().flat_map(u32::to_le_bytes).collect())
}
