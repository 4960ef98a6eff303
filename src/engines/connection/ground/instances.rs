//! The set of ground instances: their terms, their SAT encoding, and where each came from.

use super::atom_index::AtomIndex;
use super::congruence::{AssignedAtom, CongruenceChecker};
use crate::engines::common::sat::{Lit, LocalSearchSolver, Refutation};
use crate::engines::connection::encoding::SignedAtom;
use crate::engines::connection::ids::{ClauseId, ContrapositiveId, FunctorId, LiteralId};
use crate::engines::connection::matrix::Matrix;
use crate::engines::connection::ranking::Query;
use crate::engines::connection::substitution::{OffsetTerm, Substitution};
use crate::engines::connection::terms::{TermId, TermList, TermStore};
use crate::limits::with_stack_growth;
use ahash::HashMap;
use smallvec::SmallVec;

/// The constant that replaces every unbound variable, of any type. Terms that contain it do not
/// count as ground.
const PLACEHOLDER: TermId = TermId::variable(0);

/// Instances are deduplicated by interning a key, which is a term with a reserved functor. This is
/// the functor for rewriting lemmas. Those for the clauses of the matrix count down from it.
const REWRITE_KEY_FUNCTOR: FunctorId = FunctorId::new(u32::MAX as usize - 1);

const GROUND_TERM_TICKS: u64 = 3;
const INSTANCE_LOOKUP_TICKS: u64 = 3;
const ATOM_LOOKUP_TICKS: u64 = 2;
const ADD_CLAUSE_TICKS: u64 = 10;

/// Why a clause of the SAT solver holds.
#[derive(Clone, Copy)]
pub enum InstanceSource {
    Clause {
        clause: ClauseId,
        /// A term whose arguments are the values of the clause's variables.
        bindings: TermId,
        /// The step that generated the instance, unless it is one of a start clause.
        first_use: Option<InstanceUse>,
    },
    /// The clause is valid in the theory of equality.
    Equality,
}

/// A step that attached a clause, as far as a training example needs it.
#[derive(Clone, Copy)]
pub struct InstanceUse {
    pub contrapositive: ContrapositiveId,
    pub query: Query,
    /// The range of the step's path in `GroundInstances::path_literals`.
    path_start: u32,
    path_end: u32,
}

/// The result of [`GroundInstances::add_instance`].
pub struct InstanceStatus {
    /// Whether every variable of the clause has a ground value.
    pub is_ground: bool,
    /// Whether the call has added a clause to the solver.
    pub is_new: bool,
}

enum EncodedLiteral {
    /// The truth value of a literal whose atom is an equation between identical terms.
    Constant(bool),
    Propositional(Lit),
}

#[derive(Clone, Copy)]
struct CachedValue {
    term: TermId,
    epoch: u64,
}

pub struct GroundInstances<'a> {
    matrix: &'a Matrix,
    /// Whether instances that contain the placeholder are added too.
    accepts_placeholder: bool,
    terms: TermStore,
    solver: LocalSearchSolver,
    variables_by_atom: HashMap<TermId, u32>,
    atoms_by_variable: Vec<TermId>,
    atom_index: AtomIndex,
    congruence_checker: CongruenceChecker<'a>,
    /// The source of each clause of the solver.
    sources: Vec<InstanceSource>,
    path_literals: Vec<LiteralId>,
    /// For each ground term of the matrix, at its table index, the same term in `terms`.
    ground_term_cache: Vec<TermId>,
    /// The value of each variable of the tableau. An entry is valid only in its epoch.
    value_cache: Vec<CachedValue>,
    epoch: u64,
    /// The work done since the last call of `take_ticks`, apart from that of `solver`.
    ticks: u64,
}

/// A set of ground instances with a proof of its unsatisfiability.
pub struct GroundRefutation<'a> {
    pub instances: GroundInstances<'a>,
    pub proof: Refutation,
}

