//! Each variant against the first one, as a table and as charts.

use super::plot::{Chart, Mark, Point, Strip};
use super::{Measure, Results, Row, Status};
use std::path::Path;

pub(super) struct Summary<'r> {
    results: &'r Results,
    /// Each variant, by the axes in which the variants differ.
    labels: Vec<String>,
}

impl<'r> Summary<'r> {
    pub fn new(results: &'r Results) -> Summary<'r> {
        let fields: Vec<_> = results.variants.iter().map(|variant| variant.fields()).collect();
        let varies: [bool; 6] = std::array::from_fn(|axis| fields.iter().any(|each| each[axis] != fields[0][axis]));
        let label = |own: &[(&str, String); 6]| {
            let shown = own.iter().zip(varies).filter(|((_, value), varies)| *varies && !value.is_empty());
            let words: Vec<String> = shown.map(|((name, value), _)| format!("{name} {value}")).collect();
            if words.is_empty() { "baseline".to_owned() } else { words.join(", ") }
        };
        Summary { results, labels: fields.iter().map(label).collect() }
    }

    /// For each input, its row in each variant.
    fn inputs(&self) -> impl Iterator<Item = &'r [Row]> + use<'r> {
        self.results.rows.chunks(self.labels.len())
    }

    /// The functions that have a result both in a variant and in the first, each with the ratio of its cycles.
    fn ratios_of(&self, variant: usize) -> Vec<(String, f64)> {
        let ratios = self.inputs().flat_map(|rows| {
            let pairs = rows[variant].functions.iter().zip(&rows[0].functions);
            pairs.map(|(own, first)| (name_of(&rows[0], own), own.cycles.max(1) as f64 / first.cycles.max(1) as f64))
        });
        ratios.collect()
    }

    pub fn table(&self) -> String {
        let header =
            ["Variant", "Legal", "Failed", "Cycles", "Faster", "Slower", "Best", "Worst", "Optimal", "Seconds"];
        let mut lines = vec![header.map(str::to_owned)];
        for (variant, label) in self.labels.iter().enumerate() {
            let rows: Vec<&Row> = self.inputs().map(|rows| &rows[variant]).collect();
            let measures: Vec<&Measure> = rows.iter().flat_map(|row| &row.functions).collect();
            let ratios: Vec<f64> = self.ratios_of(variant).into_iter().map(|(_, ratio)| ratio).collect();
            let times = |ratio: Option<f64>| ratio.map_or("-".to_owned(), |ratio| format!("{ratio:.2}x"));
            lines.push([
                as_text(label),
                format!("{}/{}", rows.iter().filter(|row| row.status == Status::Ok).count(), rows.len()),
                rows.iter().filter(|row| row.status.is_failure()).count().to_string(),
                times(geometric_mean(&ratios)),
                ratios.iter().filter(|&&ratio| ratio < 1.0).count().to_string(),
                ratios.iter().filter(|&&ratio| ratio > 1.0).count().to_string(),
                times(ratios.iter().copied().reduce(f64::min)),
                times(ratios.iter().copied().reduce(f64::max)),
                format!("{}/{}", measures.iter().filter(|measure| measure.optimal).count(), measures.len()),
                format!("{:.2}", rows.iter().map(|row| row.seconds).sum::<f64>()),
            ]);
        }
        markdown(&lines)
    }

    /// A strip for each function, with a dot for the input and one for each variant.
    pub fn cycles(&self) -> Chart {
        let mut strips = Vec::new();
        for (rows, named) in self.inputs().map(|rows| (rows, rows.iter().find(|row| row.status == Status::Ok))) {
            let Some(named) = named else {
                strips.push(Strip { label: stem(&rows[0]), points: Vec::new(), note: "no result".to_owned() });
                continue;
            };
            for (index, first) in named.functions.iter().enumerate() {
                let input = Point { value: first.cycles_before.max(1) as f64, mark: Mark::Ring, name: "input".into() };
                let variants = rows.iter().zip(&self.labels).enumerate().filter_map(|(variant, (row, label))| {
                    let value = row.functions.get(index)?.cycles.max(1) as f64;
                    Some(Point { value, mark: Mark::Series(variant), name: label.clone() })
                });
                let points: Vec<Point> = [input].into_iter().chain(variants).collect();
                strips.push(Strip { label: name_of(named, first), note: absent(rows.iter()), points });
            }
        }
        let variants = self.labels.iter().enumerate().map(|(variant, label)| (Mark::Series(variant), label.clone()));
        let legend = [(Mark::Ring, "input".to_owned())].into_iter().chain(variants).collect();
        Chart { title: "Estimated cycles of each function".to_owned(), unit: "", legend, strips }
    }

    pub fn ratios(&self) -> Chart {
        let title = format!("Estimated cycles, relative to {}", self.labels[0]);
        self.by_variant(title, "x", "function", |variant| self.ratios_of(variant))
    }

    pub fn seconds(&self) -> Chart {
        let times =
            |variant: usize| self.inputs().map(|rows| (stem(&rows[0]), rows[variant].seconds.max(0.001))).collect();
        self.by_variant("Time to optimize, on one thread".to_owned(), " s", "input", times)
    }

    /// A strip for each variant, with a dot for each value and a mark at their geometric mean.
    fn by_variant(
        &self,
        title: String,
        unit: &'static str,
        each: &str,
        values: impl Fn(usize) -> Vec<(String, f64)>,
    ) -> Chart {
        const MEAN: &str = "geometric mean";
        let strip = |(variant, label): (usize, &String)| {
            let values = values(variant).into_iter();
            let mut points: Vec<Point> = values.map(|(name, value)| Point { value, mark: Mark::Dot, name }).collect();
            let mean = geometric_mean(&points.iter().map(|point| point.value).collect::<Vec<_>>());
            points.extend(mean.map(|value| Point { value, mark: Mark::Bar, name: MEAN.to_owned() }));
            let mean = mean.map(|mean| format!("{mean:.2}{unit}   ")).unwrap_or_default();
            Strip { label: label.clone(), points, note: mean + &absent(self.inputs().map(|rows| &rows[variant])) }
        };
        let legend = vec![(Mark::Dot, format!("one {each}")), (Mark::Bar, MEAN.to_owned())];
        Chart { title, unit, legend, strips: self.labels.iter().enumerate().map(strip).collect() }
    }
}

/// Says how many of these cells have no dot.
fn absent<'r>(rows: impl Iterator<Item = &'r Row>) -> String {
    match rows.filter(|row| row.status != Status::Ok).count() {
        0 => String::new(),
        count => format!("{count} illegal or failed"),
    }
}

