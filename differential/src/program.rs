//! A whole program: its types, its functions, and a kernel that hashes all of its state at the end.

use std::ops::Range;

use fastrand::Rng;

use crate::GROUP;
use crate::place::{RAW_BYTES, Space};
use crate::tree::Node;
use crate::types::{Class, Type, pick};

/// No `Record` is larger: it has a `Raw` and six members of at most 64 bytes, each after less padding than that.
pub const MOST_RECORD_BYTES: usize = 1024;

/// A number or an array of numbers in `Record`.
#[derive(Clone)]
pub struct Member {
    pub path: String,
    pub ty: Type,
    pub count: Option<u32>,
}

pub struct Generator {
    pub rng: Rng,
    pub members: Vec<Member>,
    /// The types of `v0`, `v1` and so on, which every function has.
    pub variables: Vec<Type>,
    /// What the pointer variables point to, and the type of `v0`.
    pub pointee: Type,
    /// For each function so far, the variable that has its result's type.
    pub functions: Vec<usize>,
    /// The result of the function being written; the kernel has none, and must not return early.
    pub result: Option<Type>,
    pub labels: Range<u32>,
    pub unplaced_labels: Range<u32>,
    // These vary by program, since one feature can hide the optimizations that others would meet.
    pub uses_goto: bool,
    pub dynamic_index_percent: u32,
    pub memory_percent: u32,
}

/// The program of this seed.
pub fn generate(seed: u64) -> Node {
    let mut generator = Generator::new(Rng::with_seed(seed));
    let types = generator.types();
    let functions = (0..generator.rng.u32(..3)).map(|_| generator.function()).collect();
    Node::fixed(format!("{types}\n$0$1"), [Node::list(functions), generator.kernel()])
}

impl Generator {
    fn new(mut rng: Rng) -> Self {
        let members = ["inner.a", "inner.b", "inner.c", "d", "e", "f"].map(|path| {
            let ty = Type::random(&mut rng);
            let count = (ty.bytes() <= 16 && rng.bool()).then(|| rng.u32(1..=(64 / ty.bytes()).min(6)));
            Member { path: path.to_owned(), ty, count }
        });
        let pointee = Type::random_integer(&mut rng);
        Self {
            members: members.into(),
            variables: [pointee].into_iter().chain((0..7).map(|_| Type::random(&mut rng))).collect(),
            pointee,
            functions: Vec::new(),
            result: None,
            labels: 0..0,
            unplaced_labels: 0..0,
            uses_goto: rng.bool(),
            dynamic_index_percent: pick(&mut rng, &[0, 10, 50]),
            memory_percent: pick(&mut rng, &[0, 20, 60]),
            rng,
        }
    }

    fn types(&mut self) -> String {
        let views = [8, 16, 32, 64].map(|bits| {
            let ty = Type { class: Class::Unsigned, bits, lanes: 1 };
            format!("{ty} {ty}s[{}];", RAW_BYTES / ty.bytes())
        });
        let fields = self.members.iter().map(|Member { path, ty, count }| {
            let length = count.map(|count| format!("[{count}]")).unwrap_or_default();
            format!("{ty} {}{length};", path.trim_start_matches("inner."))
        });
        let fields: Vec<_> = fields.collect();
        let packing = pick(&mut self.rng, &["", "", "__attribute__((packed)) "]);
        let table = [self.record_initializer(), self.record_initializer()].join(",\n");
        format!(
            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n\
             typedef union {{ ulong8 all; {} }} Raw;\ntypedef struct {packing}{{ {} }} Inner;\n\
             typedef struct {{ Raw raw; Inner inner; {} }} Record;\nconstant Record table[2] = {{\n{table}}};",
            views.join(" "),
            fields[..3].join(" "),
            fields[3..].join(" "),
        )
    }

    fn record_initializer(&mut self) -> String {
        let words: Vec<_> = (0..RAW_BYTES / 8).map(|_| format!("{:#x}", self.rng.u64(..))).collect();
        let members = self.members.iter().map(|Member { path, ty, count }| {
            let index = count.map(|count| format!("[{}]", self.rng.u32(..count))).unwrap_or_default();
            format!(".{path}{index} = {}", ty.literal(&mut self.rng))
        });
        format!("{{.raw.ulongs = {{{}}}, {}}}", words.join(", "), members.collect::<Vec<_>>().join(", "))
    }

