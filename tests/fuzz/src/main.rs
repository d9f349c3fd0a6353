//! Runs libFuzzer on the reader that `PROWL_READER` names, from the examples that it writes to `PROWL_CORPUS`.

#![no_main]

#[path = "../../../runtime/tests/runtime/readers.rs"]
mod readers;
mod trees;

use std::sync::LazyLock;

use readers::*;

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let all =
        [ASSET, OBJ, GLTF, FBX, HEIGHTMAP, NAVMESH, SNAPSHOT, SNAPSHOT_1, RECORDING, RECORDING_1, INPUT, trees::XML];
    let (names, wanted) = (all.each_ref().map(|it| it.name).join(", "), std::env::var("PROWL_READER").unwrap());
    all.into_iter().find(|reader| reader.name == wanted).unwrap_or_else(|| panic!("the readers are {names}"))
});

fn write_examples() {
    let folder = std::path::PathBuf::from(std::env::var("PROWL_CORPUS").unwrap());
    for (number, example) in (READER.examples)().iter().enumerate() {
        std::fs::write(folder.join(format!("example-{number}")), example).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_examples(), |bytes: &[u8]| {
    (READER.read)(bytes);
});
