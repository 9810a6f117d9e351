//! Source text and places in it.
//!
//! Each inclusion of a file gets its own range of one 32-bit position space, so a place is two integers.

use std::sync::{Arc, OnceLock};

use crate::symbol::Symbol;

/// Where a token is spelled, and the macro expansion that brought it here (0 for none).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Loc {
    pub position: u32,
    pub expansion: u32,
}

/// A file after translation phases 1 and 2: no BOM, trigraph, carriage return or line splice, and a final newline.
pub struct Text {
    pub bytes: Vec<u8>,
    /// Where a splice was removed; a physical line starts there.
    splices: Vec<u32>,
    line_starts: OnceLock<Vec<u32>>,
}

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

impl Text {
    pub fn new(raw: &[u8]) -> Arc<Self> {
        let mut rest = raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw);
        let mut bytes = Vec::with_capacity(rest.len() + 1);
        let mut splices = Vec::new();
        while let Some(at) = memchr::memchr3(b'\\', b'\r', b'?', rest) {
            bytes.extend_from_slice(&rest[..at]);
            let (byte, length) = match rest[at..] {
                [b'\r', b'\n', ..] => (b'\n', 2),
                [b'\r', ..] => (b'\n', 1),
                [b'?', b'?', third, ..] if let Some(byte) = trigraph(third) => (byte, 3),
                _ => (rest[at], 1),
            };
            rest = &rest[at + length..];
            if byte == b'\\'
                && let Some(next_line) = after_line_end(rest)
            {
                rest = next_line;
                splices.push(bytes.len() as u32);
            } else {
                bytes.push(byte);
            }
        }
        bytes.extend_from_slice(rest);
        bytes.push(b'\n');
        Arc::new(Self { bytes, splices, line_starts: OnceLock::new() })
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            starts.extend(memchr::memchr_iter(b'\n', &self.bytes).map(|at| at as u32 + 1));
            starts.extend(&self.splices);
            starts.sort();
            starts
        })
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }
}

fn trigraph(third: u8) -> Option<u8> {
    memchr::memchr(third, b"=/'()!<>-").map(|index| b"#\\^[]|{}~"[index])
}

/// The next line, if only blanks precede it: editors leave them after a backslash unseen.
fn after_line_end(text: &[u8]) -> Option<&[u8]> {
    let blanks = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match &text[blanks..] {
        [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// A stretch of one inclusion in which lines are numbered consecutively; `#line` starts a new one.
struct Segment {
    start: u32,
    /// The position of the text's first byte.
    base: u32,
    text: Arc<Text>,
    name: Symbol,
    /// The number that the text's first line would have.
    first_line: i64,
}

/// A place as users count it.
#[derive(Clone, Copy)]
pub struct Line {
    pub file: Symbol,
    pub number: u32,
    pub column: u32,
}

pub struct Expansion {
    pub name: Symbol,
    pub call: Loc,
    outermost: u32,
}

#[derive(Default)]
pub struct SourceMap {
    segments: Vec<Segment>,
    expansions: Vec<Expansion>,
    end: u32,
}

impl SourceMap {
    /// Gives `text` a range of positions and returns the first.
    pub fn add(&mut self, name: Symbol, text: &Arc<Text>) -> u32 {
        let base = self.end;
        self.end += text.bytes.len() as u32;
        self.segments.push(Segment { start: base, base, text: text.clone(), name, first_line: 1 });
        base
    }

    pub fn total_bytes(&self) -> usize {
        self.end as usize
    }

    /// Numbers the line after the newline at `position` as `#line` asks.
    pub fn renumber(&mut self, position: u32, number: u32, name: Option<Symbol>) {
        let index = self.segment_index(position);
        let Segment { base, ref text, name: old_name, .. } = self.segments[index];
        let first_line = i64::from(number) - text.line_index(position - base) as i64 - 1;
        let name = name.unwrap_or(old_name);
        self.segments
            .insert(index + 1, Segment { start: position, base, text: text.clone(), name, first_line });
    }

    pub fn add_expansion(&mut self, name: Symbol, call: Loc) -> u32 {
        self.expansions.push(Expansion { name, call, outermost: self.outermost(call) });
        self.expansions.len() as u32
    }

    pub fn expansion(&self, loc: Loc) -> Option<&Expansion> {
        loc.expansion.checked_sub(1).map(|index| &self.expansions[index as usize])
    }

    /// The position of the outermost macro call that led to `loc`.
    pub fn outermost(&self, loc: Loc) -> u32 {
        self.expansion(loc).map_or(loc.position, |expansion| expansion.outermost)
    }

    fn segment_index(&self, position: u32) -> usize {
        self.segments.partition_point(|segment| segment.start <= position) - 1
    }

    pub fn line(&self, position: u32) -> Line {
        let segment = &self.segments[self.segment_index(position)];
        let index = segment.text.line_index(position - segment.base);
        let column = position - segment.base - segment.text.line_starts()[index] + 1;
        Line { file: segment.name, number: (segment.first_line + index as i64) as u32, column }
    }

    /// The text of a physical line before `position`, and from it on.
    pub fn split_line(&self, position: u32) -> (&[u8], &[u8]) {
        let Segment { base, text, .. } = &self.segments[self.segment_index(position)];
        let offset = position - base;
        let index = text.line_index(offset);
        let starts = text.line_starts();
        let line = &text.bytes[starts[index] as usize..starts[index + 1] as usize];
        let (before, after) = line.split_at((offset - starts[index]) as usize);
        (before, after.trim_ascii_end())
    }
}
