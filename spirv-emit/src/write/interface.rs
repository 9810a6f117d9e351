//! The variables through which one entry point reaches its memory and inputs, and the layout that describes them.

use clport_ir::{Driver, Function, Type};
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::sections::Sections;
use crate::memory::{Array, Shape, Storage};
use crate::variant::Variant;
use crate::{Binding, Descriptor, KernelLayout, Parameter, ParameterBlock, ParameterField, Resource};

/// A variable, and how its elements are reached.
#[derive(Clone, Copy)]
pub struct ArrayVariable {
    pub id: Word,
    pub class: StorageClass,
    /// The array is the first member of a block.
    pub in_block: bool,
}

pub struct Interface<'a> {
    pub variant: &'a Variant<'a>,
    pub layout: KernelLayout,
    /// The module-scope variables, for the entry point to list.
    pub variables: Vec<Word>,
    arrays: FxHashMap<u32, ArrayVariable>,
    built_ins: FxHashMap<BuiltIn, Word>,
    /// The variable and member that hold each parameter.
    pub fields: FxHashMap<(Parameter, Type), (StorageClass, Word, u32)>,
    /// Image and sampler variables, by their resource and type.
    handles: FxHashMap<(Resource, Word), Word>,
}

impl<'a> Interface<'a> {
    /// Declares the parameters that `functions` read.
    pub fn new(out: &mut Sections, variant: &'a Variant<'a>, functions: &[&Function]) -> Self {
        let memory = &variant.memory;
        let mut layout = KernelLayout {
            parameter_buffer: memory.indexed_arguments.clone(),
            argument_usage: memory.argument_usage.clone(),
            local_pool: memory.local_pool,
            ..KernelLayout::default()
        };
        for region in &memory.regions {
            match region.storage {
                Storage::Private { bytes } => layout.private_bytes += bytes,
                Storage::Local { bytes } | Storage::OverlaidLocal { bytes } => layout.local_bytes += bytes,
                Storage::Interleaved { bytes, group_items, .. } => layout.local_bytes += bytes * group_items,
                Storage::Buffer(_) | Storage::Uniform(_) | Storage::Pool => {}
            }
        }
        let mut interface = Self {
            variant,
            layout,
            variables: Vec::new(),
            arrays: FxHashMap::default(),
            built_ins: FxHashMap::default(),
            fields: FxHashMap::default(),
            handles: FxHashMap::default(),
        };
        interface.declare_parameters(out, functions);
        interface
    }

    fn declare_parameters(&mut self, out: &mut Sections, functions: &[&Function]) {
        let mut parameters = Vec::new();
        for inst in functions.iter().flat_map(|function| function.instructions()) {
            let parameter = self.variant.inputs.of(inst.op).and_then(|input| input.parameter());
            parameters.extend(parameter.filter(|parameter| !parameters.contains(parameter)));
        }
        let mut room = self.variant.context.target.push_constant_bytes;
        let (pushed, spilled) = parameters
            .into_iter()
            .partition(|(_, ty)| room.checked_sub(ty.bytes()).inspect(|&left| room = left).is_some());
        self.layout.push_constants =
            self.declare_block(out, StorageClass::PushConstant, ParameterBlock::default(), pushed);
        let indexed = std::mem::take(&mut self.layout.parameter_buffer);
        self.layout.parameter_buffer = self.declare_block(out, StorageClass::StorageBuffer, indexed, spilled);
    }

    fn declare_block(
        &mut self,
        out: &mut Sections,
        class: StorageClass,
        mut block: ParameterBlock,
        mut parameters: Vec<(Parameter, Type)>,
    ) -> ParameterBlock {
        if parameters.is_empty() {
            return block;
        }
        parameters.sort_by_key(|(_, ty)| std::cmp::Reverse(ty.bytes()));
        let members: Vec<_> = parameters.iter().map(|&(_, ty)| out.scalar(ty)).collect();
        let structure = out.declare(Op::TypeStruct, None, &members);
        out.decorate(structure, Decoration::Block, &[]);
        let variable = self.declare_variable(out, class, structure);
        if class == StorageClass::StorageBuffer {
            out.decorate(variable, Decoration::NonWritable, &[]);
            self.bind(
                out,
                variable,
                Binding {
                    resource: Resource::Parameters,
                    descriptor: Descriptor::StorageBuffer,
                    written: false,
                },
            );
        }
        for (member, (parameter, ty)) in (0..).zip(parameters) {
            out.decorate_member(structure, member, Decoration::Offset, &[block.bytes]);
            block.fields.push(ParameterField { offset: block.bytes, bytes: ty.bytes(), parameter });
            block.bytes += ty.bytes();
            self.fields.insert((parameter, ty), (class, variable, member));
        }
        block
    }

