//! Translates a derivation in the typed problem to one in the tagged problem, step by step.
//!
//! The type variables of a step become its leading quantifiers, and every term gets its tags back.

use super::mapping::TagMapping;
use super::tag_encoder::TagEncoder;
use crate::kernel::{Derivation, Premise, QuantifierStep, Rule, Step, StepId};
use crate::logic::{Formula, Problem, Role, Symbol, Term, TermBank, Type};
use crate::prepare::proof_builder::make_premise;
use ahash::HashMap;

impl TagMapping {
    /// Translates `typed_derivation` to `tagged_problem`, which must have exactly the inputs that
    /// the typed problem came from, in the same order.
    pub fn restore_tags(
        &self,
        typed_bank: &mut TermBank,
        typed_derivation: &Derivation,
        tagged_bank: &mut TermBank,
        tagged_problem: &Problem,
    ) -> Derivation {
        let mut translator = StepTranslator {
            encoder: TagEncoder::new(self, typed_bank, tagged_bank),
            tagged_problem,
            typed_steps: &typed_derivation.steps,
            translated_steps: Vec::new(),
            derivation: Derivation::default(),
        };
        for step in &typed_derivation.steps {
            let id = translator.translate_step(step);
            let type_variable_count = translator
                .encoder
                .typed_bank
                .type_variable_bound(&[step.formula]);
            translator.translated_steps.push(TranslatedStep {
                id,
                type_variable_count,
            });
        }
        translator.derivation
    }
}

#[derive(Clone, Copy)]
struct TranslatedStep {
    /// The step in the tagged derivation.
    id: StepId,
    /// The number of its leading quantifiers that bind encoded types.
    type_variable_count: u32,
}

struct StepTranslator<'a> {
    encoder: TagEncoder<'a>,
    tagged_problem: &'a Problem,
    typed_steps: &'a [Step],
    /// The translation of each typed step so far.
    translated_steps: Vec<TranslatedStep>,
    /// The tagged derivation.
    derivation: Derivation,
}

