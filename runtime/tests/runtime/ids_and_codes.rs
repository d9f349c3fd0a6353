//! Ids as bits, and the codes of errors, findings and warnings.

use std::collections::BTreeSet;
use std::sync::Arc;

use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{EntityId, EventId, Key, KeyHandle, Names, Registry, Scope};
use prowl_runtime::nav::{BakeSettings, Geometry, LinkId, NavAgent, NavMesh, OrderId};
use prowl_runtime::places::CoverId;
use prowl_runtime::project::{FindingCode, Storage};
use prowl_runtime::sim::{RequestId, WarningCode};
use prowl_runtime::tree::NodeId;
use prowl_runtime::{ErrorCode, EventKind, Input, Project, Vec3};

use crate::sandbox::Sandbox;

macro_rules! assert_round_trip {
    ($type:ty, $id:expr) => {
        let id: $type = $id;
        assert_ne!(id.to_bits(), 0);
        assert_eq!(<$type>::from_bits(id.to_bits()), Some(id));
        assert_eq!(<$type>::from_bits(0), None);
    };
}

#[test]
fn every_id_goes_to_bits_and_back_and_zero_names_nothing() {
    let mut run = Sandbox::of(r#"AskGame(name: "open")"#, "", "");
    run.run(1);
    let request = run.0.events().iter().find_map(|event| match event.kind {
        EventKind::Request(id, ..) => Some(id),
        _ => None,
    });
    assert_round_trip!(RequestId, request.unwrap());
    assert_round_trip!(EntityId, run.id("A"));
    assert_round_trip!(EntityId, EntityId::new(7, u32::MAX));
    assert_round_trip!(KeyHandle, run.0.key_handle("health").unwrap());
    assert_round_trip!(Key, Key::SELF);
    assert_round_trip!(EventId, Names::default().event("alarm"));
    assert_round_trip!(OrderId, NavAgent::default().order());
    assert_round_trip!(LinkId, LinkId::from_bits(1).unwrap());
    assert_round_trip!(CoverId, CoverId::Generated(0));
    assert_round_trip!(CoverId, CoverId::Generated(u32::MAX));
    assert_round_trip!(CoverId, CoverId::Placed(run.id("A")));
    assert_round_trip!(NodeId, "0000002a".to_owned().try_into().unwrap());
    assert_eq!([EntityId::NONE.to_bits(), NodeId::UNSET.to_bits(), Scope::default().to_bits()], [0; 3]);
}

#[test]
fn bits_that_no_id_has_are_rejected_or_find_nothing() {
    assert_eq!((Key::from_bits(u64::MAX), LinkId::from_bits(u64::MAX)), (None, None));
    let run = Sandbox::of("Wait()", "", "");
    assert!(run.0.entity(EntityId::from_bits(u64::MAX).unwrap()).is_none());
}

#[test]
fn errors_have_codes() {
    let mut run = Sandbox::of("Wait()", "", "");
    let codes = [
        run.0.send(Input::SetPace(run.id("A"), -1.0)).unwrap_err().code(),
        run.0.spawn("nothing", Vec3::ZERO).unwrap_err().code(),
        run.0.restore(b"text").unwrap_err().code(),
        Project::load("no such folder").err().unwrap().code(),
        NavMesh::from_bytes(b"text").err().unwrap().code(),
        NavMesh::bake(&Geometry::default(), &BakeSettings::default()).err().unwrap().code(),
        Recording::from_bytes(b"some text that is long enough", &Arc::new(Registry::standard())).err().unwrap().code(),
    ];
    use ErrorCode::*;
    assert_eq!(
        codes,
        [Negative, CannotSpawn, NotASnapshot, InvalidProject, NotANavMesh, NothingWalkable, NotARecording]
    );
}

#[test]
fn findings_have_codes() {
    use FindingCode::*;
    for (path, text, code) in [
        ("a.tree.ron", "(root: ", InvalidSyntax),
        ("a.tree.ron", "(version: 999)", UnsupportedVersion),
        ("a.tree.ron", "(root: Wiat())", UnknownNodeKind),
        ("a.tree.ron", "(root: Wait(secs: 1))", UnknownParameter),
        ("a.tree.ron", r#"(root: Subtree(tree: "b.tree.ron"))"#, MissingAsset),
        ("a.tree.ron", r#"(root: Subtree(tree: "a.tree.ron"))"#, Cycle),
        ("a.tree.ron", r#"(root: Wait(seconds: Key("time")))"#, KeyNeverWritten),
        ("a.tree.ron", r#"(root: Wait(seconds: Key("home")))"#, WrongType),
        ("a.rhai", "fn (", ScriptError),
        ("a.rhai", r#"fn on_start() { force_state("Typo"); }"#, UnknownState),
    ] {
        let findings = match Project::from_storage(Storage::memory([(path, text.as_bytes())]), Registry::standard()) {
            Ok(project) => project.findings().to_vec(),
            Err(error) => error.findings().to_vec(),
        };
        let codes = Vec::from_iter(findings.iter().map(|finding| finding.code));
        assert_eq!(codes, [code], "{text}");
    }
}

/// Programs store codes, so a line of the file is never changed or removed.
#[test]
fn codes_keep_their_numbers_and_names() {
    let errors = ErrorCode::ALL.iter().map(|code| (code.number(), code.name()));
    let findings = FindingCode::ALL.iter().map(|code| (code.number(), code.name()));
    let warnings = WarningCode::ALL.iter().map(|code| (code.number(), code.name()));
    let all = Vec::from_iter(errors.chain(findings).chain(warnings));
    assert_eq!(BTreeSet::from_iter(all.iter().map(|(number, _)| number)).len(), all.len());

    let lines = String::from_iter(all.iter().map(|(number, name)| format!("{number} {name}\n")));
    assert!(lines == include_str!("../../../tests/codes.txt"), "Add new codes to tests/codes.txt:\n{lines}");
    assert_eq!(WarningCode::from_number(2101), Some(WarningCode::UnknownKey));
}
