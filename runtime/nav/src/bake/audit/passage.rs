//! Finds where a trial bake joins parts of the navmesh's border that are far apart on foot.
//!
//! A search spreads over the trial navmesh from all border points at once, so that each place belongs to its nearest
//! border point, as in a Voronoi diagram. Where the regions of two unrelated points meet, there is a way between them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::Vec3;
use prowl_base::math::ground;

use super::border::Border;
use super::trial::Trial;
use crate::mesh::{Barriers, IdMap, NONE};
use crate::{Location, NavMesh};

/// Longer passages are not looked for.
pub(super) const MAX_LENGTH_IN_BODIES: f32 = 40.0;
/// From each node, only this many of the shortest meetings are tested.
const MEETINGS_PER_NODE: usize = 8;
/// Meetings belong to one passage if their border points are at most this many points apart.
const SAME_PASSAGE_STEPS: usize = 2;

/// A way between two points of the navmesh that is closed.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub ends: [Location; 2],
    pub length: f32,
}

impl Passage {
    /// The best of several ways across the same edge: among the shortest and flattest, the one in the middle.
    pub fn best_of(ways: &[Self], slack: f32) -> Option<Self> {
        let effort = |way: &Self| way.length + 4.0 * (way.ends[0].position.y - way.ends[1].position.y).abs();
        let least = ways.iter().map(effort).min_by(f32::total_cmp)?;
        let easiest: Vec<_> = ways.iter().filter(|way| effort(way) <= least + slack).collect();
        let middle = |way: &Self| way.ends[0].position.midpoint(way.ends[1].position);
        let center = easiest.iter().map(|way| middle(way)).sum::<Vec3>() / easiest.len() as f32;
        easiest.into_iter().min_by(|a, b| middle(a).distance(center).total_cmp(&middle(b).distance(center))).copied()
    }
}

/// A border point, or a point on a portal of the trial navmesh.
struct Node {
    position: Vec3,
    /// The trial polygons that it is in. The second is [`NONE`] for a border point.
    polygons: [u32; 2],
    /// The nearest border point, and the distance to it. The distance is infinite if the search did not get here.
    source: usize,
    distance: f32,
    /// `None` until it is needed.
    is_on_navmesh: Option<bool>,
}

/// Two border points whose regions meet.
#[derive(Clone, Copy)]
struct Meeting {
    sources: [usize; 2],
    length: f32,
}

struct Search<'a> {
    mesh: &'a NavMesh,
    border: &'a Border,
    trial: &'a Trial,
    nodes: Vec<Node>,
    /// For each trial polygon, its nodes. The polygon is convex, so each can walk straight to all the others.
    nodes_in: Vec<Vec<usize>>,
}

/// One passage for each door or edge. Those whose detour is plainly below `min_detour` are left out.
pub(super) fn find(mesh: &NavMesh, border: &Border, trial: &Trial, longest: f32, min_detour: f32) -> Vec<Passage> {
    let nodes_in = vec![Vec::new(); trial.mesh.polygon_count()];
    let mut search = Search { mesh, border, trial, nodes: Vec::new(), nodes_in };
    search.add_nodes();
    search.spread(longest);
    let meetings = prowl_base::parallel::map_with_scratch(&search.nodes_in, |(), nodes| {
        nodes.iter().filter_map(|&node| search.best_meeting(node, nodes, longest, min_detour)).collect::<Vec<_>>()
    });
    group_into_passages(&meetings.concat(), border)
}

