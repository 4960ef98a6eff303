//! Writes a term bank to a file, and opens it without reading its terms.
//!
//! Nothing checks that the terms of a file are well-typed or normal. A proof that the kernel accepts
//! for such a bank must therefore be checked again, against a bank that was read from the source.

use super::{Contents, InternCache, Node, NodeKind, Term, TermBank, Type, widen_hash};
use crate::paging::{PageFile, PageWriter, PagedTable, Record, Section};
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};
use std::io;

/// The kinds in the order of their discriminants.
const NODE_KINDS: [NodeKind; 5] = [
    NodeKind::Constant,
    NodeKind::Variable,
    NodeKind::Bound,
    NodeKind::Applied,
    NodeKind::Lambda,
];

/// The locations of the parts of a bank in a file.
#[derive(Deserialize, Serialize)]
pub struct StoredBank {
    types: Section,
    signature: Section,
    nodes: Section,
    arguments: Section,
    type_arguments: Section,
    intern_table: Section,
}

impl TermBank {
    pub fn write(&self, writer: &mut PageWriter) -> io::Result<StoredBank> {
        let entries = (0..self.term_count() as u32)
            .map(|index| (widen_hash(self.hash_term(Term(index))), index));
        Ok(StoredBank {
            types: writer.write_value(&self.types)?,
            signature: writer.write_value(&self.signature)?,
            nodes: writer.write_array(self.nodes.iter())?,
            arguments: writer.write_array(self.arguments.iter())?,
            type_arguments: writer.write_array(self.type_arguments.iter())?,
            intern_table: PagedTable::write(writer, self.term_count(), entries)?,
        })
    }

    pub fn open(file: &PageFile, stored: &StoredBank) -> Self {
        Self {
            types: file.read_value(stored.types),
            signature: file.read_value(stored.signature),
            nodes: file.open_array(stored.nodes).into(),
            arguments: file.open_array(stored.arguments).into(),
            type_arguments: file.open_array(stored.type_arguments).into(),
            intern_table: HashTable::new(),
            stored_intern_table: Some(PagedTable::open(file, stored.intern_table)),
            intern_cache: InternCache::default(),
        }
    }

    /// Returns a value that differs between programs whose stored intern tables are incompatible.
    pub fn compute_hash_fingerprint() -> u32 {
        Self::hash_application(Term::TRUE, &[Term::FALSE])
    }
}

impl Record for Node {
    const WORD_COUNT: usize = 6;
    const PAGE_LENGTH: usize = 32;

    #[inline]
    fn decode(words: &[u32]) -> Self {
        let [
            head,
            ty,
            first_argument_index,
            argument_count,
            loose_bound,
            flags,
        ] = Record::decode(words);
        let [kind, contents, size @ ..] = flags.to_le_bytes();
        Self {
            kind: NODE_KINDS[usize::from(kind)],
            head,
            ty: Type::decode(&[ty]),
            first_argument_index,
            argument_count,
            loose_bound,
            size: u16::from_le_bytes(size),
            contents: Contents::from_bits_retain(contents),
        }
    }

    #[inline]
    fn encode(self, words: &mut Vec<u32>) {
        let [low_size, high_size] = self.size.to_le_bytes();
        words.extend([
            self.head,
            self.ty.to_u32(),
            self.first_argument_index,
            self.argument_count,
            self.loose_bound,
            u32::from_le_bytes([self.kind as u8, self.contents.bits(), low_size, high_size]),
        ]);
    }
}
