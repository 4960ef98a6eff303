//! The options of a run of E, and the heuristics of Bridge, "Machine Learning and Automated Theorem
//! Proving" (2010), appendix B.2.

use crate::engines::common::heuristic_selector::HEURISTIC_COUNT;
use crate::engines::common::options::mode;
use crate::engines::saturation;
use serde::Deserialize;
use std::sync::LazyLock;

const COMMON_ARGUMENTS: &str =
    "-s --tstp-format --proof-object --prefer-initial-clauses --forward-context-sr
    --destructive-er --destructive-er-aggressive --forward-demod-level=1 --simul-paramod";

const HEURISTIC_ARGUMENTS: [&str; HEURISTIC_COUNT] = [
    "-tKBO6 -winvfreqrank -c1 -Ginvfreq -WSelectMaxLComplexAvoidPosPred --split-clauses=4 --split-reuse-defs
     -H(4*ConjectureGeneralSymbolWeight(SimulateSOS,100,100,100,50,50,10,10,1.5,1.5,1),\
        3*ConjectureGeneralSymbolWeight(PreferNonGoals,200,100,200,50,50,1,100,1.5,1.5,1),\
        1*Clauseweight(PreferProcessed,1,1,1),1*FIFOWeight(PreferProcessed))",
    "-tLPO4 -Ginvfreqconstmin -WSelectMaxLComplexAvoidPosPred --split-clauses=4 --split-aggressive
     -H(8*Refinedweight(PreferGoals,1,2,2,2,2),8*Refinedweight(PreferNonGoals,2,1,2,2,0.5),\
        1*Clauseweight(PreferUnitGroundGoals,1,1,1),1*FIFOWeight(ConstPrio))",
    "-tKBO6 -winvfreqrank -c1 -Ginvfreq -WSelectNewComplexAHP --split-clauses=4 --split-aggressive --split-reuse-defs
     -H(10*PNRefinedweight(PreferGoals,1,1,1,2,2,2,0.5),10*PNRefinedweight(PreferNonGoals,2,1,1,1,2,2,2),\
        5*OrientLMaxWeight(ConstPrio,2,1,2,1,1),1*FIFOWeight(ConstPrio))",
    "-tKBO6 -winvfreqrank -c1 -Ginvfreq -WSelectMaxLComplexAvoidPosPred
     -H(10*ConjectureRelativeSymbolWeight(ConstPrio,0.1,100,100,100,100,1.5,1.5,1.5),1*FIFOWeight(ConstPrio))",
    "-tKBO6 -winvfreqrank -c1 -Ginvfreq -WSelectNewComplexAHP --split-clauses=4 --split-aggressive --split-reuse-defs
     -H(10*ConjectureRelativeSymbolWeight(ConstPrio,0.1,100,100,100,100,1.5,1.5,1.5),1*FIFOWeight(ConstPrio))",
];

mode! {
    /// The number of the heuristic of Bridge to run. With 0, SVMs select one for the problem.
    heuristic: usize = 0, in 0..=5;
}

/// Returns E's command-line arguments for the heuristic with `heuristic_index`.
pub(super) fn list_arguments(heuristic_index: usize) -> impl Iterator<Item = &'static str> {
    [COMMON_ARGUMENTS, HEURISTIC_ARGUMENTS[heuristic_index]]
        .into_iter()
        .flat_map(str::split_whitespace)
}

/// Returns the mode of the saturation engine that imitates the heuristic with `heuristic_index`.
pub fn get_native_mode(heuristic_index: usize) -> &'static saturation::Mode {
    #[derive(Deserialize)]
    struct Modes {
        saturation: [saturation::Mode; HEURISTIC_COUNT],
    }
    static MODES: LazyLock<Modes> = LazyLock::new(|| {
        toml::from_str(include_str!("../../../strategies/bridge.toml"))
            .expect("the modes are valid")
    });
    &MODES.saturation[heuristic_index]
}
