//! The editor can attach.

use prowl_bevy::ProwlLink;
use prowl_bevy::runtime::link::{Attachment, DebugLink};

use crate::game::*;

#[test]
fn an_editor_is_sent_the_run_of_a_game_that_has_a_link() {
    let (mut game, link) = (Game::playing(THINKER), DebugLink::listen(0).unwrap());
    let address = link.address().to_string();
    game.app.insert_resource(ProwlLink(link));
    // It connects only once it has been sent a step.
    let editor = std::thread::spawn(move || Attachment::connect(&address, ""));
    game.wait(1, |_| editor.is_finished());
    let _attachment = editor.join().unwrap().unwrap();
    assert!(game.app.world().resource::<ProwlLink>().0.is_attached());

    let before = game.world().clock().tick;
    game.tick(10);
    assert_eq!(game.world().clock().tick, before + 10);
}
