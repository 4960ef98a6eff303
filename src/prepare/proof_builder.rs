//! Builds the kernel steps from a problem's inputs to its statements and clauses.
//!
//! To derive a clause, its source is clausified again with a trace. If all the clause's literals
//! are false, then unit propagation from the atoms upwards makes the source false. The trace gives
//! what propagation needs to pass each quantifier and name: an instance, a Skolem lemma or a
//! definition. So each clause takes one `Rule::Follows` step.
//!
//! The kernel's congruence closure does not look inside λ-terms. So each fact about equal
//! functions, such as the unfolding of a definition under a binder, is an instance of a lemma about
//! function variables.

use super::clause::{Clause, Literal, Source, Statement, make_clause_formula};
use super::clausifier::{Clausifier, PartialClause, TraceStep};
use super::decomposition::SignedFormula;
use super::definitions::Definitions;
use super::introduced_symbols::{
    GenericInstance, IntroducedKind, IntroducedSymbols, SkolemTerm, SymbolOrigin,
};
use super::justification::Justification;
use crate::kernel::{Axiom, Derivation, DerivedStep, Premise, QuantifierStep, Rule, StepId};
use crate::limits::with_stack_growth;
use crate::logic::{Connective, ContentHasher, Formula, Problem, Symbol, Term, TermBank, Type};
use ahash::HashMap;

/// A derivation under construction, with the caches that keep any step from being added twice.
#[derive(Default)]
pub struct PartialProof {
    pub derivation: Derivation,
    steps_by_clause_index: HashMap<usize, DerivedStep>,
    steps_by_source: HashMap<Source, StepId>,
    /// The Skolem axioms, by the λ-lifted form of the existential formula.
    skolem_axioms: HashMap<Term, StepId>,
    /// The steps that equate a defined constant with its unfolded definiens.
    unfolding_equations: HashMap<Symbol, StepId>,
}

pub struct ProofBuilder<'a> {
    clausifier: Clausifier<'a>,
    problem: &'a Problem,
    clauses: &'a [Clause],
    /// The definitions that were unfolded in `clauses`, if any.
    definitions: Option<&'a mut Definitions>,
    pub proof: PartialProof,
}

impl<'a> ProofBuilder<'a> {
    pub fn new(
        bank: &'a mut TermBank,
        hasher: &'a mut ContentHasher,
        problem: &'a Problem,
        symbols: &'a mut IntroducedSymbols,
        clauses: &'a [Clause],
    ) -> Self {
        Self {
            clausifier: Clausifier::new(bank, hasher, symbols).with_tracing(),
            problem,
            clauses,
            definitions: None,
            proof: PartialProof::default(),
        }
    }

    pub(super) fn with_definitions(self, definitions: &'a mut Definitions) -> Self {
        Self {
            definitions: Some(definitions),
            ..self
        }
    }

    /// Calls `add_steps` to continue `proof`, which another builder of the same clauses started.
    pub fn extend_proof<T>(
        mut self,
        proof: &mut PartialProof,
        add_steps: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.proof = std::mem::take(proof);
        let result = add_steps(&mut self);
        *proof = self.proof;
        result
    }

    pub fn bank(&mut self) -> &mut TermBank {
        self.clausifier.bank
    }

    fn get_step_formula(&self, step: StepId) -> Term {
        self.proof.derivation.steps[step].formula
    }

    /// Adds a step that derives `formula` from `premises` and `quantifier_steps`.
    pub fn add_step(
        &mut self,
        formula: Term,
        premises: Vec<Premise>,
        quantifier_steps: Vec<QuantifierStep>,
    ) -> DerivedStep {
        let rule = Rule::Follows {
            premises,
            quantifier_steps,
        };
        self.proof
            .derivation
            .add_step(self.clausifier.bank, formula, rule)
    }

    /// Adds a step as [`Self::add_step`] does, unless its only premise already states `formula`.
    pub fn add_step_unless_redundant(
        &mut self,
        formula: Term,
        premises: Vec<Premise>,
        quantifier_steps: Vec<QuantifierStep>,
    ) -> DerivedStep {
        if let [Premise { step, .. }] = premises[..] {
            let variables = self.bank().collect_variables(&[formula]);
            if self.bank().close_universally(&variables, formula) == self.get_step_formula(step) {
                return DerivedStep { step, variables };
            }
        }
        self.add_step(formula, premises, quantifier_steps)
    }

