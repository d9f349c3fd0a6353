//! Importing BehaviorTree.CPP files, and exporting trees.

use std::path::{Path, PathBuf};

use eframe::egui::{RichText, ScrollArea, Ui};
use prowl_btcpp::OnClash;
use prowl_core::logic::AssetPath;
use prowl_core::project::Finding;

use super::Editor;
use super::dialogs::{Dialog, attempt, buttons};
use super::path_field::PathField;
use crate::export::{Export, Format};
use crate::files::write_atomically;
use crate::text::{count, with_quotes};
use crate::theme::{icon, palette};
use crate::widgets::Form;

/// Further warnings are shown only in the log.
const MAX_WARNINGS_SHOWN: usize = 200;

pub enum ImportExport {
    Import {
        file: PathField,
        replaces: bool,
    },
    Export {
        tree: AssetPath,
        format: Format,
        file: PathField,
        /// An existing file that the user has already been warned about.
        warned_of: Option<PathBuf>,
    },
    /// A summary of the import or export, and its warnings.
    Report(String, Vec<Finding>),
}

impl Editor {
    pub(super) fn ask_what_to_import(&mut self) {
        self.dialog = Some(Dialog::ImportExport(ImportExport::Import { file: PathField::default(), replaces: false }));
    }

    pub(super) fn ask_where_to_export(&mut self, tree: AssetPath, format: Format) {
        let folder = self.session.docs.storage().root().unwrap_or(Path::new(""));
        let file = PathField::with(&folder.join(format!("{}.{}", tree.name(), format.extension())).to_string_lossy());
        self.dialog = Some(Dialog::ImportExport(ImportExport::Export { tree, format, file, warned_of: None }));
    }

    pub(super) fn import_dropped(&mut self, file: &Path) {
        if let Err(why) = self.import_trees(file, OnClash::KeepBoth) {
            self.dialog = Some(Dialog::Message("Cannot import the file", why));
        }
    }

    /// Imports as one undo step, and opens the main tree.
    fn import_trees(&mut self, file: &Path, on_clash: OnClash) -> Result<(), String> {
        let docs = &mut self.session.docs;
        let import = prowl_btcpp::import(file, &docs.for_checking(), docs.storage(), on_clash);
        let import = import.map_err(|fault| with_quotes(&fault.to_string()))?;
        docs.end_gesture();
        docs.edit(&format!("Import {}", file.file_name().unwrap_or_default().display()), |all| import.apply_to(all));
        docs.end_gesture();
        if let Some(path) = import.main.iter().chain(import.changes.iter().map(|(path, _)| path)).next() {
            self.open(path);
        }
        self.report(import.summary(), import.warnings);
        Ok(())
    }

    fn report(&mut self, summary: String, warnings: Vec<Finding>) {
        self.session.log.note(summary.clone());
        for warning in &warnings {
            self.session.log.warn(format!("{}: {}", short_location(warning), with_quotes(&warning.message)));
        }
        if warnings.is_empty() {
            self.session.tell(summary);
        } else {
            self.dialog = Some(Dialog::ImportExport(ImportExport::Report(summary, warnings)));
        }
    }

    /// Returns whether the dialog should close.
    pub(super) fn import_export_dialog(&mut self, ui: &mut Ui, dialog: &mut ImportExport) -> bool {
        match dialog {
            ImportExport::Import { file, replaces } => {
                ui.heading("Import BehaviorTree.CPP");
                ui.label("The trees and nodes of the file, and of the files that it includes, are copied to the folder “imported”.");
                file.show(ui, "An XML file, or a Groot2 project", prowl_btcpp::EXTENSIONS);
                let tip = "Replace trees with the same name in that folder. If this is off, a different tree gets a numbered name.";
                Form::show(ui, |form| form.flag("Replace trees", tip, replaces));
                let path = file.path();
                let on_clash = if *replaces { OnClash::Replace } else { OnClash::KeepBoth };
                attempt(ui, "Import file", &mut file.error, || self.import_trees(&path?, on_clash))
            }
            ImportExport::Export { tree, format, file, warned_of } => {
                ui.heading(format!("Export {}", tree.name()));
                ui.label(match format {
                    Format::Xml => "For BehaviorTree.CPP 4 and Groot2, with its subtrees and the models of its nodes.",
                    Format::Svg => "An image of the tree and its subtrees.",
                });
                file.show(ui, "A file, or a folder to put it in", &[]);
                let path = file.path();
                attempt(ui, "Export file", &mut file.error, || self.export_tree(tree, *format, path?, warned_of))
            }
            ImportExport::Report(summary, warnings) => show_report(ui, summary, warnings),
        }
    }

    fn export_tree(
        &mut self,
        tree: &AssetPath,
        format: Format,
        mut path: PathBuf,
        warned_of: &mut Option<PathBuf>,
    ) -> Result<(), String> {
        if path.is_dir() {
            path.push(tree.name());
        }
        if Format::of(&path) != Some(format) {
            path.as_mut_os_string().push(format!(".{}", format.extension()));
        }
        if path.exists() && warned_of.as_ref() != Some(&path) {
            *warned_of = Some(path.clone());
            return Err(format!("{} already exists. Export again to replace it.", path.display()));
        }
        let export = Export::of(tree, format, self.session.docs.assets(), self.session.registry());
        let export = export.map_err(|fault| fault.to_string())?;
        write_atomically(&path, export.text.as_bytes()).map_err(|error| error.to_string())?;
        self.report(format!("Wrote {} to {}.", count(export.nodes, "node"), path.display()), export.warnings);
        Ok(())
    }
}

/// The location of a warning without the file's folders, which would fill the line.
fn short_location(warning: &Finding) -> String {
    warning.location().rsplit('/').next().unwrap_or_default().to_owned()
}

/// Returns whether it has been closed.
fn show_report(ui: &mut Ui, summary: &str, warnings: &[Finding]) -> bool {
    ui.heading(format!("Done, with {}", count(warnings.len(), "warning")));
    ui.label(format!("{summary} The Log keeps this list."));
    let height = ui.ctx().content_rect().height() * 0.5;
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(ui, |ui| {
        for warning in warnings.iter().take(MAX_WARNINGS_SHOWN) {
            let place = format!("{}  {}", icon::WARNING, short_location(warning));
            ui.label(RichText::new(place).small().color(palette(ui).caution));
            ui.add_space(-5.0);
            ui.label(with_quotes(&warning.message));
        }
        if let Some(rest @ 1..) = warnings.len().checked_sub(MAX_WARNINGS_SHOWN) {
            ui.weak(format!("And {rest} more."));
        }
    });
    buttons(ui, &["OK"]).is_some()
}
