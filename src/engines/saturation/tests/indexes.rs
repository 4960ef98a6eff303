//! The term indexes against linear scans, and the recognition of AC symbols.

use super::random_terms::{TermGenerator, is_generalization, unify_naively};
use crate::engines::saturation::index::ac_symbols::AcSymbols;
use crate::engines::saturation::index::discrimination_tree::DiscriminationTree;
use crate::engines::saturation::index::fingerprint::{Fingerprint, FingerprintQuery, Retrieval};
use crate::engines::saturation::index::fingerprint_index::FingerprintIndex;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::terms::TermId;
use rand::RngExt;
use std::collections::BTreeSet;

#[test]
fn discrimination_tree_retrieves_exactly_the_generalizations() {
    let mut generator = TermGenerator::new(3);
    let mut tree = DiscriminationTree::default();
    let mut entries = Vec::new();
    let mut retrieved_count = 0;
    for timestamp in 1..=600 {
        let key = generator.generate_term(2);
        tree.insert(&mut generator.terms, &[key], |_, _| timestamp);
        entries.push((timestamp, key));
        if timestamp % 3 == 0 {
            let index = generator.random.random_range(0..entries.len());
            let (removed, removed_key) = entries.remove(index);
            tree.remove(&generator.terms, &[removed_key], |&value| value == removed);
        }
        let query = generator.generate_possible_instance(key);
        let skipped_timestamp = timestamp / 2;
        let mut retrieved = BTreeSet::new();
        tree.find_generalization(
            &mut generator.terms,
            &[query],
            skipped_timestamp,
            |_, &value, _| {
                retrieved.insert(value);
                false
            },
        );
        let mut expected = BTreeSet::new();
        for &(value, key) in &entries {
            let is_skipped = value <= skipped_timestamp && !retrieved.contains(&value);
            if !is_skipped && is_generalization(&generator.terms, key, query) {
                expected.insert(value);
            }
        }
        assert_eq!(retrieved, expected);
        retrieved_count += retrieved.len();
    }
    assert!(
        retrieved_count > 600,
        "only {retrieved_count} values were retrieved"
    );
}

#[test]
fn large_fingerprint_index_retrieves_what_a_scan_accepts() {
    let mut generator = TermGenerator::new(5);
    let mut index = FingerprintIndex::default();
    let mut indexed_terms = BTreeSet::new();
    let generate_term = |generator: &mut TermGenerator| loop {
        let term = generator.generate_term(4);
        if !term.is_variable() && generator.terms.term_arguments(term).len() == 2 {
            break term;
        }
    };
    while indexed_terms.len() < 8000 {
        let term = generate_term(&mut generator);
        index.insert(&mut generator.terms, term, ());
        indexed_terms.insert(term);
    }
    for round in 0..100 {
        let query = generate_term(&mut generator);
        let terms = &mut generator.terms;
        let retrieval = [Retrieval::Unifiable, Retrieval::Instances][round % 2];
        let fingerprint_query = FingerprintQuery::new(Fingerprint::new(terms, query), retrieval);
        let mut expected = indexed_terms.clone();
        expected.retain(|&term| {
            terms.head(term) == terms.head(query)
                && fingerprint_query.accepts(&Fingerprint::new(terms, term))
        });
        let mut retrieved = BTreeSet::new();
        index.for_each_candidate(terms, query, retrieval, |_, term, values| {
            assert!(retrieved.insert(term));
            if retrieved.len() % 50 == 1 {
                values.clear();
                indexed_terms.remove(&term);
            }
        });
        assert_eq!(retrieved, expected);
    }
}

#[test]
fn fingerprint_index_has_no_false_negatives_and_few_false_positives() {
    let mut generator = TermGenerator::new(4);
    let mut index = FingerprintIndex::default();
    let mut indexed_terms = Vec::new();
    let mut retrieved_count = 0;
    let mut related_count = 0;
    for round in 0..300 {
        let term = generator.generate_term(3);
        let query = generator.generate_term(3);
        let terms = &mut generator.terms;
        index.insert(terms, term, ());
        indexed_terms.push(term);
        let retrieval = [Retrieval::Unifiable, Retrieval::Instances][round % 2];
        let term_to_delete = indexed_terms[round / 2 % indexed_terms.len()];
        let mut retrieved = Vec::new();
        index.for_each_candidate(terms, query, retrieval, |_, term, values| {
            retrieved.push(term);
            if term == term_to_delete {
                values.clear();
            }
        });
        for &term in &BTreeSet::from_iter(indexed_terms.iter().copied()) {
            let is_related = match retrieval {
                Retrieval::Unifiable => unify_naively(terms, query, term).is_some(),
                Retrieval::Instances => is_generalization(terms, query, term),
            };
            if is_related {
                assert!(
                    retrieved.contains(&term),
                    "{retrieval:?} of {query:?} missed {term:?}"
                );
                related_count += 1;
            }
        }
        if retrieved.contains(&term_to_delete) {
            indexed_terms.retain(|&term| term != term_to_delete);
        }
        retrieved_count += retrieved.len();
    }
    assert!(
        related_count > 300,
        "only {related_count} terms were related"
    );
    assert!(
        retrieved_count < 2 * related_count,
        "{retrieved_count} terms were retrieved for {related_count} related ones"
    );
}

#[test]
fn ac_tautology_needs_both_axioms_and_equal_multisets() {
    let mut generator = TermGenerator::new(6);
    let plus = generator.binary_functor();
    let terms = &mut generator.terms;
    let [x, y, z, w] = [0, 1, 2, 3].map(TermId::variable);
    let mut build_sum = |summands: &[TermId]| {
        summands
            .iter()
            .copied()
            .reduce(|sum, next| terms.intern(plus, &[sum, next]))
            .unwrap()
    };
    let commutativity = [build_sum(&[x, y]), build_sum(&[y, x])];
    let y_plus_z = build_sum(&[y, z]);
    let associativity = [build_sum(&[x, y, z]), build_sum(&[x, y_plus_z])];
    let mut build_equation = |summands: [TermId; 4]| {
        Literal::new(
            [build_sum(&[x, y, z, w]), build_sum(&summands)],
            TermId::BOOL_TYPE,
            true,
        )
    };
    let permutation = build_equation([w, z, x, y]);
    let non_permutation = build_equation([w, z, x, x]);

    let mut ac_symbols = AcSymbols::default();
    ac_symbols.record_equation(terms, commutativity);
    assert!(!ac_symbols.is_ac_tautology(terms, &permutation));
    ac_symbols.record_equation(terms, associativity);
    assert!(ac_symbols.is_ac_tautology(terms, &permutation));
    assert!(!ac_symbols.is_ac_tautology(terms, &non_permutation));
}
