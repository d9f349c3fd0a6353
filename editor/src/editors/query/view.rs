//! An environment query: its generator, a card for each test, and its results in the level.

use eframe::egui::{Id, Label, RichText, Sides, Ui};
use prowl_core::logic::{AssetPath, ValueType};
use prowl_core::places::{EnvQuery, Generator, Measure, Origin, QueryTest, Rule};
use prowl_core::project::Asset;
use prowl_core::sim::{CandidateStatus, QueryReport};

use crate::session::Session;
use crate::text::{count, measure};
use crate::theme::{icon, palette};
use crate::widgets::{
    Form, Item, Keys, button, card, chip, curve_editor, curve_thumbnail, disclosure, hint, icon_button, padded,
    scrolling,
};

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, query: &EnvQuery) {
    let report = shown_query(session).filter(|report| report.query == *path).cloned();
    padded(ui, |ui| card(ui, |ui| outcome(ui, report.as_ref(), session)));
    ui.add_space(-16.0);
    let mut edited = query.clone();
    let keys = Keys::of(session);
    let mut edit = None;
    scrolling(ui, |ui| {
        edit = Form::show(ui, |form| {
            generator(form, &mut edited.generator);
            origin(form, "Around", "The origin that the candidates are generated around.", &mut edited.around, &keys);
            form.integer(
                "Best of",
                "The result is picked at random from this many of the best candidates.",
                &mut edited.best_of,
                "",
                1..=10_000,
            );
            let tip = "The agent claims its result, and other agents' results keep this far from it. 0 claims nothing.";
            form.number("Claim radius", tip, &mut edited.claim_radius, "m", 0.0..=1e6);
            form.heading("Tests");
            tests(form, &mut edited.tests, report.as_ref(), Id::new(("open test", path)), &keys);
            form.note(&mut edited.note);
        });
    });
    if let Some(name) = edit {
        session.docs.set(&name, path, Asset::Query(edited));
        keys.declare_created(session);
    }
}

fn outcome(ui: &mut Ui, report: Option<&QueryReport>, session: &Session) {
    let Some(report) = report else {
        let why = session.open_level.preview.result.query.as_ref().and_then(|outcome| outcome.as_ref().err());
        return hint(ui, why.map_or("Bake a level that has an agent, to see this query's points.", String::as_str));
    };
    let passed =
        report.candidates.iter().filter(|candidate| matches!(candidate.status, CandidateStatus::Scored(_))).count();
    ui.horizontal(|ui| {
        ui.heading(format!("{passed} of {} pass", count(report.candidates.len(), "point")));
        match report.answer().map(|answer| answer.status) {
            Some(CandidateStatus::Scored(score)) => chip(ui, &format!("Answer {score:.2}"), palette(ui).good),
            _ => chip(ui, "No answer", palette(ui).bad),
        };
    });
    let agent = session.agent.as_deref().unwrap_or_default();
    let is_live = session.live().and_then(|live| live.query.as_ref()) == Some(report);
    let whose = if is_live {
        format!("The result of {agent}'s last query.")
    } else {
        format!("Preview for {agent} at its start position, with the player as its target.")
    };
    ui.add(Label::new(RichText::new(whose).small().weak()).truncate());
}

fn generator(form: &mut Form, generator: &mut Generator) {
    let radius = generator.radius();
    let kinds = [
        (Generator::Grid { radius, spacing: 1.5 }, "A grid"),
        (Generator::Ring { radius, count: 16 }, "A ring"),
        (Generator::Cover { radius }, "Free cover points"),
        (Generator::SmartObjects { tag: String::new(), radius }, "Free smart object slots"),
        (Generator::Tagged { tag: "player".to_owned(), radius }, "Tagged entities"),
    ];
    let items = Item::variants(generator, kinds);
    form.pick("Candidates", "The generator, which creates the positions to test.", generator, items, "");
    let radius = match generator {
        Generator::Grid { radius, spacing } => {
            form.number("Spacing", "The distance between grid points.", spacing, "m", 0.01..=1e6);
            radius
        }
        Generator::Ring { radius, count } => {
            form.integer("Points", "The number of points on the ring.", count, "", 1..=10_000);
            radius
        }
        Generator::SmartObjects { tag, radius } | Generator::Tagged { tag, radius } => {
            form.text("Tag", "The tag that the entities must have.", tag);
            radius
        }
        Generator::Cover { radius } => radius,
    };
    form.number("Radius", "How far from the origin the candidates are generated.", radius, "m", 0.0..=1e6);
}

fn origin(form: &mut Form, label: &str, tip: &str, origin: &mut Origin, keys: &Keys) {
    let kinds =
        [(Origin::Agent, "The agent"), (Origin::Target, "Its target"), (Origin::Key("home".to_owned()), "A key")];
    let items = Item::variants(origin, kinds);
    form.pick(label, tip, origin, items, "");
    if let Origin::Key(name) = origin {
        let mut key = Some(name.clone());
        form.key(
            "    Key",
            "A key that holds a position or an entity.",
            &mut key,
            &[ValueType::Vec3, ValueType::Entity],
            keys,
        );
        *origin = key.map_or(Origin::Agent, Origin::Key);
    }
}

/// How the editor shows a measure.
struct MeasureInfo {
    label: &'static str,
    unit: &'static str,
    /// The end of a new test's range.
    usual_max: f32,
}

