//! Runs libFuzzer on the reader that `PROWL_READER` names, from the examples that it writes to `PROWL_CORPUS`.

#![no_main]

#[path = "../../../runtime/tests/runtime/readers.rs"]
mod readers;
mod trees;

// The importer is private to the editor, and needs none of its GUI.
#[path = "../../../editor/src/btcpp/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the editor uses the rest")]
mod btcpp;
#[path = "../../../editor/src/file_names.rs"]
#[expect(dead_code, reason = "the editor uses the rest")]
mod file_names;
#[path = "../../../editor/src/loose.rs"]
mod loose;
#[path = "../../../editor/src/text.rs"]
#[expect(dead_code, reason = "the editor uses the rest")]
mod text;
#[path = "../../../editor/src/xml.rs"]
#[expect(dead_code, reason = "the editor uses the rest")]
mod xml;

use std::sync::LazyLock;

use readers::*;

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let all = [ASSET, OBJ, GLTF, FBX, NAVMESH, SNAPSHOT, RECORDING, INPUT, trees::XML];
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
