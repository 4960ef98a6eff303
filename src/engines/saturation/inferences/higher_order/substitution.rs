//! Idempotent substitutions of λ-terms and types, and the general bindings that extend them.

use crate::engines::saturation::terms::{TermId, TermStore};
use crate::logic::{Term, TermBank, TermView, Type, TypeView};

#[derive(Clone)]
pub struct Substitution {
    /// Each bound variable's index with its value.
    terms: Vec<(u32, Term)>,
    /// Each bound type variable's index with its value.
    types: Vec<(u32, Type)>,
    /// The least variable index that is unused.
    next_variable: u32,
}

impl Substitution {
    /// Returns the identity on the variables below `variable_bound`.
    pub fn new(variable_bound: usize) -> Self {
        Self {
            terms: Vec::new(),
            types: Vec::new(),
            next_variable: variable_bound as u32,
        }
    }

    /// Returns an exclusive upper bound on the variable indices of an instance.
    pub fn variable_bound(&self) -> usize {
        self.next_variable as usize
    }

    /// Returns the encoded values of the variables below `variable_bound`.
    pub fn encode_bindings(&self, terms: &mut TermStore, variable_bound: usize) -> Vec<TermId> {
        let mut bindings = vec![TermId::NONE; variable_bound];
        for (binding, index) in bindings.iter_mut().zip(0..) {
            if let Some(term) = find_value(&self.terms, index) {
                *binding = terms.encode(term);
            } else if let Some(ty) = find_value(&self.types, index) {
                *binding = terms.encode_type(ty);
            }
        }
        bindings
    }

    pub fn create_variable(&mut self, bank: &mut TermBank, ty: Type) -> Term {
        self.next_variable += 1;
        bank.make_variable(self.next_variable - 1, ty)
    }

    /// Applies `head` to fresh variables, each applied to `parameters`, until it has `result_type`.
    /// The result is the body of an imitation or a projection binding.
    pub fn build_general_body(
        &mut self,
        bank: &mut TermBank,
        head: Term,
        parameters: &[Term],
        result_type: Type,
    ) -> Option<Term> {
        let parameter_types: Vec<Type> = parameters
            .iter()
            .map(|&parameter| bank.type_of(parameter))
            .collect();
        let mut body = head;
        while bank.type_of(body) != result_type {
            let (argument_type, _) = bank.types.as_arrow(bank.type_of(body))?;
            let variable_type = bank.types.make_function(&parameter_types, argument_type);
            let variable = self.create_variable(bank, variable_type);
            let argument = bank.apply(variable, parameters);
            body = bank.apply(body, &[argument]);
        }
        Some(body)
    }

    /// Binds `variable` to `value`, and applies the binding to `pairs`. `value` must be closed,
    /// have the variable's type, and not contain the variable.
    pub fn bind(
        &mut self,
        bank: &mut TermBank,
        variable: Term,
        value: Term,
        pairs: &mut [[Term; 2]],
    ) {
        let TermView::Variable(index) = bank.view(variable) else {
            unreachable!("{variable:?} is not a variable")
        };
        self.update_terms(pairs, |term| {
            bank.substitute_variables(term, |_, other| (other == variable).then_some(value))
        });
        self.terms.push((index, value));
    }

    /// Unifies two types, and applies the new bindings to `pairs`. Returns true on success.
    pub fn unify_types(
        &mut self,
        bank: &mut TermBank,
        types: [Type; 2],
        pairs: &mut [[Term; 2]],
    ) -> bool {
        let mut pending = vec![types];
        while let Some([left, right]) = pending.pop() {
            if left == right {
                continue;
            }
            let (index, value) = match (bank.types.view(left), bank.types.view(right)) {
                (&TypeView::Variable(index), _) => (index, right),
                (_, &TypeView::Variable(index)) => (index, left),
                (
                    TypeView::Applied(left_head, left_arguments),
                    TypeView::Applied(right_head, right_arguments),
                ) => {
                    if left_head != right_head {
                        return false;
                    }
                    for (&left, &right) in left_arguments.iter().zip(right_arguments) {
                        pending.push([left, right]);
                    }
                    continue;
                }
            };
            let mut occurs = false;
            bank.types.walk(value, &mut |view| {
                occurs |= *view == TypeView::Variable(index)
            });
            if occurs {
                return false;
            }
            let mut bindings = bank.types.make_variables(index as usize);
            bindings.push(value);
            for ty in pending.iter_mut().flatten() {
                *ty = bank.types.instantiate(*ty, &bindings);
            }
            for (_, ty) in &mut self.types {
                *ty = bank.types.instantiate(*ty, &bindings);
            }
            self.update_terms(pairs, |term| bank.instantiate_types(term, &bindings));
            self.types.push((index, value));
        }
        true
    }

    /// Applies `transform` to `pairs` and to the values of the bound variables.
    fn update_terms(&mut self, pairs: &mut [[Term; 2]], mut transform: impl FnMut(Term) -> Term) {
        for term in pairs.as_flattened_mut() {
            *term = transform(*term);
        }
        for (_, term) in &mut self.terms {
            *term = transform(*term);
        }
    }
}

fn find_value<T: Copy>(bindings: &[(u32, T)], variable_index: u32) -> Option<T> {
    let binding = bindings.iter().find(|&&(index, _)| index == variable_index);
    binding.map(|&(_, value)| value)
}

/// Returns the de Bruijn indices by which the body of a function of `arguments` refers to them.
pub fn build_parameters(bank: &mut TermBank, arguments: &[Term]) -> Vec<Term> {
    let indices = (0..arguments.len() as u32).rev();
    arguments
        .iter()
        .zip(indices)
        .map(|(&argument, index)| bank.make_bound(index, bank.type_of(argument)))
        .collect()
}
