//! `__attribute__((...))` and `_Alignas`.

use clport_ir::Unroll;

use super::Parser;
use crate::check::Attributes;
use crate::diagnostic::Checked;
use crate::lexer::TokenKind;
use crate::source::Loc;
use crate::symbol::sym;

/// Hints whose absence changes no result.
const IGNORED: &str = "always_inline cold const convergent deprecated endian fallthrough flatten format hot \
    may_alias noduplicate nonnull noreturn nosvm nothrow optnone pure unused used visibility warn_unused_result \
    annotate amdgpu_flat_work_group_size amdgpu_num_sgpr amdgpu_num_vgpr amdgpu_waves_per_eu";

const LARGEST_ALIGNMENT: i128 = 1 << 28;

impl<'t> Parser<'_, '_, 't> {
    /// Reads any number of attribute specifiers.
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Attributes<'t>) -> Checked<()> {
        while self.at(sym::ATTRIBUTE) || self.at(sym::ALIGNAS) {
            if self.advance().symbol == sym::ALIGNAS {
                into.align = into.align.max(self.in_parentheses(Self::alignment)?);
            } else {
                self.in_parentheses(|parser| parser.in_parentheses(|parser| parser.attribute_list(into)))?;
            }
        }
        Ok(())
    }

    fn attribute_list(&mut self, into: &mut Attributes<'t>) -> Checked<()> {
        loop {
            if self.token.kind == TokenKind::Identifier {
                let token = self.advance();
                let name = self.check.spelling(token.symbol).trim_matches('_').to_owned();
                self.attribute(&name, token.loc, into)?;
            }
            if !self.eat(sym::COMMA) {
                return Ok(());
            }
        }
    }

    fn attribute(&mut self, name: &str, loc: Loc, into: &mut Attributes<'t>) -> Checked<()> {
        let has_arguments = self.at(sym::OPEN_PAREN);
        let mut reported_arguments = None;
        match name {
            "packed" => into.packed = true,
            "noinline" => into.noinline = true,
            "overloadable" => into.overloadable = true,
            "weak" => into.weak = true,
            "clport_name" if self.check.cx.is_spirv => {
                let name = self.in_parentheses(Self::string_literal)?;
                into.public_name = Some(self.check.cx.names.intern_bytes(&name));
            }
            "aligned" if has_arguments => into.align = into.align.max(self.in_parentheses(Self::alignment)?),
            // As on the host, whose compiler lays out the same struct.
            "aligned" => into.align = into.align.max(Some(16)),
            "reqd_work_group_size" | "work_group_size_hint" => {
                let sizes @ [x, y, z] = self.in_parentheses(Self::group_size)?;
                if name == "reqd_work_group_size" {
                    into.required_group_size = Some(sizes);
                }
                reported_arguments = Some(format!("{x},{y},{z}"));
            }
            "vec_type_hint" => reported_arguments = Some(self.in_parentheses(Self::type_name)?.to_string()),
            "ext_vector_type" | "vector_size" => {
                let size = self.in_parentheses(|parser| parser.integer_constant("a vector's size"))?;
                *if name == "vector_size" { &mut into.vector_bytes } else { &mut into.lanes } =
                    Some(size as u64);
            }
            "opencl_unroll_hint" if has_arguments => into.unroll = self.in_parentheses(Self::unroll_count)?,
            "opencl_unroll_hint" => into.unroll = Unroll::Fully,
            // Ignoring these would change what the program means.
            "mode" | "address_space" | "cleanup" | "alias" | "intel_reqd_sub_group_size" => {
                return Err(self.check.error(loc, format!("the attribute '{name}' is not supported")));
            }
            _ => {
                if !IGNORED.split(' ').any(|ignored| ignored == name) {
                    self.check.warn(loc, format!("the unknown attribute '{name}' is ignored"));
                }
                if has_arguments {
                    self.skip_brackets();
                }
            }
        }
        if let Some(arguments) = reported_arguments.filter(|_| !into.kernel_text.contains(name)) {
            into.kernel_text =
                self.check.arena.alloc_str(format!("{} {name}({arguments})", into.kernel_text).trim());
        }
        Ok(())
    }

    fn alignment(&mut self) -> Checked<Option<u64>> {
        let loc = self.token.loc;
        if self.starts_type(self.token) {
            return Ok(Some(self.type_name()?.align()));
        }
        match self.integer_constant("an alignment")? {
            0 => Ok(None),
            align @ 1..=LARGEST_ALIGNMENT if align.count_ones() == 1 => Ok(Some(align as u64)),
            _ => Err(self
                .check
                .error(loc, format!("an alignment must be a power of two up to {LARGEST_ALIGNMENT}"))),
        }
    }

    fn group_size(&mut self) -> Checked<[u32; 3]> {
        let mut sizes = [0; 3];
        for (index, size) in sizes.iter_mut().enumerate() {
            if index > 0 {
                self.expect(sym::COMMA)?;
            }
            let loc = self.token.loc;
            let value =
                u32::try_from(self.integer_constant("a work-group size")?).ok().filter(|&size| size > 0);
            *size = value
                .ok_or_else(|| self.check.error(loc, "a work-group size must be from 1 to 4294967295"))?;
        }
        Ok(sizes)
    }
}
