//! What goes past a stated limit is refused by its name.

use prowl_core::project::Asset;
use prowl_runtime::Project;
use prowl_runtime::logic::Severity::{self, Error};
use prowl_runtime::logic::{AssetPath, Registry};
use prowl_runtime::project::Storage;

use crate::checker::{findings, finds};

/// The findings about files named `0`, `1` and so on. `text` is given the path of the one before.
fn chain_findings(kind: &str, count: usize, text: impl Fn(Option<String>) -> String) -> Vec<(Severity, String)> {
    let path = |index: usize| format!("{index}.{kind}.ron");
    let files: Vec<_> = (0..count).map(|index| (path(index), text(index.checked_sub(1).map(path)))).collect();
    findings("", &Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str()))))
}

#[test]
fn subtrees_count_toward_the_limits() {
    let chain = |count: usize, text: &dyn Fn(String) -> String| {
        chain_findings("tree", count, |inner| {
            let leaf = inner.map_or("Stop()".into(), |inner| format!(r#"Subtree(tree: "{inner}")"#));
            format!("(root: {})", text(leaf))
        })
    };
    let deep = chain(4, &|inner| format!("{}{inner}{}", "Inverter(children: [".repeat(63), "])".repeat(63)));
    let deeper = chain(4, &|inner| format!("{}{inner}{}", "Inverter(children: [".repeat(64), "])".repeat(64)));
    assert!(
        deep.is_empty() && deeper[0].1.starts_with("3.tree.ron: Nodes are nested deeper than 256"),
        "{deep:?} {deeper:?}"
    );
    let wide = chain(9, &|inner| format!("Sequence(children: [{}])", format!("{inner},").repeat(120)));
    assert!(wide.len() == 1 && wide[0].1.starts_with("2.tree.ron: The tree has more than 1,000,000 nodes"), "{wide:?}");
}

#[test]
fn machines_within_machines_count_toward_the_nesting_limit() {
    let chain = |count: usize| {
        chain_findings("machine", count, |inner| {
            let body = inner.map(|inner| format!(r#"body: "{inner}""#)).unwrap_or_default();
            format!(r#"(states: [(name: "A", {body})])"#)
        })
    };
    assert_eq!(chain(256), []);
    assert_eq!(
        chain(257),
        [(Error, "256.machine.ron: Logic is nested deeper than 256, which is the limit.".to_owned())]
    );
}

#[test]
fn what_multiplies_past_a_limit_is_refused_before_it_is_made() {
    let face = format!("v 0 0 0\nv 0 0 1\nv 1 0 0\n{}", "f 1 2 3\n".repeat(10_000));
    let level = format!("(geometry: [{}])", r#"(shape: Mesh("a.obj")),"#.repeat(5001));
    let files = Storage::memory([
        ("prowl.ron", "()".into()),
        ("a.level.ron", level.into_bytes()),
        ("a.obj", face.into_bytes()),
    ]);
    let many = Project::from_storage(files, Registry::standard()).unwrap();
    let refusal = many.load_stage(&AssetPath::new("a.level.ron")).err().unwrap().to_string();
    assert!(refusal.contains("a.obj") && refusal.contains("50,000,000 triangles"), "{refusal}");

    let spheres = crate::sandbox::project_with(&"(shape: Sphere(1)),".repeat(200_000), "", &[]);
    assert!(spheres.findings()[0].message.contains("50,000,000 triangles"));

    let spawner = |name| format!(r#"(name: "{name}", spawner: (prefab: "a.prefab.ron", wave: 10000, max_alive: 0)),"#);
    let spawners = format!("entities: [{}]", String::from_iter((0..100).map(spawner)));
    finds(Error, "first waves make more than 1,000,000", &spawners, &[("a.prefab.ron", "()")]);

    // The text is cut off, so only a count made while reading can give this answer.
    let wide = format!("(root: Sequence(children: [{}", "Wait(),".repeat(1_000_000));
    let refusal = Asset::parse(&AssetPath::new("a.tree.ron"), &wide).unwrap_err();
    assert!(refusal.message.contains("more than 1,000,000 nodes"), "{refusal}");
}