fn measure_info(measure: Measure) -> MeasureInfo {
    let info = |label, unit, usual_max| MeasureInfo { label, unit, usual_max };
    match measure {
        Measure::Distance => info("Distance", "m", 10.0),
        Measure::PathLength => info("Path length", "m", 20.0),
        Measure::Reachable => info("Reachable", "", 10.0),
        Measure::LineOfSight => info("Line of sight", "", 10.0),
        Measure::Facing => info("Angle off the facing", "°", 180.0),
        Measure::AllyDistance => info("Distance from allies", "m", 10.0),
        Measure::Likelihood => info("Search likelihood", "", 1.0),
    }
}

fn sentence(test: &QueryTest) -> String {
    let MeasureInfo { label, unit, .. } = measure_info(test.measure);
    let origin = match &test.from {
        Origin::Agent => "the agent",
        Origin::Target => "the target",
        Origin::Key(name) => name,
    };
    let what = match test.measure {
        _ if !test.measure.has_origin() => label.to_lowercase(),
        Measure::Facing => format!("{} of {origin}", label.to_lowercase()),
        _ => format!("{} from {origin}", label.to_lowercase()),
    };
    let range = if !test.measure.has_range() {
        String::new()
    } else {
        format!(", {} to {}", measure(test.min, ""), measure(test.max, unit))
    };
    match test.rule {
        Rule::Score => format!("Score by {what}"),
        Rule::Require => format!("Require {what}{range}"),
        Rule::Forbid => format!("Forbid {what}{range}"),
    }
}

fn tests(form: &mut Form, tests: &mut Vec<QueryTest>, report: Option<&QueryReport>, open_id: Id, keys: &Keys) {
    let mut open = form.ui.data(|data| data.get_temp::<Option<usize>>(open_id)).flatten();
    let mut removed = None;
    for (index, test) in tests.iter_mut().enumerate() {
        let ruled_out = report
            .iter()
            .flat_map(|it| &it.candidates)
            .filter(|it| it.status == CandidateStatus::Rejected(index))
            .count();
        form.card(index, |form| {
            let is_open = open == Some(index);
            let words = sentence(test);
            let head = |ui: &mut Ui| disclosure(ui, &words, is_open);
            let tail = |ui: &mut Ui| {
                let is_removed = icon_button(ui, icon::X, "Remove test").clicked();
                if ruled_out > 0 {
                    chip(ui, &format!("−{ruled_out}"), palette(ui).caution)
                        .on_hover_text("The number of candidates that this test rejects.");
                }
                (
                    is_removed,
                    test.rule == Rule::Score && !is_open && curve_thumbnail(ui, &test.mapping(), None, false).clicked(),
                )
            };
            let (toggled, (is_removed, opened)) = Sides::new().shrink_left().wrap().show(form.ui, head, tail);
            if is_removed {
                removed = Some(index);
            }
            if toggled || opened {
                open = (!is_open).then_some(index);
            }
            if is_open {
                test_fields(form, test, keys);
            }
        });
    }
    if let Some(index) = removed {
        tests.remove(index);
        open = None;
        form.record_edit("Remove test");
    }
    if tests.is_empty() {
        hint(form.ui, "There are no tests, so all candidates on the navmesh have the same score.");
    }
    if button(form.ui, icon::PLUS, "Add test").clicked() {
        open = Some(tests.len());
        tests.push(QueryTest::default());
        form.record_edit("Add test");
    }
    form.ui.data_mut(|data| data.insert_temp(open_id, open));
}

fn test_fields(form: &mut Form, test: &mut QueryTest, keys: &Keys) {
    let before = test.measure;
    let measures = Measure::ALL.map(|measure| Item::new(measure, measure_info(measure).label)).into();
    form.pick("Measure", "What the test measures for each candidate.", &mut test.measure, measures, "");
    let MeasureInfo { unit, usual_max, .. } = measure_info(test.measure);
    if test.measure != before {
        test.min = 0.0;
        test.max = usual_max;
    }
    if test.measure.has_origin() {
        origin(form, "From", "The origin that the test measures from.", &mut test.from, keys);
    }
    let rules = vec![
        Item::new(Rule::Score, "Score by it"),
        Item::new(Rule::Require, "Require it"),
        Item::new(Rule::Forbid, "Forbid it"),
    ];
    form.pick(
        "Rule",
        "Score ranks the candidates. Require and Forbid filter them, and run first.",
        &mut test.rule,
        rules,
        "",
    );
    if test.measure.has_range() {
        form.number("Range from", "The minimum of the test's range.", &mut test.min, unit, -1e9..=1e9);
        form.number("Range to", "The maximum of the test's range.", &mut test.max, unit, -1e9..=1e9);
    }
    if test.rule == Rule::Score {
        form.number("Weight", "This test's weight in the average of all scores.", &mut test.weight, "×", 0.0..=10.0);
        let mut mapping = test.mapping();
        curve_editor(form, &mut mapping, unit, None);
        test.curve = mapping.curve;
    }
}

/// The query whose points are shown: the watched agent's latest, or else a preview of the one that is being edited.
pub fn shown_query(session: &Session) -> Option<&QueryReport> {
    let preview = &session.open_level.preview;
    if let Some(live) = session.live().and_then(|agent| agent.query.as_ref())
        && preview.query.as_ref().is_none_or(|edited| *edited == live.query)
    {
        return Some(live);
    }
    match (&preview.query, &preview.result.query) {
        (Some(_), Some(Ok(report))) => Some(report),
        _ => None,
    }
}
