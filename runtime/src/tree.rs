//! Behavior trees. A tree is compiled to a flat program, and each agent needs only a few bytes of state to run it.
//!
//! A tree can be built in Rust too, with closures as its leaves:
//!
//! ```
//! use prowl_runtime::brain::{Brain, Library};
//! use prowl_runtime::logic::{Call, Clock, Registry, Status};
//! use prowl_runtime::math::Random;
//! use prowl_runtime::tree::Node;
//!
//! let mut registry = Registry::<()>::without_world();
//! let ammo = registry.key("ammo");
//! let has_ammo = registry.condition("HasAmmo", move |cx| cx.blackboard.get_or(ammo, 0_i64) > 0);
//! let reload = registry.task("Reload", move |cx| cx.blackboard.set(ammo, 6_i64).into());
//! let aim = Node::new(Call::new("Wait").with("seconds", 0.5), vec![]);
//! let library = Library::of_tree(Node::selector([Node::sequence([has_ammo, aim]), reload]), &registry)?;
//!
//! let mut brain = Brain::new(&library, library.first(), Random::new(7, 0)).unwrap();
//! assert_eq!(brain.think(&library, (), Clock { tick: 0, rate: 60 }), Status::Succeeded);
//! assert_eq!(brain.think(&library, (), Clock { tick: 1, rate: 60 }), Status::Running);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use prowl_core::brains::tree::{Node, NodeId};
