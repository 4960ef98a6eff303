//! Enumerates the closed λ-terms of a type over a set of constants, in order of size.
//!
//! The size of a term is its number of heads. The terms of one size, type and binder context are
//! built from the memoized terms of smaller sizes.

use crate::limits::{count_step, with_stack_growth};
use crate::logic::{Connective, Formula, Symbol, Term, TermBank, Type};
use ahash::HashMap;
use std::sync::Arc;

const MAX_TERM_SIZE: u32 = 9;
/// The maximum number of terms that have the same size, type and binder context.
const MAX_TERMS_PER_SIZE: usize = 1500;
/// The maximum number of types over which one formula's outermost quantifier may range.
const MAX_QUANTIFIED_TYPES: usize = 2;

/// The closed terms of one type, up to `max_size`.
#[derive(Default)]
struct EnumeratedPrefix {
    terms: Vec<Term>,
    max_size: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct CacheKey {
    /// The types of the enclosing binders, outermost first.
    context: Vec<Type>,
    ty: Type,
    size: u32,
}

pub struct TermEnumerator {
    constants: Vec<Term>,
    prefixes: HashMap<Type, EnumeratedPrefix>,
    term_cache: HashMap<CacheKey, Arc<[Term]>>,
}

impl TermEnumerator {
    pub fn new(constants: Vec<Term>) -> Self {
        Self {
            constants,
            prefixes: HashMap::default(),
            term_cache: HashMap::default(),
        }
    }

    /// Returns the term at `index` in the enumeration of `ty`, or `None` beyond its end.
    pub fn get_term(&mut self, bank: &mut TermBank, ty: Type, index: usize) -> Option<Term> {
        loop {
            let prefix = self.prefixes.entry(ty).or_default();
            if index < prefix.terms.len() || prefix.max_size == MAX_TERM_SIZE {
                return prefix.terms.get(index).copied();
            }
            prefix.max_size += 1;
            let size = prefix.max_size;
            let terms = self.enumerate_terms(bank, &[], ty, size);
            self.prefixes
                .entry(ty)
                .or_default()
                .terms
                .extend_from_slice(&terms);
        }
    }

    fn enumerate_terms(
        &mut self,
        bank: &mut TermBank,
        context: &[Type],
        ty: Type,
        size: u32,
    ) -> Arc<[Term]> {
        let key = CacheKey {
            context: context.to_vec(),
            ty,
            size,
        };
        if let Some(terms) = self.term_cache.get(&key) {
            return Arc::clone(terms);
        }
        let terms: Arc<[Term]> = with_stack_growth(|| match bank.types.as_arrow(ty) {
            Some((parameter_type, result_type)) => {
                let inner_context = [context, &[parameter_type]].concat();
                let bodies = self.enumerate_terms(bank, &inner_context, result_type, size);
                bodies
                    .iter()
                    .map(|&body| bank.make_lambda(parameter_type, body))
                    .collect()
            }
            None => self.enumerate_applications(bank, context, ty, size).into(),
        });
        self.term_cache.insert(key, Arc::clone(&terms));
        terms
    }

    /// Returns fully applied terms of the base type `ty`, divided evenly among the possible heads.
    fn enumerate_applications(
        &mut self,
        bank: &mut TermBank,
        context: &[Type],
        ty: Type,
        size: u32,
    ) -> Vec<Term> {
        let mut heads = Vec::new();
        for (de_bruijn_index, &bound_type) in context.iter().rev().enumerate() {
            heads.push(bank.make_bound(de_bruijn_index as u32, bound_type));
        }
        heads.extend(&self.constants);
        if ty == Type::BOOL {
            heads.extend(list_logical_heads(bank, context, &heads, size));
        }
        heads.retain(|&head| bank.types.uncurry(bank.type_of(head)).1 == ty);

        let mut terms = Vec::new();
        for (head_index, &head) in heads.iter().enumerate() {
            let quota = (MAX_TERMS_PER_SIZE - terms.len()) / (heads.len() - head_index);
            let max_count = terms.len() + quota;
            self.push_applications(bank, context, head, size - 1, max_count, &mut terms);
        }
        terms
    }

