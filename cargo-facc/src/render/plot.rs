//! Lines against the size, with both axes logarithmic, as SVG.

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 300.0;
/// The left, right, top and bottom of the area with the lines.
const AREA: [f64; 4] = [64.0, WIDTH - 20.0, 52.0, HEIGHT - 40.0];
const COLOURS: [&str; 4] = ["#0072b2", "#d55e00", "#009e73", "#777777"];

pub struct Plot {
    pub title: String,
    /// Each with its name, and its points by size.
    pub lines: Vec<(String, Vec<(f64, f64)>)>,
}

/// For HTML and SVG, in text and in attributes.
pub fn escape(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// The powers of a base that enclose some values.
struct Axis {
    base: f64,
    powers: [i32; 2],
    pixels: [f64; 2],
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, base: f64, pixels: [f64; 2]) -> Axis {
        let (least, most) = values
            .map(|it| it.log(base))
            .fold((f64::MAX, f64::MIN), |(a, b), it| (a.min(it), b.max(it)));
        let first = (least + 1e-9).floor() as i32;
        Axis {
            base,
            powers: [first, ((most - 1e-9).ceil() as i32).max(first + 1)],
            pixels,
        }
    }

    fn at(&self, value: f64) -> f64 {
        let share = (value.log(self.base) - f64::from(self.powers[0]))
            / f64::from(self.powers[1] - self.powers[0]);
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let step = 1 + (self.powers[1] - self.powers[0]) as usize / 8;
        let values = (self.powers[0]..=self.powers[1])
            .step_by(step)
            .map(|power| self.base.powi(power));
        values.map(|value| {
            (
                self.at(value),
                if value < 0.01 {
                    format!("{value:.0e}")
                } else {
                    value.to_string()
                },
            )
        })
    }
}

impl Plot {
    /// Empty if it has no point.
    fn shapes(&self) -> String {
        let shown = |points: &'_ [(f64, f64)]| {
            Vec::from_iter(
                points
                    .iter()
                    .copied()
                    .filter(|(x, y)| *x > 0.0 && *y > 0.0 && y.is_finite()),
            )
        };
        let ([left, right, top, bottom], all) = (
            AREA,
            Vec::from_iter(self.lines.iter().flat_map(|(_, points)| shown(points))),
        );
        if all.is_empty() {
            return String::new();
        }
        let (x, y) = (
            Axis::new(all.iter().map(|it| it.0), 2.0, [left, right]),
            Axis::new(all.iter().map(|it| it.1), 10.0, [bottom, top]),
        );
        let text = |x: f64, y: f64, anchor: &str, words: &str| {
            format!(
                r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{}</text>"#,
                escape(words)
            )
        };
        let mut parts = vec![
            text(left, 18.0, "start", &self.title),
            text((left + right) / 2.0, HEIGHT - 6.0, "middle", "size"),
        ];
        for (at, label) in x.ticks() {
            parts.push(format!(
                r##"<path d="M{at:.0} {top}V{bottom}" stroke="#ddd"/>{}"##,
                text(at, bottom + 16.0, "middle", &label)
            ));
        }
        for (at, label) in y.ticks() {
            parts.push(format!(
                r##"<path d="M{left} {at:.0}H{right}" stroke="#ddd"/>{}"##,
                text(left - 6.0, at + 4.0, "end", &label)
            ));
        }
        for (index, ((name, points), colour)) in self.lines.iter().zip(COLOURS).enumerate() {
            let places = Vec::from_iter(
                shown(points)
                    .iter()
                    .map(|(size, value)| (x.at(*size), y.at(*value))),
            );
            let path: String = places
                .iter()
                .map(|(x, y)| format!("{x:.1},{y:.1} "))
                .collect();
            let dots: String = places
                .iter()
                .map(|(x, y)| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5"/>"#))
                .collect();
            let legend = text(left + 120.0 * index as f64, 38.0, "start", name);
            parts.push(format!(
                r#"<g fill="{colour}"><polyline points="{path}" fill="none" stroke="{colour}"/>{dots}{legend}</g>"#
            ));
        }
        parts.join("\n")
    }
}

/// One picture with the plots below each other. Empty if none has a point.
pub fn svg(plots: &[Plot]) -> String {
    let drawn = Vec::from_iter(
        plots
            .iter()
            .map(Plot::shapes)
            .filter(|shapes| !shapes.is_empty()),
    );
    let place = |(index, shapes): (usize, &String)| {
        format!(
            "<g transform=\"translate(0 {})\">\n{shapes}\n</g>\n",
            HEIGHT * index as f64
        )
    };
    let (groups, height): (String, _) = (
        drawn.iter().enumerate().map(place).collect(),
        HEIGHT * drawn.len() as f64,
    );
    match drawn.is_empty() {
        true => String::new(),
        false => format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
             font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{groups}</svg>\n"
        ),
    }
}
