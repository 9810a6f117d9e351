//! Turns a checked program, and the library routines that it calls, into an IR module.

mod call;
mod expression;
mod library;
mod memory;
mod statement;

use clport_builtins::Routine;
use clport_ir::{
    self as ir, Block, Builder, FloatRules, FunctionId, GlobalId, Linkage, Location, Module, Value, Values,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::diagnostic::Checked;
use crate::source::Loc;
use crate::symbol::Symbol;
use crate::tree::{Body, Definition, Function, Label, Program, Stmt};
use crate::types::{Kind, Type};
use crate::{Unit, limits};

/// The module, as the program and the routines all add to it.
#[derive(Default)]
struct Output {
    module: Module,
    routines: FxHashMap<Routine, FunctionId>,
    routines_to_define: Vec<(Routine, FunctionId)>,
    divisions: FxHashMap<ir::Scalar, clport_builtins::Callee>,
    /// Those of the functions that are finished.
    instructions: usize,
    /// The function in which they passed the limit.
    too_large: Option<Loc>,
}

/// One checked program on its way into the module. Functions and variables get there only when something uses them.
struct UnitLowering<'a, 'c, 't> {
    output: &'a mut Output,
    cx: &'a Context<'c>,
    program: &'a Program<'t>,
    is_library: bool,
    functions: SecondaryMap<FunctionId, Option<FunctionId>>,
    globals: SecondaryMap<GlobalId, Option<GlobalId>>,
    functions_to_define: Vec<(FunctionId, FunctionId)>,
    globals_to_define: Vec<(GlobalId, GlobalId)>,
    files: FxHashMap<Symbol, u16>,
}

/// One function's body on its way into IR.
struct Lowering<'u, 'a, 'c, 't> {
    unit: &'u mut UnitLowering<'a, 'c, 't>,
    ir: Builder,
    locals: Vec<Option<memory::Home>>,
    labels: SecondaryMap<Label, Option<Block>>,
    /// Where an aggregate result goes.
    result_address: Option<Value>,
    /// For each update in progress, its target's previous value and its operand.
    updates: Vec<(Values, Values)>,
}

pub fn run(program: &Program, cx: &mut Context, unit: Unit) -> Checked<Module> {
    let mut output = Output::default();
    let mut lowering = UnitLowering::new(&mut output, cx, program, false);
    for (id, function) in program.functions.iter().filter(|(_, function)| function.body.is_some()) {
        if let Some(signature) = function.kernel.clone() {
            let function = lowering.function(id);
            lowering.output.module.kernels.push(ir::Kernel { function, signature });
        } else if unit == Unit::Object && function.linkage != Linkage::Internal {
            lowering.function(id);
        }
    }
    for (id, global) in &program.globals {
        if unit == Unit::Object && global.linkage != Linkage::Internal {
            lowering.global(id);
        }
    }
    lowering.define_all();
    if let Some(loc) = output.too_large {
        return Err(cx.report.past_limit(
            loc,
            "the number of operations in the program",
            limits::INSTRUCTIONS,
        ));
    }
    while let Some((routine, id)) = output.routines_to_define.pop() {
        library::define(routine, id, &mut output).map_err(|fault| {
            let name = routine.name();
            cx.report
                .fatal(Loc::default(), format!("internal compiler error in the builtin '{name}':\n{fault}"))
        })?;
    }
    Ok(output.module)
}

impl Lowering<'_, '_, '_, '_> {
    /// Once this holds the module is lost, and what can multiply instructions makes none.
    fn is_past_limit(&self) -> bool {
        !self.unit.is_library
            && self.unit.output.instructions + self.ir.function().insts.len() > limits::INSTRUCTIONS
    }
}

/// The IR types of a value's lanes.
fn lane_types(ty: Type) -> impl Iterator<Item = ir::Type> {
    std::iter::repeat_n(ty.lane_type(), if ty.kind == Kind::Void { 0 } else { ty.lanes().into() })
}

impl<'a, 'c, 't> UnitLowering<'a, 'c, 't> {
    fn new(output: &'a mut Output, cx: &'a Context<'c>, program: &'a Program<'t>, is_library: bool) -> Self {
        let (functions, globals, functions_to_define, globals_to_define, files) = Default::default();
        Self {
            output,
            cx,
            program,
            is_library,
            functions,
            globals,
            functions_to_define,
            globals_to_define,
            files,
        }
    }

