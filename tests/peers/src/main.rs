//! Measures Prowl beside its peers, and prints Markdown tables. An argument picks one of them by name.

mod bake;
mod crowd;
mod data;
mod paths;
mod recast;
mod scaling;
mod throng;
mod timing;

use timing::{race, seconds_of};

#[global_allocator]
static MEMORY: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() {
    let wanted = std::env::args().nth(1);
    let tables: [(&str, fn()); 9] = [
        ("bake", bake::compare),
        ("rebake", bake::move_a_crate),
        ("scaling", scaling::bake),
        ("paths", paths::beside_detour),
        ("optimal", paths::beside_polyanya),
        ("partial", scaling::partial_paths),
        ("crowd", crowd::compare),
        ("throng", throng::beside_dtcrowd),
        ("growth", throng::growth),
    ];
    tables
        .iter()
        .filter(|(name, _)| wanted.as_deref().is_none_or(|wanted| wanted == *name))
        .for_each(|(_, print)| print());
}
