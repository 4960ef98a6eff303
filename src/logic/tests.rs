//! Tests the term bank against naive trees, the first-order allow-list, and the stored hashes.

use super::*;
use crate::tptp::Reader;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::collections::HashMap;

/// A term as an unnormalized tree with de Bruijn indices. Every type is that of a function of
/// individuals, and is given by its arity.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Tree {
    Constant {
        arity: usize,
    },
    Bound(u32),
    Apply(Box<Tree>, Box<Tree>),
    Lambda {
        parameter_arity: usize,
        body: Box<Tree>,
    },
}

struct TreeGenerator {
    random: Xoshiro256PlusPlus,
    /// The arities of the bound variables, with that of index 0 last.
    scope: Vec<usize>,
}

impl TreeGenerator {
    fn generate_tree(&mut self, arity: usize, depth: u32) -> Tree {
        if depth == 0 {
            return self.generate_leaf(arity);
        }
        match self.random.random_range(0..6) {
            1 | 2 if arity > 0 => self.generate_lambda(0, arity - 1, depth - 1),
            1..=3 if arity < 2 => {
                let function = self.generate_tree(arity + 1, depth - 1);
                Tree::apply(function, self.generate_tree(0, depth - 1))
            }
            4 | 5 => {
                let parameter_arity = self.random.random_range(0..3);
                let function = self.generate_lambda(parameter_arity, arity, depth - 1);
                Tree::apply(function, self.generate_tree(parameter_arity, depth - 1))
            }
            _ => self.generate_leaf(arity),
        }
    }

    fn generate_lambda(&mut self, parameter_arity: usize, body_arity: usize, depth: u32) -> Tree {
        self.scope.push(parameter_arity);
        let body = self.generate_tree(body_arity, depth);
        self.scope.pop();
        Tree::lambda(parameter_arity, body)
    }

    fn generate_leaf(&mut self, arity: usize) -> Tree {
        let mut leaves = vec![Tree::Constant { arity }];
        for (&bound_arity, index) in self.scope.iter().rev().zip(0..) {
            if bound_arity == arity {
                leaves.push(Tree::Bound(index));
            }
        }
        leaves.choose(&mut self.random).unwrap().clone()
    }
}

fn make_type(bank: &mut TermBank, arity: usize) -> Type {
    bank.types
        .make_function(&vec![Type::INDIVIDUAL; arity], Type::INDIVIDUAL)
}

impl Tree {
    fn apply(function: Self, argument: Self) -> Self {
        Self::Apply(Box::new(function), Box::new(argument))
    }

    fn lambda(parameter_arity: usize, body: Self) -> Self {
        Self::Lambda {
            parameter_arity,
            body: Box::new(body),
        }
    }

    /// Replaces each loose index `i` by `replacement(i)`, in a tree that is under `depth` binders.
    fn substitute(&self, depth: u32, replacement: &dyn Fn(u32) -> Self) -> Self {
        match self {
            Self::Bound(index) if *index >= depth => replacement(index - depth).lift(depth),
            Self::Apply(function, argument) => Self::apply(
                function.substitute(depth, replacement),
                argument.substitute(depth, replacement),
            ),
            Self::Lambda {
                parameter_arity,
                body,
            } => Self::lambda(*parameter_arity, body.substitute(depth + 1, replacement)),
            leaf => leaf.clone(),
        }
    }

    fn lift(&self, binder_count: u32) -> Self {
        match self {
            Self::Bound(index) => Self::Bound(index + binder_count),
            _ => self.substitute(0, &|index| Self::Bound(index + binder_count)),
        }
    }

    /// Returns the βη-normal form.
    fn normalize(&self) -> Self {
        match self {
            Self::Apply(function, argument) => match function.normalize() {
                Self::Lambda { body, .. } => {
                    let replacement = |index| match index {
                        0 => (**argument).clone(),
                        _ => Self::Bound(index - 1),
                    };
                    body.substitute(0, &replacement).normalize()
                }
                function => Self::apply(function, argument.normalize()),
            },
            Self::Lambda {
                parameter_arity,
                body,
            } => {
                let body = body.normalize();
                if let Self::Apply(function, argument) = &body
                    && **argument == Self::Bound(0)
                {
                    let lowered =
                        function.substitute(0, &|index| Self::Bound(index.saturating_sub(1)));
                    // The round trip changes the function only if index 0 occurs in it.
                    if lowered.lift(1) == **function {
                        return lowered;
                    }
                }
                Self::lambda(*parameter_arity, body)
            }
            leaf => leaf.clone(),
        }
    }

    fn to_term(&self, bank: &mut TermBank, scope: &mut Vec<Type>) -> Term {
        match self {
            Self::Constant { arity } => {
                let name = format!("c{arity}");
                let ty = make_type(bank, *arity);
                let symbol = match bank.signature.find_symbol(&name) {
                    Some(symbol) => symbol,
                    None => bank
                        .signature
                        .declare_symbol(&name, SymbolKind::Uninterpreted, 0, ty),
                };
                bank.make_constant(symbol, &[])
            }
            Self::Bound(index) => bank.make_bound(*index, scope[scope.len() - 1 - *index as usize]),
            Self::Apply(function, argument) => {
                let function = function.to_term(bank, scope);
                let argument = argument.to_term(bank, scope);
                bank.apply(function, &[argument])
            }
            Self::Lambda {
                parameter_arity,
                body,
            } => {
                let parameter_type = make_type(bank, *parameter_arity);
                scope.push(parameter_type);
                let body = body.to_term(bank, scope);
                scope.pop();
                bank.make_lambda(parameter_type, body)
            }
        }
    }

