//! The arguments of a node, checked against its declaration and with keys resolved.

use std::sync::{Arc, OnceLock};

use super::{
    Arg, AssetPath, Blackboard, Call, Compiler, Context, Declaration, EventId, FindingCode, FromValue, Host, Key,
    Param, ParamKind, Role, Scope, StandIn, Value, ValueType, did_you_mean, words,
};

/// A parameter whose value is either a literal or read from a blackboard key.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound<T> {
    key: Option<Key>,
    /// The literal. If `key` is set, this is the parameter's default instead.
    fixed: Option<T>,
    /// The parameter is not declared as a `T`, so a number in its key may have to be converted.
    converts: bool,
}

impl<T: FromValue + Clone> Bound<T> {
    /// Returns the current value. If the key is unset or has the wrong type, returns the parameter's default, if any.
    pub fn read(&self, blackboard: &Blackboard) -> Option<T> {
        let current = self.key.and_then(|key| blackboard.value(key));
        let value = current.and_then(|value| if self.converts { value.converted() } else { T::from_value(value) });
        value.or_else(|| self.fixed.clone())
    }

    /// Like [`read`](Self::read), but returns `T::default()` when there is no value.
    pub fn get(&self, blackboard: &Blackboard) -> T
    where
        T: Default,
    {
        self.read(blackboard).unwrap_or_default()
    }
}

/// Text with `{key}` placeholders for blackboard values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template(Vec<(String, Option<Key>)>);

impl Template {
    /// Returns the text with each placeholder replaced by the key's current value.
    pub fn fill<H: Host>(&self, cx: &Context<H>) -> String {
        let quote = |key| match cx.blackboard.value(key) {
            None => "unset".to_owned(),
            Some(Value::Text(text)) => text.to_string(),
            Some(value @ &Value::Entity(entity)) => {
                H::name_of(&cx.agent, entity).map_or(value.to_string(), |name| name.to_string())
            }
            Some(value) => value.to_string(),
        };
        self.0.iter().map(|(text, key)| format!("{text}{}", key.map(quote).unwrap_or_default())).collect()
    }

    fn compile(reader: &str, mut rest: &str, compiler: &mut Compiler) -> Self {
        let mut pieces = Vec::new();
        while let Some((before, (name, after))) =
            rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
        {
            pieces.push((before.to_owned(), Some(compiler.read_key(reader, name.trim(), &ValueType::ALL))));
            rest = after;
        }
        pieces.push((rest.to_owned(), None));
        Self(pieces)
    }
}

#[derive(Default)]
struct Resolved {
    /// The declared type of `key`, if it has one.
    key_type: Option<ValueType>,
    event: Option<EventId>,
    template: Template,
    key: Option<Key>,
    literal: Option<Value>,
    choice: usize,
}

/// The checked arguments that a node is built from. A node is built only if its arguments have no errors.
///
/// Any number can be read as an `f32` or, rounded, as an `i64`. Reading a parameter as an incompatible type, such as
/// text as a number, makes the checker report an error on each node of that kind.
///
/// # Panics
///
/// Each method panics if the declaration has no parameter with the given name. That is a bug in code, not in a file.
pub struct Args<'a> {
    declaration: &'a Declaration,
    resolved: Vec<Resolved>,
    /// The error for the first parameter that was read as the wrong type.
    misread: OnceLock<String>,
    /// Identifies this node. It stays the same after a reload.
    pub(crate) identity: u64,
    /// The branch that owns this node's claims. They are released when the branch is left.
    pub(crate) scope: Scope,
}

impl<'a> Args<'a> {
    /// The scope of the Sequence, state or behavior that contains this node. A claim for this scope ends when that is
    /// left.
    pub fn branch_scope(&self) -> Scope {
        self.scope
    }

    /// A scope that identifies this node, also after a reload. The node ends its claims for this scope itself.
    pub fn node_scope(&self) -> Scope {
        Scope(self.identity)
    }

    /// Returns a parameter that may be a literal or bound to a key.
    pub fn bound<T: FromValue>(&self, name: &str) -> Bound<T> {
        let Resolved { key, literal, .. } = self.find(name);
        self.check_type::<T>(name);
        let converts = self.kind_of(name).value_type() != T::TYPE;
        Bound { key: *key, fixed: literal.as_ref().and_then(Value::converted), converts }
    }

