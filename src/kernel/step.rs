//! The steps of a proof, and the inference rules that justify them.

use super::axioms::Axiom;
use crate::logic::{Term, Type};

/// The index of a step in its proof.
pub type StepId = usize;

#[derive(Clone, Debug)]
pub struct Step {
    /// A closed formula, which is asserted for all values of its type variables. In the terms of
    /// `rule`, free variable `i` is the variable of the formula's `i`th leading quantifier.
    pub formula: Term,
    pub rule: Rule,
}

#[derive(Clone, Debug)]
pub enum Rule {
    /// The formula is the problem's input with this index. Only `Negate` can use a conjecture.
    Input(usize),
    /// The formula is the negated conjunction of all conjectures, with the fresh `types` for their
    /// type variables.
    Negate {
        conjectures: Vec<StepId>,
        types: Vec<Type>,
    },
    /// The formula is `∀x̄. d(x̄) = t` for a fresh symbol `d`.
    Define,
    /// From `∀ȳ. A ⇒ ∃x. P x`, derives `∀ȳ. A ⇒ P(witness)`. The witness is a fresh symbol applied
    /// to all variables of `P`.
    Skolemize {
        parent: StepId,
        witness: Term,
    },
    Axiom(Axiom),
    /// The formula's negation contradicts `premises` and `quantifier_steps`, by congruence closure
    /// and unit propagation.
    Follows {
        premises: Vec<Premise>,
        quantifier_steps: Vec<QuantifierStep>,
    },
}

/// An earlier step, instantiated with `types` for its type variables and with `terms` for its first
/// quantifiers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Premise {
    pub step: StepId,
    pub types: Vec<Type>,
    pub terms: Vec<Term>,
}

/// Relates a quantified formula to its body, which congruence closure does not look into.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum QuantifierStep {
    /// `∀x. P x` implies `P t`, and `P t` implies `∃x. P x`. Each of `terms` instantiates the
    /// result of the previous one.
    Instance { quantified: Term, terms: Vec<Term> },
    /// The formula is equivalent to its body at `variable`, which is an eigenvariable.
    Witness { quantified: Term, variable: Term },
}

impl QuantifierStep {
    /// Returns the quantified formula, and then the terms that instantiate it.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let (quantified, values) = match self {
            Self::Instance { quantified, terms } => (quantified, terms.as_slice()),
            Self::Witness {
                quantified,
                variable,
            } => (quantified, std::slice::from_ref(variable)),
        };
        std::iter::once(quantified).chain(values).copied()
    }
}

impl Rule {
    pub fn parents(&self) -> Vec<StepId> {
        match self {
            Self::Input(_) | Self::Define | Self::Axiom(_) => Vec::new(),
            Self::Negate { conjectures, .. } => conjectures.clone(),
            Self::Skolemize { parent, .. } => vec![*parent],
            Self::Follows { premises, .. } => premises.iter().map(|premise| premise.step).collect(),
        }
    }

    /// Returns every term that the rule mentions.
    pub fn terms(&self) -> Vec<Term> {
        match self {
            Self::Input(_) | Self::Negate { .. } | Self::Define | Self::Axiom(_) => Vec::new(),
            Self::Skolemize { witness, .. } => vec![*witness],
            Self::Follows {
                premises,
                quantifier_steps,
            } => {
                let premise_terms = premises.iter().flat_map(|premise| &premise.terms).copied();
                let quantifier_terms = quantifier_steps.iter().flat_map(QuantifierStep::terms);
                premise_terms.chain(quantifier_terms).collect()
            }
        }
    }

    /// Returns mutable references to the terms of [`Self::terms`], in the same order.
    pub fn terms_mut(&mut self) -> Vec<&mut Term> {
        let mut references = Vec::new();
        match self {
            Self::Input(_) | Self::Negate { .. } | Self::Define | Self::Axiom(_) => {}
            Self::Skolemize { witness, .. } => references.push(witness),
            Self::Follows {
                premises,
                quantifier_steps,
            } => {
                for premise in premises {
                    references.extend(&mut premise.terms);
                }
                for quantifier_step in quantifier_steps {
                    match quantifier_step {
                        QuantifierStep::Instance { quantified, terms } => {
                            references.push(quantified);
                            references.extend(terms);
                        }
                        QuantifierStep::Witness {
                            quantified,
                            variable,
                        } => {
                            references.push(quantified);
                            references.push(variable);
                        }
                    }
                }
            }
        }
        references
    }
}