    /// Adds a step that derives the disjunction of `literals` from `premises`.
    pub fn add_clause_step(&mut self, literals: &[Literal], premises: Vec<Premise>) -> DerivedStep {
        let formula = make_clause_formula(self.bank(), literals);
        self.add_step(formula, premises, Vec::new())
    }

    /// Returns the step that states the clause at `clause_index`.
    pub fn derive_clause(&mut self, clause_index: usize) -> DerivedStep {
        if let Some(step) = self.proof.steps_by_clause_index.get(&clause_index) {
            return step.clone();
        }
        let step = self.derive_clause_from_source(&self.clauses[clause_index]);
        self.proof
            .steps_by_clause_index
            .insert(clause_index, step.clone());
        step
    }

    /// Returns what the clause at `clause_index` follows from, apart from the derived formula that
    /// is its source. Panics if its source is not `Source::Derived`.
    pub fn justify_derived_clause(&mut self, clause_index: usize) -> Justification {
        let clause = &self.clauses[clause_index];
        let Source::Derived {
            formula,
            variable_bound: first_variable,
        } = clause.source
        else {
            panic!("clause {clause_index} has the source {:?}", clause.source)
        };
        let candidates = self.clausifier.clausify_formula(formula, first_variable);
        self.justify_clause(clause, candidates)
    }

    fn derive_clause_from_source(&mut self, clause: &Clause) -> DerivedStep {
        let formula = make_clause_formula(self.bank(), &clause.literals);
        let source_step = self.derive_source(clause.source);
        let source_formula = self.get_step_formula(source_step);
        let mut source_values = Vec::new();
        let candidates = if let Source::Definition { function, positive } = clause.source {
            source_values = self
                .make_generic_instance(IntroducedKind::Definition, function)
                .variables;
            self.clausifier.clausify_definition(function, positive)
        } else {
            self.clausifier.clausify_formula(source_formula, 0)
        };
        let Justification {
            mut premises,
            mut quantifier_steps,
        } = self.justify_clause(clause, candidates);

        // The premise itself instantiates the source's leading quantifiers.
        if let Some(QuantifierStep::Instance { quantified, terms }) = quantifier_steps.first_mut()
            && *quantified == source_formula
        {
            source_values.append(terms);
            quantifier_steps.remove(0);
        }
        let source = DerivedStep {
            step: source_step,
            variables: source_values,
        };
        let is_source_the_clause = premises.is_empty()
            && quantifier_steps.is_empty()
            && self.bank().close_universally(&source.variables, formula) == source_formula;
        if is_source_the_clause {
            return source;
        }
        premises.insert(0, source.to_premise());
        self.add_step(formula, premises, quantifier_steps)
    }

    /// Finds `clause` among the traced `candidates`, and converts its trace to a justification.
    fn justify_clause(&mut self, clause: &Clause, candidates: Vec<PartialClause>) -> Justification {
        let traced_clause = candidates
            .into_iter()
            .find(|candidate| candidate.literals == clause.literals)
            .expect("clausification is deterministic");
        let mut justification = Justification::default();
        let mut last_instance = None;
        for trace_step in traced_clause.trace {
            match trace_step {
                TraceStep::Instantiation {
                    quantified,
                    variable,
                } => {
                    justification.add_instantiation(
                        self.bank(),
                        quantified,
                        variable,
                        &mut last_instance,
                    );
                }
                TraceStep::Skolemization {
                    quantified,
                    sign,
                    skolem,
                } => {
                    let lemma = self.derive_skolem_lemma((quantified, sign), &skolem);
                    justification.premises.push(lemma);
                }
                TraceStep::Naming(name) => justification
                    .premises
                    .push(self.instantiate_definition(name)),
            }
        }
        justification
    }

