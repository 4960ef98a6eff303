//! Writes a resident problem to a file, and opens the part of it that another problem shares.

use super::{LeadingInclude, ResidentProblem, count_inputs, find_unchanged_prefix};
use crate::logic::{ContentHash, Input, Problem, Role, StoredBank, Term, TermBank};
use crate::paging::{PageFile, PageWriter, Record, Section};
use crate::tptp::problem_builder::SourceFile;
use crate::tptp::reader::Reader;
use ahash::HashMap;
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::Arc;

/// The roles in the order of their discriminants.
const ROLES: [Role; 3] = [Role::Axiom, Role::NegatedConjecture, Role::Conjecture];

/// The leading includes of a problem, and the locations of their content in a file.
#[derive(Deserialize, Serialize)]
pub struct StoredProblem {
    leading_includes: Vec<LeadingInclude>,
    bank: StoredBank,
    inputs: Section,
    /// The names of the inputs, concatenated.
    names: Section,
}

#[derive(Clone, Copy)]
struct StoredInput {
    formula: Term,
    role: Role,
    /// The index of its file among the records of all leading includes.
    record_index: u32,
    name_length: u32,
}

impl ResidentProblem {
    /// Returns a hash of the texts of the leading includes.
    pub fn hash_prefix(&self) -> ContentHash {
        let includes = self.leading_includes.iter();
        includes
            .flat_map(|include| &include.records)
            .map(|record| record.digest().to_content_hash())
            .fold(ContentHash::default(), ContentHash::combine)
    }

    pub fn write(&self, writer: &mut PageWriter) -> io::Result<StoredProblem> {
        let mut stored_inputs = Vec::new();
        let mut names = String::new();
        let mut record_indices = HashMap::default();
        let mut next_record_indices = 0..;
        for include in &self.leading_includes {
            for (record, record_index) in include.records.iter().zip(&mut next_record_indices) {
                record_indices.insert(record.path().to_string_lossy(), record_index);
            }
            for input in &self.problem.inputs[stored_inputs.len()..include.input_count] {
                names.push_str(&input.name);
                stored_inputs.push(StoredInput {
                    formula: input.formula,
                    role: input.role,
                    record_index: record_indices[&*input.file],
                    name_length: input.name.len() as u32,
                });
            }
        }
        Ok(StoredProblem {
            leading_includes: self.leading_includes.clone(),
            bank: self.bank.write(writer)?,
            inputs: writer.write_array(stored_inputs)?,
            names: writer.write_value(&names)?,
        })
    }

    /// Opens the leading includes of `stored`, after [`StoredProblem::retain_common_prefix`].
    pub fn open(file: &PageFile, stored: &StoredProblem) -> Self {
        let paths: Vec<Arc<str>> = stored
            .leading_includes
            .iter()
            .flat_map(LeadingInclude::iter_paths)
            .map(|path| path.to_string_lossy().into())
            .collect();
        let names: String = file.read_value(stored.names);
        let mut remaining_names = names.as_str();
        let records = file.open_array::<StoredInput>(stored.inputs);
        // The spare capacity is for the inputs that follow.
        let mut inputs = Vec::with_capacity(2 * records.len());
        records.visit_range(0..stored.input_count(), |input| {
            let (name, later_names) = remaining_names.split_at(input.name_length as usize);
            remaining_names = later_names;
            let path = Arc::clone(&paths[input.record_index as usize]);
            inputs.push(Input::new(name.into(), path, input.role, input.formula));
        });
        let bank = TermBank::open(file, &stored.bank);
        let mut resident = Self {
            problem: Problem {
                inputs,
                ..Problem::empty(&bank)
            },
            bank,
            leading_includes: stored.leading_includes.clone(),
        };
        resident.retain_prefix();
        resident
    }
}

impl StoredProblem {
    pub fn input_count(&self) -> usize {
        count_inputs(&self.leading_includes)
    }

    /// Keeps the leading includes whose texts `file` also starts by including, at any paths.
    pub fn retain_common_prefix(&mut self, reader: &Reader, file: &SourceFile) {
        self.leading_includes = find_unchanged_prefix(&self.leading_includes, reader, file);
    }
}

impl Record for StoredInput {
    const WORD_COUNT: usize = 4;

    #[inline]
    fn decode(words: &[u32]) -> Self {
        let [formula, role, record_index, name_length] = Record::decode(words);
        Self {
            formula: Term::decode(&[formula]),
            role: ROLES[role as usize],
            record_index,
            name_length,
        }
    }

    fn encode(self, words: &mut Vec<u32>) {
        self.formula.encode(words);
        words.extend([self.role as u32, self.record_index, self.name_length]);
    }
}
