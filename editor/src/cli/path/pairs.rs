//! Reads a CSV file of starts and goals, as spreadsheets of any locale write it.

use std::path::Path;

use csv::StringRecord;
use glam::Vec3;
use prowl_core::project::Finding;

use crate::cli::finite;
use crate::files::external_files::{external_path, external_storage};

const COLUMNS: [&str; 6] = ["sx", "sy", "sz", "gx", "gy", "gz"];
const SEPARATORS: [u8; 3] = *b",;\t";

/// An error, with the byte offset of its row in the text.
struct RowError {
    offset: usize,
    message: String,
}

impl RowError {
    fn in_row(row: &StringRecord, message: String) -> Self {
        Self { offset: row.position().map_or(0, |position| position.byte() as usize), message }
    }

    fn line_in(&self, text: &str) -> Option<usize> {
        // The CSV reader reports the end of the previous row, before any blank lines and the LF of a CRLF.
        let start = text.len() - text.get(self.offset..)?.trim_start_matches(['\r', '\n']).len();
        Some(text[..start].replace("\r\n", "\n").matches(['\r', '\n']).count() + 1)
    }
}

/// The rows that are not blank, from the header on.
struct Table {
    separator: u8,
    header: StringRecord,
    rows: Vec<StringRecord>,
}

/// Reads the start and goal of each row. A file with no rows is an error.
pub(super) fn read_pairs(file: &Path) -> Result<Vec<(Vec3, Vec3)>, Finding> {
    let (name, files) = (external_path(file), external_storage());
    let bytes = files.read(&name)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let pairs = Table::read(&text).and_then(|table| table.pairs());
    pairs.map_err(|error| Finding::error(&name, &error.message).on_line(error.line_in(&text)))
}

/// The rows that are not blank.
fn rows_of(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Reading cannot fail: the text is UTF-8, it is in memory, and rows may have any length.
    let rows = builder.from_reader(text.as_bytes()).into_records().flatten();
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty()))
}

fn columns_named_in(row: &StringRecord) -> usize {
    COLUMNS.iter().filter(|column| row.iter().any(|cell| cell.eq_ignore_ascii_case(column))).count()
}

impl Table {
    /// Tries each separator. The header is the first row that has the most column names.
    fn read(text: &str) -> Result<Self, RowError> {
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            rows_of(text, separator).enumerate().map(move |(index, row)| (separator, index, row))
        });
        let best = candidates.min_by_key(|(.., row)| COLUMNS.len() - columns_named_in(row));
        let (separator, index, header) =
            best.ok_or(RowError { offset: 0, message: "The file is empty.".to_owned() })?;
        // Rows above the header are skipped. That is fine for a title, but would lose data.
        let is_number = |cell: &&str| finite(&cell.replace(',', ".")).is_ok();
        let is_data = |row: &StringRecord| row.iter().filter(is_number).count() >= COLUMNS.len();
        if let Some(row) = rows_of(text, separator).take(index).find(is_data) {
            let message = "This row of numbers is above the header. Move the header to the top.";
            return Err(RowError::in_row(&row, message.to_owned()));
        }
        Ok(Self { separator, header, rows: rows_of(text, separator).skip(index + 1).collect() })
    }

    fn column_index(&self, column: &str) -> Result<usize, RowError> {
        let mut indices = (0..self.header.len()).filter(|&index| self.header[index].eq_ignore_ascii_case(column));
        let message = match (indices.next(), indices.next()) {
            (Some(index), None) => return Ok(index),
            (Some(_), Some(_)) => format!("Two columns are named `{column}`. Rename one."),
            (None, _) => format!(
                "There is no column `{column}`. The header must name {}, separated by commas, semicolons or tabs.",
                COLUMNS.join(",")
            ),
        };
        Err(RowError::in_row(&self.header, message))
    }

    fn pairs(&self) -> Result<Vec<(Vec3, Vec3)>, RowError> {
        let indices: Vec<usize> = COLUMNS.iter().map(|column| self.column_index(column)).collect::<Result<_, _>>()?;
        if self.rows.is_empty() {
            return Err(RowError::in_row(&self.header, "There are no rows under the header.".to_owned()));
        }
        let cells = self.rows.iter().flat_map(|row| indices.iter().filter_map(|&index| row.get(index)));
        let notation = DecimalNotation::of(self.separator, cells);
        let read_row = |row: &StringRecord| {
            self.check_shape(row)?;
            let read_cell = |(&index, column)| {
                let number = notation.read(row.get(index).unwrap_or_default());
                number.map_err(|reason| RowError::in_row(row, format!("In column `{column}`, {reason}.")))
            };
            let numbers: Vec<f32> = indices.iter().zip(COLUMNS).map(read_cell).collect::<Result<_, _>>()?;
            Ok((Vec3::from_slice(&numbers[..3]), Vec3::from_slice(&numbers[3..])))
        };
        self.rows.iter().map(read_row).collect()
    }

    fn check_shape(&self, row: &StringRecord) -> Result<(), RowError> {
        let message = if row.len() == 1 {
            "This row has only one cell. Use the same separator as the header."
        } else if row.iter().any(|cell| cell.eq_ignore_ascii_case("total")) && self.rows.last() == Some(row) {
            "This row looks like a row of totals. Remove it, or give it another name."
        } else if row.iter().skip(self.header.len()).all(str::is_empty) {
            return Ok(());
        } else if self.separator == b',' {
            "This row has more cells than the header. Write decimals with a point, or separate cells with semicolons."
        } else {
            "This row has more cells than the header. Remove the rest, or name their columns."
        };
        Err(RowError::in_row(row, message.to_owned()))
    }
}

