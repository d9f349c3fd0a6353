//! Explains why a bake produced no walkable surface.

use glam::Vec3;

use super::source::SelectedGeometry;

/// `had_floor` is true if there were polygons before small islands were removed.
pub(super) fn likely_cause(source: &SelectedGeometry, had_floor: bool) -> String {
    let SelectedGeometry { geometry, settings, config } = source;
    if geometry.bounds().is_none() {
        return "The level has no geometry. Add a mesh or a box.".to_owned();
    }
    let Some(bounds) = source.bounds() else {
        let tag = &settings.ignore_tag;
        return format!("Every piece is excluded: by the source setting, because it moves, or by the tag `{tag}`.");
    };
    if settings.bounds.is_some_and(|baked| baked.min.cmpgt(bounds.max).any() || baked.max.cmplt(bounds.min).any()) {
        return "The bake's bounds do not touch the level. Move them or remove them.".to_owned();
    }
    let size = bounds.size();
    if size.max_element() < 4.0 * (settings.agent_radius + config.grid.cell_size) {
        return format!(
            "The whole level is only {:.3} m across, for an agent radius of {} m and cells of {} m. Check those, \
             and the level's unit scale: Prowl works in meters.",
            size.max_element(),
            settings.agent_radius,
            config.grid.cell_size
        );
    }

    let mut up = 0.0;
    let mut down = 0.0;
    let mut along_z = 0.0;
    let mut largest_down = 0.0;
    let mut on_largest_down = Vec3::ZERO;
    for [a, b, c] in source.triangles() {
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3());
        let area = normal.length();
        let facing = |component: f64| if component >= area * config.min_normal_y { area } else { 0.0 };
        up += facing(normal.y);
        down += facing(-normal.y);
        along_z += facing(normal.z);
        if facing(-normal.y) > largest_down {
            largest_down = area;
            on_largest_down = (a + b + c) / 3.0;
        }
    }
    if down > 2.0 * up && down >= along_z {
        let Vec3 { x, y, z } = on_largest_down;
        format!(
            "The floors face down, such as the one at ({x:.1}, {y:.1}, {z:.1}). Flip the faces (their normals) in the \
             modeling tool, or make the mesh double-sided."
        )
    } else if along_z > 2.0 * up {
        "Most faces point along Z, so the up axis is probably Z. Import the level as Z-up.".to_owned()
    } else if up == 0.0 {
        format!("Every face is steeper than the max slope of {}°. Check the up axis.", settings.max_slope)
    } else if had_floor {
        format!("Every island is below the min island area of {} m². Check the unit scale.", settings.min_island_area)
    } else {
        format!(
            "No floor{} has room for an agent {} m in radius and {} m tall. Check the unit scale.",
            if settings.bounds.is_some() { " inside the bounds" } else { "" },
            settings.agent_radius,
            settings.agent_height,
        )
    }
}
