//! The worker threads of a tuner, and the progress events that they emit.

use super::error::TuningError;
use parking_lot::Mutex;

/// A progress event for the caller of a tuner.
pub enum TuningEvent<'a> {
    BatchStarted { title: &'a str, item_count: usize },
    ItemFinished,
    Message(&'a str),
}

pub type Observer = Box<dyn Fn(TuningEvent) + Send + Sync>;

/// Runs batches of independent items in parallel, and reports progress to an observer.
pub struct WorkerPool {
    thread_count: usize,
    observer: Observer,
}

impl WorkerPool {
    pub fn new(thread_count: usize, observer: Observer) -> Self {
        Self {
            thread_count,
            observer,
        }
    }

    pub fn emit_event(&self, event: TuningEvent) {
        (self.observer)(event);
    }

    pub fn emit_message(&self, message: &str) {
        self.emit_event(TuningEvent::Message(message));
    }

    /// Applies `operation` to all `items`, and returns the results in the order of `items`.
    pub fn map_in_parallel<Item: Sync, Output: Send>(
        &self,
        title: &str,
        items: &[Item],
        operation: impl Fn(&Item) -> Result<Output, TuningError> + Sync,
    ) -> Result<Vec<Output>, TuningError> {
        let item_count = items.len();
        self.emit_event(TuningEvent::BatchStarted { title, item_count });
        let queue = Mutex::new(items.iter().enumerate());
        let outputs = Mutex::new(Vec::with_capacity(item_count));
        let run_worker = || -> Result<(), TuningError> {
            loop {
                let Some((item_index, item)) = queue.lock().next() else {
                    return Ok(());
                };
                let output = operation(item)?;
                outputs.lock().push((item_index, output));
                self.emit_event(TuningEvent::ItemFinished);
            }
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.thread_count)
                .map(|_| scope.spawn(run_worker))
                .collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().expect("attempts catch their own panics"))
        })?;
        let mut outputs = outputs.into_inner();
        outputs.sort_unstable_by_key(|&(item_index, _)| item_index);
        Ok(outputs.into_iter().map(|(_, output)| output).collect())
    }
}
