//! The hash-consing table of terms and types, and the queries that do not create terms.

use super::functor::{Functor, FunctorId, TermFlags};
use super::term_id::{TermId, TermList};
use crate::engines::common::first_order_encoding::FunctorKind;
use crate::engines::saturation::relocation::{Liveness, Relocation};
use crate::engines::saturation::table_hash::{combine_hash, truncate_hash};
use crate::logic::{TypeConstructor, widen_hash};
use hashbrown::HashTable;

/// The maximum size of a type argument. Types do not count towards the size of a term, so a term
/// with a larger type gets the size `u16::MAX`.
const MAX_TYPE_SIZE: u16 = 500;
/// The number of arguments that fit in a node.
const INLINE_ARITY: usize = 3;

const LOOKUP_COST: u64 = 8;
const INSERTION_COST: u64 = 30;

/// A term other than a variable, in half a cache line. The counts exclude types, and saturate.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct TermNode {
    pub functor: FunctorId,
    pub weight: u32,
    pub size: u16,
    pub variable_count: u16,
    pub goal_symbol_count: u8,
    pub flags: TermFlags,
    arity: u16,
    /// The arguments. If they do not fit, the first element is their index in `spilled_arguments`.
    inline_arguments: [TermId; INLINE_ARITY],
    /// The demodulator index's cached result for this term.
    pub rewrite_cache: u32,
}

impl TermNode {
    /// Returns the arguments if they are stored in the node.
    #[inline]
    pub(super) fn inline_arguments_mut(&mut self) -> Option<&mut [TermId]> {
        self.inline_arguments.get_mut(..usize::from(self.arity))
    }

    /// Stores `arguments` in the node, or appends them to `spilled_arguments` if they do not fit.
    #[inline]
    fn set_arguments(&mut self, arguments: &[TermId], spilled_arguments: &mut Vec<TermId>) {
        if arguments.len() <= INLINE_ARITY {
            for (slot, &argument) in self.inline_arguments.iter_mut().zip(arguments) {
                *slot = argument;
            }
        } else {
            self.inline_arguments[0] = TermId::from_index(spilled_arguments.len());
            spilled_arguments.extend(arguments);
        }
    }
}

pub struct TermTable {
    functors: Vec<Functor>,
    nodes: Vec<TermNode>,
    spilled_arguments: Vec<TermId>,
    /// Each term with its hash, so that growing the table reads no node.
    intern_table: HashTable<(TermId, u32)>,
    max_clause_size: u16,
    cost: u64,
}

impl TermTable {
    pub(super) fn new(max_clause_size: u16) -> Self {
        Self {
            functors: Vec::new(),
            nodes: Vec::new(),
            spilled_arguments: Vec::new(),
            intern_table: HashTable::new(),
            max_clause_size,
            cost: 0,
        }
    }

    /// Returns the size above which no clause is kept. It also bounds the depth of every recursion
    /// over terms.
    #[inline]
    pub fn max_clause_size(&self) -> u16 {
        self.max_clause_size
    }

    /// Returns the cost charged so far, in units of about two nanoseconds.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Adds `cost` to the deterministic count of the search's work.
    #[inline]
    pub fn charge(&mut self, cost: u64) {
        self.cost += cost;
    }

    pub fn term_count(&self) -> usize {
        self.nodes.len()
    }

    /// Returns all functors, in the order of their creation.
    #[inline]
    pub fn functors(&self) -> &[Functor] {
        &self.functors
    }

    /// Adds `functor`, and makes its rank unique by appending its id.
    pub(super) fn add_functor(&mut self, mut functor: Functor) -> FunctorId {
        let id = FunctorId::from_index(self.functors.len());
        functor.rank = functor.rank << 32 | u64::from(id.to_bits());
        self.functors.push(functor);
        id
    }

    /// Returns the node of `term`, which must not be a variable.
    #[inline]
    pub fn node(&self, term: TermId) -> &TermNode {
        &self.nodes[term.to_bits() as usize]
    }

    #[inline]
    pub fn set_rewrite_cache(&mut self, term: TermId, value: u32) {
        self.nodes[term.to_bits() as usize].rewrite_cache = value;
    }

    /// Returns the head functor of `term`, which must not be a variable.
    #[inline]
    pub fn functor(&self, term: TermId) -> &Functor {
        &self.functors[self.node(term).functor.index()]
    }

