//! The side conditions of each inference rule.
//!
//! The rules keep this invariant: every model of the axioms that falsifies a conjecture can be
//! extended, by interpreting only fresh symbols and types, to a model of all asserted steps.

use super::congruence::is_contradictory;
use super::input_matcher::InputMatcher;
use super::rejection::RuleError;
use super::step::{Premise, QuantifierStep, Rule, Step, StepId};
use crate::logic::{
    Connective, Dialect, Formula, Problem, Quantifier, Role, Symbol, SymbolKind, Term, TermBank,
    TermView, Type, TypeConstructor, TypeView,
};
use ahash::HashSet;
use itertools::Itertools;
use std::cell::OnceCell;

type RuleResult<T = ()> = Result<T, RuleError>;

fn require(condition: bool, error: RuleError) -> RuleResult {
    if condition { Ok(()) } else { Err(error) }
}

pub(super) struct RuleChecker<'a> {
    problem_bank: &'a TermBank,
    problem: &'a Problem,
    /// The bank of the proof's terms.
    bank: &'a mut TermBank,
    input_matcher: InputMatcher<'a>,
    /// The symbols of the steps so far, which are no longer fresh.
    used_symbols: HashSet<Symbol>,
    used_constructors: HashSet<TypeConstructor>,
    /// For each step so far, whether its type variables range only over first-order types, because
    /// it depends on a polymorphic input of a first-order problem.
    is_first_order_scheme: Vec<bool>,
    /// Whether `$o` is among those types. Computing it takes a pass over the whole problem.
    is_boolean_a_sort: OnceCell<bool>,
}

impl<'a> RuleChecker<'a> {
    pub fn new(problem_bank: &'a TermBank, problem: &'a Problem, bank: &'a mut TermBank) -> Self {
        Self {
            problem_bank,
            problem,
            bank,
            input_matcher: InputMatcher::new(problem_bank, problem),
            used_symbols: HashSet::default(),
            used_constructors: HashSet::default(),
            is_first_order_scheme: Vec::new(),
            is_boolean_a_sort: OnceCell::new(),
        }
    }

    /// Checks `step`. All `earlier_steps` must have been checked, in order.
    pub fn check_step(&mut self, earlier_steps: &[Step], step: &Step) -> RuleResult {
        debug_assert_eq!(earlier_steps.len(), self.is_first_order_scheme.len());
        let formula = step.formula;
        let is_closed_formula = self.bank.type_of(formula) == Type::BOOL
            && !self.bank.has_loose_indices(formula)
            && !self.bank.has_variables(formula);
        require(is_closed_formula, RuleError::NotClosedFormula)?;
        for term in step.rule.terms() {
            require(!self.bank.has_loose_indices(term), RuleError::LooseIndex)?;
        }
        match &step.rule {
            &Rule::Input(input_index) => {
                let is_input = self
                    .input_matcher
                    .match_input(self.bank, input_index, formula);
                require(is_input, RuleError::NotAnInput { input_index })?;
            }
            Rule::Negate { conjectures, types } => {
                self.check_negation(earlier_steps, conjectures, types, formula)?;
            }
            Rule::Define => self.check_definition(formula)?,
            Rule::Skolemize { parent, witness } => {
                let parent_formula = self.get_asserted_formula(earlier_steps, *parent)?;
                self.check_skolemization(parent_formula, *witness, formula)?;
            }
            Rule::Axiom(axiom) => {
                let is_axiom = axiom.build_formula(self.bank) == formula;
                require(is_axiom, RuleError::NotTheAxiom { name: axiom.name() })?;
            }
            Rule::Follows {
                premises,
                quantifier_steps,
            } => {
                self.check_consequence(earlier_steps, premises, quantifier_steps, formula)?;
            }
        }
        self.mark_as_used(formula);
        let has_first_order_source = match step.rule {
            Rule::Input(_) => self.problem.dialect != Dialect::Thf,
            _ => step
                .rule
                .parents()
                .iter()
                .any(|&parent| self.is_first_order_scheme[parent]),
        };
        let is_polymorphic = self.bank.has_type_variables(formula);
        self.is_first_order_scheme
            .push(is_polymorphic && has_first_order_source);
        Ok(())
    }

    /// Returns the formula of the checked step `id`, unless it is a conjecture.
    pub fn get_asserted_formula(&self, steps: &[Step], id: StepId) -> RuleResult<Term> {
        let step = steps
            .get(id)
            .ok_or(RuleError::UnknownParent { parent: id })?;
        if let Rule::Input(input_index) = step.rule
            && let input = &self.problem.inputs[input_index]
            && input.role == Role::Conjecture
        {
            return Err(RuleError::ConjectureAsFact {
                name: input.name.to_string(),
            });
        }
        Ok(step.formula)
    }

