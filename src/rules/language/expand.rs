//! Gives names their meaning: unrolls `for`, inlines `def` and `let`, and hands the terms to type inference.
//!
//! Expansion is evaluation. Types, operations, definitions and literals are values like terms, so `for` and the
//! arguments of a definition can range over any of them.

use super::literal::{self, Literal};
use super::parser::within;
use super::syntax::*;
use super::typing::{Application, NodeId, Place, Terms};
use super::{Instance, Rule};
use crate::diagnostic::{Diagnostic, Source};
use crate::ir::{Element, Flags, Name, Type};
use crate::ops::{Effects, Modes, Op};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Expressions inside one another once definitions are inlined. It also stops a definition that uses itself.
const MAX_DEPTH: usize = 200;
/// Expressions evaluated and lanes of constants written, for one file.
const MAX_STEPS: usize = 2_000_000;
const MAX_INSTANCES: usize = 4096;
const MAX_LANES: u32 = 1024;
/// Parameters and `let` names in scope at once.
const MAX_LOCALS: usize = 2000;

type Expanded<T> = Result<T, Diagnostic>;

#[derive(Clone)]
enum Value<'a> {
    Term(NodeId),
    /// Becomes a term anew at each use, so that it can take several types.
    Literal(Literal, Place<'a>),
    Type(Type),
    Op(Op),
    Definition(&'a Definition),
    Tuple(Rc<[Value<'a>]>),
    List(Rc<[Value<'a>]>),
}

/// The text being expanded: a rule, or the body of a definition.
struct Scope<'a> {
    source: &'a Source,
    locals: Vec<(Name, Value<'a>)>,
    /// Only on a rule's left side does an unknown name make a variable.
    binds_variables: bool,
}

#[derive(Default)]
pub struct Expander<'a> {
    definitions: FxHashMap<Name, &'a Definition>,
    /// The types and operations met so far, and `None` for names that are neither.
    vocabulary: FxHashMap<Name, Option<Value<'a>>>,
    terms: Terms<'a>,
    depth: usize,
    steps: usize,
}

impl<'a> Expander<'a> {
    /// Starts on a file. What was learnt of names and types in earlier ones is kept.
    pub fn enter(&mut self, definitions: FxHashMap<Name, &'a Definition>) {
        self.definitions = definitions;
        self.steps = 0;
    }

    pub fn rule(&mut self, text: &'a RuleText, source: &'a Source) -> Expanded<Rule> {
        let context = format!("rule `{}`", text.name.name);
        let mut instances = vec![];
        for scope in self.combinations(text, source).map_err(|error| within(error, &context))? {
            let choices = scope.locals.clone();
            let instance = self.instance(text, scope);
            instances.push(instance.map_err(|error| within(error, &(context.clone() + &describe(&choices))))?);
        }
        let &RuleText {
            name,
            section: Section { family, ref targets, phase },
            fp,
            until,
            shapes,
            error,
            is_equality,
            span,
            ..
        } = text;
        let source = source.clone();
        let unless = text.unless.iter().map(|other| other.name).collect();
        Ok(Rule {
            name: name.name,
            unless,
            family,
            targets: targets.clone(),
            phase,
            fp,
            until,
            shapes,
            error,
            is_equality,
            instances,
            source,
            span,
        })
    }

    /// One scope for each choice from every `for`. A list among the choices stands for its members.
    fn combinations(&mut self, text: &'a RuleText, source: &'a Source) -> Expanded<Vec<Scope<'a>>> {
        let mut scopes = vec![Scope { source, locals: vec![], binds_variables: false }];
        for Loop { names, choices } in &text.loops {
            for mut outer in std::mem::take(&mut scopes) {
                for choice in choices {
                    let place = outer.place(choice);
                    for value in self.evaluate(choice, &mut outer)?.spread().iter() {
                        if value.holds_terms() {
                            return Err(place.error("`for` ranges over types, operations, definitions and literals"));
                        }
                        if scopes.len() == MAX_INSTANCES {
                            return Err(place.error(format!("a rule may have at most {MAX_INSTANCES} instances")));
                        }
                        self.spend(outer.locals.len(), place)?;
                        let mut scope = Scope { locals: outer.locals.clone(), ..outer };
                        scope.bind(names, value.clone(), place)?;
                        scopes.push(scope);
                    }
                }
            }
        }
        Ok(scopes)
    }

    fn instance(&mut self, text: &'a RuleText, mut scope: Scope<'a>) -> Expanded<Instance> {
        scope.binds_variables = true;
        let left = self.unscoped(&text.left, &mut scope)?;
        let left = self.term(left, scope.place(&text.left))?;
        scope.binds_variables = false;
        let right = self.unscoped(&text.right, &mut scope)?;
        let right = self.term(right, scope.place(&text.right))?;
        let ty = self.terms.type_of(left).or_else(|error| self.terms.type_of(right).map_err(|_| error))?;
        self.terms.require(left, ty, scope.place(&text.left))?;
        self.terms.require(right, ty, scope.place(&text.right))?;
        let mut conditions = vec![];
        for condition in &text.conditions {
            let place = scope.place(condition);
            for member in self.unscoped(condition, &mut scope)?.spread().iter() {
                let id = self.term(member.clone(), place)?;
                self.terms.require(id, Type::I1.with_lanes(self.terms.type_of(id)?.lanes), place)?;
                conditions.push(id);
            }
        }
        let instance = self.terms.finish(left, right, &conditions)?;
        self.spend(instance.terms.iter().map(|term| term.ty.lanes as usize / 16).sum(), scope.place(&text.left))?;
        Ok(instance)
    }

    /// Leaves what the expression binds with `let` in `scope`, so that a rule's conditions can use it.
    fn unscoped(&mut self, mut expression: &'a Expression, scope: &mut Scope<'a>) -> Expanded<Value<'a>> {
        if let ExpressionKind::Let(bindings, body) = &expression.kind {
            self.bind(bindings, scope)?;
            expression = body;
        }
        self.evaluate(expression, scope)
    }

    fn bind(&mut self, bindings: &'a [Binding], scope: &mut Scope<'a>) -> Expanded<()> {
        bindings.iter().try_for_each(|binding| {
            let value = self.evaluate(&binding.value, scope)?;
            scope.bind(&binding.names, value, scope.place(&binding.value))
        })
    }

    fn spend(&mut self, steps: usize, place: Place) -> Expanded<()> {
        self.steps += steps;
        if self.steps > MAX_STEPS {
            return Err(place.error(format!("the file expands to more than {MAX_STEPS} terms")));
        }
        Ok(())
    }

    fn evaluate(&mut self, expression: &'a Expression, scope: &mut Scope<'a>) -> Expanded<Value<'a>> {
        let place = scope.place(expression);
        self.spend(1, place)?;
        if self.depth == MAX_DEPTH {
            return Err(place.error(format!("expands more than {MAX_DEPTH} deep; a definition may not use itself")));
        }
        self.depth += 1;
        let value = match &expression.kind {
            ExpressionKind::Name(name) => self.name(*name, scope, place)?,
            ExpressionKind::Integer(value) => Value::Literal(Literal::Integer(*value), place),
            ExpressionKind::Float(text) => Value::Literal(Literal::Float(*text), place),
            ExpressionKind::Tuple(members) => Value::Tuple(self.members(members, scope, place)?),
            ExpressionKind::List(members) => Value::List(self.members(members, scope, place)?),
            ExpressionKind::Typed(parts) => {
                let value = self.evaluate(&parts[0], scope)?;
                let (id, ty) = (self.term(value, place)?, self.type_named(&parts[1], scope)?);
                self.terms.require(id, ty, place)?;
                Value::Term(id)
            }
            ExpressionKind::Call(call) => self.call(call, scope, place)?,
            ExpressionKind::Let(bindings, body) => {
                let mut inner = Scope { locals: scope.locals.clone(), binds_variables: false, ..*scope };
                self.spend(inner.locals.len() / 16, place)?;
                self.bind(bindings, &mut inner)?;
                self.evaluate(body, &mut inner)?
            }
        };
        self.depth -= 1;
        Ok(value)
    }

    fn each(&mut self, expressions: &'a [Expression], scope: &mut Scope<'a>) -> Expanded<Vec<Value<'a>>> {
        expressions.iter().map(|expression| self.evaluate(expression, scope)).collect()
    }

    /// A list may hold tuples, and nothing nests deeper.
    fn members(&mut self, members: &'a [Expression], scope: &mut Scope<'a>, place: Place) -> Expanded<Rc<[Value<'a>]>> {
        let values = self.each(members, scope)?;
        let is_flat = |value: &Value| !matches!(value, Value::Tuple(_) | Value::List(_));
        self.spend(
            values.iter().map(|value| if let Value::Tuple(inner) = value { inner.len() } else { 0 }).sum(),
            place,
        )?;
        match values
            .iter()
            .all(|value| is_flat(value) || matches!(value, Value::Tuple(inner) if inner.iter().all(is_flat)))
        {
            true => Ok(values.into()),
            false => Err(place.error("lists and tuples nest no deeper than a list of tuples")),
        }
    }

    fn look_up(&mut self, name: Name, scope: &Scope<'a>) -> Option<Value<'a>> {
        if let Some((_, value)) = scope.locals.iter().rev().find(|(local, _)| *local == name) {
            return Some(value.clone());
        }
        if let Some(definition) = self.definitions.get(&name) {
            return Some(Value::Definition(definition));
        }
        let meaning = || Type::from_short(&name).map(Value::Type).or_else(|| Op::named(&name).map(Value::Op));
        self.vocabulary.entry(name).or_insert_with(meaning).clone()
    }

    fn name(&mut self, name: Name, scope: &mut Scope<'a>, place: Place<'a>) -> Expanded<Value<'a>> {
        match self.look_up(name, scope) {
            Some(Value::Definition(definition)) if definition.parameters.is_empty() => {
                self.inline(definition, vec![], place)
            }
            Some(Value::Type(ty)) if ty.lanes > MAX_LANES => {
                Err(place.error(format!("a type in a rule may have at most {MAX_LANES} lanes")))
            }
            Some(value) => Ok(value),
            None if name == "undef" => Ok(Value::Literal(Literal::Undef, place)),
            None if name == "poison" => Ok(Value::Literal(Literal::Poison, place)),
            None if scope.binds_variables => {
                let bare = name.trim_start_matches(['#', '$']);
                if let Some((other, _)) =
                    scope.locals.iter().find(|(local, _)| local.trim_start_matches(['#', '$']) == bare)
                {
                    return Err(place.error(format!("`{name}` is spelled `{other}` earlier in the rule")));
                }
                let variable = Value::Term(self.terms.variable(name, place));
                scope.bind(&[Word { name, span: place.span }], variable.clone(), place)?;
                Ok(variable)
            }
            None => Err(place.error(format!("`{name}` is not defined, and the left side does not bind it"))),
        }
    }

    fn call(&mut self, call: &'a Call, scope: &mut Scope<'a>, place: Place<'a>) -> Expanded<Value<'a>> {
        let callee = self.look_up(call.callee.name, scope);
        let arguments = self.each(&call.arguments, scope)?;
        let is_plain = call.result.is_none() && call.attributes.is_empty();
        let at_callee = Place { span: call.callee.span, ..place };
        let op = match callee {
            Some(Value::Op(op)) => op,
            Some(Value::Definition(definition)) if is_plain => return self.inline(definition, arguments, place),
            Some(Value::Definition(_)) => return Err(at_callee.error("only an operation takes `<type>` or `[flags]`")),
            Some(_) => return Err(at_callee.error(format!("`{}` is a value here, not an operation", call.callee.name))),
            None => return self.type_function(call.callee.name, &arguments, at_callee),
        };
        if let [Value::Literal(Literal::Integer(a), _), Value::Literal(Literal::Integer(b), _)] = arguments[..]
            && is_plain
            && let Some(value) = literal::fold(op.name(), a, b)
        {
            return Ok(Value::Literal(Literal::Integer(value), place));
        }
        if op.effects() == Effects::Ordered {
            return Err(at_callee.error(format!("`{}` has an effect, and rules rewrite only values", op.name())));
        }
        let stated = call.result.as_ref().map(|ty| self.type_named(ty, scope)).transpose()?;
        let (flags, modes) = self.attributes(call, scope)?;
        let reads = op.modes_read();
        if modes.rounding.is_some() && !reads.rounding || modes.saturation.is_some() && !reads.saturation {
            return Err(at_callee.error(format!("`{op}` does not depend on that mode")));
        }
        let operands =
            arguments.into_iter().zip(&call.arguments).map(|(value, text)| self.term(value, scope.place(text)));
        let operands = operands.collect::<Expanded<_>>()?;
        self.terms.apply(Application { op, flags, modes, stated, operands }, place).map(Value::Term)
    }

    fn inline(&mut self, definition: &'a Definition, arguments: Vec<Value<'a>>, place: Place) -> Expanded<Value<'a>> {
        let (name, wanted) = (definition.name.name, definition.parameters.len());
        if arguments.len() != wanted {
            return Err(place.error(format!("`{name}` takes {wanted} arguments, not {}", arguments.len())));
        }
        let locals = definition.parameters.iter().map(|parameter| parameter.name).zip(arguments).collect();
        self.unscoped(&definition.body, &mut Scope { source: &definition.source, locals, binds_variables: false })
    }

    /// The functions that ask about a type, or about the type of a term.
    fn type_function(&self, name: Name, arguments: &[Value<'a>], place: Place<'a>) -> Expanded<Value<'a>> {
        let ty = || match arguments {
            [Value::Type(ty)] => Ok(*ty),
            [Value::Term(id)] => self.terms.type_of(*id),
            _ => Err(place.error(format!("`{name}` takes one type or typed value"))),
        };
        let number = |value: u32| Ok(Value::Literal(Literal::Integer(value.into()), place));
        match name.as_str() {
            "type" => Ok(Value::Type(ty()?)),
            "integer" => Ok(Value::Type(Type::int(ty()?.lane_bits().max(1)).with_lanes(ty()?.lanes))),
            "width" => number(ty()?.lane_bits()),
            "fraction" => match ty()?.element {
                Element::Float(format) => number(format.fraction_bits()),
                _ => Err(place.error("only a float type has a fraction")),
            },
            _ => Err(place.error(format!("there is no operation or definition named `{name}`"))),
        }
    }

    fn attributes(&mut self, call: &'a Call, scope: &mut Scope<'a>) -> Expanded<(Flags, Modes)> {
        let (mut flags, mut modes) = (Flags::empty(), Modes::default());
        for (Word { name, span }, value) in &call.attributes {
            let place = Place { source: scope.source, span: *span };
            let Some(value) = value else {
                let flag = Flags::from_name(&name.to_uppercase());
                flags |= flag.ok_or_else(|| place.error(format!("`{name}` is not a flag")))?;
                continue;
            };
            let (mode, allowed): (_, &[u8]) = match name.as_str() {
                "rounding" => (&mut modes.rounding, &Modes::ROUNDINGS),
                "saturation" => (&mut modes.saturation, &Modes::SATURATIONS),
                _ => return Err(place.error("the modes are `rounding` and `saturation`")),
            };
            *mode = match self.evaluate(value, scope)? {
                Value::Literal(Literal::Undef, _) => continue,
                Value::Literal(Literal::Integer(value), _) => {
                    allowed.iter().copied().find(|&mode| value == mode.into())
                }
                _ => None,
            };
            if mode.is_none() {
                return Err(scope.place(value).error(format!("`{name}` is `any` or one of {allowed:?}")));
            }
        }
        Ok((flags, modes))
    }

    fn type_named(&mut self, expression: &'a Expression, scope: &mut Scope<'a>) -> Expanded<Type> {
        if let ExpressionKind::Name(name) = expression.kind
            && self.look_up(name, scope).is_none()
        {
            let message = format!("`{name}` is not a type; types are spelled like i32, bf16 and v16f32");
            return Err(scope.place(expression).error(message));
        }
        match self.evaluate(expression, scope)? {
            Value::Type(ty) => Ok(ty),
            other => Err(scope.place(expression).error(format!("expected a type, found {}", other.describe()))),
        }
    }

    fn term(&mut self, value: Value<'a>, place: Place<'a>) -> Expanded<NodeId> {
        match value {
            Value::Term(id) => Ok(id),
            Value::Literal(literal, place) => Ok(self.terms.literal(literal, place)),
            Value::List(members) => {
                self.spend(members.len(), place)?;
                let lanes = members.iter().map(|member| match member {
                    Value::Literal(literal, _) => Ok(literal.clone()),
                    _ => Err(place.error("the lanes of a vector must be literals")),
                });
                Ok(self.terms.literal(Literal::Vector(lanes.collect::<Expanded<_>>()?), place))
            }
            other => Err(place.error(format!("expected a value, found {}", other.describe()))),
        }
    }
}

