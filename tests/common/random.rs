//! Generates seeded random problems, and evaluates them in small finite models.

use prentice::{Prover, Status, Strategy};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::sync::LazyLock;

/// The language of a random problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// FOF with equality and a function.
    First,
    /// TFF with the given constructs of the extended first-order form, TX.
    Extended(&'static [Construct]),
    /// TH0 with λ-terms and higher-order variables.
    Higher,
}

/// A construct that TX adds to monomorphic first-order logic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Construct {
    BooleanVariable,
    BooleanArgument,
    Conditional,
    LetConstant,
    LetFunction,
    LetTuple,
    TupleEquation,
    Choice,
    Description,
    DistinctObject,
    DistinctPredicate,
    /// A polymorphic predicate at `$i` and at `$o`, with an axiom for all types.
    Polymorphism,
}

impl Construct {
    pub const ALL: &[Self] = &[
        Self::BooleanVariable,
        Self::BooleanArgument,
        Self::Conditional,
        Self::LetConstant,
        Self::LetFunction,
        Self::LetTuple,
        Self::TupleEquation,
        Self::Choice,
        Self::Description,
        Self::DistinctObject,
        Self::DistinctPredicate,
        Self::Polymorphism,
    ];
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Bool,
    Individual,
    Arrow(&'static Type, &'static Type),
}

use Type::{Arrow, Bool, Individual};

const PREDICATE: Type = Arrow(&Individual, &Bool);
const FUNCTION: Type = Arrow(&Individual, &Individual);

impl Type {
    /// Returns the number of values of this type, given `domain_size` individuals. A function is
    /// encoded as the number whose digits are its values.
    fn count_values(self, domain_size: usize) -> usize {
        match self {
            Bool => 2,
            Individual => domain_size,
            Arrow(from, to) => {
                let digit_count = from.count_values(domain_size) as u32;
                to.count_values(domain_size).pow(digit_count)
            }
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Bool => write!(out, "$o"),
            Individual => write!(out, "$i"),
            Arrow(from, to) => write!(out, "({from} > {to})"),
        }
    }
}

#[derive(Clone, Copy)]
enum Binder {
    Forall,
    Exists,
    Lambda,
    Choice,
    Description,
}

#[derive(Clone, Copy)]
enum Operator {
    And,
    Or,
    Implies,
    Equal,
}

/// The meaning of a generated term.
enum Tree {
    Value(usize),
    /// An index into the scope, which starts with the problem's symbols.
    Variable(usize),
    Apply {
        function_index: usize,
        argument: Box<Tree>,
        result_type: Type,
    },
    Bind {
        binder: Binder,
        variable_type: Type,
        body_type: Type,
        body: Box<Tree>,
    },
    Not(Box<Tree>),
    Binary(Operator, Box<[Tree; 2]>),
    /// A condition and its two branches.
    Conditional(Box<[Tree; 3]>),
    /// Values that extend the scope, and the body.
    Let(Vec<Tree>, Box<Tree>),
}

impl Tree {
    fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// Returns the value of the term, given the `values` of its scope.
    fn evaluate(&self, domain_size: usize, values: &mut Vec<usize>) -> usize {
        match self {
            Self::Value(value) => *value,
            Self::Variable(index) => values[*index],
            Self::Apply {
                function_index,
                argument,
                result_type,
            } => {
                let base = result_type.count_values(domain_size);
                let digit_index = argument.evaluate(domain_size, values) as u32;
                values[*function_index] / base.pow(digit_index) % base
            }
            Self::Bind {
                binder,
                variable_type,
                body_type,
                body,
            } => {
                let mut results = (0..variable_type.count_values(domain_size)).map(|value| {
                    values.push(value);
                    let result = body.evaluate(domain_size, values);
                    values.pop();
                    result
                });
                match binder {
                    Binder::Forall => results.all(|result| result == 1).into(),
                    Binder::Exists => results.any(|result| result == 1).into(),
                    Binder::Lambda => {
                        let base = body_type.count_values(domain_size);
                        results.rfold(0, |function, result| function * base + result)
                    }
                    // The least witness is one valid interpretation of both binders.
                    Binder::Choice | Binder::Description => {
                        results.position(|result| result == 1).unwrap_or(0)
                    }
                }
            }
            Self::Not(inner) => 1 - inner.evaluate(domain_size, values),
            Self::Binary(operator, operands) => {
                let left = operands[0].evaluate(domain_size, values);
                let right = operands[1].evaluate(domain_size, values);
                match operator {
                    Operator::And => left & right,
                    Operator::Or => left | right,
                    Operator::Implies => (left <= right).into(),
                    Operator::Equal => (left == right).into(),
                }
            }
            Self::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                if condition.evaluate(domain_size, values) == 1 {
                    then.evaluate(domain_size, values)
                } else {
                    otherwise.evaluate(domain_size, values)
                }
            }
            Self::Let(definitions, body) => {
                let outer_count = values.len();
                let defined: Vec<usize> = definitions
                    .iter()
                    .map(|definition| definition.evaluate(domain_size, values))
                    .collect();
                values.extend(defined);
                let result = body.evaluate(domain_size, values);
                values.truncate(outer_count);
                result
            }
        }
    }
}

