//! Reads a TSTP derivation and submits it to the kernel. This reader is not trusted: an error in
//! it can reject a valid proof, but the kernel checks whatever derivation it builds.

use super::elaborate::{Elaborator, parse_role};
use super::error::ReadError;
use super::reader::Reader;
use super::status::Status;
use super::syntax::{AnnotatedFormula, NameId, NodeId, NodeKind, Statement, SyntaxTree, Token};
use crate::kernel::{
    Axiom, Premise, QuantifierStep, Rule, Step, StepId, Theorem, check_refutation,
};
use crate::logic::{Problem, Role, Term, TermBank, TermImporter, Type};
use ahash::HashMap;

/// Checks the TSTP proof `proof_text` of the TPTP problem `problem_text`, and returns its number of
/// steps. Included files are searched for in `$TPTP` and the working directory.
///
/// # Errors
/// If either text cannot be read, or if the kernel rejects a step. The error's `file` is `problem`,
/// `proof`, or the path of an included file.
pub fn check_proof(problem_text: &str, proof_text: &str) -> Result<usize, ReadError> {
    let mut bank = TermBank::new();
    let problem = Reader::from_environment().read_text(&mut bank, "problem", problem_text)?;
    let theorem = check_proof_text(&bank, &problem, "proof", proof_text.to_owned())?;
    Ok(theorem.steps().len())
}

/// Checks the proof of `problem` in `text`, which is the content of the file at `path`.
pub fn check_proof_text(
    problem_bank: &TermBank,
    problem: &Problem,
    path: &str,
    text: String,
) -> Result<Theorem, ReadError> {
    let tree = SyntaxTree::parse(path, text)?;
    let mut reader = ProofReader::new(problem_bank, problem, &tree);
    for statement in &tree.statements {
        match statement {
            Statement::Formula(annotated) => reader.read_statement(annotated)?,
            Statement::Include { path, .. } => {
                return Err(reader.create_error(*path, "a proof cannot include a file"));
            }
        }
    }
    if reader.steps.is_empty() {
        return Err(ReadError::for_file(path, "there is no proof in this file"));
    }
    check_refutation(problem_bank, problem, &mut reader.bank, reader.steps).map_err(|rejection| {
        let statement = reader.step_sources[rejection.step].statement;
        let message = format!("`{}`: {}", tree.name_text(statement.name), rejection.error);
        tree.create_error(Status::InputError, statement.role, message)
    })
}

/// The text of a proof step.
struct StepSource<'a> {
    statement: &'a AnnotatedFormula,
    /// The names of the term variables of the formula's leading quantifier.
    variable_names: Vec<&'a str>,
}

struct ProofReader<'a> {
    problem_bank: &'a TermBank,
    problem: &'a Problem,
    input_indices_by_name: HashMap<&'a str, Vec<usize>>,
    /// The bank of the proof's terms.
    bank: TermBank,
    /// Copies input formulas from `problem_bank` to `bank`.
    importer: TermImporter,
    tree: &'a SyntaxTree,
    elaborator: Elaborator<'a>,
    steps: Vec<Step>,
    step_sources: Vec<StepSource<'a>>,
    steps_by_name: HashMap<&'a str, StepId>,
}

impl<'a> ProofReader<'a> {
    fn new(problem_bank: &'a TermBank, problem: &'a Problem, tree: &'a SyntaxTree) -> Self {
        let mut input_indices_by_name: HashMap<&str, Vec<usize>> = HashMap::default();
        for (input_index, input) in problem.inputs.iter().enumerate() {
            input_indices_by_name
                .entry(&input.name)
                .or_default()
                .push(input_index);
        }
        Self {
            problem_bank,
            problem,
            input_indices_by_name,
            bank: problem_bank.with_same_signature(),
            importer: TermImporter::default(),
            tree,
            elaborator: Elaborator::new(tree),
            steps: Vec::new(),
            step_sources: Vec::new(),
            steps_by_name: HashMap::default(),
        }
    }

    fn read_statement(&mut self, statement: &'a AnnotatedFormula) -> Result<(), ReadError> {
        let Some(role) = parse_role(self.tree, statement)? else {
            return self
                .elaborator
                .elaborate_declaration(&mut self.bank, statement);
        };
        let name = self.tree.name_text(statement.name);
        let formula = self
            .elaborator
            .elaborate_statement(&mut self.bank, statement)?;
        let variable_names = self.bind_leading_variables(statement.formula, formula);
        let Some(source) = statement.source else {
            return Err(self.create_error(statement.role, format!("`{name}` has no source")));
        };
        let rule = self.read_source(source, role, formula)?;
        if self.steps_by_name.insert(name, self.steps.len()).is_some() {
            let message = format!("an earlier step is also called `{name}`");
            return Err(self.create_error(statement.role, message));
        }
        self.steps.push(Step { formula, rule });
        self.step_sources.push(StepSource {
            statement,
            variable_names,
        });
        Ok(())
    }

