use super::knn::{DEPENDENCY_WEIGHT, WEIGHT_EXPONENT};
use super::naive_bayes::{AXIOM_ONLY_WEIGHT, GOAL_ONLY_WEIGHT, PRIOR_WEIGHT, SHARED_FACTOR};
use super::*;
use crate::collections::sorted_unique;
use crate::guidance::tests::reload_from_snapshot;
use crate::guidance::{Example, ExampleKind, Model, TrainingData};
use crate::logic::{ContentHash, ContentHasher, Problem, Term, TermBank};
use crate::prepare::Encoding;
use crate::tptp::Reader;
use clap::ValueEnum;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

struct TestProblem {
    bank: TermBank,
    problem: Problem,
    formulas: Vec<Term>,
}

impl TestProblem {
    /// Parses a problem whose conjecture is the last of `formulas`. The others are its axioms.
    fn parse(formulas: &[impl AsRef<str>]) -> Self {
        let mut text = String::new();
        for (index, formula) in formulas.iter().enumerate() {
            let is_last = index + 1 == formulas.len();
            let role = if is_last { "conjecture" } else { "axiom" };
            text += &format!("fof(f{index}, {role}, {}).", formula.as_ref());
        }
        let mut bank = TermBank::new();
        let problem = Reader::default().read_text(&mut bank, "-", text).unwrap();
        let formulas = problem.inputs.iter().map(|input| input.formula).collect();
        Self {
            bank,
            problem,
            formulas,
        }
    }

    fn axiom_count(&self) -> usize {
        self.formulas.len() - 1
    }

    fn hash_formula(&self, index: usize) -> ContentHash {
        ContentHasher::default().hash_term(&self.bank, self.formulas[index])
    }

    fn detect_encoding(&self) -> Encoding {
        Encoding::detect(&self.bank, &self.formulas)
    }

    fn extract_features(&self, index: usize) -> FormulaFeatures {
        FormulaFeatures::from_goals(
            &self.bank,
            self.detect_encoding(),
            [(self.formulas[index], true)],
        )
    }

    fn create_query<'a>(&'a self, index: &'a mut PremiseIndex, model: &'a Model) -> Query<'a> {
        let mut hasher = ContentHasher::default();
        Query::for_problem(
            index,
            &self.bank,
            &mut hasher,
            &self.problem,
            &model.premises,
        )
    }

    /// Returns a proof from random axioms for each formula in the first half of the problem.
    fn generate_proofs(&self, random: &mut Xoshiro256PlusPlus) -> Vec<Example> {
        let mut proofs = Vec::new();
        for index in 0..self.formulas.len() / 2 {
            let premises =
                (0..3).map(|_| self.hash_formula(random.random_range(0..self.axiom_count())));
            let used = sorted_unique(premises);
            let features = self.extract_features(index).features;
            proofs.push(Example::new(
                ExampleKind::Premise,
                features,
                used,
                Vec::new(),
            ));
        }
        proofs
    }
}

fn generate_formulas(random: &mut Xoshiro256PlusPlus, count: usize) -> Vec<String> {
    let mut generate_atom = || {
        let predicate = random.random_range(0..6);
        let function = random.random_range(0..9);
        let constant = random.random_range(0..30);
        format!("p{predicate}(g{function}(X), c{constant})")
    };
    (0..count)
        .map(|index| {
            format!(
                "![X]: ({} => ({} | q{index}))",
                generate_atom(),
                generate_atom()
            )
        })
        .collect()
}

/// Returns a model that has the first half of `proofs` in a snapshot, and the rest in memory.
fn train_model(proofs: &[Example]) -> Model {
    let mut model = Model::default();
    for (index, proof) in proofs.iter().enumerate() {
        if index == proofs.len() / 2 {
            model = reload_from_snapshot(&model);
        }
        model.learn(&TrainingData {
            examples: vec![proof.clone()],
            ..TrainingData::default()
        });
    }
    model
}

