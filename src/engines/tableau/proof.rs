//! A closed tableau, with the rule applications that are in the solver's unsatisfiable core.

use super::formulas::Tableau;
use super::guide::Guide;
use super::ids::RuleId;
use super::justify::build_derivation;
use super::network::{EncodingSource, extract_trace};
use super::pattern::PatternClause;
use super::queue::ExecutedInstance;
use super::rule::ClauseJustification;
use super::statements::StatementTable;
use super::training::ExampleBuilder;
use crate::engines::Proof;
use crate::engines::common::sat::Refutation;
use crate::guidance::{NetworkKind, TrainingData};
use crate::kernel::Derivation;
use crate::logic::{Problem, TermBank};
use std::collections::BTreeMap;

pub struct TableauProof<'a> {
    problem: &'a Problem,
    guide: &'a Guide<'a>,
    tableau: &'a mut Tableau,
    statements: &'a mut StatementTable,
    patterns: &'a [PatternClause],
    instances: &'a [ExecutedInstance],
    refutation: Refutation,
    /// The rules in the core, by clause id. The other clauses of the core hold by congruence.
    core_rules: BTreeMap<u32, RuleId>,
}

impl<'a> TableauProof<'a> {
    /// Extracts the refutation of a `tableau` whose clauses are unsatisfiable.
    pub fn new(
        problem: &'a Problem,
        guide: &'a Guide<'a>,
        tableau: &'a mut Tableau,
        statements: &'a mut StatementTable,
        patterns: &'a [PatternClause],
        instances: &'a [ExecutedInstance],
    ) -> Self {
        let refutation = tableau.extract_refutation();
        let mut core_rules = BTreeMap::new();
        for (rule_index, rule) in tableau.rules().iter().enumerate() {
            if let Some(clause_id) = rule.clause_id
                && refutation.core.binary_search(&clause_id).is_ok()
            {
                core_rules.insert(clause_id, RuleId::new(rule_index));
            }
        }
        Self {
            problem,
            guide,
            tableau,
            statements,
            patterns,
            instances,
            refutation,
            core_rules,
        }
    }
}

impl Proof for TableauProof<'_> {
    fn build_derivation(&mut self) -> (Derivation, &mut TermBank) {
        let derivation = build_derivation(
            self.problem,
            self.tableau,
            self.statements,
            self.patterns,
            self.instances,
            &self.refutation,
            &self.core_rules,
        );
        (derivation, self.tableau.bank_mut())
    }

    fn extract_training_data(&mut self, axiom_indices: &[usize]) -> TrainingData {
        let mut is_used = vec![false; self.instances.len()];
        for rule in self.core_rules.values() {
            let justification = self.tableau.rules()[rule.index()].justification;
            if let ClauseJustification::Instance(instance) = justification {
                is_used[instance.index()] = true;
            }
        }
        let mut builder = ExampleBuilder::new(self.guide);
        builder.add_axioms(self.tableau.bank(), self.statements, axiom_indices);
        builder.add_instances(self.tableau, self.patterns, self.instances, &is_used);
        let source = EncodingSource {
            tableau: self.tableau,
            statements: self.statements,
            patterns: self.patterns,
        };
        let trace = extract_trace(
            source,
            self.problem,
            self.guide.model(),
            self.instances,
            &is_used,
        );
        TrainingData {
            trace: trace.map(|trace| (NetworkKind::Command, trace)),
            examples: vec![builder.build()],
            ..TrainingData::default()
        }
    }
}
