//! The terms of a formula in a flat form, for finding the lemmas that match part of a goal.
//!
//! A match only ranks a lemma, so symbols are hashed, and types and λ-terms are ignored.

use super::fingerprint::hash_head;
use super::portable_terms::{PortableTerm, PortableTerms};
use ahash::HashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A list ends before the term that would take it beyond this many nodes.
const MAX_NODE_COUNT: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
enum Node {
    Variable(u32),
    /// A hash of the head and the arity of a subterm, and the number of nodes in that subterm.
    Applied {
        label: u16,
        size: u8,
    },
}

impl Node {
    fn size(self) -> usize {
        match self {
            Self::Variable(_) => 1,
            Self::Applied { size, .. } => size.into(),
        }
    }
}

/// The outermost subterms of formulas whose heads are symbols of the problem, each in preorder.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub(super) struct TermList {
    nodes: Vec<Node>,
}

impl TermList {
    pub fn new(table: &PortableTerms, formulas: &[u32]) -> Self {
        let mut list = Self::default();
        let mut pending = formulas.to_vec();
        let mut visited = HashSet::default();
        while let Some(index) = pending.pop() {
            if !visited.insert(index) {
                continue;
            }
            if hash_head(table, index).is_none() {
                match table.get_term(index) {
                    PortableTerm::Applied { arguments, .. } => pending.extend(arguments),
                    PortableTerm::Lambda { body, .. } => pending.push(*body),
                    _ => {}
                }
                continue;
            }
            let start = list.nodes.len();
            if !list.try_append_term(table, index) {
                list.nodes.truncate(start);
                break;
            }
        }
        list
    }

    /// Returns the size of the largest term of this list that generalizes a subterm of `target`,
    /// or 0 if none does.
    pub fn compute_match_size(&self, target: &Self) -> usize {
        let mut max_size = 0;
        let mut rest = &self.nodes[..];
        while let Some(root) = rest.first() {
            let (pattern, later_terms) = rest.split_at(root.size());
            let mut starts = 0..target.nodes.len();
            if pattern.len() > max_size
                && starts.any(|start| matches_prefix(pattern, &target.nodes[start..]))
            {
                max_size = pattern.len();
            }
            rest = later_terms;
        }
        max_size
    }

    /// Returns false if the term at `index` does not fit, and then leaves it incomplete.
    fn try_append_term(&mut self, table: &PortableTerms, index: u32) -> bool {
        let start = self.nodes.len();
        if start == MAX_NODE_COUNT {
            return false;
        }
        let arguments = match table.get_term(index) {
            PortableTerm::Bound { index: number, .. } | PortableTerm::Variable { number, .. } => {
                self.nodes.push(Node::Variable(*number));
                return true;
            }
            PortableTerm::Applied { arguments, .. } => &arguments[..],
            PortableTerm::Constant { .. } | PortableTerm::Lambda { .. } => &[],
        };
        let head_hash = hash_head(table, index).unwrap_or_default();
        let label = head_hash.combine_number(arguments.len() as u32).0 as u16;
        self.nodes.push(Node::Applied { label, size: 1 });
        for &argument in arguments {
            if !self.try_append_term(table, argument) {
                return false;
            }
        }
        let size = (self.nodes.len() - start) as u8;
        self.nodes[start] = Node::Applied { label, size };
        true
    }
}

