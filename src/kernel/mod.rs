//! The proof checker. Only [`check_refutation`] creates a [`Theorem`].
//!
//! A refutation is a list of [`Step`]s that ends in `$false`. Each step is a closed formula with
//! the [`Rule`] that derives it from the problem or from earlier steps. The kernel replays the
//! steps without search.
//!
//! | Module | Content | Trusted |
//! |---|---|---|
//! | `step` | the steps and rules | yes |
//! | `axioms` | extensionality, choice and description | yes |
//! | `theorem` | the check of a whole refutation | yes |
//! | `rules`, `rejection` | the side conditions of each rule, and their errors | yes |
//! | `input_matcher` | the comparison of a step with a formula of the problem | yes |
//! | `congruence` | congruence closure with unit propagation | yes |
//! | `builder` | [`Derivation`], with which engines build steps | no |
//!
//! The trusted modules import only each other, `logic` and `limits`.

mod axioms;
mod builder;
mod congruence;
mod input_matcher;
mod rejection;
mod rules;
mod step;
mod theorem;

pub use axioms::Axiom;
pub use builder::{Derivation, DerivedStep};
pub use step::{Premise, QuantifierStep, Rule, Step, StepId};
pub use theorem::{Theorem, check_refutation, check_steps};

#[cfg(test)]
mod tests;
