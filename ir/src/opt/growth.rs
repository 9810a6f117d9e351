//! The limits on what inlining may make, which are checked before the work is done.

use crate::Function;

/// The most instructions that a kernel may have once its calls are inlined.
const MAX_INSTRUCTIONS: usize = 4_000_000;
/// The most basic blocks. Nesting them takes stack for each.
pub const MAX_BLOCKS: usize = 100_000;
/// Each level of calls keeps its own copy of all that is below it.
const MAX_INSTRUCTIONS_OF_ALL_LEVELS: usize = 3 * MAX_INSTRUCTIONS;

/// How large a function is, or is about to become.
#[derive(Clone, Copy, Default)]
pub struct Growth {
    pub instructions: usize,
    /// Blocks that only jump will merge, so just the others count.
    branches: usize,
    /// The instructions of every function along the heaviest chain of calls that was inlined.
    below: usize,
}

impl Growth {
    pub fn of(function: &Function) -> Self {
        let branches = function.blocks.values().filter(|block| block.exit.edges.len() > 1).count();
        Self { instructions: function.size(), branches, below: 0 }
    }

    /// The same for a function that is what optimizing left of `inlined`.
    pub fn after(self, inlined: Self) -> Self {
        Self { below: inlined.below, ..self }
    }

    pub fn add(&mut self, callee: Self) {
        self.instructions += callee.instructions;
        self.branches += callee.branches;
        self.below = self.below.max(callee.instructions + callee.below);
    }

    /// The limit that it is past.
    pub fn excess(self) -> Option<String> {
        let limits = [
            (self.instructions, MAX_INSTRUCTIONS, "instructions"),
            (self.branches, MAX_BLOCKS, "basic blocks"),
            (
                self.instructions + self.below,
                MAX_INSTRUCTIONS_OF_ALL_LEVELS,
                "instructions over all levels of calls",
            ),
        ];
        limits
            .into_iter()
            .find(|(count, limit, _)| count > limit)
            .map(|(_, limit, what)| format!("{limit} {what}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_function_cannot_be_wrapped_without_end() {
        let large = Growth { instructions: 1_000_000, ..Growth::default() };
        let wrap = |&callee: &Growth| {
            let mut caller = Growth::default();
            caller.add(callee);
            Some(large.after(caller))
        };
        let mut levels = std::iter::successors(Some(large), wrap).map(Growth::excess);
        assert_eq!(levels.nth(11), Some(None));
        assert_eq!(levels.next(), Some(Some("12000000 instructions over all levels of calls".into())));
    }
}
