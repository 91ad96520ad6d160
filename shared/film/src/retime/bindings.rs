//! [`Bindings`]: what the names in a program stand for, as far as its text shows.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    AssignmentExpression, AssignmentOperator, CallExpression, Expression, FormalParameters, Program,
    VariableDeclarationKind,
};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use std::collections::{HashMap, HashSet};

/// What runs its callbacks later, when a delay counts from that moment.
const DEFERRING: [&str; 6] = ["setTimeout", "setInterval", "requestAnimationFrame", "addEventListener", "call", "add"];

#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    /// With the value that it starts with.
    Variable(Option<&'a Expression<'a>>),
    /// A part of this value.
    Part(&'a Expression<'a>),
    /// Each item of this list in turn.
    Item(&'a Expression<'a>),
    Function(Span),
    /// Of the function with this span, and its place there.
    Parameter(Span, usize),
    /// A `for` loop's.
    Counter,
    Other,
}

pub(super) struct Binding<'a> {
    pub meaning: Meaning<'a>,
    scope: Span,
    at: u32,
    pub reads: usize,
    /// Each later assignment, with its value if it is a plain one.
    writes: Vec<Option<&'a Expression<'a>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub node: &'a CallExpression<'a>,
    /// The function or loop that it lies in.
    pub body: Span,
    pub is_deferred: bool,
}

#[derive(Default)]
pub(super) struct Bindings<'a> {
    pub all: Vec<Binding<'a>>,
    /// In the order in which they end, so that a chain runs from its start.
    pub calls: Vec<Call<'a>>,
    pub assignments: Vec<&'a AssignmentExpression<'a>>,
    /// By the function's span.
    pub returns: HashMap<Span, &'a Expression<'a>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    references: Vec<(&'a str, u32)>,
    updates: Vec<(&'a str, u32)>,
    /// By the span of a function that has a name.
    callers: HashMap<Span, Vec<Call<'a>>>,
    /// The nodes around the one that is being visited.
    open: Vec<AstKind<'a>>,
}

fn is_function(node: &AstKind<'_>) -> bool {
    matches!(node, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) | AstKind::Program(_))
}

fn is_loop(node: &AstKind<'_>) -> bool {
    use AstKind::{DoWhileStatement, ForInStatement, ForOfStatement, ForStatement, WhileStatement};
    matches!(node, ForStatement(_) | ForOfStatement(_) | ForInStatement(_) | WhileStatement(_) | DoWhileStatement(_))
}

/// The object and the name of a method call.
pub(super) fn method<'a>(call: &'a CallExpression<'a>) -> Option<(&'a Expression<'a>, &'a str)> {
    let Expression::StaticMemberExpression(member) = &call.callee else { return None };
    Some((&member.object, member.property.name.as_str()))
}

pub(super) fn argument<'a>(call: &'a CallExpression<'a>, index: usize) -> Option<&'a Expression<'a>> {
    call.arguments.get(index)?.as_expression()
}

impl<'a> Bindings<'a> {
    pub fn of(program: &'a Program<'a>) -> Self {
        let mut found = Self::default();
        found.visit_program(program);
        found.calls.sort_by_key(|call| call.node.span.end);
        found.references.sort_by_key(|(_, at)| *at);
        for (name, at) in found.references.clone() {
            found.change(name, at, |binding| binding.reads += 1);
        }
        for (name, at) in found.updates.clone() {
            found.change(name, at, |binding| binding.writes.push(None));
        }
        for assignment in found.assignments.clone() {
            let Some(name) = assignment.left.get_identifier_name().filter(|_| !assignment.left.is_member_expression())
            else {
                continue;
            };
            let value = (assignment.operator == AssignmentOperator::Assign).then_some(&assignment.right);
            found.change(name, assignment.span.start, |binding| binding.writes.push(value));
        }
        for call in found.calls.clone() {
            if let Some(function) = found.function(&call.node.callee) {
                found.callers.entry(function).or_default().push(call);
            }
        }
        found
    }

