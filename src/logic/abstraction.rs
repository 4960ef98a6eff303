//! λ-abstraction of a term over its variables or subterms.

use super::substitution::LeafKind;
use super::term::{Term, TermView};
use super::term_bank::TermBank;
use super::types::Type;
use ahash::HashMap;

/// A term in λ-lifted form: `function`, instantiated with `types` and applied to `arguments`, is
/// the term. Terms that differ only in the names of their variables have the same `function`.
#[derive(Clone, Debug)]
pub struct Abstraction {
    /// A closed term, whose type variables are numbered from 0 in order of first occurrence.
    pub function: Term,
    pub types: Vec<Type>,
    /// The free variables and loose indices of the term, in reverse order of first occurrence.
    pub arguments: Vec<Term>,
}

impl TermBank {
    /// Abstracts `term` over all its free variables, loose indices and type variables.
    pub fn lambda_lift(&mut self, term: Term) -> Abstraction {
        let mut arguments = Vec::new();
        let mut parameter_indices = HashMap::default();
        let body = self.replace_leaves(
            term,
            LeafKind::LooseIndexOrFreeVariable,
            |bank, leaf, depth| {
                let ty = bank.type_of(leaf);
                let argument = match bank.view(leaf) {
                    TermView::Bound(index) => bank.make_bound(index - depth, ty),
                    _ => leaf,
                };
                let parameter_index = *parameter_indices.entry(argument).or_insert_with(|| {
                    arguments.push(argument);
                    arguments.len() as u32 - 1
                });
                bank.make_bound(depth + parameter_index, ty)
            },
        );
        arguments.reverse();
        let function = self.make_lambdas(&arguments, body);

        let numbers = self.collect_type_variables(&[function]);
        let types: Vec<Type> = numbers
            .into_iter()
            .map(|number| self.types.make_variable(number))
            .collect();
        let renaming = self.types.build_renaming(&types);
        Abstraction {
            function: self.instantiate_types(function, &renaming),
            types,
            arguments,
        }
    }

    /// Returns the function that gives `term` when it is applied to `subterms`, and in which they
    /// do not occur. Each of the `subterms` must be a free variable or a closed term.
    pub fn abstract_subterms(&mut self, subterms: &[Term], term: Term) -> Term {
        let mut placeholders = Vec::new();
        let mut placeholders_by_subterm = HashMap::default();
        for (&subterm, index) in subterms.iter().zip(0..) {
            // Other variables are numbered upwards from 0, so these numbers are unused.
            let placeholder = self.make_variable(u32::MAX - index, self.type_of(subterm));
            placeholders.push(placeholder);
            placeholders_by_subterm.insert(subterm, placeholder);
        }
        let context = self.replace_subterms(term, |_, subterm| {
            placeholders_by_subterm.get(&subterm).copied()
        });
        let body = self.replace_variables_by_indices(&placeholders, context);
        self.make_lambdas(&placeholders, body)
    }

    /// Wraps `body` in one λ for each of the `parameters`, of which only the types are used. The
    /// last parameter is de Bruijn index 0.
    pub fn make_lambdas(&mut self, parameters: &[Term], body: Term) -> Term {
        let mut function = body;
        for &parameter in parameters.iter().rev() {
            function = self.make_lambda(self.type_of(parameter), function);
        }
        function
    }

    /// Replaces the free `variables` in `term` by loose indices, the last variable by index 0.
    pub(super) fn replace_variables_by_indices(&mut self, variables: &[Term], term: Term) -> Term {
        let indices: HashMap<Term, u32> = variables.iter().rev().copied().zip(0..).collect();
        self.substitute_variables(term, |bank, variable| {
            let &index = indices.get(&variable)?;
            Some(bank.make_bound(index, bank.type_of(variable)))
        })
    }
}
