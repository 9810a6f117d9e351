//! Joins translation units into a program, and finds the errors that need the whole of it.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::{Error, FunctionId, GlobalId, Kernel, Linkage, Location, Module, Object, Op};

/// The optimizer follows calls by recursion.
const DEEPEST_CALLS: u32 = 4096;

/// Links one or more modules.
///
/// In the result, everything that a kernel can reach is defined and no kernel can recurse.
pub fn link(modules: impl IntoIterator<Item = Module>) -> Result<Module, Error> {
    let mut program = Module::default();
    for module in modules {
        append(&mut program, module);
    }
    let mut errors = Vec::new();
    let functions =
        program.functions.iter().map(|(id, f)| (id, &*f.name, f.linkage, f.is_defined(), f.location));
    let functions = choose_definitions(&program, functions, &mut errors);
    let globals =
        program.globals.iter().map(|(id, g)| (id, &*g.name, g.linkage, g.initializer.is_some(), g.location));
    let globals = choose_definitions(&program, globals, &mut errors);
    for (declared, &defined) in program.functions.values().zip(&functions) {
        let defined = &program.functions[defined];
        if (&declared.params, &declared.returns) != (&defined.params, &defined.returns) {
            let (here, there) = (program.place(declared.location), program.place(defined.location));
            errors
                .push(format!("{here}: error: `{}` is defined with another type at {there}", declared.name));
        }
    }
    renumber(&mut program, |id| functions[id.as_u32() as usize], |id| globals[id.as_u32() as usize], 0);
    let mut names = rustc_hash::FxHashSet::default();
    program.kernels.retain(|kernel| names.insert(kernel.signature.name.clone()));
    check_reachable(&program, &mut errors);
    if errors.is_empty() { Ok(program) } else { Err(Error::Invalid(errors.join("\n"))) }
}

fn append(program: &mut Module, mut module: Module) {
    let (functions, globals) = (program.functions.len() as u32, program.globals.len() as u32);
    renumber(
        &mut module,
        |id| FunctionId::from_u32(id.as_u32() + functions),
        |id| GlobalId::from_u32(id.as_u32() + globals),
        program.files.len() as u16,
    );
    for (_, function) in module.functions {
        program.functions.push(function);
    }
    for (_, global) in module.globals {
        program.globals.push(global);
    }
    program.unoptimized |= module.unoptimized;
    program.kernels.append(&mut module.kernels);
    program.files.append(&mut module.files);
}

fn renumber(
    module: &mut Module,
    function_id: impl Fn(FunctionId) -> FunctionId,
    global_id: impl Fn(GlobalId) -> GlobalId,
    earlier_files: u16,
) {
    let move_file = |location: &mut Location| location.file = location.file.saturating_add(earlier_files);
    for function in module.functions.values_mut() {
        move_file(&mut function.location);
        for inst in function.insts.values_mut() {
            move_file(&mut inst.location);
            match &mut inst.op {
                Op::Call(id) => *id = function_id(*id),
                Op::Address(Object::Global(id)) => *id = global_id(*id),
                _ => {}
            }
        }
    }
    for global in module.globals.values_mut() {
        move_file(&mut global.location);
        for pointer in global.initializer.iter_mut().flat_map(|initializer| &mut initializer.pointers) {
            pointer.target = global_id(pointer.target);
        }
    }
    for Kernel { function, .. } in &mut module.kernels {
        *function = function_id(*function);
    }
}

/// For each symbol (handle, name, linkage, whether it is defined, place), the one that it means.
fn choose_definitions<'a, Id: Copy>(
    program: &Module,
    symbols: impl Iterator<Item = (Id, &'a str, Linkage, bool, Location)>,
    errors: &mut Vec<String>,
) -> Vec<Id> {
    let symbols: Vec<_> = symbols.collect();
    let mut chosen = FxHashMap::default();
    for &(id, name, linkage, defined, location) in &symbols {
        if !defined || linkage == Linkage::Internal {
            continue;
        }
        match (chosen.get(name), linkage) {
            (Some(&(_, Linkage::External, first)), Linkage::External) => {
                let (here, there) = (program.place(location), program.place(first));
                errors.push(format!("{here}: error: `{name}` is already defined at {there}"));
            }
            (Some(_), Linkage::Weak) => {}
            _ => drop(chosen.insert(name, (id, linkage, location))),
        }
    }
    let meaning = |&(id, name, linkage, ..): &(Id, &str, _, _, _)| match chosen.get(name) {
        Some(definition) if linkage != Linkage::Internal => definition.0,
        _ => id,
    };
    symbols.iter().map(meaning).collect()
}

fn check_reachable(program: &Module, errors: &mut Vec<String>) {
    #[derive(Clone, Copy, Default, PartialEq)]
    enum Visit {
        #[default]
        Unseen,
        Open,
        Done,
    }
    let mut visits = SecondaryMap::<FunctionId, Visit>::new();
    let mut used_globals = Vec::new();
    let mut heights = SecondaryMap::<FunctionId, u32>::new();
    for kernel in &program.kernels {
        if visits[kernel.function] == Visit::Done {
            continue;
        }
        visits[kernel.function] = Visit::Open;
        let mut stack = vec![(kernel.function, program.functions[kernel.function].instructions())];
        while let Some((caller, rest)) = stack.last_mut() {
            let Some(inst) = rest.next() else {
                let function = &program.functions[*caller];
                let callees = function
                    .instructions()
                    .filter_map(|inst| if let Op::Call(id) = inst.op { Some(id) } else { None });
                heights[*caller] = 1 + callees.map(|id| heights[id]).max().unwrap_or(0);
                if heights[*caller] == DEEPEST_CALLS + 1 {
                    let place = program.place(function.location);
                    errors.push(format!(
                        "{place}: error: calls nest more than {DEEPEST_CALLS} deep from `{}`",
                        function.name
                    ));
                }
                visits[*caller] = Visit::Done;
                stack.pop();
                continue;
            };
            let id = match inst.op {
                Op::Call(id) => id,
                Op::Address(Object::Global(id)) => {
                    used_globals.push((id, inst.location));
                    continue;
                }
                _ => continue,
            };
            let callee = &program.functions[id];
            let mut report = |fault| {
                errors.push(format!("{}: error: `{}` {fault}", program.place(inst.location), callee.name));
            };
            match visits[id] {
                Visit::Done => {}
                Visit::Open => report("is called recursively, which OpenCL C forbids"),
                Visit::Unseen => {
                    if !callee.is_defined() {
                        report("is called but never defined");
                    }
                    visits[id] = Visit::Open;
                    stack.push((id, callee.instructions()));
                }
            }
        }
    }
    let mut seen = SecondaryMap::<GlobalId, bool>::new();
    while let Some((id, location)) = used_globals.pop() {
        if std::mem::replace(&mut seen[id], true) {
            continue;
        }
        let global = &program.globals[id];
        match &global.initializer {
            Some(initializer) => {
                used_globals.extend(initializer.pointers.iter().map(|p| (p.target, global.location)))
            }
            None => {
                errors.push(format!(
                    "{}: error: `{}` is used but never defined",
                    program.place(location),
                    global.name
                ));
            }
        }
    }
}
