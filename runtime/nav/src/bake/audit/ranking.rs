//! Puts the near misses in order, and keeps one for each place.

use std::collections::{BTreeMap, BTreeSet};

use prowl_base::math::ground;

use super::{NearMiss, NearMissKind};

/// Two near misses within this many body widths are one place.
const SAME_PLACE: f32 = 2.0;
/// The same for two shortcuts over steps or slopes, which run along an edge.
const SAME_EDGE: f32 = 20.0;

pub(super) struct Finding {
    pub miss: NearMiss,
    /// The groups of islands on its two sides.
    pub groups: [usize; 2],
    /// Whether its size was measured on the geometry.
    pub is_exact: bool,
}

/// A square meter that is cut off counts for as much as a meter of detour.
fn importance(miss: &NearMiss) -> f32 {
    miss.cut_off_area.or(miss.detour).unwrap_or_default()
}

pub(super) fn rank(mut findings: Vec<Finding>, body_width: f32) -> Vec<NearMiss> {
    // Several settings may open one place. The first of these is the one that describes it best.
    findings.sort_by(|a, b| {
        let key = |finding: &Finding| (finding.miss.kind.is_opened_by_link(), !finding.is_exact, finding.miss.kind);
        let by_importance = importance(&b.miss).total_cmp(&importance(&a.miss));
        key(a).cmp(&key(b)).then(by_importance).then(a.miss.size.total_cmp(&b.miss.size))
    });

    let mut joined = BTreeSet::new();
    let mut kept_in: BTreeMap<_, Vec<NearMiss>> = BTreeMap::new();
    for Finding { miss, groups: [a, b], .. } in findings {
        let groups = [a.min(b), a.max(b)];
        let is_joined_by = |kind: NearMissKind| joined.contains(&(groups, kind));
        let repeats_a_join = match miss.kind {
            _ if a == b || miss.kind.is_doorway() => false,
            NearMissKind::LowerIsland => NearMissKind::ALL.into_iter().any(is_joined_by),
            kind => is_joined_by(kind),
        };
        let square = (ground(miss.position) / (SAME_EDGE * body_width)).floor().as_ivec2();
        let squares = (-1..=1).flat_map(|x| (-1..=1).map(move |z| [square.x + x, square.y + z]));
        let repeats_a_place = squares.filter_map(|square| kept_in.get(&(groups, square))).flatten().any(|kept| {
            let is_edge = a == b && kept.kind == miss.kind && !miss.kind.is_doorway();
            kept.position.distance(miss.position) < body_width * if is_edge { SAME_EDGE } else { SAME_PLACE }
        });
        if !repeats_a_join && !repeats_a_place {
            joined.insert((groups, miss.kind));
            kept_in.entry((groups, square.to_array())).or_default().push(miss);
        }
    }
    let mut misses: Vec<_> = kept_in.into_values().flatten().collect();
    misses.sort_by(|a, b| importance(b).total_cmp(&importance(a)));
    misses
}
