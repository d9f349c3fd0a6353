//! Environment queries (EQS): the asset, and its compiled form.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use crate::brains::utility::{Consideration, Curve, check_curve};
use crate::logic::{AssetPath, Compiler, FindingCode, FormatVersion, Key, ValueType};

/// The most candidates that a grid or a ring may have.
const MAX_POINTS: f32 = 10_000.0;

/// The center of a generator's candidates, or the point that a test measures from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "QueryContext")]
pub enum Origin {
    /// The agent that runs the query.
    Agent,
    /// The last known position of the agent's target.
    Target,
    /// The position or the entity in this key.
    Key(String),
}

/// Generates the candidates of a query. Distances are in meters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Generator {
    /// Rows and columns that fill a circle.
    Grid {
        /// The radius of the circle.
        radius: f32,
        /// The distance between neighboring points.
        spacing: f32,
    },
    /// Points on a circle.
    Ring {
        /// The radius of the circle.
        radius: f32,
        /// The number of points.
        count: u32,
    },
    /// The cover points that nobody else holds.
    Cover {
        /// The maximum distance from the origin.
        radius: f32,
    },
    /// The slots of smart objects that nobody else holds.
    SmartObjects {
        /// The tag that the object must have. If empty, any object matches.
        tag: String,
        /// The maximum distance from the origin.
        radius: f32,
    },
    /// Other entities.
    Tagged {
        /// The tag that the entities must have.
        tag: String,
        /// The maximum distance from the origin.
        radius: f32,
    },
}

/// What a test measures for each candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// The straight-line distance, in meters.
    Distance,
    /// The path length in meters, or `f32::MAX` if there is no path.
    PathLength,
    /// Whether there is a path.
    Reachable,
    /// Whether an agent at the candidate would be visible from the origin.
    LineOfSight,
    /// The angle from the origin's facing direction, in degrees.
    Facing,
    /// The distance to the nearest other agent of the same team, in meters. Ignores the origin.
    AllyDistance,
    /// How likely the agent's lost target is to be there, from 0 to 1 for the likeliest place of its search map. It has no
    /// range, and ignores the origin.
    Likelihood,
}

impl Measure {
    /// Every measure.
    pub const ALL: [Self; 7] = [
        Self::Distance,
        Self::PathLength,
        Self::Reachable,
        Self::LineOfSight,
        Self::Facing,
        Self::AllyDistance,
        Self::Likelihood,
    ];

    /// Whether the result is only 1 or 0. Such a measure has no range.
    pub fn is_yes_or_no(self) -> bool {
        matches!(self, Self::Reachable | Self::LineOfSight)
    }

    /// Whether a test's range applies. Otherwise the result is from 0 to 1, and holds if it is not 0.
    pub fn has_range(self) -> bool {
        !self.is_yes_or_no() && self != Self::Likelihood
    }

    /// Whether it is measured from a test's origin.
    pub fn has_origin(self) -> bool {
        !matches!(self, Self::AllyDistance | Self::Likelihood)
    }
}

/// What a test does with its measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// Scores the candidate: maps the measure from the test's range to 0..1, and applies the curve.
    Score,
    /// Keeps only the candidates whose measure is true, or within the test's range.
    Require,
    /// Removes the candidates whose measure is true, or within the test's range.
    Forbid,
}

sparse_struct! {
    /// A test that filters or scores each candidate of a query.
    #[derive(Clone, Debug, PartialEq)]
    pub struct QueryTest {
        /// What the test measures.
        pub measure: Measure = Measure::Distance => always,
        /// Where it measures from.
        pub from: Origin = Origin::Agent,
        /// Whether it scores or filters.
        pub rule: Rule = Rule::Score => always,
        /// The start of its range.
        pub min: f32 = 0.0,
        /// The end of its range.
        pub max: f32 = 10.0,
        /// The response curve for the score. Without one, the score is linear.
        pub curve: Option<Curve> = None,
        /// The weight of this score in the average of all scores.
        pub weight: f32 = 1.0,
    }
}

impl QueryTest {
    /// The test's range and curve, as a utility consideration.
    pub fn mapping(&self) -> Consideration {
        let (min, max) = if self.measure.has_range() { (self.min, self.max) } else { (0.0, 1.0) };
        Consideration { min, max, curve: self.curve.clone(), ..Consideration::default() }
    }

    /// Whether a candidate with this measured value passes the test.
    pub fn keeps(&self, value: f32) -> bool {
        let holds = if self.measure.has_range() { (self.min..=self.max).contains(&value) } else { value > 0.0 };
        self.rule == Rule::Score || holds == (self.rule == Rule::Require)
    }
}

sparse_struct! {
    /// A `.query.ron` file: an environment query, which generates candidate positions and picks the best.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias("EQS", "EnvironmentQuery"))]
    pub struct EnvQuery {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// A designer's remark.
        pub note: String = String::new(),
        /// Generates the candidates.
        pub generator: Generator = Generator::Grid { radius: 8.0, spacing: 1.5 } => always,
        /// The center of the candidates.
        pub around: Origin = Origin::Agent,
        /// The tests. Filters run before scores.
        pub tests: Vec<QueryTest> = Vec::new(),
        /// The result is picked at random from this many of the best candidates.
        pub best_of: u32 = 1,
        /// Unless it is 0, the agent claims its result, and the result is at least this many meters from those that other
        /// agents have claimed.
        pub claim_radius: f32 = 0.0,
        /// Silences the checker's warnings about this query.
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
    /// Run the result only if the compiler reported no error.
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
        compiler.require("claim_radius", query.claim_radius, 0.0..=1e6);
        let tests = compiler.each("tests", &query.tests, |compiler, test| {
            let mapping = test.mapping();
            let (Consideration { min, max, .. }, scores) = (&mapping, test.rule == Rule::Score);
            if !((max - min).is_finite() && (min < max || (min == max && !scores))) {
                compiler.error(
                    FindingCode::OutOfRange,
                    format!("The range {min} to {max} is empty. Make the maximum larger than the minimum."),
                );
            }
            compiler.require("weight", test.weight, 0.0..=1000.0);
            check_curve(test.curve.as_ref(), compiler);
            let origin = key_of(compiler, "from", &test.from);
            (if test.measure.has_origin() { origin } else { None }, mapping)
        });
        Self { path: path.clone(), definition: query.clone(), around: key_of(compiler, "around", &query.around), tests }
    }
}

impl EnvQuery {
    /// Whether any test reads the search map.
    pub(crate) fn uses_search_map(&self) -> bool {
        self.tests.iter().any(|test| test.measure == Measure::Likelihood)
    }
}

impl Generator {
    /// Meters within which it makes candidates.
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
            compiler.error(
                FindingCode::OverLimit,
                "The grid has over 10,000 points, which is the limit. Widen its spacing.".to_owned(),
            )
        }
        Generator::Ring { count, .. } => compiler.require("count", count as f32, 1.0..=MAX_POINTS),
        Generator::Tagged { ref tag, .. } if tag.is_empty() => {
            compiler.error(FindingCode::MissingValue, "The tag is empty. Give one.".to_owned())
        }
        _ => {}
    }
}
