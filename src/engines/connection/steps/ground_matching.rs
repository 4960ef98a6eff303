//! Ground matching: instantiating a goal to a ground literal that the SAT model falsifies.
//!
//! A goal with variables is matched against the ground atoms that the search has generated. A match
//! binds the variables to terms that already occur in instances, so the results of earlier tableaux
//! serve as unit lemmas without being derived again.

use crate::engines::common::sat::Lit;
use crate::engines::connection::alternatives::{Alternative, AlternativeStack};
use crate::engines::connection::context::StepContext;
use crate::engines::connection::ground::{GroundInstances, Grounder};
use crate::engines::connection::ids::{FunctorId, NodeId};
use crate::engines::connection::matrix::Matrix;
use crate::engines::connection::substitution::{OffsetTerm, Substitution};
use crate::engines::connection::tableau::Step;
use crate::engines::connection::terms::{TermId, TermStore};
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use smallvec::SmallVec;

/// The number of subterms that the linear pre-check of one atom may visit.
const LINEAR_MATCH_STEP_LIMIT: usize = 100;
/// The number of subterms that applying one match may visit.
const MATCH_STEP_LIMIT: usize = 200;
/// A uniform sample is raised to this power, which favours the older atoms.
const SAMPLING_EXPONENT: i32 = 3;

const LOOKUP_TICKS: u64 = 6;
const SAMPLE_TICKS: u64 = 2;
const MATCH_SUBTERM_TICKS: u64 = 1;

/// Pushes the ground matches for `node`. They cost nothing, and are ordered by the atom's weight.
#[inline(never)]
pub fn push_alternatives(
    context: &mut StepContext,
    grounder: &mut Grounder,
    alternatives: &mut AlternativeStack,
    random: &mut Xoshiro256PlusPlus,
    node: NodeId,
) {
    let pattern = grounder.goal_atom(node);
    if pattern.is_ground() {
        return;
    }
    let mode = context.mode;
    let is_positive = context.tableau[node].goal.key.is_positive();
    let max_sample_count = mode.ground_match_count as usize;
    let instances = grounder.instances_mut();
    for atom in sample_atoms(
        instances,
        pattern,
        is_positive,
        max_sample_count,
        random,
        &mut context.ticks,
    ) {
        let log_weight = grounder.compute_weight(atom).ln_1p();
        alternatives.push(Alternative {
            step: Step::GroundMatch(atom),
            cost: 0.0,
            sort_key: mode.ground_match_weight_penalty * log_weight - mode.ground_match_bonus,
        });
    }
}

/// Matches `goal_atom` with `ground_atom`, which is a term of `ground_terms`. After a failure, the
/// caller must roll back `substitution`.
pub fn apply_match(
    matrix: &Matrix,
    ground_terms: &TermStore,
    substitution: &mut Substitution,
    goal_atom: OffsetTerm,
    ground_atom: TermId,
    ticks: &mut u64,
) -> bool {
    let mut matcher = Matcher {
        matrix,
        ground_terms,
        substitution,
        remaining_steps: MATCH_STEP_LIMIT,
    };
    let is_matched = matcher.match_term(goal_atom, ground_atom);
    *ticks += MATCH_SUBTERM_TICKS * (MATCH_STEP_LIMIT - matcher.remaining_steps) as u64;
    is_matched
}

/// Returns a random sample of the ground atoms that may match `pattern` and whose literal with the
/// sign `is_positive` is false in the model.
fn sample_atoms(
    instances: &mut GroundInstances,
    pattern: TermId,
    is_positive: bool,
    max_sample_count: usize,
    random: &mut Xoshiro256PlusPlus,
    ticks: &mut u64,
) -> SmallVec<TermId, 8> {
    let terms = instances.terms();
    let variables = instances.find_atom_candidates(pattern);
    let sample_count = max_sample_count.min(variables.len());
    *ticks += LOOKUP_TICKS + SAMPLE_TICKS * sample_count as u64;

    let mut atoms = SmallVec::<TermId, 8>::new();
    let mut flipped_equations = SmallVec::<[TermId; 3], 8>::new();
    for sample_index in 0..sample_count {
        let index = if sample_count == variables.len() {
            sample_index
        } else {
            (variables.len() as f32 * random.random::<f32>().powi(SAMPLING_EXPONENT)) as usize
        };
        let literal = Lit::new(variables[index.min(variables.len() - 1)], is_positive);
        if instances.is_true(literal) {
            continue;
        }
        let atom = instances.atom_of(literal);
        let mut remaining_steps = LINEAR_MATCH_STEP_LIMIT;
        if match_linear(terms, pattern, atom, &mut remaining_steps) {
            atoms.push(atom);
        } else if let Some([ty, left, right]) = terms.as_equation(atom)
            && let Some([_, left_pattern, right_pattern]) = terms.as_equation(pattern)
            && match_linear(terms, left_pattern, right, &mut remaining_steps)
            && match_linear(terms, right_pattern, left, &mut remaining_steps)
        {
            flipped_equations.push([ty, right, left]);
        }
    }
    for arguments in flipped_equations {
        atoms.push(
            instances
                .terms_mut()
                .intern(FunctorId::EQUALITY, &arguments),
        );
    }
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}

/// Matches `pattern` with `target` as if no variable occurred twice in `pattern`.
fn match_linear(
    terms: &TermStore,
    pattern: TermId,
    target: TermId,
    remaining_steps: &mut usize,
) -> bool {
    if pattern.is_variable() {
        return true;
    }
    if pattern.is_ground() {
        return pattern == target;
    }
    *remaining_steps = remaining_steps.saturating_sub(1);
    if terms.functor(pattern) != terms.functor(target) || *remaining_steps == 0 {
        return false;
    }
    let mut pairs = terms.arguments(pattern).iter().zip(terms.arguments(target));
    pairs.all(|(&pattern, &target)| match_linear(terms, pattern, target, remaining_steps))
}

/// Matches a term of the tableau with a ground term of another store.
struct Matcher<'m, 'a> {
    matrix: &'m Matrix,
    ground_terms: &'m TermStore,
    substitution: &'m mut Substitution<'a>,
    remaining_steps: usize,
}

impl Matcher<'_, '_> {
    fn match_term(&mut self, term: OffsetTerm, target: TermId) -> bool {
        if self.remaining_steps == 0 {
            return false;
        }
        self.remaining_steps -= 1;
        let (functor, target_arguments) = self.ground_terms.decompose(target);
        let mut term = self.substitution.dereference(term);
        // A binding must be a term of the matrix, so the target is rebuilt from templates.
        if term.id.is_variable() {
            let offset = self
                .substitution
                .allocate_variables(target_arguments.len() as u32);
            let template = OffsetTerm::new(self.matrix[functor].template, offset);
            self.substitution
                .bind_variable(term.variable_index(), template);
            term = template;
        }
        let (term_functor, arguments) = self.matrix.terms().decompose(term.id);
        let mut pairs = arguments.iter().zip(target_arguments);
        term_functor == functor
            && pairs.all(|(&argument, &target)| self.match_term(term.with_id(argument), target))
    }
}
