//! Declarations of variables, functions and type names.

use std::cell::Cell;

use clport_builtins::Caller;
use clport_ir::{FunctionId, GlobalId, Linkage, Space, Unroll};

use super::{Binding, Checker};
use crate::diagnostic::{Checked, Reported};
use crate::source::Loc;
use crate::symbol::{Symbol, sym};
use crate::tree::{Definition, Function, Global, Initializer, Local, Stmt};
use crate::types::{Kind, Type};
use crate::{constant, limits};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Storage {
    #[default]
    Automatic,
    Static,
    Extern,
    Typedef,
}

/// What `__attribute__` and the function specifiers say.
#[derive(Clone, Copy, Default)]
pub struct Attributes<'t> {
    pub align: Option<u64>,
    pub packed: bool,
    pub kernel: bool,
    pub inline: bool,
    pub noinline: bool,
    pub overloadable: bool,
    pub weak: bool,
    /// `__auto_type`: the type is the initializer's.
    pub deduced: bool,
    /// The name that the host and the linker know, where it differs.
    pub public_name: Option<Symbol>,
    pub required_group_size: Option<[u32; 3]>,
    /// As `CL_KERNEL_ATTRIBUTES` reports them.
    pub kernel_text: &'t str,
    /// From `ext_vector_type`.
    pub lanes: Option<u64>,
    /// From `vector_size`.
    pub vector_bytes: Option<u64>,
    pub unroll: Unroll,
}

/// One declarator with its specifiers. For a function, `ty` is the result.
#[derive(Clone, Copy)]
pub struct Declaration<'t> {
    /// Empty if there is none.
    pub name: Symbol,
    pub loc: Loc,
    pub ty: Type<'t>,
    pub storage: Storage,
    pub attributes: Attributes<'t>,
    pub params: Option<&'t [Declaration<'t>]>,
    /// The typedef or enum that the specifiers name, and how many pointers and arrays deep that type is.
    pub type_name: Option<(Symbol, u16)>,
}

impl Declaration<'_> {
    pub fn public_name(&self) -> Symbol {
        self.attributes.public_name.unwrap_or(self.name)
    }
}

/// A variable whose initializer is still to be read.
#[derive(Clone, Copy)]
pub enum Variable<'t> {
    Local(&'t Local<'t>),
    Global(GlobalId),
}

impl<'t> Checker<'_, '_, 't> {
    pub fn declare_typedef(&mut self, declaration: &Declaration<'t>) -> Checked<()> {
        let Declaration { name, loc, ty, attributes, .. } = *declaration;
        let ty = attributes.align.map_or(ty, |align| ty.aligned(align));
        match self.in_this_scope(name) {
            Some((Binding::Typedef(old), _)) if *old == ty && declaration.params.is_none() => Ok(()),
            _ if declaration.params.is_some() => {
                self.bind(name, Binding::FunctionTypedef(self.arena.alloc(*declaration)), loc)
            }
            _ => self.bind(name, Binding::Typedef(self.arena.alloc(ty)), loc),
        }
    }

    pub(super) fn new_local(&mut self, name: Symbol, ty: Type<'t>) -> &'t Local<'t> {
        let (index, ty) = (self.function.locals, Cell::new(ty.in_space(Space::Private)));
        self.function.locals += 1;
        self.arena.alloc(Local { index, name, ty, address_taken: Cell::new(false) })
    }

    /// Brings a variable into scope, and gives the type for its initializer.
    pub fn declare_variable(&mut self, declaration: &Declaration<'t>) -> Checked<(Variable<'t>, Type<'t>)> {
        let Declaration { name, loc, ty, storage, attributes, .. } = *declaration;
        let ty = attributes.align.map_or(ty, |align| ty.aligned(align.max(ty.align())));
        if attributes.kernel {
            return Err(self.error(loc, "only a function can be a kernel"));
        }
        if matches!(ty.kind, Kind::Void | Kind::Image(..)) {
            return Err(self.error(loc, format!("a variable cannot have type '{ty}'")));
        }
        let ty = ty.in_space(self.variable_space(declaration)?);
        if ty.space() == Space::Private {
            let local = self.new_local(name, ty);
            self.bind(name, Binding::Local(local, None), loc)?;
            return Ok((Variable::Local(local), ty));
        }
        let linkage = match storage {
            Storage::Static => Linkage::Internal,
            Storage::Automatic if self.block_depth() > 0 => Linkage::Internal,
            // Samplers and lenient tables stand in headers, which several units include.
            _ if attributes.weak
                || declaration.ty.qualifiers.space.is_none() && ty.space() == Space::Constant =>
            {
                Linkage::Weak
            }
            _ => Linkage::External,
        };
        let global =
            Global { name: declaration.public_name(), loc, ty, linkage, definition: Definition::Elsewhere };
        if self.block_depth() > 0 && storage != Storage::Extern {
            let id = self.program.globals.push(global);
            self.bind(name, Binding::Global(id), loc)?;
            return Ok((Variable::Global(id), ty));
        }
        let id = *self.linked_variables.entry(name).or_insert(self.program.globals.next_key());
        match self.program.globals.get_mut(id) {
            Some(earlier) => {
                let Some(ty) = composite(earlier.ty, ty) else {
                    let earlier = earlier.loc;
                    return Err(self.conflicting_type(name, loc, earlier));
                };
                earlier.ty = ty;
            }
            None => drop(self.program.globals.push(global)),
        }
        if !matches!(self.in_this_scope(name), Some((Binding::Global(bound), _)) if bound == id) {
            self.bind(name, Binding::Global(id), loc)?;
        }
        Ok((Variable::Global(id), self.program.globals[id].ty))
    }

