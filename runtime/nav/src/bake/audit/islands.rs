//! Groups of islands between which agents can travel both ways, over links.

use crate::mesh::{IdMap, LinkEdge, PolygonId};
use crate::{Location, NavMesh};

pub(super) struct IslandGroups {
    group_of: IdMap<PolygonId, usize>,
    /// In square meters.
    pub areas: Vec<f32>,
    /// For each group, the other groups that its one-way links lead to.
    pub exits: Vec<Vec<usize>>,
}

impl IslandGroups {
    pub fn new(mesh: &NavMesh) -> Self {
        let islands = mesh.number_islands();
        let island_of = |polygon: PolygonId| islands[&mesh.island_of(polygon)] as usize;
        let ends_of = |link: &LinkEdge| [link.from, link.to].map(|end| island_of(end.polygon));
        let links: Vec<_> = mesh.link_edges().iter().map(ends_of).collect();
        let components = strongly_connected_components(islands.len(), &links);
        let count = components.iter().max().map_or(0, |last| last + 1);

        let mut group_of = IdMap::default();
        let mut areas = vec![0.0; count];
        for polygon in mesh.polygon_ids() {
            let group = components[island_of(polygon)];
            *group_of.entry(polygon) = group;
            areas[group] += mesh.area_of(polygon) as f32;
        }
        let mut exits = vec![Vec::new(); count];
        for [from, to] in links.into_iter().map(|ends| ends.map(|island| components[island])) {
            if from != to {
                exits[from].push(to);
            }
        }
        Self { group_of, areas, exits }
    }

    pub fn of(&self, location: &Location) -> usize {
        self.group_of.get(location.polygon).copied().unwrap_or_default()
    }

    pub fn of_ends(&self, ends: [Location; 2]) -> [usize; 2] {
        ends.map(|end| self.of(&end))
    }

    /// For each join of two groups, the area that lies behind it as seen from the largest group, if all the joins
    /// were open. So a small landing counts for as much as the floor that it leads to. `None` for a join of a group
    /// with itself.
    pub fn areas_opened_by(&self, joins: &[[usize; 2]]) -> Vec<Option<f32>> {
        let mut neighbors = vec![Vec::new(); self.areas.len()];
        for &[a, b] in joins {
            neighbors[a].push(b);
            neighbors[b].push(a);
        }
        let mut largest_first: Vec<_> = (0..self.areas.len()).collect();
        largest_first.sort_by(|&a, &b| self.areas[b].total_cmp(&self.areas[a]));

        // Breadth-first trees, each from its largest group.
        let mut parents = vec![None; self.areas.len()];
        let mut order = Vec::new();
        for root in largest_first {
            let mut next = order.len();
            if parents[root].is_none() {
                parents[root] = Some(root);
                order.push(root);
            }
            while let Some(&group) = order.get(next) {
                next += 1;
                for &neighbor in &neighbors[group] {
                    if parents[neighbor].is_none() {
                        parents[neighbor] = Some(group);
                        order.push(neighbor);
                    }
                }
            }
        }
        let mut behind = self.areas.clone();
        for &group in order.iter().rev() {
            if let Some(parent) = parents[group]
                && parent != group
            {
                behind[parent] += behind[group];
            }
        }
        joins.iter().map(|&[a, b]| if a == b { None } else { Some(behind[a].min(behind[b])) }).collect()
    }
}

/// Kosaraju's algorithm. Returns the number of each node's component.
fn strongly_connected_components(count: usize, edges: &[[usize; 2]]) -> Vec<usize> {
    let mut forward = vec![Vec::new(); count];
    let mut backward = vec![Vec::new(); count];
    for &[from, to] in edges {
        forward[from].push(to);
        backward[to].push(from);
    }

    let mut is_seen = vec![false; count];
    let mut finished = Vec::new();
    for first in 0..count {
        if std::mem::replace(&mut is_seen[first], true) {
            continue;
        }
        let mut stack = vec![first];
        while let Some(&node) = stack.last() {
            match forward[node].pop() {
                Some(next) if !is_seen[next] => {
                    is_seen[next] = true;
                    stack.push(next);
                }
                Some(_) => {}
                None => finished.extend(stack.pop()),
            }
        }
    }

    let mut components = vec![usize::MAX; count];
    let mut number = 0;
    for first in finished.into_iter().rev() {
        if components[first] != usize::MAX {
            continue;
        }
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            if components[node] == usize::MAX {
                components[node] = number;
                pending.extend(&backward[node]);
            }
        }
        number += 1;
    }
    components
}