    fn from_term(bank: &TermBank, term: Term) -> Self {
        let get_arity = |ty| bank.types.uncurry(ty).0.len();
        match bank.view(term) {
            TermView::Constant(..) => Self::Constant {
                arity: get_arity(bank.type_of(term)),
            },
            TermView::Bound(index) => Self::Bound(index),
            TermView::Applied(head, arguments) => {
                let arguments = arguments
                    .iter()
                    .map(|&argument| Self::from_term(bank, argument));
                arguments.fold(Self::from_term(bank, head), Self::apply)
            }
            TermView::Lambda(body) => Self::lambda(
                get_arity(bank.parameter_type_of(term)),
                Self::from_term(bank, body),
            ),
            TermView::Variable(_) => unreachable!("trees have no free variables"),
        }
    }
}

/// Returns the same random trees in every call, each with its term in `bank`. Their loose indices
/// are an individual and a unary function.
fn generate_terms(bank: &mut TermBank) -> Vec<(Tree, Term)> {
    let mut generator = TreeGenerator {
        random: Xoshiro256PlusPlus::seed_from_u64(1),
        scope: vec![0, 1],
    };
    let mut scope = vec![make_type(bank, 0), make_type(bank, 1)];
    let mut pairs = Vec::new();
    for index in 0..3000 {
        let tree = generator.generate_tree(index % 3, 5);
        let term = tree.to_term(bank, &mut scope);
        pairs.push((tree, term));
    }
    pairs
}

#[test]
fn bank_gives_one_id_to_each_naive_normal_form() {
    let mut bank = TermBank::new();
    let mut terms_by_normal_form = HashMap::new();
    for (tree, term) in generate_terms(&mut bank) {
        let normal_form = tree.normalize();
        assert_eq!(Tree::from_term(&bank, term), normal_form, "{tree:?}");
        assert_eq!(
            *terms_by_normal_form.entry(normal_form).or_insert(term),
            term
        );
    }
    assert!(terms_by_normal_form.len() > 300);
}

#[test]
fn rollback_restores_the_bank() {
    let mut bank = TermBank::new();
    let checkpoint = bank.create_checkpoint();
    let before = generate_terms(&mut bank);
    bank.rollback(checkpoint);
    assert_eq!(bank.term_count(), TermBank::new().term_count());
    assert_eq!(bank.signature.find_symbol("c0"), None);
    assert_eq!(generate_terms(&mut bank), before);
}

#[test]
fn lambda_lifted_function_applied_to_its_arguments_is_the_term() {
    let mut bank = TermBank::new();
    for (_, term) in generate_terms(&mut bank) {
        let abstraction = bank.lambda_lift(term);
        assert!(!bank.has_loose_indices(abstraction.function));
        assert_eq!(
            bank.apply(abstraction.function, &abstraction.arguments),
            term
        );
    }
}

#[test]
fn cloned_signatures_agree_with_lists_of_their_declarations() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut clones = vec![(TermBank::new().signature, Vec::new())];
    for step in 0..6000 {
        let clone_index = random.random_range(0..clones.len());
        let name = format!("s{}", random.random_range(0..500));
        if step % 1000 == 300 {
            clones.push(clones[clone_index].clone());
        }
        let (signature, declarations) = &mut clones[clone_index];
        let symbol = signature.declare_symbol(&name, SymbolKind::Uninterpreted, 0, Type::BOOL);
        declarations.push((symbol, name));
    }
    for (signature, declarations) in clones {
        for (symbol, name) in declarations.iter().step_by(7) {
            let expected: Vec<Symbol> = declarations
                .iter()
                .filter(|(_, other_name)| other_name == name)
                .map(|&(other_symbol, _)| other_symbol)
                .collect();
            assert_eq!(*signature[*symbol].name, **name);
            assert_eq!(signature.find_symbols(name), expected);
        }
    }
}

/// Returns the bank of the problem `text` and its last formula.
fn read_formula(text: &str) -> (TermBank, Term) {
    let mut bank = TermBank::new();
    let problem = Reader::default().read_text(&mut bank, "-", text).unwrap();
    (bank, problem.inputs.last().unwrap().formula)
}

#[test]
fn allow_list_accepts_first_order_formulas() {
    for text in [
        "fof(a, axiom, ![X]: ?[Y]: ((p(X) <=> ~q) | f(X) = Y | $false)).",
        "fof(a, axiom, ![X, Y]: X = Y).",
        r#"fof(a, axiom, p("object"))."#,
        "tff(a, axiom, ![X: $int]: $less(X, $sum(X, 1))).",
        "tff(a, axiom, $let(f: $i > $i, f(X) := X, f(a) = a)).",
        "tff(t, type, l: $tType > $tType). tff(t, type, nil: !>[A: $tType]: l(A)).
         tff(a, axiom, ![A: $tType, X: l(A)]: X = nil(A)).",
        "thf(t, type, r: $i > $i > $o). thf(a, axiom, ![X: $i]: (!! @ $i @ (r @ X))).",
    ] {
        let (bank, formula) = read_formula(text);
        assert!(bank.is_first_order(formula), "{text}");
    }
}