    /// Brings the variables of the leading quantifier of `formula`, whose syntax is `node`, into
    /// scope for its annotation. Returns the names of the term variables.
    fn bind_leading_variables(&mut self, node: NodeId, formula: Term) -> Vec<&'a str> {
        let tree = self.tree;
        let mut names = Vec::new();
        let (NodeKind::Binder(Token::Forall), [declarations @ .., _]) =
            (tree.kind(node), tree.children(node))
        else {
            return names;
        };
        let (variables, _) = self.bank.open_universals(formula);
        let mut type_variable_count = 0;
        for &declaration in declarations {
            let (variable, type_node) = tree.split_colon(declaration);
            let NodeKind::Variable(name) = tree.kind(variable) else {
                continue;
            };
            if type_node.is_some_and(|node| tree.token_text(node) == "$tType") {
                let ty = self.bank.types.make_variable(type_variable_count);
                self.elaborator.bind_annotation_type(name, ty);
                type_variable_count += 1;
            } else if let Some(&value) = variables.get(names.len()) {
                self.elaborator.bind_annotation_term(name, value);
                names.push(tree.token_text(variable));
            }
        }
        names
    }

    fn read_source(
        &mut self,
        source: NodeId,
        role: Role,
        formula: Term,
    ) -> Result<Rule, ReadError> {
        let tree = self.tree;
        match (tree.token_text(source), tree.children(source)) {
            ("file", &[_, name]) => self.find_input(name, role, formula).map(Rule::Input),
            ("introduced", &[kind, ..]) if tree.token_text(kind) == "definition" => {
                Ok(Rule::Define)
            }
            ("introduced", &[_, details, ..]) => self.find_axiom(details).map(Rule::Axiom),
            ("inference", [rule, details, parents]) => {
                self.read_inference(*rule, tree.as_list(details), tree.as_list(parents), formula)
            }
            _ => {
                let message = "expected `file(...)`, `introduced(...)` or `inference(...)`";
                Err(self.create_error(source, message))
            }
        }
    }

    /// Returns the index of the input that has the name at `name_node`, `role` and `formula`.
    fn find_input(
        &mut self,
        name_node: NodeId,
        role: Role,
        formula: Term,
    ) -> Result<usize, ReadError> {
        let name = self.tree.token_text(name_node);
        for &input_index in self.input_indices_by_name.get(name).into_iter().flatten() {
            let input = &self.problem.inputs[input_index];
            if input.role == role
                && self
                    .importer
                    .import_term(self.problem_bank, &mut self.bank, input.formula)
                    == formula
            {
                return Ok(input_index);
            }
        }
        let message =
            format!("the problem has no such formula with the name `{name}` and this role");
        Err(self.create_error(name_node, message))
    }

    fn find_axiom(&self, details: NodeId) -> Result<Axiom, ReadError> {
        let items = self.tree.as_list(&details);
        let is_named = |axiom: &Axiom| {
            items
                .iter()
                .any(|&item| self.tree.token_text(item) == axiom.name())
        };
        Axiom::ALL.into_iter().find(is_named).ok_or_else(|| {
            let names = Axiom::ALL.map(Axiom::name).join(", ");
            self.create_error(details, format!("expected the name of an axiom: {names}"))
        })
    }

    fn read_inference(
        &mut self,
        rule: NodeId,
        details: &[NodeId],
        parents: &[NodeId],
        formula: Term,
    ) -> Result<Rule, ReadError> {
        match self.tree.token_text(rule) {
            "negate_conjecture" => self.read_negation(details, parents),
            "skolemize" => self.read_skolemization(rule, details, parents),
            "follows" => self.read_consequence(details, parents, formula),
            "premises" => {
                let message = "a list of premises is not a proof: print one with `--proof tstp`";
                Err(self.create_error(rule, message))
            }
            name => Err(self.create_error(rule, format!("the kernel has no rule called `{name}`"))),
        }
    }

    fn read_negation(&mut self, details: &[NodeId], parents: &[NodeId]) -> Result<Rule, ReadError> {
        let mut conjectures = Vec::new();
        for &parent in parents {
            conjectures.push(self.find_parent(parent)?);
        }
        let mut types = Vec::new();
        for &detail in details {
            if self.tree.token_text(detail) == "bind_type" {
                let (_, value) = self.split_binding(detail)?;
                types.push(self.read_type(value)?);
            }
        }
        Ok(Rule::Negate { conjectures, types })
    }

    fn read_skolemization(
        &mut self,
        rule: NodeId,
        details: &[NodeId],
        parents: &[NodeId],
    ) -> Result<Rule, ReadError> {
        let &[parent] = parents else {
            let message = format!("`skolemize` takes one parent, not {}", parents.len());
            return Err(self.create_error(rule, message));
        };
        let Some(&binding) = details
            .iter()
            .find(|&&node| self.tree.token_text(node) == "skolemize")
        else {
            return Err(
                self.create_error(rule, "the detail `skolemize(VARIABLE, TERM)` is missing")
            );
        };
        let (_, value) = self.split_binding(binding)?;
        Ok(Rule::Skolemize {
            parent: self.find_parent(parent)?,
            witness: self.read_term(value)?,
        })
    }

    fn read_consequence(
        &mut self,
        details: &[NodeId],
        parents: &[NodeId],
        formula: Term,
    ) -> Result<Rule, ReadError> {
        self.bind_local_variables(details, formula)?;
        let mut premises = Vec::new();
        for &parent in parents {
            premises.push(self.read_premise(parent)?);
        }
        let mut quantifier_steps = Vec::new();
        for &detail in details {
            if matches!(self.tree.token_text(detail), "instance" | "witness") {
                quantifier_steps.push(self.read_quantifier_step(detail)?);
            }
        }
        Ok(Rule::Follows {
            premises,
            quantifier_steps,
        })
    }

    /// Binds the variables of each `variables([...])` in `details`. They are numbered after those
    /// of the leading quantifiers of `formula`.
    fn bind_local_variables(&mut self, details: &[NodeId], formula: Term) -> Result<(), ReadError> {
        let tree = self.tree;
        let (leading_variables, _) = self.bank.open_universals(formula);
        let declarations = details
            .iter()
            .filter(|&&detail| tree.token_text(detail) == "variables")
            .flat_map(|&detail| tree.children(detail))
            .flat_map(|list| tree.as_list(list));
        for (&declaration, index) in declarations.zip(leading_variables.len() as u32..) {
            let (name, ty) = self.read_variable_declaration(declaration)?;
            let variable = self.bank.make_variable(index, ty);
            self.elaborator.bind_annotation_term(name, variable);
        }
        Ok(())
    }

    fn read_variable_declaration(&mut self, node: NodeId) -> Result<(NameId, Type), ReadError> {
        let (variable, type_node) = self.tree.split_colon(node);
        let NodeKind::Variable(name) = self.tree.kind(variable) else {
            return Err(self.create_error(variable, "expected a variable"));
        };
        match type_node {
            Some(type_node) => Ok((name, self.read_type(type_node)?)),
            None => Ok((name, Type::INDIVIDUAL)),
        }
    }

    fn read_quantifier_step(&mut self, node: NodeId) -> Result<QuantifierStep, ReadError> {
        let mut arguments = Vec::new();
        for &child in self.tree.children(node) {
            arguments.push(self.read_term(child)?);
        }
        match (self.tree.token_text(node), arguments.as_slice()) {
            ("witness", &[quantified, variable]) => Ok(QuantifierStep::Witness {
                quantified,
                variable,
            }),
            ("instance", [quantified, terms @ ..]) => Ok(QuantifierStep::Instance {
                quantified: *quantified,
                terms: terms.to_vec(),
            }),
            _ => Err(self.create_error(node, "expected a quantified formula and a term")),
        }
    }

    /// Reads `parent` or `parent:[bind_type(T, ...), bind(X, ...), ...]`.
    fn read_premise(&mut self, node: NodeId) -> Result<Premise, ReadError> {
        let tree = self.tree;
        let (parent, bindings) = tree.split_colon(node);
        let step = self.find_parent(parent)?;
        let mut types = Vec::new();
        let mut terms = Vec::new();
        for &binding in bindings.iter().flat_map(|list| tree.as_list(list)) {
            let (variable, value) = self.split_binding(binding)?;
            if tree.token_text(binding) == "bind_type" {
                types.push(self.read_type(value)?);
                continue;
            }
            let name = tree.token_text(variable);
            if self.step_sources[step].variable_names.get(terms.len()) != Some(&name) {
                let message = format!(
                    "`{name}` is not the next variable of `{}`",
                    tree.token_text(parent)
                );
                return Err(self.create_error(variable, message));
            }
            terms.push(self.read_term(value)?);
        }
        Ok(Premise { step, types, terms })
    }

    fn find_parent(&self, node: NodeId) -> Result<StepId, ReadError> {
        let name = self.tree.token_text(node);
        let step = self.steps_by_name.get(name).copied();
        step.ok_or_else(|| self.create_error(node, format!("no earlier step is called `{name}`")))
    }

    /// Returns the variable and the value of a binding such as `bind(X, value)`.
    fn split_binding(&self, node: NodeId) -> Result<(NodeId, NodeId), ReadError> {
        match *self.tree.children(node) {
            [variable, value] => Ok((variable, value)),
            _ => Err(self.create_error(node, "expected a variable and its value")),
        }
    }

    fn read_term(&mut self, node: NodeId) -> Result<Term, ReadError> {
        let expected = (self.tree.token_text(node) == "$fof").then_some(Type::BOOL);
        let content = self.strip_wrapper(node);
        self.elaborator
            .elaborate_annotation_term(&mut self.bank, content, expected)
    }

    fn read_type(&mut self, node: NodeId) -> Result<Type, ReadError> {
        let content = self.strip_wrapper(node);
        self.elaborator
            .elaborate_annotation_type(&mut self.bank, content)
    }

    fn strip_wrapper(&self, node: NodeId) -> NodeId {
        match (self.tree.token_text(node), self.tree.children(node)) {
            ("$fot" | "$fof" | "$tff" | "$thf", &[content]) => content,
            _ => node,
        }
    }

    fn create_error(&self, node: NodeId, message: impl Into<String>) -> ReadError {
        self.tree.create_error(Status::InputError, node, message)
    }
}
