//! Kernel SPIR-V as a source: signatures, constants and damaged modules.

use clport_ir::ArgumentKind;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{self, Decoration, StorageClass};

use crate::{clean, compile};

/// A kernel whose name is no identifier, which stores specialization constant 3 through its argument.
/// Its built-in variable is in the storage class that older producers chose.
fn module(addressing: spirv::AddressingModel) -> Vec<u32> {
    let mut b = Builder::new();
    b.memory_model(addressing, spirv::MemoryModel::OpenCL);
    let (void, int) = (b.type_void(), b.type_int(32, 0));
    let pointer = b.type_pointer(None, StorageClass::CrossWorkgroup, int);
    let value = b.spec_constant_bit32(int, 1111);
    b.decorate(value, Decoration::SpecId, [Operand::LiteralBit32(3)]);
    let dimensions_pointer = b.type_pointer(None, StorageClass::UniformConstant, int);
    let dimensions = b.variable(dimensions_pointer, None, StorageClass::UniformConstant, None);
    b.decorate(dimensions, Decoration::BuiltIn, [Operand::BuiltIn(spirv::BuiltIn::WorkDim)]);
    let signature = b.type_function(void, [pointer]);
    let function = b.begin_function(void, None, spirv::FunctionControl::NONE, signature).unwrap();
    let out = b.function_parameter(pointer).unwrap();
    b.name(out, "global");
    b.begin_block(None).unwrap();
    let index = b.load(int, None, dimensions, None, []).unwrap();
    let element = b.ptr_access_chain(pointer, None, out, index, []).unwrap();
    let old = b.load(int, None, element, None, []).unwrap();
    let sum = b.i_add(int, None, old, value).unwrap();
    b.store(out, sum, None, []).unwrap();
    b.ret().unwrap();
    b.end_function().unwrap();
    b.entry_point(spirv::ExecutionModel::Kernel, function, NAME, []);
    b.execution_mode(function, spirv::ExecutionMode::LocalSize, [4, 2, 1]);
    b.module().assemble()
}

const NAME: &str = "a \"kernel\"\n??/";

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn valid() -> Vec<u8> {
    bytes(&module(spirv::AddressingModel::Physical64))
}

#[test]
fn the_signature_comes_from_the_module_and_survives_storage() {
    let first = clean(&valid(), "-Werror");
    let signature = &first.module.kernels[0].signature;
    assert_eq!((&*signature.name, &*signature.arguments[0].name), (NAME, "global"));
    assert_eq!(signature.required_group_size, Some([4, 2, 1]));
    assert!(matches!(signature.arguments[0].kind, ArgumentKind::Buffer { constant: false, .. }));
    assert_eq!(clean(&first.preprocessed.to_string(), "").module.kernels[0].signature, *signature);
}

/// Program binaries hold text like this, so it must compile in every release.
#[test]
fn stored_text_keeps_its_meaning() {
    let stored = "#pragma clport preprocessed\n#pragma clport spirv\n#line 7 \"k.spv\"\n\
        static local uint M_PI; global uint s2 = 1;\n\
        static kernel __attribute__((clport_name(\"k.0\"))) void e1(read_only image2d_t v3) {\n\
        global void *v4 = (global void *)v3; M_PI = s2 + get_image_width((read_only image2d_t)v4); }";
    assert_eq!(clean(stored, "-Werror -Ds2=3").module.kernels[0].signature.name, "k.0");
}

#[test]
fn specialization_constants_take_the_given_value() {
    assert_eq!(clport_frontend::specialization_constants(&valid()), Ok([(3, 4)].into()));
    let has = |options, bits| {
        let module = clean(&valid(), options).module;
        module.functions.values().any(|f| {
            f.instructions().flat_map(|inst| &inst.args).any(|&arg| f.as_constant(arg) == Some(bits))
        })
    };
    assert!(has("", 1111) && has("-spirv-constant=3=2222", 2222) && !has("-spirv-constant=3=2222", 1111));
}

#[test]
fn other_kinds_of_module_are_named() {
    let log = compile(&bytes(&module(spirv::AddressingModel::Logical)), "").unwrap_err().to_string();
    assert!(
        log.contains("instruction 1 (OpMemoryModel): only OpenCL modules with 64-bit addresses"),
        "{log}"
    );
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    let words = module(spirv::AddressingModel::Physical64);
    let mut refused = 0;
    for at in 5..words.len() {
        let cut = compile(&bytes(&words[..at]), "");
        assert!(cut.is_err() || cut.is_ok_and(|rest| rest.module.kernels.is_empty()), "cut at word {at}");
        for word in [0, 1, 2, 5, u32::MAX, words[at] + 1, words[at] ^ 0x1_0000] {
            let mut damaged = words.clone();
            damaged[at] = word;
            refused += usize::from(compile(&bytes(&damaged), "").is_err());
        }
    }
    assert!(refused > 4 * words.len(), "only {refused} were refused");
}
