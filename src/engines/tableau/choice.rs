//! The rules for choice (`ε`) and definite description (`ι`) terms.

use super::formulas::Tableau;
use super::mode::Mode;
use super::queue::{Command, CommandQueue, Cost};
use super::term_index::TermIndex;
use crate::engines::common::egraph::NodeId;
use crate::logic::{Connective, Quantifier, Symbol, Term, TermBank};
use crate::prepare::SignedFormula;
use ahash::HashSet;

/// Pushes a command for each choice or description term on the branch, except `processed_nodes`.
pub fn push_choice_commands(
    tableau: &Tableau,
    index: &TermIndex,
    mode: &Mode,
    processed_nodes: &HashSet<NodeId>,
    queue: &mut CommandQueue,
) {
    for symbol in [Symbol::CHOICE, Symbol::DESCRIPTION] {
        for &node in index.get_nodes_with_head(symbol) {
            let has_predicate = !tableau.egraph().arguments(node).is_empty();
            if has_predicate && !processed_nodes.contains(&node) {
                let cost = Cost {
                    generation: tableau.generation(node),
                    delay: mode.choice_delay,
                };
                queue.push(Command::ApplyChoice(node), cost);
            }
        }
    }
}

/// Returns the clause `¬∃p ∨ p (ε p)` if `term` is `ε p`, and `∀x. p = (= x) ⇒ ι p = x` if it is
/// `ι p`. The first literal is the quantified one.
pub fn build_choice_clause(bank: &mut TermBank, term: Term) -> Vec<SignedFormula> {
    let (symbol, _, arguments) = bank
        .as_symbol_application(term)
        .expect("`term` has a constant head");
    let predicate = arguments[0];
    let ty = bank.type_of(term);
    if symbol == Symbol::CHOICE {
        let is_satisfiable = bank.apply_symbol(Symbol::EXISTS, &[ty], &[predicate]);
        let holds_at_choice = bank.apply(predicate, &[term]);
        return vec![(is_satisfiable, false), (holds_at_choice, true)];
    }
    debug_assert_eq!(symbol, Symbol::DESCRIPTION);
    let element = bank.make_bound(0, ty);
    let singleton = bank.apply_symbol(Symbol::EQUAL, &[ty], &[element]);
    let is_singleton = bank.make_equation(predicate, singleton);
    let is_element = bank.make_equation(term, element);
    let body = bank.make_binary(Connective::Implies, is_singleton, is_element);
    vec![(bank.make_quantified(Quantifier::Forall, ty, body), true)]
}
