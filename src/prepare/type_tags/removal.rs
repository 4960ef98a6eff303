//! Translates tagged formulas to typed ones.
//!
//! A symbol's type is the least general generalization of its occurrences, so it is known only
//! after all the formulas have been read. The first pass therefore decodes each formula to postfix
//! instructions. The second pass declares the symbols and executes the instructions.

use super::generalization::{generalize_types, match_types};
use super::mapping::{SymbolPattern, TagMapping, VariableRole};
use super::tag_symbols::{SymbolUsage, TagSymbols};
use crate::limits::{count_step, with_stack_growth};
use crate::logic::{
    Dialect, Formula, Input, Problem, Quantifier, Role, Symbol, SymbolKind, Term, TermBank,
    TermView, Type, TypeConstructor,
};
use ahash::HashMap;

/// If more than one input in this many cannot be decoded, the problem is taken to be untagged.
const INPUTS_PER_UNDECODABLE_AXIOM: usize = 10;

/// Some inputs of a tagged problem, as a typed problem.
pub struct UntaggedProblem {
    pub bank: TermBank,
    pub problem: Problem,
    /// For each input, its index in the tagged problem.
    pub input_indices: Vec<usize>,
    pub tag_mapping: TagMapping,
}

impl TagSymbols {
    /// Returns the typed form of the inputs at `input_indices`, without the axioms that do not
    /// follow the encoding. Returns `None` if a goal does not follow it, or if too many axioms do
    /// not.
    pub fn remove_tags(
        self,
        bank: &TermBank,
        problem: &Problem,
        input_indices: &[usize],
    ) -> Option<UntaggedProblem> {
        let formulas: Vec<Term> = input_indices
            .iter()
            .map(|&index| problem.inputs[index].formula)
            .collect();
        let mut decoder = TagDecoder::new(self, bank, &formulas);
        let mut decoded_inputs = Vec::new();
        for &input_index in input_indices {
            let input = &problem.inputs[input_index];
            match decoder.decode_input(input_index, input.formula) {
                Some(decoded) => decoded_inputs.push(decoded),
                None if input.role == Role::Axiom => {}
                None => return None,
            }
        }
        let undecodable_count = input_indices.len() - decoded_inputs.len();
        if undecodable_count > input_indices.len() / INPUTS_PER_UNDECODABLE_AXIOM {
            return None;
        }
        Some(decoder.build_problem(problem, decoded_inputs))
    }
}

/// Pops its operands from a stack of typed terms, and pushes its result.
enum Instruction {
    Variable(Term),
    /// An application of a typed symbol. `types` is an instance of `SymbolPattern::types`.
    Application {
        pattern_index: usize,
        types: Vec<Type>,
    },
    Equation,
    Connective {
        symbol: Symbol,
        arity: usize,
    },
    Quantifier(Quantifier, Type),
}

struct DecodedInput {
    input_index: usize,
    /// The roles of the leading universally quantified variables.
    quantifier_prefix: Vec<VariableRole>,
    /// The instructions that build the rest of the formula.
    instructions: Vec<Instruction>,
}

/// Each `decode_` method returns `None` if its argument does not follow the encoding.
struct TagDecoder<'a> {
    tags: TagSymbols,
    tagged_bank: &'a TermBank,
    typed_bank: TermBank,
    usages: HashMap<Symbol, SymbolUsage>,
    constructors: HashMap<Symbol, TypeConstructor>,
    patterns: Vec<SymbolPattern>,
    /// The index of each pattern, by its head. The apply symbol and the truth predicate have their
    /// own patterns, for the occurrences that no other pattern covers.
    pattern_indices: HashMap<Symbol, usize>,
    /// The variables in scope in the current formula, by de Bruijn level.
    variable_roles: Vec<VariableRole>,
    /// The number of leading universal quantifiers in the current formula.
    prefix_length: usize,
    /// The decoded types of the current formula, by encoded type and number of variables in scope.
    type_cache: HashMap<(Term, usize), Type>,
    instructions: Vec<Instruction>,
}

