//! Satallax's mating, confrontation and decomposition rules.
//!
//! Congruence closure subsumes these rules for first-order arguments. For two terms with the same
//! head, it remains to split on the equality of corresponding function arguments, which
//! extensionality then reduces to a quantified formula.

use super::formulas::Tableau;
use super::mode::Mode;
use super::queue::{Command, CommandQueue, Cost};
use super::term_index::TermIndex;
use crate::engines::common::egraph::{EQUATION_HEAD, NodeId};
use crate::logic::{Symbol, Term};
use ahash::{HashMap, HashSet};

/// A term is paired with at most this many terms that have its head and a lower generation.
const MAX_CANDIDATES: usize = 64;
/// Each further pair of different arguments is delayed like this many unassigned literals.
const LITERALS_PER_ARGUMENT_PAIR: f32 = 2.0;

const NODE_TICKS: u64 = 1;
const CANDIDATE_TICKS: u64 = 4;

/// Pushes a case split for each pair of functions that keeps two terms from being congruent.
pub fn push_mating_commands(
    tableau: &mut Tableau,
    index: &TermIndex,
    mode: &Mode,
    queue: &mut CommandQueue,
) {
    let egraph = tableau.egraph();
    let mut nodes_by_head_and_arity: HashMap<(Term, usize), Vec<NodeId>> = HashMap::default();
    let mut split_classes = HashSet::default();
    let mut ticks = NODE_TICKS * index.nodes().len() as u64;
    for &node in index.nodes() {
        if !is_eligible(tableau, node) {
            continue;
        }
        let arguments = egraph.arguments(node);
        let key = (egraph.head(node), arguments.len());
        let candidates = nodes_by_head_and_arity.entry(key).or_default();
        let mut rank = 0.0;
        for &candidate in candidates.iter().take(MAX_CANDIDATES) {
            if egraph.are_equal(candidate, node) {
                continue;
            }
            ticks += CANDIDATE_TICKS;
            let differences = std::iter::zip(arguments, egraph.arguments(candidate))
                .filter(|&(&left, &right)| !egraph.are_equal(left, right));
            let extra_difference_count = differences.clone().count() as f32 - 1.0;
            let delay = get_rule_delay(tableau, mode, node, candidate)
                + mode.compute_rank_delay(rank)
                + LITERALS_PER_ARGUMENT_PAIR
                    * mode.unassigned_literal_delay
                    * extra_difference_count;
            let cost = Cost {
                generation: tableau.generation(node),
                delay: mode.instance_delay + delay,
            };
            if !queue.is_within_threshold(cost)
                || differences
                    .clone()
                    .any(|(&left, &right)| egraph.are_disequal(left, right))
            {
                continue;
            }
            rank += 1.0;
            for (&left, &right) in differences {
                let mut roots = [egraph.root(left), egraph.root(right)];
                roots.sort_unstable();
                if is_function(tableau, left) && split_classes.insert(roots) {
                    let command = Command::SplitOnEquation {
                        left: tableau.term(left),
                        right: tableau.term(right),
                        anchor: node.max(candidate),
                    };
                    queue.push(command, cost);
                }
            }
        }
        candidates.push(node);
    }
    tableau.add_ticks(ticks);
}

/// Returns true if `node` has a function argument and is neither an equation nor quantified.
fn is_eligible(tableau: &Tableau, node: NodeId) -> bool {
    let egraph = tableau.egraph();
    egraph.head(node) != EQUATION_HEAD
        && !matches!(
            tableau.head_symbol(node),
            Some(Symbol::FORALL | Symbol::EXISTS)
        )
        && egraph
            .arguments(node)
            .iter()
            .any(|&argument| is_function(tableau, argument))
}

fn is_function(tableau: &Tableau, node: NodeId) -> bool {
    tableau.bank().is_function(tableau.term(node))
}

/// Returns the delay of the rule that applies to `node` and `candidate`.
fn get_rule_delay(tableau: &Tableau, mode: &Mode, node: NodeId, candidate: NodeId) -> f32 {
    if tableau.root(node).is_truth_value() {
        mode.mate_delay
    } else if tableau.egraph().are_disequal(node, candidate) {
        mode.confront_delay
    } else {
        mode.decompose_delay
    }
}
