//! The connection engine: goal-directed search for a closed clausal connection tableau.
//!
//! The calculus is that of leanCoP. A tableau begins with a *start clause*. Each open literal, or
//! *goal*, is closed by a complementary literal on its path (*reduction*), by an equal literal that
//! is closed already (*lemma*), or by attaching a clause with a complementary literal
//! (*extension*), whose other literals become goals. No literal may occur twice on a branch
//! (*regularity*). A goal can also be rewritten with an equation.
//!
//! Every step has a cost, and iterative deepening raises a bound on the cost of a branch. The cost
//! of a step depends on its rank among the candidates for its goal, so the learned model decides
//! which steps are tried first, which are cheap and which are pruned.
//!
//! A *grounding* mode follows SATCoP (Rawson and Reger, 2021). It gives each clause instance in the
//! tableau to a SAT solver, restarts often, and skips the goals that the solver's model falsifies.
//!
//! | Stage | Modules |
//! |---|---|
//! | compile the clauses | `slice`, `encoding`, `equality_axioms`, `matrix`, `fingerprint` |
//! | rank the candidates | `ranking` |
//! | search | `search`, `backtracking`, `steps` |
//! | hold the search state | `context`, `tableau`, `substitution`, `cost_bound` |
//! | hold the untried steps | `alternatives`, `positions` |
//! | collect ground instances | `ground` |
//! | use a proof | `proof`, `decoder`, `justify`, `training_examples` |

mod alternatives;
mod backtracking;
mod context;
mod cost_bound;
mod decoder;
mod encoding;
mod engine;
mod equality_axioms;
mod fingerprint;
mod ground;
mod ids;
mod justify;
mod matrix;
mod mode;
mod positions;
mod proof;
mod ranking;
mod search;
mod slice;
mod steps;
mod substitution;
mod tableau;
mod terms;
mod training_examples;

pub use engine::ENGINE;
pub use mode::Mode;

#[cfg(test)]
mod tests;
