//! Tests of the engine's data structures and guidance. `tests/higher_order.rs` tests the calculus.

mod guidance;
mod instantiation;
mod queue;
