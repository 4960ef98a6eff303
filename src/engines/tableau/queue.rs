//! The bounded priority queue of one round's commands. A lower priority value runs first.
//!
//! A command that does not fit is discarded. A later round generates it again if it still applies.

use super::ids::{PatternId, StatementId};
use super::network::{InstanceAttributes, StartId};
use super::variables::Substitution;
use crate::engines::common::egraph::NodeId;
use crate::logic::Term;
use std::collections::BTreeMap;

/// Priorities are compared as fixed-point numbers with this denominator.
const PRIORITY_SCALE: f32 = 4096.0;

#[derive(Clone, Debug)]
pub enum Command {
    ProcessStatement(StatementId),
    Instantiate(Instance),
    /// Splits on `left = right`, where the two functions are corresponding arguments of `anchor`
    /// and of another node. This is what remains of mating, confrontation and decomposition.
    SplitOnEquation {
        left: Term,
        right: Term,
        anchor: NodeId,
    },
    /// Adds the axiom for the choice or description term at this node.
    ApplyChoice(NodeId),
}

/// An instance of a pattern clause.
#[derive(Clone, Debug)]
pub struct Instance {
    pub pattern: PatternId,
    /// The index of the trigger that was matched first, or `None` if a guess came first.
    pub first_trigger_index: Option<u8>,
    pub substitution: Substitution,
    /// The most recently added of the nodes that were matched or guessed.
    pub anchor: NodeId,
    pub attributes: InstanceAttributes,
    /// The part of the command's delay that comes from the command network.
    pub network_shift: f32,
}

impl Instance {
    pub fn start(&self) -> StartId {
        StartId {
            pattern: self.pattern,
            trigger_index: self.first_trigger_index,
        }
    }
}

/// An instance that has been added to the tableau, with the priority of its command.
pub struct ExecutedInstance {
    pub instance: Instance,
    pub priority: f32,
}

/// The two components of a command's priority.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// The maximum generation of the terms that the command uses.
    pub generation: f32,
    pub delay: f32,
}

impl Cost {
    #[inline]
    pub fn add_delay(self, delay: f32) -> Self {
        Self {
            delay: self.delay + delay,
            ..self
        }
    }

    /// Returns the cost of a command that also uses a term of this `generation`.
    #[inline]
    pub fn raise_generation(self, generation: f32) -> Self {
        Self {
            generation: self.generation.max(generation),
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct QueueKey {
    scaled_priority: i32,
    sequence_number: u32,
}

pub struct CommandQueue {
    commands: BTreeMap<QueueKey, (Command, Cost)>,
    push_count: u32,
    capacity: usize,
    generation_weight: f32,
    threshold: f32,
    initial_threshold: f32,
}

impl CommandQueue {
    pub fn new(capacity: usize, threshold: f32, generation_weight: f32) -> Self {
        Self {
            commands: BTreeMap::new(),
            push_count: 0,
            capacity,
            generation_weight,
            threshold,
            initial_threshold: threshold,
        }
    }

    /// Returns the greatest priority that the queue accepts. It falls once the queue is full.
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    #[inline]
    pub fn compute_priority(&self, cost: Cost) -> f32 {
        self.generation_weight * cost.generation + cost.delay
    }

    #[inline]
    pub fn is_within_threshold(&self, cost: Cost) -> bool {
        self.compute_priority(cost) <= self.threshold
    }

    pub fn is_within_initial_threshold(&self, cost: Cost) -> bool {
        self.compute_priority(cost) <= self.initial_threshold
    }

    /// Inserts `command` if it is within the threshold. A full queue then evicts its last command.
    pub fn push(&mut self, command: Command, cost: Cost) {
        if !self.is_within_threshold(cost) {
            return;
        }
        self.push_count += 1;
        let key = QueueKey {
            scaled_priority: (self.compute_priority(cost) * PRIORITY_SCALE) as i32,
            sequence_number: self.push_count,
        };
        self.commands.insert(key, (command, cost));
        if self.commands.len() > self.capacity
            && let Some((evicted, _)) = self.commands.pop_last()
        {
            self.threshold = (evicted.scaled_priority - 1) as f32 / PRIORITY_SCALE;
        }
    }

    pub fn pop(&mut self) -> Option<(Command, Cost)> {
        self.commands.pop_first().map(|(_, entry)| entry)
    }
}
