//! One search on the coarse graph with its smoothing. It can be stopped after any amount of work, and go on later.

use std::task::Poll;

use super::draft::{Draft, Refine};
use super::search::{Request, Route, Search};
use super::smooth::Smoother;
use super::view::{Reading, View};
use crate::query::GoalPlace;
use crate::{Path, PathStatus, Query};

/// What a route is wanted for.
pub(super) enum Purpose {
    /// The whole way to a goal, or as near to it as there is one.
    Whole(GoalPlace),
    /// A way that leaves the loaded tiles, and costs less than `limit`.
    Outside { place: GoalPlace, limit: f64 },
    /// A new way of at most `longest` meters to the corner `joint` of a path.
    Renewal { path: Path, joint: usize, longest: f64 },
}

enum Stage {
    Searching(Box<Search>),
    Smoothing(Route, Smoother),
}

pub(crate) struct CoarseSearch {
    purpose: Purpose,
    refine: Refine,
    stage: Stage,
    read: Reading,
}

impl CoarseSearch {
    pub(super) fn new(mut view: View, request: Request, purpose: Purpose, refine: Refine) -> Box<Self> {
        let stage = Stage::Searching(Box::new(Search::new(&mut view, request)));
        Box::new(Self { purpose, refine, stage, read: view.read })
    }

    pub fn work(&self) -> u64 {
        self.read.work
    }

    /// `None` for a renewal, which keeps the end of its path.
    pub fn goal_place(&self) -> Option<GoalPlace> {
        match self.purpose {
            Purpose::Whole(place) | Purpose::Outside { place, .. } => Some(place),
            Purpose::Renewal { .. } => None,
        }
    }

    /// Goes on until the search has ended, or has done `work` in all. The result is `None` if no route serves the
    /// purpose. The query must be the same on each call.
    pub fn advance(&mut self, query: &Query, work: u64) -> Poll<Option<Draft>> {
        let Some(mut view) = View::resume(query, std::mem::take(&mut self.read)) else { return Poll::Ready(None) };
        let result = self.advance_in(&mut view, work);
        self.read = view.read;
        result
    }

    fn advance_in(&mut self, view: &mut View, work: u64) -> Poll<Option<Draft>> {
        loop {
            match &mut self.stage {
                Stage::Searching(search) => {
                    let Poll::Ready(route) = search.advance(view, work) else { return Poll::Pending };
                    let Some(route) = route else { return Poll::Ready(None) };
                    let smoother = Smoother::new(view, &route.steps);
                    self.stage = Stage::Smoothing(route, smoother);
                }
                Stage::Smoothing(route, smoother) => {
                    if !smoother.advance(view, &mut route.steps, work) {
                        return Poll::Pending;
                    }
                    return Poll::Ready(self.purpose.draft(view, route, self.refine));
                }
            }
        }
    }

    /// The best path so far of a search for the whole way. It does not count as work.
    pub fn path_so_far(&mut self, query: &Query) -> Option<Path> {
        if !matches!(self.purpose, Purpose::Whole(_)) {
            return None;
        }
        let work = self.read.work;
        let mut view = View::resume(query, std::mem::take(&mut self.read))?;
        let draft = match &self.stage {
            Stage::Searching(search) => {
                search.route_so_far(&view).and_then(|route| self.purpose.draft(&mut view, &route, self.refine))
            }
            Stage::Smoothing(route, _) => self.purpose.draft(&mut view, route, self.refine),
        };
        self.read = view.read;
        self.read.work = work;
        draft.map(|draft| draft.path)
    }
}

impl Purpose {
    fn draft(&self, view: &mut View, route: &Route, refine: Refine) -> Option<Draft> {
        let steps = &route.steps;
        let mut draft = view.draft(steps, refine);
        match *self {
            Self::Whole(place) => {
                let is_complete = route.is_complete && place.location().is_some();
                draft.path.status = if is_complete { PathStatus::Complete } else { PathStatus::Partial };
            }
            Self::Outside { limit, .. } => {
                if steps.iter().all(|step| view.is_exact(step)) || view.cost_from(steps[0].at, steps) >= limit {
                    return None;
                }
                draft.path.status = PathStatus::Complete;
            }
            Self::Renewal { ref path, joint, longest } => {
                if steps.windows(2).map(|leg| leg[0].at.distance(leg[1].at)).sum::<f64>() > longest {
                    return None;
                }
                draft.path.append_after(path, joint);
                draft.path.status = path.status;
            }
        }
        Some(draft)
    }
}
