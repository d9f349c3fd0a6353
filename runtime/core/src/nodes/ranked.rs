//! The selectors that order their children by chance or by utility score.

use crate::logic::{Branches, Composite, Context, Declaration, Host, Registry, Status};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let random = "Tries its children in a random order until one does not fail. Each child's odds are its weight.";
    registry.add_composite(Declaration::new("RandomSelector", random).listed_under("Flow", "dice-five"), |_| {
        Ranked::ByOdds
    });
    let utility = "Tries its children from the best score down until one does not fail. Each child has its own \
                   considerations, and one that scores 0 is not tried.";
    registry.add_composite(Declaration::new("UtilitySelector", utility).listed_under("Flow", "ranking"), |_| {
        Ranked::ByUtility
    });
}

enum Ranked {
    ByOdds,
    ByUtility,
}

impl Ranked {
    /// The next child to try. Drawing them one at a time is the same as a weighted shuffle, and needs no list.
    fn pick<H: Host>(&self, children: &dyn Branches<H>, cx: &mut Context<H>) -> Option<usize> {
        let untried = (0..children.count()).filter(|&child| children.last(child).is_none());
        match self {
            Self::ByOdds => {
                let possible = untried.filter(|&child| children.odds(child) > 0.0);
                let mut left = cx.random.unit() * possible.clone().map(|child| children.odds(child)).sum::<f32>();
                let drawn = possible.clone().find(|&child| {
                    left -= children.odds(child);
                    left < 0.0
                });
                drawn.or(possible.last())
            }
            Self::ByUtility => {
                let scores =
                    untried.map(|child| (child, children.utility(child, cx))).filter(|(_, score)| *score > 0.0);
                scores.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(child, _)| child)
            }
        }
    }
}

impl<H: Host> Composite<H> for Ranked {
    type State = ();

    fn tick(&self, (): &mut (), children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        let mut running = (0..children.count()).find(|&child| children.last(child) == Some(Status::Running));
        while let Some(child) = running.take().or_else(|| self.pick(children, cx)) {
            let status = children.tick(child, cx);
            if status != Status::Failed {
                return status;
            }
        }
        Status::Failed
    }
}
