//! Building, compiling, linking and binaries.

use rspirv::binary::Assemble;
use rspirv::spirv;

use crate::host::*;

const STORE: &str = "kernel void k(global int *x) { *x = VALUE; }";

fn result_of(session: &Session, program: Handle) -> i32 {
    let (kernel, out) = (kernel_of(program), session.buffer(&[0]));
    session.launch(kernel, 1, &[out]);
    ok!(clReleaseKernel(kernel));
    session.read(out)[0]
}

fn binary_of(program: Handle) -> Vec<u8> {
    let mut binary = vec![0; value!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES))];
    let mut places = [binary.as_mut_ptr()];
    ok!(clGetProgramInfo(
        program,
        CL_PROGRAM_BINARIES,
        size_of_val(&places),
        target(&mut places),
        null_mut()
    ));
    binary
}

fn load(session: &Session, binary: &[u8]) -> Result<Handle, cl_int> {
    let mut status = 1;
    let loaded = create!(clCreateProgramWithBinary(
        session.context,
        1,
        &session.device,
        &binary.len(),
        &mut binary.as_ptr(),
        &mut status
    ));
    assert_eq!(status, loaded.err().unwrap_or(CL_SUCCESS));
    loaded
}

fn compile(session: &Session, text: &str) -> Handle {
    let (program, header) = (session.program(text), session.program("int twice(int x);"));
    ok!(clCompileProgram(
        program,
        0,
        null(),
        null(),
        1,
        &header,
        &mut c"lib/twice.h".as_ptr(),
        None,
        null_mut()
    ));
    program
}

/// Gives the program also when the link fails.
fn link(session: &Session, options: &str, inputs: &[Handle]) -> (Handle, cl_int) {
    let (count, mut code) = (inputs.len() as u32, 1);
    (
        cl!(clLinkProgram(
            session.context,
            0,
            null(),
            c(options).as_ptr(),
            count,
            inputs.as_ptr(),
            None,
            null_mut(),
            &mut code
        )),
        code,
    )
}

fn kind_of(session: &Session, program: Handle) -> cl_program_binary_type {
    value!(clGetProgramBuildInfo(program, session.device, CL_PROGRAM_BINARY_TYPE))
}

#[test]
fn a_failed_build_has_a_log_and_can_be_tried_again() {
    let (session, heard) = (Session::new(), Heard::new());
    let program = session.program(STORE);
    assert_eq!(
        cl!(clBuildProgram(program, 0, null(), null(), Some(hear::<1>), heard.data())),
        CL_BUILD_PROGRAM_FAILURE
    );
    assert_eq!(heard.all(), [1]);
    assert!(session.log(program).contains("VALUE"));
    assert_eq!(create!(clCreateKernel(program, c"k".as_ptr())), Err(CL_INVALID_PROGRAM_EXECUTABLE));
    assert_eq!(build(program, "--no-such-option"), CL_INVALID_BUILD_OPTIONS);
    for value in [1, 2] {
        assert_eq!(build(program, &format!("-DVALUE={value}")), CL_SUCCESS);
        assert_eq!(result_of(&session, program), value);
    }
    assert_eq!(
        query!(clGetProgramBuildInfo(program, session.device, CL_PROGRAM_BUILD_OPTIONS)).unwrap().text(),
        "-DVALUE=2"
    );
    assert_eq!(create!(clCreateKernel(program, c"other".as_ptr())), Err(CL_INVALID_KERNEL_NAME));
    kernel_of(program);
    assert_eq!(build(program, "-DVALUE=3"), CL_INVALID_OPERATION);
}

#[test]
fn pieces_of_source_may_count_their_terminators() {
    let session = Session::new();
    let pieces = ["#define VALUE 4\n\0\0", "\0", "kernel void k(global int *x) {}}}", " *x = VALUE; }\0"];
    let lengths = [pieces[0].len(), 0, pieces[2].len() - 3, 0];
    let mut pieces = pieces.map(|piece| piece.as_ptr().cast());
    let program =
        create!(clCreateProgramWithSource(session.context, 4, pieces.as_mut_ptr(), lengths.as_ptr()))
            .unwrap();
    assert_eq!(
        query!(clGetProgramInfo(program, CL_PROGRAM_SOURCE)).unwrap().text(),
        format!("#define VALUE 4\n{STORE}")
    );
}

#[test]
fn a_binary_reloads_after_its_headers_are_gone() {
    let session = Session::new();
    let folder = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
    std::fs::write(folder.path().join("value.h"), "#define VALUE (40 + MORE)").unwrap();
    let program = session.program(&format!("#include <value.h>\n{STORE}"));
    assert_eq!(build(program, &format!("-I\"{}\" -D MORE=2", folder.path().display())), CL_SUCCESS);
    let mut binary = binary_of(program);
    drop(folder);

    let loaded = load(&session, &binary).unwrap();
    assert_eq!(build(loaded, ""), CL_SUCCESS);
    assert_eq!(result_of(&session, loaded), 42);
    assert_eq!(load(&session, &binary[..binary.len() - 1]), Err(CL_INVALID_BINARY));
    *binary.last_mut().unwrap() ^= 1;
    assert_eq!(load(&session, &binary), Err(CL_INVALID_BINARY));
    assert_eq!(load(&session, &[]), Err(CL_INVALID_VALUE));
}