/// Evaluates the formulas of `docs/premises.md` directly, without an index.
struct ReferenceScorer {
    goal_features: Vec<ContentHash>,
    axiom_features: Vec<Vec<ContentHash>>,
    axiom_hashes: Vec<ContentHash>,
    proofs: Vec<Example>,
}

impl ReferenceScorer {
    fn new(problem: &TestProblem, proofs: Vec<Example>) -> Self {
        let axiom_indices = 0..problem.axiom_count();
        Self {
            goal_features: problem.extract_features(problem.axiom_count()).features,
            axiom_hashes: axiom_indices
                .clone()
                .map(|index| problem.hash_formula(index))
                .collect(),
            axiom_features: axiom_indices
                .map(|index| problem.extract_features(index).features)
                .collect(),
            proofs,
        }
    }

    /// Returns w(`feature`), or 0 if no axiom or proved goal has it.
    fn compute_weight(&self, feature: &ContentHash) -> f32 {
        let proved_goals = self.proofs.iter().map(|proof| &proof.features);
        let documents = self.axiom_features.iter().chain(proved_goals);
        let document_count = documents.clone().count();
        match documents
            .filter(|features| features.contains(feature))
            .count()
        {
            0 => 0.0,
            frequency => ((1 + document_count) as f32 / frequency as f32).ln(),
        }
    }

    fn compute_overlap(&self, features: &[ContentHash]) -> f32 {
        let shared = features
            .iter()
            .filter(|feature| self.goal_features.contains(feature));
        shared
            .map(|feature| self.compute_weight(feature).powi(WEIGHT_EXPONENT))
            .sum()
    }

    fn find_proofs_using(&self, axiom_index: usize) -> Vec<&Example> {
        let hash = self.axiom_hashes[axiom_index];
        self.proofs
            .iter()
            .filter(|proof| proof.used.contains(&hash))
            .collect()
    }

    fn score_by_knn(&self, axiom_index: usize) -> f32 {
        let mut score = self.compute_overlap(&self.axiom_features[axiom_index]);
        for proof in self.find_proofs_using(axiom_index) {
            score +=
                DEPENDENCY_WEIGHT * self.compute_overlap(&proof.features) / proof.used.len() as f32;
        }
        score
    }

    fn score_by_naive_bayes(&self, axiom_index: usize) -> f32 {
        let proofs = self.find_proofs_using(axiom_index);
        let t = 1.0 + proofs.len() as f32;
        let mut score = PRIOR_WEIGHT * t.ln();
        for feature in &self.goal_features {
            let proof_count = proofs
                .iter()
                .filter(|proof| proof.features.contains(feature))
                .count();
            let s =
                proof_count as f32 + f32::from(self.axiom_features[axiom_index].contains(feature));
            let factor = if s == 0.0 {
                GOAL_ONLY_WEIGHT
            } else {
                (SHARED_FACTOR * s / t).ln()
            };
            score += self.compute_weight(feature) * factor;
        }
        for feature in proofs.iter().flat_map(|proof| &proof.features) {
            if !self.goal_features.contains(feature) {
                score -= AXIOM_ONLY_WEIGHT / t;
            }
        }
        score
    }
}

fn assert_matches_reference(selector: Selector, score_axiom: fn(&ReferenceScorer, usize) -> f32) {
    for seed in 0..10 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let problem = TestProblem::parse(&generate_formulas(&mut random, 30));
        let proofs = problem.generate_proofs(&mut random);
        let model = train_model(&proofs);
        let reference = ReferenceScorer::new(&problem, proofs);
        let mut index = PremiseIndex::default();
        let query = problem.create_query(&mut index, &model);
        for axiom_index in 0..problem.axiom_count() {
            let actual = query.get_scores(selector)[axiom_index];
            let expected = score_axiom(&reference, axiom_index);
            assert!(
                (actual - expected).abs() <= 1e-3 * (1.0 + expected.abs()),
                "seed {seed}: axiom {axiom_index} has the score {actual}; expected {expected}"
            );
        }
    }
}

#[test]
fn knn_matches_reference_scorer() {
    assert_matches_reference(Selector::Knn, ReferenceScorer::score_by_knn);
}

