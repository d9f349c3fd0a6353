//! Finds the islands that a generated link would join. Links leave the polygons as they are, so this needs no bake.

use std::collections::BTreeMap;

use glam::Vec3;

use super::passage::Passage;
use super::ranking::Finding;
use super::{Audit, Gain, NearMissKind, Opening, body_width};
use crate::bake::link_finder::{LinkFinder, takeoff_points};
use crate::{LinkKind, Location};

/// A link that the bake would generate.
#[derive(Clone, Copy)]
struct Leap {
    passage: Passage,
    outward: Vec3,
}

impl Audit<'_> {
    pub(super) fn find_ledges(&self, kind: NearMissKind) -> Vec<Finding> {
        let values = kind.values_to_try(self.settings);
        let (Some(&boldest), 2..) = (values.last(), self.groups.areas.len()) else { return Vec::new() };
        let leaps = self.best_leaps(kind, boldest);

        let is_larger = |a: usize, b: usize| (self.groups.areas[a], a) > (self.groups.areas[b], b);
        // A drop from a floor that nobody can reach, such as a roof, is of no use.
        let joins: Vec<_> = leaps.keys().copied().filter(|&[from, to]| is_larger(from, to)).collect();
        let body = body_width(self.settings);
        let min_area = kind.min_area_in_bodies() * body * body;
        let findings = joins.iter().zip(self.groups.areas_opened_by(&joins)).filter_map(|(&[from, to], area)| {
            let area = area.filter(|&area| area >= min_area)?;
            if self.groups.exits[from].contains(&to) {
                return None;
            }
            let leap = leaps[&[from, to]];
            let both_ways = [Some(&leap), leaps.get(&[to, from])];
            let value = values.iter().copied().find(|&value| {
                both_ways.iter().flatten().all(|leap| {
                    let [start, end] = leap.passage.ends;
                    let landing = self.landing(kind, value, start, leap.outward);
                    landing.is_some_and(|landing| self.groups.of(&landing) == self.groups.of(&end))
                })
            })?;
            // With a smaller value, the link may land on another part of the same floor.
            let [start, _] = leap.passage.ends;
            let end = self.landing(kind, value, start, leap.outward)?;
            let passage = Passage { ends: [start, end], ..leap.passage };
            let route = vec![start.position, end.position];
            Some(self.describe(kind, &Opening { passage, gain: Gain::Area(area), value, route }))
        });
        findings.collect()
    }

    /// The best link from each group to each other group.
    fn best_leaps(&self, kind: NearMissKind, value: f32) -> BTreeMap<[usize; 2], Leap> {
        let takeoffs = takeoff_points(self.mesh, self.settings.link_spacing);
        let found = prowl_base::parallel::map_with_scratch(&takeoffs, |(), &(start, outward)| {
            if self.is_canceled() {
                return None;
            }
            let end = self.landing(kind, value, start, outward)?;
            Some(Leap {
                passage: Passage { ends: [start, end], length: start.position.distance(end.position) },
                outward,
            })
        });
        let mut between: BTreeMap<_, Vec<Leap>> = BTreeMap::new();
        for leap in found.into_iter().flatten() {
            between.entry(self.groups.of_ends(leap.passage.ends)).or_default().push(leap);
        }
        let best = between.into_iter().filter(|([from, to], _)| from != to).filter_map(|(groups, leaps)| {
            let passages: Vec<_> = leaps.iter().map(|leap| leap.passage).collect();
            let best = Passage::best_of(&passages, self.settings.effective_cell_size() / 2.0)?;
            Some((groups, leaps.into_iter().find(|leap| leap.passage.ends == best.ends)?))
        });
        best.collect()
    }

    /// Where the link from a takeoff point would end, if the kind's setting had this value.
    fn landing(&self, kind: NearMissKind, value: f32, start: Location, outward: Vec3) -> Option<Location> {
        let settings = &kind.with_value(self.settings, value);
        let finder = LinkFinder { mesh: self.mesh, geometry: self.geometry, settings };
        let wanted = if kind == NearMissKind::NearIsland { LinkKind::Jump } else { LinkKind::Drop };
        let (_, end) = finder.find_landing(start.position, outward).filter(|&(found, _)| found == wanted)?;
        self.mesh.closest(end, settings.effective_cell_size())
    }
}
