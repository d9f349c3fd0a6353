//! Nodes for doors. An agent needs none of them to pass through one.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::hash;

use super::order::{Order, pace_param};
use crate::logic::{
    Arg, Args, Bound, Compiler, Context, Declaration, Ending, Expected, Param, Registry, Status, Task, Value,
};
use crate::places::DoorOrder;
use crate::sim::doors::DoorState;
use crate::sim::{Input, Sim};

const ORDER_NAMES: [(&str, &str); 4] = [("Open", "open"), ("Shut", "shut"), ("Lock", "lock"), ("Unlock", "unlock")];
const ORDERS: [DoorOrder; 4] = [DoorOrder::Open, DoorOrder::Shut, DoorOrder::Lock, DoorOrder::Unlock];
/// An agent works a door from this many meters between its body and the leaf.
const STANDING_ROOM: f32 = 0.4;
/// An agent waits this many seconds for others to leave a doorway that it wants to shut.
const PATIENCE: f32 = 5.0;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declare = |name, description, summary| {
        let door = Param::text("door", "The name of the door. If empty, the nearest door.");
        Declaration::new(name, description)
            .listed_under("Places", "door")
            .summary(summary)
            .param(door.or(Arg::Literal(Value::Text("".into()))))
            .param(Param::number("radius", 10.0, "m", "How far to look for the nearest door."))
    };

    let description = "Walks up to a door, and opens, shuts, locks or unlocks it. Locking shuts it first. Fails if the \
        agent cannot get there, or lacks a key that it needs.";
    let use_door = declare("UseDoor", description, "Go and {action} the door[ {door}][, at {pace}]")
        .param(Param::choice("action", &ORDER_NAMES, "What to do with the door."))
        .param(pace_param());
    registry.add_task(use_door, |args| UseDoor {
        door: WhichDoor::of(args),
        action: ORDERS[args.choice("action")],
        pace: args.bound("pace"),
    });
    registry.latest().check = |args, compiler| expect_door("Use Door", args, compiler);

    let description = "Opens, shuts, locks or unlocks a door from afar, as a switch does. It needs no key.";
    let order_door = declare("OrderDoor", description, "Tell the door[ {door}] to {order}").param(Param::choice(
        "order",
        &ORDER_NAMES,
        "What the door does.",
    ));
    registry.add_simple_task(order_door, |args| {
        let (door, order) = (WhichDoor::of(args), ORDERS[args.choice("order")]);
        move |cx: &mut Context<Sim>| {
            let Some(door) = door.find(cx) else { return Status::Failed };
            cx.agent.send(Input::OrderDoor(door.name().to_string(), order));
            Status::Succeeded
        }
    });
    registry.latest().check = |args, compiler| expect_door("Order Door", args, compiler);

    let states =
        [("Open", "open"), ("Shut", "shut"), ("Locked", "locked"), ("Unlocked", "unlocked"), ("Passable", "passable")];
    let door_is =
        declare("DoorIs", "Tests a door. It is false if there is no such door.", "If the door[ {door}] is {state}")
            .param(Param::choice("state", &states, "A door is passable if it is open, or the agent can open it."));
    registry.add_condition(door_is, |args| {
        let (door, state) = (WhichDoor::of(args), args.choice("state"));
        move |cx: &mut Context<Sim>| {
            door.find(cx).is_some_and(|door| {
                let is_passable = door.swing.is_passable() || cx.agent.body.can_unlatch(door, cx.agent.view);
                [door.is_open(), !door.is_open(), door.is_locked(), !door.is_locked(), is_passable][state]
            })
        }
    });
    registry.latest().check = |args, compiler| expect_door("Door Is", args, compiler);
}

fn expect_door(user: &str, args: &Args, compiler: &mut Compiler) {
    compiler.expects(user, Expected::Door, &args.fixed::<Arc<str>>("door").unwrap_or_default());
}

struct WhichDoor {
    name: Bound<Arc<str>>,
    radius: Bound<f32>,
}

impl WhichDoor {
    fn of(args: &Args) -> Self {
        Self { name: args.bound("door"), radius: args.bound("radius") }
    }

    fn number(&self, cx: &mut Context<Sim>) -> Option<usize> {
        let mut name = self.name.read(cx.blackboard)?;
        if name.is_empty() {
            name = cx.agent.nearest_door(self.radius.get(cx.blackboard))?.name().clone();
        }
        cx.agent.door_number(&name)
    }

