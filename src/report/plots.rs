//! Line plots as SVG.

use plotters::prelude::*;
use std::error::Error;
use std::ops::Range;

const CHART_WIDTH: u32 = 760;
const CHART_HEIGHT: u32 = 380;
const CHART_MARGIN: u32 = 10;
const X_LABEL_HEIGHT: u32 = 50;
const Y_LABEL_WIDTH: u32 = 64;
const LEGEND_ROW_HEIGHT: i32 = 22;
/// The horizontal extent of the line sample in a legend row, and the start of the row's text.
const LEGEND_SAMPLE_X: Range<i32> = 74..100;
const LEGEND_TEXT_X: i32 = 108;
const FONT: (&str, u32) = ("sans-serif", 17);
/// The palette of Okabe and Ito, whose colours are distinct under colour blindness.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
/// A longer series is downsampled to about this many points.
const MAX_POINT_COUNT: usize = 1500;
/// An axis extends beyond its greatest value by this fraction of its range.
const AXIS_PADDING: f64 = 0.02;

/// The x and y coordinates of a point.
pub(super) type Point = (f64, f64);

/// One line of a plot.
pub(super) struct Series<'a> {
    pub name: &'a str,
    pub points: Vec<Point>,
}

/// Returns an SVG chart of `series`, with a legend below it.
pub(super) fn render_plot(x_title: &str, y_title: &str, series: &[Series]) -> String {
    let mut svg = String::new();
    draw_plot(&mut svg, x_title, y_title, series).expect("drawing into a string cannot fail");
    svg
}

fn draw_plot(
    svg: &mut String,
    x_title: &str,
    y_title: &str,
    all_series: &[Series],
) -> Result<(), Box<dyn Error>> {
    let legend_height = LEGEND_ROW_HEIGHT as u32 * all_series.len() as u32;
    let size = (CHART_WIDTH, CHART_HEIGHT + legend_height);
    let canvas = SVGBackend::with_string(svg, size).into_drawing_area();
    canvas.fill(&WHITE)?;
    let (chart_area, legend_area) = canvas.split_vertically(CHART_HEIGHT);

    let points = || all_series.iter().flat_map(|series| &series.points);
    let x_range = compute_axis_range(points().map(|&(x, _)| x));
    let y_range = compute_axis_range(points().map(|&(_, y)| y));
    let mut chart = ChartBuilder::on(&chart_area)
        .margin(CHART_MARGIN)
        .x_label_area_size(X_LABEL_HEIGHT)
        .y_label_area_size(Y_LABEL_WIDTH)
        .build_cartesian_2d(x_range, y_range)?;
    chart
        .configure_mesh()
        .x_desc(x_title)
        .y_desc(y_title)
        .label_style(FONT)
        .x_label_formatter(&format_axis_label)
        .y_label_formatter(&format_axis_label)
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .draw()?;

    for (index, series) in all_series.iter().enumerate() {
        let style = PALETTE[index % PALETTE.len()].stroke_width(2);
        let stride = series.points.len().div_ceil(MAX_POINT_COUNT).max(1);
        let samples = series.points.iter().step_by(stride);
        let samples = samples.chain(series.points.last()).copied();
        chart.draw_series(LineSeries::new(samples, style))?;

        let y = LEGEND_ROW_HEIGHT * index as i32 + 8;
        let line_sample = [(LEGEND_SAMPLE_X.start, y), (LEGEND_SAMPLE_X.end, y)];
        legend_area.draw(&PathElement::new(line_sample, style))?;
        legend_area.draw(&Text::new(series.name, (LEGEND_TEXT_X, y - 6), FONT))?;
    }
    Ok(canvas.present()?)
}

/// Returns a range that is not empty, and contains 0 and all of `values`.
fn compute_axis_range(values: impl Iterator<Item = f64>) -> Range<f64> {
    let mut min = 0.0;
    let mut max = 0.0;
    for value in values {
        min = value.min(min);
        max = value.max(max);
    }
    if max > min {
        min..max + (max - min) * AXIS_PADDING
    } else {
        0.0..1.0
    }
}

/// Rounds `value` to six decimals. Adding zero turns -0 into 0.
fn format_axis_label(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}
