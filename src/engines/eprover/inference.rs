//! Derives one clause of E's proof from its parents, since E prints neither substitutions nor
//! intermediate clauses.
//!
//! The variables of the clause C are replaced by Skolem constants, and the saturation engine
//! refutes the parents together with ¬C. Each step D of that refutation then becomes the step C ∨
//! D, with the constants generalized to variables again. So the last step, `$false`, becomes C.

use crate::engines::common::slice_cache::SliceCache;
use crate::engines::{Progress, SearchInput, SearchMode, saturation};
use crate::kernel::{Derivation, Rule, Step, StepId};
use crate::logic::{ContentHash, Input, Problem, Role, Term, TermBank, TermImporter, Type};
use std::sync::LazyLock;

/// The generalized constants become variables from this number on, which no step's variable has.
const FIRST_GENERALIZED_VARIABLE: u32 = 1 << 24;
/// The modes run round-robin, with these quanta in ticks.
const QUANTA: [u64; 4] = [5_000, 20_000, 100_000, 500_000];

/// None of these modes introduces a symbol.
static MODES: LazyLock<[saturation::Mode; 3]> = LazyLock::new(|| {
    let common_options = "splitting = 'never'\ninline_size = 0\nmost_symbols = 30000";
    [
        "start = 'first'",
        "start = 'support'\nselection = 'never'",
        "start = 'first'\nselection = 'never'\nordering = 'lpo'",
    ]
    .map(|options| {
        toml::from_str(&format!("{common_options}\n{options}")).expect("the mode is valid")
    })
});

/// The step of the outer derivation that stands for a step of the refutation.
#[derive(Clone, Copy)]
struct LiftedStep<'a> {
    step: StepId,
    /// The variables that the step is quantified over in addition to those of the original.
    added_variables: &'a [Term],
}

/// Adds steps to `derivation` that derive `clause`, whose variables are free, from `parents`.
/// Returns the last of them, or `None` if no search finds them.
pub fn derive_clause(
    bank: &mut TermBank,
    problem: &Problem,
    derivation: &mut Derivation,
    parents: &[StepId],
    clause: Term,
) -> Option<StepId> {
    let mut search_bank = bank.with_same_signature();
    let mut skolemizer = TermImporter::default();
    let mut generalizer = TermImporter::default();
    let mut generalized_variables = Vec::new();
    for (variable, number) in bank
        .collect_variables(&[clause])
        .into_iter()
        .zip(FIRST_GENERALIZED_VARIABLE..)
    {
        let hash = ContentHash(0).combine_number(number);
        let symbol =
            search_bank
                .signature
                .declare_fresh_symbol("skolem", hash, 0, Type::INDIVIDUAL);
        let constant = search_bank.make_constant(symbol, &[]);
        let generalized_variable = bank.make_variable(number, Type::INDIVIDUAL);
        skolemizer.insert_mapping(variable, constant);
        generalizer.insert_mapping(constant, generalized_variable);
        generalized_variables.push(generalized_variable);
    }
    let ground_clause = skolemizer.import_term(bank, &mut search_bank, clause);
    let mut inputs = Vec::new();
    for &parent in parents {
        let formula =
            skolemizer.import_term(bank, &mut search_bank, derivation.steps[parent].formula);
        inputs.push(Input::new("".into(), "".into(), Role::Axiom, formula));
    }
    let negated_clause = search_bank.make_negation(ground_clause);
    inputs.push(Input::new(
        "".into(),
        "".into(),
        Role::NegatedConjecture,
        negated_clause,
    ));
    let subproblem = Problem {
        inputs,
        first_fresh_symbol: search_bank.signature.next_symbol(),
        ..*problem
    };
    let (refutation, refutation_bank) = refute(&search_bank, &subproblem)?;

    let clause = generalizer.import_term(&refutation_bank, bank, ground_clause);
    let mut lifted_steps: Vec<Option<LiftedStep>> = Vec::new();
    let mut last_new_step = None;
    for Step { formula, mut rule } in refutation.steps {
        if let Rule::Input(input_index) = rule {
            // The negated clause needs no step, since it is part of the negation of each new step.
            let parent = parents.get(input_index);
            lifted_steps.push(parent.map(|&step| LiftedStep {
                step,
                added_variables: &[],
            }));
            continue;
        }
        for term in rule.terms_mut() {
            *term = generalizer.import_term(&refutation_bank, bank, *term);
        }
        let Rule::Follows { premises, .. } = &mut rule else {
            return None;
        };
        for mut premise in std::mem::take(premises) {
            if let Some(lifted) = lifted_steps[premise.step] {
                premise.step = lifted.step;
                premise.terms = [lifted.added_variables, &premise.terms].concat();
                premises.push(premise);
            }
        }
        let formula = generalizer.import_term(&refutation_bank, bank, formula);
        let (variables, body) = bank.open_universals(formula);
        let lifted_formula = match (clause, body) {
            (_, Term::FALSE) => clause,
            (Term::FALSE, _) => body,
            _ => bank.make_disjunction(&[clause, body]),
        };
        let all_variables = [&generalized_variables[..], &variables].concat();
        let step = derivation
            .add_step_with_variables(bank, all_variables, lifted_formula, rule)
            .step;
        lifted_steps.push(Some(LiftedStep {
            step,
            added_variables: &generalized_variables,
        }));
        last_new_step = Some(step);
    }
    // A refutation without a step of its own consists of a parent that is `$false`.
    last_new_step.or_else(|| Some(lifted_steps.pop()??.step))
}

/// Returns a refutation of `problem`, and the bank that holds its terms.
fn refute(bank: &TermBank, problem: &Problem) -> Option<(Derivation, TermBank)> {
    let cache = SliceCache::default();
    let input = SearchInput {
        is_shuffled: false,
        bank,
        problem,
        model: None,
        cache: &cache,
        external_prover: None,
    };
    let mut searches: Vec<_> = MODES
        .iter()
        .map(|mode| Some(mode.start_search(input, 0)))
        .collect();
    for quantum in QUANTA {
        for slot in &mut searches {
            let Some(mut search) = slot.take() else {
                continue;
            };
            match search.run(quantum) {
                Progress::Proved(mut proof) => {
                    let (refutation, refutation_bank) = proof.build_derivation();
                    return Some((refutation, refutation_bank.clone()));
                }
                Progress::Exhausted(_) => continue,
                Progress::Paused => {}
            }
            *slot = Some(search);
        }
    }
    None
}
