//! The JUnit XML report of `prowl test --junit`.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::workers::scenarios::suite::{Case, Results};

/// One `<testsuite>` for each scenario, with one `<testcase>` for each seed.
pub(super) fn to_xml(results: &Results) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let totals = totals(&results.cases);
    let root =
        xml.create_element("testsuites").with_attributes(totals.iter().map(|(name, value)| (*name, value.as_str())));
    root.write_inner_content(|xml| {
        for cases in results.cases.chunk_by(|a, b| a.file == b.file) {
            write_suite(xml, cases)?;
        }
        Ok(())
    })?;
    let mut bytes = xml.into_inner();
    bytes.push(b'\n');
    Ok(bytes)
}

fn write_suite(xml: &mut Writer<Vec<u8>>, cases: &[Case]) -> io::Result<()> {
    let scenario = printable(cases[0].file.stem());
    xml.create_element("testsuite")
        .with_attribute(("name", scenario.as_str()))
        .with_attributes(totals(cases).iter().map(|(name, value)| (*name, value.as_str())))
        .write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, &scenario, case)))?;
    Ok(())
}

fn write_case(xml: &mut Writer<Vec<u8>>, scenario: &str, case: &Case) -> io::Result<()> {
    let name = format!("{scenario}, seed {}", case.seed);
    let time = format!("{:.3}", case.took.as_secs_f64());
    let element = xml.create_element("testcase").with_attributes([
        ("name", name.as_str()),
        ("classname", scenario),
        ("time", &time),
    ]);
    let Some(failure) = &case.failure else {
        element.write_empty()?;
        return Ok(());
    };
    let message = printable(&failure.message);
    element.write_inner_content(|xml| {
        xml.create_element("failure")
            .with_attribute(("message", message.as_str()))
            .write_text_content(BytesText::new(&message))?;
        Ok(())
    })?;
    Ok(())
}

/// The attributes that sum up some cases.
fn totals(cases: &[Case]) -> [(&'static str, String); 3] {
    let failed = cases.iter().filter(|case| case.failure.is_some()).count();
    let seconds: f64 = cases.iter().map(|case| case.took.as_secs_f64()).sum();
    [("tests", cases.len().to_string()), ("failures", failed.to_string()), ("time", format!("{seconds:.3}"))]
}

/// Replaces the characters that XML cannot contain, which include most control characters.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| (letter.is_control() && letter != '\n') || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
