//! Shrinks a program for as long as it still shows a fault.

use crate::tree::{Node, Role};

/// A smaller program for which `is_faulty` still holds. It must not hold for one that is not valid OpenCL C.
pub fn reduce(program: Node, mut is_faulty: impl FnMut(&str) -> bool) -> Node {
    let mut reducer = Reducer { program, is_faulty: &mut is_faulty };
    loop {
        let before = reducer.program.to_string().len();
        // Statements go first, since each takes many expressions with it.
        reducer.visit(&mut Vec::new(), Reducer::shorten_list);
        if reducer.program.to_string().len() == before {
            reducer.visit(&mut Vec::new(), Reducer::simplify_expression);
        }
        if reducer.program.to_string().len() == before {
            return reducer.program;
        }
    }
}

struct Reducer<'a> {
    program: Node,
    is_faulty: &'a mut dyn FnMut(&str) -> bool,
}

impl Reducer<'_> {
    fn at(&mut self, path: &[usize]) -> &mut Node {
        path.iter().fold(&mut self.program, |node, &index| &mut node.children[index])
    }

    fn visit(&mut self, path: &mut Vec<usize>, shrink: fn(&mut Self, &[usize])) {
        shrink(self, path);
        for index in (0..self.at(path).children.len()).rev() {
            path.push(index);
            self.visit(path, shrink);
            path.pop();
        }
    }

    /// Puts `candidate` at `path` if it is shorter and the fault stays.
    fn attempt(&mut self, path: &[usize], candidate: Node) -> bool {
        if candidate.to_string().len() >= self.at(path).to_string().len() {
            return false;
        }
        let original = std::mem::replace(self.at(path), candidate);
        let is_kept = (self.is_faulty)(&self.program.to_string());
        if !is_kept {
            *self.at(path) = original;
        }
        is_kept
    }

    /// Drops ever shorter runs of a list's items, then tries each item's inner lists in its place.
    fn shorten_list(&mut self, path: &[usize]) {
        if self.at(path).role != Role::List {
            return;
        }
        let mut run = self.at(path).children.len();
        while run > 0 {
            let length = self.at(path).children.len();
            for start in (0..length).step_by(run).rev() {
                self.splice(path, start..length.min(start + run), Vec::new());
            }
            run = if run == 1 { 0 } else { run.div_ceil(2) };
        }
        for index in (0..self.at(path).children.len()).rev() {
            let inner =
                self.at(path).children[index].children.iter().filter(|child| child.role == Role::List);
            let inner: Vec<_> = inner.flat_map(|list| list.children.clone()).collect();
            if !inner.is_empty() {
                self.splice(path, index..index + 1, inner);
            }
        }
    }

    fn splice(&mut self, path: &[usize], range: std::ops::Range<usize>, items: Vec<Node>) {
        let mut list = self.at(path).clone();
        list.children.splice(range, items);
        self.attempt(path, list);
    }

    fn simplify_expression(&mut self, path: &[usize]) {
        let Node { role: role @ Role::Expression(ty), children, .. } = self.at(path).clone() else { return };
        let constant = Node::expression(ty, format!("(({ty})1)"), []);
        let operands = children.into_iter().filter(|child| child.role == role);
        [constant].into_iter().chain(operands).any(|candidate| self.attempt(path, candidate));
    }
}

#[cfg(test)]
mod tests {
    use crate::{generate, reduce};

    #[test]
    fn keeps_the_fault_and_little_else() {
        let program = generate(1);
        let is_faulty = |source: &str| source.contains(" % ") && source.contains("if (");
        let (before, after) = (program.to_string(), reduce(program, is_faulty).to_string());
        assert!(is_faulty(&after));
        assert!(after.len() * 3 < before.len(), "{after}");
    }
}
