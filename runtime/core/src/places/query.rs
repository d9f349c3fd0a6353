//! Environment queries as the editor edits them.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use crate::brains::utility::{Consideration, Curve, check_curve};
use crate::logic::{AssetPath, Compiler, FormatVersion, Key, ValueType};

/// The most candidates that a grid or a ring may have.
const MAX_POINTS: f32 = 10_000.0;

/// What a generator makes its candidates around, or a test measures from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// The agent that asks.
    Agent,
    /// Where it last sensed its target.
    Target,
    /// The position or the entity in this key.
    Key(String),
}

/// What makes the candidates. Distances are in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Generator {
    /// Rows and columns that fill a circle.
    Grid {
        /// Of the circle.
        radius: f32,
        /// Between neighbours.
        spacing: f32,
    },
    /// Points on a circle.
    Ring {
        /// Of the circle.
        radius: f32,
        /// How many.
        count: u32,
    },
    /// The cover points that nobody else holds.
    Cover {
        /// How far away they may be.
        radius: f32,
    },
    /// The slots of smart objects that nobody else holds.
    SmartObjects {
        /// What the object must be tagged. Left empty, any will do.
        tag: String,
        /// How far away they may be.
        radius: f32,
    },
    /// Other entities.
    Tagged {
        /// What they must be tagged.
        tag: String,
        /// How far away they may be.
        radius: f32,
    },
}

/// What a test finds out about a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// Metres in a straight line.
    Distance,
    /// Metres of walking, or the largest Float if there is no way.
    PathLength,
    /// Whether there is a way.
    Reachable,
    /// Whether someone who stood there would be seen.
    LineOfSight,
    /// Degrees from the way that the origin faces.
    Facing,
    /// Metres to the nearest other agent of the asker's team. It takes no origin.
    AllyDistance,
}

impl Measure {
    /// Every measure.
    pub const ALL: [Self; 6] =
        [Self::Distance, Self::PathLength, Self::Reachable, Self::LineOfSight, Self::Facing, Self::AllyDistance];

    /// Whether it gives just 1 or 0, and so takes no range.
    pub fn is_yes_or_no(self) -> bool {
        matches!(self, Self::Reachable | Self::LineOfSight)
    }
}

/// What a test does with its measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// Maps it from its range to 0..1, and through its curve.
    Score,
    /// Keeps only the candidates for which it is yes, or within its range.
    Require,
    /// Keeps only the others.
    Forbid,
}

sparse_struct! {
    /// One thing that a query asks of each candidate.
    #[derive(Clone, Debug, PartialEq)]
    pub struct QueryTest {
        /// What it finds out.
        pub measure: Measure = Measure::Distance => always,
        /// Where it measures from.
        pub from: Origin = Origin::Agent,
        /// Whether it scores or filters.
        pub rule: Rule = Rule::Score => always,
        /// The start of its range.
        pub min: f32 = 0.0,
        /// The end of its range.
        pub max: f32 = 10.0,
        /// Shapes a score. Without one, the score is the mapped measure itself.
        pub curve: Option<Curve> = None,
        /// How much its score counts in the mean of all scores.
        pub weight: f32 = 1.0,
    }
}

impl QueryTest {
    /// Its range and its curve, which work as a utility consideration's do.
    pub fn mapping(&self) -> Consideration {
        let (min, max) = if self.measure.is_yes_or_no() { (0.0, 1.0) } else { (self.min, self.max) };
        Consideration { min, max, curve: self.curve.clone(), ..Consideration::default() }
    }

    /// Whether it lets a candidate with this measure through.
    pub fn keeps(&self, value: f32) -> bool {
        let holds = if self.measure.is_yes_or_no() { value > 0.0 } else { (self.min..=self.max).contains(&value) };
        self.rule == Rule::Score || holds == (self.rule == Rule::Require)
    }
}

sparse_struct! {
    /// A `.query.ron` file: a way to find a good place.
    #[derive(Clone, Debug, PartialEq)]
    pub struct EnvQuery {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// A designer's remark.
        pub note: String = String::new(),
        /// What makes the candidates.
        pub generator: Generator = Generator::Grid { radius: 8.0, spacing: 1.5 } => always,
        /// What it makes them around.
        pub around: Origin = Origin::Agent,
        /// The filters run first, and then the scores.
        pub tests: Vec<QueryTest> = Vec::new(),
        /// The answer is a random one of this many of the best.
        pub best_of: u32 = 1,
        /// Silences the warnings about it.
        pub quiet: bool = false,
    }
}

/// A query with its keys resolved. For an origin, `None` is the agent.
#[derive(Debug)]
pub struct QueryProgram {
    pub path: AssetPath,
    pub definition: EnvQuery,
    pub around: Option<Key>,
    /// For each test, its origin and its mapping.
    pub tests: Vec<(Option<Key>, Consideration)>,
}

impl QueryProgram {
    /// The result may be run only if the compiler was told of no error.
    pub fn compile(path: &AssetPath, query: &EnvQuery, compiler: &mut Compiler) -> Self {
        let key_of = |compiler: &mut Compiler, field, origin: &Origin| match origin {
            Origin::Agent => None,
            Origin::Target => Some(Key::TARGET),
            Origin::Key(name) => Some(compiler.in_field(field, |compiler| {
                compiler.read_key("The query", name, &[ValueType::Vec3, ValueType::Entity])
            })),
        };
        compiler.in_field("generator", |compiler| check_generator(&query.generator, compiler));
        compiler.require("best_of", query.best_of as f32, 1.0..=MAX_POINTS);
        let tests = compiler.each("tests", &query.tests, |compiler, test| {
            let mapping = test.mapping();
            let (Consideration { min, max, .. }, scores) = (&mapping, test.rule == Rule::Score);
            if !((max - min).is_finite() && (min < max || (min == max && !scores))) {
                compiler.error(format!("The range {min} to {max} is empty. Make the maximum larger than the minimum."));
            }
            compiler.require("weight", test.weight, 0.0..=1000.0);
            check_curve(test.curve.as_ref(), compiler);
            (key_of(compiler, "from", &test.from).filter(|_| test.measure != Measure::AllyDistance), mapping)
        });
        Self { path: path.clone(), definition: query.clone(), around: key_of(compiler, "around", &query.around), tests }
    }
}

impl Generator {
    /// Metres within which it makes candidates.
    pub fn radius(&self) -> f32 {
        let (Self::Grid { radius, .. }
        | Self::Ring { radius, .. }
        | Self::Cover { radius }
        | Self::SmartObjects { radius, .. }
        | Self::Tagged { radius, .. }) = *self;
        radius
    }
}

fn check_generator(generator: &Generator, compiler: &mut Compiler) {
    let radius = generator.radius();
    compiler.require("radius", radius, 0.0..=1e6);
    match *generator {
        Generator::Grid { spacing, .. } if spacing.is_nan() || spacing < 0.01 => {
            compiler.require("spacing", spacing, 0.01..=1e6)
        }
        Generator::Grid { spacing, .. }
            if std::f32::consts::PI * (radius / spacing) * (radius / spacing) > MAX_POINTS =>
        {
            compiler.error("The grid has over 10,000 points, which is the limit. Widen its spacing.".to_owned())
        }
        Generator::Ring { count, .. } => compiler.require("count", count as f32, 1.0..=MAX_POINTS),
        Generator::Tagged { ref tag, .. } if tag.is_empty() => compiler.error("The tag is empty. Give one.".to_owned()),
        _ => {}
    }
}