    /// Identifies the call: a hash of everything but its keys, and then the keys. Key indices differ between worlds, so
    /// they are not hashed.
    pub(crate) fn fingerprint(&self) -> (u64, Vec<Key>) {
        let arguments = Vec::from_iter(self.resolved.iter().map(|it| (&it.literal, it.choice, it.key.is_some())));
        (
            prowl_base::hash::of(&(&self.declaration.name, arguments)),
            self.resolved.iter().filter_map(|it| it.key).collect(),
        )
    }

    /// Returns the key of a required key parameter.
    pub fn key(&self, name: &str) -> Key {
        self.find(name).key.unwrap_or_else(|| panic!("`{name}` is not a key that `{}` requires", self.declaration.name))
    }

    /// Returns the index of the selected option of a choice parameter.
    pub fn choice(&self, name: &str) -> usize {
        if !matches!(self.kind_of(name), ParamKind::Choice(_)) {
            self.note_misread(name, "a choice");
        }
        self.find(name).choice
    }

    /// Returns the event of a required event parameter.
    pub fn event(&self, name: &str) -> EventId {
        self.find(name)
            .event
            .unwrap_or_else(|| panic!("`{name}` is not an event that `{}` requires", self.declaration.name))
    }

    /// Returns the text of a template parameter.
    pub fn template(&self, name: &str) -> Template {
        if *self.kind_of(name) != ParamKind::Template {
            self.note_misread(name, "a template");
        }
        self.find(name).template.clone()
    }

    /// Returns a parameter's literal value. Returns `None` if the parameter is empty or bound to a key.
    pub fn fixed<T: FromValue>(&self, name: &str) -> Option<T> {
        let Resolved { key, literal, .. } = self.find(name);
        self.check_type::<T>(name);
        if key.is_some() { None } else { literal.as_ref()?.converted() }
    }

    /// Returns the path in an asset parameter.
    pub fn asset(&self, name: &str) -> AssetPath {
        AssetPath::new(&self.fixed::<Arc<str>>(name).unwrap_or_default())
    }

    pub(crate) fn declaration(&self) -> &Declaration {
        self.declaration
    }

    /// The keys in the parameters, each with whether the node writes it.
    pub(crate) fn keys(&self) -> impl Iterator<Item = (Key, bool)> {
        let pairs = self.declaration.params.iter().zip(&self.resolved);
        pairs.filter_map(|(param, it)| Some((it.key?, matches!(param.kind, ParamKind::Key { writes: true, .. }))))
    }

    pub(crate) fn key_type(&self, name: &str) -> Option<ValueType> {
        self.find(name).key_type
    }

    /// A parameter in the form that a script receives. A choice becomes the option's name, and an output key its name.
    pub(super) fn as_value(&self, param: &Param) -> Bound<Value> {
        let is_output = matches!(param.kind, ParamKind::Key { writes: true, .. });
        let bound = self.bound(&param.name);
        if is_output { Bound { key: None, ..bound } } else { bound }
    }

    /// Returns the key of a parameter, if the parameter has one.
    pub fn optional_key(&self, name: &str) -> Option<Key> {
        self.find(name).key
    }

    pub(crate) fn literal(&self, name: &str) -> Option<&Value> {
        self.find(name).literal.as_ref()
    }

    fn find(&self, name: &str) -> &Resolved {
        &self.resolved[self.index_of(name)]
    }

    fn kind_of(&self, name: &str) -> &ParamKind {
        &self.declaration.params[self.index_of(name)].kind
    }

    fn index_of(&self, name: &str) -> usize {
        let index = self.declaration.params.iter().position(|param| param.name == name);
        index.unwrap_or_else(|| panic!("`{}` declares no `{name}`", self.declaration.name))
    }

    fn check_type<T: FromValue>(&self, name: &str) {
        if let (Some(declared), Some(wanted)) = (self.kind_of(name).value_type(), T::TYPE)
            && declared != wanted
            && !(declared.is_number() && wanted.is_number())
        {
            self.note_misread(name, &format!("a value of type {wanted}"));
        }
    }

