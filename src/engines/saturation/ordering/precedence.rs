//! Generation of the symbol precedence and the KBO weights from the input clauses.

use crate::collections::sorted_unique;
use crate::engines::saturation::mode::{Mode, PrecedenceScheme, PrecedenceTier, WeightScheme};
use crate::engines::saturation::terms::{Precedence, SymbolOrdering};
use crate::logic::{Problem, Symbol, Term, TermBank, TermView, Type};
use crate::prepare::Clause;
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::collections::BTreeMap;

/// The maximum weight of a symbol, which keeps the weight of the largest term within 32 bits.
const MAX_SYMBOL_WEIGHT: u32 = 10_000;

#[derive(Clone, Copy, Default)]
struct SymbolUsage {
    /// The number of subterms with this head. A shared subterm counts once in each clause.
    occurrence_count: i64,
    is_in_goal: bool,
}

struct SymbolStatistics {
    symbol: Symbol,
    usage: SymbolUsage,
    arity: i64,
    is_predicate: bool,
    is_introduced: bool,
}

/// The key that sorts symbols from least to greatest. The fields compare in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PrecedenceKey {
    is_predicate: bool,
    tiers: [u8; 3],
    scheme_key: [i64; 2],
    tie_breaker: u16,
}

/// Ranks and weighs the symbols of `clauses`. If `is_shuffled`, `random` breaks ties.
pub fn generate_precedence(
    bank: &TermBank,
    problem: &Problem,
    clauses: &[&Clause],
    mode: &Mode,
    is_shuffled: bool,
    random: &mut Xoshiro256PlusPlus,
) -> Precedence {
    let mut symbols = collect_statistics(bank, problem, clauses);
    symbols.sort_by_cached_key(|statistics| compute_key(statistics, mode, is_shuffled, random));
    let occurrence_counts = sorted_unique(symbols.iter().map(|entry| entry.usage.occurrence_count));

    let mut by_symbol = vec![SymbolOrdering::INTRODUCED; bank.signature.next_symbol().index()];
    for (statistics, rank) in symbols.iter().zip(1..) {
        let mut weight = match mode.weight_scheme {
            WeightScheme::Arity => statistics.arity as u32 + 1,
            WeightScheme::Rarity if statistics.arity > 0 => {
                let rarer_count = occurrence_counts
                    .partition_point(|&count| count < statistics.usage.occurrence_count);
                (occurrence_counts.len() - rarer_count) as u32
            }
            WeightScheme::Rank if statistics.arity > 0 => rank,
            _ => 1,
        };
        weight = weight.min(MAX_SYMBOL_WEIGHT);
        if statistics.is_predicate {
            weight += mode.predicate_weight;
        }
        by_symbol[statistics.symbol.index()] = SymbolOrdering {
            rank: SymbolOrdering::INTRODUCED.rank + rank,
            weight,
            is_in_goal: statistics.usage.is_in_goal,
            is_introduced: statistics.is_introduced,
        };
    }
    Precedence::new(by_symbol)
}

fn compute_key(
    statistics: &SymbolStatistics,
    mode: &Mode,
    is_shuffled: bool,
    random: &mut Xoshiro256PlusPlus,
) -> PrecedenceKey {
    let arity = statistics.arity;
    let occurrence_count = statistics.usage.occurrence_count;
    let scheme_key = match mode.precedence_scheme {
        PrecedenceScheme::Rarity => [-occurrence_count, arity],
        PrecedenceScheme::Frequency => [occurrence_count, arity],
        PrecedenceScheme::Unary if arity == 1 => [i64::MAX, -occurrence_count],
        PrecedenceScheme::Arity | PrecedenceScheme::Unary => [arity, -occurrence_count],
        PrecedenceScheme::Appearance => [0, 0],
        PrecedenceScheme::Random => [random.random(), 0],
    };
    let tier_if = |applies: bool, tier: PrecedenceTier| {
        (if applies {
            tier
        } else {
            PrecedenceTier::Middle
        }) as u8
    };
    // The draw is unconditional, so shuffling does not change the keys of the random scheme.
    let tie_breaker: u16 = random.random();
    PrecedenceKey {
        is_predicate: statistics.is_predicate,
        tiers: [
            tier_if(arity == 0, mode.constant_tier),
            tier_if(statistics.usage.is_in_goal, mode.goal_symbol_tier),
            tier_if(statistics.is_introduced, mode.introduced_symbol_tier),
        ],
        scheme_key,
        tie_breaker: if is_shuffled { tie_breaker } else { 0 },
    }
}

/// Returns the non-logical symbols that occur in `clauses`, in the order of their declaration.
fn collect_statistics(
    bank: &TermBank,
    problem: &Problem,
    clauses: &[&Clause],
) -> Vec<SymbolStatistics> {
    let mut usage_by_symbol = BTreeMap::<Symbol, SymbolUsage>::new();
    for clause in clauses {
        let atoms: Vec<Term> = clause.literals.iter().map(|literal| literal.atom).collect();
        bank.walk(&atoms, |term| {
            if let TermView::Constant(symbol, _) = bank.view(bank.spine(term).0) {
                let usage = usage_by_symbol.entry(symbol).or_default();
                usage.occurrence_count += 1;
                usage.is_in_goal |= clause.is_goal;
            }
            true
        });
    }
    let mut statistics = Vec::new();
    for (symbol, usage) in usage_by_symbol {
        if symbol.is_logical() {
            continue;
        }
        let (parameter_types, result_type) = bank.types.uncurry(bank.signature[symbol].scheme);
        statistics.push(SymbolStatistics {
            symbol,
            usage,
            arity: parameter_types.len() as i64,
            is_predicate: result_type == Type::BOOL,
            is_introduced: symbol >= problem.first_fresh_symbol,
        });
    }
    statistics
}