    fn declare_variable(&mut self, out: &mut Sections, class: StorageClass, ty: Word) -> Word {
        let pointer = out.pointer(class, ty);
        let id = out.declare(Op::Variable, Some(pointer), &[class as Word]);
        self.variables.push(id);
        id
    }

    fn bind(&mut self, out: &mut Sections, variable: Word, binding: Binding) {
        let bindings = &mut self.layout.bindings;
        let number = bindings
            .iter()
            .position(|known| (known.resource, known.descriptor) == (binding.resource, binding.descriptor))
            .unwrap_or_else(|| {
                bindings.push(binding);
                bindings.len() - 1
            });
        out.decorate(variable, Decoration::DescriptorSet, &[0]);
        out.decorate(variable, Decoration::Binding, &[number as Word]);
    }

    pub fn built_in(&mut self, out: &mut Sections, built_in: BuiltIn) -> Word {
        if let Some(&id) = self.built_ins.get(&built_in) {
            return id;
        }
        let has_dimensions = has_dimensions(built_in);
        if !has_dimensions && built_in != BuiltIn::LocalInvocationIndex {
            out.require(Capability::GroupNonUniform);
        }
        let ty = out.shape(Shape { ty: Type::I32, lanes: if has_dimensions { 3 } else { 1 } });
        let id = self.declare_variable(out, StorageClass::Input, ty);
        out.decorate(id, Decoration::BuiltIn, &[built_in as Word]);
        self.built_ins.insert(built_in, id);
        id
    }

    /// An image or sampler variable of type `ty`.
    pub fn handle(
        &mut self,
        out: &mut Sections,
        binding: Binding,
        ty: Word,
        decorations: &[Decoration],
    ) -> Word {
        if let Some(&id) = self.handles.get(&(binding.resource, ty)) {
            return id;
        }
        let id = self.declare_variable(out, StorageClass::UniformConstant, ty);
        decorations.iter().for_each(|&decoration| out.decorate(id, decoration, &[]));
        self.bind(out, id, binding);
        self.handles.insert((binding.resource, ty), id);
        id
    }

