//! Simplifies outlines: drops the vertices that a wall or a border does not need, without letting outlines cross.

use glam::{I64Vec2, IVec2};

use super::bevel;
use super::fast_math::higher;
use super::outline::{EdgeKind, Outline, OutlineVertex};
use super::settings::VoxelConfig;
use crate::mesh::UNITS_PER_CELL;

const CELL: f32 = UNITS_PER_CELL as f32;
/// How far the border between two areas may move in either direction.
const MAX_BORDER_ERROR: f32 = CELL;
/// A straight wall of this length keeps both its ends, so that it stays exactly at the agent's radius.
const LONG_WALL: f32 = 5.0 * CELL;

/// How far a simplified wall may move, in units.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// Toward the obstacle. It is the smaller one, because the traced outline already cuts curves a little.
    pub outward: f32,
    pub inward: f32,
}

impl Tolerance {
    /// Removes only what rounding to units added.
    const ROUNDING: Self = Self { outward: 1.2, inward: 1.2 };

    /// With the errors of tracing, a wall stays within 0.05 m of the radius.
    fn new(config: &VoxelConfig) -> Self {
        let units = |meters: f64| (config.cells(meters) as f32 * CELL).clamp(Self::ROUNDING.inward, CELL / 2.0);
        Self { outward: units(0.027), inward: units(0.041) }
    }
}

/// A straight line that replaces an outline's vertices from `from` to `to`.
#[derive(Clone, Copy)]
struct Chord {
    outline: usize,
    from: usize,
    to: usize,
    ends: [IVec2; 2],
}

/// Seams are not changed. Both sides of an area border are simplified in the same way, so that they still match.
pub(super) fn simplify(outlines: &[Outline], config: &VoxelConfig) -> Vec<Outline> {
    let tolerance = Tolerance::new(config);
    let mut kept: Vec<Vec<bool>> =
        outlines.iter().map(|outline| choose_vertices(&outline.vertices, tolerance)).collect();
    loop {
        let mut chords: Vec<Chord> = kept
            .iter()
            .enumerate()
            .flat_map(|(outline, kept)| {
                let ends = move |from: usize, to: usize| [from, to].map(|vertex| outlines[outline].vertices[vertex].at);
                segments(kept).map(move |(from, to)| Chord { outline, from, to, ends: ends(from, to) })
            })
            .collect();
        chords.sort_by_key(|chord| chord.ends[0].y.min(chord.ends[1].y));

        let faces = |a: &Chord, b: &Chord| {
            outlines[a.outline].vertices[a.from].edge_kind == EdgeKind::Border(outlines[b.outline].area)
        };
        let are_twins = |a: &Chord, b: &Chord| a.ends == [b.ends[1], b.ends[0]] && faces(a, b) && faces(b, a);
        let mut restored = false;
        for (index, a) in chords.iter().enumerate() {
            let last_row = a.ends[0].y.max(a.ends[1].y);
            let level = chords[index + 1..].iter().take_while(|b| b.ends[0].y.min(b.ends[1].y) <= last_row);
            for chord in level.filter(|b| segments_intersect(a.ends, b.ends) && !are_twins(a, b)).flat_map(|b| [a, b]) {
                if let Some((worst, _)) =
                    farthest_vertex(&outlines[chord.outline].vertices, chord.from, chord.to, tolerance)
                {
                    kept[chord.outline][worst] = true;
                    restored = true;
                }
            }
        }
        if !restored {
            return bevel::merge_corners(outlines, &kept, tolerance, config);
        }
    }
}

/// The index of each kept vertex, paired with that of the next.
fn segments(kept: &[bool]) -> impl Iterator<Item = (usize, usize)> + '_ {
    let indices = kept.iter().enumerate().filter_map(|(index, kept)| kept.then_some(index));
    indices.clone().zip(indices.cycle().skip(1))
}

/// Whether the vertex must stay where it is, because another outline or tile has it too.
pub(super) fn is_shared(outline: &[OutlineVertex], index: usize) -> bool {
    let before = if index == 0 { outline.len() - 1 } else { index - 1 };
    outline[index].is_junction || [outline[index].edge_kind, outline[before].edge_kind].contains(&EdgeKind::Seam)
}

fn choose_vertices(outline: &[OutlineVertex], tolerance: Tolerance) -> Vec<bool> {
    let mut fixed: Vec<bool> = (0..outline.len()).map(|index| is_shared(outline, index)).collect();
    for (from, to) in segments(&douglas_peucker(outline, &fixed, Tolerance::ROUNDING)) {
        let length = (outline[to].at - outline[from].at).as_vec2().length();
        if outline[from].edge_kind == EdgeKind::Wall && length >= LONG_WALL {
            fixed[from] = true;
            fixed[to] = true;
        }
    }
    douglas_peucker(outline, &fixed, tolerance)
}