    /// Returns the id of the head functor of `term`, or `None` for a variable.
    #[inline]
    pub fn head(&self, term: TermId) -> Option<FunctorId> {
        (!term.is_variable()).then(|| self.node(term).functor)
    }

    /// Returns the type arguments of `term` followed by its term arguments.
    #[inline]
    pub fn arguments(&self, term: TermId) -> &[TermId] {
        let node = self.node(term);
        let arity = usize::from(node.arity);
        node.inline_arguments.get(..arity).unwrap_or_else(|| {
            let start = node.inline_arguments[0].to_bits() as usize;
            &self.spilled_arguments[start..start + arity]
        })
    }

    pub fn type_arguments(&self, term: TermId) -> &[TermId] {
        &self.arguments(term)[..usize::from(self.functor(term).type_arity)]
    }

    #[inline]
    pub fn term_arguments(&self, term: TermId) -> &[TermId] {
        &self.arguments(term)[usize::from(self.functor(term).type_arity)..]
    }

    #[inline]
    pub fn size(&self, term: TermId) -> u16 {
        if term.is_variable() {
            1
        } else {
            self.node(term).size
        }
    }

    /// Returns the weight of `term` in the Knuth-Bendix ordering.
    #[inline]
    pub fn weight(&self, term: TermId) -> u32 {
        if term.is_variable() {
            1
        } else {
            self.node(term).weight
        }
    }

    /// Returns the number of variable occurrences in `term`, outside types.
    #[inline]
    pub fn variable_count(&self, term: TermId) -> u16 {
        if term.is_variable() {
            1
        } else {
            self.node(term).variable_count
        }
    }

    /// Returns the number of occurrences in `term` of the conjecture's symbols.
    #[inline]
    pub fn goal_symbol_count(&self, term: TermId) -> u8 {
        if term.is_variable() {
            0
        } else {
            self.node(term).goal_symbol_count
        }
    }

    /// Returns true if `term` has any of `flags`. A variable has none.
    #[inline]
    pub fn has_flag(&self, term: TermId, flags: TermFlags) -> bool {
        !term.is_variable() && self.node(term).flags.intersects(flags)
    }

    /// Returns true if `term` is an applied variable.
    #[inline]
    pub fn is_flex(&self, term: TermId) -> bool {
        self.has_flag(term, TermFlags::FLEX)
    }

    /// Returns true if `term` is a λ-term or an applied variable.
    #[inline]
    pub fn is_higher_order(&self, term: TermId) -> bool {
        self.has_flag(term, TermFlags::HIGHER_ORDER)
    }

    #[inline]
    pub fn is_ground(&self, term: TermId) -> bool {
        !term.is_variable() && !self.node(term).flags.contains(TermFlags::NON_GROUND)
    }

    pub fn is_function_type(&self, ty: TermId) -> bool {
        !ty.is_variable() && self.functor(ty).kind == FunctorKind::Type(TypeConstructor::ARROW)
    }

    pub fn compute_depth(&self, term: TermId) -> u16 {
        if term.is_variable() {
            return 1;
        }
        let depths = self
            .term_arguments(term)
            .iter()
            .map(|&argument| self.compute_depth(argument));
        1 + depths.max().unwrap_or(0)
    }

    /// Calls `visit` on each variable occurrence in `term`, including those in types.
    pub fn for_each_variable(&self, term: TermId, visit: &mut impl FnMut(TermId)) {
        if term.is_variable() {
            visit(term);
        } else if !self.is_ground(term) {
            for &argument in self.arguments(term) {
                self.for_each_variable(argument, visit);
            }
        }
    }

    pub fn contains_variable(&self, term: TermId, variable: TermId) -> bool {
        let mut is_found = false;
        self.for_each_variable(term, &mut |other| is_found |= other == variable);
        is_found
    }

    /// Calls `visit` on each non-variable subterm of `term` in preorder, and skips the arguments
    /// of a subterm for which it returns false.
    pub fn walk_subterms(&self, term: TermId, visit: &mut impl FnMut(TermId) -> bool) {
        if !term.is_variable() && visit(term) {
            for &argument in self.term_arguments(term) {
                self.walk_subterms(argument, visit);
            }
        }
    }