    /// Returns the step that states `source`. Panics for `Source::Derived`, which an engine
    /// derives.
    pub fn derive_source(&mut self, mut source: Source) -> StepId {
        // One step states both directions of a definition.
        if let Source::Definition { positive, .. } = &mut source {
            *positive = true;
        }
        if let Some(&step) = self.proof.steps_by_source.get(&source) {
            return step;
        }
        let step = match source {
            Source::Input(input_index) => {
                let formula = self.problem.inputs[input_index].formula;
                self.proof
                    .derivation
                    .push(formula, Rule::Input(input_index))
            }
            Source::NegatedConjecture => self.add_negated_conjecture(),
            Source::Definition { function, .. } => self.add_definition(function),
            Source::Tautology(formula) => self.add_step(formula, Vec::new(), Vec::new()).step,
            Source::SkolemValue(equation) => self.derive_skolem_value(equation),
            Source::Axiom(axiom) => {
                let formula = axiom.build_formula(self.bank());
                self.proof.derivation.push(formula, Rule::Axiom(axiom))
            }
            Source::Unfolded(formula) => {
                let definitions = self.definitions.take().expect("definitions were unfolded");
                let original = definitions.get_original(formula);
                let step = self.derive_unfolded_statement(definitions, &original);
                self.definitions = Some(definitions);
                step
            }
            Source::Derived { .. } => panic!("only an engine can derive {source:?}"),
        };
        self.proof.steps_by_source.insert(source, step);
        step
    }

    fn add_negated_conjecture(&mut self) -> StepId {
        let negation = self.clausifier.symbols.negated_conjecture().cloned();
        let negation = negation.expect("the problem has a conjecture");
        let conjectures = self
            .problem
            .iter_conjecture_indices()
            .map(|index| self.derive_source(Source::Input(index)))
            .collect();
        let rule = Rule::Negate {
            conjectures,
            types: negation.skolem_types,
        };
        self.proof.derivation.push(negation.formula, rule)
    }

    /// Adds the step `∀x̄. d(x̄) = function x̄`.
    fn add_definition(&mut self, function: Term) -> StepId {
        self.introduce_symbols_in(&[function]);
        let definition = self.make_generic_instance(IntroducedKind::Definition, function);
        let bank = &mut *self.clausifier.bank;
        let equation = bank.make_equation(definition.application, definition.body);
        self.proof
            .derivation
            .add_step_with_variables(bank, definition.variables, equation, Rule::Define)
            .step
    }

    /// Returns the definition of the introduced symbol at the head of `name`, at its arguments.
    pub fn instantiate_definition(&mut self, name: Term) -> Premise {
        let (symbol, types, terms) = self
            .clausifier
            .bank
            .as_symbol_application(name)
            .expect("a defined name");
        let types = types.to_vec();
        let terms = terms.to_vec();
        let function = self.get_origin(symbol).function;
        let step = self.derive_source(Source::Definition {
            function,
            positive: true,
        });
        Premise { step, types, terms }
    }

    /// Returns the lemma that a signed δ-formula implies its instance at the term that
    /// [`IntroducedSymbols::introduce_skolem_term`] gives.
    pub fn derive_skolemization(&mut self, (quantified, sign): SignedFormula) -> Premise {
        let Clausifier {
            bank,
            hasher,
            symbols,
            ..
        } = &mut self.clausifier;
        let Formula::Quantified(_, predicate) = bank.view_formula(quantified) else {
            panic!("{quantified:?} is not a quantified formula")
        };
        let skolem = symbols.introduce_skolem_term(bank, hasher, predicate, sign);
        self.derive_skolem_lemma((quantified, sign), &skolem)
    }

    /// Returns the lemma that a signed δ-formula implies its instance at `skolem`.
    fn derive_skolem_lemma(
        &mut self,
        (quantified, sign): SignedFormula,
        skolem: &SkolemTerm,
    ) -> Premise {
        let axiom = Premise {
            step: self.add_skolem_axiom(skolem.abstraction.function),
            types: skolem.abstraction.types.clone(),
            terms: skolem.abstraction.arguments.clone(),
        };
        if quantified == skolem.existential {
            return axiom;
        }
        // The axiom is for the miniscoped formula. Any witness of `quantified` is one for that.
        let bank = self.bank();
        let instance = bank.instantiate_quantifier(quantified, skolem.term);
        let antecedent = bank.make_signed(quantified, sign);
        let consequent = bank.make_signed(instance, sign);
        let lemma = bank.make_binary(Connective::Implies, antecedent, consequent);
        let eigenvariable = bank.make_variable(u32::MAX, bank.type_of(skolem.term));
        let quantifier_steps = vec![
            QuantifierStep::Witness {
                quantified,
                variable: eigenvariable,
            },
            QuantifierStep::Instance {
                quantified: skolem.existential,
                terms: vec![eigenvariable],
            },
        ];
        self.add_step(lemma, vec![axiom], quantifier_steps)
            .to_premise()
    }

