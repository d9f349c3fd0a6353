//! Compares the public API with checked-in listings, so that every change to it shows in a diff.
//!
//! The listing is read from rustdoc's HTML, which follows re-exports into other crates and works on stable Rust.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tl::{HTMLTag, Parser};

/// Auto traits that are unstable, so that no game can depend on them.
const UNSTABLE_TRAITS: [&str; 2] = ["Freeze for", "UnsafeUnpin for"];

/// Lines of the released listing whose absence breaks no game.
const NOT_PROWLS_API: [&str; 4] = [
    // Traits of parry3d. A game can name them only through its own dependency on that crate, which implements them.
    "prowl_runtime::Vec3 | impl AsBytes for Vec3",
    "prowl_runtime::Vec3 | impl VectorExt for Vec3",
    // glam still has this, as the test checks. Rustdoc lists it only while parry3d is in use.
    "prowl_runtime::Vec3 | impl From<Vec3> for (f32, f32, f32)",
    // It lets a constant be a pattern, and no constant can be a `Geometry`.
    "prowl_runtime::nav::Geometry | impl StructuralPartialEq for Geometry",
];

/// Lines of the released listing that were given up, each with an upgrade step in the changelog.
const GIVEN_UP: [&str; 1] = ["prowl_runtime::sim::Waypoint | impl Copy for Waypoint"];

/// One line for each item, field, variant, method and trait implementation.
static LISTING: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let mut lines = BTreeSet::new();
    list_module(&documentation(), "prowl_runtime", &mut lines);
    lines
});

#[test]
#[ignore = "it runs `cargo doc`"]
fn the_public_api_is_as_listed() {
    let file = repository().join("tests/public-api.txt");
    if std::env::var_os("PROWL_UPDATE_API").is_some() {
        std::fs::write(&file, String::from_iter(LISTING.iter().map(|line| format!("{line}\n")))).unwrap();
    }
    let listed = read_listing(&file);
    let added = LISTING.difference(&listed).map(|line| format!("+ {line}\n"));
    let removed = listed.difference(&LISTING).map(|line| format!("- {line}\n"));
    let changes = String::from_iter(added.chain(removed));
    assert!(changes.is_empty(), "The public API changed. If that is intended, set PROWL_UPDATE_API=1.\n{changes}");
}

/// Rustdoc words a re-exported signature differently, so the listing of a release with one crate was made through a
/// crate that re-exports it.
#[test]
#[ignore = "it runs `cargo doc`"]
fn nothing_that_was_released_is_gone() {
    let released = read_listing(&repository().join("tests/public-api-0.1.txt"));
    let current = BTreeSet::from_iter(LISTING.iter().map(|line| without_parameter_names(line)));
    let gone = released.iter().filter(|line| !current.contains(&without_parameter_names(line)));
    let gone = gone.filter(|line| !NOT_PROWLS_API.contains(&line.as_str()) && !GIVEN_UP.contains(&line.as_str()));
    assert_eq!(<(f32, f32, f32)>::from(prowl_runtime::Vec3::X), (1.0, 0.0, 0.0));
    let gone = String::from_iter(gone.map(|line| format!("- {line}\n")));
    assert!(gone.is_empty(), "Games may use these, so put them back.\n{gone}");
}

/// Renaming a parameter breaks no caller.
fn without_parameter_names(line: &str) -> String {
    let is_in_name = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_';
    let words = line.split(' ').map(|word| match word.strip_suffix(':') {
        Some(name) if line.contains(" fn ") => name.trim_end_matches(is_in_name),
        _ => word,
    });
    Vec::from_iter(words).join(" ")
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read_listing(file: &Path) -> BTreeSet<String> {
    std::fs::read_to_string(file).unwrap().lines().map(str::to_owned).collect()
}

/// The folder with the crate's pages. `PROWL_API_DOCS` names one that is already built, such as that of a release.
fn documentation() -> PathBuf {
    if let Some(folder) = std::env::var_os("PROWL_API_DOCS") {
        return folder.into();
    }
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["doc", "-p", "prowl-runtime", "--features", "link", "--no-deps", "--target-dir"]).arg(target);
    assert!(cargo.current_dir(repository()).status().unwrap().success());
    target.join("doc/prowl_runtime")
}

