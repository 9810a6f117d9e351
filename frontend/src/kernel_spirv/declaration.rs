//! Types, constants, and variables outside functions.

use clport_ir::{Numeric, Scalar};
use rspirv::spirv::{BuiltIn, Decoration, Dim, Op, StorageClass, Word};

use super::binary::Instruction;
use super::{Translated, Translator, spell};
use crate::types::same_size;

impl Translator<'_> {
    pub(super) fn declaration(&mut self, inst: &Instruction) -> Translated<()> {
        use Op::*;
        let id = inst.result;
        let named = match inst.op {
            TypeVoid => "void".to_owned(),
            TypeBool => "bool".to_owned(),
            TypeInt | TypeFloat | TypeVector => spell(self.numeric(id)?).to_string(),
            TypeEvent => "event_t".to_owned(),
            TypeSampler => "uint".to_owned(),
            TypeImage => "global void *".to_owned(),
            TypeSampledImage => format!("struct {{ t{} m0; uint m1; }}", inst.first::<1>()?[0]),
            TypeOpaque => format!("struct t{id}"),
            TypeArray => {
                let [element, length] = inst.first()?;
                format!("struct t{id} {{ t{element} e[{}]; }}", self.value(length)?)
            }
            TypeStruct => {
                let members = (0..)
                    .zip(inst.operands)
                    .map(|(index, ty)| format!("t{ty} m{index}; "))
                    .collect::<std::string::String>();
                let packed =
                    self.decoration(id, Decoration::CPacked).map_or("", |_| "__attribute__((packed))");
                format!("struct t{id} {{ {members}}} {packed}")
            }
            TypePointer => self.pointer(id).map(|(space, pointee)| format!("{space} t{pointee} *"))?,
            TypeForwardPointer => {
                let [pointer] = inst.first()?;
                let (space, pointee) = self.pointer(pointer)?;
                return self.emit(inst, &format!("typedef {space} struct t{pointee} *t{pointer};"));
            }
            Variable => return self.variable(inst),
            TypeFunction | Capability | Extension | ExtInstImport | MemoryModel | EntryPoint
            | ExecutionMode | Source | SourceContinued | SourceExtension | String | Name | MemberName
            | ModuleProcessed | Decorate | DecorateId | MemberDecorate | DecorationGroup | GroupDecorate
            | GroupMemberDecorate | DecorateString | MemberDecorateString | Line | NoLine | Nop | ExtInst => {
                return Ok(());
            }
            _ => {
                let text = self.constant(inst)?;
                self.constants.insert(id, format!("({text})"));
                return Ok(());
            }
        };
        self.emit(inst, &format!("typedef {named} t{id};"))
    }

    /// The C type of a number, a truth or a vector of them.
    pub(super) fn numeric(&self, ty: Word) -> Translated<Numeric> {
        let (element, lanes) = match self.definition(ty)? {
            &Instruction {
                op: Op::TypeVector, operands: &[element, lanes @ (2 | 3 | 4 | 8 | 16)], ..
            } => (element, lanes),
            _ => (ty, 1),
        };
        let element = self.definition(element)?;
        let scalar = match (element.op, element.operands) {
            (Op::TypeBool, _) | (Op::TypeInt, [8, _]) => Scalar::UChar,
            (Op::TypeInt, [16, _]) => Scalar::UShort,
            (Op::TypeInt, [32, _]) => Scalar::UInt,
            (Op::TypeInt, [64, _]) => Scalar::ULong,
            (Op::TypeFloat, [16]) => Scalar::Half,
            (Op::TypeFloat, [32]) => Scalar::Float,
            (Op::TypeFloat, [64]) => Scalar::Double,
            _ => return Err(format!("%{ty} is not a scalar or vector type of OpenCL")),
        };
        Ok(Numeric { scalar, lanes: lanes as u8 })
    }

    /// A pointer type's address space and pointee.
    pub(super) fn pointer(&self, ty: Word) -> Translated<(&'static str, Word)> {
        let &Instruction { op: Op::TypePointer, operands: &[class, pointee], .. } = self.definition(ty)?
        else {
            return Err(format!("%{ty} is not a pointer type"));
        };
        Ok((address_space(class)?, pointee))
    }

    pub(super) fn image_type(&self, ty: Word) -> Translated<String> {
        let inst = self.definition(ty)?;
        let ([_, dimensions, depth, arrayed, multisampled, _, _], access) = inst.take()?;
        let shape = match (inst.op, Dim::from_u32(dimensions), arrayed) {
            _ if depth == 1 || multisampled != 0 => {
                return Err("depth and multisample images are not supported".to_owned());
            }
            (Op::TypeImage, Some(Dim::Dim1D), 0) => "1d",
            (Op::TypeImage, Some(Dim::Dim1D), _) => "1d_array",
            (Op::TypeImage, Some(Dim::DimBuffer), 0) => "1d_buffer",
            (Op::TypeImage, Some(Dim::Dim2D), 0) => "2d",
            (Op::TypeImage, Some(Dim::Dim2D), _) => "2d_array",
            (Op::TypeImage, Some(Dim::Dim3D), 0) => "3d",
            _ => return Err(format!("%{ty} is not an image type of OpenCL")),
        };
        let access = match access {
            [1] => "write_only",
            [2] => "read_write",
            _ => "read_only",
        };
        Ok(format!("{access} image{shape}_t"))
    }

    /// The bits of a scalar constant, or of what specializes it.
    pub(super) fn constant_bits(&self, id: Word) -> Translated<u64> {
        let inst = self.definition(id)?;
        let given =
            self.decoration(id, Decoration::SpecId).and_then(|id| self.specializations.get(id.first()?));
        Ok(*given.unwrap_or(&match (inst.op, inst.operands) {
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull, _) => 0,
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => 1,
            (Op::Constant | Op::SpecConstant, &[low]) => low.into(),
            (Op::Constant | Op::SpecConstant, &[low, high]) => u64::from(high) << 32 | u64::from(low),
            _ => return Err(format!("%{id} is not a scalar constant")),
        }))
    }

    fn constant(&self, inst: &Instruction) -> Translated<String> {
        let ty = inst.result_type;
        Ok(match inst.op {
            Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                (self.constant_bits(inst.result)? != 0).to_string()
            }
            Op::Constant | Op::SpecConstant => {
                let scalar = self.numeric(ty)?.scalar;
                let bits = format!("({}){}ul", same_size(scalar, false), self.constant_bits(inst.result)?);
                if scalar.ir_type().is_float() { format!("as_{scalar}({bits})") } else { bits }
            }
            Op::ConstantComposite | Op::SpecConstantComposite => self.composite(ty, inst.operands)?,
            Op::ConstantNull | Op::Undef => self.zero(ty)?,
            // OpenCL's sampler bits.
            Op::ConstantSampler => match inst.first()? {
                [addressing @ 0..=4, normalized @ 0..=1, linear @ 0..=1] => {
                    format!("{}u", addressing << 1 | normalized | 16 << linear)
                }
                _ => return Err("the sampler's mode is unknown".to_owned()),
            },
            Op::SpecConstantOp => {
                let ([opcode], operands) = inst.take()?;
                self.expression(&Instruction {
                    op: Op::from_u32(opcode).ok_or("the opcode is unknown")?,
                    operands,
                    ..*inst
                })?
            }
            _ => return Err(super::arithmetic::UNSUPPORTED.to_owned()),
        })
    }

    pub(super) fn composite(&self, ty: Word, parts: &[Word]) -> Translated<String> {
        let parts = self.values(parts)?;
        Ok(match self.definition(ty)?.op {
            Op::TypeVector => format!("(t{ty})({parts})"),
            Op::TypeArray => format!("(t{ty}){{ {{ {parts} }} }}"),
            _ => format!("(t{ty}){{ {parts} }}"),
        })
    }

    pub(super) fn zero(&self, ty: Word) -> Translated<String> {
        let is_aggregate = matches!(self.definition(ty)?.op, Op::TypeArray | Op::TypeStruct);
        Ok(format!("(t{ty}){}", if is_aggregate { "{}" } else { "0" }))
    }

    /// The declarator and initializer of an `OpVariable`'s storage.
    pub(super) fn storage(&self, inst: &Instruction) -> Translated<(String, Option<String>)> {
        let (space, pointee) = self.pointer(inst.result_type)?;
        let align =
            self.decoration(inst.result, Decoration::Alignment).and_then(<[Word]>::first).unwrap_or(&1);
        let initializer =
            inst.operands.get(1).filter(|_| space != "local").map(|&id| self.value(id)).transpose()?;
        Ok((format!("{space} t{pointee} s{} __attribute__((aligned({align})))", inst.result), initializer))
    }

    fn variable(&mut self, inst: &Instruction) -> Translated<()> {
        self.constants.insert(inst.result, format!("(&s{})", inst.result));
        if self.decoration(inst.result, Decoration::BuiltIn).is_some() {
            return Ok(());
        }
        let (declarator, initializer) = self.storage(inst)?;
        let initializer = initializer.map(|value| format!(" = {value}")).unwrap_or_default();
        self.emit(inst, &format!("{} {declarator}{initializer};", self.linkage(inst.result)))
    }

    /// If `id` is a built-in variable, a private one that a function declares in its place.
    pub(super) fn built_in_variable(&self, id: Word) -> Translated<Option<String>> {
        let Some(&[which]) = self.decoration(id, Decoration::BuiltIn) else { return Ok(None) };
        let (_, ty) = self.pointer(self.type_of(id)?)?;
        let function = match BuiltIn::from_u32(which).ok_or("the built-in variable is unknown")? {
            BuiltIn::NumWorkgroups => "num_groups",
            BuiltIn::WorkgroupSize => "local_size",
            BuiltIn::WorkgroupId => "group_id",
            BuiltIn::LocalInvocationId => "local_id",
            BuiltIn::GlobalInvocationId => "global_id",
            BuiltIn::LocalInvocationIndex => "local_linear_id",
            BuiltIn::WorkDim => "work_dim",
            BuiltIn::GlobalSize => "global_size",
            BuiltIn::EnqueuedWorkgroupSize => "enqueued_local_size",
            BuiltIn::GlobalOffset => "global_offset",
            BuiltIn::GlobalLinearId => "global_linear_id",
            BuiltIn::SubgroupSize => "sub_group_size",
            BuiltIn::SubgroupMaxSize => "max_sub_group_size",
            BuiltIn::NumSubgroups => "num_sub_groups",
            BuiltIn::NumEnqueuedSubgroups => "enqueued_num_sub_groups",
            BuiltIn::SubgroupId => "sub_group_id",
            BuiltIn::SubgroupLocalInvocationId => "sub_group_local_id",
            other => return Err(format!("the built-in variable {other:?} is not supported")),
        };
        Ok(Some(match self.numeric(ty)?.lanes {
            1 => format!("t{ty} s{id} = get_{function}();"),
            _ => format!("t{ty} s{id} = (t{ty})(get_{function}(0), get_{function}(1), get_{function}(2));"),
        }))
    }
}

pub fn address_space(class: Word) -> Translated<&'static str> {
    Ok(match StorageClass::from_u32(class) {
        Some(StorageClass::Function | StorageClass::Input) => "private",
        Some(StorageClass::Workgroup) => "local",
        Some(StorageClass::CrossWorkgroup) => "global",
        Some(StorageClass::UniformConstant) => "constant",
        Some(StorageClass::Generic) => "__generic",
        _ => return Err(format!("OpenCL has no storage class {class}")),
    })
}
