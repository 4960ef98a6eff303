//! Macros that declare each option of a mode once, for the TOML reader, the help and the tuners.

use crate::premises::Selector;
use serde::de::DeserializeOwned;
use serde::de::value::StrDeserializer;

/// The description of one option.
#[derive(Clone, Debug)]
pub struct OptionSpec {
    /// The key of the option in a strategy file.
    pub name: &'static str,
    /// The default value, in TOML syntax.
    pub default: String,
    /// The source text of the range of valid values, or empty if the option has no range.
    pub range: &'static str,
    pub description: &'static str,
    /// The minimum and the maximum of `range`.
    pub bounds: Option<(f64, f64)>,
    /// The valid values of an enumerated option.
    pub choices: &'static [&'static str],
    pub tuning_group: TuningGroup,
}

/// Determines which tuner may change an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TuningGroup {
    /// `tune modes` changes the option.
    Search,
    /// `tune weights` changes the option, which has an effect only with a store.
    Guidance,
    /// Both tuners change the option, which balances learned scores against the rest of a search.
    Both,
    /// No tuner changes the option.
    Fixed,
}

/// The options of one kind of table in a strategy file.
#[derive(Clone, Debug)]
pub struct OptionTable {
    /// The key of the array that holds tables of this kind.
    pub key: &'static str,
    /// The heading that `prentice flags` prints.
    pub heading: &'static str,
    pub options: Vec<OptionSpec>,
    pub defaults: toml::Table,
}

/// The options that the modes of all engines have.
#[derive(Clone, Copy)]
pub struct CommonOptions<'a> {
    pub name: &'a str,
    pub share: f32,
    pub selector: Selector,
    pub premises: &'a [u32],
    pub retrieval_ticks: u64,
    pub retrieval_growth: f32,
    pub lemma_count: u32,
}

impl CommonOptions<'_> {
    /// Returns the axiom count of each slice that the mode runs on. `None` stands for all axioms.
    pub fn list_slice_sizes(self) -> Vec<Option<u32>> {
        if self.premises.is_empty() {
            return vec![None];
        }
        self.premises.iter().copied().map(Some).collect()
    }
}

/// Access to the options of any mode. The `mode!` macro implements it.
pub trait ModeOptions {
    fn common_options(&self) -> CommonOptions<'_>;

    /// Returns the value of every option, by its key.
    fn to_table(&self) -> toml::Table;

    /// Returns an error that names the first option whose value is outside its range.
    fn validate_ranges(&self) -> Result<(), String>;
}

/// Returns the serialized names of the variants of the enum `T`, and none for any other type.
///
/// Serde passes these names to the error constructor when it meets an unknown variant.
pub fn list_variants<T: DeserializeOwned>() -> &'static [&'static str] {
    #[derive(Debug, thiserror::Error)]
    #[error("expected one of {0:?}")]
    struct ExpectedVariants(&'static [&'static str]);

    impl serde::de::Error for ExpectedVariants {
        fn custom<Message>(_: Message) -> Self {
            Self(&[])
        }

        fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
            Self(expected)
        }
    }

    match T::deserialize(StrDeserializer::<ExpectedVariants>::new("")) {
        Ok(_) => &[],
        Err(ExpectedVariants(names)) => names,
    }
}

