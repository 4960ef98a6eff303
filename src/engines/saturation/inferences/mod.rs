//! The generating inference rules, one in each module.
//!
//! Superposition, equality resolution and equality factoring build a conclusion in the literal
//! buffer without storing it, so proof reconstruction can repeat them to recover the substitution.

mod equality_factoring;
mod equality_resolution;
mod extensionality_resolution;
mod first_order;
pub mod higher_order;
mod premise;
mod superposition;

pub use extensionality_resolution::ExtensionalityResolution;
pub use first_order::{generate_first_order, repeat_inference};
