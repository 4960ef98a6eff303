//! Compares every built-in mode with a decision procedure, on random monadic problems.

mod common;

use prentice::{Prover, Status, Strategy};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const MAX_QUANTIFIER_DEPTH: usize = 3;
const TICK_LIMIT: u64 = 100_000;

struct Connective {
    symbol: &'static str,
    evaluate: fn(bool, bool) -> bool,
}

const CONNECTIVES: [Connective; 5] = [
    Connective {
        symbol: "&",
        evaluate: |a, b| a && b,
    },
    Connective {
        symbol: "|",
        evaluate: |a, b| a || b,
    },
    Connective {
        symbol: "=>",
        evaluate: |a, b| !a || b,
    },
    Connective {
        symbol: "<=>",
        evaluate: |a, b| a == b,
    },
    Connective {
        symbol: "<~>",
        evaluate: |a, b| a != b,
    },
];

/// A formula over two unary predicates and equality. A variable is the depth of its quantifier.
enum Formula {
    Atom {
        predicate: usize,
        variable: usize,
    },
    Equal(usize, usize),
    Not(Box<Formula>),
    Binary(&'static Connective, Box<Formula>, Box<Formula>),
    Quantified {
        is_universal: bool,
        body: Box<Formula>,
    },
}

/// A finite model. Each element is a bit mask of the predicates that hold of it.
type Model = Vec<usize>;

impl Formula {
    fn generate(
        random: &mut Xoshiro256PlusPlus,
        variable_count: usize,
        depth: u32,
        has_equality: bool,
    ) -> Self {
        let kind = random.random_range(0..8);
        if depth == 0 {
            let variable = random.random_range(0..variable_count);
            if kind < 3 && has_equality {
                return Self::Equal(variable, random.random_range(0..variable_count));
            }
            return Self::Atom {
                predicate: kind % 2,
                variable,
            };
        }
        let mut generate_part = |variable_count| {
            Box::new(Self::generate(
                random,
                variable_count,
                depth - 1,
                has_equality,
            ))
        };
        if variable_count == 0 || (kind < 2 && variable_count < MAX_QUANTIFIER_DEPTH) {
            Self::Quantified {
                is_universal: kind % 2 == 0,
                body: generate_part(variable_count + 1),
            }
        } else if kind < 3 {
            Self::Not(generate_part(variable_count))
        } else {
            let left = generate_part(variable_count);
            let right = generate_part(variable_count);
            Self::Binary(&CONNECTIVES[kind - 3], left, right)
        }
    }

    fn to_tptp(&self, variable_count: usize) -> String {
        match self {
            Self::Atom {
                predicate,
                variable,
            } => format!("p{predicate}(X{variable})"),
            Self::Equal(left, right) => format!("X{left} = X{right}"),
            Self::Not(inner) => format!("~({})", inner.to_tptp(variable_count)),
            Self::Binary(connective, left, right) => {
                let left = left.to_tptp(variable_count);
                let right = right.to_tptp(variable_count);
                format!("({left} {} {right})", connective.symbol)
            }
            Self::Quantified { is_universal, body } => {
                let quantifier = if *is_universal { "!" } else { "?" };
                let body = body.to_tptp(variable_count + 1);
                format!("({quantifier}[X{variable_count}]: {body})")
            }
        }
    }

