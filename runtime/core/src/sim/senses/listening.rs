//! Runs one agent's hearing.

use glam::Vec3;
use prowl_base::grid::Grid;
use prowl_base::math::ground;
use smallvec::SmallVec;

use super::{GRID_CELL_SIZE, MAX_WITHOUT_GRID, Perceiver, Senses};
use crate::logic::Sense;
use crate::perception::{HeardNoise, MuffledNoise, Noise};
use crate::sim::{Body, EventKind, View};

/// The noises of one tick.
pub struct NoiseIndex {
    pub all: Vec<Noise>,
    /// The grid, and the longest reach of any noise. `None` if there are few noises.
    grid: Option<(Grid, f32)>,
}

impl NoiseIndex {
    pub fn of(all: Vec<Noise>) -> Self {
        if all.len() <= MAX_WITHOUT_GRID {
            return Self { all, grid: None };
        }
        let mut grid = Grid::default();
        grid.fill(all.iter().map(|noise| ground(noise.position)).zip(0..), all.len(), GRID_CELL_SIZE);
        let longest_reach = all.iter().map(|noise| noise.reach).fold(0.0, f32::max);
        Self { all, grid: Some((grid, longest_reach)) }
    }

    /// The noises within a range, and possibly others, in the order in which they were made.
    fn near(&self, position: Vec3, range: f32) -> impl Iterator<Item = &Noise> {
        let mut indices = SmallVec::<[u32; MAX_WITHOUT_GRID]>::new();
        match &self.grid {
            Some((grid, reach)) => {
                grid.for_each_within(ground(position), range.min(*reach), |index| indices.push(index))
            }
            None => indices.extend(0..self.all.len() as u32),
        }
        indices.sort_unstable();
        indices.into_iter().map(|index| &self.all[index as usize])
    }
}

impl Senses {
    pub(crate) fn listen(&mut self, listener: &Perceiver, noises: &NoiseIndex, outbox: &mut Vec<EventKind>) {
        let &Perceiver { id, feet, view, clock, .. } = listener;
        let feet = feet.position;
        self.last_noise.update(1.0 / clock.rate as f32);
        if self.last_noise.point().is_none()
            && let Some(sense_records) = &mut self.awareness.sense_records
        {
            sense_records.heard = None;
        }
        let Some(hearing) = &self.hearing else { return };
        let mut loudest: Option<HeardNoise> = None;
        for noise in noises.near(feet, hearing.range).filter(|it| it.instigator != Some(id) && hearing.hears(feet, it))
        {
            let Some(heard) = view.surroundings().hear(noise, feet, hearing) else {
                let Noise { position, reach, kind, .. } = noise.clone();
                let muffled = MuffledNoise { tick: clock.tick, position, reach, kind, listener: feet };
                self.awareness.sense_records.get_or_insert_default().muffled = Some(muffled);
                continue;
            };
            outbox.push(EventKind::NoiseHeard(heard.noise.clone()));
            if let Some(instigator) = noise.instigator
                && Self::has_any_tag(&self.target_tags, instigator, view)
            {
                let is_new_target = self.awareness.sense(instigator, heard.noise.position, Sense::Hearing, clock.tick);
                if is_new_target {
                    outbox.push(EventKind::TargetPerceived(instigator));
                }
            }
            if loudest.as_ref().is_none_or(|loudest| heard.loudness >= loudest.loudness) {
                loudest = Some(heard);
            }
        }
        if let Some(heard) = loudest {
            self.last_noise.raise(heard.noise.position, hearing.linger);
            self.awareness.sense_records.get_or_insert_default().heard = Some(heard);
        }
    }
}

impl Body {
    /// A noise as the entity would hear it now.
    pub fn hears(&self, view: &View, noise: &Noise) -> Option<Noise> {
        let hearing = self.senses.as_ref()?.hearing.as_ref()?;
        Some(view.surroundings().hear(noise, self.feet().position, hearing)?.noise)
    }
}