impl StepTranslator<'_> {
    fn translate_step(&mut self, step: &Step) -> StepId {
        let (typed_variables, typed_body) = self.encoder.typed_bank.open_universals(step.formula);
        let mut variables = self.encoder.encode_type_variables(step.formula);
        variables.extend(self.encoder.encode_values(&typed_variables));
        let body = self.encoder.encode_formula(typed_body);

        let mut premises = Vec::new();
        let mut quantifier_steps = Vec::new();
        match &step.rule {
            Rule::Input(input_index) => {
                let input = &self.tagged_problem.inputs[*input_index];
                let input_step = self
                    .derivation
                    .push(input.formula, Rule::Input(*input_index));
                if input.role == Role::Conjecture {
                    return input_step;
                }
                let values = self
                    .encoder
                    .encode_quantifier_prefix(*input_index, &typed_variables);
                premises.push(make_premise(input_step, values));
            }
            Rule::Negate { conjectures, types } => {
                premises = self.negate_conjecture(conjectures[0], types)
            }
            Rule::Define | Rule::Skolemize { .. } => {
                premises.push(self.introduce_symbol(
                    &step.rule,
                    typed_body,
                    &typed_variables,
                    &variables,
                ));
            }
            Rule::Follows {
                premises: typed_premises,
                quantifier_steps: typed_quantifier_steps,
            } => {
                for premise in typed_premises {
                    premises.push(self.translate_premise(premise));
                }
                for quantifier_step in typed_quantifier_steps {
                    quantifier_steps.push(self.translate_quantifier_step(quantifier_step));
                }
            }
            Rule::Axiom(axiom) => unreachable!("a first-order proof uses the axiom {axiom:?}"),
        }
        let rule = Rule::Follows {
            premises,
            quantifier_steps,
        };
        self.derivation
            .add_step_with_variables(self.encoder.tagged_bank, variables, body, rule)
            .step
    }

    /// Returns premises from which the typed conjecture's negation follows at `skolem_types`. Each
    /// of those types becomes a Skolem constant.
    fn negate_conjecture(&mut self, typed_step_id: StepId, skolem_types: &[Type]) -> Vec<Premise> {
        let (step, mut existential) = self.derive_counterexample_types(typed_step_id);
        let mut premises = vec![make_premise(step, Vec::new())];
        for &ty in skolem_types {
            let skolem_constant = self.encoder.encode_type(ty);
            let bank = &mut *self.encoder.tagged_bank;
            let axiom = self
                .derivation
                .add_skolem_axiom(bank, &[], existential, skolem_constant);
            premises.push(make_premise(axiom, Vec::new()));
            existential = bank.instantiate_quantifier(existential, skolem_constant);
        }
        premises
    }

    /// Derives `∃ᾱ. ¬C` from the negation of the tagged conjecture, where `C` encodes the typed
    /// conjecture and `ᾱ` its type variables. Returns the step and its formula.
    ///
    /// The tagged conjecture can bind types and terms in any order, so this moves the types
    /// outwards.
    fn derive_counterexample_types(&mut self, typed_step_id: StepId) -> (StepId, Term) {
        let typed_conjecture = self.typed_steps[typed_step_id].formula;
        let Rule::Input(input_index) = self.typed_steps[typed_step_id].rule else {
            unreachable!("the conjecture in step {typed_step_id} is not an input")
        };
        let (typed_variables, _) = self.encoder.typed_bank.open_universals(typed_conjecture);
        let type_variables = self.encoder.encode_type_variables(typed_conjecture);
        let term_variables = self.encoder.encode_values(&typed_variables);
        let prefix = self
            .encoder
            .encode_quantifier_prefix(input_index, &typed_variables);
        let encoded_conjecture = self.encoder.encode_formula(typed_conjecture);
        let bank = &mut *self.encoder.tagged_bank;

        let tagged_conjecture = self.tagged_problem.inputs[input_index].formula;
        let rule = Rule::Negate {
            conjectures: vec![self.translated_steps[typed_step_id].id],
            types: Vec::new(),
        };
        let negation_step = self
            .derivation
            .push(bank.make_negation(tagged_conjecture), rule);

        let mut existential = bank.make_negation(encoded_conjecture);
        for &variable in type_variables.iter().rev() {
            let predicate = bank.abstract_subterms(&[variable], existential);
            existential = bank.apply_symbol(Symbol::EXISTS, &[Type::INDIVIDUAL], &[predicate]);
        }
        let mut quantifier_steps = Vec::new();
        let mut quantified = tagged_conjecture;
        for variable in prefix {
            quantifier_steps.push(QuantifierStep::Witness {
                quantified,
                variable,
            });
            quantified = bank.instantiate_quantifier(quantified, variable);
        }
        for (quantified, terms) in [
            (encoded_conjecture, term_variables),
            (existential, type_variables),
        ] {
            if !terms.is_empty() {
                quantifier_steps.push(QuantifierStep::Instance { quantified, terms });
            }
        }
        let rule = Rule::Follows {
            premises: vec![make_premise(negation_step, Vec::new())],
            quantifier_steps,
        };
        (
            self.derivation.add_step(bank, existential, rule).step,
            existential,
        )
    }

    /// Adds the Skolem axiom or the definition for a typed step with this `rule`. Returns the
    /// instance that encodes `typed_body`. `variables` are the encoded type variables and
    /// `typed_variables`.
    ///
    /// The new symbol must take its arguments with their tags, or equal arguments would not give
    /// equal values. The kernel requires variables there, so the step has `X` in place of each
    /// `s(t, X)`, and the instance substitutes `s(t, X)` for `X`.
    fn introduce_symbol(
        &mut self,
        rule: &Rule,
        typed_body: Term,
        typed_variables: &[Term],
        variables: &[Term],
    ) -> Premise {
        let encoder = &mut self.encoder;
        let mut values = variables[..variables.len() - typed_variables.len()].to_vec();
        let mut variables_by_tagged_form = HashMap::default();
        for &typed_variable in typed_variables {
            let tagged_form = encoder.encode_tagged(typed_variable);
            values.push(tagged_form);
            variables_by_tagged_form.insert(tagged_form, encoder.encode_untagged(typed_variable));
        }
        let (_, &[left, right]) = encoder.typed_bank.spine(typed_body) else {
            unreachable!("{typed_body:?} is neither an equation nor an implication")
        };
        let parts = match (rule, encoder.typed_bank.view_formula(typed_body)) {
            (Rule::Skolemize { witness, .. }, _) => [
                encoder.encode_formula(left),
                encoder.encode_untagged(*witness),
            ],
            (_, Formula::Equal(..)) => [
                encoder.encode_untagged(left),
                encoder.encode_untagged(right),
            ],
            _ => [encoder.encode_formula(left), encoder.encode_formula(right)],
        };
        let bank = &mut *encoder.tagged_bank;
        let parts = parts.map(|part| {
            bank.replace_subterms(part, |_, term| variables_by_tagged_form.get(&term).copied())
        });
        let step = if let Rule::Skolemize { .. } = rule {
            let [existential, skolem_term] = parts;
            self.derivation
                .add_skolem_axiom(bank, variables, existential, skolem_term)
        } else {
            let [name, definiens] = parts;
            let equation = bank.make_equation(name, definiens);
            self.derivation
                .add_step_with_variables(bank, variables.to_vec(), equation, Rule::Define)
                .step
        };
        make_premise(step, values)
    }

    fn translate_premise(&mut self, premise: &Premise) -> Premise {
        let parent = self.translated_steps[premise.step];
        let mut values = Vec::new();
        for number in 0..parent.type_variable_count {
            values.push(match premise.types.get(number as usize) {
                Some(&ty) => self.encoder.encode_type(ty),
                None => self.encoder.encode_type_variable(number),
            });
        }
        values.extend(self.encoder.encode_values(&premise.terms));
        make_premise(parent.id, values)
    }

    fn translate_quantifier_step(&mut self, step: &QuantifierStep) -> QuantifierStep {
        match step {
            QuantifierStep::Instance { quantified, terms } => QuantifierStep::Instance {
                quantified: self.encoder.encode_formula(*quantified),
                terms: self.encoder.encode_values(terms),
            },
            QuantifierStep::Witness {
                quantified,
                variable,
            } => QuantifierStep::Witness {
                quantified: self.encoder.encode_formula(*quantified),
                variable: self.encoder.encode_untagged(*variable),
            },
        }
    }
}
