//! Benchmarks Prowl against other libraries, and prints Markdown tables. An argument selects one table by name.

mod bake;
mod coarse;
mod crowd;
mod data;
mod flow;
mod geometry;
mod large_crowd;
mod many_agents;
mod memory;
mod noise;
mod obstacles;
mod open_ground;
mod paths;
mod recast;
mod scaling;
mod search_map;
mod tile_cache;
mod timing;

use timing::{median_times, seconds_of};

fn main() {
    let wanted = std::env::args().nth(1);
    let tables: &[(&str, fn())] = &[
        ("bake", bake::compare),
        ("terrain", bake::terrain),
        ("rebake", bake::move_a_crate),
        ("scaling", scaling::bake),
        ("geometry", geometry::costs),
        ("obstacles", obstacles::compare_with_tile_cache),
        ("tiles", obstacles::growth),
        ("paths", paths::compare_with_detour),
        ("optimal", paths::compare_with_polyanya),
        ("open_ground", open_ground::paths),
        ("partial", scaling::partial_paths),
        ("coarse", coarse::costs),
        ("crowd", crowd::compare),
        ("flow", flow::compare_with_jupedsim),
        ("one_lane", flow::one_lane),
        ("large_crowd", large_crowd::compare_with_dtcrowd),
        ("growth", large_crowd::growth),
        ("spawning", many_agents::spawning),
        ("recording", many_agents::recording),
        ("noise", noise::costs),
        ("search_map", search_map::costs),
    ];
    for &(name, print) in tables {
        if wanted.as_deref().is_none_or(|wanted| wanted == name) {
            print();
        }
    }
}
