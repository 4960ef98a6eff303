//! Tests that tagged problems are searched without their tags, and proved with them.

use super::TagSymbols;
use crate::limits::Limits;
use crate::logic::{Dialect, TermBank};
use crate::portfolio::{Prover, Strategy};
use crate::tptp::{Printer, Reader, Status, check_proof};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::time::Duration;

const ENGINES: [&str; 3] = ["connection", "tableau", "saturation"];
const TICK_LIMIT: u64 = 400_000;
/// This many axioms are enough for the encoding to be detected.
const PADDING_AXIOM_COUNT: usize = 14;

/// A term with its type, which is displayed with its tag.
#[derive(Clone)]
struct TypedTerm {
    text: String,
    ty: String,
}

impl TypedTerm {
    fn new(text: &str, ty: &str) -> Self {
        Self {
            text: text.to_owned(),
            ty: ty.to_owned(),
        }
    }
}

impl std::fmt::Display for TypedTerm {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "s({}, {})", self.ty, self.text)
    }
}

/// Applies `head` to `arguments` through the apply symbol `i`.
fn make_application(head: &str, arguments: &[&TypedTerm], result_type: &str) -> TypedTerm {
    let Some((last, others)) = arguments.split_last() else {
        return TypedTerm::new(head, result_type);
    };
    let function = make_application(head, others, &format!("fun({}, {result_type})", last.ty));
    TypedTerm::new(&format!("i({function}, {last})"), result_type)
}

/// Applies `head` to `arguments`, inside the truth predicate `p`.
fn make_atom(head: &str, arguments: &[&TypedTerm]) -> String {
    format!("p({})", make_application(head, arguments, "bool"))
}

fn make_number(text: &str) -> TypedTerm {
    TypedTerm::new(text, "num")
}

/// Returns a problem with `axioms`, the padding axioms, and `conjecture` if there is one.
fn make_problem(axioms: &[&str], conjecture: Option<&str>) -> String {
    let mut text = String::new();
    for (index, axiom) in axioms.iter().enumerate() {
        text += &format!("fof(axiom{index}, axiom, {axiom}).\n");
    }
    for index in 0..PADDING_AXIOM_COUNT {
        let atom = make_atom(&format!("unused{index}"), &[&make_number("zero")]);
        text += &format!("fof(padding{index}, axiom, {atom}).\n");
    }
    if let Some(conjecture) = conjecture {
        text += &format!("fof(goal, conjecture, {conjecture}).\n");
    }
    text
}

/// Returns the typed formulas of the problem `text`, in TFF.
fn list_untagged_formulas(text: &str) -> Option<Vec<String>> {
    let mut bank = TermBank::new();
    let problem = Reader::default().read_text(&mut bank, "-", text).unwrap();
    let input_indices: Vec<usize> = (0..problem.inputs.len()).collect();
    let mut untagged =
        TagSymbols::detect(&bank, &problem)?.remove_tags(&bank, &problem, &input_indices)?;
    let mut printer = Printer::new(&mut untagged.bank, Dialect::Tff);
    let inputs = untagged.problem.inputs.iter();
    Some(
        inputs
            .map(|input| printer.format_term(input.formula))
            .collect(),
    )
}

fn create_engine_prover(engine: &str) -> Prover {
    Prover {
        strategy: Strategy::default().restrict_to_engine(engine).unwrap(),
        ticks: Some(TICK_LIMIT),
        ..Prover::default()
    }
}

/// Returns the status of `problem`. Panics if the kernel rejects a proof or its printed text.
#[track_caller]
fn prove_and_check(prover: &Prover, problem: &str) -> Status {
    let outcome = prover.prove_text(problem, None, &Limits::lasting(Duration::from_secs(600)));
    assert_eq!(outcome.internal_error, None, "{problem}");
    if let Some(proof) = &outcome.proof
        && let Err(error) = check_proof(problem, proof)
    {
        panic!("{error}\n{problem}\n{proof}");
    }
    outcome.status
}

#[track_caller]
fn assert_every_engine_proves(problem: &str) {
    assert!(list_untagged_formulas(problem).is_some());
    for engine in ENGINES {
        let status = prove_and_check(&create_engine_prover(engine), problem);
        assert_eq!(status, Status::Theorem, "{engine}");
    }
}

#[test]
fn typed_symbol_takes_the_arguments_that_every_occurrence_has() {
    let one = make_number("one");
    let two = make_number("two");
    let sum = make_application("add", &[&one, &two], "num");
    let successor = make_application("add", &[&one], "fun(num, num)");
    let problem = make_problem(
        &[
            &make_atom("less", &[&two, &sum]),
            &make_atom("monotone", &[&successor]),
        ],
        None,
    );
    assert_eq!(
        list_untagged_formulas(&problem).unwrap()[..2],
        ["less(two,i(add(one),two))", "monotone(add(one))"]
    );
}

#[test]
fn undecodable_axiom_is_omitted_and_undecodable_goal_prevents_removal() {
    let variable_with_two_types = format!(
        "![X]: ({} | {})",
        make_atom("q", &[&make_number("X")]),
        make_atom("q", &[&TypedTerm::new("X", "real")])
    );
    let existential_type = format!("?[A]: {}", make_atom("q", &[&TypedTerm::new("zero", "A")]));
    for formula in [
        &variable_with_two_types,
        &existential_type,
        "![X]: p(X)",
        "s(num, zero) = s(real, zero)",
        "![X]: p(s(X, X))",
    ] {
        let with_axiom = list_untagged_formulas(&make_problem(&[formula], None));
        assert_eq!(with_axiom.unwrap().len(), PADDING_AXIOM_COUNT, "{formula}");
        let with_goal = list_untagged_formulas(&make_problem(&[], Some(formula)));
        assert_eq!(with_goal, None, "{formula}");
    }
}