impl<'a> TagDecoder<'a> {
    fn new(tags: TagSymbols, tagged_bank: &'a TermBank, formulas: &[Term]) -> Self {
        Self {
            tags,
            tagged_bank,
            typed_bank: TermBank::new(),
            usages: tags.collect_usages(tagged_bank, formulas),
            constructors: HashMap::default(),
            patterns: Vec::new(),
            pattern_indices: HashMap::default(),
            variable_roles: Vec::new(),
            prefix_length: 0,
            type_cache: HashMap::default(),
            instructions: Vec::new(),
        }
    }

    fn decode_input(&mut self, input_index: usize, mut formula: Term) -> Option<DecodedInput> {
        self.variable_roles.clear();
        self.type_cache.clear();
        self.instructions.clear();
        while let Formula::Quantified(Quantifier::Forall, predicate) =
            self.tagged_bank.view_formula(formula)
        {
            formula = self.enter_quantifier(predicate)?;
        }
        self.prefix_length = self.variable_roles.len();
        self.decode_formula(formula)?;
        Some(DecodedInput {
            input_index,
            quantifier_prefix: std::mem::take(&mut self.variable_roles),
            instructions: std::mem::take(&mut self.instructions),
        })
    }

    /// Brings a quantifier's variable into scope, and returns the body of its `predicate`.
    fn enter_quantifier(&mut self, predicate: Term) -> Option<Term> {
        let TermView::Lambda(body) = self.tagged_bank.view(predicate) else {
            return None;
        };
        self.variable_roles.push(VariableRole::Unused);
        Some(body)
    }

    fn decode_formula(&mut self, formula: Term) -> Option<()> {
        let (symbol, _, arguments) = self.tagged_bank.as_symbol_application(formula)?;
        match self.tagged_bank.view_formula(formula) {
            Formula::Quantified(quantifier, predicate) => {
                let body = self.enter_quantifier(predicate)?;
                with_stack_growth(|| self.decode_formula(body))?;
                let ty = match self.variable_roles.pop()? {
                    VariableRole::TermVariable(ty) => ty,
                    _ => Type::INDIVIDUAL,
                };
                self.instructions
                    .push(Instruction::Quantifier(quantifier, ty));
            }
            Formula::Equal(left, right) => {
                let left_type = self.decode_term(left)?;
                let right_type = self.decode_term(right)?;
                if left_type != right_type {
                    return None;
                }
                self.instructions.push(Instruction::Equation);
            }
            Formula::Truth(_) | Formula::Not(_) | Formula::Binary(..) => {
                for &operand in arguments {
                    with_stack_growth(|| self.decode_formula(operand))?;
                }
                // An equivalence is an equation between formulas.
                self.instructions.push(match symbol {
                    Symbol::EQUAL => Instruction::Equation,
                    _ => Instruction::Connective {
                        symbol,
                        arity: arguments.len(),
                    },
                });
            }
            Formula::If(..) => return None,
            Formula::Atom
                if Some(symbol) == self.tags.truth_predicate
                    && self.has_truth_wrapper(arguments[0]) =>
            {
                self.decode_term(arguments[0])?;
            }
            Formula::Atom => self.decode_application(formula, &[], Vec::new(), false)?,
        }
        Some(())
    }

    /// Returns true if the head of `term` becomes a predicate, which absorbs the truth predicate.
    fn has_truth_wrapper(&self, term: Term) -> bool {
        let head = self.tags.find_head(self.tagged_bank, term);
        head.is_some_and(|(symbol, _)| self.usages[&symbol].has_truth_wrapper)
    }

