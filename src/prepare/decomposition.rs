//! Decomposes signed formulas, as the α, β, γ and δ rules of a tableau do, and chooses the
//! subformulas to name so that clause form stays small.

use crate::limits::with_stack_growth;
use crate::logic::{Formula, Quantifier, Term, TermBank, TermView, Type};
use ahash::HashMap;
use smallvec::SmallVec;

/// A side of a disjunction is named if distributing would give more clauses than this.
const MAX_DISTRIBUTED_CLAUSES: u32 = 12;
/// An atom with more formulas inside it than this is not split, since each doubles the clauses.
const MAX_NESTED_FORMULAS: usize = 6;

/// A formula with the truth value that it is asserted to have.
pub type SignedFormula = (Term, bool);

/// What a signed formula is equivalent to.
pub enum Decomposition {
    /// The signed formula is trivially true or trivially false.
    Constant(bool),
    Literal,
    /// The operand of a negation, with the opposite sign.
    Equivalent(SignedFormula),
    /// An α-formula.
    Conjunction([SignedFormula; 2]),
    /// One binary disjunction for a β-formula, or the conjunction of two for `<=>` and `$ite`.
    Disjunctions(SmallVec<[SignedFormula; 2], 2>),
    /// A γ-formula if `is_universal`, and otherwise a δ-formula. The body keeps the sign.
    Quantified {
        predicate: Term,
        is_universal: bool,
    },
}

/// Decomposes a signed formula at its outermost connective or quantifier.
pub fn decompose(bank: &TermBank, (formula, sign): SignedFormula) -> Decomposition {
    match bank.view_formula(formula) {
        Formula::Truth(value) => Decomposition::Constant(value == sign),
        Formula::Equal(left, right) if left == right => Decomposition::Constant(sign),
        Formula::Not(inner) => Decomposition::Equivalent((inner, !sign)),
        Formula::Binary(connective, left, right) => match connective.as_disjunction() {
            Some((result, [left_sign, right_sign])) if result == sign => {
                Decomposition::Disjunctions(SmallVec::from([[
                    (left, left_sign),
                    (right, right_sign),
                ]]))
            }
            Some((_, [left_sign, right_sign])) => {
                Decomposition::Conjunction([(left, !left_sign), (right, !right_sign)])
            }
            None if left == right => Decomposition::Constant(sign),
            None => decompose_conditional(left, (right, sign), (right, !sign)),
        },
        Formula::Quantified(quantifier, predicate) => Decomposition::Quantified {
            predicate,
            is_universal: (quantifier == Quantifier::Forall) == sign,
        },
        Formula::If(condition, then, otherwise) => {
            decompose_conditional(condition, (then, sign), (otherwise, sign))
        }
        Formula::Equal(..) | Formula::Atom => Decomposition::Literal,
    }
}

/// Decomposes a signed formula as [`decompose`] does. In addition, splits an atom into two cases
/// on the first `$ite` or formula among its arguments.
pub(super) fn decompose_with_cases(
    bank: &mut TermBank,
    (formula, sign): SignedFormula,
) -> Decomposition {
    let decomposition = decompose(bank, (formula, sign));
    if let Decomposition::Literal = decomposition
        && let Some(nested) = find_nested_conditional(bank, formula)
    {
        let then = replace_outside_lambdas(bank, formula, nested.term, nested.then);
        let otherwise = replace_outside_lambdas(bank, formula, nested.term, nested.otherwise);
        return decompose_conditional(nested.condition, (then, sign), (otherwise, sign));
    }
    decomposition
}

fn decompose_conditional(
    condition: Term,
    then: SignedFormula,
    otherwise: SignedFormula,
) -> Decomposition {
    Decomposition::Disjunctions(SmallVec::from([
        [(condition, false), then],
        [(condition, true), otherwise],
    ]))
}

/// A subterm that equals `$ite(condition, then, otherwise)`. A formula is its own condition, with
/// the branches `$true` and `$false`.
struct Conditional {
    term: Term,
    condition: Term,
    then: Term,
    otherwise: Term,
}

