//! Computes the content hashes of terms and types, from their structure and their symbols' hashes.

use super::content_hash::ContentHash;
use super::term::{Term, TermView};
use super::term_bank::TermBank;
use super::types::{Type, TypeView};
use crate::limits::with_stack_growth;
use ahash::HashMap;

const TYPE_VARIABLE_TAG: ContentHash = ContentHash(1);
const VARIABLE_TAG: ContentHash = ContentHash(2);
const BOUND_TAG: ContentHash = ContentHash(3);
const LAMBDA_TAG: ContentHash = ContentHash(4);
/// Marks an empty cache entry. A term that has this hash is hashed again each time.
const NOT_CACHED: ContentHash = ContentHash(0);

/// Hashes the terms of one bank, and caches the results.
#[derive(Default)]
pub struct ContentHasher {
    /// The hash of each term in memory, by its index among those terms.
    cache: Vec<ContentHash>,
    /// The hashes of the terms in a file, of which an attempt uses few.
    stored_term_cache: HashMap<Term, ContentHash>,
    /// The number of terms in a file when `cache` was last filled.
    stored_term_count: usize,
}

impl ContentHasher {
    pub fn hash_term(&mut self, bank: &TermBank, term: Term) -> ContentHash {
        self.stored_term_count = bank.stored_term_count();
        let Some(index) = term.index().checked_sub(self.stored_term_count) else {
            return self.hash_stored_term(bank, term);
        };
        if self.cache.len() <= index {
            self.cache
                .resize(bank.term_count() - self.stored_term_count, NOT_CACHED);
        }
        if self.cache[index] == NOT_CACHED {
            self.cache[index] = with_stack_growth(|| self.hash_uncached_term(bank, term));
        }
        self.cache[index]
    }

    fn hash_stored_term(&mut self, bank: &TermBank, term: Term) -> ContentHash {
        if let Some(&hash) = self.stored_term_cache.get(&term) {
            return hash;
        }
        let hash = with_stack_growth(|| self.hash_uncached_term(bank, term));
        self.stored_term_cache.insert(term, hash);
        hash
    }

    fn hash_uncached_term(&mut self, bank: &TermBank, term: Term) -> ContentHash {
        match bank.view(term) {
            TermView::Constant(symbol, types) => {
                let mut hash = bank.signature[symbol].content_hash;
                for &ty in types {
                    hash = hash.combine(Self::hash_type(bank, ty));
                }
                hash
            }
            TermView::Variable(number) => VARIABLE_TAG.combine_number(number),
            TermView::Bound(index) => BOUND_TAG.combine_number(index),
            TermView::Applied(head, arguments) => {
                let mut hash = self.hash_term(bank, head);
                for &argument in arguments {
                    hash = hash.combine(self.hash_term(bank, argument));
                }
                hash
            }
            TermView::Lambda(body) => LAMBDA_TAG
                .combine(Self::hash_type(bank, bank.type_of(term)))
                .combine(self.hash_term(bank, body)),
        }
    }

    pub fn hash_type(bank: &TermBank, ty: Type) -> ContentHash {
        match bank.types.view(ty) {
            TypeView::Variable(number) => TYPE_VARIABLE_TAG.combine_number(*number),
            TypeView::Applied(constructor, arguments) => {
                let mut hash = ContentHash::from_text(bank.types.name(*constructor));
                for &argument in arguments {
                    hash = hash.combine(with_stack_growth(|| Self::hash_type(bank, argument)));
                }
                hash
            }
        }
    }

    /// Drops the hashes of the terms that [`TermBank::rollback`] has deleted from `bank`.
    pub fn truncate_cache(&mut self, bank: &TermBank) {
        if self.stored_term_count != bank.stored_term_count() {
            *self = Self::default();
        }
        self.cache
            .truncate(bank.term_count() - bank.stored_term_count());
    }
}
