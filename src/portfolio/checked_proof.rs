//! Submits an engine's derivation to the kernel, and formats the proof that the kernel accepts.

use super::problem_context::ProblemContext;
use super::slice::Slice;
use super::task::ProofOptions;
use crate::guidance::TrainingData;
use crate::kernel::{Derivation, Rule, Step, check_refutation, check_steps};
use crate::lemmas::{DerivationRecord, InputSource, SplicingSource, splice_lemmas};
use crate::limits::{self, StopReason};
use crate::logic::{Role, TermBank};
use crate::tptp::{write_premises, write_proof};

/// Selects how much of a proof is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProofFormat {
    /// Every step, as `prentice check` reads it
    #[default]
    Tstp,
    /// The formulas used, and one step from them
    Premises,
    /// Only the status
    None,
}

/// A proof that the kernel has accepted.
pub struct CheckedProof {
    /// The indices in the whole problem of the axioms that the proof uses.
    pub axiom_indices: Vec<usize>,
    /// Whether the problem has a conjecture that the proof does not use.
    pub ignores_goal: bool,
    /// The proof in the requested format.
    pub text: Option<String>,
    /// The proof in TSTP, if it must still be checked against the source text of the problem.
    pub unconfirmed_text: Option<String>,
    /// The derivation, and the training examples of the engine that found it.
    pub training_data: TrainingData,
}

/// Checks the `derivation` that an engine found for `slice` against the whole problem of `context`.
/// The terms of `derivation` are in `bank`. Returns `None` if it uses a lemma whose own derivation
/// does not fit the problem.
///
/// If the kernel rejects it, the current task stops with an internal error.
pub fn check_derivation(
    context: &ProblemContext,
    slice: &Slice,
    bank: &mut TermBank,
    derivation: Derivation,
    options: ProofOptions,
) -> Option<CheckedProof> {
    let Some(tag_mapping) = &slice.tag_mapping else {
        return run_kernel(context, slice, bank, derivation, options);
    };
    let (mut tagged_bank, problem) = context
        .problem
        .extract_subproblem(context.bank, &slice.input_indices);
    let derivation = tag_mapping.restore_tags(bank, &derivation, &mut tagged_bank, &problem);
    run_kernel(context, slice, &mut tagged_bank, derivation, options)
}

/// Checks the `derivation` of the lemmas of a failed search on `slice`, and returns its record.
pub fn check_lemmas(
    context: &ProblemContext,
    slice: &Slice,
    bank: &mut TermBank,
    derivation: &Derivation,
) -> DerivationRecord {
    if let Err(rejection) = check_steps(&slice.bank, &slice.problem, bank, &derivation.steps) {
        let message = format!("the kernel rejected a lemma at {rejection}");
        limits::stop(StopReason::Panic(message));
    }
    record_slice_derivation(context, slice, bank, &derivation.steps)
}

/// Returns the record of `steps`, whose inputs are those of `slice`.
pub fn record_slice_derivation(
    context: &ProblemContext,
    slice: &Slice,
    bank: &TermBank,
    steps: &[Step],
) -> DerivationRecord {
    DerivationRecord::new(bank, context.problem, steps, |slice_index| {
        describe_input(context, slice.to_input_index(context, slice_index))
    })
}

fn describe_input<'a>(context: &'a ProblemContext, input_index: usize) -> InputSource<'a> {
    match context.problem.inputs.get(input_index) {
        Some(input) => InputSource::Problem(input.role),
        None => InputSource::Lemma(context.get_citation(input_index)),
    }
}

/// Replaces the offered lemmas and the shared units among the inputs of `steps` by their derivations.
fn splice_citations(
    context: &ProblemContext,
    bank: &mut TermBank,
    steps: Vec<Step>,
) -> Option<Vec<Step>> {
    let pool = &context.unit_pool;
    let source = SplicingSource {
        problem_bank: context.bank,
        problem: context.problem,
        get_citation: &|input_index| context.get_citation(input_index),
        find_premise: &|hash| {
            pool.find_premise(hash)
                .or_else(|| context.get_lemma_offer().find_premise(hash))
        },
        find_record: &|digest| {
            pool.find_record(digest)
                .or_else(|| context.model?.lemmas.find_record(digest))
        },
    };
    splice_lemmas(&source, bank, steps)
}

fn run_kernel(
    context: &ProblemContext,
    slice: &Slice,
    bank: &mut TermBank,
    derivation: Derivation,
    options: ProofOptions,
) -> Option<CheckedProof> {
    let problem = context.problem;
    let mut steps = derivation.steps;
    let mut uses_citations = false;
    let mut uses_shared_units = false;
    for step in &mut steps {
        // An engine refers to an input by its index in the slice.
        if let Rule::Input(input_index) = &mut step.rule {
            uses_shared_units |= *input_index >= slice.input_indices.len();
            *input_index = slice.to_input_index(context, *input_index);
            uses_citations |= *input_index >= problem.inputs.len();
        }
    }
    // A stored record may cite a stored lemma, but a shared unit does not outlive the attempt.
    if uses_shared_units {
        steps = splice_citations(context, bank, steps)?;
    }
    let mut training_data = TrainingData::default();
    if options.extract_training_data && context.model.is_some_and(|model| !model.is_pretraining) {
        let find_source = |input_index| describe_input(context, input_index);
        training_data.derivation = Some(DerivationRecord::new(bank, problem, &steps, find_source));
    }
    if uses_citations && !uses_shared_units {
        steps = splice_citations(context, bank, steps)?;
    }
    let theorem =
        check_refutation(context.bank, problem, bank, steps).unwrap_or_else(|rejection| {
            let message = format!("the kernel rejected a proof at {rejection}");
            limits::stop(StopReason::Panic(message))
        });
    let text = match options.format {
        ProofFormat::Tstp => Some(write_proof(bank, problem, &theorem)),
        ProofFormat::Premises => Some(write_premises(bank, problem, &theorem)),
        ProofFormat::None => None,
    };
    let unconfirmed_text = context
        .needs_source_check
        .then(|| write_proof(bank, problem, &theorem));
    let mut axiom_indices = theorem.input_indices().to_vec();
    axiom_indices.retain(|&input_index| problem.inputs[input_index].role == Role::Axiom);
    Some(CheckedProof {
        axiom_indices,
        ignores_goal: theorem.ignores_goal(problem),
        text,
        unconfirmed_text,
        training_data,
    })
}
