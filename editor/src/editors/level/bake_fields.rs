//! The fields for the settings of one navmesh.

use prowl_nav::{BakeSettings, BakeSource, Bounds};

use crate::widgets::{Form, Item};

/// `whole` is the level's bounding box, which is the initial value for the bake bounds.
pub fn show(form: &mut Form, bake: &mut BakeSettings, whole: Bounds) {
    form.heading("Agent");
    form.number(
        "Agent radius",
        "The navmesh keeps this distance from walls and ledges.",
        &mut bake.agent_radius,
        "m",
        0.0..=1000.0,
    );
    form.number(
        "Agent height",
        "The minimum clearance above a walkable floor.",
        &mut bake.agent_height,
        "m",
        0.01..=1000.0,
    );
    form.number("Max step", "The highest ledge that an agent can step onto.", &mut bake.max_step, "m", 0.0..=1000.0);
    form.number("Max slope", "The steepest slope that an agent can walk on.", &mut bake.max_slope, "°", 0.0..=89.0);
    form.heading("Voxels");
    let usual = bake.effective_cell_size();
    form.number_or(
        "Cell size",
        "The width of a voxel. The default is about half the agent radius. Walls are exact at that size; smaller is slower.",
        &mut bake.cell_size,
        usual,
        "m",
        0.01..=10.0,
    );
    form.number("Cell height", "The height of a voxel.", &mut bake.cell_height, "m", 0.01..=10.0);
    form.integer(
        "Tile size",
        "The width of a navmesh tile. Tiles are baked in parallel.",
        &mut bake.tile_size,
        "cells",
        8..=1024,
    );

    form.number(
        "Min island",
        "Isolated regions that are smaller than this are removed.",
        &mut bake.min_island_area,
        "m²",
        0.0..=1e9,
    );
    form.heading("Generated links");
    form.number(
        "Max drop",
        "Generates drop links from ledges up to this height. 0 turns this off.",
        &mut bake.max_drop,
        "m",
        0.0..=100.0,
    );
    form.number(
        "Max jump",
        "Generates jump links across gaps up to this width. 0 turns this off.",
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
        "The kinds of geometry to include in the bake.",
        &mut bake.source,
        sources.map(|(source, name)| Item::new(source, name)).into(),
        "",
    );
    form.flag(
        "Kinematic too",
        "Also bakes kinematic geometry, such as doors and elevators, at its current position.",
        &mut bake.include_kinematic,
    );
    form.text("Ignore tag", "The bake ignores geometry with this tag.", &mut bake.ignore_tag);
    form.part(
        "Bake only inside a box",
        "The bake ignores everything outside these bounds.",
        &mut bake.bounds,
        || Bounds { min: whole.min.floor(), max: whole.max.ceil() },
        |form, bounds| {
            form.vec3("From", "The minimum corner of the box.", &mut bounds.min, "m");
            form.vec3("To", "The maximum corner of the box.", &mut bounds.max, "m");
        },
    );
}
