//! Plots values against the size of a transform, as SVG.
//!
//! The benchmarks in `benches/` compile this file too, so it uses nothing but `std`.

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 300.0;

// The edges of the area that has the lines.
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 52.0;
const BOTTOM: f64 = HEIGHT - 40.0;

/// They stay distinct for readers who are colour-blind.
const COLOURS: [&str; 5] = ["#0072b2", "#d55e00", "#009e73", "#777777", "#cc79a7"];

/// One pair of axes with its lines. The size axis is logarithmic.
pub struct Plot {
    /// It is shown above the legend.
    pub title: String,
    /// It is shown below the size axis.
    pub caption: String,
    /// The scale of the value axis.
    pub scale: Scale,
    /// Only the first five are drawn.
    pub lines: Vec<Line>,
}

/// How values are spaced along an axis.
#[derive(Clone, Copy)]
pub enum Scale {
    /// With a tick at the powers of this base.
    Logarithmic(f64),
    /// From zero.
    #[allow(dead_code, reason = "only the benchmarks use it")]
    Linear,
}

/// A series of points, which are joined in the order that they were added.
pub struct Line {
    name: String,
    points: Vec<(f64, f64)>,
}

impl Line {
    /// Starts a line that has this name in the legend.
    pub fn new(name: &str) -> Line {
        Line {
            name: name.into(),
            points: Vec::new(),
        }
    }

    /// Adds a point, unless a logarithmic axis has no place for it.
    pub fn add(&mut self, size: usize, value: f64) {
        if size > 0 && value > 0.0 && value.is_finite() {
            self.points.push((size as f64, value));
        }
    }
}

impl Plot {
    /// Starts a plot whose axes are both logarithmic.
    pub fn new(title: String) -> Plot {
        Plot {
            title,
            caption: "size".into(),
            scale: Scale::Logarithmic(10.0),
            lines: Vec::new(),
        }
    }

    /// Returns `None` if there is no point.
    fn draw(&self) -> Option<String> {
        let points = self.lines.iter().flat_map(|line| &line.points);
        let (sizes, values): (Vec<f64>, Vec<f64>) = points.copied().unzip();
        if sizes.is_empty() {
            return None;
        }
        let x_axis = Axis::new(&sizes, Scale::Logarithmic(2.0), LEFT, RIGHT);
        let y_axis = Axis::new(&values, self.scale, BOTTOM, TOP);

        let mut shapes = vec![
            text(LEFT, 18.0, "start", &self.title),
            text((LEFT + RIGHT) / 2.0, HEIGHT - 6.0, "middle", &self.caption),
        ];
        for size in x_axis.ticks() {
            let x = x_axis.pixel(size);
            let label = text(x, BOTTOM + 16.0, "middle", &tick_label(size));
            shapes.push(format!(
                r##"<path d="M{x:.0} {TOP}V{BOTTOM}" stroke="#ddd"/>{label}"##
            ));
        }
        for value in y_axis.ticks() {
            let y = y_axis.pixel(value);
            let label = text(LEFT - 6.0, y + 4.0, "end", &tick_label(value));
            shapes.push(format!(
                r##"<path d="M{LEFT} {y:.0}H{RIGHT}" stroke="#ddd"/>{label}"##
            ));
        }

        let spacing = ((RIGHT - LEFT) / self.lines.len() as f64).min(120.0);
        for (index, (line, colour)) in self.lines.iter().zip(COLOURS).enumerate() {
            let curve = curve(line, colour, &x_axis, &y_axis);
            let legend = text(LEFT + spacing * index as f64, 38.0, "start", &line.name);
            shapes.push(format!(r#"<g fill="{colour}">{curve}{legend}</g>"#));
        }
        Some(shapes.join("\n"))
    }
}

/// Draws one picture with the plots below each other. It is empty if none of them has a point.
pub fn svg(plots: &[Plot]) -> String {
    grid(plots, 1)
}

/// The same with rows of this many plots.
pub fn grid(plots: &[Plot], columns: usize) -> String {
    let drawn: Vec<String> = plots.iter().filter_map(Plot::draw).collect();
    if drawn.is_empty() {
        return String::new();
    }

    let mut groups = String::new();
    for (index, shapes) in drawn.iter().enumerate() {
        let x = WIDTH * (index % columns) as f64;
        let y = HEIGHT * (index / columns) as f64;
        groups += &format!("<g transform=\"translate({x} {y})\">\n{shapes}\n</g>\n");
    }

    let width = WIDTH * columns.min(drawn.len()) as f64;
    let height = HEIGHT * drawn.len().div_ceil(columns) as f64;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{groups}</svg>\n"
    )
}

/// Escapes text for HTML and SVG, in elements and in attributes.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' | '\t' => escaped.push(character),
            _ if character.is_control() => {}
            _ => escaped.push(character),
        }
    }
    escaped
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    let words = escape(words);
    format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{words}</text>"#)
}

