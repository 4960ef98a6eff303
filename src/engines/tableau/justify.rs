//! Proof reconstruction: translates the unsatisfiable core into steps for the kernel.
//!
//! The kernel does propositional and congruence reasoning itself. So each clause of the core needs
//! only its premises, such as a statement or an axiom, and the values of its quantifiers.

use super::choice::build_choice_clause;
use super::formulas::Tableau;
use super::ids::{RuleId, StatementId};
use super::pattern::{InstantiationStep, PatternClause};
use super::queue::{ExecutedInstance, Instance};
use super::rule::{ClauseJustification, Origin, Rule, Universal};
use super::statements::StatementTable;
use crate::engines::common::sat::{Lit, Refutation, RefutationWriter};
use crate::kernel::{Axiom, Derivation, Premise, QuantifierStep, StepId};
use crate::logic::{Formula, Problem, Symbol, Term, Type};
use crate::prepare::{Justification, Literal, ProofBuilder, Source, make_clause_formula};
use ahash::HashMap;
use std::collections::BTreeMap;

/// Returns the derivation of `$false` from the inputs of `problem`. `core_rules` maps the id of a
/// clause in the core of `refutation` to the rule that added it.
pub fn build_derivation(
    problem: &Problem,
    tableau: &mut Tableau,
    statements: &mut StatementTable,
    patterns: &[PatternClause],
    instances: &[ExecutedInstance],
    refutation: &Refutation,
    core_rules: &BTreeMap<u32, RuleId>,
) -> Derivation {
    let parts = tableau.as_parts();
    let mut builder = DerivationBuilder {
        justifier: ProofBuilder::new(
            parts.bank,
            parts.hasher,
            problem,
            parts.introduced_symbols,
            &[],
        ),
        statements,
        patterns,
        instances,
        core_rules,
        atoms: parts.atoms,
        rules: parts.rules,
        universals: parts.universals,
        statement_step_cache: HashMap::default(),
    };
    // These steps come first, since a type or symbol is fresh only until a step mentions it.
    if problem.has_conjecture() {
        builder.justifier.derive_source(Source::NegatedConjecture);
    }
    builder.introduce_core_symbols(refutation);
    refutation.write_derivation(&mut builder);
    builder.justifier.proof.derivation
}

struct DerivationBuilder<'a> {
    justifier: ProofBuilder<'a>,
    statements: &'a mut StatementTable,
    patterns: &'a [PatternClause],
    instances: &'a [ExecutedInstance],
    core_rules: &'a BTreeMap<u32, RuleId>,
    atoms: &'a [Term],
    rules: &'a [Rule],
    universals: &'a [Universal],
    statement_step_cache: HashMap<StatementId, StepId>,
}

impl RefutationWriter for DerivationBuilder<'_> {
    fn decode_literal(&mut self, literal: Lit) -> Literal {
        Literal {
            atom: self.atoms[literal.variable()],
            positive: literal.is_positive(),
        }
    }

    fn derive_core_clause(&mut self, clause_id: u32, literals: &[Literal]) -> Premise {
        let Justification {
            premises,
            quantifier_steps,
        } = match self.core_rules.get(&clause_id) {
            Some(rule) => self.justify_rule(&self.rules[rule.index()]),
            None => Justification::default(),
        };
        let formula = make_clause_formula(self.justifier.bank(), literals);
        self.justifier
            .add_step(formula, premises, quantifier_steps)
            .to_premise()
    }

    fn with_justifier<T>(&mut self, write: impl FnOnce(&mut ProofBuilder) -> T) -> T {
        write(&mut self.justifier)
    }
}

