//! Less thought for agents that are far from the viewer.

use prowl_base::sparse::sparse_struct;

sparse_struct! {
    /// How often brains think, by their distance from the viewer. Senses and movement keep their pace.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct LevelOfDetail {
        /// Metres beyond which a brain thinks at the far interval. 0 turns that off.
        pub far_distance: f32 = 0.0,
        /// Seconds between its thinks then, unless its own interval is longer.
        pub far_interval: f32 = 0.5,
        /// Metres beyond which a brain does not think at all. 0 turns that off.
        pub sleep_distance: f32 = 0.0,
    }
}

impl LevelOfDetail {
    /// The fewest seconds between thinks at a distance, or `None` for a brain that sleeps.
    pub fn interval_at(&self, distance: f32) -> Option<f32> {
        let is_beyond = |limit: f32| limit > 0.0 && distance > limit;
        (!is_beyond(self.sleep_distance)).then(|| if is_beyond(self.far_distance) { self.far_interval } else { 0.0 })
    }

    pub(crate) fn numbers(&self) -> [f32; 3] {
        [self.far_distance, self.far_interval, self.sleep_distance]
    }
}