    fn note_misread(&self, name: &str, wanted: &str) {
        self.misread.get_or_init(|| {
            let kind = &self.declaration.name;
            format!(
                "The code of `{kind}` reads `{name}` as {wanted}, but does not declare it so. Change one of the two."
            )
        });
    }

    /// Call this after the node is built. Otherwise a parameter read as the wrong type would silently be false, 0 or
    /// empty.
    pub(crate) fn report_misread(&self, compiler: &mut Compiler) {
        if let Some(message) = self.misread.get() {
            compiler.error(FindingCode::WrongType, message.clone());
        }
    }

    /// Reports every error in a call. Returns `None` if there was one.
    pub(crate) fn resolve(
        declaration: &'a Declaration,
        title: &str,
        call: &Call,
        compiler: &mut Compiler,
    ) -> Option<Self> {
        let errors_before = compiler.error_count();
        let declared = || declaration.params.iter().map(|param| param.name.as_str());
        for name in call.args.keys().filter(|name| !declared().any(|known| known == *name)) {
            let hint = did_you_mean(name, declared()).unwrap_or_else(|| " Remove it.".to_owned());
            compiler.error(FindingCode::UnknownParameter, format!("{title} has no parameter `{name}`.{hint}"));
        }
        let resolve = |param: &Param| {
            if !declaration.uses(call, param) {
                return Resolved::default();
            }
            resolve_one(declaration, title, call, param, compiler).unwrap_or_else(|error| {
                compiler.error(FindingCode::InvalidParameter, format!("{title}: “{}” {error}", words(&param.name)));
                Resolved::default()
            })
        };
        let resolved = declaration.params.iter().map(resolve).collect();
        if let StandIn::Script(function) = &declaration.stand_in
            && declaration.role != Role::Input
        {
            compiler.calls_script(title, function);
        }
        if compiler.error_count() != errors_before {
            return None;
        }
        Some(Self { declaration, resolved, misread: OnceLock::new(), identity: 0, scope: Scope::default() })
    }
}

