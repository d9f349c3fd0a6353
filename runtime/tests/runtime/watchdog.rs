//! Looks for what must never happen in a run, through the public interface alone.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use prowl_runtime::logic::{EntityId, Signal, Value};
use prowl_runtime::nav::NavEvent;
use prowl_runtime::places::ClaimKind;
use prowl_runtime::project::Assets;
use prowl_runtime::tree::Node;
use prowl_runtime::world::EntityRef;
use prowl_runtime::{EventKind, Vec3, World};

/// Ticks between looks at every agent.
const LOOK_EVERY: u64 = 6;

#[derive(Default)]
pub struct Watchdog {
    /// Where each last made progress or arrived, and the ticks that it has been on its way since.
    headway: BTreeMap<EntityId, (Vec3, u64)>,
    switches: BTreeMap<EntityId, VecDeque<u64>>,
}

impl Watchdog {
    /// Call it after every step.
    pub fn look(&mut self, world: &World, assets: &Assets) -> Result<(), String> {
        let (tick, rate) = (world.clock().tick, u64::from(world.clock().rate));
        let fault = |id: EntityId, what: &str| {
            Err(format!("{} {what} at {:.1} s", world.name_of(id).unwrap(), world.clock().seconds()))
        };
        for event in world.events() {
            match &event.kind {
                EventKind::Brain(Signal::StateEntered(_) | Signal::BehaviorStarted(_)) => {
                    let recent = self.switches.entry(event.agent).or_default();
                    recent.push_back(tick);
                    recent.retain(|&then| then + 3 * rate > tick);
                    if recent.len() > 6 {
                        return fault(event.agent, "is flapping");
                    }
                }
                EventKind::Nav(NavEvent::DestinationReached) => _ = self.headway.remove(&event.agent),
                EventKind::Warning(message) | EventKind::ScriptError { message, .. } => {
                    return fault(event.agent, message);
                }
                _ => {}
            }
        }
        if !tick.is_multiple_of(LOOK_EVERY) {
            return Ok(());
        }

        let held = world.entities().flat_map(|entity| entity.claims().map(move |(claim, _)| (claim, entity.id())));
        if BTreeSet::from_iter(held) != BTreeSet::from_iter(world.claims()) {
            return Err(format!("the ledger has leaked a claim at tick {tick}"));
        }
        for (agent, nav) in world.agents().filter_map(|agent| Some((agent, agent.nav()?))) {
            let (id, feet) = (agent.id(), agent.feet().position);
            if nav.crossing().is_none() && !world.stage().mesh(None).unwrap().is_on_mesh(feet, 0.05).unwrap() {
                return fault(id, "is off the mesh");
            }
            let (anchor, ticks) = self.headway.entry(id).or_insert((feet, 0));
            // Time in a queue counts too, but less, so that a deadlock is still found.
            let elapsed = if agent.waiting_for().is_some() { LOOK_EVERY / 6 } else { LOOK_EVERY };
            *ticks += nav.destination().map_or(0, |_| elapsed);
            if anchor.distance(feet) >= 0.5 {
                (*anchor, *ticks) = (feet, 0);
            } else if *ticks >= 10 * rate {
                return fault(id, "is stuck");
            }
            if agent.claims().any(|(claim, _)| !runs_a_taker_of(claim.kind(), agent, assets)) {
                return fault(id, "has leaked a claim");
            }
        }
        Ok(())
    }
}

/// Whether it runs the service that holds such a claim, or a Sequence with the task that takes one.
fn runs_a_taker_of(kind: ClaimKind, agent: EntityRef, assets: &Assets) -> bool {
    let taker = match kind {
        ClaimKind::Cover => "PickCover",
        ClaimKind::Slot => "PickSmartObject",
        ClaimKind::Token => "TakeToken",
        _ => "HoldRingSlot",
    };
    fn takes(node: &Node, taker: &str) -> bool {
        node.call.kind == taker
            || node.children.iter().any(|child| child.call.kind != "Sequence" && takes(child, taker))
    }
    agent.report().trees.iter().any(|report| {
        let nodes = assets.tree(&report.asset).into_iter().flat_map(|tree| &tree.root).flat_map(Node::descendants);
        let mut running = nodes.filter(|node| report.running.contains(&node.id));
        running.any(|node| {
            node.call.kind == taker || (node.call.kind == "Sequence" && kind != ClaimKind::Ring && takes(node, taker))
        })
    })
}

/// Every entity that anything in the world refers to.
pub fn references(world: &World) -> Vec<EntityId> {
    let in_value = |value: &Value| if let Value::Entity(id) = *value { Some(id) } else { None };
    let mut all: Vec<_> =
        world.claims().flat_map(|(claim, holder)| claim.entity().into_iter().chain([holder])).collect();
    all.extend(
        world.rings().map(|(target, _)| target).chain(world.noises().iter().filter_map(|noise| noise.instigator)),
    );
    for entity in world.entities() {
        all.extend(entity.keys().map(|(_, value)| value).chain(entity.focus()).filter_map(in_value));
        all.extend(entity.awareness().iter().flat_map(|it| it.targets()).map(|target| target.entity));
        all.extend(entity.awareness().iter().flat_map(|it| it.suspicions()).map(|suspicion| suspicion.entity));
        all.extend(entity.aggro().iter().flat_map(|table| table.iter().map(|(source, _)| source).chain(table.focus())));
        all.extend(entity.claims().filter_map(|(claim, _)| claim.entity()).chain(entity.last_attacker()));
        all.extend(entity.waiting_for().map(|wait| wait.entity));
        all.extend(entity.spawner().iter().flat_map(|spawner| spawner.living()));
        all.extend(
            entity.last_query().iter().flat_map(|report| &report.candidates).filter_map(|candidate| candidate.entity),
        );
    }
    all
}
