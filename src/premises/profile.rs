//! The profile of a formula: the keys by which it can interact with other formulas in a proof.
//!
//! A *guard* of a variable is one of the first literals that have it as their innermost variable
//! argument. In a library with soft types, the guards are the variable's types. A *slot* is an
//! argument position of a symbol. If one formula demands the guard `p` of a variable in some slot,
//! and another fills that slot with a term `f(…)`, then a proof probably needs a fact `p(f(…))`.

use crate::limits::with_stack_growth;
use crate::logic::{Connective, ContentHash, Formula, Quantifier, Term, TermBank, TermView};
use crate::prepare::Encoding;
use ahash::HashMap;
use smallvec::SmallVec;

/// Only this many subterms of a formula are visited, since a shared term can be exponentially large.
const MAX_NODE_COUNT: u32 = 500;
const MAX_GUARDS_PER_VARIABLE: usize = 4;
const MAX_GUARDS_PER_GROUND_TERM: usize = 24;
/// The later arguments of a ground literal are ignored, since each is compared with all the others.
const MAX_GUARD_ARITY: usize = 8;
pub const SHAPE_FEATURE_COUNT: usize = 10;

/// A hash of a symbol, or of a combination of symbols and positions. Keys are never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    const VARIABLE: Self = Self(1);
    const EQUATION_SIDE: Self = Self(2);
    const SIGN: Self = Self(3);

    #[inline]
    pub fn combine(self, other: Self) -> Self {
        Self((self.0.rotate_left(23) ^ other.0).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// Returns the key of this literal pattern under a sign.
    #[inline]
    pub fn with_sign(self, is_positive: bool) -> Self {
        self.combine(Self(Self::SIGN.0 + u64::from(is_positive)))
    }

    fn with_position(self, argument_index: usize) -> Self {
        self.combine(Self(argument_index as u64 + 8))
    }
}

/// An atom with one polarity. Each side of an equation counts as an atom with one argument.
#[derive(Clone, Debug)]
pub struct LiteralProfile {
    pub is_positive: bool,
    pub predicate: Key,
    /// For each argument, its slot combined with its head symbol or with each guard of its variable.
    pub argument_keys: SmallVec<Key, 2>,
    /// The function symbols in the arguments.
    pub functions: SmallVec<Key, 2>,
}

#[derive(Clone, Debug, Default)]
pub struct FormulaProfile {
    pub literals: Vec<LiteralProfile>,
    /// The distinct function symbols.
    pub functions: Vec<Key>,
    /// The distinct pairs of a slot and a head symbol or guard that occurs in it.
    pub fillers: Vec<(Key, Key)>,
    /// The distinct pairs of a slot of a variable, and the variable's slot in a negative guard.
    pub demands: Vec<(Key, Key)>,
    /// Counts that describe the formula's syntax.
    pub shape: [f32; SHAPE_FEATURE_COUNT],
}

#[derive(Clone, Copy)]
struct Guard {
    /// The predicate and the position of the variable.
    slot: Key,
    /// The slot, with the heads of the other arguments.
    pattern: Key,
    is_positive: bool,
}

#[derive(Default)]
struct ShapeCounts {
    nodes: u32,
    universal_variables: u32,
    existential_variables: u32,
    equivalences: u32,
    guards: u32,
    positive_equations: u32,
    variable_equations: u32,
    variable_heads: u32,
    lambdas: u32,
    max_depth: u32,
}

struct ProfileBuilder<'a> {
    bank: &'a TermBank,
    encoding: Encoding,
    /// The guards of each variable in scope, outermost first.
    scope: Vec<SmallVec<Guard, MAX_GUARDS_PER_VARIABLE>>,
    /// The patterns of the true literals that have each ground term as an argument.
    ground_guards: HashMap<Term, SmallVec<Key, MAX_GUARDS_PER_VARIABLE>>,
    counts: ShapeCounts,
    profile: FormulaProfile,
}

impl FormulaProfile {
    /// Returns the joint profile of `formulas`, each with the polarity that it has in a refutation.
    pub fn new(bank: &TermBank, encoding: Encoding, formulas: &[(Term, bool)]) -> Self {
        let mut builder = ProfileBuilder::new(bank, encoding);
        for &(formula, is_positive) in formulas {
            builder.visit_formula(formula, is_positive);
        }
        builder.finish()
    }

    /// Returns the joint profile of ground `literals`. The true ones are the guards of their
    /// arguments, so a ground term has the keys of the guarded variables that can be bound to it.
    pub fn from_ground_literals(
        bank: &TermBank,
        encoding: Encoding,
        literals: &[(Term, bool)],
    ) -> Self {
        let mut builder = ProfileBuilder::new(bank, encoding);
        for &(atom, is_positive) in literals {
            if is_positive && bank.view_formula(atom) == Formula::Atom {
                builder.add_ground_guards(atom);
            }
        }
        for &(atom, is_positive) in literals {
            builder.counts.nodes = 0;
            builder.visit_formula(atom, is_positive);
        }
        builder.finish()
    }