/// A generated term, as TPTP text and as a tree.
struct Term {
    text: String,
    tree: Tree,
}

/// A symbol or a variable that is in scope.
struct Binding {
    name: String,
    ty: Type,
    /// True for the instance of a polymorphic symbol at its parameter's type.
    has_type_argument: bool,
}

struct Generator {
    random: Xoshiro256PlusPlus,
    order: Order,
    scope: Vec<Binding>,
}

impl Generator {
    fn has_construct(&self, construct: Construct) -> bool {
        matches!(self.order, Order::Extended(constructs) if constructs.contains(&construct))
    }

    fn push_binding(&mut self, name: &str, ty: Type) {
        self.scope.push(Binding {
            name: name.to_owned(),
            ty,
            has_type_argument: false,
        });
    }

    /// Adds a symbol to the scope, and returns its type declaration.
    fn declare_symbol(&mut self, name: &str, ty: Type) -> String {
        self.push_binding(name, ty);
        match (self.order, ty) {
            (Order::First, _) => String::new(),
            (Order::Higher, _) => format!("thf(t, type, {name}: {ty}).\n"),
            (_, Arrow(from, to)) => format!("tff(t, type, {name}: {from} > {to}).\n"),
            _ => format!("tff(t, type, {name}: {ty}).\n"),
        }
    }

    /// Returns the index of a random binding whose type satisfies `is_suitable`.
    fn choose_binding(&mut self, is_suitable: impl Fn(Type) -> bool) -> Option<usize> {
        let indices: Vec<usize> = (0..self.scope.len())
            .filter(|&index| is_suitable(self.scope[index].ty))
            .collect();
        indices.choose(&mut self.random).copied()
    }

    /// Returns a type for a quantified variable or for the sides of an equation.
    fn choose_type(&mut self) -> Type {
        let types: &[Type] = match self.order {
            Order::Higher => &[Individual, Bool, PREDICATE, FUNCTION],
            _ if self.has_construct(Construct::BooleanVariable) => &[Individual, Bool],
            _ => &[Individual],
        };
        *types.choose(&mut self.random).unwrap()
    }

