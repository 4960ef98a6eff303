//! Reconstructs a kernel derivation from the refutation that E prints.

use super::inference::derive_clause;
use super::symbol_table::{CLAUSE_NAME_PREFIX, SymbolTable};
use crate::kernel::{Derivation, Premise, QuantifierStep, StepId};
use crate::logic::{ContentHasher, Formula, Problem, Term, TermBank, Type};
use crate::prepare::{
    PartialProof, PreparedProblem, ProofBuilder, eliminate_pure_predicates, prepare_problem,
};
use crate::tptp::syntax::{AnnotatedFormula, NodeId, NodeKind, Statement, SyntaxTree};
use ahash::HashMap;

/// E's rules whose conclusion only restates a parent.
const RESTATING_RULES: [&str; 4] = [
    "fof_simplification",
    "fof_nnf",
    "variable_rename",
    "split_conjunct",
];

/// Maps the name of each of E's statements to the kernel steps that together imply it.
type StepsByName<'a> = HashMap<&'a str, Vec<StepId>>;

/// The clause form that E gets, and the derivation that is reconstructed from it.
pub struct Replay<'a> {
    bank: TermBank,
    problem: &'a Problem,
    hasher: ContentHasher,
    prepared: PreparedProblem,
    symbols: SymbolTable,
    record: PartialProof,
}

impl<'a> Replay<'a> {
    /// Clausifies `problem` in a copy of `bank`.
    pub fn new(bank: &TermBank, problem: &'a Problem) -> Self {
        let mut bank = bank.clone();
        let mut hasher = ContentHasher::default();
        let prepared = prepare_problem(&mut bank, &mut hasher, problem);
        Self {
            bank,
            problem,
            hasher,
            prepared,
            symbols: SymbolTable::default(),
            record: PartialProof::default(),
        }
    }

    pub fn bank_mut(&mut self) -> &mut TermBank {
        &mut self.bank
    }

    /// Returns the clauses as E's input, without those that have a pure predicate.
    pub fn write_clauses(&mut self) -> String {
        let clauses = &self.prepared.clauses;
        let mut text = String::new();
        for clause_index in eliminate_pure_predicates(&mut self.bank, self.problem, clauses) {
            self.symbols
                .write_clause(&self.bank, clause_index, &clauses[clause_index], &mut text);
        }
        text
    }

    /// Returns `None` if `output` has no refutation, or if one of its steps cannot be derived
    /// again.
    pub fn reconstruct_derivation(&mut self, output: &str) -> Option<Derivation> {
        let (_, refutation) = output.split_once("SZS output start CNFRefutation")?;
        let lines: Vec<&str> = refutation
            .lines()
            .filter(|line| !line.starts_with(['#', '%']))
            .collect();
        let file = SyntaxTree::parse("E", lines.join("\n")).ok()?;
        let mut steps_by_name = StepsByName::default();
        let mut last_steps = Vec::new();
        for statement in &file.statements {
            let Statement::Formula(annotated) = statement else {
                return None;
            };
            last_steps = self.replay_statement(&file, annotated, &steps_by_name)?;
            steps_by_name.insert(file.name_text(annotated.name), last_steps.clone());
        }
        self.derive_from(&last_steps, Term::FALSE)?;
        Some(std::mem::take(&mut self.record.derivation))
    }

    /// Returns the steps that together imply the statement `annotated`.
    fn replay_statement(
        &mut self,
        file: &SyntaxTree,
        annotated: &AnnotatedFormula,
        steps_by_name: &StepsByName,
    ) -> Option<Vec<StepId>> {
        let source = annotated.source?;
        match file.token_text(source) {
            "file" => return self.replay_input(file.name_text(annotated.name)),
            "introduced" => return self.replay_definition(file, annotated.formula),
            _ => {}
        }
        let mut parent_steps = Vec::new();
        for name in list_parent_names(file, source) {
            parent_steps.extend(steps_by_name.get(name)?);
        }
        parent_steps.sort_unstable();
        parent_steps.dedup();
        let rule = file
            .children(source)
            .first()
            .map(|&rule| file.token_text(rule));
        if rule.is_none_or(|rule| RESTATING_RULES.contains(&rule)) {
            return Some(parent_steps);
        }
        let clause = self
            .symbols
            .read_term(&mut self.bank, file, annotated.formula, Type::BOOL)?;
        Some(vec![self.derive_from(&parent_steps, clause)?])
    }