impl DerivationBuilder<'_> {
    /// Introduces the Skolem symbols that occur in the core or in the values of its instances.
    fn introduce_core_symbols(&mut self, refutation: &Refutation) {
        let mut terms: Vec<Term> = refutation
            .core_literals()
            .map(|literal| self.atoms[literal.variable()])
            .collect();
        for rule in self.core_rules.values() {
            if let ClauseJustification::Instance(id) = self.rules[rule.index()].justification {
                let substitution = &self.instances[id.index()].instance.substitution;
                terms.extend(substitution.terms.iter().flatten());
            }
        }
        self.justifier.introduce_symbols_in(&terms);
    }

    fn justify_rule(&mut self, rule: &Rule) -> Justification {
        let Literal { atom, positive } = self.decode_literal(rule.principal);
        match rule.justification {
            ClauseJustification::Tautology => Justification::default(),
            ClauseJustification::Statement(id) => justify_by(self.derive_statement(id, Vec::new())),
            ClauseJustification::Skolemization => {
                justify_by(self.justifier.derive_skolemization((atom, positive)))
            }
            ClauseJustification::Extensionality => self.justify_extensionality(atom, positive),
            ClauseJustification::Instance(id) => {
                self.justify_instance(&self.instances[id.index()].instance)
            }
            ClauseJustification::Choice(term) => self.justify_choice(term),
        }
    }

    /// Returns a premise that states a statement, with `types` for its type variables.
    fn derive_statement(&mut self, id: StatementId, types: Vec<Type>) -> Premise {
        let step = *self
            .statement_step_cache
            .entry(id)
            .or_insert_with(|| self.statements.justify_statement(&mut self.justifier, id));
        Premise {
            step,
            types,
            terms: Vec::new(),
        }
    }

    /// Justifies `f = g ⇒ ∀x. f x = g x` if `positive`, and otherwise its converse.
    fn justify_extensionality(&mut self, equation: Term, positive: bool) -> Justification {
        let Formula::Equal(left, right) = self.justifier.bank().view_formula(equation) else {
            unreachable!("extensionality was applied to {equation:?}, which is not an equation")
        };
        if !positive {
            return justify_by(self.justifier.instantiate_extensionality(left, right));
        }
        let quantified = self.justifier.bank().make_pointwise_equation(left, right);
        self.justify_with_eigenvariable(quantified, |justifier, variable| {
            justifier.instantiate_argument_congruence(left, right, variable)
        })
    }

    fn justify_choice(&mut self, term: Term) -> Justification {
        let bank = self.justifier.bank();
        let (quantified, _) = build_choice_clause(bank, term)[0];
        let (symbol, types, arguments) = bank
            .as_symbol_application(term)
            .expect("`term` has a constant head");
        let types = types.to_vec();
        let predicate = arguments[0];
        self.justify_with_eigenvariable(quantified, |justifier, variable| {
            if symbol == Symbol::CHOICE {
                let step = justifier.derive_source(Source::Axiom(Axiom::Choice));
                Premise {
                    step,
                    types,
                    terms: vec![predicate, variable],
                }
            } else {
                let step = justifier.derive_source(Source::Axiom(Axiom::Description));
                Premise {
                    step,
                    types,
                    terms: vec![variable],
                }
            }
        })
    }

    /// Opens `quantified` with an eigenvariable, and uses the premise that `derive_premise` returns
    /// for that variable.
    fn justify_with_eigenvariable(
        &mut self,
        quantified: Term,
        derive_premise: impl FnOnce(&mut ProofBuilder, Term) -> Premise,
    ) -> Justification {
        let bank = self.justifier.bank();
        let (_, types, _) = bank
            .as_symbol_application(quantified)
            .expect("`quantified` applies a quantifier");
        let variable = bank.make_variable(0, types[0]);
        Justification {
            premises: vec![derive_premise(&mut self.justifier, variable)],
            quantifier_steps: vec![QuantifierStep::Witness {
                quantified,
                variable,
            }],
        }
    }

    fn justify_instance(&mut self, instance: &Instance) -> Justification {
        let substitution = &instance.substitution;
        let pattern = &self.patterns[instance.pattern.index()];
        let universal = self.universals[pattern.universal().index()];
        let mut justification = Justification::default();
        if universal.is_polymorphic_statement()
            && let Origin::Statement(id) = universal.provenance.origin
        {
            justification
                .premises
                .push(self.derive_statement(id, substitution.types.to_vec()));
        }

        // A partial instance ends in a universal formula, which is proved for eigenvariables.
        let bank = self.justifier.bank();
        let clause = pattern.instantiate(bank, substitution);
        if let Some(&(mut quantified, _)) = clause.literals.last() {
            for variable in clause.quantified_variables {
                justification
                    .quantifier_steps
                    .push(QuantifierStep::Witness {
                        quantified,
                        variable,
                    });
                quantified = bank.instantiate_quantifier(quantified, variable);
            }
        }

        let mut last_instance = None;
        for step in pattern.steps() {
            let bank = self.justifier.bank();
            match step.map_terms(|term| substitution.apply(bank, term)) {
                InstantiationStep::Quantifier { quantified, value } => {
                    justification.add_instantiation(bank, quantified, value, &mut last_instance);
                }
                InstantiationStep::Application {
                    left,
                    right,
                    argument,
                } => {
                    justification.premises.push(
                        self.justifier
                            .instantiate_argument_congruence(left, right, argument),
                    );
                }
            }
        }
        justification
    }
}

fn justify_by(premise: Premise) -> Justification {
    Justification {
        premises: vec![premise],
        quantifier_steps: Vec::new(),
    }
}
