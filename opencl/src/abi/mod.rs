//! The border with C: the dispatch table, handles, arguments and the replies to queries.
//!
//! Entry points receive Rust values that [`FromC`] has made from the host's pointers, and return a `Result`.
//! Only those that take a pointer whose extent depends on other arguments are `unsafe`.

mod argument;
mod callback;
mod dispatch;
mod entry;
mod exports;
mod handle;
mod query;

pub use argument::{Bytes, FromC, Handles, Out, OutList, Properties, slice};
pub use callback::{Destructors, ErrorCallback, EventCallback, ObjectCallback};
pub use handle::{Handle, Object, Raw, Shared};
pub use query::{Query, name_version};