    /// Decodes a tagged `term`, and returns its type.
    fn decode_term(&mut self, term: Term) -> Option<Type> {
        count_step();
        let tagged = self.tags.as_tagged(self.tagged_bank, term)?;
        let ty = self.decode_type(tagged.encoded_type)?;
        if let TermView::Bound(index) = self.tagged_bank.view(tagged.inner) {
            let level = self.assign_role(index, VariableRole::TermVariable(ty))?;
            let variable = if level < self.prefix_length {
                self.typed_bank.make_variable(level as u32, ty)
            } else {
                self.typed_bank.make_bound(index, ty)
            };
            self.instructions.push(Instruction::Variable(variable));
            return Some(ty);
        }

        // An occurrence with more arguments than its head always has keeps the outer apply symbol.
        let usage = if let Some((head, applied_count)) = self.tags.find_head(self.tagged_bank, term)
            && let Some(&usage) = self.usages.get(&head)
            && usage.applied_count == applied_count
        {
            usage
        } else {
            SymbolUsage::default()
        };
        let mut inner = tagged.inner;
        let mut applied_arguments = Vec::new();
        let mut tag_types = vec![ty];
        for _ in 0..usage.applied_count {
            let (_, &[function, argument]) = self.tagged_bank.spine(inner) else {
                return None;
            };
            let function = self.tags.as_tagged(self.tagged_bank, function)?;
            inner = function.inner;
            applied_arguments.push(argument);
            tag_types.push(self.decode_type(function.encoded_type)?);
        }
        applied_arguments.reverse();
        tag_types.reverse();
        self.decode_application(
            inner,
            &applied_arguments,
            tag_types,
            usage.has_truth_wrapper,
        )?;
        Some(ty)
    }

    /// Decodes `inner`, a symbol with its direct arguments, applied to `applied_arguments`.
    /// Generalizes the symbol's pattern to cover this occurrence.
    fn decode_application(
        &mut self,
        inner: Term,
        applied_arguments: &[Term],
        tag_types: Vec<Type>,
        has_truth_wrapper: bool,
    ) -> Option<()> {
        let (head, _, direct_arguments) = self.tagged_bank.as_symbol_application(inner)?;
        if self.tagged_bank.signature[head].kind != SymbolKind::Uninterpreted {
            return None;
        }
        let mut types = Vec::new();
        for &argument in direct_arguments.iter().chain(applied_arguments) {
            types.push(with_stack_growth(|| self.decode_term(argument))?);
        }
        types.extend(tag_types);

        let type_bank = &mut self.typed_bank.types;
        let pattern_index = *self.pattern_indices.entry(head).or_insert_with(|| {
            self.patterns.push(SymbolPattern {
                head,
                direct_count: direct_arguments.len(),
                applied_count: applied_arguments.len(),
                has_truth_wrapper,
                // Generalizing a list with itself renumbers its variables.
                types: generalize_types(type_bank, &types, &types),
            });
            self.patterns.len() - 1
        });
        let pattern = &mut self.patterns[pattern_index];
        if match_types(type_bank, &pattern.types, &types).is_none() {
            pattern.types = generalize_types(type_bank, &pattern.types, &types);
        }
        self.instructions.push(Instruction::Application {
            pattern_index,
            types,
        });
        Some(())
    }

    fn decode_type(&mut self, encoded_type: Term) -> Option<Type> {
        let cache_key = (encoded_type, self.variable_roles.len());
        if let Some(&ty) = self.type_cache.get(&cache_key) {
            return Some(ty);
        }
        let ty = if let TermView::Bound(index) = self.tagged_bank.view(encoded_type) {
            let level = self.assign_role(index, VariableRole::TypeVariable)?;
            // Rank-1 polymorphism allows only the leading quantifiers to bind types.
            if level >= self.prefix_length {
                return None;
            }
            self.typed_bank.types.make_variable(level as u32)
        } else {
            let (symbol, _, encoded_arguments) =
                self.tagged_bank.as_symbol_application(encoded_type)?;
            let mut arguments = Vec::new();
            for &argument in encoded_arguments {
                arguments.push(with_stack_growth(|| self.decode_type(argument))?);
            }
            let constructor = *self.constructors.entry(symbol).or_insert_with(|| {
                let name = &self.tagged_bank.signature[symbol].name;
                self.typed_bank
                    .types
                    .declare_constructor(name, arguments.len())
            });
            self.typed_bank
                .types
                .apply_constructor(constructor, &arguments)
        };
        self.type_cache.insert(cache_key, ty);
        Some(ty)
    }

    /// Gives `role` to the variable with this de Bruijn `index`, and returns its de Bruijn level.
    /// Returns `None` if the variable already has another role.
    fn assign_role(&mut self, index: u32, role: VariableRole) -> Option<usize> {
        let level = self.variable_roles.len() - 1 - index as usize;
        let previous_role = std::mem::replace(&mut self.variable_roles[level], role);
        (previous_role == VariableRole::Unused || previous_role == role).then_some(level)
    }

