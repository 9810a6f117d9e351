//! A whole program: its types, its functions, and a kernel that hashes all of its state at the end.

use std::ops::Range;

use fastrand::Rng;

use crate::place::{RAW_BYTES, Space};
use crate::tree::Node;
use crate::types::{Class, Type, pick};
use crate::{GROUP, TOTALS};

/// No `Record` is larger: it has a `Raw` and six members of at most 64 bytes, each after less padding than that.
pub const MOST_RECORD_BYTES: usize = 1024;

/// The first and last access to all of a shared record are loops, since each access costs a CPU driver milliseconds.
const EACH_WORD: &str = "#pragma unroll 1\nfor (int word = 0; word < sizeof(Record) / 8; word++)";

/// A number or an array of numbers in `Record`.
#[derive(Clone)]
pub struct Member {
    pub path: String,
    pub ty: Type,
    pub count: Option<u32>,
}

impl Member {
    /// The paths of its numbers.
    fn elements(&self) -> Vec<String> {
        let Self { path, count, .. } = self;
        count.map_or(vec![path.clone()], |count| (0..count).map(|i| format!("{path}[{i}]")).collect())
    }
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
    has_local_totals: bool,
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
            has_local_totals: rng.u8(..4) == 0,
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
             typedef struct {{ Raw raw; Inner inner; {} }} Record;\nconstant Record table[2] = {{\n{table}}};\n\
             constant Record integer_bits = {};",
            views.join(" "),
            fields[..3].join(" "),
            fields[3..].join(" "),
            self.integer_bits(),
        )
    }

    /// A `Record` with zeros where platforms may differ: in padding, and in floats, which can be NaNs.
    fn integer_bits(&self) -> String {
        let integers = self.members.iter().filter(|member| !member.ty.is_float()).flat_map(|member| {
            member.elements().into_iter().map(|path| format!(", .{path} = ({})-1", member.ty))
        });
        format!("{{.raw.all = (ulong8)-1{}}}", integers.collect::<String>())
    }

    fn totals_space(&self) -> &'static str {
        if self.has_local_totals { "local" } else { "global" }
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
            "{}{result} function{}(Record *own, global Record *far, local Record *near, {} uint *totals,\n\
             int few, int many, Record record, {} v0, {} v1)\n{{\nRecord records[2] = {{record, *own}};\n{declarations}$0return $1;\n}}",
            pick(&mut self.rng, &["", "", "__attribute__((noinline)) "]),
            self.functions.len(),
            self.totals_space(),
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
        let [opening, closing] = self.totals();
        let text = format!(
            "kernel void test(global ulong *hashes, global const ulong *inputs, global Record *memory,\n\
             global uint *all_totals, int few, int many)\n{{\nlocal Record shared[{GROUP}];\n\
             size_t id = get_global_id(0), lane = get_local_id(0), slot = lane;\n\
             Record record = table[0], records[2] = {{table[1], table[0]}}, *own = &records[1];\n\
             global Record *far = memory + id;\nlocal Record *near = shared + lane;\n\
             {EACH_WORD} {{\n((global ulong *)far)[word] = ((constant ulong *)&table[id % 2])[word];\n\
             ((local ulong *)near)[word] = ((constant ulong *)&table[id / 2 % 2])[word];\n}}\n{opening}\n\
             {} v0 = inputs[2 * id];\n{} v1 = ({})inputs[2 * id + 1];\n{declarations}$0ulong hash = 0;\n$1hashes[id] = hash;\n{closing}}}\n",
            self.variables[0],
            self.variables[1],
            self.variables[1].scalar(),
        );
        let phases = (0..self.rng.u32(1..4)).map(|_| self.phase()).collect();
        Node::fixed(text, [Node::list(phases), self.hashes()])
    }

    /// What declares `totals`, and what hands them to the host.
    fn totals(&self) -> [String; 2] {
        if !self.has_local_totals {
            return ["global uint *totals = all_totals;".to_owned(), String::new()];
        }
        let (barrier, few_lanes) = ("barrier(CLK_LOCAL_MEM_FENCE);", format!("if (lane < {TOTALS})"));
        [
            format!("local uint totals[{TOTALS}];\n{few_lanes} totals[lane] = 0;\n{barrier}"),
            format!("{barrier}\n{few_lanes} atomic_add(&all_totals[lane], totals[lane]);\n"),
        ]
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
            let is_private = record.starts_with("record");
            values.extend(is_private.then(|| (format!("{record}.raw.all"), raw)));
            for member in self.members.iter().filter(|member| is_private || member.ty.is_float()) {
                values.extend(member.elements().iter().map(|path| (format!("{record}.{path}"), member.ty)));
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
        let words = ["global ulong *)far", "local ulong *)near"].map(|words| {
            let bits = format!("(({words})[word] & ((constant ulong *)&integer_bits)[word]");
            Node::fixed(format!("{EACH_WORD} hash = hash * 33 + ({bits});"), [])
        });
        Node::list(statements.chain(words).collect())
    }
}