    fn find<'a>(&self, cx: &mut Context<'a, Sim>) -> Option<&'a DoorState> {
        let number = self.number(cx)?;
        let view = cx.agent.view;
        view.doors.all().get(number)
    }
}

struct UseDoor {
    door: WhichDoor,
    action: DoorOrder,
    pace: Bound<f32>,
}

/// The phases of a use, as plain numbers because state is bytes.
const STARTING: u64 = 0;
const WALKING: u64 = 1;
const SWINGING: u64 = 2;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct UseState {
    /// The door's number, and a hash of its name, which tells if a reload has given that number to another door.
    door: u64,
    name_hash: u64,
    phase: u64,
    order: Order,
    gives_up_at: u64,
    /// The stamp of the point that the agent turns toward.
    facing: u64,
}

impl UseDoor {
    fn is_done(&self, door: &DoorState) -> bool {
        match self.action {
            DoorOrder::Open => door.swing.is_passable() && !door.swing.must_shut,
            DoorOrder::Shut => door.swing.is_fully_shut(),
            DoorOrder::Lock => door.swing.is_fully_shut() && door.is_locked(),
            DoorOrder::Unlock => !door.is_locked(),
        }
    }

    /// The agent is at the door. `None` if it must wait for the leaf.
    fn begin(&self, door: &DoorState, cx: &mut Context<Sim>) -> Option<Status> {
        let must_shut_first = self.action == DoorOrder::Lock && !door.swing.is_fully_shut();
        if !cx.agent.use_door(door.name(), self.action) {
            return Some(Status::Failed);
        }
        if must_shut_first {
            cx.agent.use_door(door.name(), DoorOrder::Shut);
        }
        None
    }
}

impl Task<Sim> for UseDoor {
    type State = UseState;

    fn enter(&self, cx: &mut Context<Sim>) -> UseState {
        let none = UseState { door: u64::MAX, ..bytemuck::Zeroable::zeroed() };
        let Some(number) = self.door.number(cx) else { return none };
        UseState { door: number as u64, name_hash: hash::of(cx.agent.view.doors.all()[number].name()), ..none }
    }

    fn tick(&self, state: &mut UseState, cx: &mut Context<Sim>) -> Status {
        let view = cx.agent.view;
        let door = usize::try_from(state.door).ok().and_then(|number| view.doors.all().get(number));
        let Some(door) = door.filter(|door| hash::of(door.name()) == state.name_hash) else { return Status::Failed };
        if self.is_done(door) {
            return Status::Succeeded;
        }
        if state.phase == STARTING {
            let body = &cx.agent.body;
            let is_in_the_way = body.touches(door, body.radius_at_doors());
            if is_in_the_way || !body.reaches(door, view) {
                state.order = Order::give(Some(place_to_stand(door, cx)), STANDING_ROOM / 2.0, &self.pace, cx);
            }
            state.phase = WALKING;
        }
        if state.phase == WALKING {
            if state.order.status(cx) == Status::Running {
                return Status::Running;
            }
            let middle = Value::Vec3(door.definition().position);
            state.facing = middle.stamp();
            cx.agent.body.turning_to = Some(middle);
            state.phase = SWINGING;
            state.gives_up_at = cx.clock.after(door.definition().open_time + PATIENCE);
            return self.begin(door, cx).unwrap_or(Status::Running);
        }
        let is_on_its_way = match self.action {
            DoorOrder::Open => door.swing.is_opening && !door.swing.must_shut,
            DoorOrder::Shut | DoorOrder::Lock => {
                (!door.swing.is_opening || door.swing.must_shut) && cx.clock.tick < state.gives_up_at
            }
            DoorOrder::Unlock => false,
        };
        if is_on_its_way { Status::Running } else { Status::Failed }
    }

    fn exit(&self, state: UseState, cx: &mut Context<Sim>, _: Ending) {
        state.order.withdraw(cx);
        super::face::clear_if_unchanged(&mut cx.agent.body.turning_to, state.facing);
    }
}

/// In front of the door or behind it, whichever is the shorter walk.
fn place_to_stand(door: &DoorState, cx: &Context<Sim>) -> Vec3 {
    let here = cx.agent.pose().position;
    let offset = door.normal() * (cx.agent.body.radius_at_doors() + STANDING_ROOM).copysign(door.to_local(here).z);
    let [near, far] = [offset, -offset].map(|offset| door.definition().position + offset);
    let walk_to = |place| cx.agent.query().and_then(|query| query.path_length(here, place).ok()?).unwrap_or(f32::MAX);
    if walk_to(far) < walk_to(near) { far } else { near }
}