#[test]
fn allow_list_rejects_every_other_construct() {
    for text in [
        "tff(a, axiom, p(#[X: $i]: p(X))).",
        "tff(a, axiom, p(@-[X: $i]: p(X))).",
        "tff(a, axiom, p($ite(q, a, b))).",
        "tff(a, axiom, ![X: $o]: X).",
        "tff(t, type, k: $o > $o). tff(a, axiom, k(q)).",
        "tff(t, type, c: !>[A: $tType]: A). tff(a, axiom, c($o)).",
        "tff(t, type, l: $tType > $tType). tff(t, type, xs: l($o)). tff(a, axiom, xs = xs).",
        "thf(t, type, f: $i > $i). thf(a, axiom, f = f).",
        "thf(t, type, k: ($i > $i) > $o). thf(a, axiom, k @ (^[X: $i]: X)).",
        "thf(t, type, a: $i). thf(a, axiom, ?[F: $i > $i]: ((F @ a) = a)).",
    ] {
        let (bank, formula) = read_formula(text);
        assert!(!bank.is_first_order(formula), "{text}");
    }
}

#[test]
fn numeric_types_and_tuples_are_interpreted() {
    for (text, expected) in [
        ("tff(a, axiom, ![X: $int, Y: $int]: X = Y).", true),
        ("tff(a, axiom, [a, b] = [b, a]).", true),
        ("tff(a, axiom, ![X: $i, Y: $i]: X = Y).", false),
    ] {
        let (bank, formula) = read_formula(text);
        assert_eq!(bank.has_interpreted_symbols(formula), expected, "{text}");
    }
}

#[test]
fn content_hashes_separate_terms_and_do_not_depend_on_the_bank() {
    let mut bank = TermBank::new();
    let mut other_bank = TermBank::new();
    other_bank
        .signature
        .declare_symbol("unrelated", SymbolKind::Uninterpreted, 0, Type::BOOL);
    let terms = generate_terms(&mut bank);
    let other_terms = generate_terms(&mut other_bank);
    let mut hasher = ContentHasher::default();
    let mut other_hasher = ContentHasher::default();
    let mut terms_by_hash = HashMap::new();
    for ((_, term), (_, other_term)) in terms.into_iter().zip(other_terms) {
        let hash = hasher.hash_term(&bank, term);
        assert_eq!(other_hasher.hash_term(&other_bank, other_term), hash);
        assert_eq!(*terms_by_hash.entry(hash).or_insert(term), term);
    }
}

// The expected values below follow from the definitions in `docs/store.md` and the reference
// implementation of XXH3. Changing one invalidates every store and the built-in models.

#[test]
fn hash_primitives_have_their_stored_values() {
    let one = ContentHash(1);
    let two = ContentHash(2);
    assert_eq!(ContentHash::from_text("even").0, 0x3259_4f61_e2ca_e764);
    assert_eq!(ContentHash::from_words(&[1, 2, 3]).0, 0x7c68_b490_6e7e_a780);
    assert_eq!(one.combine(two).0, 0x07ee_86c2_8144_6bef);
    assert_eq!(one.combine_number(2_u32).0, 0x07ee_86c2_8144_6bef);
    assert_eq!(
        ContentHash::from_goal_formulas([one, two]).0,
        0xd644_0487_114a_6cc7
    );
}

#[test]
fn term_hashes_have_their_stored_values() {
    for (text, expected) in [
        ("fof(a, axiom, p(f(a, b))).", 0x233a_01ae_4aec_58e7),
        ("fof(a, axiom, ![X]: r(X, a)).", 0x24d6_6418_3bb9_83da),
        (
            "tff(t, type, q: !>[A: $tType]: (A > $o)). tff(a, axiom, ![A: $tType, X: A]: q(A, X)).",
            0xd89c_b7fc_f641_c1e9,
        ),
    ] {
        let (bank, formula) = read_formula(text);
        let hash = ContentHasher::default().hash_term(&bank, formula);
        assert_eq!(hash, ContentHash(expected), "{text}");
    }
    let mut bank = TermBank::new();
    let variable = bank.make_variable(7, Type::INDIVIDUAL);
    let hash = ContentHasher::default().hash_term(&bank, variable);
    assert_eq!(hash.0, 0x6e80_36aa_2709_97a2);
}

#[test]
fn fresh_symbol_hash_has_its_stored_value() {
    let mut signature = TermBank::new().signature;
    let symbol =
        signature.declare_fresh_symbol("sk", ContentHash::from_text("even"), 0, Type::INDIVIDUAL);
    assert_eq!(signature[symbol].content_hash.0, 0x8c0d_e004_b20f_755a);
}
