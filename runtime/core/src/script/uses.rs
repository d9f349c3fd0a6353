//! Lists the calls and the fields in a script's syntax tree, for the checker.

use std::collections::BTreeSet;

use rhai::{AST, ASTFlags, ASTNode, Expr, FnCallExpr, Position, Stmt};

/// Rhai's walk visits an arm of a `switch` once for each of its values, so nested ones can take exponential time.
const MAX_VISITS: usize = 2_000_000;

/// What a function is called on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Receiver {
    /// `f()`.
    None,
    /// `this.f()`.
    This,
    /// `other.f()`.
    Other,
}

pub(super) struct Call {
    pub function: String,
    /// The function that contains the call. Empty at the top level.
    pub caller: String,
    pub receiver: Receiver,
    /// For each argument in the parentheses, its text if it is a string literal.
    pub arguments: Vec<Option<String>>,
    pub line: Option<usize>,
}

impl Call {
    /// How many arguments come before the parentheses. For a built-in function, `a.f(b)` means `f(a, b)`.
    pub fn receiver_count(&self) -> usize {
        usize::from(self.receiver != Receiver::None)
    }

    /// How many arguments a built-in function gets.
    pub fn built_in_count(&self) -> usize {
        self.receiver_count() + self.arguments.len()
    }

    /// The string literal that a built-in function gets as this argument.
    pub fn literal(&self, index: usize) -> Option<&str> {
        self.arguments.get(index.checked_sub(self.receiver_count())?)?.as_deref()
    }
}

/// `this.name` or `this["name"]`.
pub(super) struct FieldUse {
    pub name: String,
    pub function: String,
    pub line: Option<usize>,
}

#[derive(Default)]
pub(super) struct Uses {
    pub calls: Vec<Call>,
    pub fields: Vec<FieldUse>,
    /// The name of a function is among these where it is used as a pointer.
    pub variables: BTreeSet<String>,
    /// Whatever may be the key of a map: properties, the keys of map literals, and strings.
    pub map_keys: BTreeSet<String>,
    visits: usize,
}

impl Uses {
    /// `None` if the script is too large to look through.
    pub fn of(ast: &AST) -> Option<Self> {
        let names = BTreeSet::from_iter(ast.iter_functions().map(|function| function.name));
        // Picking out one function looks at all of them.
        let mut uses = Self { visits: names.len().saturating_mul(names.len()), ..Self::default() };
        if !ast.clone_statements_only().walk(&mut |path: &[ASTNode]| uses.visit(path, "")) {
            return None;
        }
        for caller in names {
            // Not `clone_functions_only_filtered`, which ignores its filter in Rhai 1.27.
            let mut part = ast.clone_functions_only();
            part.retain_functions(|_, _, name, _| name == caller);
            if !part.walk(&mut |path: &[ASTNode]| uses.visit(path, caller)) {
                return None;
            }
        }
        Some(uses)
    }

    /// The path ends with the node that is visited. Returns whether to go on.
    fn visit(&mut self, path: &[ASTNode], caller: &str) -> bool {
        match path.last() {
            // Rhai's walk leaves out the value of a `break`.
            Some(ASTNode::Stmt(Stmt::BreakLoop(Some(value), ..))) => {
                value.walk(&mut Vec::new(), &mut |path: &[ASTNode]| self.visit(path, caller));
            }
            Some(ASTNode::Stmt(Stmt::FnCall(call, position)) | ASTNode::Expr(Expr::FnCall(call, position))) => {
                self.note_call(call, Receiver::None, *position, caller);
            }
            Some(ASTNode::Expr(method @ Expr::MethodCall(call, position))) => {
                let receiver = if follows_this(method, path) { Receiver::This } else { Receiver::Other };
                self.note_call(call, receiver, *position, caller);
            }
            Some(ASTNode::Expr(key @ Expr::Property(property, _))) => self.note_key(&property.2, key, path, caller),
            Some(ASTNode::Expr(key @ Expr::StringConstant(text, _))) => self.note_key(text, key, path, caller),
            Some(ASTNode::Expr(Expr::Map(map, _))) => self.map_keys.extend(map.1.keys().map(ToString::to_string)),
            Some(ASTNode::Expr(Expr::Variable(variable, ..))) => {
                self.variables.insert(variable.1.to_string());
            }
            _ => {}
        }
        self.visits = self.visits.saturating_add(1);
        self.visits < MAX_VISITS
    }

    fn note_call(&mut self, call: &FnCallExpr, receiver: Receiver, position: Position, caller: &str) {
        if call.is_operator_call() || !call.name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return;
        }
        let literal = |argument: &Expr| match argument {
            Expr::StringConstant(text, _) => Some(text.to_string()),
            _ => None,
        };
        self.calls.push(Call {
            function: call.name.to_string(),
            caller: caller.to_owned(),
            receiver,
            arguments: call.args.iter().map(literal).collect(),
            line: position.line(),
        });
    }

    fn note_key(&mut self, name: &str, key: &Expr, path: &[ASTNode], caller: &str) {
        self.map_keys.insert(name.to_owned());
        if follows_this(key, path) {
            let line = key.position().line();
            self.fields.push(FieldUse { name: name.to_owned(), function: caller.to_owned(), line });
        }
    }
}

/// Whether it is the first link after `this` in a chain. Rhai nests `this.a.b` as `this.(a.b)`.
fn follows_this(link: &Expr, path: &[ASTNode]) -> bool {
    path.iter().rev().skip(1).take(2).any(|node| {
        let ASTNode::Expr(outer @ (Expr::Dot(chain, ..) | Expr::Index(chain, ..))) = node else { return false };
        // With this flag, the right side is an index that is worked out, as in `this["name".to_lower()]`.
        let is_last_link = outer.options().contains(ASTFlags::BREAK);
        let first = match &chain.rhs {
            Expr::Dot(rest, ..) | Expr::Index(rest, ..) if !is_last_link => &rest.lhs,
            only => only,
        };
        matches!(chain.lhs, Expr::ThisPtr(_)) && std::ptr::eq(first, link)
    })
}