    fn generate_term(&mut self, ty: Type, depth: u32) -> Term {
        let inner_depth = depth.saturating_sub(1);
        if let Order::Extended(constructs) = self.order
            && depth > 0
            && self.random.random_ratio(1, 3)
            && let Some(&construct) = constructs.choose(&mut self.random)
            && let Some(term) = self.generate_construct(construct, ty, inner_depth)
        {
            return term;
        }
        let variable_index = self.choose_binding(|bound_type| bound_type == ty);
        let kind = match depth {
            0 => 0,
            _ => self.random.random_range(0..10),
        };
        match (ty, kind, variable_index) {
            (Bool, 0, Some(index)) | (Individual | Arrow(..), 0..6, Some(index)) => Term {
                text: self.scope[index].name.clone(),
                tree: Tree::Variable(index),
            },
            (Arrow(&from, &to), ..) => self.generate_binder(Binder::Lambda, from, to, inner_depth),
            (Bool, 2, _) => {
                let inner = self.generate_term(Bool, inner_depth);
                Term {
                    text: format!("(~ {})", inner.text),
                    tree: Tree::Not(Box::new(inner.tree)),
                }
            }
            (Bool, 3, _) => {
                let operand_type = self.choose_type();
                self.generate_binary(Operator::Equal, operand_type, inner_depth)
            }
            (Bool, 4, _) => self.generate_binary(Operator::And, Bool, inner_depth),
            (Bool, 5, _) => self.generate_binary(Operator::Or, Bool, inner_depth),
            (Bool, 6, _) => self.generate_binary(Operator::Implies, Bool, inner_depth),
            (Bool, 7.., _) => {
                let binder = [Binder::Exists, Binder::Forall][kind % 2];
                let variable_type = self.choose_type();
                self.generate_binder(binder, variable_type, Bool, inner_depth)
            }
            _ => self.generate_application(ty, inner_depth),
        }
    }

    fn generate_application(&mut self, result_type: Type, depth: u32) -> Term {
        let function_index = self
            .choose_binding(|ty| matches!(ty, Arrow(_, &to) if to == result_type))
            .expect("every problem has a function and a predicate");
        let Arrow(&parameter_type, _) = self.scope[function_index].ty else {
            unreachable!("the binding is a function")
        };
        let argument = self.generate_term(parameter_type, depth);
        let function = &self.scope[function_index];
        let text = if self.order == Order::Higher {
            format!("({} @ {})", function.name, argument.text)
        } else if function.has_type_argument {
            format!("{}({parameter_type}, {})", function.name, argument.text)
        } else {
            format!("{}({})", function.name, argument.text)
        };
        let tree = Tree::Apply {
            function_index,
            argument: Box::new(argument.tree),
            result_type,
        };
        Term { text, tree }
    }

    fn generate_binary(&mut self, operator: Operator, operand_type: Type, depth: u32) -> Term {
        let left = self.generate_term(operand_type, depth);
        let right = self.generate_term(operand_type, depth);
        let symbol = match operator {
            Operator::And => "&",
            Operator::Or => "|",
            Operator::Implies => "=>",
            Operator::Equal => "=",
        };
        Term {
            text: format!("({} {symbol} {})", left.text, right.text),
            tree: Tree::binary(operator, left.tree, right.tree),
        }
    }

    /// Generates a term of type `ty` with the additional `bindings` in scope.
    fn generate_body(&mut self, bindings: &[(&str, Type)], ty: Type, depth: u32) -> Term {
        let outer_count = self.scope.len();
        for &(name, bound_type) in bindings {
            self.push_binding(name, bound_type);
        }
        let body = self.generate_term(ty, depth);
        self.scope.truncate(outer_count);
        body
    }

    fn generate_binder(
        &mut self,
        binder: Binder,
        variable_type: Type,
        body_type: Type,
        depth: u32,
    ) -> Term {
        let name = format!("X{}", self.scope.len());
        let body = self.generate_body(&[(&name, variable_type)], body_type, depth);
        let symbol = match binder {
            Binder::Forall => "!",
            Binder::Exists => "?",
            Binder::Lambda => "^",
            Binder::Choice => "#",
            Binder::Description => "@-",
        };
        let text = match self.order {
            Order::First => format!("({symbol}[{name}]: {})", body.text),
            _ => format!("({symbol}[{name}: {variable_type}]: {})", body.text),
        };
        let tree = Tree::Bind {
            binder,
            variable_type,
            body_type,
            body: Box::new(body.tree),
        };
        Term { text, tree }
    }