impl<'a> Scope<'a> {
    fn place(&self, expression: &Expression) -> Place<'a> {
        Place { source: self.source, span: expression.span }
    }

    fn bind(&mut self, names: &[Word], value: Value<'a>, place: Place) -> Expanded<()> {
        match (names, value) {
            _ if self.locals.len() >= MAX_LOCALS => {
                return Err(place.error(format!("at most {MAX_LOCALS} names may be in scope")));
            }
            ([only], value) => self.locals.push((only.name, value)),
            (_, Value::Tuple(members)) if members.len() == names.len() => {
                self.locals.extend(names.iter().map(|word| word.name).zip(members.iter().cloned()));
            }
            _ => return Err(place.error(format!("expected a tuple of {}", names.len()))),
        }
        Ok(())
    }
}

impl Value<'_> {
    /// The members of a list, or else the value alone.
    fn spread(self) -> Rc<[Self]> {
        if let Value::List(members) = self { members } else { Rc::from([self]) }
    }

    fn holds_terms(&self) -> bool {
        match self {
            Value::Tuple(members) | Value::List(members) => members.iter().any(Value::holds_terms),
            other => matches!(other, Value::Term(_)),
        }
    }

    fn describe(&self) -> String {
        match self {
            Value::Term(_) => "a value".to_owned(),
            Value::Literal(_, place) => format!("`{:.40}`", place.source.slice(place.span)),
            Value::Type(ty) => format!("the type {}", ty.short()),
            Value::Op(op) => format!("the operation `{}`", op.name()),
            Value::Definition(definition) => format!("the definition `{}`", definition.name.name),
            Value::Tuple(_) => "a tuple".to_owned(),
            Value::List(_) => "a list".to_owned(),
        }
    }
}

/// Says which instance of a rule is at fault.
fn describe(choices: &[(Name, Value)]) -> String {
    choices.iter().map(|(name, value)| format!(", where {name} is {}", value.describe())).collect()
}