#[test]
fn objects_and_libraries_link_also_from_binaries() {
    let session = Session::new();
    let main =
        compile(&session, "#include \"lib/twice.h\"\nkernel void k(global int *x) { *x = twice(21); }");
    let twice = compile(&session, "int twice(int x) { return 2 * x; }");
    let library = link(&session, "-create-library", &[twice]).0;
    let inputs = [main, library].map(|program| load(&session, &binary_of(program)).unwrap());
    assert_eq!(
        inputs.map(|it| kind_of(&session, it)),
        [CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_PROGRAM_BINARY_TYPE_LIBRARY]
    );
    let linked = link(&session, "", &inputs).0;
    assert_eq!(result_of(&session, linked), 42);
    let reloaded = load(&session, &binary_of(linked)).unwrap();
    assert_eq!(build(reloaded, ""), CL_SUCCESS);
    assert_eq!(result_of(&session, reloaded), 42);

    let (failed, code) = link(&session, "", &[main]);
    assert_eq!(code, CL_LINK_PROGRAM_FAILURE);
    assert!(session.log(failed).contains("twice"));
    assert_eq!(link(&session, "--no-such-option", &inputs), (null_mut(), CL_INVALID_LINKER_OPTIONS));
    assert_eq!(link(&session, "", &[main, session.program(STORE)]), (null_mut(), CL_INVALID_OPERATION));
}

#[test]
fn all_kernels_of_a_program_are_listed_and_made() {
    let program = Session::new().program("kernel void a() {} void b() {} kernel void c() {}");
    assert_eq!(build(program, ""), CL_SUCCESS);
    assert_eq!(query!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES)).unwrap().text(), "a;c");
    let (mut kernels, mut count) = ([null_mut(); 2], 0);
    assert_eq!(cl!(clCreateKernelsInProgram(program, 1, kernels.as_mut_ptr(), null_mut())), CL_INVALID_VALUE);
    ok!(clCreateKernelsInProgram(program, 0, null_mut(), &mut count));
    assert_eq!((count, build(program, "")), (2, CL_SUCCESS));
    ok!(clCreateKernelsInProgram(program, 2, kernels.as_mut_ptr(), null_mut()));
    assert_eq!(
        kernels.map(|it| query!(clGetKernelInfo(it, CL_KERNEL_FUNCTION_NAME)).unwrap().text()),
        ["a", "c"]
    );
}

/// Kernel SPIR-V for `kernel void k(global uint *x) { *x = C; }`, where `C` is specialization constant 7 and is 1.
fn module_with_a_constant() -> Vec<u32> {
    let mut builder = rspirv::dr::Builder::new();
    builder.set_version(1, 1);
    builder.capability(spirv::Capability::Addresses);
    builder.capability(spirv::Capability::Kernel);
    builder.memory_model(spirv::AddressingModel::Physical64, spirv::MemoryModel::OpenCL);
    let (void, uint) = (builder.type_void(), builder.type_int(32, 0));
    let pointer = builder.type_pointer(None, spirv::StorageClass::CrossWorkgroup, uint);
    let constant = builder.spec_constant_bit32(uint, 1);
    builder.decorate(constant, spirv::Decoration::SpecId, [7u32.into()]);
    let signature = builder.type_function(void, [pointer]);
    let function = builder.begin_function(void, None, spirv::FunctionControl::NONE, signature).unwrap();
    let x = builder.function_parameter(pointer).unwrap();
    builder.begin_block(None).unwrap();
    builder.store(x, constant, None, []).unwrap();
    builder.ret().unwrap();
    builder.end_function().unwrap();
    builder.entry_point(spirv::ExecutionModel::Kernel, function, "k", []);
    builder.module().assemble()
}

#[test]
fn spirv_builds_with_the_constants_last_set() {
    let (session, module) = (Session::new(), module_with_a_constant());
    let from = |bytes| create!(clCreateProgramWithIL(session.context, source(&module), bytes));
    assert_eq!(from(7), Err(CL_INVALID_VALUE));
    let program = from(4 * module.len()).unwrap();
    assert_eq!(query!(clGetProgramInfo(program, CL_PROGRAM_IL)).unwrap().list::<u32>(), module);
    assert_eq!(build(program, ""), CL_SUCCESS, "{}", session.log(program));
    assert_eq!(result_of(&session, program), 1);

    let set = |id, size| cl!(clSetProgramSpecializationConstant(program, id, size, source(&[-300])));
    assert_eq!([set(8, 4), set(7, 2), set(7, 4)], [CL_INVALID_SPEC_ID, CL_INVALID_VALUE, CL_SUCCESS]);
    assert_eq!(build(program, ""), CL_SUCCESS);
    assert_eq!(result_of(&session, program), -300);
}
