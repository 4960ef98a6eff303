//! Writes a checked proof as a TSTP derivation, which `proof_reader` reads back.

use super::names::quote;
use super::printer::{Printer, find_least_dialect, find_type_dialect};
use crate::kernel::{Premise, QuantifierStep, Rule, Step, StepId, Theorem};
use crate::logic::{Dialect, Problem, Role, SymbolKind, Term, TermBank, TermView, Type, TypeView};
use ahash::HashSet;
use itertools::Itertools;
use std::collections::BTreeSet;

/// Returns the steps of `theorem`, one on each line, after the declarations that they need.
pub fn write_proof(bank: &mut TermBank, problem: &Problem, theorem: &Theorem) -> String {
    let steps: Vec<&Step> = theorem.steps().iter().collect();
    ProofWriter::write_steps(bank, problem, &steps).output
}

/// Returns the input formulas of `theorem`, and one step from them to `$false`.
pub fn write_premises(bank: &mut TermBank, problem: &Problem, theorem: &Theorem) -> String {
    let all_steps = theorem.steps().iter();
    let input_steps: Vec<&Step> = all_steps
        .filter(|step| matches!(step.rule, Rule::Input(_)))
        .collect();
    let mut writer = ProofWriter::write_steps(bank, problem, &input_steps);
    let source = format_inference("premises", &["status(thm)".into()], &writer.step_names);
    let name = writer.generate_name("s");
    writer.write_line(&name, "plain", &format!("$false, {source}"));
    writer.output
}

struct ProofWriter<'a> {
    printer: Printer<'a>,
    problem: &'a Problem,
    dialect: Dialect,
    /// The names of the steps that have been written.
    step_names: Vec<String>,
    /// The names of the proof's inputs, which a generated name must avoid.
    input_names: HashSet<&'a str>,
    /// The input names that a step has taken. A problem may repeat a name, but a proof may not.
    used_input_names: HashSet<&'a str>,
    generated_name_count: usize,
    output: String,
}

impl<'a> ProofWriter<'a> {
    fn write_steps(bank: &'a mut TermBank, problem: &'a Problem, steps: &[&Step]) -> Self {
        let dialect = select_dialect(bank, problem, steps);
        let input_names = steps
            .iter()
            .filter_map(|step| find_input_name(problem, step));
        let mut writer = Self {
            printer: Printer::new(bank, dialect),
            problem,
            dialect,
            step_names: Vec::new(),
            input_names: input_names.collect(),
            used_input_names: HashSet::default(),
            generated_name_count: 0,
            output: String::new(),
        };
        if dialect != Dialect::Fof {
            writer.write_declarations(steps);
        }
        for step in steps {
            writer.write_step(step);
        }
        writer
    }

    /// Declares the type constructors and the symbols that `steps` mention.
    fn write_declarations(&mut self, steps: &[&Step]) {
        let bank = &*self.printer.bank();
        let terms: Vec<Term> = steps.iter().flat_map(|step| collect_terms(step)).collect();
        let mut constructors = BTreeSet::new();
        let mut add_constructor = |view: &TypeView| {
            if let TypeView::Applied(constructor, _) = *view
                && bank.types.is_user_defined(constructor)
            {
                constructors.insert(constructor);
            }
        };
        bank.walk_types(&terms, &mut add_constructor);
        for ty in steps.iter().flat_map(|step| collect_types(step)) {
            bank.types.walk(ty, &mut add_constructor);
        }
        let mut symbols = BTreeSet::new();
        bank.walk(&terms, |term| {
            if let TermView::Constant(symbol, _) = bank.view(term)
                && bank.signature[symbol].kind == SymbolKind::Uninterpreted
            {
                symbols.insert(symbol);
            }
            true
        });

        for constructor in constructors {
            self.write_declaration(&self.printer.format_constructor_declaration(constructor));
        }
        for symbol in symbols {
            self.write_declaration(&self.printer.format_symbol_declaration(symbol));
        }
    }

    fn write_declaration(&mut self, declaration: &str) {
        let name = self.generate_name("t");
        self.write_line(&name, "type", declaration);
    }

