//! A resumable run of E on the clauses of an untyped first-order problem.

use super::mode::list_arguments;
use super::process::Process;
use super::replay::Replay;
use crate::engines::{
    Progress, Proof, Search, SearchInput, SearchMode, SearchStatistics, TICKS_PER_SECOND,
};
use crate::kernel::Derivation;
use crate::limits::Limits;
use crate::logic::{Dialect, Incompleteness, TermBank};
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

/// Stopping and continuing a process costs too much for a shorter quantum.
const MIN_QUANTUM: Duration = Duration::from_millis(4);
/// E may use this fraction of the memory limit.
const MEMORY_DIVISOR: usize = 2;

pub struct EproverSearch<'a> {
    mode: &'a dyn SearchMode,
    process: Process,
    replay: Replay<'a>,
    /// The time that E has run, without the quantum that began at `resumed_at`.
    completed_time: Duration,
    resumed_at: Option<Instant>,
}

/// The kernel derivation that was reconstructed from E's proof.
struct ReplayedProof<'a> {
    derivation: Derivation,
    bank: &'a mut TermBank,
}

impl<'a> EproverSearch<'a> {
    /// Starts E. Fails if the problem has types, or if there is no program that can be started.
    pub fn start(
        mode: &'a dyn SearchMode,
        input: SearchInput<'a>,
        heuristic_index: usize,
    ) -> io::Result<Self> {
        let problem = input.problem;
        let program = input.external_prover.and_then(|settings| settings.program);
        let program = program.ok_or(io::ErrorKind::NotFound)?;
        if problem.dialect != Dialect::Fof {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let mut replay = Replay::new(input.bank, problem);
        let clause_text = replay.write_clauses();
        let mut command = Command::new(program);
        command.args(list_arguments(heuristic_index));
        if let Some(bytes) = Limits::current().memory {
            command.arg(format!("--memory-limit={}", (bytes / MEMORY_DIVISOR) >> 20));
        }
        Ok(Self {
            mode,
            process: Process::start(&mut command, clause_text)?,
            replay,
            completed_time: Duration::ZERO,
            resumed_at: None,
        })
    }

    fn measure_run_time(&self) -> Duration {
        let current_quantum = self.resumed_at.map(|resumed_at| resumed_at.elapsed());
        self.completed_time + current_quantum.unwrap_or_default()
    }
}

impl<'a> Search<'a> for EproverSearch<'a> {
    fn mode(&self) -> &'a dyn SearchMode {
        self.mode
    }

    fn run(&mut self, tick_budget: u64) -> Progress<Box<dyn Proof + '_>> {
        let quantum = Duration::from_secs_f64(tick_budget as f64 / TICKS_PER_SECOND);
        self.resumed_at = Some(Instant::now());
        let output = self.process.run(quantum.max(MIN_QUANTUM));
        self.completed_time = self.measure_run_time();
        self.resumed_at = None;
        let Some(output) = output else {
            return Progress::Paused;
        };
        match output
            .ok()
            .and_then(|text| self.replay.reconstruct_derivation(&text))
        {
            Some(derivation) => Progress::Proved(Box::new(ReplayedProof {
                derivation,
                bank: self.replay.bank_mut(),
            })),
            None => Progress::Exhausted(Incompleteness::UNCHECKED_RESULT),
        }
    }

    /// E does not count ticks, so its run time is converted to them.
    fn statistics(&self) -> SearchStatistics {
        let subprocess_time = self.measure_run_time();
        SearchStatistics {
            given_clause_count: 0,
            ticks: (subprocess_time.as_secs_f64() * TICKS_PER_SECOND) as u64,
            inference_count: 0,
            subprocess_time,
        }
    }
}

impl Proof for ReplayedProof<'_> {
    fn build_derivation(&mut self) -> (Derivation, &mut TermBank) {
        (std::mem::take(&mut self.derivation), self.bank)
    }
}