    /// Generates a term with `construct` at its root, if that can have the type `ty`.
    fn generate_construct(&mut self, construct: Construct, ty: Type, depth: u32) -> Option<Term> {
        Some(match (construct, ty) {
            (Construct::Conditional, _) => {
                let parts = [Bool, ty, ty].map(|ty| self.generate_term(ty, depth));
                let [condition, then, otherwise] = parts.each_ref().map(|part| &part.text);
                Term {
                    text: format!("$ite({condition}, {then}, {otherwise})"),
                    tree: Tree::Conditional(Box::new(parts.map(|part| part.tree))),
                }
            }
            (Construct::LetConstant, _) => self.generate_let_constant(ty, depth),
            (Construct::LetFunction, _) => self.generate_let_function(ty, depth),
            (Construct::LetTuple, _) => self.generate_let_tuple(ty, depth),
            (Construct::TupleEquation, Bool) => {
                let [a, b, c, d] = std::array::from_fn(|_| self.generate_term(Individual, depth));
                let text = format!("([{}, {}] = [{}, {}])", a.text, b.text, c.text, d.text);
                let first = Tree::binary(Operator::Equal, a.tree, c.tree);
                let second = Tree::binary(Operator::Equal, b.tree, d.tree);
                let tree = Tree::binary(Operator::And, first, second);
                Term { text, tree }
            }
            (Construct::Choice, Individual) => {
                self.generate_binder(Binder::Choice, Individual, Bool, depth + 1)
            }
            (Construct::Description, Individual) => {
                self.generate_binder(Binder::Description, Individual, Bool, depth + 1)
            }
            (Construct::DistinctObject, Individual) => {
                let value = self.random.random_range(0..2);
                Term {
                    text: format!("\"d{value}\""),
                    tree: Tree::Value(value),
                }
            }
            (Construct::DistinctPredicate, Bool) => {
                let left = self.generate_term(Individual, depth);
                let right = self.generate_term(Individual, depth);
                let text = format!("$distinct({}, {})", left.text, right.text);
                let equation = Tree::binary(Operator::Equal, left.tree, right.tree);
                let tree = Tree::Not(Box::new(equation));
                Term { text, tree }
            }
            _ => return None,
        })
    }

    fn generate_let_constant(&mut self, ty: Type, depth: u32) -> Term {
        let name = format!("l{}", self.scope.len());
        let value_type = *[Individual, Bool].choose(&mut self.random).unwrap();
        let value = self.generate_term(value_type, depth);
        let body = self.generate_body(&[(&name, value_type)], ty, depth);
        let definition = format!("{name}: {value_type}, {name} := {}", value.text);
        Term {
            text: format!("$let({definition}, {})", body.text),
            tree: Tree::Let(vec![value.tree], Box::new(body.tree)),
        }
    }

    fn generate_let_function(&mut self, ty: Type, depth: u32) -> Term {
        let name = format!("l{}", self.scope.len());
        let parameter = format!("X{}", self.scope.len());
        let value = self.generate_body(&[(&parameter, Individual)], Individual, depth);
        let body = self.generate_body(&[(&name, FUNCTION)], ty, depth);
        let definition = format!("{name}: $i > $i, {name}({parameter}) := {}", value.text);
        let function = Tree::Bind {
            binder: Binder::Lambda,
            variable_type: Individual,
            body_type: Individual,
            body: Box::new(value.tree),
        };
        Term {
            text: format!("$let({definition}, {})", body.text),
            tree: Tree::Let(vec![function], Box::new(body.tree)),
        }
    }

    fn generate_let_tuple(&mut self, ty: Type, depth: u32) -> Term {
        let x = format!("l{}", self.scope.len());
        let y = format!("l{}", self.scope.len() + 1);
        let first = self.generate_term(Individual, depth);
        let second = self.generate_term(Individual, depth);
        let body = self.generate_body(&[(&x, Individual), (&y, Individual)], ty, depth);
        let definition = format!("[{x}, {y}] := [{}, {}]", first.text, second.text);
        Term {
            text: format!("$let([{x}: $i, {y}: $i], {definition}, {})", body.text),
            tree: Tree::Let(vec![first.tree, second.tree], Box::new(body.tree)),
        }
    }
}

/// Declares `r`, and states that it holds of at most one value of each type.
const POLYMORPHIC_PREAMBLE: &str = "tff(t, type, r: !>[A: $tType]: (A > $o)).
tff(unique, axiom, ![A: $tType, X: A, Y: A]: ((r(A, X) & r(A, Y)) => X = Y)).\n";

