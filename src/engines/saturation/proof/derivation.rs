//! Proof reconstruction: the translation of the clauses of a refutation into kernel steps.
//!
//! The search records no unifier and no matcher. Each is recovered here by repeating its inference.
//! A clause under assertions becomes the disjunction of its literals and its negated assertions.

use crate::engines::common::sat::{Lit, Refutation, RefutationWriter};
use crate::engines::saturation::avatar::split_into_components;
use crate::engines::saturation::clause::{ClauseId, Inference, RewriteStep, Span};
use crate::engines::saturation::clausifier::{Clausifier, VariableRenaming};
use crate::engines::saturation::inferences::higher_order::build_fresh_argument;
use crate::engines::saturation::inferences::repeat_inference;
use crate::engines::saturation::literal::{Literal, decode_disjunction, decode_literals};
use crate::engines::saturation::matching::ClauseMatchKind;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::terms::{TermId, TermStore, substitute};
use crate::engines::saturation::unification::VariableBank;
use crate::kernel::{Derivation, DerivedStep, Premise, QuantifierStep, Rule, StepId};
use crate::logic::{Term, TermBank, TermView, Type};
use crate::prepare::{
    self, Justification, PartialProof, ProofBuilder, Source, make_clause_formula,
};
use ahash::HashMap;

/// The last steps of a derivation.
pub enum Conclusion<'r> {
    EmptyClause,
    SatRefutation(&'r Refutation),
}

/// Returns the derivation of `conclusion` from the inputs. `proof_clauses` must list parents first.
pub fn write_derivation<'a>(
    state: &mut ProofState<'a>,
    clausifier: &mut Clausifier<'a>,
    proof_clauses: &[ClauseId],
    conclusion: Conclusion,
) -> Derivation {
    let mut writer = DerivationWriter::with_clauses(state, clausifier, proof_clauses);
    match conclusion {
        Conclusion::SatRefutation(refutation) => refutation.write_derivation(&mut writer),
        Conclusion::EmptyClause => writer.end_with_empty_clause(),
    }
    writer.record.derivation
}

/// Returns the derivation of `proof_clauses`, which must list parents first, with the step of each of
/// `conclusions`.
pub fn write_clause_derivation<'a>(
    state: &mut ProofState<'a>,
    clausifier: &mut Clausifier<'a>,
    proof_clauses: &[ClauseId],
    conclusions: &[ClauseId],
) -> (Derivation, Vec<StepId>) {
    let writer = DerivationWriter::with_clauses(state, clausifier, proof_clauses);
    let step_ids = conclusions.iter().map(|id| writer.steps[id].step).collect();
    (writer.record.derivation, step_ids)
}

struct DerivationWriter<'a, 'b> {
    state: &'b mut ProofState<'a>,
    clausifier: &'b mut Clausifier<'a>,
    record: PartialProof,
    /// The step that states each clause derived so far.
    steps: HashMap<ClauseId, DerivedStep>,
}

/// The universal closure of a disjunction.
pub struct Closure {
    pub formula: Term,
    /// The variables in the order of their quantifiers.
    variables: Vec<Term>,
}

impl Closure {
    pub fn new(terms: &mut TermStore, literals: &[Literal]) -> Self {
        let body = decode_disjunction(terms, literals);
        let variables = terms.bank().collect_variables(&[body]);
        Self {
            formula: terms.bank_mut().close_universally(&variables, body),
            variables,
        }
    }
}

impl RefutationWriter for DerivationWriter<'_, '_> {
    /// A ground component is its own atom, and any other component has a name.
    fn decode_literal(&mut self, literal: Lit) -> prepare::Literal {
        let Closure { formula, variables } = self.close_component(literal);
        let atom = if variables.is_empty() {
            formula
        } else {
            self.define_name(formula)
        };
        prepare::Literal {
            atom,
            positive: literal.is_positive(),
        }
    }

    fn derive_core_clause(&mut self, clause_id: u32, literals: &[prepare::Literal]) -> Premise {
        let justification = self.justify_split(self.state.splitter().source_clause(clause_id));
        let formula = make_clause_formula(self.bank(), literals);
        self.add_step(formula, justification).to_premise()
    }

    fn with_justifier<T>(&mut self, write: impl FnOnce(&mut ProofBuilder) -> T) -> T {
        let bank = self.state.terms_mut().bank_mut();
        self.clausifier
            .with_justifier(bank, &mut self.record, write)
    }
}

