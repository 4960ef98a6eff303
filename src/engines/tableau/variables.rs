//! Bit sets of a pattern clause's variables, and substitutions for them.

use crate::limits::with_stack_growth;
use crate::logic::{Term, TermBank, TermView, Type, TypeView};
use smallvec::SmallVec;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

pub const MAX_TERM_VARIABLES: usize = 48;
pub const MAX_TYPE_VARIABLES: usize = u64::BITS as usize - MAX_TERM_VARIABLES;

/// A term variable or a type variable of a pattern clause, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Term(usize),
    Type(usize),
}

/// A set with one bit for each term variable, followed by one for each type variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VariableSet(u64);

impl VariableSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL_TERM_VARIABLES: Self = Self((1 << MAX_TERM_VARIABLES) - 1);

    /// Returns the type variables of `ty`.
    pub fn from_type(bank: &TermBank, ty: Type) -> Self {
        let mut variables = Self::EMPTY;
        if bank.types.variable_bound(ty) > 0 {
            bank.types.walk(ty, &mut |view| {
                if let TypeView::Variable(index) = *view {
                    variables.insert(Variable::Type(index as usize));
                }
            });
        }
        variables
    }

    #[inline]
    pub fn insert(&mut self, variable: Variable) {
        *self |= variable.into();
    }

    #[inline]
    pub fn contains(self, variable: Variable) -> bool {
        self.intersects(variable.into())
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn is_subset(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// Returns the first term variable, or else the first type variable.
    pub fn first(self) -> Option<Variable> {
        if self.is_empty() {
            return None;
        }
        let bit_index = self.0.trailing_zeros() as usize;
        Some(match bit_index.checked_sub(MAX_TERM_VARIABLES) {
            Some(index) => Variable::Type(index),
            None => Variable::Term(bit_index),
        })
    }
}

impl From<Variable> for VariableSet {
    #[inline]
    fn from(variable: Variable) -> Self {
        match variable {
            Variable::Term(index) => {
                debug_assert!(
                    index < MAX_TERM_VARIABLES,
                    "term variable {index} has no bit"
                );
                Self(1 << index)
            }
            Variable::Type(index) => Self(1 << (MAX_TERM_VARIABLES + index)),
        }
    }
}

impl BitOr for VariableSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for VariableSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for VariableSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for VariableSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// Memoizes the free term and type variables of terms.
#[derive(Default)]
pub struct FreeVariableCache {
    /// Indexed by term. An empty set means that the term has not been visited.
    sets: Vec<VariableSet>,
}

impl FreeVariableCache {
    #[inline]
    pub fn get(&mut self, bank: &TermBank, term: Term) -> VariableSet {
        if let Some(&cached) = self.sets.get(term.index())
            && !cached.is_empty()
        {
            cached
        } else if bank.has_variables(term) || bank.has_type_variables(term) {
            with_stack_growth(|| self.compute_set(bank, term))
        } else {
            VariableSet::EMPTY
        }
    }

    fn compute_set(&mut self, bank: &TermBank, term: Term) -> VariableSet {
        let mut variables = VariableSet::from_type(bank, bank.type_of(term));
        match bank.view(term) {
            TermView::Constant(_, type_arguments) => {
                for &ty in type_arguments {
                    variables |= VariableSet::from_type(bank, ty);
                }
            }
            TermView::Variable(index) => variables.insert(Variable::Term(index as usize)),
            TermView::Bound(_) => {}
            TermView::Applied(head, arguments) => {
                variables |= self.get(bank, head);
                for &argument in arguments {
                    variables |= self.get(bank, argument);
                }
            }
            TermView::Lambda(body) => variables |= self.get(bank, body),
        }
        if self.sets.len() <= term.index() {
            self.sets.resize(term.index() + 1, VariableSet::EMPTY);
        }
        self.sets[term.index()] = variables;
        variables
    }
}

/// Values for all type variables of a pattern clause, and for some of its term variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Substitution {
    pub types: SmallVec<Type, 4>,
    pub terms: SmallVec<Option<Term>, 6>,
}

impl Substitution {
    pub fn apply(&self, bank: &mut TermBank, term: Term) -> Term {
        let type_instance = bank.instantiate_types(term, &self.types);
        bank.substitute_variables(type_instance, |bank, variable| match bank.view(variable) {
            TermView::Variable(index) => self.terms[index as usize],
            _ => None,
        })
    }
}