/// Declares enums that can be the type of an option. A variant is written in lower case in a
/// strategy file, unless it has a `#[serde(rename = "…")]` attribute.
macro_rules! choice {
    ($(
        $(#[$attribute:meta])*
        $name:ident { $($(#[$variant_attribute:meta])* $variant:ident,)+ }
    )+) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
        #[serde(rename_all = "lowercase")]
        pub enum $name { $($(#[$variant_attribute])* $variant,)+ }
    )+};
}
pub(crate) use choice;

/// Expands to the first of its arguments, so that an optional macro fragment can have a default.
macro_rules! first_of {
    ($first:expr $(, $rest:expr)*) => {
        $first
    };
}
pub(crate) use first_of;

/// Declares a struct whose fields are options: `@Group field as "key": Type = default, in range;`.
///
/// The group defaults to [`TuningGroup::Search`], the key defaults to the field's name, and the
/// range is optional. The doc comment of a field is its text in `prentice flags`.
macro_rules! options {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {$(
            $(#[doc = $line:literal])+
            $(@$group:ident)? $field:ident $(as $key:literal)?: $type:ty
                = $default:expr $(, in $range:expr)?;
        )+}
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {$(
            $(#[doc = $line])+
            $(#[serde(rename = $key)])?
            pub $field: $type,
        )+}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $name {
            /// Describes these options as the tables of the array `key`.
            pub fn describe_options(
                key: &'static str,
                heading: &'static str,
            ) -> $crate::engines::common::options::OptionTable {
                use $crate::engines::common::options::{
                    OptionSpec, OptionTable, TuningGroup, first_of, list_variants,
                };
                let defaults = Self::default();
                let options = vec![$(OptionSpec {
                    name: first_of!($($key,)? stringify!($field)),
                    default: serde_json::to_string(&defaults.$field)
                        .expect("an option is serializable"),
                    range: concat!($(stringify!($range))?),
                    description: concat!($($line),+).trim_ascii_start(),
                    bounds: first_of!($({
                        let range: std::ops::RangeInclusive<$type> = $range;
                        Some((*range.start() as f64, *range.end() as f64))
                    },)? None),
                    choices: list_variants::<$type>(),
                    tuning_group: first_of!($(TuningGroup::$group,)? TuningGroup::Search),
                },)+];
                let defaults = toml::Table::try_from(defaults).expect("options form a table");
                OptionTable { key, heading, options, defaults }
            }

            /// Returns an error that names the first option whose value is outside its range.
            pub fn check_ranges(&self) -> Result<(), String> {
                $({
                    let _key = $crate::engines::common::options::first_of!(
                        $($key,)? stringify!($field)
                    );
                    $(if !($range).contains(&self.$field) {
                        let value = self.$field;
                        return Err(format!("`{_key}` is {value}, outside {}", stringify!($range)));
                    })?
                })+
                Ok(())
            }
        }
    };
}
pub(crate) use options;

/// Declares an engine's `Mode`, with the common options followed by the given ones.
macro_rules! mode {
    ($($engine_options:tt)+) => {
        $crate::engines::common::options::options! {
            /// One assignment of this engine's options.
            pub struct Mode {
                /// The name of the mode in results and schedules.
                @Fixed name: String = "unnamed".to_owned();
                /// The mode's share of the time, relative to the engine's other modes.
                @Fixed share: f32 = 1.0, in 0.001..=1000.0;
                /// The premise selector: "sine", "mepo", "knn", "bayes", "combined", "trees" or
                /// "rounds".
                selector: $crate::premises::Selector = $crate::premises::Selector::Rounds;
                /// The mode runs once for each of these numbers, on that many of the best-ranked
                /// axioms. If the list is empty, it runs once on all axioms.
                premises: Vec<u32> = Vec::new();
                /// After this many ticks, the search retrieves the axioms that match its derived
                /// literals from the whole problem, and restarts with twice as many ticks. With
                /// 0, it keeps its slice.
                @Fixed retrieval_ticks: u64 = 0, in 0..=1_000_000_000;
                /// The number of axioms that each retrieval adds, relative to the size of the slice.
                @Fixed retrieval_growth: f32 = 1.0, in 0.05..=16.0;
                /// The number of stored lemmas that are added to the slice, at most. Unless it is 0,
                /// the mode runs only when a store has lemmas, or when no other mode applies.
                @Fixed lemma_count as "lemmas": u32 = 0, in 0..=100_000;
                $($engine_options)+
            }
        }

        impl $crate::engines::common::options::ModeOptions for Mode {
            fn common_options(&self) -> $crate::engines::common::options::CommonOptions<'_> {
                $crate::engines::common::options::CommonOptions {
                    name: &self.name,
                    share: self.share,
                    selector: self.selector,
                    premises: &self.premises,
                    retrieval_ticks: self.retrieval_ticks,
                    retrieval_growth: self.retrieval_growth,
                    lemma_count: self.lemma_count,
                }
            }

            fn to_table(&self) -> toml::Table {
                toml::Table::try_from(self).expect("options form a table")
            }

            fn validate_ranges(&self) -> Result<(), String> {
                self.check_ranges()
            }
        }
    };
}
pub(crate) use mode;