    fn write_step(&mut self, step: &Step) {
        let bank = self.printer.bank();
        let count_in_terms = bank.type_variable_bound(&collect_terms(step));
        let count_in_types = bank.types.max_variable_bound(&collect_types(step));
        let type_variable_count = count_in_terms.max(count_in_types) as usize;
        let formula = self
            .printer
            .format_statement(step.formula, type_variable_count);
        let source = self.format_source(step);
        let name = match find_input_name(self.problem, step) {
            Some(name) if !self.used_input_names.contains(name) => {
                self.used_input_names.insert(name);
                name.to_owned()
            }
            _ => self.generate_name("s"),
        };
        self.write_line(&name, self.get_role(step), &format!("{formula}, {source}"));
        self.step_names.push(name);
    }

    fn get_role(&self, step: &Step) -> &'static str {
        match step.rule {
            Rule::Input(input_index) => match self.problem.inputs[input_index].role {
                Role::Axiom => "axiom",
                Role::NegatedConjecture => "negated_conjecture",
                Role::Conjecture => "conjecture",
            },
            Rule::Negate { .. } => "negated_conjecture",
            Rule::Define => "definition",
            Rule::Skolemize { .. } | Rule::Axiom(_) | Rule::Follows { .. } => "plain",
        }
    }

    fn format_source(&mut self, step: &Step) -> String {
        match &step.rule {
            Rule::Input(input_index) => {
                let input = &self.problem.inputs[*input_index];
                format!("file({}, {})", quote(&input.file), input.name)
            }
            Rule::Negate { conjectures, types } => {
                let mut details = vec!["status(cth)".to_owned()];
                details.extend(self.format_type_bindings(types));
                format_inference(
                    "negate_conjecture",
                    &details,
                    &self.get_step_names(conjectures),
                )
            }
            Rule::Define => {
                let bank = self.printer.bank();
                let (_, equation) = bank.open_universals(step.formula);
                let (_, sides) = bank.spine(equation);
                let symbol = get_head_name(bank, sides[0]);
                format!("introduced(definition, [new_symbols(definition, [{symbol}])], [])")
            }
            Rule::Skolemize { parent, witness } => {
                let term = if self.dialect == Dialect::Thf {
                    self.format_embedded_term(*witness)
                } else {
                    self.printer.format_term(*witness)
                };
                let symbol = get_head_name(self.printer.bank(), *witness);
                let details = [
                    "status(esa)".to_owned(),
                    format!("new_symbols(skolem, [{symbol}])"),
                    format!("skolemize(Y0, {term})"),
                ];
                format_inference("skolemize", &details, &self.get_step_names(&[*parent]))
            }
            Rule::Axiom(axiom) => format!("introduced(theory, [{}], [])", axiom.name()),
            Rule::Follows {
                premises,
                quantifier_steps,
            } => {
                let mut details = vec!["status(thm)".to_owned()];
                let local_variables = self.format_local_variables(step);
                if !local_variables.is_empty() {
                    details.push(format!("variables([{}])", local_variables.join(", ")));
                }
                for quantifier_step in quantifier_steps {
                    details.push(self.format_quantifier_step(quantifier_step));
                }
                let parents = premises.iter().map(|premise| self.format_premise(premise));
                format_inference("follows", &details, &parents.collect_vec())
            }
        }
    }

    fn get_step_names(&self, steps: &[StepId]) -> Vec<String> {
        steps
            .iter()
            .map(|&step| self.step_names[step].clone())
            .collect()
    }

    /// Formats the declarations of the variables of a rule that the step's formula does not bind.
    fn format_local_variables(&mut self, step: &Step) -> Vec<String> {
        let bank = self.printer.bank();
        let (bound_variables, _) = bank.open_universals(step.formula);
        let mut declarations = Vec::new();
        for variable in bank.collect_variables(&step.rule.terms()) {
            if bound_variables.contains(&variable) {
                continue;
            }
            let mut declaration = self.printer.format_term(variable);
            if self.dialect != Dialect::Fof {
                let ty = self.printer.bank().type_of(variable);
                declaration = format!("{declaration}:{}", self.format_embedded_type(ty));
            }
            declarations.push(declaration);
        }
        declarations
    }

    fn format_quantifier_step(&mut self, quantifier_step: &QuantifierStep) -> String {
        let name = match quantifier_step {
            QuantifierStep::Instance { .. } => "instance",
            QuantifierStep::Witness { .. } => "witness",
        };
        let terms = quantifier_step.terms();
        let arguments = terms.map(|term| self.format_embedded_term(term)).join(", ");
        format!("{name}({arguments})")
    }

    fn format_premise(&mut self, premise: &Premise) -> String {
        let mut bindings = self.format_type_bindings(&premise.types);
        for (index, &term) in premise.terms.iter().enumerate() {
            bindings.push(format!(
                "bind(X{index}, {})",
                self.format_embedded_term(term)
            ));
        }
        let name = &self.step_names[premise.step];
        if bindings.is_empty() {
            name.clone()
        } else {
            format!("{name}:[{}]", bindings.join(", "))
        }
    }

    fn format_type_bindings(&self, types: &[Type]) -> Vec<String> {
        let mut bindings = Vec::new();
        for (index, &ty) in types.iter().enumerate() {
            bindings.push(format!(
                "bind_type(T{index}, {})",
                self.format_embedded_type(ty)
            ));
        }
        bindings
    }

    /// Formats `term` inside the wrapper that TPTP requires in an annotation.
    fn format_embedded_term(&mut self, term: Term) -> String {
        let is_formula = self.printer.bank().type_of(term) == Type::BOOL;
        let wrapper = if is_formula || self.dialect == Dialect::Thf {
            self.dialect.keyword()
        } else {
            "fot"
        };
        format!("${wrapper}({})", self.printer.format_term(term))
    }

    fn format_embedded_type(&self, ty: Type) -> String {
        format!(
            "${}({})",
            self.dialect.keyword(),
            self.printer.format_type(ty)
        )
    }

    fn generate_name(&mut self, prefix: &str) -> String {
        loop {
            self.generated_name_count += 1;
            let name = format!("{prefix}{}", self.generated_name_count);
            if !self.input_names.contains(name.as_str()) {
                return name;
            }
        }
    }

    fn write_line(&mut self, name: &str, role: &str, content: &str) {
        let keyword = self.dialect.keyword();
        self.output += &format!("{keyword}({name}, {role}, {content}).\n");
    }
}

