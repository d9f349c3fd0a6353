//! Doors.

mod house;
mod links;
mod locks;
mod passing;
mod placing;
mod working;

use prowl_runtime::Input;
use prowl_runtime::doors::DoorOrder;

fn order(order: DoorOrder) -> Input {
    Input::OrderDoor("D0".to_owned(), order)
}