    /// `declare_private` makes a function variable of the given type.
    pub fn array(
        &mut self,
        out: &mut Sections,
        number: u32,
        declare_private: impl FnOnce(&mut Sections, Word) -> Word,
    ) -> ArrayVariable {
        if let Some(&variable) = self.arrays.get(&number) {
            return variable;
        }
        let Array { region, element } = self.variant.memory.arrays[number as usize];
        let region = &self.variant.memory.regions[region];
        let element_type = out.shape(element);
        let length = |out: &mut Sections, bytes: u32| out.word(bytes.div_ceil(element.bytes()).max(1));
        let overlaid = |out: &mut Sections, bytes| {
            out.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
            require_narrow_access(out, element.ty, StorageClass::Workgroup);
            let operands = [element_type, length(out, bytes)];
            let array = out.declare(Op::TypeArray, None, &operands);
            (StorageClass::Workgroup, true, block_of(out, array, element))
        };
        let (class, in_block, ty) = match region.storage {
            Storage::Buffer(_) => {
                require_narrow_access(out, element.ty, StorageClass::StorageBuffer);
                let array = out.declare(Op::TypeRuntimeArray, None, &[element_type]);
                (StorageClass::StorageBuffer, true, block_of(out, array, element))
            }
            Storage::Uniform(_) => {
                let operands = [element_type, length(out, self.variant.context.target.uniform_buffer_bytes)];
                let array = out.declare(Op::TypeArray, None, &operands);
                (StorageClass::Uniform, true, block_of(out, array, element))
            }
            Storage::OverlaidLocal { bytes } => overlaid(out, bytes),
            Storage::Interleaved { bytes, group_items, overlaid_at: Some(start) } => {
                overlaid(out, start + bytes * group_items)
            }
            Storage::Private { bytes } => {
                let bytes = declared_private_bytes(self.variant.context.target.driver, bytes, element);
                let operands = [element_type, length(out, bytes)];
                (StorageClass::Function, false, out.shared(Op::TypeArray, None, &operands))
            }
            Storage::Local { bytes } => {
                let operands = [element_type, length(out, bytes)];
                (StorageClass::Workgroup, false, out.shared(Op::TypeArray, None, &operands))
            }
            Storage::Interleaved { bytes, group_items, overlaid_at: None } => {
                let operands = [element_type, length(out, bytes * group_items)];
                (StorageClass::Workgroup, false, out.shared(Op::TypeArray, None, &operands))
            }
            Storage::Pool => {
                let (word, operands) =
                    (out.scalar(Type::I32), [Op::UDiv as Word, out.pool_bytes(), out.word(element.bytes())]);
                let length = out.shared(Op::SpecConstantOp, Some(word), &operands);
                (StorageClass::Workgroup, false, out.shared(Op::TypeArray, None, &[element_type, length]))
            }
        };
        let id = if class == StorageClass::Function {
            declare_private(out, ty)
        } else {
            self.declare_variable(out, class, ty)
        };
        out.name(id, &region.name);
        if let Storage::Buffer(resource) = region.storage {
            let aliasing = if region.aliased { Decoration::Aliased } else { Decoration::Restrict };
            let wanted = [
                (true, aliasing),
                (region.read_only, Decoration::NonWritable),
                (region.coherent, Decoration::Coherent),
            ];
            wanted
                .into_iter()
                .filter(|pair| pair.0)
                .for_each(|(_, decoration)| out.decorate(id, decoration, &[]));
            self.bind(
                out,
                id,
                Binding { resource, descriptor: Descriptor::StorageBuffer, written: region.usage.written },
            );
        } else if let Storage::Uniform(resource) = region.storage {
            self.bind(out, id, Binding { resource, descriptor: Descriptor::UniformBuffer, written: false });
        } else if in_block && region.aliased {
            out.decorate(id, Decoration::Aliased, &[]);
        }
        *self.arrays.entry(number).or_insert(ArrayVariable { id, class, in_block })
    }
}

pub fn has_dimensions(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::GlobalInvocationId | BuiltIn::LocalInvocationId | BuiltIn::WorkgroupId)
}

/// RADV keeps an array of up to 256 bytes in registers, and makes each access a tree with a branch for every element.
/// A long one is declared larger than that, and so goes to scratch memory.
fn declared_private_bytes(driver: Driver, bytes: u32, element: Shape) -> u32 {
    const MOST_IN_REGISTERS: u32 = 256;
    const MOST_BRANCHES: u32 = 32;
    let is_long = driver == Driver::Radv && bytes / element.bytes() > MOST_BRANCHES;
    if is_long { bytes.max(MOST_IN_REGISTERS + element.bytes()) } else { bytes }
}

fn block_of(out: &mut Sections, array: Word, element: Shape) -> Word {
    out.decorate(array, Decoration::ArrayStride, &[element.bytes()]);
    let block = out.declare(Op::TypeStruct, None, &[array]);
    out.decorate(block, Decoration::Block, &[]);
    out.decorate_member(block, 0, Decoration::Offset, &[0]);
    block
}

/// Memory with an explicit layout needs a capability for elements narrower than a word.
pub fn require_narrow_access(out: &mut Sections, ty: Type, class: StorageClass) {
    out.require(match (ty, class) {
        (Type::I8, StorageClass::Workgroup) => Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
        (Type::I16, StorageClass::Workgroup) => Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
        (Type::I8, _) => Capability::StorageBuffer8BitAccess,
        (Type::I16, _) => Capability::StorageBuffer16BitAccess,
        _ => return,
    });
}
