//! Timing for benchmarks.

use std::time::{Duration, Instant};

pub fn seconds_of<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed().as_secs_f64()
}

/// The median time of each benchmark. They run in turns, so that background load slows them all.
pub fn median_times<const N: usize>(mut benchmarks: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let (started, mut times) = (Instant::now(), [const { Vec::new() }; N]);
    while times[0].len() < 5 || started.elapsed() < Duration::from_millis(1500) {
        times.iter_mut().zip(&mut benchmarks).for_each(|(times, run)| times.push(run()));
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}