impl<'a> GroundInstances<'a> {
    pub fn new(matrix: &'a Matrix, accepts_placeholder: bool, seed: u64) -> Self {
        Self {
            matrix,
            accepts_placeholder,
            terms: TermStore::default(),
            solver: LocalSearchSolver::new(seed),
            variables_by_atom: HashMap::default(),
            atoms_by_variable: Vec::new(),
            atom_index: AtomIndex::default(),
            congruence_checker: CongruenceChecker::new(matrix.functors()),
            sources: Vec::new(),
            path_literals: Vec::new(),
            ground_term_cache: vec![TermId::NONE; matrix.terms().table_length()],
            value_cache: Vec::new(),
            epoch: 0,
            ticks: 0,
        }
    }

    pub fn matrix(&self) -> &'a Matrix {
        self.matrix
    }

    pub fn terms(&self) -> &TermStore {
        &self.terms
    }

    pub fn terms_mut(&mut self) -> &mut TermStore {
        &mut self.terms
    }

    pub fn clause_count(&self) -> usize {
        self.sources.len()
    }

    /// Returns the atom of each SAT variable.
    pub fn atoms(&self) -> &[TermId] {
        &self.atoms_by_variable
    }

    pub fn atom_of(&self, literal: Lit) -> TermId {
        self.atoms_by_variable[literal.variable()]
    }

    pub fn source_of(&self, sat_clause_id: u32) -> InstanceSource {
        self.sources[sat_clause_id as usize]
    }

    /// Returns the source literals of the path of `step`, from its goal to the root.
    pub fn path_of(&self, step: &InstanceUse) -> &[LiteralId] {
        &self.path_literals[step.path_start as usize..step.path_end as usize]
    }

    /// Returns true if the current model makes `literal` true.
    pub fn is_true(&self, literal: Lit) -> bool {
        self.solver.is_true(literal)
    }

    /// Returns true if the current model may falsify an instance.
    pub fn is_model_unchecked(&self) -> bool {
        self.solver.has_unchecked_clauses()
    }

    /// Returns the SAT variables of some ground atoms that may match `pattern`.
    pub fn find_atom_candidates(&self, pattern: TermId) -> &[u32] {
        self.atom_index.find_candidates(&self.terms, pattern)
    }

    /// Invalidates the cached values of the tableau's variables, and returns the new epoch. It must
    /// be called whenever the substitution has changed.
    pub fn advance_epoch(&mut self) -> u64 {
        self.epoch += 1;
        self.epoch
    }

    /// Returns the instance of `term` under `substitution`, as a term of [`Self::terms`].
    pub fn ground_term(&mut self, substitution: &Substitution, term: OffsetTerm) -> TermId {
        if term.id.is_variable() {
            return self.ground_variable(substitution, term);
        }
        if term.id.is_ground() && self.ground_term_cache[term.id.table_index()] != TermId::NONE {
            return self.ground_term_cache[term.id.table_index()];
        }
        let (functor, arguments) = self.matrix.terms().decompose(term.id);
        let ground_argument = |&argument| self.ground_term(substitution, term.with_id(argument));
        let arguments: TermList =
            with_stack_growth(|| arguments.iter().map(ground_argument).collect());
        self.ticks += GROUND_TERM_TICKS;
        let instance = self.terms.intern(functor, &arguments);
        if term.id.is_ground() {
            self.ground_term_cache[term.id.table_index()] = instance;
        }
        instance
    }

    fn ground_variable(&mut self, substitution: &Substitution, variable: OffsetTerm) -> TermId {
        let value = substitution.dereference(variable);
        if value.id.is_variable() {
            return PLACEHOLDER;
        }
        let index = variable.variable_index();
        if self.value_cache.len() <= index {
            self.value_cache.resize(
                2 * index + 1,
                CachedValue {
                    term: TermId::NONE,
                    epoch: 0,
                },
            );
        }
        if self.value_cache[index].epoch != self.epoch {
            let term = self.ground_term(substitution, value);
            self.value_cache[index] = CachedValue {
                term,
                epoch: self.epoch,
            };
        }
        self.value_cache[index].term
    }

    /// Adds the instance under `substitution` of the copy of `clause` at `offset`.
    pub fn add_instance(
        &mut self,
        substitution: &Substitution,
        clause: ClauseId,
        offset: u32,
    ) -> InstanceStatus {
        let matrix = self.matrix;
        let mut values = TermList::new();
        for index in 0..matrix[clause].variable_count {
            let variable = OffsetTerm::new(TermId::variable(index), offset);
            values.push(self.ground_variable(substitution, variable));
        }
        self.ticks += INSTANCE_LOOKUP_TICKS;
        let is_ground = values.iter().all(|value| value.is_ground());
        if !is_ground && !self.accepts_placeholder {
            return InstanceStatus {
                is_ground,
                is_new: false,
            };
        }
        let key_functor = FunctorId::new(REWRITE_KEY_FUNCTOR.index() - 1 - clause.index());
        let (bindings, is_new) = self.terms.insert(key_functor, &values);
        if !is_new {
            return InstanceStatus { is_ground, is_new };
        }
        let mut literals = SmallVec::<SignedAtom, 8>::new();
        for literal in matrix.literals_of(&matrix[clause]) {
            let atom = self.ground_term(substitution, OffsetTerm::new(literal.atom, offset));
            literals.push(SignedAtom {
                atom,
                is_positive: literal.key.is_positive(),
            });
        }
        let is_new = self.add_clause(
            &literals,
            InstanceSource::Clause {
                clause,
                bindings,
                first_use: None,
            },
        );
        InstanceStatus { is_ground, is_new }
    }

    /// Records the step that generated the instance that has just been added.
    pub fn record_first_use(
        &mut self,
        contrapositive: ContrapositiveId,
        query: Query,
        path: impl Iterator<Item = LiteralId>,
    ) {
        let path_start = self.path_literals.len() as u32;
        self.path_literals.extend(path);
        let path_end = self.path_literals.len() as u32;
        let Some(InstanceSource::Clause { first_use, .. }) = self.sources.last_mut() else {
            unreachable!("the last clause is an instance")
        };
        *first_use = Some(InstanceUse {
            contrapositive,
            query,
            path_start,
            path_end,
        });
    }

    /// Adds the lemma that the literal with `original_atom` and the sign `is_positive`, together
    /// with `equation`, implies the literal with `rewritten_atom`. Returns true if it is ground.
    pub fn add_rewrite_lemma(
        &mut self,
        substitution: &Substitution,
        original_atom: OffsetTerm,
        equation: OffsetTerm,
        rewritten_atom: OffsetTerm,
        is_positive: bool,
    ) -> bool {
        let mut atoms = [original_atom, equation, rewritten_atom]
            .map(|atom| self.ground_term(substitution, atom));
        let is_ground = atoms.iter().all(|atom| atom.is_ground());
        if !is_ground && !self.accepts_placeholder {
            return false;
        }
        if !is_positive {
            atoms.reverse();
        }
        let (_, is_new) = self.terms.insert(REWRITE_KEY_FUNCTOR, &atoms);
        if is_new {
            let [premise, equation, conclusion] = atoms;
            let literals = [(premise, false), (equation, false), (conclusion, true)]
                .map(|(atom, is_positive)| SignedAtom { atom, is_positive });
            self.add_clause(&literals, InstanceSource::Equality);
        }
        is_ground
    }

    /// Adds `literals` to the solver, unless they are a tautology. Returns true if it adds them.
    fn add_clause(&mut self, literals: &[SignedAtom], source: InstanceSource) -> bool {
        let mut clause = SmallVec::<Lit, 8>::new();
        for &literal in literals {
            match self.encode_literal(literal) {
                EncodedLiteral::Constant(true) => return false,
                EncodedLiteral::Constant(false) => {}
                EncodedLiteral::Propositional(literal) => {
                    if clause.contains(&!literal) {
                        return false;
                    }
                    if !clause.contains(&literal) {
                        clause.push(literal);
                    }
                }
            }
        }
        self.ticks += ADD_CLAUSE_TICKS;
        self.sources.push(source);
        self.solver.add_clause(&clause);
        true
    }

    /// Returns the value of `literal` in the current model. A new atom gets a SAT variable.
    pub fn evaluate_literal(&mut self, literal: SignedAtom) -> bool {
        match self.encode_literal(literal) {
            EncodedLiteral::Constant(value) => value,
            EncodedLiteral::Propositional(literal) => self.solver.is_true(literal),
        }
    }

    /// Encodes `literal` for the solver. Both orientations of an equation get the same variable.
    fn encode_literal(&mut self, literal: SignedAtom) -> EncodedLiteral {
        let atom = match self.terms.as_equation(literal.atom) {
            Some([_, left, right]) if left == right => {
                return EncodedLiteral::Constant(literal.is_positive);
            }
            Some([ty, left, right]) if left > right => self.terms.intern_equation(ty, right, left),
            _ => literal.atom,
        };
        let variable = *self.variables_by_atom.entry(atom).or_insert_with(|| {
            let variable = self.solver.new_variable();
            debug_assert_eq!(variable as usize, self.atoms_by_variable.len());
            self.atoms_by_variable.push(atom);
            if atom.is_ground() {
                self.atom_index
                    .insert(&self.terms, atom, variable, &mut self.ticks);
            }
            variable
        });
        self.ticks += ATOM_LOOKUP_TICKS;
        EncodedLiteral::Propositional(Lit::new(variable, literal.is_positive))
    }

    /// Iterates over the ground atoms that are relevant in the current model, oldest first.
    pub fn iter_model(&self) -> impl Iterator<Item = AssignedAtom> {
        let atoms = self.atoms_by_variable.iter().zip(0..);
        atoms
            .filter(|&(atom, variable)| atom.is_ground() && self.solver.is_relevant(variable))
            .map(|(&atom, variable)| AssignedAtom {
                atom,
                true_literal: Lit::new(variable, self.is_true(Lit::new(variable, true))),
            })
    }

    /// Adds clauses that are valid in the theory of equality and false in the current model.
    /// Returns the ticks of the congruence closure, which [`Self::take_ticks`] includes too.
    pub fn add_congruence_lemmas(&mut self) -> u64 {
        let model: Vec<AssignedAtom> = self.iter_model().collect();
        let checker = &mut self.congruence_checker;
        let start_ticks = checker.ticks();
        let clauses = checker.find_conflict_clauses(&self.terms, &model);
        let ticks = self.atoms_by_variable.len() as u64 + checker.ticks() - start_ticks;
        for clause in clauses {
            self.sources.push(InstanceSource::Equality);
            self.solver.add_clause(&clause);
        }
        self.ticks += ticks;
        ticks
    }

    /// Runs the CDCL solver if it is due at `current_ticks`. Returns true on a refutation.
    pub fn try_refute(&mut self, current_ticks: u64) -> bool {
        self.solver.try_refute(current_ticks)
    }

    /// Runs the CDCL solver to the end, and returns whether the instances are satisfiable.
    pub fn solve_without_limit(&mut self) -> bool {
        loop {
            if let Some(is_satisfiable) = self.solver.solve() {
                return is_satisfiable;
            }
        }
    }

    /// Returns the work done since the last call.
    pub fn take_ticks(&mut self) -> u64 {
        std::mem::take(&mut self.ticks) + std::mem::take(&mut self.solver.ticks)
    }

    /// Returns the proof. The instances must have been found unsatisfiable.
    pub fn into_refutation(self) -> Box<GroundRefutation<'a>> {
        Box::new(GroundRefutation {
            proof: self.solver.extract_refutation(),
            instances: self,
        })
    }
}
