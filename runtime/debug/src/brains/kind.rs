//! The trait that each kind of logic implements for the debugger, and the dispatch to it by the asset table.

use std::collections::BTreeSet;

use prowl_core::logic::{AssetKind, AssetPath, Registry, Signal, Traced};
use prowl_core::project::{Asset, Assets};
use prowl_core::sim::Sim;
use prowl_core::world::{EntityRef, World};

use super::inquiry::Inquiry;
use super::{Subject, SubjectChange};

/// Breakpoints, coverage and Why for one kind of logic asset.
pub(super) trait DebugLogic {
    /// Whether a file of this kind can have subjects. If one cannot be read, the total for coverage is unknown.
    const HAS_SUBJECTS: bool;

    /// Every subject in the asset, in the order of its file.
    fn subjects(&self, file: &AssetPath) -> Vec<Subject>;

    /// The name to show for a subject in this asset. `None` if the asset no longer has it.
    fn label(&self, subject: &Subject, registry: &Registry<Sim>) -> Option<String>;

    /// The subject that the program means when it traces `Traced::Started(file, index)`.
    fn started_subject(&self, file: &AssetPath, index: usize) -> Option<Subject>;

    /// The subject for the choice of this name, as `BrainKind::choices` gives it.
    fn choice_subject(&self, file: &AssetPath, name: &str) -> Option<Subject>;

    /// The change to a subject in this asset that a signal stands for, if any.
    fn signaled_change(&self, subject: &Subject, signal: &Signal) -> Option<SubjectChange>;

    /// Says why the agent does or does not run a subject. `None` if the agent cannot run it at all.
    fn explain(subject: &Subject, inquiry: &Inquiry) -> Option<String>;
}

// Each function tries every kind of logic in the table. Other assets have no subjects.
macro_rules! dispatch_to_logic {
    ($($kind:ident($type:ty): $trait:ident)*) => {
        pub(crate) fn has_subjects(kind: AssetKind) -> bool {
            $((kind == AssetKind::$kind && <$type>::HAS_SUBJECTS))||*
        }

        impl Subject {
            /// Every subject in an asset, in the order of its file. Disabled nodes are left out.
            pub fn all_in(file: &AssetPath, asset: &Asset) -> Vec<Self> {
                $(if let Asset::$kind(asset) = asset {
                    return asset.subjects(file);
                })*
                Vec::new()
            }

            /// The name to show, such as "Move to target", "Chase" or "Patrol → Chase". `None` if it no longer exists.
            pub fn label(&self, assets: &Assets, registry: &Registry<Sim>) -> Option<String> {
                let asset = &**assets.get(self.file())?;
                $(if let Asset::$kind(asset) = asset {
                    return asset.label(self, registry);
                })*
                None
            }

            /// The change to this subject that a signal stands for, if any.
            pub(crate) fn signaled_change(&self, signal: &Signal, assets: &Assets) -> Option<SubjectChange> {
                let asset = &**assets.get(self.file())?;
                $(if let Asset::$kind(asset) = asset {
                    return asset.signaled_change(self, signal);
                })*
                None
            }

            fn of_started(assets: &Assets, file: &AssetPath, index: usize) -> Option<Self> {
                let asset = &**assets.get(file)?;
                $(if let Asset::$kind(asset) = asset {
                    return asset.started_subject(file, index);
                })*
                None
            }

            pub(super) fn of_choice(assets: &Assets, file: &AssetPath, name: &str) -> Option<Self> {
                let asset = &**assets.get(file)?;
                $(if let Asset::$kind(asset) = asset {
                    return asset.choice_subject(file, name);
                })*
                None
            }

            pub(super) fn explain(&self, inquiry: &Inquiry) -> Option<String> {
                // A list of tasks runs as a tree, whatever kind of file holds it.
                let kind = if let Self::Node(..) = self { AssetKind::Tree } else { self.file().kind()? };
                $(if kind == AssetKind::$kind {
                    return <$type>::explain(self, inquiry);
                })*
                None
            }
        }
    };
}
prowl_core::asset_table!(logic => dispatch_to_logic);

impl SubjectChange {
    /// The change that an entry of a trace records, if any.
    pub fn from_trace(entry: &Traced, world: &World) -> Option<Self> {
        match entry {
            &Traced::Node(node, ending, _) => {
                let (file, origin) = world.library().origin(node)?;
                Some(Self { subject: Subject::Node(file.clone(), origin.id), ending })
            }
            Traced::Started(file, index) => {
                Some(Self { subject: Subject::of_started(&world.assets, file, *index)?, ending: None })
            }
            Traced::Cost(..) | Traced::Decision(_) => None,
        }
    }
}

/// Every subject in the logic that an agent can run, each with its label.
pub fn subjects_of(agent: EntityRef) -> Vec<(Subject, String)> {
    let assets = &agent.world.assets;
    let library = agent.world.library();
    // This adds the tree of a smart object that the agent is using.
    let mut files = BTreeSet::from_iter(agent.data.trees(library).map(|(tree, ..)| library.path(tree)));
    if let Some(logic) = agent.brain().and_then(|brain| brain.logic(library)) {
        files.extend(library.files_under(logic));
    }
    let subjects = files.into_iter().filter_map(|file| Some(Subject::all_in(file, assets.get(file)?))).flatten();
    let with_label = |subject: Subject| {
        let label = subject.label(assets, &agent.world.logic.registry)?;
        Some((subject, label))
    };
    subjects.filter_map(with_label).collect()
}