    fn location(&mut self, loc: Loc) -> Location {
        if self.is_library {
            return Location::default();
        }
        let line = self.cx.sources.line(self.cx.sources.outermost(loc));
        let names = &mut self.output.module.files;
        let file = *self.files.entry(line.file).or_insert_with(|| {
            names.push(self.cx.names[line.file].to_owned());
            u16::try_from(names.len() - 1).unwrap_or(u16::MAX)
        });
        Location { line: line.number, column: u16::try_from(line.column).unwrap_or(u16::MAX), file }
    }

    fn function(&mut self, id: FunctionId) -> FunctionId {
        *self.functions[id].get_or_insert_with(|| {
            let lowered = self.output.module.functions.push(ir::Function::default());
            self.functions_to_define.push((id, lowered));
            lowered
        })
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        if let Some(lowered) = self.globals[id] {
            return lowered;
        }
        let global = &self.program.globals[id];
        let location = self.location(global.loc);
        let lowered = self.output.module.globals.push(ir::Global {
            name: self.cx.names[global.name].to_owned(),
            space: global.ty.space(),
            bytes: global.ty.bytes() as u32,
            align: global.ty.align() as u32,
            linkage: global.linkage,
            location,
            initializer: None,
        });
        self.globals[id] = Some(lowered);
        self.globals_to_define.push((id, lowered));
        lowered
    }

    /// `data`, with its pointers naming the module's variables.
    fn relocated(&mut self, mut data: ir::Initializer) -> ir::Initializer {
        for pointer in &mut data.pointers {
            pointer.target = self.global(pointer.target);
        }
        data
    }

    fn define_all(&mut self) {
        while let Some((id, lowered)) = self.functions_to_define.pop() {
            let function = self.define_function(&self.program.functions[id]);
            self.output.instructions += function.insts.len();
            if self.output.instructions > limits::INSTRUCTIONS && !self.is_library {
                self.output.too_large = Some(self.program.functions[id].loc);
                return;
            }
            self.output.module.functions[lowered] = function;
        }
        while let Some((id, lowered)) = self.globals_to_define.pop() {
            self.output.module.globals[lowered].initializer = match &self.program.globals[id].definition {
                Definition::Elsewhere => None,
                Definition::Zero => Some(ir::Initializer::default()),
                Definition::Data(data) => Some(self.relocated(data.clone())),
            };
        }
    }

    fn define_function(&mut self, function: &Function<'t>) -> ir::Function {
        let mut name = self.cx.names[function.name].to_owned();
        if function.overloadable && function.kernel.is_none() {
            name +=
                &format!("({})", function.params.iter().map(Type::to_string).collect::<Vec<_>>().join(", "));
        }
        let by_address = function.result.is_aggregate();
        let params = by_address.then_some(function.result).into_iter().chain(function.params.iter().copied());
        let returns = lane_types(function.result).filter(|_| !by_address).collect();
        let mut declaration = ir::Function::new(name, params.flat_map(lane_types).collect(), returns);
        declaration.location = self.location(function.loc);
        if !self.is_library {
            declaration.linkage = function.linkage;
        }
        if function.noinline {
            declaration.inlining = ir::Inlining::Avoid;
        }
        match &function.body {
            Some(body) => self.define_body(declaration, body, by_address),
            None => declaration,
        }
    }

    fn define_body(&mut self, declaration: ir::Function, body: &Body<'t>, by_address: bool) -> ir::Function {
        let mut ir = Builder::new(declaration);
        ir.location = ir.function().location;
        let mut params = ir.params().into_iter();
        let result_address = if by_address { params.next() } else { None };
        let locals = vec![None; body.locals as usize];
        let mut lowering = Lowering {
            unit: self,
            ir,
            locals,
            labels: SecondaryMap::new(),
            result_address,
            updates: Vec::new(),
        };
        for param in body.params {
            let lanes: Values = params.by_ref().take(param.ty.get().lanes().into()).collect();
            lowering.receive(param, &lanes);
        }
        lowering.statement(&body.statement);
        lowering.statement(&Stmt::Return(None));
        lowering.ir.finish()
    }

    fn float_rules(&self, contract: bool) -> FloatRules {
        match (contract && !self.is_library, self.cx.options.unsafe_math) {
            (false, _) => FloatRules::Strict,
            (true, false) => FloatRules::Contract,
            (true, true) => FloatRules::Fast,
        }
    }
}
