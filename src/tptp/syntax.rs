//! The syntax tree of one file, stored in flat arrays.
//!
//! A tree refers to no term bank, so all problems that include a file can share its tree.

use super::error::ReadError;
use super::language::Language;
pub use super::lexer::Token;
use super::status::Status;
use smallvec::SmallVec;
use std::sync::Arc;

/// The densest input has about one node in this many bytes.
const MIN_BYTES_PER_NODE: usize = 4;

/// An interned name of one syntax tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NameId(u32);

impl NameId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A node of one syntax tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// A symbol, distinct object or TH1 constant. The children are its parenthesized arguments.
    Word(NameId),
    Variable(NameId),
    Number(Token, NameId),
    Not,
    /// A binary operator. An associative one has two or more children.
    Infix(Token),
    /// A connective in parentheses, used as a term.
    ConnectiveTerm(Token),
    /// The children are the bound variables, each optionally a `Colon` with its type, and the body.
    Binder(Token),
    /// `left : right`
    Colon,
    /// `left := right`
    Assign,
    /// `$let`. The children are the declarations, the definitions and the body.
    Let,
    /// `[a, b, ...]`
    List,
}

struct NodeData {
    kind: NodeKind,
    /// The byte offset of the node's token in the text.
    offset: u32,
    first_child_index: u32,
    child_count: u32,
}

pub enum Statement {
    Formula(AnnotatedFormula),
    /// `selection` is the list of the formula names to include, if there is one.
    Include {
        path: NodeId,
        selection: Option<NodeId>,
    },
}

/// `language(name, role, formula, source).`
pub struct AnnotatedFormula {
    pub language: Language,
    pub name: NameId,
    pub role: NodeId,
    pub formula: NodeId,
    pub source: Option<NodeId>,
}

/// The statements of one file, with the nodes and names that they refer to.
pub struct SyntaxTree {
    pub statements: Vec<Statement>,
    path: Box<str>,
    text: String,
    names: Vec<Arc<str>>,
    nodes: Vec<NodeData>,
    children: Vec<NodeId>,
}

impl SyntaxTree {
    /// Creates an empty tree with enough capacity for a text of `byte_count` bytes.
    pub(super) fn new(path: &str, byte_count: usize) -> Self {
        let node_capacity = byte_count / MIN_BYTES_PER_NODE;
        Self {
            statements: Vec::new(),
            path: path.into(),
            text: String::new(),
            names: Vec::new(),
            nodes: Vec::with_capacity(node_capacity),
            children: Vec::with_capacity(node_capacity),
        }
    }

    /// Stores the `text` that the tree was parsed from, for error messages.
    pub(super) fn set_text(&mut self, text: String) {
        self.text = text;
    }

    pub(super) fn add_name(&mut self, text: &str) -> NameId {
        self.names.push(text.into());
        NameId(self.names.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn add_node(&mut self, kind: NodeKind, offset: u32, children: &[NodeId]) -> NodeId {
        self.nodes.push(NodeData {
            kind,
            offset,
            first_child_index: self.children.len() as u32,
            child_count: children.len() as u32,
        });
        // Most nodes have at most two children, for which a loop is faster than `memcpy`.
        for &child in children {
            self.children.push(child);
        }
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub(super) fn name_count(&self) -> usize {
        self.names.len()
    }

    #[inline]
    pub fn kind(&self, node: NodeId) -> NodeKind {
        self.nodes[node.0 as usize].kind
    }

    #[inline]
    pub fn children(&self, node: NodeId) -> &[NodeId] {
        let data = &self.nodes[node.0 as usize];
        &self.children[data.first_child_index as usize..][..data.child_count as usize]
    }

    /// Returns the text of `name`, which has quotes only if it needs them.
    #[inline]
    pub fn name_text(&self, name: NameId) -> &Arc<str> {
        &self.names[name.index()]
    }

    /// Returns the text of a word, variable or number, and `""` for any other `node`.
    pub fn token_text(&self, node: NodeId) -> &str {
        match self.kind(node) {
            NodeKind::Word(name) | NodeKind::Variable(name) | NodeKind::Number(_, name) => {
                self.name_text(name)
            }
            _ => "",
        }
    }

    /// Returns the items of `node` if it is a list, and otherwise `node` alone.
    pub fn as_list<'a>(&'a self, node: &'a NodeId) -> &'a [NodeId] {
        if self.kind(*node) == NodeKind::List {
            self.children(*node)
        } else {
            std::slice::from_ref(node)
        }
    }

    /// Returns the two sides of `left : right`, and for any other `node` the node and `None`.
    pub fn split_colon(&self, node: NodeId) -> (NodeId, Option<NodeId>) {
        match (self.kind(node), self.children(node)) {
            (NodeKind::Colon, &[left, right]) => (left, Some(right)),
            _ => (node, None),
        }
    }

    /// Returns the head and the arguments of `f(a, b)` or `(f @ a) @ b`.
    pub fn split_application(&self, node: NodeId) -> (NodeId, SmallVec<NodeId, 8>) {
        let mut head = node;
        let mut arguments = SmallVec::new();
        while self.kind(head) == NodeKind::Infix(Token::At) {
            let children = self.children(head);
            arguments.extend(children[1..].iter().rev().copied());
            head = children[0];
        }
        if let NodeKind::Word(_) = self.kind(head) {
            arguments.extend(self.children(head).iter().rev().copied());
        }
        arguments.reverse();
        (head, arguments)
    }

    /// Creates an error that is located at `node`.
    #[cold]
    pub fn create_error(
        &self,
        status: Status,
        node: NodeId,
        message: impl Into<String>,
    ) -> ReadError {
        let offset = self.nodes[node.0 as usize].offset as usize;
        ReadError::at(status, &self.path, &self.text, offset, message.into())
    }
}