fn list_module(folder: &Path, module: &str, lines: &mut BTreeSet<String>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let file_name = path.file_name().unwrap().to_str().unwrap();
        let item = match Vec::from_iter(file_name.split('.'))[..] {
            [name] if path.is_dir() => {
                list_module(&path, &format!("{module}::{name}"), lines);
                continue;
            }
            ["index", "html"] => module.to_owned(),
            [_kind, name, "html"] => format!("{module}::{name}"),
            _ => continue,
        };
        let html = std::fs::read_to_string(&path).unwrap();
        let dom = tl::parse(&html, tl::ParserOptions::default()).unwrap();
        // Pages that only redirect have no content.
        let Some(content) = dom.get_element_by_id("main-content") else { continue };
        let mut page = Page { parser: dom.parser(), item, section: String::new(), impl_header: String::new(), lines };
        page.visit(content.get(dom.parser()).unwrap().as_tag().unwrap());
    }
}

/// Walks one page in reading order.
struct Page<'a> {
    parser: &'a Parser<'a>,
    item: String,
    /// The id of the last heading.
    section: String,
    /// The `impl` block that the next methods belong to.
    impl_header: String,
    lines: &'a mut BTreeSet<String>,
}

impl Page<'_> {
    fn visit(&mut self, tag: &HTMLTag) {
        let id = tag.attributes().id().map(|id| id.as_utf8_str().into_owned()).unwrap_or_default();
        let has_class = |class| tag.attributes().is_class_member(class);
        if has_class("docblock") {
            return;
        }
        if tag.name() == "h2" {
            self.section = id;
        } else if has_class("item-decl") {
            self.add_declaration(&self.text_of(tag));
        } else if has_class("code-header") {
            self.add_member(self.text_of(tag));
        } else if has_class("structfield") || id.starts_with("reexport.") {
            self.add(&self.text_of(tag));
        } else if let Some((variant, _)) = id.split_once(".field.") {
            self.add(&format!("{} {{ {} }}", variant.replace('.', " "), self.text_of(tag)));
        } else {
            for child in tag.children().top().iter().filter_map(|child| child.get(self.parser)?.as_tag()) {
                self.visit(child);
            }
        }
    }

    /// Leaves out the members, which get lines of their own.
    fn add_declaration(&mut self, declaration: &str) {
        let (header, members) = declaration.split_once(" {").unwrap_or((declaration, ""));
        if members.is_empty() {
            self.add(header);
            return;
        }
        // A private field does what the attribute does, so the listing does not tell them apart.
        self.add(header.trim_start_matches("#[non_exhaustive] "));
        let can_grow = header.contains("non_exhaustive") || members.contains("/* private fields */");
        if !can_grow && !header.contains("trait ") {
            // A game can list every field or variant of this type, so a new one would break the game.
            self.add(&format!("exhaustive {{{members}"));
        }
    }

    fn add_member(&mut self, text: String) {
        let is_impl = text.starts_with("impl");
        let is_stable_auto_trait = !text.contains('!') && !UNSTABLE_TRAITS.iter().any(|name| text.contains(name));
        match self.section.as_str() {
            "variants" => self.add(&format!("variant {text}")),
            "implementations" if is_impl => self.impl_header = text,
            "implementations" if self.impl_header.starts_with("impl<") => {
                self.add(&format!("{text} in {}", self.impl_header));
            }
            "implementations" => self.add(&text),
            "trait-implementations" | "foreign-impls" if is_impl || text.starts_with("type ") => self.add(&text),
            "synthetic-implementations" if is_stable_auto_trait => self.add(&text),
            section if section.starts_with("required-") => self.add(&format!("required {text}")),
            section if section.starts_with("provided-") => self.add(&format!("provided {text}")),
            _ => {}
        }
    }

    fn add(&mut self, text: &str) {
        self.lines.insert(format!("{} | {text}", self.item));
    }

    /// On one line, however rustdoc wrapped it.
    fn text_of(&self, tag: &HTMLTag) -> String {
        let html = tag.inner_html(self.parser).replace("<div", " <div").replace("</div>", "</div> ");
        let dom = tl::parse(&html, tl::ParserOptions::default()).unwrap();
        let parts = dom.children().iter().map(|node| node.get(dom.parser()).unwrap().inner_text(dom.parser()));
        let text = html_escape::decode_html_entities(&String::from_iter(parts)).replace(['§', 'ⓘ'], "");
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        text.replace("( ", "(").replace(", )", ")").replace(", }", " }").trim_end_matches(',').to_owned()
    }
}
