//! The proof search engines, the interface that they implement, and the code that they share.
//!
//! To add an engine, create a directory whose module exports a `Mode` type that implements
//! [`SearchMode`] and a `static ENGINE: Engine`, and name the module in `register_engines!`.

pub mod common;
mod interface;
mod registry;

pub use interface::{
    Engine, ExportedUnits, ExternalProverSettings, Progress, Proof, Search, SearchInput,
    SearchMode, SearchStatistics, TICKS_PER_SECOND, TimeShareTable,
};
pub use saturation::measure_search_features;

registry::register_engines! {
    connection,
    tableau,
    saturation,
    eprover,
}
