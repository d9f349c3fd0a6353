//! The fields for the settings of one navmesh.

use prowl_nav::{BakeSettings, BakeSource, Bounds};

use crate::widgets::{Form, Item};

/// `whole` is the box around the level, which new bounds start as.
pub fn show(form: &mut Form, bake: &mut BakeSettings, whole: Bounds) {
    form.heading("Agent");
    form.number(
        "Agent radius",
        "The floor is shrunk by this, so that an agent's centre may stand anywhere on the mesh.",
        &mut bake.agent_radius,
        "m",
        0.0..=1000.0,
    );
    form.number("Agent height", "The headroom that a floor needs.", &mut bake.agent_height, "m", 0.01..=1000.0);
    form.number("Max step", "The highest ledge that can be stepped onto.", &mut bake.max_step, "m", 0.0..=1000.0);
    form.number("Max slope", "The steepest floor that can be walked.", &mut bake.max_slope, "°", 0.0..=89.0);
    form.heading("Voxels");
    let usual = bake.effective_cell_size();
    form.number_or(
        "Cell size",
        "The width of a voxel, if not about half the radius. Smaller is more exact, and slower.",
        &mut bake.cell_size,
        usual,
        "m",
        0.01..=10.0,
    );
    form.number("Cell height", "The height of a voxel.", &mut bake.cell_height, "m", 0.01..=10.0);
    form.whole(
        "Tile size",
        "The side of the squares that are baked in parallel.",
        &mut bake.tile_size,
        "cells",
        8..=1024,
    );

    form.number(
        "Min island",
        "Smaller patches that are cut off from the rest are dropped.",
        &mut bake.min_island_area,
        "m²",
        0.0..=1e9,
    );
    form.heading("Generated links");
    form.number(
        "Max drop",
        "Drop links are made from ledges up to this high. 0 makes none.",
        &mut bake.max_drop,
        "m",
        0.0..=100.0,
    );
    form.number(
        "Max jump",
        "Jump links are made over gaps up to this wide. 0 makes none.",
        &mut bake.max_jump,
        "m",
        0.0..=100.0,
    );
    form.number(
        "Link spacing",
        "The distance between generated links along a ledge.",
        &mut bake.link_spacing,
        "m",
        0.25..=1000.0,
    );
    form.heading("Source");
    let sources = [
        (BakeSource::Both, "Colliders and meshes"),
        (BakeSource::Colliders, "Colliders"),
        (BakeSource::Meshes, "Meshes"),
    ];
    form.pick(
        "Bake from",
        "Which kinds of geometry count.",
        &mut bake.source,
        sources.map(|(source, name)| Item::new(source, name)).into(),
        "",
    );
    form.flag("Kinematic too", "Doors and lifts are baked where they now stand.", &mut bake.include_kinematic);
    form.text("Ignore tag", "Geometry with this tag is left out.", &mut bake.ignore_tag);
    form.part(
        "Bake only inside a box",
        "Leaves out everything beyond these bounds.",
        &mut bake.bounds,
        || Bounds { min: whole.min.floor(), max: whole.max.ceil() },
        |form, bounds| {
            form.vec3("From", "The lowest corner.", &mut bounds.min, "m");
            form.vec3("To", "The highest corner.", &mut bounds.max, "m");
        },
    );
}
