//! Reads the text form. Each value must be defined on a line above its uses, and `;` starts a comment.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::{
    Access, Block, Builder, Edge, Exit, ExitKind, Function, FunctionId, GlobalId, ImageOp, Object, Op, Slot,
    SubGroupOp, Type, Unroll, Value, Values, Variable,
};

/// The error names the line that could not be read.
pub fn parse(text: &str) -> Result<Function, String> {
    let mut parser =
        Parser { b: Builder::at(Function::default(), Function::ENTRY), values: FxHashMap::default() };
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.split(';').next().unwrap_or_default();
        let words: Vec<_> = code.split([' ', '(', ')']).filter(|word| !word.is_empty()).collect();
        parser.line(&words).ok_or_else(|| format!("line {number}: cannot read `{}`", line.trim()))?;
    }
    let mut function = parser.b.finish();
    let entry = function.blocks.get(Function::ENTRY).ok_or("the function has no blocks")?;
    function.params = entry.params.iter().map(|&param| function.type_of(param)).collect();
    Ok(function)
}

struct Parser {
    b: Builder,
    values: FxHashMap<String, Value>,
}

fn word<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

impl Parser {
    fn line(&mut self, words: &[&str]) -> Option<()> {
        match *words {
            [] => {}
            ["function", name, "->", ref returns @ ..] => {
                let returns = returns.iter().copied().map(word).collect::<Option<_>>()?;
                *self.b.function_mut() = Function::new(name, Vec::new(), returns);
            }
            [slot, bytes, align] if slot.starts_with("slot") => {
                self.b.add_slot("", word(bytes)?, word(align)?);
            }
            [variable, ty] if variable.starts_with("var") => {
                self.b.add_variable(word(ty)?);
            }
            [first, ref rest @ ..] => {
                return match (self.block(first), exit_kind(first)) {
                    (Some(block), _) => self.start_block(block, rest),
                    (_, Some(kind)) => self.exit(kind, rest),
                    _ => self.instruction(words),
                };
            }
        }
        Some(())
    }

    fn block(&mut self, name: &str) -> Option<Block> {
        let index: u16 = word(name.strip_prefix('b')?)?;
        while self.b.function().blocks.len() <= index.into() {
            self.b.add_block();
        }
        Some(Block::from_u32(index.into()))
    }

    fn start_block(&mut self, block: Block, words: &[&str]) -> Option<()> {
        self.b.switch_to(block);
        for text in words {
            if let Some((name, ty)) = text.split_once(':') {
                self.values.insert(name.into(), self.b.function_mut().add_block_param(block, word(ty)?));
                continue;
            }
            self.b.function_mut().blocks[block].unroll = match text.strip_prefix("unroll.")? {
                "never" => Unroll::Never,
                "fully" => Unroll::Fully,
                factor => Unroll::By(word(factor)?),
            };
        }
        Some(())
    }

    fn value(&mut self, text: &str) -> Option<Value> {
        let Some((ty, bits)) = text.split_once('#') else { return self.values.get(text).copied() };
        let bits = match bits.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok()?,
            None => word::<i128>(bits)? as u64,
        };
        Some(self.b.constant(word(ty)?, bits))
    }

    fn exit(&mut self, kind: ExitKind, words: &[&str]) -> Option<()> {
        let mut exit = Exit { kind, ..Exit::default() };
        for text in words {
            match self.value(text) {
                Some(value) => {
                    exit.edges.last_mut().map_or(&mut exit.args, |edge| &mut edge.args).push(value)
                }
                None => exit.edges.push(Edge::from(self.block(text)?)),
            }
        }
        self.b.end(exit);
        Some(())
    }

    fn instruction(&mut self, words: &[&str]) -> Option<()> {
        let (results, rest) = match words.iter().position(|&text| text == "=") {
            Some(equals) => (&words[..equals], &words[equals + 1..]),
            None => (&[][..], words),
        };
        let (op, mut args) = rest.split_first()?;
        let rules = args.first().copied().and_then(word);
        args = &args[usize::from(rules.is_some())..];
        self.b.float_rules = rules.unwrap_or_default();
        let args: Values = args.iter().map(|text| self.value(text)).collect::<Option<_>>()?;
        let results: Vec<_> = results.iter().map(|text| text.split_once(':')).collect::<Option<_>>()?;
        let types: Vec<Type> = results.iter().map(|result| word(result.1)).collect::<Option<_>>()?;
        let values = self.b.effect(operation(op)?, &args, &types);
        self.values.extend(results.iter().map(|result| result.0.to_owned()).zip(values));
        Some(())
    }
}

