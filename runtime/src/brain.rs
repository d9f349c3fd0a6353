//! A brain holds one agent's blackboard, and runs its behavior tree, state machine (FSM) or utility archetype.
//!
//! A brain needs no world:
//!
//! ```
//! use prowl_runtime::brain::{Brain, Library};
//! use prowl_runtime::logic::{AssetPath, Clock, Registry};
//! use prowl_runtime::math::Random;
//! use prowl_runtime::project::Storage;
//!
//! let path = AssetPath::new("alarm.tree.ron");
//! let tree = r#"(root: Sequence(children: [Wait(seconds: 1), SetValue(key: Key("awake"), value: true)]))"#;
//! let files = Storage::memory([(path.as_str(), tree.as_bytes())]);
//! let library: Library<()> = Library::load(&files, &Registry::without_world())?;
//!
//! let mut brain = Brain::new(&library, Some(&path), Random::new(7, 0)).unwrap();
//! let awake = library.names().find_key("awake").unwrap();
//! brain.think(&library, (), Clock { tick: 0, rate: 60 });
//! assert!(!brain.blackboard.has(awake));
//! brain.think(&library, (), Clock { tick: 60, rate: 60 });
//! assert!(brain.blackboard.get_or(awake, false));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use prowl_core::brains::{ArchetypeReport, BehaviorReport, Brain, BrainReport, Library, MachineReport, TreeReport};
