//! Response curves, from 0..1 to 0..1.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

/// How a curve runs from one point to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Segment {
    /// In a straight line.
    Linear,
    /// In a smooth curve that does not overshoot either point.
    Smooth,
    /// Flat, and then jumping at the next point.
    Step,
}

sparse_struct! {
    /// A control point.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct CurvePoint {
        /// The input, 0 to 1.
        pub x: f32 = 0.0 => always,
        /// The output, 0 to 1.
        pub y: f32 = 0.0 => always,
        /// How the curve runs from here to the next point.
        pub segment: Segment = Segment::Linear,
    }
}

/// The shape of a formula. Each is scaled to span exactly 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Family {
    /// A straight line.
    Linear,
    /// The input raised to a power.
    Power {
        /// Above 1 it starts slowly; below 1, quickly.
        exponent: f32,
    },
    /// An S: slow, quick, slow.
    Logistic {
        /// How sharp the middle is.
        steepness: f32,
        /// The input at which it is steepest.
        midpoint: f32,
    },
    /// The logistic curve on its side: quick, slow, quick.
    Logit {
        /// How flat the middle is.
        steepness: f32,
    },
    /// A hump that is 0 at both ends.
    Bell {
        /// The input at the top.
        centre: f32,
        /// How wide the hump is.
        width: f32,
    },
}

/// Maps a consideration's input to its output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Curve {
    /// Control points from left to right. It is flat beyond the first and the last.
    Points(Vec<CurvePoint>),
    /// A formula.
    Formula {
        /// Its shape.
        family: Family,
        /// Mirrors it left to right, so that it ends at exactly its floor.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        falling: bool,
        /// Its lowest output. If this is above 0, the consideration never vetoes its behavior.
        #[serde(default, skip_serializing_if = "is_zero")]
        floor: f32,
    },
}

fn is_zero(value: &f32) -> bool {
    *value == 0.0
}

impl Family {
    /// One of each family, with its name and typical settings.
    pub const ALL: [(&str, Self); 5] = [
        ("Linear", Self::Linear),
        ("Power", Self::Power { exponent: 2.0 }),
        ("Logistic", Self::Logistic { steepness: 10.0, midpoint: 0.5 }),
        ("Logit", Self::Logit { steepness: 10.0 }),
        ("Bell", Self::Bell { centre: 0.5, width: 0.15 }),
    ];

    /// Each setting with its name and its range.
    pub fn settings(&mut self) -> Vec<(&'static str, &mut f32, std::ops::RangeInclusive<f32>)> {
        match self {
            Self::Linear => vec![],
            Self::Power { exponent } => vec![("exponent", exponent, 0.05..=20.0)],
            Self::Logistic { steepness, midpoint } => {
                vec![("steepness", steepness, 0.1..=50.0), ("midpoint", midpoint, 0.0..=1.0)]
            }
            Self::Logit { steepness } => vec![("steepness", steepness, 0.1..=50.0)],
            Self::Bell { centre, width } => vec![("centre", centre, 0.01..=0.99), ("width", width, 0.01..=1.0)],
        }
    }

    fn at(self, x: f64) -> f64 {
        let sigmoid = |steepness: f32, x: f64| 1.0 / (1.0 + libm::exp(-f64::from(steepness) * x));
        let rescaled = |value: f64, low: f64, high: f64| (value - low) / (high - low);
        match self {
            Self::Linear => x,
            Self::Power { exponent } => libm::pow(x, exponent.into()),
            Self::Logistic { steepness, midpoint } => {
                let [value, low, high] = [x, 0.0, 1.0].map(|x| sigmoid(steepness, x - f64::from(midpoint)));
                rescaled(value, low, high)
            }
            Self::Logit { steepness } => {
                let margin = sigmoid(steepness, -0.5);
                let odds = [x, 0.0, 1.0].map(|x| margin + (1.0 - 2.0 * margin) * x).map(|p| libm::log(p / (1.0 - p)));
                rescaled(odds[0], odds[1], odds[2])
            }
            Self::Bell { centre, width } => {
                let end = if x < centre.into() { 0.0 } else { 1.0 };
                let [value, low] =
                    [x, end].map(|x| (x - f64::from(centre)) / f64::from(width)).map(|z| libm::exp(-z * z / 2.0));
                rescaled(value, low, 1.0)
            }
        }
    }
}

impl Curve {
    /// Curves to start from, by name.
    pub fn presets() -> Vec<(&'static str, Self)> {
        let points = |segment, points: &[(f32, f32)]| {
            Self::Points(points.iter().map(|&(x, y)| CurvePoint { x, y, segment, ..Default::default() }).collect())
        };
        let formula = |family, falling| Self::Formula { family, falling, floor: 0.0 };
        let [_, (_, power), (_, logistic), ..] = Family::ALL;
        vec![
            ("Linear Rise", points(Segment::Linear, &[(0.0, 0.0), (1.0, 1.0)])),
            ("Linear Fall", points(Segment::Linear, &[(0.0, 1.0), (1.0, 0.0)])),
            ("Gate", points(Segment::Step, &[(0.0, 0.0), (0.5, 1.0)])),
            ("Inverse Gate", points(Segment::Step, &[(0.0, 1.0), (0.5, 0.0)])),
            ("Bell", points(Segment::Smooth, &[(0.0, 0.0), (0.5, 1.0), (1.0, 0.0)])),
            ("Constant 1", points(Segment::Linear, &[(0.0, 1.0), (1.0, 1.0)])),
            ("Slow Rise", formula(power, false)),
            ("Fast Fall", formula(power, true)),
            ("S Rise", formula(logistic, false)),
            ("S Fall", formula(logistic, true)),
        ]
    }

    /// The output for an input from 0 to 1.
    pub fn at(&self, x: f32) -> f32 {
        let x = unit_range(x);
        unit_range(match *self {
            Self::Points(ref points) => through_points(points, x),
            Self::Formula { family, falling, floor } => {
                floor + (1.0 - floor) * family.at(if falling { 1.0 - f64::from(x) } else { x.into() }) as f32
            }
        })
    }
}

/// Clamps to 0..1, with NaN as 0.
pub(super) fn unit_range(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn through_points(points: &[CurvePoint], x: f32) -> f32 {
    let next = points.partition_point(|point| point.x <= x);
    let (from, to) = match (next.checked_sub(1).map(|before| points[before]), points.get(next)) {
        (Some(from), Some(to)) => (from, to),
        (only, other) => return only.or(other.copied()).map_or(x, |point| point.y),
    };
    let (width, rise) = (to.x - from.x, to.y - from.y);
    let t = (x - from.x) / width;
    let y = match from.segment {
        Segment::Step => from.y,
        Segment::Linear => from.y + rise * t,
        Segment::Smooth => {
            let bend = (1.0 - t) * slope_at(points, next - 1) - t * slope_at(points, next);
            from.y + rise * t * t * (3.0 - 2.0 * t) + width * t * (1.0 - t) * bend
        }
    };
    y.max(from.y.min(to.y)).min(from.y.max(to.y))
}

/// The slope is 0 at a peak, a trough or an end. Elsewhere it is the harmonic mean of the two sides, which cannot
/// overshoot.
fn slope_at(points: &[CurvePoint], index: usize) -> f32 {
    let Some(&[before, at, after]) = index.checked_sub(1).and_then(|first| points.get(first..first + 3)) else {
        return 0.0;
    };
    let (left, right) = ((at.y - before.y) / (at.x - before.x), (after.y - at.y) / (after.x - at.x));
    if left * right > 0.0 && (left * right).is_finite() { 2.0 * left * right / (left + right) } else { 0.0 }
}
