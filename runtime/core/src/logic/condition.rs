//! Conditions on a blackboard key, used by behavior trees and state machine transitions.

use std::cmp::Ordering;
use std::fmt;
use std::sync::LazyLock;

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::{
    Arg, Args, Blackboard, Call, Compiler, Context, Declaration, EntityId, Host, Key, Param, Reading, Value, ValueType,
};

/// How a key is tested. Int and Float compare as numbers, and an unset key compares as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    /// The key holds any value except `false`.
    IsSet,
    /// The key is unset, or `false`.
    IsNotSet,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `>`
    Greater,
    /// `<`
    Less,
    /// `>=`
    AtLeast,
    /// `<=`
    AtMost,
}

struct ComparisonName {
    comparison: Comparison,
    /// The name in files.
    name: &'static str,
    /// The text in the editor.
    label: &'static str,
}

/// In the order of the variants of [`Comparison`].
const COMPARISONS: [ComparisonName; 8] = [
    ComparisonName { comparison: Comparison::IsSet, name: "IsSet", label: "is set" },
    ComparisonName { comparison: Comparison::IsNotSet, name: "IsNotSet", label: "is not set" },
    ComparisonName { comparison: Comparison::Equal, name: "Equal", label: "is" },
    ComparisonName { comparison: Comparison::NotEqual, name: "NotEqual", label: "is not" },
    ComparisonName { comparison: Comparison::Greater, name: "Greater", label: "is more than" },
    ComparisonName { comparison: Comparison::Less, name: "Less", label: "is less than" },
    ComparisonName { comparison: Comparison::AtLeast, name: "AtLeast", label: "is at least" },
    ComparisonName { comparison: Comparison::AtMost, name: "AtMost", label: "is at most" },
];

impl Comparison {
    /// Every comparison.
    pub fn all() -> impl Iterator<Item = Self> {
        COMPARISONS.into_iter().map(|row| row.comparison)
    }

    /// Whether the comparison needs a second value.
    pub fn has_operand(self) -> bool {
        self.passes() != 0
    }

    /// A bit mask of the orderings that pass. From the lowest bit: less, equal, greater, unordered.
    fn passes(self) -> u8 {
        match self {
            Self::Less => 0b0001,
            Self::Equal => 0b0010,
            Self::AtMost => 0b0011,
            Self::Greater => 0b0100,
            Self::AtLeast => 0b0110,
            Self::NotEqual => 0b1101,
            Self::IsSet | Self::IsNotSet => 0,
        }
    }

    /// Applies the comparison. `None` is an unset key.
    pub fn holds(self, value: Option<&Value>, operand: Option<&Value>) -> bool {
        match self.passes() {
            0 => matches!(value, None | Some(Value::Bool(false))) == (self == Self::IsNotSet),
            passes => passes >> outcome_of(value, operand) & 1 != 0,
        }
    }
}

/// Writes the label, such as "is at least".
impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(COMPARISONS[*self as usize].label)
    }
}

sparse_struct! {
    /// A condition of a state machine transition.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Condition {
        /// The key to test.
        pub key: String = String::new() => always,
        /// A key that holds an entity. If set, that entity's blackboard is read instead of the agent's own.
        pub of: Option<String> = None,
        /// How to test it.
        pub test: Comparison = Comparison::IsSet => always,
        /// What to compare it with: a literal or another key.
        pub value: Option<Arg> = None,
    }
}

impl Condition {
    /// The parameters of a condition. The Condition node has the same ones.
    pub fn declaration() -> &'static Declaration {
        static DECLARATION: LazyLock<Declaration> = LazyLock::new(|| {
            let value = Param::value_for("value", "key", "What to compare the key with: a value, or another key.");
            let of =
                "A key that holds an entity. If set, that entity's blackboard is tested instead of the agent's own.";
            Declaration::new(
                "Condition",
                "Tests a blackboard key. If it has a child, the child runs only if the test passes.",
            )
            .summary("{key}[ of {of}] {test}[ {value}]")
            .param(Param::key("key", &ValueType::ALL, "The key to test."))
            .param(Param::choice(
                "test",
                &COMPARISONS.map(|row| (row.name, row.label)),
                "An unset key compares as 0, and a false Bool counts as not set.",
            ))
            .param(value.unused_when("test", &["IsSet", "IsNotSet"]))
            .param(Param::key("of", &[ValueType::Entity], of).optional())
        });
        &DECLARATION
    }

    /// The same test as a call of [`declaration`](Self::declaration).
    pub fn to_call(&self) -> Call {
        let args = [
            ("key", if self.key.is_empty() { None } else { Some(Arg::Key(self.key.clone())) }),
            ("of", self.of.clone().map(Arg::Key)),
            ("test", Some(Arg::Choice(COMPARISONS[self.test as usize].name.to_owned()))),
            ("value", self.value.clone()),
        ];
        args.into_iter()
            .filter_map(|(name, arg)| Some((name, arg?)))
            .fold(Call::new("Condition"), |call, (name, arg)| call.with(name, arg))
    }

    /// Whether `other` is always true when this condition is.
    pub(crate) fn implies(&self, other: &Self) -> bool {
        let range = |condition: &Self| {
            let Some(Arg::Literal(value)) = &condition.value else { return None };
            let (number, huge) = (value.as_number()?, f64::INFINITY);
            Some(match condition.test {
                Comparison::Equal => (number, number),
                Comparison::Greater => (number.next_up(), huge),
                Comparison::AtLeast => (number, huge),
                Comparison::Less => (-huge, number.next_down()),
                Comparison::AtMost => (-huge, number),
                _ => return None,
            })
        };
        let is_within =
            range(self).zip(range(other)).is_some_and(|(own, theirs)| theirs.0 <= own.0 && own.1 <= theirs.1);
        self == other || ((&self.key, &self.of) == (&other.key, &other.of) && is_within)
    }

    /// The reverse of [`to_call`](Self::to_call).
    pub fn from_call(call: &Call) -> Self {
        let key = |name: &str| if let Some(Arg::Key(key)) = call.args.get(name) { Some(key.clone()) } else { None };
        let chosen =
            COMPARISONS.iter().find(|row| matches!(call.args.get("test"), Some(Arg::Choice(word)) if word == row.name));
        let test = chosen.map_or(Comparison::IsSet, |row| row.comparison);
        Self {
            key: key("key").unwrap_or_default(),
            of: key("of"),
            test,
            value: call.args.get("value").cloned(),
            ..Default::default()
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Self::declaration().summarize(&self.to_call()))
    }
}

