//! A propositional refutation with explicit parents, and its translation into kernel steps.

use super::clause_list::ClauseList;
use super::literal::Lit;
use super::proof_log::ProofLog;
use super::rup::{Lemma, RupChecker};
use crate::kernel::Premise;
use crate::prepare::{Literal, ProofBuilder};
use ahash::{HashMap, HashSet};

/// An unsatisfiable core, and the lemmas that lead from it to the empty clause.
#[derive(Clone, Debug)]
pub struct Refutation {
    /// The ids of the input clauses that the proof uses, in ascending order.
    pub core: Vec<u32>,
    /// The literals of the clauses in `core`, in the same order.
    core_clauses: ClauseList,
    /// The lemmas, parents first, ending with the empty clause.
    pub(super) lemmas: Vec<Lemma>,
}

/// The part of writing a [`Refutation`] as a derivation that depends on the engine.
pub trait RefutationWriter {
    /// Returns the formula that `literal` stands for. It is called once for each literal.
    fn decode_literal(&mut self, literal: Lit) -> Literal;

    /// Adds the steps that prove the solver's input clause `clause_id`, and returns a premise that
    /// states it. `literals` is the decoded clause, without duplicates.
    fn derive_core_clause(&mut self, clause_id: u32, literals: &[Literal]) -> Premise;

    /// Calls `write` with the justifier that holds the derivation.
    fn with_justifier<T>(&mut self, write: impl FnOnce(&mut ProofBuilder) -> T) -> T;
}

impl Refutation {
    /// Finds the parents of the clauses in `proof_log`, and keeps what the empty clause depends on.
    pub(super) fn from_proof_log(
        input_clauses: &ClauseList,
        proof_log: &ProofLog,
        variable_count: usize,
    ) -> Self {
        let (is_used, lemmas) =
            RupChecker::check_proof(input_clauses, proof_log, variable_count).trim_proof();
        let core: Vec<u32> = (0..input_clauses.len())
            .filter(|&id| is_used[id as usize])
            .collect();
        let mut core_clauses = ClauseList::default();
        for &id in &core {
            core_clauses.push(input_clauses.get(id).iter().copied());
        }
        Self {
            core,
            core_clauses,
            lemmas,
        }
    }

    /// Returns every literal occurrence in the core, clause by clause.
    pub fn core_literals(&self) -> impl Iterator<Item = Lit> {
        (0..self.core_clauses.len())
            .flat_map(|index| self.core_clauses.get(index))
            .copied()
    }

    /// Derives each clause of the core and then each lemma. The last step is `$false`.
    pub fn write_derivation<W: RefutationWriter>(&self, writer: &mut W) {
        let mut literal_cache: HashMap<Lit, Literal> = HashMap::default();
        let mut decode_clause = |writer: &mut W, clause: &[Lit]| {
            let mut literals = Vec::with_capacity(clause.len());
            // Two variables can decode to one atom, for example by β-reduction.
            let mut seen_literals = HashSet::default();
            for &literal in clause {
                let decoded = *literal_cache
                    .entry(literal)
                    .or_insert_with(|| writer.decode_literal(literal));
                if seen_literals.insert(decoded) {
                    literals.push(decoded);
                }
            }
            literals
        };

        let mut premises: HashMap<u32, Premise> = HashMap::default();
        for (&id, index) in self.core.iter().zip(0..) {
            let literals = decode_clause(writer, self.core_clauses.get(index));
            premises.insert(id, writer.derive_core_clause(id, &literals));
        }
        for lemma in &self.lemmas {
            let literals = decode_clause(writer, &lemma.literals);
            let parents = lemma
                .parents
                .iter()
                .map(|parent| premises[parent].clone())
                .collect();
            let fact =
                writer.with_justifier(|justifier| justifier.add_clause_step(&literals, parents));
            premises.insert(lemma.id, fact.to_premise());
        }
    }
}
