//! Decodes the terms of ground instances into typed terms.
//!
//! The placeholder for unbound variables becomes `$i` as a type, and as a term one free variable of
//! each type.

use super::ground::GroundInstances;
use super::terms::TermId;
use crate::engines::common::first_order_encoding::{
    Decoder, decode_compound_term, decode_compound_type,
};
use crate::logic::{Term, TermBank, Type};
use crate::premises::DerivedLiterals;
use ahash::HashMap;

pub struct InstanceDecoder<'a> {
    pub instances: &'a GroundInstances<'a>,
    pub bank: &'a mut TermBank,
    pub term_cache: &'a mut HashMap<TermId, Term>,
}

/// Returns the oldest literals of the current model of `instances`. `bank` is that of their clauses.
pub fn decode_model(instances: &GroundInstances, mut bank: TermBank) -> DerivedLiterals {
    let mut decoder = InstanceDecoder {
        instances,
        bank: &mut bank,
        term_cache: &mut HashMap::default(),
    };
    let mut literals = Vec::new();
    for assigned in instances.iter_model().take(DerivedLiterals::MAX_COUNT) {
        let atom = decoder.decode_term(assigned.atom, Type::BOOL);
        literals.push((atom, assigned.true_literal.is_positive()));
    }
    DerivedLiterals { bank, literals }
}

impl Decoder for InstanceDecoder<'_> {
    type Id = TermId;

    fn output_bank(&mut self) -> &mut TermBank {
        self.bank
    }

    fn decode_type(&mut self, id: TermId) -> Type {
        if id.is_variable() {
            return Type::INDIVIDUAL;
        }
        let instances = self.instances;
        let (functor, arguments) = instances.terms().decompose(id);
        decode_compound_type(self, instances.matrix()[functor].kind, arguments)
    }

    fn decode_term(&mut self, id: TermId, ty: Type) -> Term {
        if id.is_variable() {
            return self.bank.make_variable(0, ty);
        }
        if let Some(&term) = self.term_cache.get(&id) {
            return term;
        }
        let instances = self.instances;
        let (functor, arguments) = instances.terms().decompose(id);
        let info = &instances.matrix()[functor];
        let term = decode_compound_term(self, info.kind, info.type_arity, arguments);
        self.term_cache.insert(id, term);
        term
    }
}