    fn check_negation(
        &mut self,
        earlier_steps: &[Step],
        parents: &[StepId],
        types: &[Type],
        formula: Term,
    ) -> RuleResult {
        let inputs = &self.problem.inputs;
        let conjecture_indices: Vec<usize> = self.problem.iter_conjecture_indices().collect();
        let count = conjecture_indices.len();
        require(
            count > 0 && parents.len() == count,
            RuleError::NotAllConjectures { count },
        )?;
        let mut conjectures = Vec::new();
        for (&parent, &conjecture_index) in std::iter::zip(parents, &conjecture_indices) {
            let step = earlier_steps
                .get(parent)
                .ok_or(RuleError::UnknownParent { parent })?;
            // Formulas are compared, and not indices, since a problem may repeat a conjecture.
            let is_conjecture = matches!(step.rule, Rule::Input(index)
                if inputs[index].role == Role::Conjecture
                    && inputs[index].formula == inputs[conjecture_index].formula);
            require(is_conjecture, RuleError::NotAllConjectures { count })?;
            conjectures.push(step.formula);
        }
        for (number, &ty) in (1..).zip(types) {
            let error = RuleError::TypeNotFresh { number };
            let TypeView::Applied(constructor, arguments) = self.bank.types.view(ty) else {
                return Err(error);
            };
            let is_fresh = arguments.is_empty()
                && *constructor >= self.problem.first_fresh_type
                && !self.used_constructors.contains(constructor);
            require(is_fresh, error)?;
            self.used_constructors.insert(*constructor);
        }
        let conjunction = self.bank.make_conjunction(&conjectures);
        let instance = self.bank.instantiate_types(conjunction, types);
        require(
            !self.bank.has_type_variables(instance),
            RuleError::PolymorphicNegation,
        )?;
        require(
            self.bank.make_negation(instance) == formula,
            RuleError::NotTheNegation,
        )
    }

    fn check_definition(&mut self, formula: Term) -> RuleResult {
        let (_, body) = self.bank.open_universals(formula);
        match self.bank.view_formula(body) {
            Formula::Equal(left, right) | Formula::Binary(Connective::Iff, left, right) => {
                self.introduce_symbol(left, right)
            }
            _ => Err(RuleError::NotAnEquation),
        }
    }

    fn check_skolemization(&mut self, parent: Term, witness: Term, formula: Term) -> RuleResult {
        let (variables, body) = self.bank.open_universals(parent);
        let Formula::Binary(Connective::Implies, condition, existential) =
            self.bank.view_formula(body)
        else {
            return Err(RuleError::NotAnExistentialImplication);
        };
        let (quantifier, instance) = self.instantiate_quantifier(existential, witness)?;
        require(
            quantifier == Quantifier::Exists,
            RuleError::NotAnExistentialImplication,
        )?;
        self.introduce_symbol(witness, existential)?;
        let implication = self
            .bank
            .make_binary(Connective::Implies, condition, instance);
        let expected = self.bank.close_universally(&variables, implication);
        require(formula == expected, RuleError::NotTheSkolemInstance)
    }

    /// Checks that `application` is a fresh symbol applied to distinct variables, which include all
    /// variables of `dependency`. A model can then give it any value that `dependency` determines.
    fn introduce_symbol(&mut self, application: Term, dependency: Term) -> RuleResult {
        self.mark_as_used(dependency);
        let bank = &*self.bank;
        let (symbol, types, arguments) = bank
            .as_symbol_application(application)
            .ok_or(RuleError::HeadNotSymbol)?;
        let declaration = &bank.signature[symbol];
        let name = || declaration.name.to_string();
        if symbol < self.problem.first_fresh_symbol
            || declaration.kind != SymbolKind::Uninterpreted
            || self.used_symbols.contains(&symbol)
        {
            return Err(RuleError::SymbolNotFresh { name: name() });
        }
        self.used_symbols.insert(symbol);

        let is_type_variable = |&ty: &Type| matches!(bank.types.view(ty), TypeView::Variable(_));
        let is_variable = |&term: &Term| matches!(bank.view(term), TermView::Variable(_));
        let are_variables = types.iter().all(is_type_variable) && arguments.iter().all(is_variable);
        if !are_variables || !types.iter().all_unique() || !arguments.iter().all_unique() {
            return Err(RuleError::ArgumentsNotDistinctVariables { name: name() });
        }

        let argument_set: HashSet<&Term> = arguments.iter().collect();
        let is_argument = |variable: &Term| argument_set.contains(variable);
        let is_type_argument = |&index: &u32| {
            types
                .iter()
                .any(|&ty| *bank.types.view(ty) == TypeView::Variable(index))
        };
        if !bank
            .collect_variables(&[dependency])
            .iter()
            .all(is_argument)
            || !bank
                .collect_type_variables(&[dependency])
                .iter()
                .all(is_type_argument)
        {
            return Err(RuleError::MissingArgument { name: name() });
        }
        Ok(())
    }