    fn conflicting_type(&mut self, name: Symbol, loc: Loc, earlier: Loc) -> Reported {
        let message = format!("'{}' was declared with another type", self.spelling(name));
        self.cx.report.conflict(loc, message, earlier)
    }

    fn variable_space(&mut self, declaration: &Declaration<'t>) -> Checked<Space> {
        let Declaration { loc, ty, storage, .. } = *declaration;
        let in_block = self.block_depth() > 0;
        let automatic = in_block && storage == Storage::Automatic;
        let fault = match ty.qualifiers.space {
            Some(Space::Constant) => return Ok(Space::Constant),
            None | Some(Space::Private) if automatic => return Ok(Space::Private),
            Some(Space::Local) if self.cx.is_spirv => return Ok(Space::Local),
            Some(Space::Local) if in_block && storage != Storage::Extern => {
                if self.function.id.is_some_and(|id| self.program.functions[id].kernel.is_none()) {
                    self.warn(loc, "a __local variable belongs in a kernel function");
                } else if self.block_depth() > 1 {
                    self.warn(loc, "a __local variable belongs in the kernel's outermost block");
                }
                return Ok(Space::Local);
            }
            None if ty.kind == Kind::Sampler && ty.qualifiers.is_const => return Ok(Space::Constant),
            None | Some(Space::Global) if !automatic && self.cx.is_cl2() && ty.kind != Kind::Sampler => {
                return Ok(Space::Global);
            }
            None => {
                self.warn(
                    loc,
                    "a program-scope or static variable needs __constant, and is taken to have it",
                );
                return Ok(Space::Constant);
            }
            Some(Space::Global) if !automatic => {
                "a __global variable needs -cl-std=CL2.0 or CL3.0".to_owned()
            }
            Some(space) if automatic => format!("a variable in a function cannot be __{space}"),
            Some(space) => format!("a program-scope or static variable cannot be __{space}"),
        };
        Err(self.error(loc, fault))
    }

