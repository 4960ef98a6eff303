//! Definition unfolding: removes the axioms that define a constant, and replaces the constant by
//! its definiens.
//!
//! An axiom is recognized as a definition by its form, whatever its TPTP role. Definitions are
//! unfolded depth-first, and one that is reached again while it is being unfolded is circular and
//! stays an axiom.

use super::clause::{Source, Statement};
use crate::limits::with_stack_growth;
use crate::logic::{
    Connective, Dialect, Formula, Symbol, SymbolKind, Term, TermBank, TermView, Type, TypeView,
};
use ahash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use std::collections::hash_map::Entry;

/// Selects the definitions to unfold. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UnfoldLevel {
    None,
    /// Definitions whose unfolded definiens has only logical constants.
    Logical,
    /// Definitions of the form `c = t`.
    Constants,
    /// Definitions of the form `∀x̄. c x̄ = t`.
    All,
}

impl UnfoldLevel {
    /// Returns `None` unless `dialect` is THF. The proof of an unfolding has λ-terms, which the
    /// other dialects cannot express.
    pub fn restrict_to_dialect(self, dialect: Dialect) -> Self {
        if dialect == Dialect::Thf {
            self
        } else {
            Self::None
        }
    }
}

/// An axiom `∀x̄. c x̄ = t`, where the type arguments of `c` are distinct type variables.
#[derive(Clone)]
pub(super) struct Definition {
    pub source: Source,
    /// The variables `x̄`, in the order of their quantifiers.
    pub variables: Vec<Term>,
    /// The side `c x̄`.
    pub definiendum: Term,
    /// The side `t`.
    pub definiens: Term,
    state: UnfoldState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum UnfoldState {
    Unvisited,
    InProgress,
    /// The definition is circular, too large or above the level, and stays an axiom.
    Retained,
    /// The constant equals this term, in which nothing is left to unfold.
    Unfolded(Term),
}

/// The replacement of one occurrence of a defined constant.
pub(super) struct Expansion {
    pub symbol: Symbol,
    /// The values of the definition's type variables at this occurrence.
    pub type_values: Vec<Type>,
    pub replacement: Term,
}

pub struct Definitions {
    definitions_by_symbol: HashMap<Symbol, Definition>,
    level: UnfoldLevel,
    max_size: u16,
    /// The original statement of each `Source::Unfolded` formula.
    originals: HashMap<Term, Statement>,
}

impl Definitions {
    /// Removes from `statements` the definitions that `level` selects and that unfold to at most
    /// `max_size` nodes.
    pub fn extract(
        bank: &mut TermBank,
        statements: &mut Vec<Statement>,
        level: UnfoldLevel,
        max_size: u16,
    ) -> Self {
        let mut definitions = Self {
            definitions_by_symbol: HashMap::default(),
            level,
            max_size,
            originals: HashMap::default(),
        };
        if level == UnfoldLevel::None {
            return definitions;
        }
        let mut defined_symbols = Vec::new();
        for statement in statements.iter().filter(|statement| !statement.is_goal) {
            for (symbol, definition) in recognize_definitions(bank, statement) {
                if let Entry::Vacant(entry) = definitions.definitions_by_symbol.entry(symbol) {
                    entry.insert(definition);
                    defined_symbols.push(symbol);
                    break;
                }
            }
        }
        let mut unfolded_sources = HashSet::default();
        for symbol in defined_symbols {
            if definitions.unfold_definition(bank, symbol).is_some() {
                unfolded_sources.insert(definitions.get(symbol).source);
            }
        }
        statements.retain(|statement| !unfolded_sources.contains(&statement.source));
        definitions
    }

    /// Returns the definition of `symbol`. Panics if it has none.
    pub(super) fn get(&self, symbol: Symbol) -> &Definition {
        &self.definitions_by_symbol[&symbol]
    }

    /// Returns the statement that `unfold_statement` turned into the formula `unfolded`.
    pub(super) fn get_original(&self, unfolded: Term) -> Statement {
        self.originals[&unfolded]
    }

    /// Replaces every defined constant in `term`.
    pub fn unfold_term(&mut self, bank: &mut TermBank, term: Term) -> Term {
        if self.definitions_by_symbol.is_empty() {
            return term;
        }
        bank.replace_subterms(term, |bank, subterm| {
            Some(self.expand_constant(bank, subterm)?.replacement)
        })
    }

    pub(super) fn unfold_statement(
        &mut self,
        bank: &mut TermBank,
        statement: Statement,
    ) -> Statement {
        let formula = self.unfold_term(bank, statement.formula);
        if formula == statement.formula {
            return statement;
        }
        self.originals.entry(formula).or_insert(statement);
        Statement {
            formula,
            source: Source::Unfolded(formula),
            ..statement
        }
    }

