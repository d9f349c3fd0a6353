//! Damaged files are refused with their name, or work. The runtime's tests do the same for its own readers.

use std::fs;

use prowl_runtime::math::Random;

use crate::mutate::mutated;
use crate::program::command;

/// Runs a command on damaged copies of some examples. A project that it writes must have no error but a number out of range.
fn try_damaged(name: &str, examples: &[&[u8]], rounds: usize, words: &[&str]) {
    let (folder, mut accepted) = (tempfile::tempdir().unwrap(), 0);
    fs::write(folder.path().join("floor.obj"), "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n").unwrap();
    for round in 0..rounds {
        let bytes = mutated(examples[round % examples.len()], &mut Random::new(0, round as u64));
        fs::write(folder.path().join(name), bytes).unwrap();
        let output = command(folder.path(), words).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() || (output.status.code() == Some(1) && message.contains(name)),
            "round {round}: {message}"
        );
        accepted += usize::from(output.status.success());
        if output.status.success() && words.contains(&"game") {
            let report = command(folder.path(), &["check", "game", "--json"]).output().unwrap().stdout;
            for error in serde_json::from_slice::<serde_json::Value>(&report).unwrap()["errors"].as_array().unwrap() {
                assert!(error["message"].as_str().unwrap().contains("number from"), "round {round}: {error}");
            }
        }
        _ = fs::remove_dir_all(folder.path().join("game"));
    }
    assert!(accepted > 0 && accepted < rounds, "{accepted} of {rounds} were accepted");
}

#[test]
fn a_damaged_list_of_pairs() {
    let pairs = b"name,sx,sy,sz,gx,gy,gz\r\n\"a, b\",1.5,0,2,-3,0,4\r\nc,8,0,8,20,1,-7.25\r\n";
    try_damaged("pairs.csv", &[pairs], 200, &["path", "floor.obj", "--pairs", "pairs.csv"]);
}

#[test]
fn a_damaged_behaviortree_cpp_file() {
    let examples: [&[u8]; 2] = [include_bytes!("formats/btcpp/three.xml"), include_bytes!("formats/btcpp/four.xml")];
    try_damaged("trees.xml", &examples, 300, &["import", "trees.xml", "--into", "game"]);
}