    pub fn has_equation(&self) -> bool {
        self.literals
            .iter()
            .any(|literal| literal.predicate == Key::EQUATION_SIDE)
    }
}

impl<'a> ProfileBuilder<'a> {
    fn new(bank: &'a TermBank, encoding: Encoding) -> Self {
        Self {
            bank,
            encoding,
            scope: Vec::new(),
            ground_guards: HashMap::default(),
            counts: ShapeCounts::default(),
            profile: FormulaProfile::default(),
        }
    }

    fn finish(mut self) -> FormulaProfile {
        for pairs in [&mut self.profile.fillers, &mut self.profile.demands] {
            pairs.sort_unstable();
            pairs.dedup();
            pairs.shrink_to_fit();
        }
        self.profile.functions.sort_unstable();
        self.profile.functions.dedup();
        self.profile.functions.shrink_to_fit();
        self.profile.literals.shrink_to_fit();
        let counts = self.counts;
        let shape = [
            counts.nodes,
            counts.universal_variables,
            counts.existential_variables,
            counts.equivalences,
            counts.guards,
            counts.positive_equations,
            counts.variable_equations,
            counts.variable_heads,
            counts.lambdas,
            counts.max_depth,
        ];
        self.profile.shape = shape.map(|count| count as f32);
        self.profile
    }

    /// Counts a node, and returns false if there have been too many.
    fn try_enter_node(&mut self) -> bool {
        self.counts.nodes += 1;
        self.counts.nodes <= MAX_NODE_COUNT
    }

    fn visit_formula(&mut self, formula: Term, is_positive: bool) {
        if !self.try_enter_node() {
            return;
        }
        with_stack_growth(|| match self.bank.view_formula(formula) {
            Formula::Truth(_) => {}
            Formula::Not(operand) => self.visit_formula(operand, !is_positive),
            Formula::Binary(Connective::Iff, left, right) => {
                self.counts.equivalences += 1;
                for operand in [left, right] {
                    self.visit_formula(operand, false);
                    self.visit_formula(operand, true);
                }
            }
            Formula::Binary(connective, left, right) => {
                let is_left_negated = connective == Connective::Implies;
                self.visit_formula(left, is_positive != is_left_negated);
                self.visit_formula(right, is_positive);
            }
            Formula::Quantified(quantifier, predicate) => {
                self.visit_quantified(quantifier, predicate, is_positive);
            }
            Formula::Equal(left, right) => {
                self.counts.positive_equations += u32::from(is_positive);
                for side in [left, right] {
                    let is_variable = self.find_variable(side).is_some();
                    self.counts.variable_equations += u32::from(is_variable);
                    self.add_literal(Key::EQUATION_SIDE, &[side], is_positive);
                }
            }
            Formula::If(..) | Formula::Atom => {
                let (head, decoded) = self.encoding.decode_term(self.bank, formula);
                let predicate = self.find_head_key(head);
                self.counts.variable_heads += u32::from(predicate == Key::VARIABLE);
                self.add_literal(predicate, &decoded.arguments, is_positive);
                self.add_guard(predicate, &decoded.arguments, is_positive);
            }
        });
    }

    fn visit_quantified(&mut self, quantifier: Quantifier, predicate: Term, is_positive: bool) {
        if (quantifier == Quantifier::Forall) == is_positive {
            self.counts.universal_variables += 1;
        } else {
            self.counts.existential_variables += 1;
        }
        let TermView::Lambda(body) = self.bank.view(predicate) else {
            return self.visit_formula(predicate, is_positive);
        };
        self.scope.push(SmallVec::new());
        self.visit_formula(body, is_positive);
        self.scope.pop();
    }

    fn add_literal(&mut self, predicate: Key, arguments: &[Term], is_positive: bool) {
        let first_function_index = self.profile.functions.len();
        let mut argument_keys = SmallVec::new();
        for (argument_index, &argument) in arguments.iter().enumerate() {
            let slot = predicate.with_position(argument_index);
            for filler in self.visit_argument(slot, argument, 1) {
                argument_keys.push(slot.combine(filler));
            }
            for &guard in self.ground_guards.get(&argument).into_iter().flatten() {
                argument_keys.push(slot.combine(guard));
            }
        }
        self.profile.literals.push(LiteralProfile {
            is_positive,
            predicate,
            argument_keys,
            functions: SmallVec::from(&self.profile.functions[first_function_index..]),
        });
    }