    /// Returns the replacement of `term`, if it is a constant whose definition is unfolded.
    pub(super) fn expand_constant(&mut self, bank: &mut TermBank, term: Term) -> Option<Expansion> {
        let TermView::Constant(symbol, _) = bank.view(term) else {
            return None;
        };
        let value = self.unfold_definition(bank, symbol)?;
        let type_values = self.get(symbol).match_type_arguments(bank, term);
        let replacement = bank.instantiate_types(value, &type_values);
        Some(Expansion {
            symbol,
            type_values,
            replacement,
        })
    }

    /// Returns the unfolded term that `symbol` equals, or `None` if it is not to be unfolded.
    fn unfold_definition(&mut self, bank: &mut TermBank, symbol: Symbol) -> Option<Term> {
        let definition = self.definitions_by_symbol.get_mut(&symbol)?;
        match definition.state {
            UnfoldState::Unfolded(value) => return Some(value),
            UnfoldState::Unvisited => definition.state = UnfoldState::InProgress,
            UnfoldState::InProgress | UnfoldState::Retained => {
                definition.state = UnfoldState::Retained;
                return None;
            }
        }
        let required_level = if definition.variables.is_empty() {
            UnfoldLevel::Constants
        } else {
            UnfoldLevel::All
        };
        let parameters = bank.spine(definition.definiendum).1.to_vec();
        let function = bank.abstract_subterms(&parameters, definition.definiens);
        let value = with_stack_growth(|| self.unfold_term(bank, function));
        let is_selected = bank.size(value) <= self.max_size
            && (required_level <= self.level || bank.collect_constants(&[value]).is_empty());

        let definition = self.definitions_by_symbol.get_mut(&symbol)?;
        let is_circular = definition.state == UnfoldState::Retained;
        if is_circular || !is_selected {
            definition.state = UnfoldState::Retained;
            return None;
        }
        definition.state = UnfoldState::Unfolded(value);
        Some(value)
    }
}

impl Definition {
    /// Returns the values of the type variables that instantiate the defined constant to
    /// `constant`.
    fn match_type_arguments(&self, bank: &TermBank, constant: Term) -> Vec<Type> {
        let (_, variables, _) = bank
            .as_symbol_application(self.definiendum)
            .expect("a defined symbol");
        let (_, type_arguments, _) = bank.as_symbol_application(constant).expect("a constant");
        // A variable that does not occur in the definition gets an arbitrary value.
        let mut values = vec![Type::INDIVIDUAL; bank.types.max_variable_bound(variables) as usize];
        for (&variable, &type_argument) in variables.iter().zip(type_arguments) {
            let number = bank.types.variable_bound(variable) - 1;
            values[number as usize] = type_argument;
        }
        values
    }
}

/// Returns each way to read `statement` as the definition of a symbol, left to right first. A
/// propositional literal defines its atom as a truth value.
fn recognize_definitions(bank: &mut TermBank, statement: &Statement) -> Vec<(Symbol, Definition)> {
    let (variables, body) = bank.open_universals(statement.formula);
    let [left, right] = match bank.view_formula(body) {
        Formula::Equal(left, right) | Formula::Binary(Connective::Iff, left, right) => {
            [left, right]
        }
        Formula::Atom if variables.is_empty() => [body, Term::TRUE],
        Formula::Not(atom) if variables.is_empty() => [atom, Term::FALSE],
        _ => return Vec::new(),
    };
    let mut definitions = Vec::new();
    for [definiendum, definiens] in [[left, right], [right, left]] {
        if let Some(symbol) = find_defined_symbol(bank, statement.formula, &variables, definiendum)
        {
            let definition = Definition {
                source: statement.source,
                variables: variables.clone(),
                definiendum,
                definiens,
                state: UnfoldState::Unvisited,
            };
            definitions.push((symbol, definition));
        }
    }
    definitions
}

/// Returns the head of `definiendum` if it is uninterpreted, its arguments are a permutation of
/// `variables`, and its type arguments are a permutation of the type variables of `axiom`.
fn find_defined_symbol(
    bank: &TermBank,
    axiom: Term,
    variables: &[Term],
    definiendum: Term,
) -> Option<Symbol> {
    let (symbol, type_arguments, arguments) = bank.as_symbol_application(definiendum)?;
    let has_all_variables = arguments.len() == variables.len()
        && variables
            .iter()
            .all(|variable| arguments.contains(variable));
    if !has_all_variables || bank.signature[symbol].kind != SymbolKind::Uninterpreted {
        return None;
    }
    let type_variables = bank.collect_type_variables(&[axiom]);
    let is_type_argument = |&number: &u32| {
        let mut views = type_arguments.iter().map(|&ty| bank.types.view(ty));
        views.any(|view| *view == TypeView::Variable(number))
    };
    let has_all_type_variables =
        type_arguments.len() == type_variables.len() && type_variables.iter().all(is_type_argument);
    has_all_type_variables.then_some(symbol)
}
