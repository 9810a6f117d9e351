//! Writes one function: its structure, and the flow of values through it.

use clport_ir::analysis::{Cfg, Loops};
use clport_ir::opt::{MAX_BLOCKS, MOST_COPIES_ASKED};
use clport_ir::{Block, Driver, Error, ExitKind, Function, FunctionId, InstData, Op, Type, Unroll, Value};
use cranelift_entity::SecondaryMap;
use rspirv::spirv::{FunctionControl, LoopControl, Op as Spv, SelectionControl, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Traits;
use super::interface::Interface;
use super::loop_results::loops_with_results;
use super::sections::{Sections, Stream};
use crate::Parameter;
use crate::structure::{Condition, Node, depth, structure};

/// Lavapipe silently ignores what lies past 80 levels, some of which are its own.
const DEEPEST_NESTING: u32 = 72;
/// SPIR-V's own limit.
const MOST_CASES: usize = 16_383;

pub type Words = SmallVec<[Word; 4]>;

pub struct BodyWriter<'w, 'a> {
    pub out: &'w mut Sections,
    /// `None` in a function that only computes.
    pub interface: Option<&'w mut Interface<'a>>,
    applied: &'w FxHashMap<FunctionId, (Word, Traits)>,
    pub function: &'w Function,
    loops: &'w Loops,
    pieces: &'w SecondaryMap<Block, Option<Block>>,
    pub variables: Stream,
    pub code: Stream,
    /// Each value's id, and the block that defines it.
    ids: SecondaryMap<Value, Option<(Word, Block)>>,
    /// The variables through which edges give block parameters their values.
    incoming: SecondaryMap<Value, Option<Word>>,
    /// The variables that keep values for code after their loop or piece.
    kept: SecondaryMap<Value, Option<Word>>,
    flags: FxHashMap<Block, Word>,
    /// The headers of the loops that get an exit which is never taken.
    false_exits: FxHashSet<Block>,
    /// The block whose code is being written.
    block: Block,
    /// Whether the current SPIR-V block still needs its terminator.
    is_open: bool,
    loop_merges: Vec<Word>,
}

/// Gives the function's id.
pub fn write<'a>(
    out: &mut Sections,
    interface: Option<&mut Interface<'a>>,
    applied: &FxHashMap<FunctionId, (Word, Traits)>,
    function: &Function,
) -> Result<Word, Error> {
    let cfg = Cfg::new(function);
    let past_limit =
        |fault| Err(Error::Limit(format!("error: `{}` {fault}, once its calls are inlined", function.name)));
    if cfg.order().len() > MAX_BLOCKS {
        return past_limit(format!("has more than {MAX_BLOCKS} basic blocks"));
    }
    if function.blocks.values().any(|block| block.exit.edges.len() > MOST_CASES + 1) {
        return past_limit(format!("has a switch of more than {MOST_CASES} cases"));
    }
    let loops = Loops::new(&cfg);
    let structure = structure(function, &cfg, &loops);
    if depth(&structure.body) > DEEPEST_NESTING {
        return past_limit(format!("nests loops and conditions more than {DEEPEST_NESTING} deep"));
    }
    let may_be_old_lavapipe =
        interface.as_ref().is_some_and(|interface| interface.variant.context.target.loop_cap);
    let false_exits =
        if may_be_old_lavapipe { loops_with_results(function, &cfg, &loops) } else { FxHashSet::default() };
    let mut writer = BodyWriter {
        out,
        interface,
        applied,
        function,
        loops: &loops,
        pieces: &structure.pieces,
        variables: Stream::default(),
        code: Stream::default(),
        ids: SecondaryMap::with_capacity(function.value_count()),
        incoming: SecondaryMap::new(),
        kept: SecondaryMap::new(),
        flags: FxHashMap::default(),
        false_exits,
        block: Function::ENTRY,
        is_open: true,
        loop_merges: Vec::new(),
    };
    let (id, head) = writer.head();
    writer.declare_variables(&cfg);
    for &block in &structure.flagged {
        let variable = writer.variable(Type::Bool);
        writer.flags.insert(block, variable);
    }
    writer.nodes(&structure.body)?;
    if writer.is_open {
        writer.leave(&[]);
    }
    writer.code.add(Spv::FunctionEnd, &[]);
    for part in [head, writer.variables, writer.code] {
        writer.out.functions.0.extend(part.0);
    }
    Ok(id)
}