pub struct Problem {
    pub text: String,
    symbols: Vec<Binding>,
    /// The implication from the random axiom to the conjecture.
    implication: Tree,
    /// A problem with two distinct objects has no model with one individual.
    min_domain_size: usize,
}

impl Problem {
    pub fn random(seed: u64, order: Order) -> Self {
        let mut generator = Generator {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            order,
            scope: Vec::new(),
        };
        let mut text = generator.declare_symbol("c", Individual);
        text += &generator.declare_symbol("f", FUNCTION);
        text += &generator.declare_symbol("p", PREDICATE);
        if generator.has_construct(Construct::Polymorphism) {
            text += POLYMORPHIC_PREAMBLE;
            for ty in [PREDICATE, Arrow(&Bool, &Bool)] {
                generator.scope.push(Binding {
                    name: "r".to_owned(),
                    ty,
                    has_type_argument: true,
                });
            }
        } else {
            text += &generator.declare_symbol("q", PREDICATE);
        }
        if generator.has_construct(Construct::BooleanArgument) {
            text += &generator.declare_symbol("g", Arrow(&Bool, &Individual));
        }
        if order == Order::Higher {
            text += &generator.declare_symbol("h", Arrow(&PREDICATE, &Bool));
        }

        let first = generator.generate_term(Bool, 3);
        let second = generator.generate_term(Bool, 4);
        let goal = generator.generate_term(Bool, 4);
        let language = match order {
            Order::First => "fof",
            Order::Extended(_) => "tff",
            Order::Higher => "thf",
        };
        text += &format!("{language}(a, axiom, {} & {}).\n", first.text, second.text);
        text += &format!("{language}(goal, conjecture, {}).\n", goal.text);
        let axiom = Tree::binary(Operator::And, first.tree, second.tree);
        Self {
            min_domain_size: if text.contains("\"d1\"") { 2 } else { 1 },
            text,
            symbols: generator.scope,
            implication: Tree::binary(Operator::Implies, axiom, goal.tree),
        }
    }

    /// Returns true if the problem has a countermodel with at most `max_domain_size` individuals.
    pub fn has_countermodel(&self, max_domain_size: usize) -> bool {
        (self.min_domain_size..=max_domain_size).any(|size| self.has_countermodel_of_size(size))
    }

    fn has_countermodel_of_size(&self, domain_size: usize) -> bool {
        let value_counts: Vec<usize> = self
            .symbols
            .iter()
            .map(|symbol| symbol.ty.count_values(domain_size))
            .collect();
        (0..value_counts.iter().product()).any(|model_index: usize| {
            let mut remaining_digits = model_index;
            let mut values = Vec::new();
            for value_count in &value_counts {
                values.push(remaining_digits % value_count);
                remaining_digits /= value_count;
            }
            // The polymorphic axiom holds at every other type if `r` is empty there.
            let mut symbol_values = self.symbols.iter().zip(&values);
            let satisfies_preamble = symbol_values
                .all(|(symbol, value)| !symbol.has_type_argument || value.count_ones() <= 1);
            satisfies_preamble && self.implication.evaluate(domain_size, &mut values) == 0
        })
    }
}

/// Runs each native engine briefly on `problem`, and returns the statuses that decide it.
pub fn collect_verdicts(problem: &str, seed: u64) -> Vec<Status> {
    const TICK_LIMIT: u64 = 150_000;
    static STRATEGIES: LazyLock<[Strategy; 3]> = LazyLock::new(|| {
        ["connection", "tableau", "saturation"]
            .map(|engine| Strategy::default().restrict_to_engine(engine).unwrap())
    });
    let mut verdicts = Vec::new();
    for strategy in STRATEGIES.iter() {
        let prover = Prover {
            strategy: strategy.clone(),
            seed,
            ticks: Some(TICK_LIMIT),
            ..Prover::default()
        };
        let outcome = super::prove_and_check(&prover, problem, &super::long_timeout());
        assert!(outcome.error.is_none(), "{:?}\n{problem}", outcome.error);
        if outcome.status.is_verdict() {
            verdicts.push(outcome.status);
        }
    }
    verdicts
}
