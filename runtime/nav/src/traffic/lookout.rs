//! Keeps track of the next bottleneck on an agent's path as the agent walks.

use serde::{Deserialize, Serialize};

use super::{Bottleneck, Onward, PathCursor, Survey, Width};
use crate::mesh::Barriers;
use crate::{Location, NavMesh, Path};

/// An agent holds a gate until it is this many radii past it.
pub(crate) const CLEAR_OF_GATE: f32 = 2.0;

/// The part of an agent's path that a lookout searches.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'a> {
    pub mesh: &'a NavMesh,
    pub path: &'a Path,
    pub forbidden: Barriers,
    pub radius: f32,
    pub feet: Location,
    pub next_corner: usize,
    /// The meters to the end of the path, from the agent and from the end of the stretch.
    pub left: f32,
    pub horizon: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lookout {
    /// `None` if the path has changed.
    pub survey: Option<Survey>,
    pub bottleneck: Option<Box<Bottleneck>>,
    pub onward: Option<Box<Onward>>,
}

impl Lookout {
    /// Returns false if the bottleneck is another than at the last update.
    #[inline]
    pub fn update(&mut self, width: Width, stretch: &Stretch) -> bool {
        // An agent that backs out of a passage is in a part of it that it has not surveyed.
        if self.bottleneck.is_some()
            && self.survey.is_some_and(|survey| survey.began_after(stretch.left - stretch.radius))
        {
            self.survey = None;
        }
        let is_through = self.to_exit(stretch.left).is_some_and(|to_exit| to_exit < -CLEAR_OF_GATE * stretch.radius);
        if is_through {
            self.bottleneck = self.onward.take().map(|onward| Box::new(onward.bottleneck));
            if self.bottleneck.is_some() && self.survey.is_some() {
                self.look_past(width, stretch);
                return false;
            }
        }
        let is_known =
            self.survey.is_some_and(|survey| self.bottleneck.is_some() || survey.has_reached(stretch.horizon));
        is_known || self.look_on(width, stretch)
    }

    fn look_on(&mut self, width: Width, stretch: &Stretch) -> bool {
        if self.survey.is_some_and(|survey| !survey.is_on(stretch.mesh)) {
            self.survey = None;
        }
        let start = || PathCursor::new(stretch.path, stretch.next_corner, stretch.feet, stretch.left);
        let survey = self.survey.get_or_insert_with(|| Survey::new(start(), width));
        let found = survey.next_bottleneck(stretch, stretch.horizon).map(Box::new);
        let before = std::mem::replace(&mut self.bottleneck, found);
        self.look_past(width, stretch);
        before.zip(self.bottleneck.as_ref()).is_some_and(|(before, now)| before.is_same_way_as(now))
    }

    /// Looks for a second bottleneck soon after the first.
    fn look_past(&mut self, width: Width, stretch: &Stretch) {
        self.onward = match (&mut self.survey, &self.bottleneck) {
            (Some(survey), Some(first)) if width == Width::OneLane && survey.is_on(stretch.mesh) => {
                survey.onward_from(first, stretch).map(Box::new)
            }
            _ => None,
        };
    }

    /// The meters to the bottleneck's entry, from `left` meters before the end of the path. Negative inside it.
    pub fn to_entry(&self, left: f32) -> Option<f32> {
        self.bottleneck.as_ref().map(|bottleneck| left - bottleneck.entry_left)
    }

    pub fn to_exit(&self, left: f32) -> Option<f32> {
        self.bottleneck.as_ref().map(|bottleneck| left - bottleneck.exit_left)
    }
}
