//! Measures Prowl beside its peers, and prints Markdown tables. An argument picks one of them by name.

mod bake;
mod crowd;
mod data;
mod paths;
mod recast;
mod scaling;

use std::time::{Duration, Instant};

#[global_allocator]
static MEMORY: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() {
    let wanted = std::env::args().nth(1);
    let tables: [(&str, fn()); 7] = [
        ("bake", bake::compare),
        ("rebake", bake::move_a_crate),
        ("scaling", scaling::bake),
        ("paths", paths::beside_detour),
        ("optimal", paths::beside_polyanya),
        ("partial", scaling::partial_paths),
        ("crowd", crowd::compare),
    ];
    tables
        .iter()
        .filter(|(name, _)| wanted.as_deref().is_none_or(|wanted| wanted == *name))
        .for_each(|(_, print)| print());
}

fn seconds_of<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed().as_secs_f64()
}

/// The median of each contender's times. They take turns, so that a noisy spell slows them all.
fn race<const N: usize>(mut contenders: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let (started, mut times) = (Instant::now(), [const { Vec::new() }; N]);
    while times[0].len() < 5 || started.elapsed() < Duration::from_millis(1500) {
        times.iter_mut().zip(&mut contenders).for_each(|(times, run)| times.push(run()));
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}