    /// Pushes the full applications of `function` to arguments whose sizes sum to `total_size`,
    /// until `terms` has `max_count` elements.
    fn push_applications(
        &mut self,
        bank: &mut TermBank,
        context: &[Type],
        function: Term,
        total_size: u32,
        max_count: usize,
        terms: &mut Vec<Term>,
    ) {
        let Some((parameter_type, result_type)) = bank.types.as_arrow(bank.type_of(function))
        else {
            if total_size == 0 && !is_redundant(bank, function) {
                terms.push(function);
            }
            return;
        };
        let later_argument_count = bank.types.uncurry(result_type).0.len() as u32;
        let min_size = if later_argument_count == 0 {
            total_size.max(1)
        } else {
            1
        };
        let max_size = total_size.saturating_sub(later_argument_count);
        for size in min_size..=max_size {
            for &argument in self
                .enumerate_terms(bank, context, parameter_type, size)
                .iter()
            {
                count_step();
                if terms.len() >= max_count {
                    return;
                }
                let applied = bank.apply(function, &[argument]);
                self.push_applications(bank, context, applied, total_size - size, max_count, terms);
            }
        }
    }
}

/// Returns the connectives, equality at the types of the bound variables and of their results, and
/// the quantifiers over the first parameter types of `heads`.
fn list_logical_heads(
    bank: &mut TermBank,
    context: &[Type],
    heads: &[Term],
    size: u32,
) -> Vec<Term> {
    let mut logical_heads = if size == 1 {
        vec![Term::FALSE, Term::TRUE]
    } else {
        vec![bank.make_constant(Symbol::NOT, &[])]
    };
    let bound_types = context
        .iter()
        .flat_map(|&ty| [ty, bank.types.uncurry(ty).1]);
    for ty in collect_non_boolean_types(bound_types, usize::MAX) {
        logical_heads.push(bank.make_constant(Symbol::EQUAL, &[ty]));
    }
    logical_heads.push(bank.make_constant(Symbol::AND, &[]));
    logical_heads.push(bank.make_constant(Symbol::OR, &[]));
    let parameter_types = heads
        .iter()
        .flat_map(|&head| bank.types.uncurry(bank.type_of(head)).0);
    for ty in collect_non_boolean_types(parameter_types, MAX_QUANTIFIED_TYPES) {
        logical_heads.push(bank.make_constant(Symbol::EXISTS, &[ty]));
        logical_heads.push(bank.make_constant(Symbol::FORALL, &[ty]));
    }
    logical_heads
}

/// Returns the first `max_count` distinct `types` other than `$o`.
fn collect_non_boolean_types(types: impl Iterator<Item = Type>, max_count: usize) -> Vec<Type> {
    let mut distinct_types = Vec::new();
    for ty in types {
        if ty != Type::BOOL && !distinct_types.contains(&ty) {
            distinct_types.push(ty);
        }
        if distinct_types.len() == max_count {
            break;
        }
    }
    distinct_types
}

/// Returns true if the enumeration has another term that is equivalent to `term`.
fn is_redundant(bank: &mut TermBank, term: Term) -> bool {
    let is_truth_value = |operand| matches!(bank.view_formula(operand), Formula::Truth(_));
    match bank.view_formula(term) {
        Formula::Not(inner) => matches!(
            bank.view_formula(inner),
            Formula::Truth(_) | Formula::Not(_) | Formula::Binary(..) | Formula::Quantified(..)
        ),
        Formula::Binary(Connective::And | Connective::Or, left, right) => {
            left >= right || is_truth_value(left) || is_truth_value(right)
        }
        Formula::Equal(left, right) => left >= right,
        Formula::Quantified(_, predicate) => {
            let (_, body) = bank.open_lambda(predicate);
            !bank.has_loose_index(body, 0)
        }
        _ => false,
    }
}
