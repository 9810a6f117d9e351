//! Statements. Every loop counts its turns and every jump spends fuel, so all programs end.

use crate::TOTALS;
use crate::place::Space;
use crate::program::Generator;
use crate::tree::Node;
use crate::types::{Class, Type, UINT, pick};

/// The number of loop counters, `i0` and so on.
const MOST_LOOPS: u32 = 3;

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u32,
    loops: u32,
    can_break: bool,
}

impl Generator {
    /// Statements that may jump anywhere among each other, but not out of the run.
    pub fn region(&mut self, length: usize) -> Node {
        let first = self.labels.end;
        self.labels = first..first + if self.uses_goto { self.rng.u32(..4) } else { 0 };
        self.unplaced_labels = self.labels.clone();
        let mut statements: Vec<_> = (0..length).map(|_| self.statement(Nesting::default())).collect();
        for label in self.unplaced_labels.clone() {
            statements
                .insert(self.rng.usize(..=statements.len()), Node::fixed(format!("label{label}:;"), []));
        }
        Node::list(statements)
    }

    fn block(&mut self, outer: Nesting) -> Node {
        let inner = Nesting { depth: outer.depth + 1, ..outer };
        Node::list((0..self.rng.u32(1..4)).map(|_| self.statement(inner)).collect())
    }

    fn statement(&mut self, nesting: Nesting) -> Node {
        let can_nest = nesting.depth < 4 && self.rng.u32(..4) >= nesting.depth;
        match self.rng.u8(..24) {
            0 | 1 if can_nest => Node::fixed("if ($0) {\n$1}", [self.condition(2), self.block(nesting)]),
            2 | 3 if can_nest => {
                let parts = [self.condition(1), self.block(nesting), self.block(nesting)];
                Node::fixed("if ($0) {\n$1} else {\n$2}", parts)
            }
            4..=7 if can_nest && nesting.loops < MOST_LOOPS => self.counted_loop(nesting),
            8 if can_nest => self.switch(nesting),
            9..=12 => self.jump(nesting).unwrap_or_else(|| self.assignment()),
            13 | 14 if !self.unplaced_labels.is_empty() => {
                Node::fixed(format!("label{}:;", self.unplaced_labels.next().unwrap_or_default()), [])
            }
            15 if nesting.loops < 2 && !self.functions.is_empty() => self.call(),
            16 | 17 => self.memory_statement(),
            _ => self.assignment(),
        }
    }

    fn counted_loop(&mut self, nesting: Nesting) -> Node {
        let i = format!("i{}", nesting.loops);
        let turns = self.rng.u32(1..5);
        let text = match self.rng.u8(..7) {
            0 => format!("for ({i} = 0; {i} < few; {i}++) {{\n$0}}"),
            1 => format!("for ({i} = $1 % 5u; {i} > 0; {i}--) {{\n$0}}"),
            2 => format!("{i} = 0;\ndo {{\n$0}} while (++{i} < {turns} && $1 % 4u);"),
            3 => format!("{i} = 0;\nwhile (1) {{\nif ({i}++ >= {turns} || $1 % 8u == 0) break;\n$0}}"),
            4 => format!(
                "#pragma unroll{}\nfor ({i} = 0; {i} < {turns}; {i}++) {{\n$0}}",
                pick(&mut self.rng, &["", " 2"])
            ),
            _ => format!("for ({i} = 0; {i} < {turns}; {i}++) {{\n$0}}"),
        };
        let mut parts = vec![self.block(Nesting { loops: nesting.loops + 1, can_break: true, ..nesting })];
        parts.extend(text.contains("$1").then(|| self.expression(UINT, 1)));
        Node::fixed(text, parts)
    }

    fn switch(&mut self, nesting: Nesting) -> Node {
        let mut labels = ["case 0", "case 1", "case 2", "case 4", "default"];
        self.rng.shuffle(&mut labels);
        let cases = labels[..self.rng.usize(1..4)].iter().map(|label| {
            let end = pick(&mut self.rng, &["", "break;"]);
            Node::fixed(format!("{label}:;\n$0{end}"), [self.block(Nesting { can_break: true, ..nesting })])
        });
        let cases = Node::list(cases.collect());
        Node::fixed("switch ($0 % 5u) {\n$1}", [self.expression(UINT, 1), cases])
    }