    fn replay_input(&mut self, name: &str) -> Option<Vec<StepId>> {
        let clause_index: usize = name.strip_prefix(CLAUSE_NAME_PREFIX)?.parse().ok()?;
        if clause_index >= self.prepared.clauses.len() {
            return None;
        }
        let justified = self.with_justifier(|justifier| justifier.derive_clause(clause_index));
        Some(vec![justified.step])
    }

    /// Replays the definition `~d <=> ![X]: component`, by which E splits a clause. Returns a step
    /// for each direction, with no quantifier inside.
    fn replay_definition(&mut self, file: &SyntaxTree, formula: NodeId) -> Option<Vec<StepId>> {
        let &[negated_symbol_node, component_node] = file.children(formula) else {
            return None;
        };
        let &[symbol_node] = file.children(negated_symbol_node) else {
            return None;
        };
        let bank = &mut self.bank;
        let introduced_symbols = &mut self.prepared.introduced_symbols;
        let component = self
            .symbols
            .read_term(bank, file, component_node, Type::BOOL)?;
        let variables = bank.collect_variables(&[component]);
        let closed_component = bank.close_universally(&variables, component);
        let (defined_atom, _) =
            introduced_symbols.introduce_definition(bank, &mut self.hasher, closed_component);
        let negated_atom = bank.make_negation(defined_atom);
        self.symbols
            .insert(file.token_text(symbol_node), negated_atom);

        // Skolemize the negated component, one quantifier at a time.
        let mut quantified_formulas = Vec::new();
        let mut instance = closed_component;
        while let Formula::Quantified(_, predicate) = bank.view_formula(instance) {
            quantified_formulas.push(instance);
            let skolem_term = introduced_symbols
                .introduce_skolem_term(bank, &mut self.hasher, predicate, false)
                .term;
            instance = bank.apply(predicate, &[skolem_term]);
        }
        let counterexample = bank.make_negation(instance);
        let forward_clause = bank.make_disjunction(&[negated_atom, component]);
        let backward_clause = bank.make_disjunction(&[defined_atom, counterexample]);
        let mut instantiation = Vec::new();
        if !variables.is_empty() {
            instantiation.push(QuantifierStep::Instance {
                quantified: closed_component,
                terms: variables,
            });
        }
        Some(self.with_justifier(|justifier| {
            let definition = justifier.instantiate_definition(defined_atom);
            let mut backward_premises: Vec<Premise> = Vec::new();
            for quantified in quantified_formulas {
                backward_premises.push(justifier.derive_skolemization((quantified, false)));
            }
            backward_premises.push(definition.clone());
            let forward = justifier.add_step(forward_clause, vec![definition], instantiation);
            let backward = justifier.add_step(backward_clause, backward_premises, Vec::new());
            vec![forward.step, backward.step]
        }))
    }

    fn derive_from(&mut self, parents: &[StepId], clause: Term) -> Option<StepId> {
        derive_clause(
            &mut self.bank,
            self.problem,
            &mut self.record.derivation,
            parents,
            clause,
        )
    }

    fn with_justifier<T>(&mut self, add_steps: impl FnOnce(&mut ProofBuilder) -> T) -> T {
        self.prepared
            .create_proof_builder(&mut self.bank, &mut self.hasher, self.problem)
            .extend_proof(&mut self.record, add_steps)
    }
}

/// Returns the names at the leaves of nested `inference(rule, status, [parents])` records.
fn list_parent_names(file: &SyntaxTree, source: NodeId) -> Vec<&str> {
    let mut pending = vec![source];
    let mut names = Vec::new();
    while let Some(node) = pending.pop() {
        match (file.kind(node), file.children(node)) {
            (NodeKind::List, items) => pending.extend(items),
            (NodeKind::Word(_), []) => names.push(file.token_text(node)),
            (_, [_, _, parents]) => pending.push(*parents),
            _ => {}
        }
    }
    names
}