fn tick_label(value: f64) -> String {
    if value > 0.0 && value < 0.01 {
        format!("{value:.0e}")
    } else {
        value.to_string()
    }
}

fn curve(line: &Line, colour: &str, x_axis: &Axis, y_axis: &Axis) -> String {
    let mut path = String::new();
    let mut dots = String::new();
    for &(size, value) in &line.points {
        let x = x_axis.pixel(size);
        let y = y_axis.pixel(value);
        path += &format!("{x:.1},{y:.1} ");
        dots += &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5"/>"#);
    }
    format!(r#"<polyline points="{path}" fill="none" stroke="{colour}"/>{dots}"#)
}

/// Maps values to pixels. It starts and ends at a whole mark: a power of the base, or a multiple of the linear step.
struct Axis {
    scale: Scale,
    /// The value between two marks of a linear axis.
    step: f64,
    first_mark: i32,
    last_mark: i32,
    first_pixel: f64,
    last_pixel: f64,
}

impl Axis {
    fn new(values: &[f64], scale: Scale, first_pixel: f64, last_pixel: f64) -> Axis {
        let least = values.iter().copied().fold(f64::MAX, f64::min);
        let most = values.iter().copied().fold(f64::MIN, f64::max);
        let step = linear_step(most);

        // The margins keep a value that is on a mark, but for rounding, from adding another mark.
        let (first_mark, end) = match scale {
            Scale::Logarithmic(base) => ((least.log(base) + 1e-9).floor() as i32, most.log(base)),
            Scale::Linear => (0, most / step),
        };
        let last_mark = ((end - 1e-9).ceil() as i32).max(first_mark + 1);

        Axis {
            scale,
            step,
            first_mark,
            last_mark,
            first_pixel,
            last_pixel,
        }
    }

    fn pixel(&self, value: f64) -> f64 {
        let mark = match self.scale {
            Scale::Logarithmic(base) => value.log(base),
            Scale::Linear => value / self.step,
        };
        let share =
            (mark - f64::from(self.first_mark)) / f64::from(self.last_mark - self.first_mark);
        self.first_pixel + share * (self.last_pixel - self.first_pixel)
    }

    /// The values of at most eight evenly spaced marks.
    fn ticks(&self) -> Vec<f64> {
        let every = 1 + (self.last_mark - self.first_mark) as usize / 8;
        let mut ticks = Vec::new();
        for mark in (self.first_mark..=self.last_mark).step_by(every) {
            ticks.push(match self.scale {
                Scale::Logarithmic(base) => base.powi(mark),
                Scale::Linear => self.step * f64::from(mark),
            });
        }
        ticks
    }
}

/// The first of 1, 2, 5, 10, 20 and so on that reaches `most` in six steps.
fn linear_step(most: f64) -> f64 {
    let mut decade = 1.0;
    loop {
        for step in [decade, 2.0 * decade, 5.0 * decade] {
            if most <= 6.0 * step {
                return step;
            }
        }
        decade *= 10.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_encloses_its_values_with_round_ticks() {
        let cases: [(Scale, &[f64], &[f64]); 4] = [
            (
                Scale::Logarithmic(2.0),
                &[8.0, 48.0],
                &[8.0, 16.0, 32.0, 64.0],
            ),
            (Scale::Logarithmic(10.0), &[1000.0], &[1000.0, 10000.0]),
            (
                Scale::Logarithmic(2.0),
                &[1.0, 256.0],
                &[1.0, 4.0, 16.0, 64.0, 256.0],
            ),
            (Scale::Linear, &[13.0, 70.0], &[0.0, 20.0, 40.0, 60.0, 80.0]),
        ];
        for (scale, values, ticks) in cases {
            let axis = Axis::new(values, scale, 100.0, 0.0);
            assert_eq!(axis.ticks(), ticks);
            assert_eq!(axis.pixel(ticks[0]).round(), 100.0);
            assert_eq!(axis.pixel(ticks[ticks.len() - 1]).round(), 0.0);
        }
    }

    #[test]
    fn a_plot_without_a_point_that_fits_is_left_out() {
        let mut line = Line::new("error");
        line.add(8, 0.0);
        line.add(16, f64::INFINITY);

        let mut plot = Plot::new("exact".into());
        plot.lines.push(line);
        assert_eq!(svg(&[plot]), "");
    }

    #[test]
    fn markup_and_control_characters_are_made_harmless() {
        assert_eq!(
            escape("<a b=\"&\">\x1B\n"),
            "&lt;a b=&quot;&amp;&quot;&gt;\n"
        );
    }
}
