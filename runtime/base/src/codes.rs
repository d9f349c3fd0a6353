//! Stable numbers and names for errors and diagnostics, so that programs need not parse messages.

/// Declares an enum of codes. A released number or name is never changed or used again.
#[macro_export]
macro_rules! codes {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $number:literal $text:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u32)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* $variant = $number,)*
        }

        impl $name {
            /// Every code.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            /// The code's number. It is never 0, and is the same in every release.
            pub fn number(self) -> u32 {
                self as u32
            }

            /// The code with this number, if this release has one.
            pub fn from_number(number: u32) -> Option<Self> {
                Self::ALL.iter().copied().find(|code| code.number() == number)
            }

            /// The code's name, in snake case. It is the same in every release.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

pub use codes;

codes! {
    /// The cause of an error. Every error type has a method `code` that returns one.
    ///
    /// The numbers are below 1000, so they differ from those of findings and warnings.
    pub enum ErrorCode {
        /// A number is NaN or infinite.
        NotFinite = 100 "not_finite",
        /// A number is below 0 where that makes no sense.
        Negative = 101 "negative",
        /// An input's tick has already run.
        TickInThePast = 102 "tick_in_the_past",
        /// An obstacle has no size, or is too far away.
        InvalidObstacle = 103 "invalid_obstacle",
        /// An entity or a prefab is not valid, or the world is full.
        CannotSpawn = 104 "cannot_spawn",
        /// A handle names nothing in this world.
        UnknownHandle = 105 "unknown_handle",
        /// An area has no size, or is too far away.
        InvalidArea = 110 "invalid_area",
        /// An off-mesh link has no name, or has a number that makes no sense.
        InvalidLink = 111 "invalid_link",
        /// Geometry for a running world is not finite, or has areas or links.
        InvalidGeometry = 112 "invalid_geometry",
        /// A setting for an entity is out of its range, or a tag is empty.
        InvalidSetting = 120 "invalid_setting",
        /// A project has errors. Each of its findings has a code of its own.
        InvalidProject = 200 "invalid_project",
        /// An engine's asset system could not load the project.
        AssetNotLoaded = 201 "asset_not_loaded",
        /// One of an engine's entities cannot join the world or the bake.
        InvalidEngineEntity = 202 "invalid_engine_entity",
        /// A mesh or a mesh file cannot be used.
        InvalidMesh = 300 "invalid_mesh",
        /// A bake setting is out of range.
        InvalidBakeSettings = 301 "invalid_bake_settings",
        /// A level is too large to bake.
        LevelTooLarge = 302 "level_too_large",
        /// A bake found no walkable surface.
        NothingWalkable = 303 "nothing_walkable",
        /// A bake was canceled.
        BakeCanceled = 304 "bake_canceled",
        /// The data is not a navmesh.
        NotANavMesh = 400 "not_a_navmesh",
        /// A later release wrote the navmesh.
        NavMeshTooNew = 401 "navmesh_too_new",
        /// The navmesh is truncated or corrupt.
        NavMeshDamaged = 402 "navmesh_damaged",
        /// The data is not a snapshot.
        NotASnapshot = 500 "not_a_snapshot",
        /// A later release wrote the snapshot.
        SnapshotTooNew = 501 "snapshot_too_new",
        /// The snapshot is truncated or corrupt.
        SnapshotDamaged = 502 "snapshot_damaged",
        /// The snapshot is of a different level.
        SnapshotOfOtherLevel = 503 "snapshot_of_other_level",
        /// The snapshot needs geometry that the game has not given back.
        SnapshotGeometryMissing = 504 "snapshot_geometry_missing",
        /// The game has given back other geometry than the snapshot was saved with.
        SnapshotGeometryWrong = 505 "snapshot_geometry_wrong",
        /// The snapshot's geometry cannot be baked into the level.
        SnapshotGeometryNotBaked = 506 "snapshot_geometry_not_baked",
        /// The data is not a recording.
        NotARecording = 600 "not_a_recording",
        /// A later release wrote the recording.
        RecordingTooNew = 601 "recording_too_new",
        /// The end of the recording is missing.
        RecordingTruncated = 602 "recording_truncated",
        /// The recording ends before its first tick.
        RecordingEmpty = 603 "recording_empty",
        /// The recording is corrupt.
        RecordingDamaged = 604 "recording_damaged",
        /// A replay did not reach the recorded state.
        ReplayDiffers = 605 "replay_differs",
        /// A debug link that other machines can reach has no token.
        LinkNeedsToken = 700 "link_needs_token",
        /// The debug link's token cannot be created or saved.
        LinkTokenNotSaved = 701 "link_token_not_saved",
        /// The debug link's address cannot be used.
        LinkAddressUnusable = 702 "link_address_unusable",
        /// The other end is not Prowl's debug link.
        LinkWrongProtocol = 703 "link_wrong_protocol",
        /// The two ends have different versions of the debug link.
        LinkWrongVersion = 704 "link_wrong_version",
        /// The token is wrong or missing.
        LinkWrongToken = 705 "link_wrong_token",
        /// A message on the debug link cannot be read.
        LinkMessageMalformed = 706 "link_message_malformed",
        /// A message on the debug link is over the size limit.
        LinkMessageTooLarge = 707 "link_message_too_large",
        /// One end closed the debug link.
        LinkClosed = 708 "link_closed",
        /// The program at the other end has ended.
        LinkPeerGone = 709 "link_peer_gone",
        /// The connection broke.
        LinkLost = 710 "link_lost",
    }
}