    /// Declares all that statements may name, but for the parameters. `v0` and `v1` are there already.
    fn declarations(&mut self) -> String {
        let mut text = "int i0 = 0, i1 = 0, i2 = 0, fuel = 6;\nRaw raw = table[0].raw;\n".to_owned();
        for (index, ty) in self.variables.iter().enumerate().skip(2) {
            let value = if self.rng.bool() {
                ty.literal(&mut self.rng)
            } else {
                format!("({ty})(({})v0)", ty.scalar())
            };
            text += &format!("{ty} v{index} = {value};\n");
        }
        for space in Space::WRITABLE {
            text += &format!("{} {} *{};\n", space.name(), self.pointee, self.pointer_reset(space));
        }
        text
    }

    fn pointer_reset(&self, space: Space) -> String {
        let raw = match space {
            Space::Global => "far->raw",
            Space::Local => "near->raw",
            _ => "raw",
        };
        format!("{0}_pointer = ({0} {1} *)&{raw}", space.name(), self.pointee)
    }

    fn function(&mut self) -> Node {
        let target = self.rng.usize(..self.variables.len());
        let result = self.variables[target];
        self.result = Some(result);
        let declarations = self.declarations();
        let text = format!(
            "{}{result} function{}(Record *own, global Record *far, local Record *near, global uint *totals,\n\
             int few, int many, Record record, {} v0, {} v1)\n{{\nRecord records[2] = {{record, *own}};\n{declarations}$0return $1;\n}}",
            pick(&mut self.rng, &["", "", "__attribute__((noinline)) "]),
            self.functions.len(),
            self.variables[0],
            self.variables[1],
        );
        let parts = [self.region(4), self.expression(result, 2)];
        self.functions.push(target);
        Node::fixed(text, parts)
    }

    fn kernel(&mut self) -> Node {
        self.result = None;
        let declarations = self.declarations();
        let text = format!(
            "kernel void test(global ulong *hashes, global const ulong *inputs, global Record *memory,\n\
             global uint *totals, int few, int many)\n{{\nlocal Record shared[{GROUP}];\n\
             size_t id = get_global_id(0), lane = get_local_id(0), slot = lane;\n\
             Record record = table[0], records[2] = {{table[1], table[0]}}, *own = &records[1];\n\
             global Record *far = memory + id;\nlocal Record *near = shared + lane;\n\
             *far = table[id % 2];\n*near = table[id / 2 % 2];\n\
             {} v0 = inputs[2 * id];\n{} v1 = ({})inputs[2 * id + 1];\n{declarations}$0ulong hash = 0;\n$1hashes[id] = hash;\n}}\n",
            self.variables[0],
            self.variables[1],
            self.variables[1].scalar(),
        );
        let phases = (0..self.rng.u32(1..4)).map(|_| self.phase()).collect();
        Node::fixed(text, [Node::list(phases), self.hashes()])
    }

    /// Statements, perhaps in a loop, perhaps followed by every work-item moving on to another's records.
    fn phase(&mut self) -> Node {
        let exchange = format!(
            "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\nslot = (slot + {}) % {GROUP};\n\
             far = memory + (id - lane) + slot;\nnear = shared + slot;\n{};\n{};",
            self.rng.usize(1..GROUP),
            self.pointer_reset(Space::Global),
            self.pointer_reset(Space::Local),
        );
        let text = match self.rng.u8(..4) {
            0 => format!("$0{exchange}"),
            1 => format!("for (int round = 0; round < few; round++) {{\n$0{exchange}\n}}"),
            _ => "$0".to_owned(),
        };
        Node::fixed(text, [self.region(6)])
    }

    fn hashes(&mut self) -> Node {
        let mut values: Vec<_> =
            self.variables.iter().enumerate().map(|(i, &ty)| (format!("v{i}"), ty)).collect();
        let raw = Type { class: Class::Unsigned, bits: 64, lanes: 8 };
        values.push(("raw.all".to_owned(), raw));
        for record in ["record", "records[0]", "records[1]", "far[0]", "near[0]"] {
            values.push((format!("{record}.raw.all"), raw));
            for Member { path, ty, count } in &self.members {
                let indices =
                    count.map_or(vec![String::new()], |count| (0..count).map(|i| format!("[{i}]")).collect());
                values.extend(indices.iter().map(|index| (format!("{record}.{path}{index}"), *ty)));
            }
        }
        let statements = values.into_iter().map(|(value, ty)| {
            let lanes = (0..ty.lanes).map(|lane| {
                let lane = if ty.lanes == 1 { value.clone() } else { format!("{value}.s{lane}") };
                let number = if ty.is_float() { format!("convert_long_sat({lane})") } else { lane };
                format!("hash = hash * 33 + {number};")
            });
            Node::fixed(lanes.collect::<Vec<_>>().join(" "), [])
        });
        Node::list(statements.collect())
    }
}