#[test]
fn naive_bayes_matches_reference_scorer() {
    assert_matches_reference(Selector::Bayes, ReferenceScorer::score_by_naive_bayes);
}

#[test]
fn updated_index_scores_like_a_new_index() {
    assert_updated_index_scores_like_a_new_index(0);
}

#[test]
fn updated_index_ranks_in_rounds_like_a_new_index() {
    assert_updated_index_scores_like_a_new_index(1000);
}

fn assert_updated_index_scores_like_a_new_index(min_formula_count: usize) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut formulas = generate_formulas(&mut random, min_formula_count + 40);
    let mut updated_index = PremiseIndex::default();
    let mut model = Model::default();
    for round in 0..20 {
        formulas.truncate(random.random_range(min_formula_count..formulas.len()));
        formulas.extend(generate_formulas(&mut random, 25));
        let problem = TestProblem::parse(&formulas);
        if round % 5 == 4 {
            model = train_model(&problem.generate_proofs(&mut random));
        } else if round % 5 == 2 {
            model = reload_from_snapshot(&model);
        }
        let mut new_index = PremiseIndex::default();
        let expected = problem.create_query(&mut new_index, &model);
        let actual = problem.create_query(&mut updated_index, &model);
        for &selector in Selector::value_variants() {
            assert_eq!(
                actual.get_scores(selector),
                expected.get_scores(selector),
                "{selector:?}"
            );
        }
        let premises = vec![(problem.hash_formula(0), String::new())];
        let data = actual.build_training_data(premises.clone(), &[]);
        assert_eq!(data, expected.build_training_data(premises, &[]));
        model.learn(&data);
    }
}

#[test]
fn premise_counts_once_more_for_each_slice_that_omitted_it() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let problem = TestProblem::parse(&generate_formulas(&mut random, 1100));
    let model = Model::default();
    let mut index = PremiseIndex::default();
    let query = problem.create_query(&mut index, &model);
    let ranking = select_top_indices(query.get_scores(Selector::Rounds), 41);
    let premise = (problem.hash_formula(ranking[40] as usize), String::new());
    for (slice_sizes, expected) in [([41, 80, 200], 1), ([16, 40, 200], 3)] {
        let data = query.build_training_data(vec![premise.clone()], &slice_sizes);
        let used_examples = data
            .network_examples
            .iter()
            .filter(|example| example.is_used);
        let weights = sorted_unique(used_examples.map(|example| example.weight));
        assert_eq!(weights, [expected], "{slice_sizes:?}");
    }
}

#[test]
fn sine_matches_a_naive_fixpoint() {
    const TOLERANCE: f32 = 1.5;
    for seed in 0..10 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let symbol_sets: Vec<Vec<u32>> = (0..40)
            .map(|_| sorted_unique((0..3).map(|_| random.random_range(0..25))))
            .collect();
        let formulas: Vec<String> = symbol_sets
            .iter()
            .map(|symbols| {
                symbols
                    .iter()
                    .map(|symbol| format!("p{symbol}"))
                    .join(" | ")
            })
            .collect();
        let count_formulas = |symbol| {
            symbol_sets
                .iter()
                .filter(|set| set.contains(symbol))
                .count() as f32
        };
        let mut expected = vec![None; symbol_sets.len()];
        expected[symbol_sets.len() - 1] = Some(0);
        for level in 1..=40 {
            let reached_symbols: Vec<u32> = (0..symbol_sets.len())
                .filter(|&index| expected[index].is_some())
                .flat_map(|index| symbol_sets[index].clone())
                .collect();
            for (index, symbols) in symbol_sets.iter().enumerate() {
                let min_count = symbols.iter().map(count_formulas).fold(f32::MAX, f32::min);
                let is_triggered = symbols.iter().any(|symbol| {
                    reached_symbols.contains(symbol)
                        && count_formulas(symbol) <= TOLERANCE * min_count
                });
                expected[index] = expected[index].or(is_triggered.then_some(level));
            }
        }
        let problem = TestProblem::parse(&formulas);
        let actual = Sine::new(&problem.bank, &problem.problem).compute_levels(TOLERANCE);
        assert_eq!(actual, expected, "seed {seed}");
    }
}

