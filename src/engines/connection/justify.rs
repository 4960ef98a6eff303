//! Translates a refutation of ground instances into kernel steps.
//!
//! Each clause of the unsatisfiable core is an instance of a prepared clause, or is valid in the
//! theory of equality.

use super::decoder::InstanceDecoder;
use super::encoding::{ClauseOrigin, VariableSource};
use super::ground::{GroundInstances, GroundRefutation, InstanceSource};
use super::ids::ClauseId;
use super::terms::TermId;
use crate::engines::common::first_order_encoding::Decoder;
use crate::engines::common::sat::{Lit, RefutationWriter};
use crate::kernel::{Derivation, Premise};
use crate::logic::{Term, Type};
use crate::prepare::{Literal, ProofBuilder};
use ahash::HashMap;

/// Returns the whole derivation, from the input formulas to `$false`.
pub fn build_derivation(refutation: &GroundRefutation, justifier: ProofBuilder) -> Derivation {
    let mut writer = InstanceWriter {
        instances: &refutation.instances,
        justifier,
        term_cache: HashMap::default(),
    };
    // The prepared clauses introduce the Skolem symbols, so they all precede the first instance.
    for &sat_clause_id in &refutation.proof.core {
        if let Some((clause, _)) = writer.find_prepared_source(sat_clause_id) {
            writer.justifier.derive_clause(clause.index());
        }
    }
    refutation.proof.write_derivation(&mut writer);
    writer.justifier.proof.derivation
}

struct InstanceWriter<'i, 'j> {
    instances: &'i GroundInstances<'i>,
    justifier: ProofBuilder<'j>,
    term_cache: HashMap<TermId, Term>,
}

impl RefutationWriter for InstanceWriter<'_, '_> {
    fn decode_literal(&mut self, literal: Lit) -> Literal {
        let atom = self.instances.atom_of(literal);
        Literal {
            atom: self.decoder().decode_term(atom, Type::BOOL),
            positive: literal.is_positive(),
        }
    }

    fn derive_core_clause(&mut self, clause_id: u32, literals: &[Literal]) -> Premise {
        let Some((clause, bindings)) = self.find_prepared_source(clause_id) else {
            // The kernel's congruence closure proves it without premises.
            return self
                .justifier
                .add_clause_step(literals, Vec::new())
                .to_premise();
        };
        let instance = self.instantiate_clause(clause, bindings);
        if literals.len() == self.instances.matrix()[clause].literals.len() {
            return instance;
        }
        // Literals have been merged or removed, which unit propagation would not see.
        self.justifier
            .add_clause_step(literals, vec![instance])
            .to_premise()
    }

    fn with_justifier<T>(&mut self, write: impl FnOnce(&mut ProofBuilder) -> T) -> T {
        write(&mut self.justifier)
    }
}

impl InstanceWriter<'_, '_> {
    fn decoder(&mut self) -> InstanceDecoder<'_> {
        InstanceDecoder {
            instances: self.instances,
            bank: self.justifier.bank(),
            term_cache: &mut self.term_cache,
        }
    }

    /// Returns the prepared clause that a clause of the solver instantiates, and its bindings.
    fn find_prepared_source(&self, sat_clause_id: u32) -> Option<(ClauseId, TermId)> {
        let InstanceSource::Clause {
            clause, bindings, ..
        } = self.instances.source_of(sat_clause_id)
        else {
            return None;
        };
        let origin = self.instances.matrix()[clause].origin;
        matches!(origin, ClauseOrigin::Prepared { .. }).then_some((clause, bindings))
    }

    /// Returns the step that states `clause`, instantiated with the arguments of `bindings`.
    fn instantiate_clause(&mut self, clause: ClauseId, bindings: TermId) -> Premise {
        let instances = self.instances;
        let fact = self.justifier.derive_clause(clause.index());
        let sources = &instances.matrix()[clause].variable_sources;
        let mut types = Vec::new();
        let mut values: HashMap<Term, TermId> = HashMap::default();
        for (&source, &value) in sources.iter().zip(instances.terms().arguments(bindings)) {
            match source {
                VariableSource::Type(index) => {
                    let index = index as usize;
                    types.resize(types.len().max(index + 1), Type::INDIVIDUAL);
                    types[index] = self.decoder().decode_type(value);
                }
                VariableSource::Term(variable) => {
                    values.insert(variable, value);
                }
            }
        }
        let mut terms = Vec::with_capacity(fact.variables.len());
        for variable in &fact.variables {
            let bank = self.justifier.bank();
            let ty = bank.types.instantiate(bank.type_of(*variable), &types);
            terms.push(match values.get(variable) {
                Some(&value) => self.decoder().decode_term(value, ty),
                None => bank.make_variable(0, ty),
            });
        }
        Premise {
            step: fact.step,
            terms,
            types,
        }
    }
}