/// Returns true if `target` begins with an instance of the term `pattern`.
fn matches_prefix(pattern: &[Node], mut target: &[Node]) -> bool {
    let mut bindings: SmallVec<(u32, &[Node]), 8> = SmallVec::new();
    for &node in pattern {
        match (node, target.first()) {
            (Node::Applied { label, .. }, Some(&Node::Applied { label: actual, .. }))
                if label == actual =>
            {
                target = &target[1..];
            }
            (Node::Variable(number), Some(root)) => {
                let (value, rest) = target.split_at(root.size());
                match bindings.iter().find(|binding| binding.0 == number) {
                    Some(binding) if binding.1 != value => return false,
                    Some(_) => {}
                    None => bindings.push((number, value)),
                }
                target = rest;
            }
            _ => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::super::portable_terms::PortableSymbol;
    use super::*;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;
    use std::collections::BTreeMap;

    /// A variable, or the symbol whose arity is the number of its arguments.
    #[derive(Clone, PartialEq)]
    enum Tree {
        Variable(u32),
        Applied(Vec<Tree>),
    }

    fn generate_application(random: &mut Xoshiro256PlusPlus, depth: u32) -> Tree {
        let arity = if depth == 0 {
            0
        } else {
            random.random_range(0..3)
        };
        let mut arguments = Vec::new();
        for _ in 0..arity {
            if random.random_bool(0.5) {
                arguments.push(Tree::Variable(random.random_range(0..2)));
            } else {
                arguments.push(generate_application(random, depth - 1));
            }
        }
        Tree::Applied(arguments)
    }

    fn append_tree(table: &mut PortableTerms, tree: &Tree) -> u32 {
        let term = match tree {
            Tree::Variable(index) => PortableTerm::Bound {
                index: *index,
                ty: 0,
            },
            Tree::Applied(arguments) => PortableTerm::Applied {
                head: 0,
                arguments: arguments
                    .iter()
                    .map(|argument| append_tree(table, argument))
                    .collect(),
            },
        };
        table.terms.push(term);
        table.terms.len() as u32 - 1
    }

    fn build_list(trees: &[Tree]) -> TermList {
        let mut table = PortableTerms::default();
        table.symbols.push(PortableSymbol {
            name: "f".to_owned(),
            is_introduced: false,
            type_arity: 0,
            scheme: 0,
        });
        table.terms.push(PortableTerm::Constant {
            symbol: 0,
            types: Vec::new(),
        });
        let roots: Vec<u32> = trees
            .iter()
            .map(|tree| append_tree(&mut table, tree))
            .collect();
        TermList::new(&table, &roots)
    }

    fn list_subtrees(tree: &Tree) -> Vec<&Tree> {
        let mut subtrees = vec![tree];
        if let Tree::Applied(arguments) = tree {
            subtrees.extend(arguments.iter().flat_map(list_subtrees));
        }
        subtrees
    }

    fn match_trees<'a>(
        pattern: &Tree,
        target: &'a Tree,
        bindings: &mut BTreeMap<u32, &'a Tree>,
    ) -> bool {
        match (pattern, target) {
            (Tree::Variable(number), _) => *bindings.entry(*number).or_insert(target) == target,
            (Tree::Applied(patterns), Tree::Applied(targets))
                if patterns.len() == targets.len() =>
            {
                let mut pairs = std::iter::zip(patterns, targets);
                pairs.all(|(pattern, target)| match_trees(pattern, target, bindings))
            }
            _ => false,
        }
    }

    #[test]
    fn match_size_equals_that_of_recursive_matching() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..2000 {
            let patterns = [2, 2].map(|depth| generate_application(&mut random, depth));
            let targets = [4, 3].map(|depth| generate_application(&mut random, depth));
            let mut expected = 0;
            for pattern in &patterns {
                let mut subtrees = targets.iter().flat_map(list_subtrees);
                if subtrees.any(|target| match_trees(pattern, target, &mut BTreeMap::new())) {
                    expected = expected.max(list_subtrees(pattern).len());
                }
            }
            assert_eq!(
                build_list(&patterns).compute_match_size(&build_list(&targets)),
                expected
            );
        }
    }

    #[test]
    fn list_ends_before_a_term_that_does_not_fit() {
        let constant = Tree::Applied(Vec::new());
        let large = Tree::Applied(vec![constant.clone(); MAX_NODE_COUNT]);
        assert_eq!(
            build_list(&[large, constant.clone()]),
            build_list(&[constant])
        );
    }
}