    fn build_problem(
        self,
        tagged_problem: &Problem,
        decoded_inputs: Vec<DecodedInput>,
    ) -> UntaggedProblem {
        let mut bank = self.typed_bank;
        let symbols: Vec<Symbol> = self
            .patterns
            .iter()
            .map(|pattern| {
                declare_symbol(
                    &mut bank,
                    &self.tagged_bank.signature[pattern.head].name,
                    pattern,
                )
            })
            .collect();
        let mut inputs = Vec::new();
        let mut input_indices = Vec::new();
        let mut quantifier_prefixes = Vec::new();
        for decoded in decoded_inputs {
            let body =
                execute_instructions(&mut bank, &self.patterns, &symbols, decoded.instructions);
            let mut variables = Vec::new();
            for (&role, level) in decoded.quantifier_prefix.iter().zip(0..) {
                if let VariableRole::TermVariable(ty) = role {
                    variables.push(bank.make_variable(level, ty));
                }
            }
            let formula = bank.close_universally(&variables, body);
            let input = &tagged_problem.inputs[decoded.input_index];
            inputs.push(Input::new(
                input.name.clone(),
                input.file.clone(),
                input.role,
                formula,
            ));
            input_indices.push(decoded.input_index);
            quantifier_prefixes.push(decoded.quantifier_prefix);
        }
        let problem = Problem {
            inputs,
            dialect: Dialect::Tff,
            has_interpreted_symbols: false,
            first_fresh_symbol: bank.signature.next_symbol(),
            first_fresh_type: bank.types.next_constructor(),
        };
        let tag_mapping = TagMapping {
            tags: self.tags,
            constructor_symbols: self
                .constructors
                .into_iter()
                .map(|(symbol, constructor)| (constructor, symbol))
                .collect(),
            patterns: symbols.into_iter().zip(self.patterns).collect(),
            quantifier_prefixes,
        };
        UntaggedProblem {
            bank,
            problem,
            input_indices,
            tag_mapping,
        }
    }
}

/// Declares the typed symbol for `pattern`.
fn declare_symbol(bank: &mut TermBank, name: &str, pattern: &SymbolPattern) -> Symbol {
    let (parameter_types, tag_types) = pattern.types.split_at(pattern.arity());
    let result_type = match tag_types.last() {
        Some(&outer_type) if !pattern.has_truth_wrapper => outer_type,
        _ => Type::BOOL,
    };
    let type_arity = bank.types.max_variable_bound(&pattern.types) as usize;
    let scheme = bank.types.make_function(parameter_types, result_type);
    bank.signature
        .declare_symbol(name, SymbolKind::Uninterpreted, type_arity, scheme)
}

/// Returns the typed formula of `instructions`. `symbols` has the typed symbol of each pattern.
fn execute_instructions(
    bank: &mut TermBank,
    patterns: &[SymbolPattern],
    symbols: &[Symbol],
    instructions: Vec<Instruction>,
) -> Term {
    let mut stack = Vec::new();
    for instruction in instructions {
        count_step();
        let mut pop_operands = |count: usize| stack.split_off(stack.len() - count);
        let term = match instruction {
            Instruction::Variable(variable) => variable,
            Instruction::Application {
                pattern_index,
                types,
            } => {
                let pattern = &patterns[pattern_index];
                let type_arguments = match_types(&bank.types, &pattern.types, &types)
                    .expect("a pattern generalizes each of its occurrences");
                bank.apply_symbol(
                    symbols[pattern_index],
                    &type_arguments,
                    &pop_operands(pattern.arity()),
                )
            }
            Instruction::Equation => {
                let sides = pop_operands(2);
                bank.make_equation(sides[0], sides[1])
            }
            Instruction::Connective { symbol, arity } => {
                bank.apply_symbol(symbol, &[], &pop_operands(arity))
            }
            Instruction::Quantifier(quantifier, ty) => {
                bank.make_quantified(quantifier, ty, pop_operands(1)[0])
            }
        };
        stack.push(term);
    }
    debug_assert_eq!(stack.len(), 1);
    stack[0]
}
