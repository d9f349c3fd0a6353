//! The editor can attach.

use std::io::{Read, Write};
use std::net::TcpStream;

use prowl_bevy::ProwlLink;
use prowl_bevy::runtime::link::DebugLink;

use crate::game::*;

/// What an editor sends first: version 2 of the link, and the token `sesame`.
const GREETING: &[u8] =
    b"PROWLDBG\x02\x00\x00\x00\x12\x00\x00\x00\xef\xc8\x8b\x51\x0d\x00\x00\x00\xd0\x81\xa4Body\xa6sesame";

#[test]
fn an_editor_is_sent_the_run_of_a_game_that_has_a_link() {
    let (mut game, link) = (Game::playing(THINKER), DebugLink::listen_on("127.0.0.1:0", "sesame").unwrap());
    let mut socket = TcpStream::connect(link.address()).unwrap();
    game.app.insert_resource(ProwlLink(link));
    socket.write_all(GREETING).unwrap();
    // Only steps make it send so much.
    let editor = std::thread::spawn(move || socket.read_exact(&mut [0; 2000]).map(|()| socket));
    game.wait(1, |_| editor.is_finished());
    let _socket = editor.join().unwrap().unwrap();
    assert!(game.app.world().resource::<ProwlLink>().0.is_attached());

    let before = game.world().clock().tick;
    game.tick(10);
    assert_eq!(game.world().clock().tick, before + 10);
}
