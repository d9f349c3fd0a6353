//! Volumes that hide whoever is in them.

use prowl_base::sparse::sparse_struct;
use prowl_nav::Volume;

sparse_struct! {
    /// A volume of shadow or foliage.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias("Foliage", "VisibilityVolume"))]
    pub struct Shadow {
        /// The name that the editor and Why show.
        pub name: String = String::new() => always,
        /// Its shape and position.
        pub volume: Volume = Volume::default() => always,
        /// The factor for the visibility of what is in it, from 0 to 1. Where volumes overlap, the darkest counts.
        pub visibility: f32 = 0.25,
    }
}