impl Search<'_> {
    fn add(&mut self, node: Node) {
        for polygon in node.polygons.into_iter().filter(|&polygon| polygon != NONE) {
            self.nodes_in[polygon as usize].push(self.nodes.len());
        }
        self.nodes.push(node);
    }

    fn add_nodes(&mut self) {
        let Self { border, trial, .. } = *self;
        let mesh = &trial.mesh;
        let mut numbers = IdMap::default();
        for (polygon, number) in mesh.polygon_ids().zip(0..) {
            *numbers.entry(polygon) = number;
        }
        for (source, point) in border.points.iter().enumerate() {
            if let Some(Location { position, polygon, .. }) = trial.locate(point.location.position) {
                self.add(Node {
                    position,
                    polygons: [*numbers.entry(polygon), NONE],
                    source,
                    distance: 0.0,
                    is_on_navmesh: Some(true),
                });
            }
        }
        for edge in mesh.polygon_ids().flat_map(|polygon| mesh.edge_ids(polygon)) {
            let Some(twin) = mesh.edge(edge).twin().filter(|&twin| twin < edge) else { continue };
            let [start, end] = mesh.ends(edge);
            let polygons = [edge, twin].map(|side| *numbers.entry(mesh.polygon_of(side)));
            let pieces = (start.distance(end) / f64::from(border.spacing)).ceil().max(1.0);
            for piece in 0..=pieces as u32 {
                let position = mesh.with_height(mesh.polygon_of(edge), start.lerp(end, f64::from(piece) / pieces));
                self.add(Node { position, polygons, source: 0, distance: f32::INFINITY, is_on_navmesh: None });
            }
        }
    }

    /// Dijkstra's search. It does not go far into the navmesh, where there is nothing to find.
    fn spread(&mut self, longest: f32) {
        // All border points go first and bypass the queue, which saves most of its entries.
        let mut is_expanded: Vec<_> = self.nodes.iter().map(|node| node.distance == 0.0).collect();
        for index in (0..is_expanded.len()).filter(|&index| is_expanded[index]) {
            self.expand(index, longest, |_| {});
        }
        // Only nodes that lead on are queued. Most do not, and on a large level they would make the queue very slow.
        let mut improved: Vec<_> = (0..self.nodes.len())
            .filter(|&index| self.nodes[index].distance.is_finite() && !is_expanded[index])
            .collect();
        let mut open = BinaryHeap::new();
        loop {
            for index in improved.drain(..) {
                if self.leads_on(index) {
                    // The bits of floats that are not negative have the same order as the floats.
                    open.push(Reverse((self.nodes[index].distance.to_bits(), index)));
                }
            }
            let Some(Reverse((bits, index))) = open.pop() else { break };
            if bits == self.nodes[index].distance.to_bits() {
                is_expanded[index] = true;
                self.expand(index, longest, |other| improved.push(other));
            }
        }
        for nodes in &mut self.nodes_in {
            nodes.retain(|&node| is_expanded[node]);
        }
    }

    /// Gives a node's border point to the neighbors for which it is nearer, and reports each.
    fn expand(&mut self, index: usize, longest: f32, mut report: impl FnMut(usize)) {
        let Node { position, polygons, source, distance, .. } = self.nodes[index];
        for &other in polygons.iter().filter_map(|&polygon| self.nodes_in.get(polygon as usize)).flatten() {
            let node = &mut self.nodes[other];
            let through_here = distance + position.distance(node.position);
            if through_here < node.distance && through_here <= longest / 2.0 {
                node.distance = through_here;
                node.source = source;
                report(other);
            }
        }
    }

    /// Whether the search goes on from a node: it is near the border, or off the navmesh.
    fn leads_on(&mut self, index: usize) -> bool {
        let Node { position, distance, ref mut is_on_navmesh, .. } = self.nodes[index];
        distance <= 2.0 * self.border.spacing
            || !*is_on_navmesh.get_or_insert_with(|| {
                let nearest = self.mesh.closest(position, self.trial.tolerance);
                nearest.is_some_and(|nearest| ground(nearest.position - position).length() < 0.01)
            })
    }

    /// The shortest way from a node's border point, through that node and one of `others`, to an unrelated point.
    fn best_meeting(&self, node: usize, others: &[usize], longest: f32, min_detour: f32) -> Option<Meeting> {
        let from = &self.nodes[node];
        let others = others.iter().map(|&other| &self.nodes[other]);
        let mut ways: Vec<_> = others
            .clone()
            .map(|to| (from.distance + from.position.distance(to.position) + to.distance, to))
            .filter(|&(length, to)| {
                length <= longest && self.border.distance_along(from.source, to.source) > length + min_detour
            })
            .collect();
        ways.sort_by(|a, b| a.0.total_cmp(&b.0));
        ways.into_iter().take(MEETINGS_PER_NODE).find_map(|(length, to)| {
            // If a third point is nearer to the middle of the way, the two regions do not meet there.
            let middle = from.position.move_towards(to.position, length / 2.0 - from.distance);
            let limit = length / 2.0 - self.border.spacing / 4.0;
            if others.clone().any(|third| third.distance + third.position.distance(middle) < limit) {
                return None;
            }
            let sources = [from.source, to.source];
            let [start, end] = sources.map(|source| self.border.points[source].location);
            let walk = self.mesh.walk(&start, ground(end.position).as_dvec2(), Barriers::NONE, |_, _| {});
            if self.mesh.ends_at(&walk, &end) {
                return None;
            }
            Some(Meeting { sources, length })
        })
    }
}

/// Joins the meetings that lie side by side between the same two rings, and keeps the best of each group.
fn group_into_passages(meetings: &[Meeting], border: &Border) -> Vec<Passage> {
    // A key is a border point, and the ring across from it.
    let keys_of = |&Meeting { sources: [a, b], .. }: &Meeting| [(a, border.points[b].ring), (b, border.points[a].ring)];
    let mut meetings_at: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, meeting) in meetings.iter().enumerate() {
        for (point, ring) in keys_of(meeting) {
            for steps in 0..=SAME_PASSAGE_STEPS {
                meetings_at.entry((border.after(point, steps), ring)).or_default().push(index);
            }
        }
    }

    let mut is_grouped = vec![false; meetings.len()];
    let mut passages = Vec::new();
    for first in 0..meetings.len() {
        let mut ways = Vec::new();
        let mut pending = vec![first];
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut is_grouped[index], true) {
                continue;
            }
            let meeting = &meetings[index];
            let ends = meeting.sources.map(|source| border.points[source].location);
            ways.push(Passage { ends, length: meeting.length });
            for (point, ring) in keys_of(meeting) {
                for steps in 0..=SAME_PASSAGE_STEPS {
                    pending.extend(meetings_at.remove(&(border.after(point, steps), ring)).unwrap_or_default());
                }
            }
        }
        passages.extend(Passage::best_of(&ways, border.spacing / 2.0));
    }
    passages
}
