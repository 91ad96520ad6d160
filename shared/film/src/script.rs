//! [`Script`]: whether JavaScript parses, and what it uses that matters to a render.

use crate::markup::ScriptKind;
use oxc_allocator::Allocator;
use oxc_ast::ast::{
    AssignmentExpression, Expression, IdentifierReference, ImportExpression, ObjectProperty, StaticMemberExpression,
    UnaryOperator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{SourceType, Span};

/// A longer script is a library or data, and is left to the browser.
pub(crate) const MAX_SCRIPT_BYTES: usize = 200_000;
/// The parser recurses, at worst once for each byte. Only the part of a stack that is used takes memory.
const STACK_PER_BYTE: usize = 2048;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Use {
    Om,
    /// An assignment to an entry of `window.__timelines`, with the key if it is a literal.
    Registers(Option<String>),
    Canvas,
    /// Any `.play`.
    Play,
    EndlessRepeat,
}

/// Places are byte offsets.
#[derive(Debug, Default)]
pub(crate) struct Script {
    pub error: Option<(usize, String)>,
    pub uses: Vec<(usize, Use)>,
    /// Where each `import()` ends.
    pub imports: Vec<usize>,
}

/// Does work that parses `text`, on a stack that its nesting cannot overflow.
pub(crate) fn with_stack_for<T: Send>(text: &str, work: impl FnOnce() -> T + Send) -> Option<T> {
    let thread = std::thread::Builder::new().stack_size((1 << 20) + text.len() * STACK_PER_BYTE);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).ok()?.join().ok())
}

impl Script {
    /// `in_function` is for a sub-composition's script, which may `return`.
    pub fn parse(text: &str, kind: ScriptKind, in_function: bool) -> Self {
        if text.len() > MAX_SCRIPT_BYTES {
            return Self::default();
        }
        let parse = || {
            let allocator = Allocator::default();
            let source_type = if kind == ScriptKind::Module { SourceType::mjs() } else { SourceType::script() };
            let options = ParseOptions { allow_return_outside_function: in_function, ..ParseOptions::default() };
            let parsed = Parser::new(&allocator, text, source_type).with_options(options).parse();
            let error = parsed.diagnostics.first().map(|error| {
                let at = error.labels.first().map_or(0, |label| label.offset() as usize);
                (at, error.message.to_string())
            });
            let mut script = Self { error, ..Self::default() };
            script.visit_program(&parsed.program);
            script
        };
        with_stack_for(text, parse).unwrap_or_default()
    }

    fn note(&mut self, span: Span, what: Use) {
        self.uses.push((span.start as usize, what));
    }

    /// A global's name, bare or as a property.
    fn name(&mut self, span: Span, name: &str) {
        if matches!(name, "getContext" | "CanvasTexture" | "pretext" | "fitTextFontSize") {
            self.note(span, Use::Canvas);
        }
    }
}

/// The last name of `a`, `window.a` and their like.
pub(crate) fn last_name<'a>(expression: &'a Expression<'_>) -> &'a str {
    match expression {
        Expression::Identifier(identifier) => &identifier.name,
        Expression::StaticMemberExpression(member) => &member.property.name,
        _ => "",
    }
}

impl<'a> Visit<'a> for Script {
    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.name(it.span, &it.name);
    }

    fn visit_static_member_expression(&mut self, it: &StaticMemberExpression<'a>) {
        match (last_name(&it.object), it.property.name.as_str()) {
            ("OM", _) => self.note(it.span, Use::Om),
            (_, "play") => self.note(it.span, Use::Play),
            (_, name) => self.name(it.span, name),
        }
        walk::walk_static_member_expression(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        if let Some(member) =
            it.left.as_member_expression().filter(|member| last_name(member.object()) == "__timelines")
        {
            self.note(it.span, Use::Registers(member.static_property_name().map(str::to_owned)));
        }
        walk::walk_assignment_expression(self, it);
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.imports.push(it.span.end as usize);
        walk::walk_import_expression(self, it);
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        match (it.key.static_name().as_deref(), &it.value) {
            (Some("repeat"), Expression::UnaryExpression(value)) if value.operator == UnaryOperator::UnaryNegation => {
                self.note(it.span, Use::EndlessRepeat);
            }
            _ => {}
        }
        walk::walk_object_property(self, it);
    }
}