impl<'a, 'b> DerivationWriter<'a, 'b> {
    /// Returns a writer that has derived `proof_clauses`.
    fn with_clauses(
        state: &'b mut ProofState<'a>,
        clausifier: &'b mut Clausifier<'a>,
        proof_clauses: &[ClauseId],
    ) -> Self {
        let has_conjecture = clausifier.problem().has_conjecture();
        let mut writer = Self {
            state,
            clausifier,
            record: PartialProof::default(),
            steps: HashMap::default(),
        };
        // The conjecture's Skolem types are fresh only until another step mentions them.
        if has_conjecture {
            writer.with_justifier(|justifier| justifier.derive_source(Source::NegatedConjecture));
        }
        for &id in proof_clauses {
            writer.derive_clause(id);
        }
        writer
    }

    fn bank(&mut self) -> &mut TermBank {
        self.state.terms_mut().bank_mut()
    }

    fn define_name(&mut self, formula: Term) -> Term {
        self.clausifier
            .define_name(self.state.terms_mut().bank_mut(), formula)
    }

    fn derive_definition(&mut self, name: Term) -> Premise {
        self.with_justifier(|justifier| justifier.instantiate_definition(name))
    }

    fn add_step(&mut self, formula: Term, justification: Justification) -> DerivedStep {
        let Justification {
            premises,
            quantifier_steps,
        } = justification;
        self.with_justifier(|justifier| {
            justifier.add_step_unless_redundant(formula, premises, quantifier_steps)
        })
    }

    fn decode_sides(&mut self, id: ClauseId, literal_index: usize) -> [Term; 2] {
        let RuleInputs { terms, clauses, .. } = self.state.rule_inputs();
        clauses.literals(id)[literal_index].decode_sides(terms)
    }

    fn close_component(&mut self, literal: Lit) -> Closure {
        let key = self.state.splitter().component_key(literal).to_vec();
        Closure::new(self.state.terms_mut(), &key)
    }

    fn derive_clause(&mut self, id: ClauseId) {
        crate::limits::poll();
        let RuleInputs { terms, clauses, .. } = self.state.rule_inputs();
        let mut literals = decode_literals(terms, clauses.literals(id));
        let assertions = clauses.assertions(id).to_vec();
        for assertion in assertions {
            literals.push(self.decode_literal(!Lit::from_index(assertion)));
        }
        let formula = make_clause_formula(self.bank(), &literals);
        self.with_justifier(|justifier| justifier.introduce_symbols_in(&[formula]));
        let justification = self.justify_clause(id);
        let step = self.add_step(formula, justification);
        self.steps.insert(id, step);
    }

    /// Restates the empty clause if it is not the last step.
    fn end_with_empty_clause(&mut self) {
        let empty_clause = self
            .state
            .empty_clause()
            .expect("the search derived the empty clause");
        let derived = self.steps[&empty_clause].clone();
        if derived.step + 1 < self.record.derivation.steps.len() {
            self.with_justifier(|justifier| {
                justifier.add_clause_step(&[], vec![derived.to_premise()])
            });
        }
    }

    fn justify_clause(&mut self, id: ClauseId) -> Justification {
        let clause = self.state.clauses()[id];
        let [main, side] = clause.parents;
        let premises = match clause.inference {
            Inference::Input(index) => vec![self.derive_input(index as usize)],
            Inference::Import(index) => vec![self.cite_imported_unit(index as usize)],
            Inference::Clausification(index) => {
                let mut justification = self
                    .with_justifier(|justifier| justifier.justify_derived_clause(index as usize));
                justification.premises.push(self.steps[&main].to_premise());
                return justification;
            }
            Inference::GoalFlattening => {
                let mut sides = self.decode_sides(id, 0).into_iter();
                let name = sides
                    .find(|&side| self.bank().size(side) == 1)
                    .expect("one side is a constant");
                vec![self.derive_definition(name)]
            }
            Inference::Component => return self.justify_component(id),
            Inference::Superposition { .. }
            | Inference::EqualityResolution(_)
            | Inference::EqualityFactoring(..) => self.justify_unification(id),
            Inference::Demodulation(span) => {
                let mut premises = vec![self.steps[&main].to_premise()];
                premises.extend(self.instantiate_demodulators(span));
                premises
            }
            Inference::Extensionality(span) => return self.justify_extensionality(id, span),
            Inference::SubsumptionResolution => self.justify_subsumption_resolution(main, side),
            Inference::Instantiation(span) => {
                let bindings = self.state.clauses().bindings(span).to_vec();
                vec![self.instantiate_step(main, &bindings)]
            }
            Inference::ArgumentCongruence(position) => {
                let [left, right] = self.decode_sides(main, position.literal_index());
                let variable_index = self.state.clauses().variable_bound(main);
                let argument = build_fresh_argument(self.bank(), left, variable_index);
                let congruence = self.with_justifier(|justifier| {
                    justifier.instantiate_argument_congruence(left, right, argument)
                });
                vec![self.steps[&main].to_premise(), congruence]
            }
            Inference::NegativeExtensionality(position) => {
                let [left, right] = self.decode_sides(main, position.literal_index());
                let extensionality = self
                    .with_justifier(|justifier| justifier.instantiate_extensionality(left, right));
                vec![self.steps[&main].to_premise(), extensionality]
            }
            Inference::BooleanCase | Inference::Copy => vec![self.steps[&main].to_premise()],
        };
        Justification {
            premises,
            quantifier_steps: Vec::new(),
        }
    }

