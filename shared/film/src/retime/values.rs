//! What an expression is worth without running it: a sum of seconds, a selector or a timeline.

use super::bindings::{Bindings, Meaning, argument, method};
use crate::script::last_name;
use oxc_ast::ast::{BinaryOperator, CallExpression, Expression, ObjectPropertyKind, UnaryOperator};
use oxc_span::Span;

/// How far names are followed. It also ends a circle of them.
const DEPTH: u32 = 12;
/// An index times at most this is a stagger, which stays in the scene where it begins.
const STAGGER: f64 = 0.25;
const FINDERS: [&str; 5] = ["querySelector", "querySelectorAll", "toArray", "$", "$$"];

/// A number in the text, and by how much a sum grows with it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Term {
    pub span: Span,
    pub value: f64,
    pub weight: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sum {
    /// With any parameter at 0.
    pub value: f64,
    /// The largest number that is added.
    pub term: Option<Term>,
    /// A number that it adds by name, and how often that name is read.
    pub constant: Option<(Term, usize)>,
    /// A function, one of its parameters, and the weight of that.
    pub parameter: Option<(Span, usize, f64)>,
}

impl Sum {
    fn number(span: Span, value: f64) -> Self {
        Self { value, term: Some(Term { span, value, weight: 1.0 }), ..Self::default() }
    }

    fn times(self, factor: f64) -> Self {
        let scaled = |term: Term| (factor > 0.0).then_some(Term { weight: term.weight * factor, ..term });
        Self {
            value: self.value * factor,
            term: self.term.and_then(scaled),
            constant: self.constant.and_then(|(term, reads)| Some((scaled(term)?, reads))),
            parameter: self.parameter.map(|(function, index, weight)| (function, index, weight * factor)),
        }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let sum = Self {
            value: self.value + other.value,
            term: self.term.into_iter().chain(other.term).max_by(|a, b| a.value.total_cmp(&b.value)),
            constant: self.constant.or(other.constant),
            parameter: self.parameter.or(other.parameter),
        };
        (self.parameter.is_none() || other.parameter.is_none()).then_some(sum)
    }
}

pub(super) fn text<'a>(expression: &'a Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(text) => Some(text.value.as_str()),
        Expression::TemplateLiteral(text) if text.expressions.is_empty() => Some(text.quasis[0].value.raw.as_str()),
        _ => None,
    }
}

impl<'a> Bindings<'a> {
    /// A property of an object that is written out, here or under a name.
    pub fn property(&self, object: &'a Expression<'a>, name: &str) -> Option<&'a Expression<'a>> {
        let Expression::ObjectExpression(object) = self.value(object).unwrap_or(object) else { return None };
        object.properties.iter().rev().find_map(|property| match property {
            ObjectPropertyKind::ObjectProperty(one) if one.key.is_specific_static_name(name) => Some(&one.value),
            _ => None,
        })
    }

    pub fn sum(&self, expression: &'a Expression<'a>) -> Option<Sum> {
        self.sum_within(expression, &mut 200).filter(|sum| sum.value.is_finite())
    }

    /// The value of a sum that has no parameter.
    pub fn number(&self, expression: &'a Expression<'a>) -> Option<f64> {
        self.sum(expression).filter(|sum| sum.parameter.is_none()).map(|sum| sum.value)
    }

    fn sum_within(&self, expression: &'a Expression<'a>, steps: &mut u32) -> Option<Sum> {
        *steps = steps.checked_sub(1)?;
        match expression.get_inner_expression() {
            Expression::NumericLiteral(number) => Some(Sum::number(number.span, number.value)),
            Expression::UnaryExpression(unary) if unary.operator == UnaryOperator::UnaryNegation => {
                match &unary.argument {
                    Expression::NumericLiteral(number) => Some(Sum::number(unary.span, -number.value)),
                    other => Some(self.sum_within(other, steps)?.times(-1.0)),
                }
            }
            Expression::BinaryExpression(binary) => {
                let sides = [(&binary.left, &binary.right), (&binary.right, &binary.left)];
                let is_stagger = |(index, step): (&Expression<'_>, &Expression<'_>)| {
                    let is_small = matches!(step, Expression::NumericLiteral(step) if step.value <= STAGGER);
                    is_small && self.is_index(index)
                };
                if binary.operator == BinaryOperator::Multiplication && sides.into_iter().any(is_stagger) {
                    return Some(Sum::default());
                }
                let (left, right) = (self.sum_within(&binary.left, steps)?, self.sum_within(&binary.right, steps)?);
                let is_plain = left.parameter.is_none() && right.parameter.is_none();
                let plain = |value| is_plain.then_some(Sum { value, ..Sum::default() });
                match binary.operator {
                    BinaryOperator::Addition => left.plus(right),
                    BinaryOperator::Subtraction => left.plus(right.times(-1.0)),
                    BinaryOperator::Multiplication if right.value == 1e3 && right.parameter.is_none() => {
                        Some(left.times(1e3))
                    }
                    BinaryOperator::Multiplication => plain(left.value * right.value),
                    BinaryOperator::Division => plain(left.value / right.value),
                    _ => None,
                }
            }
            Expression::StaticMemberExpression(member) => {
                let value = self.sum_within(self.property(&member.object, &member.property.name)?, steps)?.value;
                Some(Sum { value, ..Sum::default() })
            }
            name => match self.parameter(name) {
                Some((function, index)) => Some(Sum { parameter: Some((function, index, 1.0)), ..Sum::default() }),
                None => {
                    let sum = self.sum_within(self.value(name)?, steps)?;
                    Some(Sum { term: None, constant: sum.term.zip(self.binding(name).map(|one| one.reads)), ..sum })
                }
            },
        }
    }

