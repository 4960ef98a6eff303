//! Anti-unification and matching of lists of types.

use crate::limits::with_stack_growth;
use crate::logic::{Type, TypeBank, TypeView};
use ahash::HashMap;

/// Returns the least general generalization of two lists of types. Its variables are numbered from
/// 0 in order of first occurrence.
pub(super) fn generalize_types(types: &mut TypeBank, first: &[Type], second: &[Type]) -> Vec<Type> {
    generalize_lists(types, first, second, &mut HashMap::default())
}

/// `variable_numbers` has the variable that stands for each pair of differing types.
fn generalize_lists(
    types: &mut TypeBank,
    first: &[Type],
    second: &[Type],
    variable_numbers: &mut HashMap<[Type; 2], u32>,
) -> Vec<Type> {
    let pairs = first.iter().zip(second);
    pairs
        .map(|(&first, &second)| generalize_pair(types, first, second, variable_numbers))
        .collect()
}

fn generalize_pair(
    types: &mut TypeBank,
    first: Type,
    second: Type,
    variable_numbers: &mut HashMap<[Type; 2], u32>,
) -> Type {
    if first == second && types.variable_bound(first) == 0 {
        return first;
    }
    if let TypeView::Applied(constructor, first_arguments) = types.view(first).clone()
        && let TypeView::Applied(second_constructor, second_arguments) = types.view(second).clone()
        && constructor == second_constructor
    {
        let arguments = with_stack_growth(|| {
            generalize_lists(types, &first_arguments, &second_arguments, variable_numbers)
        });
        return types.apply_constructor(constructor, &arguments);
    }
    let next_number = variable_numbers.len() as u32;
    let number = *variable_numbers
        .entry([first, second])
        .or_insert(next_number);
    types.make_variable(number)
}

/// Returns the values of the variables of `patterns` that instantiate them to `instances`, if any.
pub(super) fn match_types(
    types: &TypeBank,
    patterns: &[Type],
    instances: &[Type],
) -> Option<Vec<Type>> {
    let mut bindings = vec![None; types.max_variable_bound(patterns) as usize];
    for (&pattern, &instance) in patterns.iter().zip(instances) {
        if !types.try_match(pattern, instance, &mut bindings) {
            return None;
        }
    }
    bindings.into_iter().collect()
}