/// Resolves one parameter. An error is the rest of a sentence that starts with the parameter's name.
fn resolve_one(
    declaration: &Declaration,
    title: &str,
    call: &Call,
    param: &Param,
    compiler: &mut Compiler,
) -> Result<Resolved, String> {
    let Some(arg) = declaration.arg(call, &param.name) else {
        let wanted = if matches!(param.kind, ParamKind::Key { .. }) { "Pick a key" } else { "Give it a value" };
        return if param.optional { Ok(Resolved::default()) } else { Err(format!("is empty. {wanted}.")) };
    };
    let literal = |value: Value| Ok(Resolved { literal: Some(value), ..Resolved::default() });
    // A value is compared with a key that is read, and stored in one that is written.
    let paired_key = |name: &str| {
        let is_read =
            declaration.params.iter().any(|p| p.name == name && matches!(p.kind, ParamKind::Key { writes: false, .. }));
        if let Some(Arg::Key(key)) = declaration.arg(call, name) { Some((key, is_read)) } else { None }
    };

    match (&param.kind, arg) {
        (ParamKind::Key { types, writes }, Arg::Key(name)) => {
            let value_param =
                declaration.params.iter().find(|other| other.kind == ParamKind::ValueFor(param.name.clone()));
            let key = match value_param.and_then(|other| declaration.arg(call, &other.name)) {
                _ if !*writes => compiler.read_key(title, name, types),
                Some(Arg::Literal(value)) if types.len() == ValueType::ALL.len() => {
                    compiler.write_value(title, name, value)
                }
                _ => compiler.write_key(title, name, types),
            };
            let literal = if *writes { Some(compiler.names.key_name(key).into()) } else { None };
            Ok(Resolved { key: Some(key), key_type: compiler.type_of(name), literal, ..Resolved::default() })
        }
        (ParamKind::Key { .. }, _) => Err("must be a key, written as Key(\"name\").".to_owned()),
        (ParamKind::Choice(choices), arg) => {
            let chosen = choices.iter().position(|choice| matches!(arg, Arg::Choice(word) if *word == choice.name));
            let names = || choices.iter().map(|choice| choice.name.as_str()).collect::<Vec<_>>().join(", ");
            chosen
                .map(|choice| Resolved {
                    choice,
                    literal: Some(choices[choice].name.as_str().into()),
                    ..Resolved::default()
                })
                .ok_or_else(|| format!("must be one of {}.", names()))
        }
        (_, Arg::Key(_)) if !param.can_be_bound() => Err("cannot be bound to a key.".to_owned()),
        (kind, Arg::Key(name)) => {
            let types = match kind {
                ParamKind::Flag => vec![ValueType::Bool],
                ParamKind::Count => vec![ValueType::Int],
                ParamKind::Text => vec![ValueType::Text],
                ParamKind::Value => ValueType::ALL.into(),
                ParamKind::ValueFor(other) => {
                    let wanted = paired_key(other).and_then(|(key, is_read)| Some((compiler.type_of(key)?, is_read)));
                    let fits = |have: &ValueType| {
                        wanted.is_none_or(|(want, is_read)| {
                            want == *have || (is_read && want.is_number() && have.is_number())
                        })
                    };
                    ValueType::ALL.into_iter().filter(fits).collect()
                }
                _ => vec![ValueType::Float],
            };
            let literal = match (&param.default, kind) {
                (Some(Arg::Literal(default)), ParamKind::Number { .. }) => {
                    default.as_number().map(|number| (number as f32).into())
                }
                (Some(Arg::Literal(default)), _) => Some(default.clone()),
                _ => None,
            };
            Ok(Resolved { key: Some(compiler.read_key(title, name, &types)), literal, ..Resolved::default() })
        }
        (ParamKind::Count, Arg::Literal(count @ Value::Int(0..))) => literal(count.clone()),
        (ParamKind::Count, _) => Err("must be a whole number, 0 or more.".to_owned()),
        (ParamKind::Mapping, Arg::Map(_)) => Ok(Resolved::default()),
        (ParamKind::Mapping, _) => {
            Err("must be written as {\"its key\": Key(\"our key\"), \"another\": 2.0}.".to_owned())
        }
        (ParamKind::Value, Arg::Literal(value)) => literal(value.clone()),
        (
            kind @ (ParamKind::Text
            | ParamKind::Template
            | ParamKind::Event
            | ParamKind::Function
            | ParamKind::Asset(_)),
            arg,
        ) => match arg {
            Arg::Literal(Value::Text(text)) => resolve_text(title, kind, text, compiler),
            _ => Err("must be text in quotes.".to_owned()),
        },
        (ParamKind::Flag, Arg::Literal(flag @ Value::Bool(_))) => literal(flag.clone()),
        (ParamKind::Flag, _) => Err("must be true or false.".to_owned()),
        (&ParamKind::Number { min, max }, arg) => {
            let number =
                if let Arg::Literal(value) = arg { value.as_number().map(|number| number as f32) } else { None };
            let number = number.filter(|number| (min..=max).contains(number));
            literal(number.ok_or_else(|| format!("must be a number from {min} to {max}."))?.into())
        }
        (ParamKind::ValueFor(other), Arg::Literal(value)) => match paired_key(other) {
            Some((key, true))
                if value.as_number().is_some() && compiler.type_of(key).is_some_and(ValueType::is_number) =>
            {
                literal(value.clone())
            }
            Some((key, _)) => {
                literal(compiler.value_for(key, value).map_err(|error| format!("does not fit: {error}"))?)
            }
            None => literal(value.clone()),
        },
        (ParamKind::ValueFor(_) | ParamKind::Value, _) => {
            Err("must be a number, true, false, text in quotes, (x, y, z) or a key.".to_owned())
        }
    }
}

fn resolve_text(user: &str, kind: &ParamKind, text: &Arc<str>, compiler: &mut Compiler) -> Result<Resolved, String> {
    let mut resolved = Resolved { literal: Some(text.clone().into()), ..Resolved::default() };
    match *kind {
        ParamKind::Text => {}
        ParamKind::Template => resolved.template = Template::compile(user, text, compiler),
        _ if text.is_empty() => return Err("is empty. Pick one.".to_owned()),
        ParamKind::Event => resolved.event = Some(compiler.fires(text)),
        ParamKind::Function => compiler.calls_script(user, text),
        ParamKind::Asset(kind) => {
            compiler.refer_to(&AssetPath::new(text), &[kind]);
        }
        _ => {}
    }
    Ok(resolved)
}