#[test]
fn restored_skolem_function_gives_equal_values_for_equal_arguments() {
    let [x, y] = ["X", "Y"].map(|name| TypedTerm::new(name, "A"));
    let [u, v, z] = ["U", "V", "Z"].map(|name| TypedTerm::new(name, "list(B)"));
    let axiom = format!("![X, A]: ?[Y]: {}", make_atom("below", &[&x, &y]));
    let conjecture = format!(
        "![U, B, V]: ({u} = {v} => ?[Z]: ({} & {}))",
        make_atom("below", &[&u, &z]),
        make_atom("below", &[&v, &z])
    );
    assert_every_engine_proves(&make_problem(&[&axiom], Some(&conjecture)));
}

/// Without tags, both formulas are a quantifier applied to a partial application. With tags they
/// have λ-terms, which congruence closure does not look into.
#[test]
fn restored_proof_needs_no_congruence_under_a_quantifier() {
    let [a, b, y] = ["a", "b", "Y"].map(make_number);
    let equation = format!("{a} = {b}");
    let axiom = format!("![Y]: {}", make_atom("r", &[&a, &y]));
    let conjecture = format!("![Y]: {}", make_atom("r", &[&b, &y]));
    assert_every_engine_proves(&make_problem(&[&equation, &axiom], Some(&conjecture)));
}

/// In the typed problem `even` is a predicate, so it is no value for `P`.
#[test]
fn theorem_that_needs_its_tags_is_proved_with_them() {
    let zero = make_number("zero");
    let conjecture = format!("?[P]: {}", make_atom("P", &[&zero]));
    let problem = make_problem(&[&make_atom("even", &[&zero])], Some(&conjecture));
    assert_eq!(
        prove_and_check(&Prover::default(), &problem),
        Status::Theorem
    );
    for engine in ENGINES {
        let status = prove_and_check(&create_engine_prover(engine), &problem);
        assert_ne!(status, Status::CounterSatisfiable, "{engine}");
    }
}

/// Generates tagged formulas over the type variable `A`.
struct FormulaGenerator {
    random: Xoshiro256PlusPlus,
    variables: Vec<TypedTerm>,
}

impl FormulaGenerator {
    fn generate_term(&mut self, ty: &str, depth: u32) -> TypedTerm {
        let variables: Vec<&TypedTerm> = self
            .variables
            .iter()
            .filter(|variable| variable.ty == ty)
            .collect();
        let kind = self.random.random_range(0..8);
        match (kind, variables.choose(&mut self.random)) {
            (0, _) if depth > 0 => {
                make_application("twice", &[&self.generate_term(ty, depth - 1)], ty)
            }
            (1, _) if depth > 0 => {
                let list = self.generate_term(&format!("list({ty})"), depth - 1);
                TypedTerm::new(&format!("head({list})"), ty)
            }
            (_, Some(&variable)) => variable.clone(),
            _ => TypedTerm::new("some", ty),
        }
    }

    fn generate_atom(&mut self) -> String {
        let ty = match self.variables.choose(&mut self.random) {
            Some(variable) => variable.ty.clone(),
            None => "num".to_owned(),
        };
        match self.random.random_range(0..8) {
            0..2 => format!(
                "{} = {}",
                self.generate_term(&ty, 2),
                self.generate_term(&ty, 1)
            ),
            2 => {
                let predicate = self.generate_term(&format!("fun({ty}, bool)"), 0);
                make_atom(&predicate.text, &[&self.generate_term(&ty, 1)])
            }
            3 => format!("p({})", self.generate_term("bool", 1)),
            4 => format!("plain({})", self.generate_term(&ty, 1)),
            _ => make_atom(
                "related",
                &[&self.generate_term("num", 1), &self.generate_term(&ty, 1)],
            ),
        }
    }

    fn generate_formula(&mut self, depth: u32) -> String {
        const TYPES: [&str; 6] = ["num", "A", "A", "list(A)", "bool", "fun(A, bool)"];
        const OPERATORS: [&str; 8] = ["!", "?", "!", "?", "&", "|", "=>", "<=>"];
        if depth == 0 {
            return self.generate_atom();
        }
        match *OPERATORS.choose(&mut self.random).unwrap() {
            quantifier @ ("!" | "?") => {
                let name = format!("X{}", self.variables.len());
                let ty = TYPES.choose(&mut self.random).unwrap();
                self.variables.push(TypedTerm::new(&name, ty));
                let body = self.generate_formula(depth - 1);
                self.variables.pop();
                format!("({quantifier}[{name}]: {body})")
            }
            connective => {
                let left = self.generate_formula(depth - 1);
                let right = self.generate_formula(depth - 1);
                format!("({left} {connective} {right})")
            }
        }
    }
}

#[test]
fn kernel_accepts_restored_proofs_of_random_problems() {
    let mut generator = FormulaGenerator {
        random: Xoshiro256PlusPlus::seed_from_u64(8),
        variables: Vec::new(),
    };
    for engine in ENGINES {
        let prover = create_engine_prover(engine);
        let mut proof_count = 0;
        for _ in 0..150 {
            let [first, second, conjecture] =
                [3, 4, 3].map(|depth| format!("![A]: {}", generator.generate_formula(depth)));
            let problem = make_problem(&[&first, &second], Some(&conjecture));
            let is_proved = prove_and_check(&prover, &problem) == Status::Theorem;
            if is_proved && list_untagged_formulas(&problem).is_some() {
                proof_count += 1;
            }
        }
        assert!(proof_count > 20, "{proof_count} proofs by {engine}");
    }
}