    /// Ends a variable's declaration. `ty` has the length that the initializer gave an array.
    pub fn define_variable(
        &mut self,
        declaration: &Declaration<'t>,
        variable: Variable<'t>,
        ty: Type<'t>,
        values: Option<Initializer<'t>>,
    ) -> Checked<Option<Stmt<'t>>> {
        let Declaration { name, loc, storage, .. } = *declaration;
        if storage == Storage::Extern && values.is_none() {
            return Ok(None);
        }
        if !ty.is_complete() {
            return Err(self.error(loc, format!("'{}' has the incomplete type '{ty}'", self.spelling(name))));
        }
        let local = match variable {
            Variable::Global(id) => return self.define_global(id, ty, values, loc).map(|()| None),
            Variable::Local(local) => local,
        };
        local.ty.set(ty);
        if let Some(&[(_, value)]) = values
            && ty.qualifiers.is_const
            && !ty.qualifiers.is_volatile
            && value.literal().is_some()
        {
            self.rebind(name, Binding::Local(local, Some(value)), loc);
        }
        Ok(values.map(|values| Stmt::Initialize(local, values, loc)))
    }

    fn define_global(
        &mut self,
        id: GlobalId,
        ty: Type<'t>,
        values: Option<Initializer<'t>>,
        loc: Loc,
    ) -> Checked<()> {
        let Global { name, loc: earlier, ref definition, .. } = self.program.globals[id];
        match (definition, values) {
            (Definition::Data(_), Some(_)) => return Err(self.defined_twice(name, loc, earlier)),
            (Definition::Data(_) | Definition::Zero, None) => return Ok(()),
            (Definition::Elsewhere, _) if ty.space() != Space::Local => self.static_bytes += ty.bytes(),
            _ => {}
        }
        if self.static_bytes > limits::STATIC_BYTES {
            let limit = format!("{} MiB", limits::STATIC_BYTES >> 20);
            return Err(self.cx.report.past_limit(loc, "the size of the program's variables", limit));
        }
        let definition = match values.map(|values| constant::data(values, &self.program)) {
            None => Definition::Zero,
            Some(_) if ty.space() == Space::Local => {
                return Err(self.error(loc, "a __local variable cannot have an initializer"));
            }
            Some(Ok(data)) => Definition::Data(data),
            Some(Err(value)) => {
                return Err(self
                    .error(value.loc, format!("a __{} variable needs a constant initializer", ty.space())));
            }
        };
        let global = &mut self.program.globals[id];
        (global.ty, global.definition, global.loc) = (ty, definition, loc);
        Ok(())
    }

    pub(super) fn defined_twice(&mut self, name: Symbol, loc: Loc, earlier: Loc) -> Reported {
        self.cx.report.conflict(loc, format!("'{}' is already defined", self.spelling(name)), earlier)
    }

    pub fn declare_function(
        &mut self,
        declaration: &Declaration<'t>,
        params: &[Declaration<'t>],
    ) -> Checked<FunctionId> {
        let Declaration { name, loc, ty, storage, attributes, .. } = *declaration;
        if matches!(ty.kind, Kind::Array(_) | Kind::Image(..)) {
            return Err(self.error(loc, "OpenCL C has no such function type"));
        }
        if !matches!(self.in_this_scope(name), Some((Binding::Function, _))) {
            self.bind(name, Binding::Function, loc)?;
        }
        let types = &*self.arena.alloc_slice_fill_iter(params.iter().map(|param| param.ty.unqualified()));
        let linkage = match storage {
            Storage::Static => Linkage::Internal,
            _ if attributes.weak || attributes.inline && !attributes.kernel => Linkage::Weak,
            _ => Linkage::External,
        };
        let (result, overloadable) = (ty.unqualified(), attributes.overloadable);
        let function = Function {
            name,
            loc,
            params: types,
            result,
            linkage,
            overloadable,
            noinline: false,
            kernel: None,
            body: None,
        };
        let id = match self.earlier_declaration(&function)? {
            Some(id) => id,
            None if self.overloads.get(&name).is_some_and(|all| all.len() == limits::OVERLOADS) => {
                return Err(self.cx.report.past_limit(loc, "the number of overloads", limits::OVERLOADS));
            }
            None => self.add_function(function),
        };
        let function = &mut self.program.functions[id];
        function.name = declaration.public_name();
        function.noinline |= attributes.noinline;
        if function.linkage == Linkage::External {
            function.linkage = linkage;
        }
        if attributes.kernel || function.kernel.is_some() {
            self.declare_kernel(id, declaration, params);
        }
        Ok(id)
    }

    fn earlier_declaration(&mut self, function: &Function<'t>) -> Checked<Option<FunctionId>> {
        for &id in self.overloads.get(&function.name).into_iter().flatten() {
            let earlier = &self.program.functions[id];
            let same_params = earlier.params == function.params;
            if same_params && earlier.result == function.result {
                return Ok(Some(id));
            }
            if same_params || !earlier.overloadable && !function.overloadable {
                return Err(self.conflicting_type(function.name, function.loc, earlier.loc));
            }
        }
        Ok(None)
    }

    fn add_function(&mut self, mut function: Function<'t>) -> FunctionId {
        let (name, loc) = (function.name, function.loc);
        if self.caller != Caller::Library && !function.overloadable && self.is_builtin(name) {
            self.warn(loc, format!("'{}' is also the name of a builtin", self.spelling(name)));
            function.overloadable = true;
        }
        let id = self.program.functions.push(function);
        self.overloads.entry(name).or_default().push(id);
        id
    }

    /// A parameter's type: an array is a pointer.
    pub fn parameter_type(&mut self, declaration: &Declaration<'t>) -> Checked<Type<'t>> {
        let Declaration { loc, mut ty, .. } = *declaration;
        match (ty.kind, ty.qualifiers.space) {
            _ if declaration.params.is_some() => {
                return Err(self.error(loc, "OpenCL C has no function pointers"));
            }
            (Kind::Array(array), _) => return self.declared_pointer(array.element.with(ty.qualifiers), loc),
            (Kind::Void, _) => return Err(self.error(loc, "a parameter cannot have type 'void'")),
            (Kind::Image(..), _) => self.require_support(ty, loc)?,
            (_, None | Some(Space::Private)) => {}
            (_, Some(space)) => {
                let name =
                    if declaration.name == sym::EMPTY { "it" } else { self.spelling(declaration.name) };
                let message = format!("a parameter cannot be __{space}; should {name} be a pointer?");
                return Err(self.error(loc, message));
            }
        }
        ty.qualifiers.space = None;
        Ok(ty)
    }
}

/// The type that two declarations of one variable agree on.
fn composite<'t>(a: Type<'t>, b: Type<'t>) -> Option<Type<'t>> {
    match (a.kind, b.kind) {
        _ if a.space() != b.space() => None,
        (Kind::Array(x), Kind::Array(y))
            if x.element == y.element && (x.length.is_none() || y.length.is_none()) =>
        {
            Some(if x.length.is_some() { a } else { b })
        }
        (x, y) => (x == y).then_some(if a.align() > b.align() { a } else { b }),
    }
}