/// The evidence for whether a file uses decimal points or decimal commas.
struct DecimalNotation {
    separator: u8,
    has_points: bool,
    has_commas: bool,
    /// Some number, such as `1,5` or `0,250`, has a comma that cannot group thousands.
    has_decimal_commas: bool,
}

impl DecimalNotation {
    fn of<'a>(separator: u8, cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self {
            separator,
            has_points: cells.clone().any(|cell| cell.contains('.')),
            has_commas: cells.clone().any(|cell| cell.contains(',')),
            has_decimal_commas: cells.into_iter().any(|cell| cell.contains(',') && !could_be_thousands(cell, ',')),
        }
    }

    /// Parses a cell. The error is a clause that ends the caller's sentence.
    fn read(&self, cell: &str) -> Result<f32, String> {
        if cell.is_empty() {
            return Err("the cell is empty. Give it a number".to_owned());
        }
        // Some locales write the typographic minus sign.
        let plain = cell.replace('−', "-");
        let Ok(number) = finite(&plain.replace(',', ".")) else {
            let has_groups = plain.matches(['.', ',']).count() > 1;
            let hint = if has_groups { ". Write it without thousands separators" } else { "" };
            return Err(format!("`{cell}` is not a finite number{hint}"));
        };
        // Semicolons suggest decimal commas. The other separators are used in every locale.
        let commas_are_decimal = !self.has_points && (self.separator == b';' || self.has_decimal_commas);
        let is_ambiguous = (could_be_thousands(&plain, ',') && !commas_are_decimal)
            || (could_be_thousands(&plain, '.') && self.has_commas);
        if is_ambiguous {
            let whole = plain.replace(['.', ','], "");
            return Err(format!(
                "`{cell}` could mean {number} or {whole}. Write all decimals with a point, and no thousands separators"
            ));
        }
        Ok(number)
    }
}

/// Whether a cell looks like `1,234`, with `mark` as the thousands separator.
fn could_be_thousands(cell: &str, mark: char) -> bool {
    let Some((before, after)) = cell.trim_start_matches(['-', '−', '+']).split_once(mark) else { return false };
    let are_digits = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
    are_digits && (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
}
