//! The cancellation of requests.
//!
//! The reading thread only requests a cancellation. The executing thread confirms it if the request
//! has then ended without effect. A `cancel` is answered after its target, so its answer reports
//! what happened, even if the target was about to commit.

use serde_json::Value;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

/// The cancellation state of one request.
#[derive(Default)]
pub struct CancellationToken {
    is_requested: Arc<AtomicBool>,
    is_confirmed: AtomicBool,
}

impl CancellationToken {
    /// Returns the flag that a running request polls.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.is_requested)
    }

    pub fn is_requested(&self) -> bool {
        self.is_requested.load(Ordering::Relaxed)
    }

    /// Records that the request ended without effect because it was cancelled.
    pub fn confirm(&self) {
        self.is_confirmed.store(true, Ordering::Relaxed);
    }

    pub fn is_confirmed(&self) -> bool {
        self.is_confirmed.load(Ordering::Relaxed)
    }
}

/// The tokens of the requests that have not been answered, with their ids.
#[derive(Default)]
pub struct CancellationRegistry {
    tokens: Vec<(Value, Weak<CancellationToken>)>,
}

impl CancellationRegistry {
    /// Makes `token` cancellable under `id` until it is dropped.
    pub fn register(&mut self, id: Value, token: &Arc<CancellationToken>) {
        // Removing dropped tokens only before a reallocation takes amortized constant time.
        if self.tokens.len() == self.tokens.capacity() {
            self.tokens.retain(|(_, token)| token.strong_count() > 0);
            self.tokens.reserve(self.tokens.len());
        }
        self.tokens.push((id, Arc::downgrade(token)));
    }

    /// Requests the cancellation of each unanswered request with `id`, and returns their tokens.
    pub fn request_cancellation(&self, id: &Value) -> Vec<Arc<CancellationToken>> {
        let mut targets = Vec::new();
        for (request_id, token) in &self.tokens {
            if request_id == id
                && let Some(token) = token.upgrade()
            {
                token.is_requested.store(true, Ordering::Relaxed);
                targets.push(token);
            }
        }
        targets
    }
}
