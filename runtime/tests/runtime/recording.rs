//! A recording gives back any tick, from memory or from its file.

use std::io::Cursor;
use std::sync::Arc;

use prowl_debug::Debugger;
use prowl_runtime::debug::{Recording, RecordingError, RecordingWriter};
use prowl_runtime::logic::Registry;
use prowl_runtime::math::Random;
use prowl_runtime::{Input, World};
use prowl_samples::{ARENA, GUARD, Sample};

use crate::samples::{edited, open, start};
use crate::snapshots::meddle;

fn read(bytes: &[u8]) -> Result<(Recording, bool), RecordingError> {
    Recording::from_bytes(bytes, &Arc::new(Registry::standard()))
}

/// With the hash of each tick.
fn record(
    mut world: World,
    ticks: u64,
    mut after_step: impl FnMut(&mut Recording, &mut World),
) -> (Recording, Vec<u64>) {
    let (mut recording, mut hashes) = (Recording::new(&world), vec![world.hash()]);
    for _ in 0..ticks {
        meddle(&world, 3).into_iter().for_each(|input| world.send(input).unwrap());
        recording.step(&mut world);
        hashes.push(world.hash());
        after_step(&mut recording, &mut world);
    }
    (recording, hashes)
}

fn world_of(sample: &Sample) -> World {
    start(&open(sample), 4)
}

#[test]
fn any_tick_comes_back_from_memory_and_from_the_file_across_an_edit() {
    let edit = edited(&ARENA, ("trees/strike.tree.ron", "stand_in: 0.5", "stand_in: 0.2"));
    let (recording, hashes) = record(world_of(&ARENA), 1500, |_, world| {
        _ = (world.clock().tick == 700).then(|| world.send(Input::Reload(edit.assets().clone())))
    });
    let (opened, is_finished) = read(&recording.to_bytes().unwrap()).unwrap();
    assert_eq!((opened.ticks(), is_finished, opened.verify().unwrap().hash()), (0..=1500, true, hashes[1500]));
    assert!(opened.lines_before(1500).eq(recording.lines_before(1500)));
    let mut random = Random::new(1, 1);
    for tick in (0..20).map(|_| random.below(1500)).chain([0, 240, 700, 701, 1500]) {
        let found = [&recording, &opened].map(|it| it.world_at(tick as u64).unwrap().hash());
        assert_eq!(found, [hashes[tick]; 2], "at {tick}");
    }
}

#[test]
fn past_its_limit_it_forgets_its_beginning() {
    let (recording, hashes) = record(world_of(&GUARD), 3000, |recording, _| recording.limit = 10_000);
    let first = *recording.ticks().start();
    assert!(first > 1000 && recording.size() < 25_000, "{first} {}", recording.size());
    let (opened, _) = read(&recording.to_bytes().unwrap()).unwrap();
    assert_eq!(
        [opened.world_at(0).unwrap().hash(), opened.verify().unwrap().hash()],
        [hashes[first as usize], hashes[3000]]
    );
}

#[test]
fn the_rays_that_a_game_cast_are_replayed_without_it() {
    let (mut blind, seeing) = (world_of(&GUARD), world_of(&GUARD));
    blind.set_ray_cast(Some(Arc::new(|_, _, _| false)));

    let ((recording, hashes), (_, others)) = (record(blind, 900, |_, _| {}), record(seeing, 900, |_, _| {}));
    assert_ne!(hashes[900], others[900]);
    assert_eq!(read(&recording.to_bytes().unwrap()).unwrap().0.verify().unwrap().hash(), hashes[900]);
}

#[test]
fn what_a_crash_leaves_opens_up_to_its_last_whole_tick() {
    let mut lengths = Vec::new();
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = RecordingWriter::new(file.reopen().unwrap()).unwrap();
    let (_, hashes) = record(world_of(&GUARD), 300, |recording, _| {
        writer.catch_up(recording).unwrap();
        lengths.push(file.as_file().metadata().unwrap().len() as usize);
    });
    let bytes = std::fs::read(file.path()).unwrap();
    for (tick, length) in (1..).zip(lengths).filter(|(tick, _)| [2, 239, 240, 241, 242, 300].contains(tick)) {
        for (cut, whole) in [(length, tick), (length - 1, tick - 1)] {
            let (opened, is_finished) = read(&bytes[..cut]).unwrap();
            assert_eq!((opened.verify().unwrap().hash(), is_finished), (hashes[whole], false), "{tick} {cut}");
        }
    }
    assert!(matches!(read(&bytes[..100]), Err(RecordingError::Empty)));
}

#[test]
fn a_truncated_corrupt_newer_or_foreign_file_says_which_it_is() {
    let bytes = record(world_of(&GUARD), 150, |_, _| {}).0.to_bytes().unwrap();
    let with = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    let error = |bytes: &[u8]| read(bytes).unwrap_err().to_string();
    assert!(error(b"").contains("not a Prowl recording"));
    assert!(error(&with(8, 9)).contains("format version 9"));
    for cut in [10, 19, 200, bytes.len() / 2, bytes.len() - 1] {
        assert!(error(&bytes[..cut]).contains("cut short"), "{cut}");
    }
    let mut random = Random::new(2, 2);
    for at in (0..40).map(|_| 20 + random.below(bytes.len() - 20)) {
        assert!(error(&with(at, !bytes[at])).contains("corrupt at byte"), "{at}");
    }
}

#[test]
fn a_replay_that_differs_says_where_and_a_debugger_keeps_to_the_snapshots() {
    let (mut world, mut other) = (world_of(&GUARD), start(&open(&GUARD), 5));
    let mut recording = Recording::new(&world);
    (0..300).for_each(|_| (recording.step(&mut world), other.step()).1);
    let file = RecordingWriter::new(Cursor::new(Vec::new())).unwrap().finish(&recording, &other).unwrap();
    let (opened, _) = read(file.get_ref()).unwrap();
    assert!(matches!(opened.verify(), Err(RecordingError::Differs(240, 300))));
    let mut debugger = Debugger::open(opened).unwrap();
    (0..300).for_each(|_| _ = debugger.step());
    assert_eq!(debugger.world().hash(), other.hash());
}
