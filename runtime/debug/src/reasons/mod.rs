//! The sentences that the answers to "why?" are built from. They are the same for every kind of brain.

pub(crate) mod causes;
pub(crate) mod doors;
pub(crate) mod movement;
pub(crate) mod perception;
pub(crate) mod squad;
mod tiles;
pub(crate) mod words;

pub(crate) const NOT_IN_WORLD: &str = "That agent is not in the world at this time.";

/// Why something happened: one clause, and sentences that explain the values in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reason {
    pub clause: String,
    pub causes: Vec<String>,
}

impl Reason {
    pub fn new(clause: impl Into<String>) -> Self {
        Self { clause: clause.into(), causes: Vec::new() }
    }

    /// Joins reasons with "and". Returns `None` if there are none.
    pub fn all(reasons: impl IntoIterator<Item = Self>) -> Option<Self> {
        reasons.into_iter().reduce(|mut all, other| {
            all.clause = format!("{}, and {}", all.clause, other.clause);
            all.causes.extend(other.causes);
            all
        })
    }

    /// The whole answer: "Headline: clause. Cause. Cause." A cause is not repeated.
    pub fn after(&self, headline: &str) -> String {
        let mut text = format!("{headline}: {}.", self.clause);
        for (index, cause) in self.causes.iter().enumerate() {
            if !self.causes[..index].contains(cause) {
                text.push(' ');
                text.push_str(cause);
            }
        }
        text
    }
}