    /// Returns the truth value in `model`, where `assignment` has the element of each variable.
    fn evaluate(&self, model: &Model, assignment: &mut Vec<usize>) -> bool {
        match self {
            Self::Atom {
                predicate,
                variable,
            } => (model[assignment[*variable]] >> predicate) & 1 == 1,
            Self::Equal(left, right) => assignment[*left] == assignment[*right],
            Self::Not(inner) => !inner.evaluate(model, assignment),
            Self::Binary(connective, left, right) => {
                let left = left.evaluate(model, assignment);
                let right = right.evaluate(model, assignment);
                (connective.evaluate)(left, right)
            }
            Self::Quantified { is_universal, body } => {
                let mut results = (0..model.len()).map(|element| {
                    assignment.push(element);
                    let result = body.evaluate(model, assignment);
                    assignment.pop();
                    result
                });
                if *is_universal {
                    results.all(|result| result)
                } else {
                    results.any(|result| result)
                }
            }
        }
    }
}

/// Returns the models with up to three elements of each of the four bit masks.
///
/// A formula of quantifier depth three cannot count further. So it is valid exactly when it holds
/// in all of these.
fn list_models() -> Vec<Model> {
    let build_model = |packed_counts: usize| {
        let mut model = Model::new();
        for mask in 0..4 {
            let element_count = (packed_counts >> (2 * mask)) & 3;
            model.extend(std::iter::repeat_n(mask, element_count));
        }
        model
    };
    (1..256).map(build_model).collect()
}

#[derive(Debug, Default)]
struct VerdictCounts {
    theorem_count: u32,
    counter_satisfiable_count: u32,
}

/// Attempts `problem_count` problems with the `strategies` in turn. Panics on a wrong status.
fn check_verdicts(strategies: &[Strategy], problem_count: u32) -> VerdictCounts {
    /// The parameters of the generator repeat with this period.
    const PROBLEMS_PER_STRATEGY: usize = 6;
    let models = list_models();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let mut counts = VerdictCounts::default();
    for index in 0..problem_count {
        let depth = 3 + index % 2;
        let has_equality = index % 3 == 0;
        let axiom = Formula::generate(&mut random, 0, depth, has_equality);
        let goal = Formula::generate(&mut random, 0, depth, has_equality);
        let is_valid = models.iter().all(|model| {
            !axiom.evaluate(model, &mut Vec::new()) || goal.evaluate(model, &mut Vec::new())
        });
        let problem = format!(
            "fof(a, axiom, {}). fof(g, conjecture, {}).",
            axiom.to_tptp(0),
            goal.to_tptp(0)
        );
        let strategy_index = index as usize / PROBLEMS_PER_STRATEGY % strategies.len();
        let prover = Prover {
            strategy: strategies[strategy_index].clone(),
            ticks: Some(TICK_LIMIT),
            ..Prover::default()
        };
        match common::prove_and_check(&prover, &problem, &common::long_timeout()).status {
            Status::Theorem if is_valid => counts.theorem_count += 1,
            Status::CounterSatisfiable if !is_valid => counts.counter_satisfiable_count += 1,
            Status::GaveUp | Status::Timeout => {}
            status => panic!("wrong status {status} for {problem}"),
        }
    }
    counts
}

#[test]
fn connection_and_tableau_modes_agree_with_the_decision_procedure() {
    let built_in = |engine| Strategy::default().restrict_to_engine(engine).unwrap();
    let plain = Strategy::parse(include_str!("../strategies/plain.toml")).unwrap();
    let strategies: Vec<Strategy> = [built_in("connection"), plain, built_in("tableau")]
        .iter()
        .flat_map(Strategy::split_by_mode)
        .collect();
    let counts = check_verdicts(&strategies, 600);
    assert!(counts.theorem_count > 50, "{counts:?}");
    assert!(counts.counter_satisfiable_count > 0, "{counts:?}");
}

#[test]
fn saturation_modes_agree_with_the_decision_procedure() {
    // Without `classes`, every mode runs on every problem.
    let mut table: toml::Table = include_str!("../strategies/built-in.toml").parse().unwrap();
    table.retain(|key, _| key == "saturation");
    for mode in table["saturation"].as_array_mut().unwrap() {
        mode.as_table_mut().unwrap().remove("classes");
    }
    let strategies = Strategy::parse(&table.to_string()).unwrap().split_by_mode();
    let counts = check_verdicts(&strategies, 3000);
    assert!(counts.theorem_count > 50, "{counts:?}");
    assert!(counts.counter_satisfiable_count >= 500, "{counts:?}");
}