    /// Whether it is a loop's counter, or the second parameter of a callback.
    fn is_index(&self, name: &Expression<'_>) -> bool {
        self.binding(name).is_some_and(|binding| match binding.meaning {
            Meaning::Parameter(function, 1) => self.callers(function).is_empty(),
            meaning => matches!(meaning, Meaning::Counter),
        })
    }

    /// A selector for the elements that an expression stands for.
    pub fn selector(&self, mut expression: &'a Expression<'a>) -> Option<String> {
        for _ in 0..DEPTH {
            expression = match expression.get_inner_expression() {
                Expression::ArrayExpression(array) => {
                    let items = array.elements.iter().map(|item| text(item.as_expression()?));
                    return Some(items.collect::<Option<Vec<_>>>()?.join(","));
                }
                Expression::CallExpression(call) => match last_name(&call.callee) {
                    "getElementById" => return Some(format!("#{}", text(argument(call, 0)?)?)),
                    name if FINDERS.contains(&name) => argument(call, 0)?,
                    _ => return None,
                },
                other if text(other).is_some() => return text(other).map(str::to_owned),
                name => match self.binding(name)?.meaning {
                    Meaning::Item(list) => list,
                    _ => self.value(name)?,
                },
            };
        }
        None
    }

    /// The `gsap.timeline()` call whose timeline an expression stands for.
    pub fn timeline(&self, mut expression: &'a Expression<'a>) -> Option<&'a CallExpression<'a>> {
        let mut names = 0;
        while names < DEPTH {
            expression = match expression.get_inner_expression() {
                Expression::AssignmentExpression(assignment) => &assignment.right,
                Expression::CallExpression(call) if method(call).is_some() => match method(call)? {
                    (object, "timeline") if last_name(object) == "gsap" => return Some(call),
                    (object, _) => object,
                },
                other => {
                    names += 1;
                    self.source_of(other)?
                }
            };
        }
        None
    }

    /// What a name holds, a function returns, or an entry of `__timelines` was given.
    fn source_of(&self, expression: &'a Expression<'a>) -> Option<&'a Expression<'a>> {
        if let Expression::CallExpression(call) = expression {
            return self.returns.get(&self.function(&call.callee)?).copied();
        }
        if let Some(member) = expression.as_member_expression() {
            let key = member.static_property_name().filter(|_| last_name(member.object()) == "__timelines")?;
            return self.registered().into_iter().find(|(own, _)| own.as_deref() == Some(key)).map(|(_, value)| value);
        }
        let Some((function, index)) = self.parameter(expression) else { return self.value(expression) };
        // Every caller must pass the same thing.
        let mut given = self.callers(function).iter().map(|call| argument(call.node, index));
        let first = given.next()??;
        let origin = |one: &Expression<'_>| self.binding(one).map(std::ptr::from_ref);
        given.all(|other| origin(first).is_some() && other.and_then(origin) == origin(first)).then_some(first)
    }

    /// What is put in `window.__timelines`, each with its key if that is written out.
    pub fn registered(&self) -> Vec<(Option<String>, &'a Expression<'a>)> {
        let mut found = Vec::new();
        for &assignment in &self.assignments {
            let Some(member) = assignment.left.as_member_expression() else { continue };
            match (last_name(member.object()), member.static_property_name(), &assignment.right) {
                ("__timelines", key, value) => found.push((key.map(str::to_owned), value)),
                (_, Some("__timelines"), Expression::ObjectExpression(object)) => {
                    for property in &object.properties {
                        if let ObjectPropertyKind::ObjectProperty(one) = property {
                            found.push((one.key.static_name().map(Into::into), &one.value));
                        }
                    }
                }
                _ => {}
            }
        }
        found
    }
}