#[derive(Clone, Debug)]
enum Operand {
    Literal(Value),
    Key(Key),
}

/// A compiled condition.
#[derive(Clone, Debug)]
pub struct Test {
    key: Key,
    of: Option<Key>,
    comparison: Comparison,
    /// `comparison.passes()`, cached.
    passes: u8,
    operand: Operand,
}

impl Test {
    pub fn compile(condition: &Condition, compiler: &mut Compiler) -> Option<Self> {
        Args::resolve(Condition::declaration(), "Condition", &condition.to_call(), compiler)
            .map(|args| Self::from_args(&args, compiler))
    }

    pub fn from_args(args: &Args, compiler: &mut Compiler) -> Self {
        let (key, of) = (args.key("key"), args.optional_key("of"));
        if of.is_some() {
            compiler.shared_keys.extend([key]);
        }
        let literal = || Operand::Literal(args.literal("value").cloned().unwrap_or(Value::Int(0)));
        let operand = args.optional_key("value").map_or_else(literal, Operand::Key);
        let comparison = COMPARISONS[args.choice("test")].comparison;
        Self { key, of, comparison, passes: comparison.passes(), operand }
    }

    /// `key_of` reads another entity's blackboard.
    pub fn read(&self, blackboard: &Blackboard, key_of: impl Fn(EntityId, Key) -> Option<Value>) -> Reading {
        let own = |key| blackboard.value(key).cloned();
        let value = self.of.map_or(own(self.key), |owner| key_of(blackboard.get(owner)?, self.key));
        let operand = match self.operand {
            Operand::Literal(ref literal) => (Some(literal.clone()), None),
            Operand::Key(key) => (own(key), Some(key)),
        };
        let holds = self.comparison.holds(value.as_ref(), operand.0.as_ref());
        Reading {
            key: self.key,
            of: self.of.map(|owner| (owner, own(owner))),
            value,
            comparison: self.comparison,
            operand,
            holds,
        }
    }

    pub fn read_in<H: Host>(&self, cx: &Context<H>) -> Reading {
        self.read(cx.blackboard, |entity, key| H::key_of(&cx.agent, entity, key).cloned())
    }

    /// Whether the result depends only on the agent's own blackboard.
    pub fn reads_only_own_keys(&self) -> bool {
        self.of.is_none()
    }

    #[inline(always)]
    pub fn holds<H: Host>(&self, cx: &Context<H>) -> bool {
        let value = match self.of {
            None => cx.blackboard.value(self.key),
            Some(owner) => cx.blackboard.get(owner).and_then(|entity| H::key_of(&cx.agent, entity, self.key)),
        };
        if self.passes == 0 {
            return matches!(value, None | Some(Value::Bool(false))) == (self.comparison == Comparison::IsNotSet);
        }
        let outcome = match (value, &self.operand) {
            // Neither a blackboard nor a file can hold NaN.
            (Some(Value::Float(a)), Operand::Literal(Value::Float(b))) => u8::from(a >= b) + u8::from(a > b),
            (_, Operand::Literal(literal)) => outcome_of(value, Some(literal)),
            (_, Operand::Key(key)) => outcome_of(value, cx.blackboard.value(*key)),
        };
        self.passes >> outcome & 1 != 0
    }
}

fn outcome_of(a: Option<&Value>, b: Option<&Value>) -> u8 {
    compare(a, b).map_or(3, |order| (order as i8 + 1) as u8)
}

/// `None` for values that differ and have no order.
#[inline]
fn compare(a: Option<&Value>, b: Option<&Value>) -> Option<Ordering> {
    match (a, b) {
        (Some(Value::Float(a)), Some(Value::Float(b))) => a.partial_cmp(b),
        (Some(Value::Int(a)), Some(Value::Int(b))) => Some(a.cmp(b)),
        (Some(Value::Bool(a)), None) => Some(a.cmp(&false)),
        (None, Some(Value::Bool(b))) => Some(false.cmp(b)),
        _ if a == b => Some(Ordering::Equal),
        _ => a.map_or(Some(0.0), Value::as_number)?.partial_cmp(&b.map_or(Some(0.0), Value::as_number)?),
    }
}
