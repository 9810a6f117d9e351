//! The `clport` command.

fn main() {}
