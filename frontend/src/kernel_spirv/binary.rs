//! Splits a SPIR-V binary into instructions. rspirv's own parser panics on some malformed input, so only its
//! grammar is used.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op, Word};

use super::Translated;

const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    /// Counted from 1.
    pub number: usize,
    pub op: Op,
    /// 0 where the instruction has none, like `result`.
    pub result_type: Word,
    pub result: Word,
    pub operands: &'m [Word],
}

impl<'m> Instruction<'m> {
    /// The first `N` operands, and the rest.
    pub fn take<const N: usize>(&self) -> Translated<([Word; N], &'m [Word])> {
        take(self.operands)
    }

    pub fn first<const N: usize>(&self) -> Translated<[Word; N]> {
        Ok(self.take()?.0)
    }

    pub fn blame(&self, fault: String) -> String {
        format!("instruction {} (Op{:?}): {fault}", self.number, self.op)
    }
}

pub fn take<const N: usize>(words: &[Word]) -> Translated<([Word; N], &[Word])> {
    words
        .split_first_chunk()
        .map(|(first, rest)| (*first, rest))
        .ok_or_else(|| "an operand is missing".to_owned())
}

/// The string that `words` start with, and the words after it.
pub fn string(words: &[Word]) -> (String, &[Word]) {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}

/// Whether `bytes` start as SPIR-V does.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The words after the header.
pub fn words(bytes: &[u8]) -> Translated<Vec<Word>> {
    let (chunks, rest) = bytes.as_chunks();
    if !is_spirv(bytes) || chunks.len() < HEADER_WORDS || !rest.is_empty() {
        return Err("the module is not a header and a whole number of words".to_owned());
    }
    let read =
        if chunks[0] == MAGIC_NUMBER.to_le_bytes() { Word::from_le_bytes } else { Word::from_be_bytes };
    Ok(chunks[HEADER_WORDS..].iter().copied().map(read).collect())
}

pub fn instructions(mut words: &[Word]) -> Translated<Vec<Instruction<'_>>> {
    let mut all = Vec::new();
    while let Some(&first) = words.first() {
        let (number, opcode) = (all.len() + 1, first & 0xffff);
        let grammar = INSTRUCTION_TABLE.lookup_opcode(opcode);
        let grammar =
            grammar.ok_or_else(|| format!("instruction {number} has the unknown opcode {opcode}"))?;
        let wrong_length = || format!("instruction {number} has a wrong length");
        let (own, rest) = words.split_at_checked(first as usize >> 16).ok_or_else(wrong_length)?;
        let mut operands = own.get(1..).ok_or_else(wrong_length)?;
        let mut leading = |kind| match grammar.operands.iter().take(2).any(|operand| operand.kind == kind) {
            true => operands.split_off_first().copied().filter(|&id| id != 0).ok_or_else(wrong_length),
            false => Ok(0),
        };
        let (result_type, result) = (leading(OperandKind::IdResultType)?, leading(OperandKind::IdResult)?);
        all.push(Instruction { number, op: grammar.opcode, result_type, result, operands });
        words = rest;
    }
    Ok(all)
}