    fn change(&mut self, name: &str, at: u32, change: impl FnOnce(&mut Binding<'a>)) {
        if let Some(id) = self.resolve(name, at) {
            change(&mut self.all[id]);
        }
    }

    fn resolve(&self, name: &str, at: u32) -> Option<usize> {
        let visible = self
            .by_name
            .get(name)?
            .iter()
            .filter(|&&id| (self.all[id].scope.start..=self.all[id].scope.end).contains(&at));
        visible.copied().min_by_key(|&id| (self.all[id].scope.size(), at.wrapping_sub(self.all[id].at)))
    }

    pub fn binding(&self, expression: &Expression<'_>) -> Option<&Binding<'a>> {
        let Expression::Identifier(name) = expression.get_inner_expression() else { return None };
        Some(&self.all[self.resolve(&name.name, name.span.start)?])
    }

    /// The only value that a name ever has.
    pub fn value(&self, name: &Expression<'_>) -> Option<&'a Expression<'a>> {
        let binding = self.binding(name)?;
        match (binding.meaning, &binding.writes[..]) {
            (Meaning::Variable(Some(value)), []) | (Meaning::Variable(None), &[Some(value)]) => Some(value),
            _ => None,
        }
    }

    /// The function and the place of a parameter that is never assigned.
    pub fn parameter(&self, name: &Expression<'_>) -> Option<(Span, usize)> {
        match self.binding(name).filter(|binding| binding.writes.is_empty())?.meaning {
            Meaning::Parameter(function, index) => Some((function, index)),
            _ => None,
        }
    }

    /// The span of the function that a name stands for.
    pub fn function(&self, name: &Expression<'_>) -> Option<Span> {
        match self.binding(name)?.meaning {
            Meaning::Function(span) => Some(span),
            _ => self.value(name).filter(|value| value.is_function()).map(GetSpan::span),
        }
    }

    pub fn callers(&self, function: Span) -> &[Call<'a>] {
        self.callers.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Whether the code in `span`, or any that a value in it comes from, passes `test`.
    pub fn derives(&self, span: Span, test: impl Fn(Span) -> bool) -> bool {
        let (mut queue, mut seen) = (vec![span], HashSet::new());
        while let Some(span) = queue.pop() {
            if test(span) {
                return true;
            }
            let later = &self.references[self.references.partition_point(|(_, at)| *at < span.start)..];
            let names = later.iter().take_while(|(_, at)| *at < span.end);
            for id in names.filter_map(|(name, at)| self.resolve(name, *at)).filter(|id| seen.insert(*id)) {
                queue.extend(self.all[id].writes.iter().flatten().map(|value| value.span()));
                match self.all[id].meaning {
                    Meaning::Variable(Some(value)) | Meaning::Part(value) | Meaning::Item(value) => {
                        queue.push(value.span())
                    }
                    Meaning::Function(span) => queue.push(span),
                    Meaning::Parameter(function, index) => {
                        let given = self.callers(function).iter().filter_map(|call| argument(call.node, index));
                        queue.extend(given.map(GetSpan::span));
                    }
                    _ => {}
                }
            }
        }
        false
    }

    fn nearest(&self, test: impl Fn(&AstKind<'a>) -> bool) -> Span {
        self.open.iter().rev().find(|node| test(node)).map_or(Span::default(), GetSpan::span)
    }

    fn declare(&mut self, name: &'a str, at: u32, scope: Span, meaning: Meaning<'a>) {
        self.by_name.entry(name).or_default().push(self.all.len());
        self.all.push(Binding { meaning, scope, at, reads: 0, writes: Vec::new() });
    }

    fn declare_parameters(&mut self, function: Span, parameters: &'a FormalParameters<'a>) {
        let list = match self.open.last() {
            Some(AstKind::CallExpression(call)) => method(call).filter(|(_, name)| *name == "forEach"),
            _ => None,
        };
        for (index, parameter) in parameters.items.iter().enumerate() {
            let is_whole = parameter.pattern.is_binding_identifier();
            for name in parameter.pattern.get_binding_identifiers() {
                let meaning = match list {
                    _ if !is_whole => Meaning::Other,
                    Some((list, _)) if index == 0 => Meaning::Item(list),
                    _ => Meaning::Parameter(function, index),
                };
                self.declare(name.name.as_str(), name.span.start, function, meaning);
            }
        }
    }

    fn is_deferred(&self) -> bool {
        self.open.windows(2).any(|pair| match pair {
            [AstKind::CallExpression(call), inner] => {
                is_function(inner) && DEFERRING.contains(&crate::script::last_name(&call.callee))
            }
            [AstKind::ObjectProperty(property), inner] => {
                is_function(inner) && property.key.static_name().is_some_and(|name| name.starts_with("on"))
            }
            _ => false,
        })
    }
}

impl<'a> Visit<'a> for Bindings<'a> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let is_block =
            |node: &AstKind<'_>| is_function(node) || is_loop(node) || matches!(node, AstKind::BlockStatement(_));
        match node {
            AstKind::VariableDeclaration(declaration) => {
                let is_var = declaration.kind == VariableDeclarationKind::Var;
                let scope = if is_var { self.nearest(is_function) } else { self.nearest(is_block) };
                for one in &declaration.declarations {
                    let meaning = match (self.open.last(), &one.init) {
                        (Some(AstKind::ForStatement(_)), _) => Meaning::Counter,
                        (Some(AstKind::ForOfStatement(each)), _) if one.id.is_binding_identifier() => {
                            Meaning::Item(&each.right)
                        }
                        (_, value) if one.id.is_binding_identifier() => Meaning::Variable(value.as_ref()),
                        (_, value) => value.as_ref().map_or(Meaning::Other, Meaning::Part),
                    };
                    for name in one.id.get_binding_identifiers() {
                        self.declare(name.name.as_str(), name.span.start, scope, meaning);
                    }
                }
            }
            AstKind::Function(function) => {
                if let Some(name) = &function.id {
                    let scope = self.nearest(is_function);
                    self.declare(name.name.as_str(), name.span.start, scope, Meaning::Function(function.span));
                }
                self.declare_parameters(function.span, &function.params);
            }
            AstKind::ArrowFunctionExpression(function) => self.declare_parameters(function.span, &function.params),
            AstKind::ReturnStatement(statement) => {
                let function = self.nearest(is_function);
                self.returns.extend(statement.argument.as_ref().map(|value| (function, value)));
            }
            AstKind::CallExpression(node) => {
                let body = self.nearest(|node| is_function(node) || is_loop(node));
                self.calls.push(Call { node, body, is_deferred: self.is_deferred() });
            }
            AstKind::AssignmentExpression(assignment) => self.assignments.push(assignment),
            AstKind::UpdateExpression(update) if !update.argument.is_member_expression() => {
                self.updates.extend(update.argument.get_identifier_name().map(|name| (name, update.span.start)));
            }
            AstKind::IdentifierReference(name) => self.references.push((name.name.as_str(), name.span.start)),
            _ => {}
        }
        self.open.push(node);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.open.pop();
    }
}
