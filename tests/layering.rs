//! No crate's top-level modules import each other in a circle, so each can be read knowing only those below it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each top-level module, the others that it imports, each with a file that does so.
type Imports = BTreeMap<String, BTreeMap<String, PathBuf>>;

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// Without comments, since a link in a doc comment is no import. A `$crate` path is left out too: it is used where its
/// macro is expanded, and not where that is defined.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap().replace("$crate::", "");
    text.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n")
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn first_name(text: &str) -> &str {
    text.trim_start().split(|letter| !is_in_name(letter)).next().unwrap()
}

/// The first name of each path in what follows a `::`. That is `a` for `a::B`, and `a` and `c` for `{a::{A, B}, c}`.
fn first_names(text: &str) -> Vec<&str> {
    if !text.starts_with('{') {
        return vec![first_name(text)];
    }
    let mut names = Vec::new();
    let mut depth = 0;
    for (place, letter) in text.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            break;
        }
        if depth == 1 && matches!(letter, '{' | ',') {
            names.push(first_name(&text[place + 1..]));
        }
    }
    names
}

/// The module that each name at the crate's root stands for: a module itself, or what `lib.rs` re-exports from one.
fn owners_of_root_names(src: &Path, modules: &BTreeSet<String>) -> BTreeMap<String, String> {
    let mut owners = BTreeMap::new();
    for statement in code_of(&src.join("lib.rs")).split(';') {
        let Some((_, path)) = statement.split_once("use ") else { continue };
        let module = first_name(path.trim_start_matches("crate::"));
        if modules.contains(module) {
            for name in path.split(|letter| !is_in_name(letter)).filter(|name| !name.is_empty()) {
                owners.insert(name.to_owned(), module.to_owned());
            }
        }
    }
    owners.extend(modules.iter().map(|module| (module.clone(), module.clone())));
    owners
}

/// Such as `["editors", "tree"]` for `editors/tree/mod.rs`.
fn module_path(src: &Path, file: &Path) -> Vec<String> {
    let relative = file.strip_prefix(src).unwrap().with_extension("");
    relative.iter().map(|part| part.to_string_lossy().into_owned()).filter(|part| part != "mod").collect()
}

fn imports_in(src: &Path) -> Imports {
    let mut files = rust_files(src);
    files.retain(|file| *file != src.join("lib.rs") && *file != src.join("main.rs"));
    let modules = files.iter().map(|file| module_path(src, file).remove(0)).collect();
    let owners = owners_of_root_names(src, &modules);

    let mut imports = Imports::new();
    for file in &files {
        let path = module_path(src, file);
        let code = code_of(file);
        let imported = imports.entry(path[0].clone()).or_default();
        for way_to_root in ["crate::".to_owned(), "super::".repeat(path.len())] {
            for rest in code.split(&way_to_root).skip(1) {
                for owner in first_names(rest).into_iter().filter_map(|name| owners.get(name)) {
                    if *owner != path[0] {
                        imported.entry(owner.clone()).or_insert_with(|| file.strip_prefix(src).unwrap().to_owned());
                    }
                }
            }
        }
    }
    imports
}

/// The imports that make one circle, each as a line to show.
fn find_circle(mut imports: Imports) -> Option<Vec<String>> {
    // A module that imports none of those that are left is in no circle.
    while let Some(lowest) =
        imports.keys().find(|module| imports[*module].keys().all(|other| !imports.contains_key(other))).cloned()
    {
        imports.remove(&lowest);
    }
    // Each module that is left imports another that is left, so a walk must come back to a module that it has visited.
    let mut module = imports.keys().next()?;
    let mut visited = Vec::new();
    let mut steps = Vec::new();
    loop {
        if let Some(start) = visited.iter().position(|earlier| *earlier == module) {
            return Some(steps.split_off(start));
        }
        let (next, file) = imports[module].iter().find(|(other, _)| imports.contains_key(*other)).unwrap();
        visited.push(module);
        steps.push(format!("{module} imports {next}, in {}", file.display()));
        module = next;
    }
}

fn assert_no_circle(src: &str) {
    let imports = imports_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(src));
    assert!(imports.values().any(|imported| !imported.is_empty()), "no imports were found in {src}");
    if let Some(circle) = find_circle(imports) {
        panic!("These modules of {src} import each other in a circle:\n{}", circle.join("\n"));
    }
}

#[test]
fn the_editors_folders_import_each_other_in_no_circle() {
    assert_no_circle("editor/src");
}

#[test]
fn the_cores_modules_import_each_other_in_no_circle() {
    assert_no_circle("runtime/core/src");
}

#[test]
fn a_circle_is_found_through_groups_super_and_reexports() {
    let src = tempfile::tempdir().unwrap();
    let write = |file: &str, code: &str| fs::write(src.path().join(file), code).unwrap();
    fs::create_dir(src.path().join("b")).unwrap();
    write("lib.rs", "mod a;\nmod b;\nmod c;\nmod d;\npub use a::Top;");
    write("a.rs", "use crate::{d::{X, Y}, b::Middle};");
    write("b/inner.rs", "use super::super::c::Bottom;");
    write("c.rs", "/// See [`crate::Top`].\npub struct Bottom;");
    write("d.rs", "macro_rules! table { () => { $crate::a::Top } }");
    assert_eq!(find_circle(imports_in(src.path())), None);

    write("c.rs", "fn make() -> crate::Top {}");
    let circle = find_circle(imports_in(src.path())).unwrap();
    assert_eq!(circle.len(), 3, "{circle:?}");
    assert_eq!(circle[2], "c imports a, in c.rs");
}
