//! The instructions that amount to calls of builtins: OpenCL.std, atomics, barriers, groups and images.

use clport_ir::Scalar;
use rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE;
use rspirv::spirv::{Op, Scope, Word};

use super::arithmetic::{UNSUPPORTED, rounding_suffix};
use super::binary::{self, Instruction};
use super::{Translated, Translator, spell};

fn constant(name: &str) -> &'static str {
    clport_builtins::constant(name).expect("OpenCL C defines this constant")
}

impl Translator<'_> {
    pub(super) fn builtin(&self, inst: &Instruction) -> Translated<String> {
        let name = format!("{:?}", inst.op);
        let call = match inst.op {
            Op::ExtInst => self.extended(inst)?,
            Op::Dot => format!("dot({})", self.values(inst.operands)?),
            Op::ControlBarrier => {
                let [group, scope, semantics] = inst.first()?;
                format!(
                    "{}_barrier({}, {})",
                    self.group(group)?,
                    self.fence_flags(semantics)?,
                    self.scope(scope)?
                )
            }
            Op::MemoryBarrier => format!("mem_fence({})", self.fence_flags(inst.first::<2>()?[1])?),
            _ if name.starts_with("Atomic") => self.atomic(inst)?,
            _ if name.starts_with("Group") => self.collective(inst)?,
            _ if name.starts_with("Image") => self.image(inst)?,
            _ => return Err(UNSUPPORTED.to_owned()),
        };
        // A builtin's integers may be signed, where the module's never are.
        Ok(match self.numeric(inst.result_type) {
            Ok(result) if result.lanes > 1 => format!("as_{}({call})", spell(result)),
            _ => call,
        })
    }

    fn arguments(&self, ids: &[Word], signed: bool) -> Translated<String> {
        let argument = |&id: &Word| if signed { self.signed(id) } else { self.value(id) };
        Ok(ids.iter().map(argument).collect::<Translated<Vec<_>>>()?.join(", "))
    }

    fn extended(&self, inst: &Instruction) -> Translated<String> {
        let ([set, number], operands) = inst.take()?;
        match &*binary::string(self.definition(set)?.operands).0 {
            "OpenCL.std" => {}
            set if set.contains("ebug") || set.starts_with("NonSemantic.") => return Ok(String::new()),
            set => return Err(format!("the instruction set '{}' is not supported", set.escape_debug())),
        }
        let name = OPENCL_STD_100_INSTRUCTION_TABLE
            .lookup_opcode(number)
            .ok_or("OpenCL.std has no such instruction")?
            .opname;
        let (name, signed) = match name {
            _ if name.starts_with("vload") || name.starts_with("vstore") => {
                return self.load_or_store(name, inst, operands);
            }
            "s_upsample" => {
                let ([high, low], _) = binary::take(operands)?;
                return Ok(format!("upsample({}, {})", self.signed(high)?, self.value(low)?));
            }
            "printf" => return Ok(format!("printf((constant char *){})", self.values(operands)?)),
            "fclamp" => ("clamp", false),
            "fmax_common" => ("max", false),
            "fmin_common" => ("min", false),
            "ldexp" | "pown" | "rootn" | "frexp" | "lgamma_r" | "remquo" => (name, true),
            _ => name
                .strip_prefix("s_")
                .map_or((name.strip_prefix("u_").unwrap_or(name), false), |name| (name, true)),
        };
        Ok(format!("{name}({})", self.arguments(operands, signed)?))
    }

    /// `vloadn`, `vstorea_halfn_r` and the rest, whose width and rounding are operands.
    fn load_or_store(&self, name: &str, inst: &Instruction, operands: &[Word]) -> Translated<String> {
        let (arguments, ty, literals) = match name.starts_with("vload") {
            true => binary::take::<2>(operands)
                .map(|(ids, rest)| (self.values(&ids), Ok(inst.result_type), rest))?,
            false => binary::take::<3>(operands)
                .map(|(ids, rest)| (self.values(&ids), self.type_of(ids[0]), rest))?,
        };
        let rounding = if name.ends_with("_r") { rounding_suffix(literals)? } else { "" };
        let width = Some(self.numeric(ty?)?.lanes).filter(|&lanes| lanes > 1).map(|lanes| lanes.to_string());
        let stem = name.trim_end_matches("_r").trim_end_matches('n');
        Ok(format!("{stem}{}{rounding}({})", width.unwrap_or_default(), arguments?))
    }

    /// OpenCL's `memory_scope` for SPIR-V's.
    fn scope(&self, scope: Word) -> Translated<String> {
        let names = ["all_devices", "device", "work_group", "sub_group"];
        let choices: String = (0..)
            .zip(names)
            .map(|(number, name)| format!("$ == {number} ? memory_scope_{name} : "))
            .collect();
        Ok(choices.replace('$', &self.value(scope)?) + "memory_scope_work_item")
    }

    /// OpenCL's `memory_order` for SPIR-V's semantics.
    fn order(&self, semantics: Word) -> Translated<String> {
        let names = ["acquire", "release", "acq_rel", "seq_cst"];
        let choices: String =
            (1..).zip(names).map(|(bit, name)| format!("$ >> {bit} & 1 ? memory_order_{name} : ")).collect();
        Ok(choices.replace('$', &self.value(semantics)?) + "memory_order_relaxed")
    }

    /// OpenCL's local, global and image flags for SPIR-V's semantics.
    fn fence_flags(&self, semantics: Word) -> Translated<String> {
        Ok(format!("{0} >> 8 & 3 | {0} >> 9 & 4", self.value(semantics)?))
    }

    fn atomic(&self, inst: &Instruction) -> Translated<String> {
        let ([pointer, scope, semantics], operands) = inst.take()?;
        let (name, signed) = match inst.op {
            Op::AtomicLoad => ("load", false),
            Op::AtomicStore => ("store", false),
            Op::AtomicExchange => ("exchange", false),
            Op::AtomicIAdd | Op::AtomicIIncrement => ("fetch_add", false),
            Op::AtomicISub | Op::AtomicIDecrement => ("fetch_sub", false),
            Op::AtomicSMin | Op::AtomicUMin => ("fetch_min", inst.op == Op::AtomicSMin),
            Op::AtomicSMax | Op::AtomicUMax => ("fetch_max", inst.op == Op::AtomicSMax),
            Op::AtomicAnd => ("fetch_and", false),
            Op::AtomicOr => ("fetch_or", false),
            Op::AtomicXor => ("fetch_xor", false),
            Op::AtomicFlagTestAndSet => ("flag_test_and_set", true),
            Op::AtomicFlagClear => ("flag_clear", true),
            _ => return Err(UNSUPPORTED.to_owned()),
        };
        let mut arguments = self.arguments(&[&[pointer], operands].concat(), signed)?;
        if matches!(inst.op, Op::AtomicIIncrement | Op::AtomicIDecrement) {
            arguments += &format!(", (t{})1", inst.result_type);
        }
        Ok(format!("atomic_{name}_explicit({arguments}, {}, {})", self.order(semantics)?, self.scope(scope)?))
    }

    pub(super) fn compare_exchange(&self, inst: &Instruction) -> Translated<String> {
        let [pointer, scope, success, failure, value, expected] = inst.first()?;
        let [pointer, value, expected] = [self.value(pointer)?, self.value(value)?, self.value(expected)?];
        let orders = [self.order(success)?, self.order(failure)?, self.scope(scope)?].join(", ");
        let exchange = format!("atomic_compare_exchange_strong_explicit({pointer}, &old, {value}, {orders})");
        Ok(format!("t{} old = {expected}; {exchange}; v{} = old;", inst.result_type, inst.result))
    }

    fn group(&self, scope: Word) -> Translated<&'static str> {
        match u32::try_from(self.constant_bits(scope)?).ok().and_then(Scope::from_u32) {
            Some(Scope::Workgroup) => Ok("work_group"),
            Some(Scope::Subgroup) => Ok("sub_group"),
            _ => Err("the execution scope must be a work-group or a sub-group".to_owned()),
        }
    }

    fn collective(&self, inst: &Instruction) -> Translated<String> {
        let ([scope], operands) = inst.take()?;
        let group = self.group(scope)?;
        let name = match inst.op {
            Op::GroupAsyncCopy => {
                let [_, to, from, count, stride, event] = inst.first()?;
                return Ok(format!(
                    "async_work_group_strided_copy({})",
                    self.values(&[to, from, count, stride, event])?
                ));
            }
            Op::GroupWaitEvents => return Ok(format!("wait_group_events({})", self.values(operands)?)),
            Op::GroupBroadcast => {
                let ([value, id], _) = binary::take(operands)?;
                let lanes = self.numeric(self.type_of(id)?)?.lanes;
                let id = self.value(id)?;
                let ids: String = (0..lanes)
                    .map(|lane| if lanes > 1 { format!(", {id}.s{lane:x}") } else { format!(", {id}") })
                    .collect();
                return Ok(format!("{group}_broadcast({}{ids})", self.value(value)?));
            }
            Op::GroupAll => "all",
            Op::GroupAny => "any",
            Op::GroupNonUniformBallot => "ballot",
            Op::GroupNonUniformShuffle | Op::GroupNonUniformBroadcast => "shuffle",
            Op::GroupNonUniformShuffleXor => "shuffle_xor",
            Op::GroupNonUniformShuffleUp => "shuffle_up",
            Op::GroupNonUniformShuffleDown => "shuffle_down",
            op => {
                let operation = match op {
                    Op::GroupIAdd | Op::GroupFAdd => "add",
                    Op::GroupFMin | Op::GroupUMin | Op::GroupSMin => "min",
                    Op::GroupFMax | Op::GroupUMax | Op::GroupSMax => "max",
                    _ => return Err(UNSUPPORTED.to_owned()),
                };
                let ([kind], value) = binary::take(operands)?;
                let kind =
                    ["reduce", "scan_inclusive", "scan_exclusive"].get(kind as usize).ok_or(UNSUPPORTED)?;
                let value = self.arguments(value, matches!(op, Op::GroupSMin | Op::GroupSMax))?;
                return Ok(format!("{group}_{kind}_{operation}({value})"));
            }
        };
        Ok(format!("{group}_{name}({})", self.values(operands)?))
    }

    fn image(&self, inst: &Instruction) -> Translated<String> {
        let ([operand], rest) = inst.take()?;
        let (mut ty, mut image, mut sampler) = (self.type_of(operand)?, self.value(operand)?, String::new());
        if inst.op == Op::ImageSampleExplicitLod {
            [ty] = self.definition(ty)?.first()?;
            (image, sampler) = (format!("{image}.m0"), format!("(sampler_t){image}.m1, "));
        }
        let spelling = self.image_type(ty)?;
        let image = format!("({spelling}){image}");
        let size = |property: &str| format!("get_image_{property}({image})");
        // The module's integers have no sign, so the image's format gives it.
        let is_signed = format!("{} < {}", size("channel_data_type"), constant("CLK_UNSIGNED_INT8"));
        Ok(match inst.op {
            Op::ImageRead | Op::ImageSampleExplicitLod => {
                let coordinates = self.signed(binary::take::<1>(rest)?.0[0])?;
                let read = |suffix| format!("read_image{suffix}({image}, {sampler}{coordinates})");
                match self.numeric(inst.result_type)?.scalar {
                    Scalar::Float => read("f"),
                    Scalar::Half => read("h"),
                    _ => format!("{is_signed} ? as_uint4({}) : {}", read("i"), read("ui")),
                }
            }
            Op::ImageWrite => {
                let ([coordinates, texel], _) = binary::take(rest)?;
                let (coordinates, value) = (self.signed(coordinates)?, self.value(texel)?);
                let write = |suffix, value| format!("write_image{suffix}({image}, {coordinates}, {value})");
                match self.numeric(self.type_of(texel)?)?.scalar {
                    Scalar::Float => write("f", value),
                    Scalar::Half => write("h", value),
                    _ => {
                        format!("{is_signed} ? {} : {}", write("i", self.signed(texel)?), write("ui", value))
                    }
                }
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let axes = [
                    ("width", "image"),
                    ("height", "2d"),
                    ("height", "3d"),
                    ("depth", "3d"),
                    ("array_size", "array"),
                ];
                let sizes: Vec<_> = axes
                    .iter()
                    .filter(|(_, shape)| spelling.contains(shape))
                    .map(|(axis, _)| size(axis))
                    .collect();
                format!("(t{})({})", inst.result_type, sizes.join(", "))
            }
            // SPIR-V counts these from the first of OpenCL's values.
            Op::ImageQueryFormat => size("channel_data_type") + " - " + constant("CLK_SNORM_INT8"),
            Op::ImageQueryOrder => size("channel_order") + " - " + constant("CLK_R"),
            _ => return Err(UNSUPPORTED.to_owned()),
        })
    }
}