    /// Derives the `equation` of a `Source::SkolemValue`.
    fn derive_skolem_value(&mut self, equation: Term) -> StepId {
        let bank = &*self.clausifier.bank;
        let Formula::Equal(skolem_term, value) = bank.view_formula(equation) else {
            panic!("{equation:?} is not an equation")
        };
        let (symbol, _, arguments) = bank
            .as_symbol_application(skolem_term)
            .expect("a Skolem term");
        let arguments = arguments.to_vec();
        let function = self.get_origin(symbol).function;
        let instance = QuantifierStep::Instance {
            quantified: self.bank().apply(function, &arguments),
            terms: vec![value],
        };
        let axiom = make_premise(self.add_skolem_axiom(function), arguments);
        self.add_step(equation, vec![axiom], vec![instance]).step
    }

    /// Returns the step `∀ȳ. (∃x. P x) ⇒ P(sk(ȳ))`, where `function` is `λȳ. ∃x. P x`.
    fn add_skolem_axiom(&mut self, function: Term) -> StepId {
        if let Some(&step) = self.proof.skolem_axioms.get(&function) {
            return step;
        }
        self.introduce_symbols_in(&[function]);
        let skolem = self.make_generic_instance(IntroducedKind::Skolem, function);
        let step = self.proof.derivation.add_skolem_axiom(
            self.clausifier.bank,
            &skolem.variables,
            skolem.body,
            skolem.application,
        );
        self.proof.skolem_axioms.insert(function, step);
        step
    }

    /// Adds the Skolem axiom or the definition of each introduced symbol in `terms`. The kernel
    /// takes a symbol as fresh only until a step mentions it, so that step must come first.
    pub fn introduce_symbols_in(&mut self, terms: &[Term]) {
        for constant in self.bank().collect_constants(terms) {
            let (symbol, ..) = self
                .bank()
                .as_symbol_application(constant)
                .expect("a constant");
            let Some(SymbolOrigin { kind, function }) = self.clausifier.symbols.find_origin(symbol)
            else {
                continue;
            };
            with_stack_growth(|| match kind {
                IntroducedKind::Skolem => self.add_skolem_axiom(function),
                IntroducedKind::Definition => self.derive_source(Source::Definition {
                    function,
                    positive: true,
                }),
            });
        }
    }

    fn get_origin(&self, symbol: Symbol) -> SymbolOrigin {
        let origin = self.clausifier.symbols.find_origin(symbol);
        origin.expect("the symbol was introduced")
    }

    fn make_generic_instance(&mut self, kind: IntroducedKind, function: Term) -> GenericInstance {
        let Clausifier { bank, symbols, .. } = &mut self.clausifier;
        symbols.make_generic_instance(bank, kind, function)
    }

    /// Returns the premise `(∀x. left x = right x) ⇒ left = right`.
    pub fn instantiate_extensionality(&mut self, left: Term, right: Term) -> Premise {
        Premise {
            step: self.derive_source(Source::Axiom(Axiom::Extensionality)),
            types: list_domain_and_codomain(self.bank(), left),
            terms: vec![left, right],
        }
    }

    /// Returns the premise `left = right ⇒ left argument = right argument`.
    pub fn instantiate_argument_congruence(
        &mut self,
        left: Term,
        right: Term,
        argument: Term,
    ) -> Premise {
        let lemma = make_argument_congruence_lemma(self.bank());
        Premise {
            step: self.derive_source(Source::Tautology(lemma)),
            types: list_domain_and_codomain(self.bank(), left),
            terms: vec![left, right, argument],
        }
    }

    /// Returns the step that states `statement` with `definitions` unfolded.
    pub fn derive_unfolded_statement(
        &mut self,
        definitions: &mut Definitions,
        statement: &Statement,
    ) -> StepId {
        let premise = make_premise(self.derive_source(statement.source), Vec::new());
        let conclusion = definitions.unfold_term(self.bank(), statement.formula);
        self.derive_by_unfolding(definitions, conclusion, premise, statement.formula)
    }