    /// Makes the literal a guard of its innermost variable argument, if it has one.
    fn add_guard(&mut self, predicate: Key, arguments: &[Term], is_positive: bool) {
        let variables = arguments
            .iter()
            .enumerate()
            .filter_map(|(argument_index, &argument)| {
                Some((self.find_variable(argument)?, argument_index))
            });
        let Some((variable_index, argument_index)) = variables.max() else {
            return;
        };
        if self.scope[variable_index].len() == MAX_GUARDS_PER_VARIABLE {
            return;
        }
        let slot = predicate.with_position(argument_index);
        let mut pattern = slot;
        for &argument in arguments {
            let (head, _) = self.encoding.decode_term(self.bank, argument);
            pattern = pattern.combine(self.find_head_key(head));
        }
        self.counts.guards += 1;
        self.scope[variable_index].push(Guard {
            slot,
            pattern,
            is_positive,
        });
    }

    /// Makes `atom` a guard of each of its arguments: once with the heads of the other arguments,
    /// and once with variables instead.
    fn add_ground_guards(&mut self, atom: Term) {
        let (head, decoded) = self.encoding.decode_term(self.bank, atom);
        let predicate = self.find_head_key(head);
        let arguments = &decoded.arguments[..decoded.arguments.len().min(MAX_GUARD_ARITY)];
        for (argument_index, &argument) in arguments.iter().enumerate() {
            let mut specific_pattern = predicate.with_position(argument_index);
            let mut general_pattern = specific_pattern;
            for (other_index, &other) in arguments.iter().enumerate() {
                let mut head_key = Key::VARIABLE;
                if other_index != argument_index {
                    head_key = self.find_head_key(self.encoding.decode_term(self.bank, other).0);
                }
                specific_pattern = specific_pattern.combine(head_key);
                general_pattern = general_pattern.combine(Key::VARIABLE);
            }
            let guards = self.ground_guards.entry(argument).or_default();
            for pattern in [specific_pattern, general_pattern] {
                if guards.len() < MAX_GUARDS_PER_GROUND_TERM && !guards.contains(&pattern) {
                    guards.push(pattern);
                }
            }
        }
    }

    /// Records `term` as an argument in `slot`. Returns its head symbol, or its variable's guards.
    fn visit_argument(
        &mut self,
        slot: Key,
        term: Term,
        depth: u32,
    ) -> SmallVec<Key, MAX_GUARDS_PER_VARIABLE> {
        let mut fillers = SmallVec::new();
        if !self.try_enter_node() {
            return fillers;
        }
        self.counts.max_depth = self.counts.max_depth.max(depth);
        let (head, decoded) = self.encoding.decode_term(self.bank, term);
        match self.bank.view(head) {
            TermView::Lambda(body) => {
                self.counts.lambdas += 1;
                self.scope.push(SmallVec::new());
                fillers = with_stack_growth(|| self.visit_argument(slot, body, depth));
                self.scope.pop();
                return fillers;
            }
            TermView::Constant(symbol, _) => {
                let function = self.find_head_key(head);
                if !symbol.is_logical() {
                    self.profile.functions.push(function);
                }
                fillers.push(function);
            }
            _ if !decoded.arguments.is_empty() => self.counts.variable_heads += 1,
            _ => {
                let variable_index = self.find_variable(term);
                for guard in variable_index.iter().flat_map(|&index| &self.scope[index]) {
                    fillers.push(guard.pattern);
                    if !guard.is_positive {
                        self.profile.demands.push((slot, guard.slot));
                    }
                }
            }
        }
        for &filler in &fillers {
            self.profile.fillers.push((slot, filler));
        }
        let function = self.find_head_key(head);
        for (argument_index, &argument) in decoded.arguments.iter().enumerate() {
            let inner_slot = function.with_position(argument_index);
            with_stack_growth(|| self.visit_argument(inner_slot, argument, depth + 1));
        }
        fillers
    }

    /// Returns the index in `scope` of the bound variable that `term` encodes, if it is one.
    fn find_variable(&self, term: Term) -> Option<usize> {
        let (head, decoded) = self.encoding.decode_term(self.bank, term);
        match self.bank.view(head) {
            TermView::Bound(index) if decoded.arguments.is_empty() => {
                self.scope.len().checked_sub(index as usize + 1)
            }
            _ => None,
        }
    }

    fn find_head_key(&self, head: Term) -> Key {
        match self.bank.view(head) {
            TermView::Constant(symbol, _) => {
                let ContentHash(hash) = self.bank.signature[symbol].content_hash;
                Key(hash)
            }
            _ => Key::VARIABLE,
        }
    }
}
