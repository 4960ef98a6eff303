//! The event counts of a search.

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    /// The clauses taken from the passive set.
    pub selected_count: u64,
    pub generated_count: u64,
    pub generated_literal_count: u64,
    /// The new clauses that entered the passive set after simplification.
    pub enqueued_count: u64,
    pub tautology_count: u64,
    pub forward_subsumed_count: u64,
    /// The duplicate clauses and the AC tautologies.
    pub other_redundant_count: u64,
    /// The clauses discarded for their size.
    pub oversized_count: u64,
    pub backward_subsumed_count: u64,
    pub backward_demodulated_count: u64,
    pub backward_demodulated_literal_count: u64,
    pub forward_subsumption_resolution_count: u64,
    pub superposition_count: u64,
    pub equality_factoring_count: u64,
    pub equality_resolution_count: u64,
}
