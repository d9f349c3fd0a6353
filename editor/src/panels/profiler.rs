//! What each phase, tree and node costs.

use eframe::egui::{Id, Ui};
use prowl_debug::{NodeCost, Subject};

use crate::commands::{Request, UiState};
use crate::editors::asset_icon;
use crate::session::Session;
use crate::theme::{INDENT, icon, palette};
use crate::widgets::{Row, bar, heading, hint, scrolling};

/// The number of nodes that are listed for each file, most expensive first.
const MAX_NODES: usize = 200;

fn micros(time: f32) -> String {
    if time < 1000.0 {
        format!("{time:.*} µs", if time < 10.0 { 2 } else { 0 })
    } else {
        format!("{:.2} ms", time / 1000.0)
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    if let Some(play) = &mut session.play {
        play.wants_profile = true;
    }
    scrolling(ui, |ui| {
        let Some(profile) =
            session.play.as_ref().and_then(|play| play.frame.profile.as_ref()).filter(|it| !it.phases.is_empty())
        else {
            return hint(ui, "Press Play with this panel open to see the time per tick of each phase, tree and node.");
        };
        let palette = palette(ui);
        let whole = profile.phases.values().sum::<f32>();
        let status = |time| Some((micros(time), palette.text));
        ui.spacing_mut().item_spacing.y = 0.0;
        Row { icon: icon::GAUGE, text: "A tick", status: status(whole), ..Row::default() }
            .show(ui, Id::new("whole tick"))
            .on_hover_text(
                "The average over 2 s, for all agents. Profiling adds overhead, so use these times only to compare.",
            );
        for (phase, &time) in &profile.phases {
            Row { text: &phase.to_string(), status: status(time), ..Row::default() }
                .show(ui, Id::new(("phase", *phase as u8)));
            bar(ui, time / whole, None, palette.accent);
        }
        ui.add_space(4.0);
        heading(ui, "Self time by tree and node");
        let mut files = Vec::from_iter(
            profile.nodes.iter().map(|(file, nodes)| (nodes.values().map(|it| it.own).sum::<f32>(), file, nodes)),
        );
        files.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (time, file, nodes) in files {
            let row = Row {
                icon: asset_icon(file.kind()),
                icon_color: Some(palette.accent),
                text: file.name(),
                status: status(time),
                ..Row::default()
            };
            if row.show(ui, Id::new(("cost", file))).clicked() {
                ui_state.request(Request::Open(file.clone()));
            }
            let mut nodes = Vec::from_iter(nodes);
            nodes.sort_by(|a, b| b.1.own.total_cmp(&a.1.own));
            for (&id, NodeCost { title, calls, own, total, .. }) in nodes.into_iter().take(MAX_NODES) {
                let node = Subject::Node(file.clone(), id);
                let label = session.label_of(&node);
                let detail = format!("({calls:.0} calls per second)");
                let row = Row {
                    indent: INDENT / 2.0,
                    text: label.as_ref().unwrap_or(title),
                    detail: &detail,
                    status: status(*own),
                    ..Row::default()
                };
                if row
                    .show(ui, Id::new(("cost", file, id)))
                    .on_hover_text(format!("{} including its children", micros(*total)))
                    .clicked()
                {
                    ui_state.request(if label.is_some() { Request::Show(node) } else { Request::Open(file.clone()) });
                }
            }
        }
    });
}