    /// Calls `visit` on each occurrence of a non-variable subterm of `term`, in preorder.
    #[inline]
    pub fn for_each_subterm(&self, term: TermId, mut visit: impl FnMut(TermId)) {
        self.walk_subterms(term, &mut |subterm| {
            visit(subterm);
            true
        });
    }

    /// Returns the id of `functor` applied to `arguments`, which must be in βη-normal form.
    pub fn intern(&mut self, functor: FunctorId, arguments: &[TermId]) -> TermId {
        let hash = hash_application(functor, arguments);
        let is_equal = |&(term, other_hash): &(TermId, u32)| {
            other_hash == hash
                && self.node(term).functor == functor
                && self.arguments(term).iter().eq(arguments)
        };
        if let Some(&(term, _)) = self.intern_table.find(widen_hash(hash), is_equal) {
            self.cost += LOOKUP_COST;
            return term;
        }
        let term = TermId::from_index(self.nodes.len());
        let node = self.build_node(functor, arguments);
        self.nodes.push(node);
        self.insert_hash(term, hash);
        self.cost += INSERTION_COST;
        term
    }

    /// Frees the terms that are not subterms of those in `live`, and clears every rewrite cache.
    pub(super) fn collect_garbage(&mut self, mut live: Liveness<TermId>) -> Relocation<TermId> {
        for functor in &self.functors {
            live.mark(functor.result_type);
        }
        // A term has a greater id than its arguments.
        for term in (0..self.nodes.len()).rev().map(TermId::from_index) {
            if live.is_live(term) {
                for &argument in self.arguments(term) {
                    live.mark(argument);
                }
            }
        }
        let relocation = live.into_relocation();
        for functor in &mut self.functors {
            relocation.update(&mut functor.result_type);
        }
        relocation.compact(&mut self.nodes);
        let mut spilled_arguments = Vec::new();
        self.intern_table.clear();
        for term in (0..self.nodes.len()).map(TermId::from_index) {
            crate::limits::count_step();
            let mut arguments = TermList::from(self.arguments(term));
            for argument in &mut arguments {
                relocation.update(argument);
            }
            let node = &mut self.nodes[term.index()];
            node.set_arguments(&arguments, &mut spilled_arguments);
            node.rewrite_cache = 0;
            let hash = hash_application(node.functor, &arguments);
            self.insert_hash(term, hash);
        }
        self.spilled_arguments = spilled_arguments;
        relocation
    }

    #[inline]
    fn insert_hash(&mut self, term: TermId, hash: u32) {
        self.intern_table
            .insert_unique(widen_hash(hash), (term, hash), |&(_, hash)| {
                widen_hash(hash)
            });
    }

    fn build_node(&mut self, functor_id: FunctorId, arguments: &[TermId]) -> TermNode {
        let functor = &self.functors[functor_id.index()];
        let mut node = TermNode {
            functor: functor_id,
            weight: functor.weight,
            size: functor.size,
            variable_count: 0,
            goal_symbol_count: u8::from(functor.is_in_goal),
            flags: functor.flags,
            arity: arguments.len() as u16,
            inline_arguments: [TermId::TRUE; INLINE_ARITY],
            rewrite_cache: 0,
        };
        node.set_arguments(arguments, &mut self.spilled_arguments);
        let (type_arguments, term_arguments) = arguments.split_at(usize::from(functor.type_arity));
        for &ty in type_arguments {
            if !self.is_ground(ty) {
                node.flags |= TermFlags::NON_GROUND;
            }
            if self.size(ty) > MAX_TYPE_SIZE {
                node.size = u16::MAX;
            }
        }
        for &argument in term_arguments {
            node.size = node.size.saturating_add(self.size(argument));
            node.weight = node.weight.saturating_add(self.weight(argument));
            node.variable_count = node
                .variable_count
                .saturating_add(self.variable_count(argument));
            if argument.is_variable() {
                node.flags |= TermFlags::NON_GROUND;
            } else {
                let child = self.node(argument);
                node.flags |= child.flags & TermFlags::INHERITED;
                node.goal_symbol_count = node
                    .goal_symbol_count
                    .saturating_add(child.goal_symbol_count);
            }
        }
        node
    }
}

#[inline]
fn hash_application(functor: FunctorId, arguments: &[TermId]) -> u32 {
    let mut hash = combine_hash(0, functor.to_bits());
    for argument in arguments {
        hash = combine_hash(hash, argument.to_bits());
    }
    truncate_hash(hash)
}
