//! The table of the kinds of asset. Every enum that has a variant for each kind is generated from it.
//!
//! The table only names types. It imports nothing, so any module can expand it.

/// Expands the macro `$generate` with some rows of the table. [`select_rows`] lists the views.
///
/// A row gives the variant's name and the type that holds a file's contents. That type must implement:
///
/// | Asset | After the colon | Traits |
/// | --- | --- | --- |
/// | Data | nothing | `AssetFormat`, `CheckedAsset` |
/// | Logic that is a part of a brain | `LogicAsset` | `AssetFormat`, `LogicAsset`, and `DebugLogic` in prowl-debug |
/// | A brain | `LogicAsset + BrainKind` | The same, and `BrainKind` |
///
/// The editor lists the kinds in this order.
#[doc(hidden)]
#[macro_export]
macro_rules! asset_table {
    ($view:ident => $generate:ident) => {
        $crate::select_rows! { $view => $generate;
            /// A level: geometry, navmesh settings and entities.
            Level($crate::project::Level) {
                suffix: ".level.ron", noun: "level", needed: WhenUsed
            }
            /// A behavior tree.
            Tree($crate::brains::tree::Tree): LogicAsset + BrainKind {
                suffix: ".tree.ron", noun: "behavior tree", needed: WhenUsed
            }
            /// A finite state machine (FSM).
            Machine($crate::brains::state_machine::Machine): LogicAsset + BrainKind {
                suffix: ".machine.ron", noun: "state machine", needed: WhenUsed
            }
            /// A utility behavior: something to do, and the considerations that score it.
            Behavior($crate::brains::utility::Behavior): LogicAsset {
                suffix: ".behavior.ron", noun: "utility behavior", needed: WhenUsed
            }
            /// A utility AI: a list of behaviors, of which the best one runs.
            Archetype($crate::brains::utility::Archetype): LogicAsset + BrainKind {
                suffix: ".archetype.ron", noun: "archetype", needed: WhenUsed
            }
            /// An environment query (EQS).
            Query($crate::places::EnvQuery) {
                suffix: ".query.ron", noun: "environment query", needed: WhenUsed
            }
            /// A template for entities.
            Prefab(Box<$crate::project::Prefab>) {
                suffix: ".prefab.ron", noun: "prefab", needed: WhenUsed
            }
            /// A Rhai script.
            Script(String) {
                suffix: ".rhai", noun: "script", needed: WhenUsed
            }
            /// The declarations of a game's own kinds of node.
            Kinds($crate::logic::Kinds) {
                suffix: ".kinds.ron", noun: "list of game nodes", needed: Always
            }
            /// A test that a designer can write.
            Scenario($crate::project::Scenario) {
                suffix: ".scenario.ron", noun: "scenario", needed: Never
            }
            /// The project's settings, in `prowl.ron`.
            Settings($crate::project::Settings) {
                suffix: "prowl.ron", noun: "project settings", needed: Always
            }
        }
    };
}

/// Picks the rows and columns of [`asset_table`] that a view has.
///
/// | View | Rows | Each row is given as |
/// | --- | --- | --- |
/// | `files` | All | `#[doc] Variant { suffix, noun, needed }` |
/// | `assets` | All | `#[doc] Variant(Type)` |
/// | `logic` | Those with `LogicAsset` | `Variant(Type): LogicAsset` |
/// | `brains` | Those with `BrainKind` | `Variant(Type): BrainKind` |
#[doc(hidden)]
#[macro_export]
macro_rules! select_rows {
    (files => $generate:ident; $(
        $(#[$doc:meta])* $kind:ident($type:ty) $(: $logic:ident $(+ $brain:ident)?)?
        { suffix: $suffix:literal, noun: $noun:literal, needed: $needed:ident }
    )*) => {
        $generate! { $($(#[$doc])* $kind { $suffix, $noun, $needed })* }
    };
    (assets => $generate:ident; $(
        $(#[$doc:meta])* $kind:ident($type:ty) $(: $logic:ident $(+ $brain:ident)?)? { $($file:tt)* }
    )*) => {
        $generate! { $($(#[$doc])* $kind($type))* }
    };
    (logic => $generate:ident; $(
        $(#[$doc:meta])* $kind:ident($type:ty) $(: $logic:ident $(+ $brain:ident)?)? { $($file:tt)* }
    )*) => {
        $generate! { $($($kind($type): $logic)?)* }
    };
    (brains => $generate:ident; $(
        $(#[$doc:meta])* $kind:ident($type:ty) $(: $logic:ident $(+ $brain:ident)?)? { $($file:tt)* }
    )*) => {
        $generate! { $($($($kind($type): $brain)?)?)* }
    };
}
