//! Straightens the staircases that voxels make of diagonal walls, without letting outlines cross.

use glam::IVec2;

use super::outline::{Beyond, Outline, Turn};

/// Cells by which a straightened wall may add floor. Small, for this eats into the agent's radius.
const MAY_GAIN: f32 = 0.6;
/// Cells by which it may lose floor: just over √2, the depth of the deepest staircase.
const MAY_LOSE: f32 = 1.45;

/// Cells by which the border between two areas may shift, either way.
const MAY_SHIFT: f32 = 1.0;

/// A straight line that stands in for an outline's turns from `from` to `to`.
#[derive(Clone, Copy)]
struct Chord {
    outline: usize,
    from: usize,
    to: usize,
    ends: [IVec2; 2],
}

/// Seams are left exactly as they are, and both sides of a border are treated alike, so that they still meet.
pub(super) fn simplify(outlines: &[Outline]) -> Vec<Outline> {
    let mut kept: Vec<Vec<bool>> = outlines.iter().map(|outline| choose_turns(&outline.turns)).collect();
    loop {
        let mut chords: Vec<Chord> = kept
            .iter()
            .enumerate()
            .flat_map(|(outline, kept)| {
                let ends = move |from: usize, to: usize| [from, to].map(|turn| outlines[outline].turns[turn].at);
                stretches(kept).map(move |(from, to)| Chord { outline, from, to, ends: ends(from, to) })
            })
            .collect();
        chords.sort_by_key(|chord| chord.ends[0].y.min(chord.ends[1].y));

        let faces =
            |a: &Chord, b: &Chord| outlines[a.outline].turns[a.from].beyond == Beyond::Border(outlines[b.outline].area);
        let are_twins = |a: &Chord, b: &Chord| a.ends == [b.ends[1], b.ends[0]] && faces(a, b) && faces(b, a);
        let mut restored = false;
        for (index, a) in chords.iter().enumerate() {
            let last_row = a.ends[0].y.max(a.ends[1].y);
            let level = chords[index + 1..].iter().take_while(|b| b.ends[0].y.min(b.ends[1].y) <= last_row);
            for chord in level.filter(|b| collide(a.ends, b.ends) && !are_twins(a, b)).flat_map(|b| [a, b]) {
                if let Some((worst, _)) = worst_turn(&outlines[chord.outline].turns, chord.from, chord.to) {
                    (kept[chord.outline][worst], restored) = (true, true);
                }
            }
        }
        if !restored {
            let keep = |(outline, kept): (&Outline, &Vec<bool>)| {
                let turns = outline.turns.iter().zip(kept).filter_map(|(turn, kept)| kept.then_some(*turn));
                Outline { area: outline.area, turns: turns.collect() }
            };
            return outlines.iter().zip(&kept).map(keep).collect();
        }
    }
}

/// Each kept turn, paired with the next.
fn stretches(kept: &[bool]) -> impl Iterator<Item = (usize, usize)> + '_ {
    let indices = kept.iter().enumerate().filter_map(|(index, kept)| kept.then_some(index));
    indices.clone().zip(indices.cycle().skip(1))
}

fn choose_turns(outline: &[Turn]) -> Vec<bool> {
    let count = outline.len();
    let is_fixed = |index: usize| {
        let stretches = [outline[index].beyond, outline[(index + count - 1) % count].beyond];
        outline[index].is_junction || stretches.contains(&Beyond::Seam)
    };
    let mut kept: Vec<bool> = (0..count).map(is_fixed).collect();
    if !kept.contains(&true) {
        let key = |index: &usize| outline[*index].at.to_array();
        for extreme in (0..count).min_by_key(key).into_iter().chain((0..count).max_by_key(key)) {
            kept[extreme] = true;
        }
    }

    let strays = |from, to| worst_turn(outline, from, to).filter(|&(_, error)| error > 1.0).map(|(worst, _)| worst);
    let mut pending: Vec<_> = stretches(&kept).collect();
    while let Some((from, to)) = pending.pop() {
        if let Some(worst) = strays(from, to) {
            kept[worst] = true;
            pending.extend([(from, worst), (worst, to)]);
        }
    }

    // An early split is often needless once its neighbours are known.
    let turns: Vec<(usize, usize)> = stretches(&kept).collect();
    let mut previous = turns[turns.len() - 1].0;
    let mut left = turns.len();
    for (turn, next) in turns {
        let is_within_a_wall = outline[turn].beyond == Beyond::Wall && !is_fixed(turn);
        if left > 3 && kept[next] && is_within_a_wall && strays(previous, next).is_none() {
            (kept[turn], left) = (false, left - 1);
        } else {
            previous = turn;
        }
    }
    kept
}

/// Of the turns between two, the one that a chord would miss by most, with the miss as a share of what is allowed.
fn worst_turn(outline: &[Turn], from: usize, to: usize) -> Option<(usize, f32)> {
    let (mut start, mut end) = (outline[from].at, outline[to].at);
    let is_border = matches!(outline[from].beyond, Beyond::Border(_));
    // The two sides of a border must round alike, and break ties alike.
    if is_border && end.to_array() < start.to_array() {
        (start, end) = (end, start);
    }
    let [may_gain, may_lose] = if is_border { [MAY_SHIFT; 2] } else { [MAY_GAIN, MAY_LOSE] };
    let chord = (end - start).as_vec2();
    let inverse_length_squared = chord.length_squared().max(1.0).recip();
    let between = (from + 1..outline.len()).chain(0..from).take_while(|&index| index != to);
    let errors = between.map(|index| {
        let offset = (outline[index].at - start).as_vec2();
        let along = (offset.dot(chord) * inverse_length_squared).clamp(0.0, 1.0);
        let allowed = if chord.perp_dot(offset) > 0.0 { may_gain } else { may_lose };
        (index, offset.distance_squared(chord * along) / (allowed * allowed))
    });
    let rank = |(index, error): (usize, f32)| (error, is_border.then(|| outline[index].at.to_array()));
    errors.reduce(|worst, other| if rank(other) > rank(worst) { other } else { worst })
}

/// Whether two segments share more than an end.
fn collide([a, b]: [IVec2; 2], [c, d]: [IVec2; 2]) -> bool {
    if a.x.max(b.x) < c.x.min(d.x) || c.x.max(d.x) < a.x.min(b.x) {
        return false;
    }
    let side = |from: IVec2, to: IVec2, point: IVec2| (to - from).perp_dot(point - from).signum();
    let lies_on =
        |from: IVec2, to: IVec2, point: IVec2| side(from, to, point) == 0 && (point - from).dot(point - to) < 0;
    (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0)
        || [a, b] == [d, c]
        || [a, b] == [c, d]
        || lies_on(a, b, c)
        || lies_on(a, b, d)
        || lies_on(c, d, a)
        || lies_on(c, d, b)
}
