//! Passes sightings on within each squad: at once, by radio after a delay, or by a shout.

use std::sync::Arc;

use crate::logic::EntityId;
use crate::perception::Noise;
use crate::sim::squad::{Delivery, Report, SHOUT, Sighting};
use crate::sim::{EventKind, View};
use crate::world::{EntityData, EntityRef, World};

impl EntityData {
    /// A member whose brain or sight has been switched off is silenced.
    fn can_report(&self) -> bool {
        self.is_awake() && self.body.sight().is_some()
    }
}

impl World {
    /// Notes what the members of each squad tell each other, for the perception phase.
    pub(in crate::world) fn share_sightings(&mut self) {
        let View { squads, teamwork, .. } = Arc::make_mut(&mut self.view);
        for (squad, number) in squads.iter_mut().zip(0..) {
            squad.sightings.clear();
            if !squad.settings.shares_sightings {
                continue;
            }
            for index in 0..squad.members.len() {
                let Some(data) = self.store.get_quietly(squad.members[index]) else { continue };
                if squad.shares_at_once() {
                    squad.add_sightings_of(&data.body);
                } else if data.body.squad == Some(number) {
                    for target in data.body.targets().iter().filter(|target| target.visible) {
                        let report = teamwork.reports.entry((data.body.id, target.entity));
                        report.or_insert_with(|| Report::new(target)).update(target, self.clock);
                    }
                }
            }
        }
        if !teamwork.reports.is_empty() {
            self.deliver_reports();
        }
    }

    fn deliver_reports(&mut self) {
        let View { squads, teamwork, .. } = Arc::make_mut(&mut self.view);
        let clock = self.clock;
        teamwork.reports.retain(|&(reporter, target), report| {
            let Some(data) = self.store.get(reporter).filter(|data| data.can_report()) else { return false };
            let squad = data.body.squad.and_then(|squad| squads.get_mut(squad as usize));
            let Some(squad) = squad.filter(|squad| squad.settings.shares_sightings && !squad.shares_at_once()) else {
                return false;
            };
            if report.waiting_since.is_some() && self.stimuli.hits.iter().any(|hit| hit.victim == reporter) {
                report.waiting_since = Some(clock.tick);
            }
            if !report.is_due(squad, clock) {
                return !report.is_told() || data.body.targets().iter().any(|known| known.entity == target);
            }

            let feet = data.body.feet().position;
            let shout = squad.settings.shout_reach.map(|reach| Noise {
                position: feet,
                reach,
                instigator: Some(reporter),
                kind: Some(SHOUT.into()),
            });
            self.stimuli.made.extend(shout.clone());
            let delivery = Some(Delivery { reporter, shout });
            squad.sightings.push(Sighting {
                entity: target,
                position: report.position,
                tick: report.seen_at,
                delivery,
            });
            report.told_at = Some(clock.tick);
            report.told_from = feet;
            if report.waiting_since.take().is_some()
                && let Some(data) = self.store.get_mut(reporter)
            {
                data.body.outbox.push(EventKind::Reported(target));
            }
            true
        });
        // Of two reports that arrive together, a listener takes the first.
        for squad in squads.iter_mut().filter(|squad| !squad.shares_at_once()) {
            squad.sightings.sort_by_key(|sighting| std::cmp::Reverse(sighting.tick));
        }
    }
}

impl EntityRef<'_> {
    /// The entity's sighting of a target that it has to radio or shout, or has.
    #[doc(hidden)]
    pub fn report_of(self, target: EntityId) -> Option<Report> {
        self.world.view.teamwork.reports.get(&(self.id(), target)).copied()
    }

    /// Whether the entity is still able to tell its squad what it has seen.
    #[doc(hidden)]
    pub fn can_report(self) -> bool {
        self.data.can_report()
    }
}
