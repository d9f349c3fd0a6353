//! The editor attaches to a game, and neither can harm the other. Every socket here is the test's own, on loopback.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use prowl_debug::Debugger;
use prowl_debug::link::{Attachment, Progress, token_path};
use prowl_runtime::link::{DebugLink, LinkError};
use prowl_runtime::logic::Value;
use prowl_runtime::{Input, World};
use prowl_samples::GUARD;

use crate::journal::{Whim, whimsical_world};
use crate::samples::{open, start};

const GREETING: &[u8] = b"PROWLDBG\x02\0\0\0";
const TOKEN: &str = "sesame";

struct Game {
    link: DebugLink,
    world: World,
    /// By tick.
    hashes: Vec<u64>,
}

impl Game {
    fn of(world: World, token: &str) -> Self {
        Self { link: DebugLink::listen_on("127.0.0.1:0", token).unwrap(), hashes: vec![world.hash()], world }
    }

    fn guard() -> Self {
        Self::of(start(&open(&GUARD), 1), TOKEN)
    }

    fn step(&mut self) {
        self.link.step(&mut self.world);
        self.hashes.push(self.world.hash());
    }

    fn until<T>(&mut self, mut found: impl FnMut(&mut Self) -> Option<T>) -> T {
        let began = Instant::now();
        loop {
            self.step();
            if let Some(found) = found(self) {
                return found;
            }
            assert!(began.elapsed() < Duration::from_secs(120), "it never happened");
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn attach(&mut self, token: &'static str) -> Result<(Attachment, Debugger), LinkError> {
        let address = self.link.address().to_string();
        let editor = std::thread::spawn(move || Attachment::connect(&address, token));
        self.until(|_| editor.is_finished().then_some(()));
        editor.join().unwrap().map(|(link, recording)| (link, Debugger::open(recording).unwrap()))
    }

    /// Why it closes a connection that sends these bytes, and what it has said on it.
    fn closure_after(&mut self, bytes: &[u8]) -> (LinkError, Vec<u8>) {
        let (mut socket, mut answer) = (TcpStream::connect(self.link.address()).unwrap(), Vec::new());
        socket.write_all(bytes).unwrap();
        let why = self.until(|game| game.link.take_closure());
        socket.read_to_end(&mut answer).unwrap();
        (why, answer)
    }
}

/// What the editor says first, as a server of the test's own hears it.
fn hello() -> Vec<u8> {
    let (_, heard) = editor_against(GREETING.to_vec());
    heard
}

/// What an editor makes of a game that says these bytes and no more, and what it sent.
fn editor_against(bytes: Vec<u8>) -> (LinkError, Vec<u8>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let editor = std::thread::spawn(move || Attachment::connect(&address, TOKEN).err().unwrap());
    let (mut socket, mut heard) = (listener.accept().unwrap().0, Vec::new());
    socket.write_all(&bytes).unwrap();
    _ = socket.shutdown(std::net::Shutdown::Write);
    _ = socket.read_to_end(&mut heard);
    (editor.join().unwrap(), heard)
}

#[test]
fn the_editors_copy_has_the_games_state_at_every_tick_from_before_it_attached() {
    let mut game = Game::of(whimsical_world(&Whim::default()), "");
    (0..700).for_each(|_| game.step());
    let (link, mut debugger) = game.attach("").unwrap();
    let agent = game.world.find("A").unwrap().id();
    link.send(Input::SetKey(agent, "behavior_lock".to_owned(), Some(true.into())), &debugger).unwrap();
    assert!(link.send(Input::SetPace(agent, f32::NAN), &debugger).is_err());
    let told = game.until(|game| game.world.entity(agent)?.key("behavior_lock").map(|_| game.world.clock().tick));
    game.until(|_| (link.receive(&mut debugger).is_ok() && *debugger.recording().ticks().end() > told).then_some(()));
    for tick in 1..=told {
        debugger.step();
        assert_eq!(debugger.world().hash(), game.hashes[tick as usize], "at {tick}");
    }
    assert_eq!(debugger.world().entity(agent).unwrap().key("behavior_lock"), Some(&Value::Bool(true)));
}

#[test]
fn the_editor_starts_afresh_when_the_game_loads_a_save() {
    let mut game = Game::guard();
    (0..50).for_each(|_| game.step());
    let save = game.world.snapshot();
    let (link, mut debugger) = game.attach(TOKEN).unwrap();
    game.world.restore(&save).unwrap();
    game.until(|_| (link.receive(&mut debugger) == Ok(Progress::Restarted)).then_some(()));
    assert_eq!((debugger.world().clock().tick, debugger.world().hash()), (50, game.hashes[50]));
}

#[test]
fn attaching_again_works_and_each_end_learns_why_the_other_left() {
    let mut game = Game::guard();
    drop(game.attach(TOKEN).unwrap());
    assert_eq!(game.until(|game| game.link.take_closure()).to_string(), "The editor has detached.");
    assert!(!game.link.is_attached());

    let ((first, mut ousted), (second, mut debugger)) = (game.attach(TOKEN).unwrap(), game.attach(TOKEN).unwrap());
    let why = game.until(|_| first.receive(&mut ousted).err());
    assert!(why.to_string().contains("Another editor") && game.link.is_attached(), "{why}");

    let port = std::mem::replace(&mut game.link, DebugLink::listen(0).unwrap()).address().port();
    assert_eq!(game.until(|_| second.receive(&mut debugger).err()).to_string(), "The game has closed the link.");
    assert!(DebugLink::listen(port).unwrap().address().ip().is_loopback(), "the port is free again");
}

#[test]
fn an_address_beyond_loopback_needs_a_token_and_a_token_must_match() {
    assert!(matches!(DebugLink::listen_on("0.0.0.0:0", " "), Err(LinkError::NeedsToken(_))));
    let mut game = Game::guard();
    for wrong in ["", "sesam", "sesame2", "Sesame"] {
        assert!(game.attach(wrong).err().unwrap().to_string().contains("token is wrong"), "{wrong}");
        assert_eq!(game.link.take_closure(), Some(LinkError::WrongToken));
    }
    assert!(game.attach("sesame").is_ok());
}

#[test]
fn listen_lets_in_only_an_editor_that_has_the_token_from_its_file() {
    let mut game = Game { link: DebugLink::listen(0).unwrap(), ..Game::guard() };
    let file = token_path(game.link.address()).unwrap();
    assert!(game.attach("").is_ok(), "the editor finds the token");
    assert!(game.attach(TOKEN).err().unwrap().to_string().contains("token is wrong"));

    // As for another user, who has no such file.
    let token = fs::read_to_string(&file).unwrap();
    fs::remove_file(&file).unwrap();
    assert!(game.attach("").err().unwrap().to_string().contains("token is wrong or missing"));
    assert!(game.attach(token.leak()).is_ok());
}

#[test]
fn each_link_has_a_private_token_file_of_its_own_for_as_long_as_it_lives() {
    let [first, second] = [DebugLink::listen(0).unwrap(), DebugLink::listen_on("127.0.0.1:0", "").unwrap()];
    let files = [&first, &second].map(|link| token_path(link.address()).unwrap());
    let tokens = files.each_ref().map(|file| fs::read_to_string(file).unwrap());
    assert!(tokens[0].len() == 32 && tokens[0] != tokens[1]);
    #[cfg(unix)]
    for path in [&files[0], files[0].parent().unwrap()] {
        let mode = std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap());
        assert_eq!(mode & 0o077, 0, "{}", path.display());
    }

    assert!(DebugLink::listen(first.address().port()).is_err());
    assert_eq!(fs::read_to_string(&files[0]).unwrap(), tokens[0], "a game that finds the port taken changes nothing");
    drop(first);
    assert!(!files[0].exists() && files[1].exists());
}

#[test]
fn a_stale_token_file_is_replaced() {
    let crashed = DebugLink::listen(0).unwrap();
    let (port, file) = (crashed.address().port(), token_path(crashed.address()).unwrap());
    fs::write(&file, "stale").unwrap();
    drop(crashed);
    assert!(file.exists(), "a link removes only its own token");

    let mut game = Game { link: DebugLink::listen(port).unwrap(), ..Game::guard() };
    assert!(game.attach("stale").is_err() && game.attach("").is_ok());
}

#[test]
fn a_token_file_is_for_one_loopback_address_and_never_for_another_machine() {
    let path = |address: &str| token_path(address.parse().unwrap());
    for remote in ["192.0.2.1:7769", "[2001:db8::1]:7769", "[::ffff:192.0.2.1]:7769"] {
        assert_eq!(path(remote), None, "{remote}");
    }
    let local = ["127.0.0.1:7769", "127.0.0.1:7770", "127.0.0.2:7769", "[::1]:7769"].map(|it| path(it).unwrap());
    assert_eq!(BTreeSet::from(local).len(), 4);
}

#[test]
fn a_foreign_newer_malformed_or_oversized_editor_is_sent_away_with_a_reason() {
    let (mut game, hello) = (Game::guard(), hello());
    let after_hello = |frame: &[u8]| [&hello[..], frame].concat();
    let cases = [
        (b"GET / HTTP/1.1\r\n\r\n".to_vec(), "does not speak"),
        (b"PROWLDBG\x09\0\0\0".to_vec(), "the editor version 9"),
        ([GREETING, &[0, 0, 1, 0, 0, 0, 0, 0]].concat(), "65536 bytes is over the limit"),
        (after_hello(&[255, 255, 255, 255, 0, 0, 0, 0]), "4294967295 bytes is over the limit"),
        (after_hello(&[2, 0, 0, 0, 0, 0, 0, 0, 7, 7]), "checksum is wrong"),
        // A sound frame, of a token where an input belongs.
        (after_hello(&hello[GREETING.len()..]), "cannot be read"),
    ];
    for (bytes, reason) in cases {
        let (why, answer) = game.closure_after(&bytes);
        assert!(why.to_string().contains(reason), "{why}");
        let last_word = reason.rsplit(' ').next().unwrap();
        assert!(reason.contains("version") || String::from_utf8_lossy(&answer).contains(last_word), "{reason}");
    }
    let mut alone = start(&open(&GUARD), 1);
    (1..game.hashes.len()).for_each(|_| alone.step());
    assert!(alone.hash() == game.world.hash() && game.attach(TOKEN).is_ok());
}

#[test]
fn damaged_bytes_on_the_socket_end_the_link_at_either_end() {
    let (mut game, hello) = (Game::guard(), hello());
    let (_, said) = game.closure_after(&[&hello[..], &[1, 0, 0, 0, 0, 0, 0, 0, 0]].concat());
    for round in 0..100 {
        let mut random = prowl_runtime::math::Random::new(0, round);
        let mut socket = TcpStream::connect(game.link.address()).unwrap();
        socket.write_all(&crate::mutate::mutated(&hello.repeat(2), &mut random)).unwrap();
        _ = socket.shutdown(std::net::Shutdown::Write);
        game.until(|game| game.link.take_closure());
        editor_against(crate::mutate::mutated(&said[..said.len().min(200)], &mut random));
    }
    assert!(game.attach(TOKEN).is_ok());
}

#[test]
fn an_editor_that_reads_nothing_or_says_nothing_never_holds_the_game_up() {
    let (mut game, hello) = (Game::guard(), hello());
    let (_silent, mut deaf) =
        (TcpStream::connect(game.link.address()).unwrap(), TcpStream::connect(game.link.address()).unwrap());
    deaf.write_all(&hello).unwrap();
    game.until(|game| game.link.is_attached().then_some(()));
    // Far more than any socket's buffers hold.
    let (guard, mut dice) = (game.world.find("Guard").unwrap().id(), prowl_runtime::math::Random::new(1, 1));
    let noise = String::from_iter((0..20_000).map(|_| char::from(32 + dice.below(90) as u8)));
    for _ in 0..2000 {
        game.world.send(Input::FireEvent(guard, noise.clone())).unwrap();
        game.link.step(&mut game.world);
    }
    assert!(game.link.is_attached() && game.attach(TOKEN).is_ok());
}

#[test]
fn a_foreign_newer_malformed_oversized_or_vanishing_game_is_an_error_in_the_editor() {
    let mut game = Game::guard();
    let (_, said) = game.closure_after(&[&hello()[..], &[1, 0, 0, 0, 0, 0, 0, 0, 0]].concat());
    let welcome = &said[..GREETING.len() + 8 + usize::from(said[GREETING.len()])];
    let cases = [
        (b"SSH-2.0-Something\r\n".to_vec(), "does not speak"),
        (b"PROWLDBG\x09\0\0\0".to_vec(), "game speaks version 9"),
        ([welcome, &[255, 255, 255, 255, 0, 0, 0, 0]].concat(), "over the limit"),
        ([welcome, &[2, 0, 0, 0, 0, 0, 0, 0, 7, 7]].concat(), "malformed"),
        ([welcome, &[200, 0, 0, 0, 0, 0, 0, 0, 7]].concat(), "connection was lost"),
    ];
    for (bytes, reason) in cases {
        let (why, _) = editor_against(bytes);
        assert!(why.to_string().contains(reason), "{why}");
    }
}