fn stem(row: &Row) -> String {
    Path::new(&row.input).file_stem().unwrap_or_default().display().to_string()
}

fn name_of(row: &Row, measure: &Measure) -> String {
    if row.functions.len() > 1 { format!("{} @{}", stem(row), measure.function) } else { stem(row) }
}

fn geometric_mean(values: &[f64]) -> Option<f64> {
    let logs = values.iter().map(|&value| libm::log(value));
    (!values.is_empty()).then(|| libm::exp(logs.sum::<f64>() / values.len() as f64))
}

/// Keeps a plan's words from being read as Markdown or HTML.
pub(super) fn as_text(text: &str) -> String {
    let escaped =
        |c: char| "\\|<>&[]`*".contains(c).then_some('\\').into_iter().chain([if c.is_control() { ' ' } else { c }]);
    text.chars().flat_map(escaped).collect()
}

fn markdown<const COLUMNS: usize>(lines: &[[String; COLUMNS]]) -> String {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
    let rule = std::array::from_fn(|column| "-".repeat(widths[column] - 1) + if column == 0 { "-" } else { ":" });
    let line = |cells: &[String; COLUMNS]| {
        let cells = cells.iter().zip(widths).enumerate();
        let cells = cells.map(
            |(column, (cell, width))| {
                if column == 0 { format!("| {cell:width$} ") } else { format!("| {cell:>width$} ") }
            },
        );
        cells.collect::<String>() + "|\n"
    };
    lines[..1].iter().chain([&rule]).chain(&lines[1..]).map(line).collect()
}
