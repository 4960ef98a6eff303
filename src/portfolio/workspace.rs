//! The memory that one attempt leaves to the next: the included files as terms, and their index.

use super::axiom_caches::{AxiomCaches, LoadedProblem, StoredAxiomCaches};
use crate::logic::{Problem, TermBank};
use crate::paging::{PageFile, PageWriter};
use crate::premises::truncate_problem;
use crate::tptp::{ReadError, Reader, ResidentProblem, SourceFile, StoredProblem};
use std::io;

/// Of a problem with more axioms, only those nearest to the goal are kept, since indexing them all
/// would take seconds.
const MAX_AXIOMS: usize = 150_000;

/// A problem with its caches. Reading another problem into it takes time only for the statements
/// after the includes that the two have in common.
#[derive(Default)]
pub struct Workspace {
    resident: ResidentProblem,
    caches: AxiomCaches,
    /// The subproblem that is attempted, if the problem has too many axioms.
    truncated: Option<(TermBank, Problem)>,
    /// The number of leading inputs that came from a cached library.
    stored_input_count: usize,
}

impl Workspace {
    /// Opens a stored workspace, of which `problem` has been restricted to a common prefix.
    pub(super) fn open(
        file: &PageFile,
        problem: &StoredProblem,
        caches: &StoredAxiomCaches,
    ) -> Self {
        let resident = ResidentProblem::open(file, problem);
        Self {
            caches: AxiomCaches::open(file, caches, resident.problem()),
            stored_input_count: resident.prefix_input_count(),
            resident,
            truncated: None,
        }
    }

    /// Replaces the problem by that in `file`.
    pub(super) fn read(&mut self, reader: &Reader, file: &SourceFile) -> Result<(), ReadError> {
        self.resident.retain_common_prefix(reader, file);
        self.truncate_caches();
        self.resident.read_remaining(reader, file)?;
        if self.resident.problem().inputs.len() > MAX_AXIOMS {
            self.truncated =
                truncate_problem(self.resident.bank(), self.resident.problem(), MAX_AXIOMS);
        }
        if self.truncated.is_some() {
            self.caches.detach();
        }
        Ok(())
    }

    /// Returns the problem that was read last.
    pub(super) fn load(&mut self) -> LoadedProblem<'_> {
        let Some((bank, problem)) = &self.truncated else {
            return self
                .caches
                .attach(self.resident.bank(), self.resident.problem());
        };
        LoadedProblem {
            is_truncated: true,
            ..self.caches.attach(bank, problem)
        }
    }

    /// Frees what no other problem can share.
    pub(super) fn retain_prefix(&mut self) {
        self.resident.retain_prefix();
        self.truncate_caches();
    }

    pub(super) fn resident(&self) -> &ResidentProblem {
        &self.resident
    }

    pub(super) fn is_truncated(&self) -> bool {
        self.truncated.is_some()
    }

    /// Indexes the axioms of a problem that is not truncated. Returns the number of inputs in its
    /// leading includes that had to be parsed or indexed, because no cached library had them.
    pub(super) fn index_axioms(&mut self) -> usize {
        self.caches
            .index_axioms(self.resident.bank(), self.resident.problem());
        let stored_count = self
            .stored_input_count
            .min(self.caches.stored_axiom_count());
        self.resident
            .prefix_input_count()
            .saturating_sub(stored_count)
    }

    /// Writes the workspace, after [`Self::index_axioms`].
    pub(super) fn write(
        &self,
        writer: &mut PageWriter,
    ) -> io::Result<(StoredProblem, StoredAxiomCaches)> {
        Ok((self.resident.write(writer)?, self.caches.write(writer)?))
    }

    fn truncate_caches(&mut self) {
        let input_count = self.resident.prefix_input_count();
        if self.truncated.take().is_some() || input_count == 0 {
            self.caches.detach();
        } else {
            self.caches.truncate(self.resident.bank(), input_count);
        }
    }
}
