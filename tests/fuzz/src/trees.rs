//! Imports a BehaviorTree.CPP file, and exports the result.

use std::sync::LazyLock;

use prowl_btcpp::OnClash;
use prowl_runtime::logic::Registry;
use prowl_runtime::project::{Assets, Storage};

use crate::readers::Reader;

pub const XML: Reader = Reader { name: "xml", examples, read };

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn examples() -> Vec<Vec<u8>> {
    vec![include_bytes!("../../formats/btcpp/four.xml").into(), include_bytes!("../../formats/btcpp/three.xml").into()]
}

fn read(bytes: &[u8]) -> Option<()> {
    let (file, mut assets) = (FOLDER.path().join("a.xml"), Assets::default());
    std::fs::write(&file, bytes).unwrap();
    let import = prowl_btcpp::import(&file, &assets, &Storage::default(), OnClash::KeepBoth).ok()?;
    import.apply_to(&mut assets);
    let trees = Vec::from_iter(import.trees.iter().filter_map(|path| Some((path.clone(), assets.tree(path)?))));
    prowl_btcpp::export(&trees, &assets, &Registry::standard()).expect("what was imported can be exported");
    Some(())
}