/// Returns the dialect of `problem`, or a more expressive one if `steps` need it. For example, the
/// proof of a TFF problem that has a choice term can use the higher-order axiom of choice.
fn select_dialect(bank: &mut TermBank, problem: &Problem, steps: &[&Step]) -> Dialect {
    if problem.dialect == Dialect::Thf {
        return Dialect::Thf;
    }
    let terms: Vec<Term> = steps.iter().flat_map(|step| collect_terms(step)).collect();
    let mut dialect = problem.dialect.max(find_least_dialect(bank, &terms));
    for ty in steps.iter().flat_map(|step| collect_types(step)) {
        dialect = dialect.max(Dialect::Tff).max(find_type_dialect(bank, ty));
    }
    dialect
}

fn find_input_name<'a>(problem: &'a Problem, step: &Step) -> Option<&'a str> {
    match step.rule {
        Rule::Input(input_index) => Some(&problem.inputs[input_index].name),
        _ => None,
    }
}

/// Returns the terms of the rule of `step`, and its formula.
fn collect_terms(step: &Step) -> Vec<Term> {
    let mut terms = step.rule.terms();
    terms.push(step.formula);
    terms
}

/// Returns the types that the rule of `step` substitutes for type variables.
fn collect_types(step: &Step) -> Vec<Type> {
    match &step.rule {
        Rule::Negate { types, .. } => types.clone(),
        Rule::Follows { premises, .. } => premises
            .iter()
            .flat_map(|premise| &premise.types)
            .copied()
            .collect(),
        _ => Vec::new(),
    }
}

fn get_head_name(bank: &TermBank, term: Term) -> &str {
    let (symbol, ..) = bank
        .as_symbol_application(term)
        .expect("the kernel checked that the head is a symbol");
    &bank.signature[symbol].name
}

fn format_inference(rule: &str, details: &[String], parents: &[String]) -> String {
    format!(
        "inference({rule}, [{}], [{}])",
        details.join(", "),
        parents.join(", ")
    )
}
