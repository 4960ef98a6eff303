//! Unit tests of the connection engine.

mod network;
mod search;
mod unification;
