//! Lays out a program's tables, strings and program-scope variables in one buffer.

use clport_ir::{GlobalId, Module, Space};
use cranelift_entity::SecondaryMap;

use crate::ProgramData;
use crate::memory::WIDEST_ACCESS;

pub struct PlacedData {
    pub contents: ProgramData,
    pub offsets: SecondaryMap<GlobalId, u32>,
}

impl PlacedData {
    pub fn new(program: &Module) -> Self {
        let mut contents = ProgramData::default();
        let mut offsets = SecondaryMap::new();
        let defined = program.globals.iter().filter(|(_, global)| global.space != Space::Local);
        let defined: Vec<_> =
            defined.filter_map(|(id, global)| Some((id, global, global.initializer.as_ref()?))).collect();
        for &(id, global, initializer) in &defined {
            let start = contents.bytes.len().next_multiple_of(global.align.max(WIDEST_ACCESS) as usize);
            offsets[id] = start as u32;
            contents.bytes.resize(start, 0);
            contents.bytes.extend(&initializer.bytes);
            contents.bytes.resize(start + global.bytes.max(1).next_multiple_of(WIDEST_ACCESS) as usize, 0);
            contents.mutable |= global.space == Space::Global;
        }
        for (id, _, initializer) in defined {
            for pointer in &initializer.pointers {
                let field = offsets[id] + pointer.offset;
                let value = i64::from(offsets[pointer.target]).wrapping_add(pointer.addend);
                contents.bytes[field as usize..][..8].copy_from_slice(&value.to_le_bytes());
                contents.relocations.push(field);
            }
        }
        Self { contents, offsets }
    }
}