pub fn declare_variable(out: &mut Sections, variables: &mut Stream, ty: Word, initial: Option<Word>) -> Word {
    let (pointer, id) = (out.pointer(StorageClass::Function, ty), out.id());
    variables.add_parts(Spv::Variable, &[pointer, id, StorageClass::Function as Word], initial.as_slice());
    id
}

impl BodyWriter<'_, '_> {
    /// Whether this is a kernel's own code, for `driver`.
    pub fn is_for(&self, driver: Driver) -> bool {
        self.interface.as_ref().is_some_and(|interface| interface.variant.context.target.driver == driver)
    }

    /// Several results travel as a struct.
    fn result_type(&mut self, types: impl Iterator<Item = Type>) -> Word {
        match types.map(|ty| self.out.scalar(ty)).collect::<Words>()[..] {
            [] => self.out.void(),
            [only] => only,
            ref members => self.out.shared(Spv::TypeStruct, None, members),
        }
    }

    fn head(&mut self) -> (Word, Stream) {
        let result = self.result_type(self.function.returns.iter().copied());
        let params: Words = self.function.params.iter().map(|&ty| self.out.scalar(ty)).collect();
        let (ty, id) =
            (self.out.shared(Spv::TypeFunction, None, &[&[result], &params[..]].concat()), self.out.id());
        self.out.name(id, &self.function.name);
        let mut head = Stream::default();
        head.add(Spv::Function, &[result, id, FunctionControl::NONE.bits(), ty]);
        for (&param, ty) in self.function.blocks[Function::ENTRY].params.iter().zip(params) {
            let id = self.out.id();
            head.add(Spv::FunctionParameter, &[ty, id]);
            self.define(param, id);
        }
        head.add(Spv::Label, &[self.out.id()]);
        (id, head)
    }

    fn variable(&mut self, ty: Type) -> Word {
        // The driver would drop the phi at a false exit, if nothing came that way.
        let initial = (!self.false_exits.is_empty()).then(|| self.out.constant(ty, 0));
        let ty = self.out.scalar(ty);
        declare_variable(self.out, &mut self.variables, ty, initial)
    }

    fn declare_variables(&mut self, cfg: &Cfg) {
        let function = self.function;
        let mut homes = SecondaryMap::<Value, Option<Block>>::with_capacity(function.value_count());
        for &block in cfg.order() {
            self.block = block;
            let data = &function.blocks[block];
            let insts = data.insts.iter().map(|&inst| &function.insts[inst]);
            for value in function.values_defined_in(block) {
                homes[value] = Some(block);
            }
            for &param in data.params.iter().filter(|_| block != Function::ENTRY) {
                self.incoming[param] = Some(self.variable(function.type_of(param)));
            }
            for value in insts.flat_map(|inst| inst.args.iter().copied()).chain(data.exit.values()) {
                let value = self.through_element(value);
                if self.kept[value].is_none() && homes[value].is_some_and(|home| self.is_out_of_reach(home)) {
                    self.kept[value] = Some(self.variable(function.type_of(value)));
                }
            }
        }
    }

    /// An element's pointer is made where it is used, so what lives on is its index.
    fn through_element(&self, value: Value) -> Value {
        self.function
            .producer(value)
            .filter(|inst| matches!(inst.op, Op::Element(_)))
            .map_or(value, |inst| inst.args[0])
    }

    fn is_out_of_reach(&self, home: Block) -> bool {
        let is_after_loop = |id| !self.loops.contains(id, self.block);
        home != self.block
            && (self.pieces[home] != self.pieces[self.block]
                || self.loops.innermost(home).is_some_and(is_after_loop))
    }

    /// Writes an instruction that has a result.
    pub fn emit(&mut self, op: Spv, ty: Word, operands: &[Word]) -> Word {
        let id = self.out.id();
        self.code.add_parts(op, &[ty, id], operands);
        id
    }

    pub fn emit_scalar(&mut self, op: Spv, ty: Type, operands: &[Word]) -> Word {
        let ty = self.out.scalar(ty);
        self.emit(op, ty, operands)
    }

    pub fn define(&mut self, value: Value, id: Word) {
        self.ids[value] = Some((id, self.block));
        if let Some(variable) = self.kept[value] {
            self.code.add(Spv::Store, &[variable, id]);
        }
    }