fn exit_kind(text: &str) -> Option<ExitKind> {
    let mut parts = text.split('.');
    Some(match parts.next()? {
        "jump" => ExitKind::Jump,
        "branch" => ExitKind::Branch,
        "switch" => ExitKind::Switch(parts.map(word).collect::<Option<_>>()?),
        "return" => ExitKind::Return,
        "unreachable" => ExitKind::Unreachable,
        _ => return None,
    })
}

fn access(text: &str) -> Option<Access> {
    let mut parts = text.split('/');
    Some(Access {
        space: word(parts.next()?)?,
        align: word(parts.next()?)?,
        volatile: parts.next() == Some("volatile"),
    })
}

fn operation(text: &str) -> Option<Op> {
    Some(match text.split('.').collect::<Vec<_>>()[..] {
        ["fma"] => Op::Fma,
        ["select"] => Op::Select,
        ["slot", index] => Op::Address(Object::Slot(Slot::from_u32(word(index)?))),
        ["global", index] => Op::Address(Object::Global(GlobalId::from_u32(word(index)?))),
        ["argument", index] => Op::Address(Object::Argument(word(index)?)),
        ["printf_buffer"] => Op::Address(Object::PrintfBuffer),
        ["local_scratch"] => Op::Address(Object::LocalScratch),
        ["status_buffer"] => Op::Address(Object::StatusBuffer),
        ["ptradd"] => Op::PtrAdd,
        ["in_space", space] => Op::InSpace(word(space)?),
        ["load", from] => Op::Load(access(from)?),
        ["store", to] => Op::Store(access(to)?),
        ["copy", bytes, to, from] => Op::Copy { bytes: word(bytes)?, to: access(to)?, from: access(from)? },
        ["zero", bytes, to] => Op::Zero { bytes: word(bytes)?, to: access(to)? },
        ["atomic", op, space] => Op::Atomic(word(op)?, word(space)?),
        ["barrier", scope] => Op::Barrier(word(scope)?),
        ["fence", scope] => Op::Fence(word(scope)?),
        ["shuffle"] => Op::SubGroup(SubGroupOp::Shuffle),
        ["ballot"] => Op::SubGroup(SubGroupOp::Ballot),
        ["reduce", op] => Op::SubGroup(SubGroupOp::Reduce(word(op)?)),
        ["inclusive_scan", op] => Op::SubGroup(SubGroupOp::InclusiveScan(word(op)?)),
        ["exclusive_scan", op] => Op::SubGroup(SubGroupOp::ExclusiveScan(word(op)?)),
        ["work_item", query, dimension] => Op::WorkItem(word(query)?, word(dimension)?),
        ["property", property] => Op::Property(word(property)?),
        ["is_constant"] => Op::IsConstant,
        ["image_fetch", texel] => Op::Image(ImageOp::Fetch(word(texel)?)),
        ["image_sample", texel] => Op::Image(ImageOp::Sample(word(texel)?)),
        ["image_write", texel] => Op::Image(ImageOp::Write(word(texel)?)),
        ["image_query", query] => Op::Image(ImageOp::Query(word(query)?)),
        ["call", index] => Op::Call(FunctionId::from_u32(word(index)?)),
        ["apply", index] => Op::Apply(FunctionId::from_u32(word(index)?)),
        ["get", index] => Op::Get(Variable::from_u32(word(index)?)),
        ["set", index] => Op::Set(Variable::from_u32(word(index)?)),
        ["input", index, max] => Op::Input { index: word(index)?, max: word(max)? },
        ["element", array] => Op::Element(word(array)?),
        _ => (word(text).map(Op::Unary))
            .or_else(|| word(text).map(Op::Binary))
            .or_else(|| word(text).map(Op::Compare))
            .or_else(|| word(text).map(Op::Cast))?,
    })
}
