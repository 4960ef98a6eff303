//! A [`Session`](crate::Session) behind JSON-RPC 2.0, with one message on each line
//! (`docs/server.md`).
//!
//! One thread reads requests into a queue, and signals a cancellation as soon as it reads it. The
//! calling thread executes the requests in order.

mod cancellation;
mod methods;
mod protocol;
mod queue;

pub use methods::Server;
