//! The rounds of a pass under a budget: which problems each one attempts, and for how long.
//!
//! A plan depends only on the attempts of earlier rounds. So an interrupted round resumes with the
//! same plan, and all shards agree on it.

use super::round::QueuedProblem;
use crate::store::Attempt;
use ahash::HashMap;

/// A round of retries may take this fraction of the time that the earlier rounds have taken.
const ROUND_GROWTH: f64 = 0.25;
/// The weight of a proof that preceded a problem's last attempt. A later proof has weight 1.
const OLD_PROOF_WEIGHT: f64 = 0.3;
/// The likelihood of a problem that resembles no proved one.
const BASE_LIKELIHOOD: f64 = 0.02;
/// This many consecutive problems of the list share a feature.
const SECTION_LENGTH: usize = 16;
const MAX_DOUBLING_COUNT: u32 = 20;

/// The attempts on one problem so far.
#[derive(Clone, Copy, Default)]
struct ProblemHistory<'a> {
    attempt_count: u32,
    latest: Option<&'a Attempt>,
}

#[derive(Default)]
struct FeatureHistory {
    problem_count: usize,
    /// The round in which each proved problem with the feature was proved, in ascending order.
    proof_rounds: Vec<u32>,
}

/// Returns the queue of the round that follows `attempts`, in the order of `problems`. The limits of
/// its attempts, which are multiples of `base_seconds`, fit into the rest of `budget_seconds`.
pub(super) fn plan_round<'a>(
    problems: &[QueuedProblem<'a>],
    attempts: &[&Attempt],
    base_seconds: f64,
    budget_seconds: f64,
) -> Vec<QueuedProblem<'a>> {
    let indices: HashMap<&str, usize> = problems
        .iter()
        .map(|problem| (problem.name, problem.index))
        .collect();
    let mut histories = vec![ProblemHistory::default(); problems.len()];
    for &attempt in attempts {
        let history = &mut histories[indices[attempt.problem.as_str()]];
        history.attempt_count += 1;
        history.latest = Some(attempt);
    }
    let spent_seconds: f64 = attempts.iter().map(|attempt| attempt.charged_seconds).sum();
    let mut candidates = problems.to_vec();
    candidates.retain(|problem| histories[problem.index].latest.is_none());
    let mut target_seconds = f64::INFINITY;
    if candidates.is_empty() {
        candidates = rank_retries(problems, &histories);
        target_seconds = ROUND_GROWTH * spent_seconds;
    }

    let mut queue = Vec::new();
    let mut planned_seconds = 0.0;
    for problem in candidates {
        let seconds = base_seconds * f64::from(problem.limit_factor);
        let is_needed = queue.is_empty() || planned_seconds < target_seconds;
        if is_needed && spent_seconds + planned_seconds + seconds <= budget_seconds {
            planned_seconds += seconds;
            queue.push(problem);
        }
    }
    queue.sort_by_key(|problem| problem.index);
    queue
}

/// Returns the open problems with their next limits, the likeliest to be proved in a second first.
fn rank_retries<'a>(
    problems: &[QueuedProblem<'a>],
    histories: &[ProblemHistory],
) -> Vec<QueuedProblem<'a>> {
    let attempts: Vec<&Attempt> = histories
        .iter()
        .filter_map(|history| history.latest)
        .collect();
    let mut features: HashMap<u32, FeatureHistory> = HashMap::default();
    for (index, attempt) in attempts.iter().enumerate() {
        for feature in list_features(index, attempt) {
            let history = features.entry(feature).or_default();
            history.problem_count += 1;
            if attempt.status.is_proof() {
                history.proof_rounds.push(attempt.round);
            }
        }
    }
    for history in features.values_mut() {
        history.proof_rounds.sort_unstable();
    }

    let mut candidates = Vec::new();
    for (&problem, attempt) in problems.iter().zip(attempts) {
        if !attempt.status.is_open() {
            continue;
        }
        let attempt_count = histories[problem.index].attempt_count;
        let limit_factor = 1 << attempt_count.min(MAX_DOUBLING_COUNT);
        let feature_histories =
            list_features(problem.index, attempt).map(|feature| &features[&feature]);
        let likelihood = estimate_likelihood(feature_histories, attempt.round);
        let priority = likelihood / f64::from(limit_factor) / f64::from(attempt_count);
        candidates.push((
            priority,
            QueuedProblem {
                limit_factor,
                ..problem
            },
        ));
    }
    candidates.sort_by(|first, second| second.0.total_cmp(&first.0));
    candidates.into_iter().map(|(_, problem)| problem).collect()
}

fn list_features(problem_index: usize, attempt: &Attempt) -> impl Iterator<Item = u32> {
    let section_index = (problem_index / SECTION_LENGTH) as u32;
    attempt.goal_sketch.iter().copied().chain([section_index])
}

/// Returns the mean fraction of proved problems among those that share a feature with one that was
/// last attempted in `last_round`. Rare features and new proofs count more.
fn estimate_likelihood<'a>(
    features: impl Iterator<Item = &'a FeatureHistory>,
    last_round: u32,
) -> f64 {
    let mut weighted_sum = 0.0;
    let mut total_weight = 0.0;
    for feature in features {
        let old_count = feature
            .proof_rounds
            .partition_point(|&round| round < last_round);
        let new_count = feature.proof_rounds.len() - old_count;
        let problem_count = feature.problem_count as f64;
        let weight = problem_count.sqrt().recip();
        weighted_sum +=
            weight * (new_count as f64 + OLD_PROOF_WEIGHT * old_count as f64) / problem_count;
        total_weight += weight;
    }
    BASE_LIKELIHOOD + weighted_sum / total_weight
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::ContentHash;
    use crate::tptp::Status;

    fn make_attempt(problem: &str, status: Status, goal_feature: u32) -> Attempt {
        Attempt {
            problem: problem.to_owned(),
            status,
            cpu_seconds: 1.0,
            round: 0,
            remembered: false,
            mode: String::new(),
            inferences: 0,
            search_seconds: 1.0,
            engine: String::new(),
            leaked: false,
            content_hash: ContentHash::default(),
            charged_seconds: 1.0,
            goal_sketch: vec![goal_feature],
        }
    }

    #[test]
    fn problem_that_resembles_a_new_proof_is_retried_first() {
        let attempts = [
            make_attempt("unrelated", Status::Timeout, 100),
            make_attempt("proved", Status::Theorem, 200),
            make_attempt("similar", Status::Timeout, 200),
        ];
        let mut problems = Vec::new();
        for (index, attempt) in attempts.iter().enumerate() {
            problems.push(QueuedProblem {
                index,
                name: &attempt.problem,
                content_hash: ContentHash::default(),
                limit_factor: 1,
            });
        }
        let plan = |budget_seconds| -> Vec<_> {
            let queue = plan_round(&problems, &attempts.each_ref(), 1.0, budget_seconds);
            queue
                .iter()
                .map(|problem| (problem.name, problem.limit_factor))
                .collect()
        };
        assert_eq!(plan(100.0), [("similar", 2)]);
        assert_eq!(plan(4.5), []);
    }
}