    /// Derives the prepared clause `index`, and returns its instance with normalized variables.
    fn derive_input(&mut self, index: usize) -> Premise {
        let derived = self.with_justifier(|justifier| justifier.derive_clause(index));
        let bank = self.state.terms_mut().bank_mut();
        let renaming = VariableRenaming::normalize(bank, self.clausifier.clause(index));
        let terms = derived
            .variables
            .iter()
            .map(|&variable| renaming.apply(bank, variable))
            .collect();
        Premise {
            terms,
            ..derived.to_premise()
        }
    }

    /// Adds the imported unit `index` as an input, and returns its instance with normalized variables.
    fn cite_imported_unit(&mut self, index: usize) -> Premise {
        let unit = self.clausifier.get_imported_unit(index);
        let (variables, _) = self.bank().open_universals(unit.formula);
        let rule = Rule::Input(unit.input_index);
        Premise {
            step: self.record.derivation.push(unit.formula, rule),
            types: Vec::new(),
            terms: variables,
        }
    }

    /// Returns the instances of the parents of the clause `id` under the unifier of its inference.
    fn justify_unification(&mut self, id: ClauseId) -> Vec<Premise> {
        let is_repeated = repeat_inference(&mut self.state.rule_inputs(), id);
        assert!(
            is_repeated,
            "the inference of {id:?} failed when it was repeated"
        );
        let parents = self.state.clauses()[id].parents;
        let mut premises = Vec::new();
        for (parent, bank) in parents
            .into_iter()
            .zip([VariableBank::Main, VariableBank::Side])
        {
            if parent == ClauseId::NONE {
                continue;
            }
            let RuleInputs {
                terms,
                unifier,
                clauses,
                ..
            } = self.state.rule_inputs();
            let variables = (0..clauses.variable_bound(parent)).map(TermId::variable);
            let bindings: Vec<TermId> = variables
                .map(|variable| unifier.instantiate(terms, bank.scope(variable)))
                .collect();
            premises.push(self.instantiate_step(parent, &bindings));
        }
        premises
    }

    /// The functions in the clause `id` agree on a fresh argument, by the rewrite steps in `span`.
    fn justify_extensionality(&mut self, id: ClauseId, span: Span) -> Justification {
        let [left, right] = self.decode_sides(id, 0);
        let variable_index = self.state.clauses().variable_bound(id);
        let witness = QuantifierStep::Witness {
            quantified: self.bank().make_pointwise_equation(left, right),
            variable: build_fresh_argument(self.bank(), left, variable_index),
        };
        let mut premises = self.instantiate_demodulators(span);
        premises.push(
            self.with_justifier(|justifier| justifier.instantiate_extensionality(left, right)),
        );
        Justification {
            premises,
            quantifier_steps: vec![witness],
        }
    }