    fn jump(&mut self, nesting: Nesting) -> Option<Node> {
        let text = match self.rng.u8(..5) {
            0 if nesting.can_break => "if ($0) break;".to_owned(),
            1 if nesting.loops > 0 => "if ($0) continue;".to_owned(),
            2 if nesting.depth > 0 => {
                let value = self.expression(self.result?, 1);
                return Some(Node::fixed("if ($0) return $1;", [self.condition(1), value]));
            }
            _ => format!("if ($0 && fuel-- > 0) goto label{};", self.rng.choice(self.labels.clone())?),
        };
        Some(Node::fixed(text, [self.condition(1)]))
    }

    fn call(&mut self) -> Node {
        let index = self.rng.usize(..self.functions.len());
        let (target, space) = (self.functions[index], self.any_space());
        let arguments = [
            self.record(Space::Private, 1),
            self.record(space, 1),
            self.expression(self.variables[0], 2),
            self.expression(self.variables[1], 2),
        ];
        Node::fixed(
            format!("v{target} = function{index}(&$0, far, near, totals, few, many, $1, $2, $3);"),
            arguments,
        )
    }

    fn assignment(&mut self) -> Node {
        let space = self.writable_space();
        let (mut place, mut ty) = self.place(None, space, 2);
        if ty.lanes > 1 && self.rng.bool() {
            let mut lanes: Vec<_> = (0..ty.lanes).map(|lane| lane.to_string()).collect();
            self.rng.shuffle(&mut lanes);
            ty.lanes = self.rng.u32(1..=ty.lanes.min(4));
            place = Node::fixed(format!("$0.s{}", lanes[..ty.lanes as usize].concat()), [place]);
        }
        let operators: &[_] = match ty {
            Type { class: Class::Float, .. } => &["=", "+=", "-="],
            Type { class: Class::Signed, .. } => &["=", "=", "^=", "^=", ">>="],
            Type { class: Class::Unsigned, .. } => &["=", "=", "^=", "+=", "-=", "|="],
        };
        let depth = self.rng.u32(1..4);
        Node::fixed(format!("$0 {} $1;", pick(&mut self.rng, operators)), [place, self.expression(ty, depth)])
    }

    fn memory_statement(&mut self) -> Node {
        let (to, from) = (self.writable_space(), self.any_space());
        match self.rng.u8(..7) {
            0 => Node::fixed("$0 = $1;", [self.record(to, 1), self.record(from, 1)]),
            1 => {
                let member = pick(&mut self.rng, &["inner", "raw"]);
                Node::fixed(format!("$0.{member} = $1.{member};"), [self.record(to, 1), self.record(from, 1)])
            }
            2 => {
                let ty =
                    Type { lanes: pick(&mut self.rng, &[2, 3, 4, 8]), ..Type::random_integer(&mut self.rng) };
                let parts = [self.expression(ty, 1), self.lane_address(ty, to, 1)];
                Node::fixed(format!("vstore{}($0, 0, $1);", ty.lanes), parts)
            }
            3 => {
                // Each total has one operation, which commutes.
                let total = self.rng.usize(..TOTALS);
                let operation = ["add", "xor", "max", "sub"][total];
                Node::fixed(format!("atomic_{operation}(&totals[{total}], $0);"), [self.expression(UINT, 2)])
            }
            4 => self.neighbours(to),
            _ => Node::fixed(format!("{}_pointer = $0;", to.name()), [self.address(to, 2)]),
        }
    }

    /// Loads and stores side by side, which a compiler may merge.
    fn neighbours(&mut self, space: Space) -> Node {
        const LANES: u32 = 4;
        let ty = Type::random_integer(&mut self.rng);
        let start = self.lane_address(Type { lanes: LANES, ..ty }, space, 1);
        let steps = (0..self.rng.u32(2..=LANES)).map(|lane| {
            let text = format!("run[{lane}] = run[{}] ^ $0;", self.rng.u32(..LANES));
            Node::fixed(text, [self.expression(ty, 0)])
        });
        Node::fixed(
            format!("{{\n{} {ty} *run = $0;\n$1}}", space.name()),
            [start, Node::list(steps.collect())],
        )
    }
}
