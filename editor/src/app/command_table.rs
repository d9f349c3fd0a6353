//! Puts the table of commands together, with the rows of every editor and panel.

use std::sync::LazyLock;

use prowl_core::logic::AssetKind;

use crate::commands::{Command, Entry, TableParts, TableRow, build_table};
use crate::editors::editor_of;
use crate::panels::Panel;

pub fn table() -> &'static [Entry] {
    static TABLE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let mut kinds = AssetKind::CREATABLE;
        // The menus list logic first.
        kinds.sort_by_key(|kind| *kind == AssetKind::Level);
        build_table(&TableParts {
            new_assets: kinds.into_iter().filter_map(new_asset_row).collect(),
            editor_commands: kinds.into_iter().flat_map(|kind| editor_of(kind).commands()).collect(),
            panels: Panel::ALL.iter().copied().map(panel_row).collect(),
        })
    });
    &TABLE
}

fn new_asset_row(kind: AssetKind) -> Option<TableRow> {
    let info = editor_of(kind).info();
    let new = info.new_command?;
    Some(TableRow { command: Command::NewAsset(kind), name: new.name, icon: info.icon, description: new.description })
}

fn panel_row(panel: Panel) -> TableRow {
    let info = panel.info();
    TableRow {
        command: panel.command(),
        name: info.command_name,
        icon: info.icon,
        description: "Bring this panel to the front.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::MENUS;

    #[test]
    fn no_two_commands_share_a_name_or_a_shortcut() {
        for (index, entry) in table().iter().enumerate() {
            assert!(MENUS.contains(&entry.menu), "{} is in no menu", entry.name);
            for earlier in &table()[..index] {
                let (name, other) = (entry.name, earlier.name);
                assert!(name != other && entry.command != earlier.command, "{name} is listed twice");
                assert!(entry.shortcut.is_none() || entry.shortcut != earlier.shortcut, "{name} clashes with {other}");
            }
        }
    }

    #[test]
    fn every_kind_of_asset_can_be_made_and_every_panel_shown() {
        let wanted = AssetKind::CREATABLE
            .map(Command::NewAsset)
            .into_iter()
            .chain(Panel::ALL.iter().map(|panel| panel.command()));
        for command in wanted {
            assert!(table().iter().any(|entry| entry.command == command), "{command:?} is not in the table");
        }
    }
}
