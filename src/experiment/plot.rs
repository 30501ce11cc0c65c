//! Strip charts on a logarithmic axis, as SVG that needs no script, style sheet or font of its own.

use super::Provenance;
use std::fmt::Write;

/// Okabe and Ito's colours, which stay apart under colour blindness. Further series take them again, as squares.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000"];
const MARGIN: f64 = 16.0;
const PLOT_WIDTH: f64 = 520.0;
const LINE_HEIGHT: f64 = 18.0;
/// Text cannot be measured here, so room is left for wide letters.
const CHARACTER_WIDTH: f64 = 6.8;
const MAX_TICKS: usize = 9;

pub(super) struct Chart {
    pub title: String,
    pub unit: &'static str,
    pub legend: Vec<(Mark, String)>,
    pub strips: Vec<Strip>,
}

pub(super) struct Strip {
    pub label: String,
    pub points: Vec<Point>,
    /// Stands to the right of the strip.
    pub note: String,
}

pub(super) struct Point {
    /// Above zero.
    pub value: f64,
    pub mark: Mark,
    pub name: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Ring,
    Dot,
    Bar,
    Series(usize),
}

impl Chart {
    pub fn svg(&self, provenance: &Provenance) -> String {
        let widest =
            |text: fn(&Strip) -> &str| self.strips.iter().map(|strip| width_of(text(strip))).fold(0.0, f64::max);
        let left = 2.0 * MARGIN + widest(|strip| &strip.label);
        let width = (left + PLOT_WIDTH + 2.0 * MARGIN + widest(|strip| &strip.note)).round();
        let mut body = text(MARGIN, 26.0, r#"font-size="15" font-weight="bold""#, &self.title);
        let top = self.draw_legend(&mut body, width) + MARGIN;

        let series = self.legend.iter().filter(|(mark, _)| matches!(mark, Mark::Series(_))).count();
        let height = if series == 0 { 30.0 } else { (12.0 + 5.0 * series as f64).clamp(22.0, 64.0) };
        let (axis, bottom) = (Axis::around(self), top + height * self.strips.len() as f64);
        let x = |value: f64| left + MARGIN / 2.0 + axis.share(value) * (PLOT_WIDTH - MARGIN);
        for index in (0..self.strips.len()).step_by(2) {
            let (y, width) = (top + height * index as f64, width - MARGIN);
            let _ = writeln!(body, r##"<rect x="8" y="{y}" width="{width}" height="{height}" fill="#f4f5f7"/>"##);
        }
        for tick in axis.ticks() {
            let (x, stroke) = (x(tick), if tick == 1.0 && self.unit == "x" { "#777" } else { "#d5d8dc" });
            let _ = writeln!(body, r#"<path d="M{x:.1} {top}V{}" stroke="{stroke}"/>"#, bottom + 4.0);
            body += &text(x, bottom + LINE_HEIGHT, r#"text-anchor="middle""#, &(number(tick) + self.unit));
        }
        for (index, strip) in self.strips.iter().enumerate() {
            let middle = top + height * (index as f64 + 0.5);
            body += &text(left - MARGIN / 2.0, middle + 4.0, r#"text-anchor="end""#, &strip.label);
            body += &text(left + PLOT_WIDTH + MARGIN / 2.0, middle + 4.0, r##"fill="#555""##, &strip.note);
            for (position, point) in strip.points.iter().enumerate() {
                // Equal values would hide each other, so each has its own height.
                let share = match point.mark {
                    Mark::Series(own) => (own as f64 + 0.5) / series as f64,
                    Mark::Dot => (position as f64 + 0.5) / (strip.points.len() - 1) as f64,
                    Mark::Ring | Mark::Bar => 0.5,
                };
                let shape = point.mark.at(x(point.value), middle + (share - 0.5) * (height - 8.0));
                let tip = escaped(&format!("{}: {}{}", point.name, (point.value * 1e3).round() / 1e3, self.unit));
                let _ = writeln!(body, "<g><title>{tip}</title>{shape}</g>");
            }
        }
        let height = bottom + 2.5 * LINE_HEIGHT + MARGIN;
        body += &text(MARGIN, height - 10.0, r##"font-size="10" fill="#777""##, &provenance.credit());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#222\">\n\
             <metadata>{}</metadata>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n",
            escaped(&super::spelled(provenance))
        )
    }

    /// Returns where the legend ends.
    fn draw_legend(&self, body: &mut String, width: f64) -> f64 {
        let (mut x, mut y) = (MARGIN, 48.0);
        for (mark, label) in &self.legend {
            let needed = width_of(label) + 1.5 * MARGIN;
            if x > MARGIN && x + needed > width {
                (x, y) = (MARGIN, y + LINE_HEIGHT);
            }
            *body += &(mark.at(x + 4.0, y - 4.0) + &text(x + 14.0, y, "", label));
            x += needed;
        }
        y
    }
}

impl Mark {
    fn at(self, x: f64, y: f64) -> String {
        let radius = if self == Mark::Ring { 6.0 } else { 3.5 };
        let circle = |paint: &str| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" {paint}/>"#);
        match self {
            Mark::Ring => circle(r##"fill="white" stroke="#666" stroke-width="1.5""##),
            Mark::Dot => circle(&format!(r#"fill="{}" fill-opacity="0.55""#, COLOURS[0])),
            Mark::Bar => format!(r#"<path d="M{x:.1} {:.1}v18" stroke="{}" stroke-width="3"/>"#, y - 9.0, COLOURS[1]),
            Mark::Series(index) if (index / COLOURS.len()).is_multiple_of(2) => {
                circle(&format!(r#"fill="{}""#, COLOURS[index % COLOURS.len()]))
            }
            Mark::Series(index) => {
                format!(
                    r#"<path d="M{:.1} {:.1}h6v6h-6z" fill="{}"/>"#,
                    x - 3.0,
                    y - 3.0,
                    COLOURS[index % COLOURS.len()]
                )
            }
        }
    }
}

/// From one power of ten to another, with fractions.
struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    fn around(chart: &Chart) -> Axis {
        let powers = chart.strips.iter().flat_map(|strip| &strip.points).map(|point| libm::log10(point.value));
        let (low, high) = (powers.clone().reduce(f64::min).unwrap_or(0.0), powers.reduce(f64::max).unwrap_or(0.0));
        let padding = ((high - low) * 0.04).max(0.03);
        Axis { low: low - padding, high: high + padding }
    }

    fn share(&self, value: f64) -> f64 {
        (libm::log10(value) - self.low) / (self.high - self.low)
    }

    /// The finest round values that do not crowd each other.
    fn ticks(&self) -> Vec<f64> {
        let ticks = |tenths: &mut dyn Iterator<Item = u32>| {
            let (tenths, powers) = (Vec::from_iter(tenths), self.low.floor() as i32..=self.high.ceil() as i32);
            let all = powers
                .flat_map(|power| tenths.iter().filter_map(move |tenth| format!("{tenth}e{}", power - 1).parse().ok()));
            all.filter(|&tick| (0.0..=1.0).contains(&self.share(tick))).collect::<Vec<f64>>()
        };
        let is_sparse = |ticks: &Vec<f64>| {
            ticks.windows(2).all(|pair| self.share(pair[1]) - self.share(pair[0]) > 0.6 / MAX_TICKS as f64)
        };
        let finest_first = [
            ticks(&mut (10..20).chain((20..100).step_by(5))),
            ticks(&mut [10, 12, 15].into_iter().chain((20..100).step_by(10))),
            ticks(&mut [10, 15, 20, 30, 50, 70].into_iter()),
            ticks(&mut [10, 20, 50].into_iter()),
        ];
        finest_first.into_iter().find(is_sparse).unwrap_or_else(|| ticks(&mut [10].into_iter()))
    }
}

fn number(value: f64) -> String {
    match [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|&(scale, _)| value >= scale) {
        Some((scale, prefix)) => format!("{}{prefix}", value / scale),
        None => value.to_string(),
    }
}

fn width_of(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" xml:space=\"preserve\" {attributes}>{}</text>\n", escaped(content))
}

/// XML has no way to spell a control character.
fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
