//! Tests the result of whole searches, and the reasons for incompleteness that they report.

use crate::engines::connection::mode::Mode;
use crate::engines::connection::search::ConnectionSearch;
use crate::engines::connection::slice::CompiledSlice;
use crate::engines::{Progress, Search};
use crate::logic::{Incompleteness, TermBank};
use crate::tptp::Reader;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const TICK_BUDGET: u64 = 500_000;

const NON_THEOREM: &str = "fof(rule, axiom, ![X]: ((p(X) & r(X)) => q(X))). fof(fact, axiom, p(a)).
    fof(goal, conjecture, q(a)).";

#[derive(Debug, PartialEq)]
enum SearchResult {
    Proved,
    Exhausted(Incompleteness),
    Paused,
}

const SATISFIABLE: SearchResult = SearchResult::Exhausted(Incompleteness::empty());
const INCOMPLETE: SearchResult = SearchResult::Exhausted(Incompleteness::INCOMPLETE_STRATEGY);

/// Runs the mode with these TOML `options` on the TPTP problem `text`.
fn run_search(options: &str, text: &str) -> SearchResult {
    let mode: Mode = toml::from_str(options).unwrap();
    let mut bank = TermBank::new();
    let problem = Reader::default().read_text(&mut bank, "-", text).unwrap();
    let slice = CompiledSlice::compile(&bank, &problem, None);
    let mut search = ConnectionSearch::new(&problem, &slice, &mode, 0);
    match search.run(TICK_BUDGET) {
        Progress::Proved(_) => SearchResult::Proved,
        Progress::Exhausted(incompleteness) => SearchResult::Exhausted(incompleteness),
        Progress::Paused => SearchResult::Paused,
    }
}

#[test]
fn complete_mode_reports_no_incompleteness() {
    assert_eq!(run_search("", NON_THEOREM), SATISFIABLE);
}

#[test]
fn cuts_and_grounding_report_incomplete_strategy() {
    for options in [
        "cut = 'inclusive'",
        "cut = 'exclusive'",
        "reduction_cut = true",
        "grounding = true",
    ] {
        assert_eq!(run_search(options, NON_THEOREM), INCOMPLETE, "{options}");
    }
}

#[test]
fn rewriting_reports_incomplete_strategy_only_with_a_positive_equation() {
    let goal = "fof(goal, conjecture, a = b).";
    assert_eq!(run_search("equality = 'rewriting'", goal), SATISFIABLE);
    let with_equation = format!("fof(equation, axiom, f(c) = g(c)). {goal}");
    assert_eq!(
        run_search("equality = 'rewriting'", &with_equation),
        INCOMPLETE
    );
}

#[test]
fn pruned_alternatives_report_incomplete_strategy() {
    let text = "cnf(a, axiom, p(X) | ~q(X)). cnf(b, axiom, p(X) | ~r(X)).
        cnf(goal, negated_conjecture, ~p(a)).";
    assert_eq!(run_search("width = 2", text), SATISFIABLE);
    assert_eq!(run_search("width = 1", text), INCOMPLETE);
}

#[test]
fn boolean_terms_report_not_first_order() {
    let text = "thf(p, type, p: $o > $o). thf(q, type, q: $o). thf(goal, conjecture, p @ q).";
    assert_eq!(
        run_search("", text),
        SearchResult::Exhausted(Incompleteness::NOT_FIRST_ORDER)
    );
}

#[test]
fn arithmetic_reports_interpreted_symbols() {
    let text = "tff(goal, conjecture, $less(1, 2)).";
    assert_eq!(
        run_search("", text),
        SearchResult::Exhausted(Incompleteness::INTERPRETED_SYMBOLS)
    );
}

#[test]
fn unification_step_limit_reports_resource_limit() {
    // The unifier of the two clauses binds `Xn` to a term with 2^n leaves.
    let make_problem = |depth: usize| {
        let variables: String = (1..=depth).map(|index| format!(", X{index}")).collect();
        let pairs: String = (0..depth)
            .map(|index| format!(", f(X{index}, X{index})"))
            .collect();
        format!(
            "cnf(a, axiom, p(X0{variables}{pairs})).
            cnf(goal, negated_conjecture, ~p(X0{variables}{variables}))."
        )
    };
    assert_eq!(run_search("", &make_problem(5)), SearchResult::Proved);
    assert_eq!(
        run_search("", &make_problem(20)),
        SearchResult::Exhausted(Incompleteness::RESOURCE_LIMIT)
    );
}

#[test]
fn search_is_not_exhausted_while_restarts_abandon_tableaux() {
    assert_eq!(run_search("restart = 1000", NON_THEOREM), SATISFIABLE);
    assert_eq!(run_search("restart = 1", NON_THEOREM), SearchResult::Paused);
}

#[test]
fn negative_start_clauses_refute_contradictory_axioms() {
    let text = "fof(a, axiom, p(a)). fof(b, axiom, ![X]: ~p(X)). fof(goal, conjecture, q).";
    assert_eq!(run_search("", text), SearchResult::Proved);
}

#[test]
fn equality_is_handled_by_axioms_and_by_rewriting() {
    let from_clause = "fof(a, axiom, ![X]: f(X) = g(X, X)). fof(b, axiom, p(h(g(a, a)))).
        fof(goal, conjecture, p(h(f(a)))).";
    let from_branch = "fof(a, axiom, a = b | a = c). fof(b, axiom, p(b) & p(c)).
        fof(goal, conjecture, p(a)).";
    for options in [
        "equality = 'axioms'",
        "equality = 'rewriting'",
        "grounding = true",
    ] {
        assert_eq!(
            run_search(options, from_clause),
            SearchResult::Proved,
            "{options}"
        );
        assert_eq!(
            run_search(options, from_branch),
            SearchResult::Proved,
            "{options}"
        );
    }
}

/// Goal order "written" enables look-ahead, which must not lose a proof.
#[test]
fn complete_modes_agree_with_truth_tables() {
    const ATOM_COUNT: u32 = 5;
    const PROBLEM_COUNT: usize = 100;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let mut unsatisfiable_count = 0;
    for _ in 0..PROBLEM_COUNT {
        let mut text = String::new();
        let mut models: Vec<u32> = (0..1 << ATOM_COUNT).collect();
        for _ in 0..10 {
            let literals: [(u32, bool); 2] =
                [(); 2].map(|()| (random.random_range(0..ATOM_COUNT), random.random()));
            models.retain(|model| {
                literals
                    .iter()
                    .any(|&(atom, value)| (model >> atom & 1 == 1) == value)
            });
            // The variable makes a step with the clause cost as much as an ordinary one.
            let [first, second] =
                literals.map(|(atom, value)| format!("{}p{atom}(X)", if value { "" } else { "~" }));
            text += &format!("cnf(c, axiom, {first} | {second}).\n");
        }
        unsatisfiable_count += usize::from(models.is_empty());
        let expected = if models.is_empty() {
            SearchResult::Proved
        } else {
            SATISFIABLE
        };
        for goal_order in ["written", "shuffled", "fewest"] {
            let options = format!("goal_order = '{goal_order}'");
            assert_eq!(run_search(&options, &text), expected, "{options}\n{text}");
        }
    }
    assert!(
        (10..=90).contains(&unsatisfiable_count),
        "{unsatisfiable_count} of {PROBLEM_COUNT} problems were unsatisfiable"
    );
}
