//! Forward checking of a RUP (reverse unit propagation) proof, which finds each lemma's parents.
//!
//! The negation of a learned clause leads to a conflict by unit propagation. The checker repeats
//! that propagation with two watched literals, and the clauses that it uses are the parents.
//! A clause that the solver has deleted propagates no more, and remains a parent of earlier lemmas.

use super::clause_list::ClauseList;
use super::literal::Lit;
use super::proof_log::{ProofLog, hash_clause};
use crate::limits::count_step;
use ahash::HashMap;

/// A clause whose negation contradicts its `parents` by unit propagation.
#[derive(Clone, Debug)]
pub struct Lemma {
    /// The ids of lemmas follow those of the input clauses.
    pub id: u32,
    pub literals: Vec<Lit>,
    pub parents: Vec<u32>,
}

/// Why a literal is true.
#[derive(Clone, Copy)]
enum Reason {
    /// It negates a literal of the clause that is being checked.
    Assumed,
    /// This clause propagated it.
    Propagated(u32),
    /// This unit clause states it.
    Unit(u32),
}

/// The result of visiting a clause whose watched literal has become false.
enum WatchUpdate {
    Kept,
    Moved,
    Conflict,
}

pub(super) struct RupChecker {
    /// The input clauses, then the lemmas. The first two literals of each are watched.
    clauses: ClauseList,
    lemma_parents: Vec<Vec<u32>>,
    /// For each literal, the clauses that watch it.
    watches: Vec<Vec<u32>>,
    /// For each literal, its reason if it is true.
    reasons: Vec<Option<Reason>>,
    /// The true literals that no unit clause states.
    trail: Vec<Lit>,
    /// For each variable, the last lemma whose parents include the variable's reason.
    last_explained_lemma: Vec<u32>,
}

impl RupChecker {
    /// Checks the clauses of `proof_log` in order until the empty clause follows.
    ///
    /// # Panics
    ///
    /// Panics if they are not a refutation of `input_clauses`.
    pub fn check_proof(
        input_clauses: &ClauseList,
        proof_log: &ProofLog,
        variable_count: usize,
    ) -> Self {
        let mut checker = Self {
            clauses: input_clauses.clone(),
            lemma_parents: Vec::new(),
            watches: vec![Vec::new(); 2 * variable_count],
            reasons: vec![None; 2 * variable_count],
            trail: Vec::new(),
            last_explained_lemma: vec![u32::MAX; variable_count],
        };
        for id in 0..input_clauses.len() {
            if checker.attach_clause(id) {
                return checker;
            }
        }
        let learned_clauses = &proof_log.learned_clauses;
        let mut deletions = proof_log.deletions.iter().peekable();
        // For each hash, the checker's id of each copy of that clause which has not been deleted.
        let mut ids_by_hash: HashMap<u64, Vec<Option<u32>>> = HashMap::default();
        for index in 0..learned_clauses.len() {
            while let Some(deletion) = deletions.next_if(|next| next.learned_count <= index) {
                let ids = ids_by_hash.get_mut(&deletion.clause_hash);
                if let Some(id) = ids.and_then(Vec::pop).flatten() {
                    checker.detach_clause(id);
                }
            }
            let clause = learned_clauses.get(index);
            let id = checker.add_learned_clause(clause);
            if id.is_some_and(|id| checker.attach_clause(id)) {
                return checker;
            }
            let hash = hash_clause(clause.iter().copied());
            ids_by_hash.entry(hash).or_default().push(id);
        }
        panic!(
            "the SAT solver's {} learned clauses do not refute its {} input clauses",
            learned_clauses.len(),
            input_clauses.len()
        );
    }

    /// Returns whether the empty clause depends on each clause id, and the lemmas that it needs.
    pub fn trim_proof(self) -> (Vec<bool>, Vec<Lemma>) {
        let clause_count = self.clauses.len();
        let mut is_used = vec![false; clause_count as usize];
        is_used[clause_count as usize - 1] = true;
        let lemma_ids = clause_count - self.lemma_parents.len() as u32..clause_count;
        let mut lemmas = Vec::new();
        for (id, parents) in lemma_ids.zip(self.lemma_parents).rev() {
            if !is_used[id as usize] {
                continue;
            }
            for &parent in &parents {
                is_used[parent as usize] = true;
            }
            let literals = self.clauses.get(id).to_vec();
            lemmas.push(Lemma {
                id,
                literals,
                parents,
            });
        }
        lemmas.reverse();
        (is_used, lemmas)
    }