fn rank_implication_chain(selector: Selector, count: usize) -> Vec<u32> {
    let problem = TestProblem::parse(&[
        "far(x)",
        "b(k) => c(k)",
        "a(k) => b(k)",
        "a(k) | near",
        "a(k)",
    ]);
    let model = Model::default();
    let mut index = PremiseIndex::default();
    select_top_indices(
        problem
            .create_query(&mut index, &model)
            .get_scores(selector),
        count,
    )
}

#[test]
fn mepo_ranks_by_the_fraction_of_relevant_symbols() {
    assert_eq!(rank_implication_chain(Selector::Mepo, 4), [3, 2, 1, 0]);
}

#[test]
fn sine_triggers_axioms_by_their_rarest_symbols() {
    // The goal's symbol `a` is a rarest symbol only in axiom 2.
    assert_eq!(rank_implication_chain(Selector::Sine, 1), [2]);
}

#[test]
fn features_are_invariant_under_first_order_encodings() {
    let plain_formulas: Vec<String> = (0..20)
        .map(|n| format!("![X, Y]: (q{n}(h{n}(X), Y) => k{}(X) = Y)", n % 7))
        .collect();
    let plain = TestProblem::parse(&plain_formulas);
    assert_eq!(plain.detect_encoding(), Encoding::default());
    let expected = plain.extract_features(3);
    let type_features =
        ["arrow", "base"].map(|name| ContentHash(6).combine(ContentHash::from_text(name)));
    let expected_features = sorted_unique(expected.features.into_iter().chain(type_features));

    for (tag_symbol, apply_symbol, truth_symbol) in [("s", "i", "p"), ("typed", "at", "holds")] {
        let tag = |term: &str| format!("{tag_symbol}(arrow(T, base), {term})");
        let apply = |function: &str, argument: &str| {
            format!("{apply_symbol}({}, {})", tag(function), tag(argument))
        };
        let mut formulas = Vec::new();
        for n in 0..20 {
            let first_argument = apply(&format!("h{n}"), "X");
            let atom = tag(&apply(&apply(&format!("q{n}"), &first_argument), "Y"));
            let left = tag(&apply(&format!("k{}", n % 7), "X"));
            let right = tag("Y");
            formulas.push(format!(
                "![T, X, Y]: ({truth_symbol}({atom}) => {left} = {right})"
            ));
        }
        let actual = TestProblem::parse(&formulas).extract_features(3);
        assert_eq!(actual.symbols, expected.symbols);
        assert_eq!(actual.features, expected_features);
    }
}

#[test]
fn top_indices_match_a_stable_sort() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for count in 0..40 {
        let length = random.random_range(0..400);
        let scores: Vec<f32> = (0..length)
            .map(|_| random.random_range(-20..20) as f32 + 0.5)
            .collect();
        let mut expected: Vec<u32> = (0..length).rev().collect();
        expected.sort_by(|&left, &right| scores[right as usize].total_cmp(&scores[left as usize]));
        expected.truncate(count);
        assert_eq!(select_top_indices(&scores, count), expected);
    }
}

#[test]
fn truncation_keeps_the_goal_and_the_axioms_of_least_level() {
    let text = "fof(second, axiom, q => r). fof(goal, conjecture, p). fof(first, axiom, q => p).
                fof(early, axiom, s). fof(late, axiom, t).";
    let mut bank = TermBank::new();
    let problem = Reader::default().read_text(&mut bank, "-", text).unwrap();
    let list_retained_names = |max_axiom_count| {
        let (_, truncated) = truncate_problem(&bank, &problem, max_axiom_count)?;
        Some(truncated.inputs.iter().map(|input| &*input.name).join(" "))
    };
    assert_eq!(list_retained_names(1).unwrap(), "goal first");
    assert_eq!(list_retained_names(3).unwrap(), "second goal first late");
    assert_eq!(list_retained_names(4), None);
}
