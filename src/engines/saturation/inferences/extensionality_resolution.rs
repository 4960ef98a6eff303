//! Extensionality resolution, after Gupta and others, "Extensional Crisis and Proving Identity"
//! (2014).
//!
//! The ordering never makes the literal `X = Y` of an extensionality axiom eligible. This rule
//! superposes from `X` into a ground `s ≠ t` regardless, which leaves `Y ≠ t` to be resolved.

use super::superposition::Superposition;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::index::superposition::{FromTerm, IntoTerm};
use crate::engines::saturation::literal::SidePosition;
use crate::engines::saturation::proof_state::Relocations;
use crate::engines::saturation::terms::TermTable;

const MAX_AXIOM_LENGTH: usize = 7;

/// The premises of the rule among the clauses activated so far.
#[derive(Default)]
pub struct ExtensionalityResolution {
    axioms: Vec<FromTerm>,
    disequations: Vec<IntoTerm>,
}

impl ExtensionalityResolution {
    pub fn relocate(&mut self, relocations: &Relocations) {
        let Relocations { terms, clauses } = relocations;
        // The term of an axiom is a variable.
        self.axioms
            .retain_mut(|from| clauses.try_update(&mut from.clause));
        self.disequations.retain_mut(|into| {
            clauses.try_update(&mut into.clause) && terms.try_update(&mut into.term)
        });
    }

    /// Records the active clause `given`, and appends its inferences to `candidates`.
    pub(super) fn add_given_clause(
        &mut self,
        terms: &TermTable,
        clauses: &ClauseStore,
        given: ClauseId,
        candidates: &mut Vec<Superposition>,
    ) {
        if let Some(from) = recognize_axiom(clauses, given) {
            self.disequations
                .retain(|into| clauses.is_active(into.clause));
            candidates.extend(
                self.disequations
                    .iter()
                    .map(|&into| Superposition { from, into }),
            );
            self.axioms.push(from);
        }
        for literal in clauses.literals(given) {
            if literal.is_eligible && literal.is_disequation() && literal.is_ground(terms) {
                let into = IntoTerm {
                    term: literal.sides[0],
                    clause: given,
                    position: None,
                };
                self.axioms.retain(|from| clauses.is_active(from.clause));
                candidates.extend(self.axioms.iter().map(|&from| Superposition { from, into }));
                self.disequations.push(into);
            }
        }
    }
}

/// Returns the `X` of the clause `id` if it is a short non-unit input clause whose only equational
/// literal is `X = Y`.
fn recognize_axiom(clauses: &ClauseStore, id: ClauseId) -> Option<FromTerm> {
    let literals = clauses.literals(id);
    if clauses[id].derivation_depth > 0 || !(2..=MAX_AXIOM_LENGTH).contains(&literals.len()) {
        return None;
    }
    let mut equations = literals
        .iter()
        .enumerate()
        .filter(|(_, literal)| !literal.is_predicate());
    let (index, equation) = equations.next()?;
    let is_axiom = equations.next().is_none()
        && equation.is_positive
        && equation.sides.iter().all(|side| side.is_variable());
    is_axiom.then(|| FromTerm {
        term: equation.sides[0],
        clause: id,
        position: SidePosition::new(index, 0),
    })
}
