//! The SSA form and optimizer of clport.
