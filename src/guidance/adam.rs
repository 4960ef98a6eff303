//! The Adam optimizer (Kingma and Ba, 2015).

use itertools::izip;
use serde::{Deserialize, Serialize};

const MOMENTUM_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.995;
const EPSILON: f32 = 1e-6;
/// A smaller moment becomes 0, since arithmetic on subnormal numbers is slow.
const MIN_MOMENT: f32 = 1e-30;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Adam {
    gradient_means: Vec<f32>,
    squared_gradient_means: Vec<f32>,
    step_count: i32,
}

impl Adam {
    pub fn new(parameter_count: usize) -> Self {
        Self {
            gradient_means: vec![0.0; parameter_count],
            squared_gradient_means: vec![0.0; parameter_count],
            step_count: 0,
        }
    }

    /// Takes one step on `parameters`, against `gradient`.
    pub fn apply_gradient(&mut self, parameters: &mut [f32], gradient: &[f32], learning_rate: f32) {
        self.step_count = self.step_count.saturating_add(1);
        let mean_correction = 1.0 - MOMENTUM_DECAY.powi(self.step_count);
        let variance_correction = 1.0 - VARIANCE_DECAY.powi(self.step_count);
        for (parameter, derivative, mean, squared_mean) in izip!(
            parameters,
            gradient,
            &mut self.gradient_means,
            &mut self.squared_gradient_means
        ) {
            *mean = flush_to_zero(*mean + (1.0 - MOMENTUM_DECAY) * (derivative - *mean));
            let variance_change = derivative * derivative - *squared_mean;
            *squared_mean = flush_to_zero(*squared_mean + (1.0 - VARIANCE_DECAY) * variance_change);
            let deviation = (*squared_mean / variance_correction).sqrt() + EPSILON;
            *parameter -= learning_rate * *mean / mean_correction / deviation;
        }
    }
}

#[inline]
fn flush_to_zero(moment: f32) -> f32 {
    if moment.abs() < MIN_MOMENT {
        0.0
    } else {
        moment
    }
}
