//! AI level of detail (LOD): brains far from the viewer update less often.

use prowl_base::sparse::sparse_struct;

sparse_struct! {
    /// How often brains update, by their distance from the viewer. Perception and movement are not affected.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[doc(alias = "LOD")]
    pub struct LevelOfDetail {
        /// Beyond this many meters, a brain updates at `far_interval`. 0 turns this off.
        pub far_distance: f32 = 0.0,
        /// Seconds between the updates of a far brain, unless its own interval is longer.
        pub far_interval: f32 = 0.5,
        /// Beyond this many meters, a brain does not update. 0 turns this off.
        pub sleep_distance: f32 = 0.0,
    }
}

impl LevelOfDetail {
    /// The minimum seconds between updates at a distance, or `None` if the brain sleeps.
    pub fn interval_at(&self, distance: f32) -> Option<f32> {
        let is_beyond = |limit: f32| limit > 0.0 && distance > limit;
        if is_beyond(self.sleep_distance) {
            None
        } else if is_beyond(self.far_distance) {
            Some(self.far_interval)
        } else {
            Some(0.0)
        }
    }

    pub(crate) fn numbers(&self) -> [f32; 3] {
        [self.far_distance, self.far_interval, self.sleep_distance]
    }
}
