//! Translates the formulas, terms and types of the typed problem to terms of the tagged problem.
//!
//! A typed variable `X: t` is encoded as `s(t, X)`, so its value is a term without the outer tag.

use super::mapping::{SymbolPattern, TagMapping, VariableRole};
use crate::limits::with_stack_growth;
use crate::logic::{
    ContentHash, Formula, Symbol, Term, TermBank, TermView, Type, TypeConstructor, TypeView,
};
use ahash::HashMap;

pub(super) struct TagEncoder<'a> {
    mapping: &'a TagMapping,
    pub typed_bank: &'a mut TermBank,
    pub tagged_bank: &'a mut TermBank,
    /// The tagged symbols for the type constructors and symbols that the search introduced.
    introduced_constructors: HashMap<TypeConstructor, Symbol>,
    introduced_symbols: HashMap<Symbol, Symbol>,
    /// The encoding of each formula, and of each term without its outer tag.
    cache: HashMap<Term, Term>,
}

impl<'a> TagEncoder<'a> {
    pub fn new(
        mapping: &'a TagMapping,
        typed_bank: &'a mut TermBank,
        tagged_bank: &'a mut TermBank,
    ) -> Self {
        Self {
            mapping,
            typed_bank,
            tagged_bank,
            introduced_constructors: HashMap::default(),
            introduced_symbols: HashMap::default(),
            cache: HashMap::default(),
        }
    }

    /// Returns the values for the leading quantifiers of the tagged input at `input_index` that
    /// make it the encoding of the typed input at `typed_variables`.
    pub fn encode_quantifier_prefix(
        &mut self,
        input_index: usize,
        typed_variables: &[Term],
    ) -> Vec<Term> {
        let mut typed_variables = typed_variables.iter();
        let mut values = Vec::new();
        for (role, level) in self.mapping.quantifier_prefixes[input_index]
            .iter()
            .zip(0..)
        {
            values.push(match role {
                VariableRole::TermVariable(_) => {
                    let variable = typed_variables.next().expect("each term variable is typed");
                    self.encode_untagged(*variable)
                }
                VariableRole::TypeVariable | VariableRole::Unused => {
                    self.encode_type_variable(level)
                }
            });
        }
        values
    }

    pub fn encode_formula(&mut self, formula: Term) -> Term {
        if let Some(&encoded) = self.cache.get(&formula) {
            return encoded;
        }
        let encoded = with_stack_growth(|| match self.typed_bank.view_formula(formula) {
            Formula::Truth(value) => Term::from_bool(value),
            Formula::Not(inner) => {
                let inner = self.encode_formula(inner);
                self.tagged_bank.make_negation(inner)
            }
            Formula::Binary(connective, left, right) => {
                let left = self.encode_formula(left);
                let right = self.encode_formula(right);
                self.tagged_bank.make_binary(connective, left, right)
            }
            Formula::Equal(left, right) => {
                let left = self.encode_tagged(left);
                let right = self.encode_tagged(right);
                self.tagged_bank.make_equation(left, right)
            }
            Formula::Quantified(quantifier, predicate) => {
                let (_, body) = self.typed_bank.open_lambda(predicate);
                let body = self.encode_formula(body);
                self.tagged_bank
                    .make_quantified(quantifier, Type::INDIVIDUAL, body)
            }
            Formula::If(..) | Formula::Atom => self.encode_application(formula),
        });
        self.cache.insert(formula, encoded);
        encoded
    }

    /// Encodes `term` with its outer tag.
    pub fn encode_tagged(&mut self, term: Term) -> Term {
        let encoded_type = self.encode_type(self.typed_bank.type_of(term));
        let inner = self.encode_untagged(term);
        self.mapping
            .tags
            .make_tagged(self.tagged_bank, encoded_type, inner)
    }

    /// Encodes `terms` as the values of variables, which have no outer tags.
    pub fn encode_values(&mut self, terms: &[Term]) -> Vec<Term> {
        terms
            .iter()
            .map(|&term| self.encode_untagged(term))
            .collect()
    }

    /// Encodes `term` without its outer tag.
    pub fn encode_untagged(&mut self, term: Term) -> Term {
        if let Some(&encoded) = self.cache.get(&term) {
            return encoded;
        }
        let encoded = match self.typed_bank.view(term) {
            TermView::Bound(index) => self.tagged_bank.make_bound(index, Type::INDIVIDUAL),
            TermView::Variable(_) => {
                // Typed variables can share a number, but not an id. Even numbers encode types.
                let number = 2 * term.index() as u32 + 1;
                self.tagged_bank.make_variable(number, Type::INDIVIDUAL)
            }
            _ => with_stack_growth(|| self.encode_application(term)),
        };
        self.cache.insert(term, encoded);
        encoded
    }