    /// Defines an instruction's results as the members of `composite`, or as itself if there is one.
    pub fn define_members(&mut self, inst: &InstData, composite: Word) {
        for (index, result) in (0..).zip(inst.results()) {
            let id = match inst.results().len() {
                1 => composite,
                _ => self.emit_scalar(
                    Spv::CompositeExtract,
                    self.function.type_of(result),
                    &[composite, index],
                ),
            };
            self.define(result, id);
        }
    }

    pub fn value(&mut self, value: Value) -> Word {
        let ty = self.function.type_of(value);
        if let Some(bits) = self.function.as_constant(value) {
            return self.out.constant(ty, bits);
        }
        let (id, home) = self.ids[value].expect("a definition is written before its uses");
        match self.kept[value] {
            Some(variable) if self.is_out_of_reach(home) => self.emit_scalar(Spv::Load, ty, &[variable]),
            _ => id,
        }
    }

    /// A value that the current instruction does not itself use, unless it is out of reach.
    pub fn reachable(&self, value: Value) -> Option<Word> {
        self.ids[value].filter(|&(_, home)| !self.is_out_of_reach(home)).map(|(id, _)| id)
    }

    pub fn values(&mut self, values: &[Value]) -> Words {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// A composite of type `ty`, or the only member.
    pub fn compose(&mut self, ty: Word, members: &[Word]) -> Word {
        if let &[only] = members { only } else { self.emit(Spv::CompositeConstruct, ty, members) }
    }

    fn close(&mut self, op: Spv, operands: &[Word]) {
        if std::mem::take(&mut self.is_open) {
            self.code.add(op, operands);
        }
    }

    fn open(&mut self, label: Word) {
        self.code.add(Spv::Label, &[label]);
        self.is_open = true;
    }

    /// Writes `nodes` under `label`, then a branch to `next`.
    fn arm(&mut self, label: Word, nodes: &[Node], next: Word) -> Result<(), Error> {
        self.open(label);
        self.nodes(nodes)?;
        self.close(Spv::Branch, &[next]);
        Ok(())
    }

    fn nodes(&mut self, nodes: &[Node]) -> Result<(), Error> {
        let function = self.function;
        for node in nodes {
            match *node {
                Node::Code(block) => self.code(block)?,
                Node::Pass(block, index) => {
                    self.block = block;
                    let edge = &function.blocks[block].exit.edges[index];
                    for (&param, &arg) in function.blocks[edge.target].params.iter().zip(&edge.args) {
                        let operands =
                            [self.incoming[param].expect("parameters have variables"), self.value(arg)];
                        self.code.add(Spv::Store, &operands);
                    }
                }
                Node::SetFlag(block, state) => {
                    if let Some(&variable) = self.flags.get(&block) {
                        self.code.add(Spv::Store, &[variable, self.out.constant(Type::Bool, state.into())]);
                    }
                }
                Node::If { ref condition, ref if_true, ref if_false } => {
                    let condition = self.condition(condition);
                    let [on_true, on_false, merge] = [(); 3].map(|()| self.out.id());
                    self.code.add(Spv::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
                    self.close(Spv::BranchConditional, &[condition, on_true, on_false]);
                    self.arm(on_true, if_true, merge)?;
                    self.arm(on_false, if_false, merge)?;
                    self.open(merge);
                }
                Node::Switch { block, ref arms } => self.switch(block, arms)?,
                Node::Loop { header, ref body } => self.repeat(header, body)?,
                Node::Break => {
                    self.close(Spv::Branch, &[*self.loop_merges.last().expect("a break is in a loop")])
                }
                Node::Return(block) => {
                    self.block = block;
                    let exit = &function.blocks[block].exit;
                    self.leave(if exit.kind == ExitKind::Return { &exit.args } else { &[] });
                }
            }
        }
        Ok(())
    }

    /// Returns `results`, or zeros if there are none to give.
    fn leave(&mut self, results: &[Value]) {
        if self.function.returns.is_empty() {
            return self.close(Spv::Return, &[]);
        }
        let ty = self.result_type(self.function.returns.iter().copied());
        let members = self.values(results);
        let result = if members.is_empty() {
            self.out.shared(Spv::ConstantNull, Some(ty), &[])
        } else {
            self.compose(ty, &members)
        };
        self.close(Spv::ReturnValue, &[result]);
    }

    fn condition(&mut self, condition: &Condition) -> Word {
        match *condition {
            Condition::Value(value, block) => {
                self.block = block;
                self.value(value)
            }
            Condition::AnyFlag(ref blocks) => {
                let flags: Words = blocks
                    .iter()
                    .map(|block| self.emit_scalar(Spv::Load, Type::Bool, &[self.flags[block]]))
                    .collect();
                flags[1..]
                    .iter()
                    .fold(flags[0], |any, &flag| self.emit_scalar(Spv::LogicalOr, Type::Bool, &[any, flag]))
            }
        }
    }

    fn switch(&mut self, block: Block, arms: &[(Vec<u64>, Vec<Node>)]) -> Result<(), Error> {
        self.block = block;
        let selector = self.function.blocks[block].exit.args[0];
        let labels: Vec<_> = arms.iter().map(|_| self.out.id()).collect();
        let mut operands = vec![self.value(selector), labels[labels.len() - 1]];
        let literal_words = self.function.type_of(selector).bits().div_ceil(32) as usize;
        for ((cases, _), &label) in arms.iter().zip(&labels) {
            for &case in cases {
                operands.extend(&[case as Word, (case >> 32) as Word][..literal_words]);
                operands.push(label);
            }
        }
        let merge = self.out.id();
        self.code.add(Spv::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        self.close(Spv::Switch, &operands);
        arms.iter().zip(labels).try_for_each(|((_, nodes), label)| self.arm(label, nodes, merge))?;
        self.open(merge);
        Ok(())
    }

    fn repeat(&mut self, block: Block, body: &[Node]) -> Result<(), Error> {
        let [header, first, latch, merge] = [(); 4].map(|()| self.out.id());
        self.close(Spv::Branch, &[header]);
        self.open(header);
        let control: &[Word] = match self.function.blocks[block].unroll {
            // What is still a loop was too long to unroll, or cannot be counted. Told to, Mesa would try at any length.
            Unroll::Unspecified | Unroll::Fully => &[LoopControl::NONE.bits()],
            Unroll::Never => &[LoopControl::DONT_UNROLL.bits()],
            Unroll::By(factor) => &[LoopControl::PARTIAL_COUNT.bits(), factor.min(MOST_COPIES_ASKED as u32)],
        };
        let always = self.false_exits.contains(&block).then(|| {
            let zeros = [self.parameter(Parameter::Zero, Type::I32), self.out.word(0)];
            self.emit_scalar(Spv::IEqual, Type::Bool, &zeros)
        });
        self.code.add_parts(Spv::LoopMerge, &[merge, latch], control);
        match always {
            Some(always) => self.close(Spv::BranchConditional, &[always, first, merge]),
            None => self.close(Spv::Branch, &[first]),
        }
        self.loop_merges.push(merge);
        self.arm(first, body, latch)?;
        self.loop_merges.pop();
        self.arm(latch, &[], header)?;
        self.open(merge);
        Ok(())
    }

    fn code(&mut self, block: Block) -> Result<(), Error> {
        self.block = block;
        let function = self.function;
        for &param in &function.blocks[block].params {
            if let Some(variable) = self.incoming[param] {
                let id = self.emit_scalar(Spv::Load, function.type_of(param), &[variable]);
                self.define(param, id);
            }
        }
        let mut insts = function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]).peekable();
        while let Some(inst) = insts.next() {
            match insts.next_if(|next| self.is_half_pair(inst, next)) {
                Some(next) => self.half_pair(inst, next),
                None => self.instruction(inst)?,
            }
        }
        Ok(())
    }

    fn instruction(&mut self, inst: &InstData) -> Result<(), Error> {
        match inst.op {
            Op::Element(_) => {}
            Op::Load(_) | Op::Store(_) | Op::Atomic(..) => self.access(inst),
            Op::Barrier(_) | Op::Fence(_) => self.synchronize(inst),
            Op::SubGroup(op) => self.sub_group(op, inst),
            Op::Input { .. } => self.input(inst),
            Op::Image(op) => self.image(op, inst)?,
            Op::Apply(id) => {
                let ty = self.result_type(inst.results().map(|result| self.function.type_of(result)));
                let mut operands = self.values(&inst.args);
                operands.insert(0, self.applied[&id].0);
                let results = self.emit(Spv::FunctionCall, ty, &operands);
                self.define_members(inst, results);
            }
            _ => {
                let id = self
                    .arithmetic(inst)
                    .ok_or_else(|| Error::Bug(format!("`{}` reached the SPIR-V writer", inst.op)))?;
                self.define(inst.result(), id);
            }
        }
        Ok(())
    }
}