fn douglas_peucker(outline: &[OutlineVertex], fixed: &[bool], tolerance: Tolerance) -> Vec<bool> {
    let count = outline.len();
    let mut kept = fixed.to_vec();
    if !kept.contains(&true) {
        let key = |index: &usize| outline[*index].at.to_array();
        for extreme in (0..count).min_by_key(key).into_iter().chain((0..count).max_by_key(key)) {
            kept[extreme] = true;
        }
    }

    let split_point = |from, to| {
        farthest_vertex(outline, from, to, tolerance).filter(|&(_, error)| error > 1.0).map(|(worst, _)| worst)
    };
    let mut pending: Vec<_> = segments(&kept).collect();
    while let Some((from, to)) = pending.pop() {
        if let Some(worst) = split_point(from, to) {
            kept[worst] = true;
            pending.extend([(from, worst), (worst, to)]);
        }
    }

    // An early split is often unnecessary once its neighbors are known.
    let vertices: Vec<(usize, usize)> = segments(&kept).collect();
    let mut previous = vertices[vertices.len() - 1].0;
    let mut left = vertices.len();
    for (vertex, next) in vertices {
        let is_inside_wall = outline[vertex].edge_kind == EdgeKind::Wall && !fixed[vertex];
        if left > 3 && kept[next] && is_inside_wall && split_point(previous, next).is_none() {
            kept[vertex] = false;
            left -= 1;
        } else {
            previous = vertex;
        }
    }
    kept
}

/// Finds the vertex between `from` and `to` that is farthest from the chord. Returns its index, and its squared
/// error relative to the allowed error.
fn farthest_vertex(outline: &[OutlineVertex], from: usize, to: usize, tolerance: Tolerance) -> Option<(usize, f32)> {
    let mut start = outline[from].at;
    let mut end = outline[to].at;
    let is_border = matches!(outline[from].edge_kind, EdgeKind::Border(_));
    // Both sides of an area border must round and break ties in the same way.
    if is_border && end.to_array() < start.to_array() {
        (start, end) = (end, start);
    }
    let [max_outward, max_inward] =
        if is_border { [MAX_BORDER_ERROR; 2] } else { [tolerance.outward, tolerance.inward] };
    let [outward_scale, inward_scale] = [max_outward, max_inward].map(|allowed| (allowed * allowed).recip());
    let chord = (end - start).as_vec2();
    let inverse_length_squared = chord.length_squared().max(1.0).recip();
    let error_of = |vertex: &OutlineVertex| {
        let offset = (vertex.at - start).as_vec2();
        let along = (offset.dot(chord) * inverse_length_squared).clamp(0.0, 1.0);
        let scale = [inward_scale, outward_scale][usize::from(chord.perp_dot(offset) > 0.0)];
        offset.distance_squared(chord * along) * scale
    };
    let between = if from < to { [from + 1..to, 0..0] } else { [from + 1..outline.len(), 0..to] };
    let mut worst = from;
    let mut most = -1.0;
    for indices in between {
        for (vertex, index) in outline[indices.clone()].iter().zip(indices) {
            let error = error_of(vertex);
            let wins_tie = is_border && error == most && vertex.at.to_array() > outline[worst].at.to_array();
            worst = std::hint::select_unpredictable((error > most) | wins_tie, index, worst);
            most = higher(error, most);
        }
    }
    if most < 0.0 { None } else { Some((worst, most)) }
}

/// Whether two segments intersect anywhere except at a shared endpoint.
pub(super) fn segments_intersect([a, b]: [IVec2; 2], [c, d]: [IVec2; 2]) -> bool {
    if a.x.max(b.x) < c.x.min(d.x)
        || c.x.max(d.x) < a.x.min(b.x)
        || a.y.max(b.y) < c.y.min(d.y)
        || c.y.max(d.y) < a.y.min(b.y)
    {
        return false;
    }
    let [a, b, c, d] = [a, b, c, d].map(|at| at.as_i64vec2());
    let side = |from: I64Vec2, to: I64Vec2, point: I64Vec2| (to - from).perp_dot(point - from).signum();
    let lies_on =
        |from: I64Vec2, to: I64Vec2, point: I64Vec2| side(from, to, point) == 0 && (point - from).dot(point - to) < 0;
    (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0)
        || [a, b] == [d, c]
        || [a, b] == [c, d]
        || lies_on(a, b, c)
        || lies_on(a, b, d)
        || lies_on(c, d, a)
        || lies_on(c, d, b)
}
