//! The rules that only higher-order problems need. Together they are not complete.

mod argument_congruence;
mod boolean_cases;
mod choice;
mod clausification;
mod constraints;
mod lambda_rewriting;
mod primitive_substitution;
mod rules;
mod substitution;
mod unification;

pub use argument_congruence::build_fresh_argument;
pub use choice::ChoiceRule;
pub use clausification::try_clausify;
pub use constraints::solve_constraints;
pub use primitive_substitution::build_goal_predicates;
pub use rules::HigherOrderRules;
