//! The macro that turns a list of engine modules into the engine registry.

/// Declares the given engine modules, and the items that enumerate them.
///
/// `cargo fmt` does not follow a module declaration in a macro, so `.ci/run` gives each engine's
/// `mod.rs` to rustfmt.
macro_rules! register_engines {
    ($($module:ident,)+) => {
        $(pub mod $module;)+

        /// Every engine. Each takes its time share from the engines that precede it.
        pub static ENGINES: &[&Engine] = &[$(&$module::ENGINE,)+];

        /// Returns the engine that `--engine` calls `name`.
        pub fn find_engine(name: &str) -> Option<&'static Engine> {
            ENGINES.iter().copied().find(|engine| engine.name == name)
        }

        /// Deserializes the next value of `map` as a list of modes of `engine`.
        pub fn deserialize_modes<'de, Map: serde::de::MapAccess<'de>>(
            engine: &Engine,
            map: &mut Map,
        ) -> Result<Vec<std::sync::Arc<dyn SearchMode>>, Map::Error> {
            let mut modes: Vec<std::sync::Arc<dyn SearchMode>> = Vec::new();
            $(if *engine == $module::ENGINE {
                for mode in map.next_value::<Vec<$module::Mode>>()? {
                    modes.push(std::sync::Arc::new(mode));
                }
            })+
            Ok(modes)
        }
    };
}
pub(super) use register_engines;