    fn check_consequence(
        &mut self,
        earlier_steps: &[Step],
        premises: &[Premise],
        quantifier_steps: &[QuantifierStep],
        formula: Term,
    ) -> RuleResult {
        let (variables, conclusion) = self.bank.open_universals(formula);
        let mut assumptions = vec![self.bank.make_negation(conclusion)];
        for (parent_number, premise) in (1..).zip(premises) {
            assumptions.push(self.instantiate_premise(earlier_steps, premise, parent_number)?);
        }

        // Witnesses get their values in order, so no earlier value may depend on a later witness.
        let mut fixed_variables: HashSet<Term> = variables.into_iter().collect();
        for quantifier_step in quantifier_steps {
            match *quantifier_step {
                QuantifierStep::Instance {
                    mut quantified,
                    ref terms,
                } => {
                    for &term in terms {
                        let (quantifier, instance) =
                            self.instantiate_quantifier(quantified, term)?;
                        assumptions.push(match quantifier {
                            Quantifier::Forall => {
                                self.bank
                                    .make_binary(Connective::Implies, quantified, instance)
                            }
                            Quantifier::Exists => {
                                self.bank
                                    .make_binary(Connective::Implies, instance, quantified)
                            }
                        });
                        quantified = instance;
                    }
                }
                QuantifierStep::Witness {
                    quantified,
                    variable,
                } => {
                    fixed_variables.extend(self.bank.collect_variables(&[quantified]));
                    let is_variable = matches!(self.bank.view(variable), TermView::Variable(_));
                    let is_fresh = is_variable && !fixed_variables.contains(&variable);
                    require(is_fresh, RuleError::WitnessNotFresh)?;
                    fixed_variables.insert(variable);
                    let (_, instance) = self.instantiate_quantifier(quantified, variable)?;
                    assumptions.push(self.bank.make_binary(Connective::Iff, quantified, instance));
                }
            }
        }
        let is_entailed = is_contradictory(self.bank, &mut self.input_matcher, &assumptions);
        require(is_entailed, RuleError::NotEntailed)
    }

    fn instantiate_premise(
        &mut self,
        earlier_steps: &[Step],
        premise: &Premise,
        parent_number: usize,
    ) -> RuleResult<Term> {
        let parent_formula = self.get_asserted_formula(earlier_steps, premise.step)?;
        if self.is_first_order_scheme[premise.step] {
            for (number, &ty) in (1..).zip(&premise.types) {
                let error = RuleError::TypeOutOfRange {
                    parent_number,
                    number,
                };
                require(self.is_first_order_type(ty), error)?;
            }
        }
        let instance = self.bank.instantiate_types(parent_formula, &premise.types);
        let (expected_types, body) = self.bank.strip_universals(instance, premise.terms.len());
        let actual_types = premise.terms.iter().map(|&term| self.bank.type_of(term));
        require(
            actual_types.eq(expected_types),
            RuleError::IllTypedSubstitution { parent_number },
        )?;
        Ok(self.bank.substitute_bound(body, &premise.terms))
    }

    /// Returns true if a type variable of a first-order input ranges over `ty`. It never ranges
    /// over function types, and over `$o` only if the problem uses formulas as terms.
    fn is_first_order_type(&self, ty: Type) -> bool {
        let types = &self.bank.types;
        if types.contains_constructor(ty, TypeConstructor::ARROW) {
            return false;
        }
        let has_boolean_terms = || self.problem.has_higher_order_constructs(self.problem_bank);
        !types.contains_constructor(ty, TypeConstructor::BOOL)
            || *self.is_boolean_a_sort.get_or_init(has_boolean_terms)
    }

    /// Returns the quantifier of `quantified`, and its body instantiated with `term`.
    fn instantiate_quantifier(
        &mut self,
        quantified: Term,
        term: Term,
    ) -> RuleResult<(Quantifier, Term)> {
        let Formula::Quantified(quantifier, predicate) = self.bank.view_formula(quantified) else {
            return Err(RuleError::NotQuantified);
        };
        let predicate_type = self.bank.types.as_arrow(self.bank.type_of(predicate));
        let is_well_typed = predicate_type == Some((self.bank.type_of(term), Type::BOOL));
        require(is_well_typed, RuleError::IllTypedInstance)?;
        Ok((quantifier, self.bank.apply(predicate, &[term])))
    }

    /// Records that the symbols and type constructors of `term` are no longer fresh.
    fn mark_as_used(&mut self, term: Term) {
        self.bank.walk(&[term], |subterm| {
            if let TermView::Constant(symbol, _) = self.bank.view(subterm) {
                self.used_symbols.insert(symbol);
            }
            true
        });
        self.bank.walk_types(&[term], |view| {
            if let TypeView::Applied(constructor, _) = view {
                self.used_constructors.insert(*constructor);
            }
        });
    }
}