/// Returns the first conditional among the arguments of `atom` and outside λ-terms, unless there
/// are more than `MAX_NESTED_FORMULAS`.
fn find_nested_conditional(bank: &TermBank, atom: Term) -> Option<Conditional> {
    let (_, arguments) = bank.spine(atom);
    if !arguments
        .iter()
        .any(|&argument| bank.has_logical_constants(argument))
    {
        return None;
    }
    let mut conditionals = Vec::new();
    bank.walk(arguments, |term| {
        let is_formula = bank.type_of(term) == Type::BOOL;
        match bank.view_formula(term) {
            Formula::If(condition, then, otherwise) => {
                conditionals.push(Conditional {
                    term,
                    condition,
                    then,
                    otherwise,
                });
                !is_formula
            }
            Formula::Truth(_) => false,
            Formula::Atom => {
                bank.has_logical_constants(term) && !matches!(bank.view(term), TermView::Lambda(_))
            }
            Formula::Not(_)
            | Formula::Binary(..)
            | Formula::Quantified(..)
            | Formula::Equal(..) => {
                conditionals.push(Conditional {
                    term,
                    condition: term,
                    then: Term::TRUE,
                    otherwise: Term::FALSE,
                });
                false
            }
        }
    });
    if conditionals.len() > MAX_NESTED_FORMULAS {
        return None;
    }
    conditionals.into_iter().next()
}

/// Replaces `conditional`, which has a logical constant, by `replacement` in `atom`.
fn replace_outside_lambdas(
    bank: &mut TermBank,
    atom: Term,
    conditional: Term,
    replacement: Term,
) -> Term {
    bank.replace_subterms(atom, |bank, subterm| {
        if subterm == conditional {
            return Some(replacement);
        }
        let is_unchanged = !bank.has_logical_constants(subterm)
            || matches!(bank.view(subterm), TermView::Lambda(_));
        is_unchanged.then_some(subterm)
    })
}

/// The choice of the sides to name in one disjunction.
pub(super) struct NamingPlan {
    pub is_named: [bool; 2],
    /// An upper bound on the clauses of the disjunction, without those that define the names.
    pub clause_count: u32,
}

/// Chooses the subformulas to name, from upper bounds on their numbers of clauses.
#[derive(Default)]
pub(super) struct NamingPlanner {
    clause_count_cache: HashMap<SignedFormula, u32>,
}

impl NamingPlanner {
    /// Names the larger of the `sides`, and then the other, until their product is small enough.
    pub fn plan_disjunction(
        &mut self,
        bank: &mut TermBank,
        sides: [SignedFormula; 2],
    ) -> NamingPlan {
        let mut clause_counts = sides.map(|side| self.count_clauses(bank, side));
        let mut is_named = [false; 2];
        while clause_counts[0].saturating_mul(clause_counts[1]) > MAX_DISTRIBUTED_CLAUSES {
            let larger_side = usize::from(clause_counts[1] > clause_counts[0]);
            is_named[larger_side] = true;
            clause_counts[larger_side] = 1;
        }
        NamingPlan {
            is_named,
            clause_count: clause_counts[0] * clause_counts[1],
        }
    }

    fn count_clauses(&mut self, bank: &mut TermBank, signed: SignedFormula) -> u32 {
        let (formula, sign) = signed;
        if !bank.has_logical_constants(formula) {
            return 1;
        }
        if let Some(&count) = self.clause_count_cache.get(&signed) {
            return count;
        }
        let count = with_stack_growth(|| match decompose_with_cases(bank, signed) {
            Decomposition::Constant(true) => 0,
            Decomposition::Constant(false) | Decomposition::Literal => 1,
            Decomposition::Equivalent(inner) => self.count_clauses(bank, inner),
            Decomposition::Conjunction([left, right]) => {
                let left_count = self.count_clauses(bank, left);
                left_count.saturating_add(self.count_clauses(bank, right))
            }
            Decomposition::Disjunctions(disjunctions) => disjunctions
                .into_iter()
                .map(|sides| self.plan_disjunction(bank, sides).clause_count)
                .sum(),
            Decomposition::Quantified { predicate, .. } => {
                let (_, body) = bank.open_lambda(predicate);
                self.count_clauses(bank, (body, sign))
            }
        });
        self.clause_count_cache.insert(signed, count);
        count
    }
}