    /// Checks `clause` and adds it as a lemma, unless a unit clause satisfies it. Returns its id.
    fn add_learned_clause(&mut self, clause: &[Lit]) -> Option<u32> {
        if clause.iter().any(|&literal| self.is_true(literal)) {
            return None;
        }
        let mut literals = clause.to_vec();
        literals.retain(|&literal| !self.is_true(!literal));
        for &literal in &literals {
            self.assign_literal(!literal, Reason::Assumed);
        }
        let conflict = self
            .propagate_trail()
            .expect("a learned clause follows by unit propagation");
        let id = self.add_lemma(&literals, conflict);
        for literal in self.trail.drain(..) {
            self.reasons[literal.index()] = None;
        }
        Some(id)
    }

    fn detach_clause(&mut self, id: u32) {
        for literal in self.clauses.get(id).iter().take(2) {
            self.watches[literal.index()].retain(|&watcher| watcher != id);
        }
    }

    /// Watches or propagates clause `id`. Returns true if the empty clause then follows.
    fn attach_clause(&mut self, id: u32) -> bool {
        count_step();
        let is_true = |literal: Lit| self.reasons[literal.index()].is_some();
        let clause = self.clauses.get_mut(id);
        if clause.iter().any(|&literal| is_true(literal)) {
            return false;
        }
        clause.sort_by_key(|&literal| is_true(!literal));
        let unassigned_count = clause.partition_point(|&literal| !is_true(!literal));
        let conflict = match clause[..unassigned_count] {
            [] => Some(id),
            [unit] => {
                self.assign_literal(unit, Reason::Propagated(id));
                self.propagate_trail()
            }
            [first, second, ..] => {
                self.watches[first.index()].push(id);
                self.watches[second.index()].push(id);
                None
            }
        };
        // Each propagated literal becomes a lemma, so that no later lemma repeats its derivation.
        for literal in std::mem::take(&mut self.trail) {
            if let Some(Reason::Propagated(reason)) = self.reasons[literal.index()] {
                let unit = if self.clauses.get(reason).len() == 1 {
                    reason
                } else {
                    self.add_lemma(&[literal], reason)
                };
                self.reasons[literal.index()] = Some(Reason::Unit(unit));
            }
        }
        if let Some(conflict) = conflict {
            self.add_lemma(&[], conflict);
        }
        conflict.is_some()
    }

    /// Adds the lemma `literals` and returns its id. Its parents are `last_clause` and,
    /// transitively, the reasons of that clause's false literals.
    fn add_lemma(&mut self, literals: &[Lit], last_clause: u32) -> u32 {
        let id = self.clauses.push(literals.iter().copied());
        let mut parents = vec![last_clause];
        let mut next_index = 0;
        while let Some(&parent) = parents.get(next_index) {
            next_index += 1;
            for &literal in self.clauses.get(parent) {
                if let Some(Reason::Propagated(reason) | Reason::Unit(reason)) =
                    self.reasons[(!literal).index()]
                    && self.last_explained_lemma[literal.variable()] != id
                {
                    self.last_explained_lemma[literal.variable()] = id;
                    parents.push(reason);
                }
            }
        }
        self.lemma_parents.push(parents);
        id
    }

    /// Propagates the trail, and returns the conflicting clause if there is one.
    fn propagate_trail(&mut self) -> Option<u32> {
        let mut next_index = 0;
        while let Some(&true_literal) = self.trail.get(next_index) {
            next_index += 1;
            let false_literal = !true_literal;
            let mut conflict = None;
            let mut watchers = std::mem::take(&mut self.watches[false_literal.index()]);
            watchers.retain(|&id| {
                if conflict.is_some() {
                    return true;
                }
                let update = self.update_watch(id, false_literal);
                if matches!(update, WatchUpdate::Conflict) {
                    conflict = Some(id);
                }
                !matches!(update, WatchUpdate::Moved)
            });
            self.watches[false_literal.index()] = watchers;
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }

    /// Moves the watch of clause `id` away from `false_literal`, or else propagates the clause.
    fn update_watch(&mut self, id: u32, false_literal: Lit) -> WatchUpdate {
        count_step();
        let is_true = |literal: Lit| self.reasons[literal.index()].is_some();
        let clause = self.clauses.get_mut(id);
        if clause[0] == false_literal {
            clause.swap(0, 1);
        }
        let other_watch = clause[0];
        if is_true(other_watch) {
            return WatchUpdate::Kept;
        }
        if let Some(index) = (2..clause.len()).find(|&index| !is_true(!clause[index])) {
            clause.swap(1, index);
            self.watches[clause[1].index()].push(id);
            return WatchUpdate::Moved;
        }
        if is_true(!other_watch) {
            return WatchUpdate::Conflict;
        }
        self.assign_literal(other_watch, Reason::Propagated(id));
        WatchUpdate::Kept
    }

    fn assign_literal(&mut self, literal: Lit, reason: Reason) {
        self.reasons[literal.index()] = Some(reason);
        self.trail.push(literal);
    }

    fn is_true(&self, literal: Lit) -> bool {
        self.reasons[literal.index()].is_some()
    }
}