    /// Derives `conclusion` from a `premise` that differs from it only in that `folded` is not
    /// unfolded.
    fn derive_by_unfolding(
        &mut self,
        definitions: &mut Definitions,
        conclusion: Term,
        premise: Premise,
        folded: Term,
    ) -> StepId {
        let mut constants = Vec::new();
        let mut replacements = Vec::new();
        let mut equations = Vec::new();
        for constant in self.bank().collect_constants(&[folded]) {
            if let Some(expansion) = definitions.expand_constant(self.bank(), constant) {
                constants.push(constant);
                replacements.push(expansion.replacement);
                equations.push(Premise {
                    step: with_stack_growth(|| {
                        self.derive_unfolding_equation(definitions, expansion.symbol)
                    }),
                    types: expansion.type_values,
                    terms: Vec::new(),
                });
            }
        }
        if self.get_step_formula(premise.step) == conclusion {
            return premise.step;
        }
        let mut premises = vec![premise];
        if !constants.is_empty() {
            // The lemma is `∀C. C constants = C replacements`, at the context of the constants.
            let bank = self.bank();
            let context = bank.abstract_subterms(&constants, folded);
            let context_variable = bank.make_variable(0, bank.type_of(context));
            let left = bank.apply(context_variable, &constants);
            let right = bank.apply(context_variable, &replacements);
            let lemma = bank.make_equation(left, right);
            let lemma_step = self.add_step(lemma, equations, Vec::new()).step;
            premises.push(make_premise(lemma_step, vec![context]));
        }
        self.add_step(conclusion, premises, Vec::new()).step
    }

    /// Returns the step that equates the defined `symbol` with its unfolded definiens.
    fn derive_unfolding_equation(
        &mut self,
        definitions: &mut Definitions,
        symbol: Symbol,
    ) -> StepId {
        if let Some(&step) = self.proof.unfolding_equations.get(&symbol) {
            return step;
        }
        let definition = definitions.get(symbol).clone();
        let mut premise = make_premise(self.derive_source(definition.source), definition.variables);
        let mut left = definition.definiendum;
        let mut right = definition.definiens;
        // Extensionality turns `c x̄ y = t` into `c x̄ = λy. t`, until no argument is left.
        while let Some(&variable) = self.bank().spine(left).1.last() {
            left = self.bank().abstract_subterms(&[variable], left);
            right = self.bank().abstract_subterms(&[variable], right);
            let equation = self.bank().make_equation(left, right);
            let quantified = self.bank().make_pointwise_equation(left, right);
            let premises = vec![self.instantiate_extensionality(left, right), premise];
            let quantifier_steps = vec![QuantifierStep::Witness {
                quantified,
                variable,
            }];
            premise = self
                .add_step(equation, premises, quantifier_steps)
                .to_premise();
        }
        let unfolded = definitions.unfold_term(self.bank(), right);
        let conclusion = self.bank().make_equation(left, unfolded);
        let step = self.derive_by_unfolding(definitions, conclusion, premise, right);
        self.proof.unfolding_equations.insert(symbol, step);
        step
    }
}

/// Returns `step` with `terms` for its leading quantifiers, and its type variables unchanged.
pub(super) fn make_premise(step: StepId, terms: Vec<Term>) -> Premise {
    Premise {
        step,
        types: Vec::new(),
        terms,
    }
}

fn list_domain_and_codomain(bank: &TermBank, function: Term) -> Vec<Type> {
    let arrow = bank.types.as_arrow(bank.type_of(function));
    let (domain, codomain) = arrow.expect("the term has a function type");
    vec![domain, codomain]
}

/// Returns `∀f g x. f = g ⇒ f x = g x`, with the type variables 0 and 1 for the sides of the arrow.
fn make_argument_congruence_lemma(bank: &mut TermBank) -> Term {
    let domain = bank.types.make_variable(0);
    let codomain = bank.types.make_variable(1);
    let function_type = bank.types.make_arrow(domain, codomain);
    let f = bank.make_variable(0, function_type);
    let g = bank.make_variable(1, function_type);
    let x = bank.make_variable(2, domain);
    let f_x = bank.apply(f, &[x]);
    let g_x = bank.apply(g, &[x]);
    let equal_functions = bank.make_equation(f, g);
    let equal_values = bank.make_equation(f_x, g_x);
    let implication = bank.make_binary(Connective::Implies, equal_functions, equal_values);
    bank.close_universally(&[f, g, x], implication)
}