    /// Returns an instance of a demodulator for each rewrite step in `span`.
    fn instantiate_demodulators(&mut self, span: Span) -> Vec<Premise> {
        let mut rewrite_steps = self.state.clauses().rewrite_steps(span).to_vec();
        rewrite_steps.sort_unstable();
        rewrite_steps.dedup();
        let mut premises = Vec::new();
        for RewriteStep { demodulator, redex } in rewrite_steps {
            // The step does not record its direction, so each side that matches gives an instance.
            let [first, second] = self.state.clauses().literals(demodulator)[0].sides;
            for [left, right] in [[first, second], [second, first]] {
                let RuleInputs {
                    terms,
                    matcher,
                    clauses,
                    ..
                } = self.state.rule_inputs();
                matcher.reset(clauses.variable_bound(demodulator));
                if left.is_variable() || !matcher.match_term(terms, left, redex) {
                    continue;
                }
                let bindings = matcher.bindings().to_vec();
                let mut is_right_bound = true;
                terms.for_each_variable(right, &mut |variable| {
                    is_right_bound &= bindings[variable.index()] != TermId::NONE
                });
                if is_right_bound {
                    premises.push(self.instantiate_step(demodulator, &bindings));
                }
            }
        }
        premises
    }

    fn justify_subsumption_resolution(&mut self, main: ClauseId, side: ClauseId) -> Vec<Premise> {
        let RuleInputs {
            terms,
            matcher,
            clauses,
            ..
        } = self.state.rule_inputs();
        let is_matched = matcher.match_clause(
            terms,
            clauses.literals(side),
            clauses.variable_bound(side),
            clauses.literals(main),
            ClauseMatchKind::SubsumptionResolution,
        );
        assert!(
            is_matched,
            "{side:?} no longer resolves a literal of {main:?}"
        );
        let bindings = matcher.bindings().to_vec();
        vec![
            self.steps[&main].to_premise(),
            self.instantiate_step(side, &bindings),
        ]
    }

    /// Returns the instance of the step of the clause `id` under `bindings`.
    fn instantiate_step(&mut self, id: ClauseId, bindings: &[TermId]) -> Premise {
        let derived = &self.steps[&id];
        let RuleInputs { terms, clauses, .. } = self.state.rule_inputs();
        let formula = decode_disjunction(terms, clauses.literals(id));
        let mut types = Vec::new();
        for index in terms.bank_mut().collect_type_variables(&[formula]) {
            let index = index as usize;
            types.resize(types.len().max(index + 1), Type::INDIVIDUAL);
            let value = substitute(terms, TermId::variable(index), bindings);
            types[index] = terms.decode_type(value);
        }
        let mut values = Vec::new();
        for &variable in &derived.variables {
            let TermView::Variable(index) = terms.bank().view(variable) else {
                unreachable!("{variable:?} is not a variable")
            };
            let value = substitute(terms, TermId::variable(index as usize), bindings);
            let generic_type = terms.bank().type_of(variable);
            let ty = terms.bank_mut().types.instantiate(generic_type, &types);
            values.push(terms.decode(value, ty));
        }
        Premise {
            step: derived.step,
            terms: values,
            types,
        }
    }

    /// A component clause is an instance of the definition of its name, or a tautology if it is
    /// ground.
    fn justify_component(&mut self, id: ClauseId) -> Justification {
        let assertion = Lit::from_index(self.state.clauses().assertions(id)[0]);
        let Closure { formula, variables } = self.close_component(assertion);
        if variables.is_empty() {
            return Justification::default();
        }
        let name = self.define_name(formula);
        Justification {
            premises: vec![self.derive_definition(name)],
            quantifier_steps: vec![QuantifierStep::Instance {
                quantified: formula,
                terms: variables,
            }],
        }
    }

    /// Justifies the SAT clause of the split clause `id`. If every component is false, each has a
    /// counterexample, and together these falsify the clause.
    fn justify_split(&mut self, id: ClauseId) -> Justification {
        let mut premises = vec![self.steps[&id].to_premise()];
        let mut quantifier_steps = Vec::new();
        let RuleInputs {
            terms,
            unifier,
            clauses,
            ..
        } = self.state.rule_inputs();
        for component in split_into_components(
            terms,
            unifier,
            clauses.literals(id),
            clauses.variable_bound(id),
        ) {
            let Closure { formula, variables } =
                Closure::new(self.state.terms_mut(), &component.literals);
            if !variables.is_empty() {
                let name = self.define_name(formula);
                premises.push(self.derive_definition(name));
            }
            let mut quantified = formula;
            for variable in variables {
                quantifier_steps.push(QuantifierStep::Witness {
                    quantified,
                    variable,
                });
                quantified = self.bank().instantiate_quantifier(quantified, variable);
            }
        }
        Justification {
            premises,
            quantifier_steps,
        }
    }
}