    fn encode_application(&mut self, term: Term) -> Term {
        let (symbol, type_arguments, arguments) = self
            .typed_bank
            .as_symbol_application(term)
            .expect("a first-order term");
        let type_arguments = type_arguments.to_vec();
        let mut arguments = arguments.to_vec();
        for argument in &mut arguments {
            *argument = self.encode_tagged(*argument);
        }
        if let Some(pattern) = self.mapping.patterns.get(&symbol) {
            return self.instantiate_pattern(pattern, &type_arguments, &arguments);
        }
        // An introduced symbol takes its encoded type arguments before its other arguments.
        let mut all_arguments = self.encode_types(&type_arguments);
        all_arguments.extend(arguments);
        let tagged_symbol = *self.introduced_symbols.entry(symbol).or_insert_with(|| {
            let hash = self.typed_bank.signature[symbol].content_hash;
            let is_predicate = self.typed_bank.type_of(term) == Type::BOOL;
            declare_untyped_symbol(self.tagged_bank, hash, all_arguments.len(), is_predicate)
        });
        self.tagged_bank
            .apply_symbol(tagged_symbol, &[], &all_arguments)
    }

    /// Returns `pattern` at `type_arguments`, with the tagged `arguments` and without its outer
    /// tag.
    fn instantiate_pattern(
        &mut self,
        pattern: &SymbolPattern,
        type_arguments: &[Type],
        arguments: &[Term],
    ) -> Term {
        let tags = self.mapping.tags;
        let (direct_arguments, applied_arguments) = arguments.split_at(pattern.direct_count);
        let tag_types = &pattern.types[pattern.arity()..];
        let mut term = self
            .tagged_bank
            .apply_symbol(pattern.head, &[], direct_arguments);
        for (&argument, &tag_type) in applied_arguments.iter().zip(tag_types) {
            let function = self.add_tag(term, tag_type, type_arguments);
            let apply = tags.apply.expect("the pattern uses the apply symbol");
            term = self
                .tagged_bank
                .apply_symbol(apply, &[], &[function, argument]);
        }
        if pattern.has_truth_wrapper {
            let boolean = self.add_tag(term, tag_types[pattern.applied_count], type_arguments);
            let predicate = tags
                .truth_predicate
                .expect("the pattern uses the truth predicate");
            term = self.tagged_bank.apply_symbol(predicate, &[], &[boolean]);
        }
        term
    }

    /// Tags the encoded `term` with the instance of `tag_type` at `type_arguments`.
    fn add_tag(&mut self, term: Term, tag_type: Type, type_arguments: &[Type]) -> Term {
        let ty = self.typed_bank.types.instantiate(tag_type, type_arguments);
        let encoded_type = self.encode_type(ty);
        self.mapping
            .tags
            .make_tagged(self.tagged_bank, encoded_type, term)
    }

    fn encode_types(&mut self, types: &[Type]) -> Vec<Term> {
        types.iter().map(|&ty| self.encode_type(ty)).collect()
    }

    pub fn encode_type(&mut self, ty: Type) -> Term {
        let (constructor, arguments) = match self.typed_bank.types.view(ty).clone() {
            TypeView::Variable(number) => return self.encode_type_variable(number),
            TypeView::Applied(constructor, arguments) => (constructor, arguments),
        };
        let arguments = with_stack_growth(|| self.encode_types(&arguments));
        let symbol = match self.mapping.constructor_symbols.get(&constructor) {
            Some(&symbol) => symbol,
            None => *self
                .introduced_constructors
                .entry(constructor)
                .or_insert_with(|| {
                    let hash = ContentHash::from_text(self.typed_bank.types.name(constructor));
                    declare_untyped_symbol(self.tagged_bank, hash, arguments.len(), false)
                }),
        };
        self.tagged_bank.apply_symbol(symbol, &[], &arguments)
    }

    /// Encodes the type variables from 0 up to the greatest one in `formula`.
    pub fn encode_type_variables(&mut self, formula: Term) -> Vec<Term> {
        let numbers = 0..self.typed_bank.type_variable_bound(&[formula]);
        numbers
            .map(|number| self.encode_type_variable(number))
            .collect()
    }

    pub fn encode_type_variable(&mut self, number: u32) -> Term {
        self.tagged_bank.make_variable(2 * number, Type::INDIVIDUAL)
    }
}

/// Declares a fresh predicate or function of `arity` individuals, which is named after `hash`.
fn declare_untyped_symbol(
    bank: &mut TermBank,
    hash: ContentHash,
    arity: usize,
    is_predicate: bool,
) -> Symbol {
    let prefix = if is_predicate { "def" } else { "sk" };
    let result_type = if is_predicate {
        Type::BOOL
    } else {
        Type::INDIVIDUAL
    };
    let scheme = bank
        .types
        .make_function(&vec![Type::INDIVIDUAL; arity], result_type);
    bank.signature.declare_fresh_symbol(prefix, hash, 0, scheme)
}
