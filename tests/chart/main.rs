//! Charts: where their shapes fall, and what they read as.

#[path = "../common/mod.rs"]
mod common;
mod words;

use loadline::{
    chart::{
        Axis, Chart, Ink, Marker, Point, Rect, Scene, Series, Shade, Shape, Unit, exact_rows, readable_rows,
        reading, scene,
    },
    engine::demand::Clock,
};
use proptest::prelude::*;

fn plain() -> Chart {
    Chart::new("Chart", Axis::linear("x", Unit::Number), Axis::linear("y", Unit::Number))
}

fn by_category() -> Chart {
    Chart::new("Chart", Axis::categories("", ["a", "b"]), Axis::linear("y", Unit::Number).to(10.0))
}

fn corners(shape: &Shape) -> Vec<Point> {
    match shape {
        Shape::Path { points, .. } | Shape::Polygon { points, .. } => points.clone(),
        Shape::Rect { rect, .. } => vec![(rect.left, rect.top), (rect.right, rect.bottom)],
        Shape::Disc { centre: at, .. } | Shape::Text { at, .. } => vec![*at],
    }
}

fn rects(shapes: &[Shape]) -> Vec<Rect> {
    shapes
        .iter()
        .filter_map(|shape| if let Shape::Rect { rect, .. } = shape { Some(*rect) } else { None })
        .collect()
}

fn near(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1.0
}

#[test]
fn a_line_runs_from_corner_to_corner_of_its_axes() {
    let mut chart = plain().with(Series::line("", Ink::Strong, [(0.0, 0.0), (5.0, 2.0), (10.0, 8.0)]));
    chart.y = chart.y.to(8.0);
    let Scene { frame, data, .. } = scene(&chart, 500.0, None);
    let Rect { left, top, right, bottom } = frame.plot;
    assert_eq!(
        corners(&data[0]),
        [(left, bottom), ((left + right) / 2.0, bottom - (bottom - top) / 4.0), (right, top)]
    );
}

#[test]
fn a_log_axis_gives_each_decade_the_same_room() {
    let chart = Chart::new("", Axis::log("", Unit::Number).from(1.0).to(1e3), Axis::linear("", Unit::Number));
    let frame = scene(&chart, 364.0, None).frame;
    assert_eq!([1.0, 10.0, 100.0, 1e3].map(|x| frame.x.px(x).round()), [52.0, 152.0, 252.0, 352.0]);
    assert!((frame.x.value(152.0) - 10.0).abs() < 1e-9);
}

#[test]
fn bars_stand_side_by_side_unless_stacked_or_apart() {
    let two = |first: [f64; 2], second: [f64; 2], prepare: fn(Series) -> Series| {
        let series = [Series::bars("p", Ink::Reserved, first), Series::bars("q", Ink::Burst, second)];
        let scene = scene(&by_category().with_all(series.map(prepare)), 400.0, None);
        (rects(&scene.data), scene.frame)
    };
    let (beside, _) = two([2.0, 2.0], [3.0, 3.0], |series| series);
    assert!(beside[0].right <= beside[2].left && beside[0].bottom == beside[2].bottom);

    let (stacked, frame) = two([2.0, 2.0], [3.0, 3.0], Series::stacked);
    assert_eq!((stacked[0].left, stacked[0].top), (stacked[2].left, stacked[2].bottom));
    assert!(near(stacked[2].top, frame.plot.top + frame.plot.height() / 2.0));

    let (apart, frame) = two([2.0, f64::NAN], [f64::NAN, 3.0], |series| series);
    assert!(near((apart[1].left + apart[1].right) / 2.0, frame.plot.left + frame.plot.width() * 0.75));
}

#[test]
fn horizontal_bars_grow_to_the_right_with_the_first_on_top() {
    let scene =
        scene(&by_category().horizontal().with(Series::bars("", Ink::Good, [10.0, 5.0])), 400.0, None);
    let (bars, plot) = (rects(&scene.data), scene.frame.plot);
    assert!(bars[0].bottom < bars[1].top);
    assert!(near(bars[0].width(), plot.width()) && near(bars[1].width(), plot.width() / 2.0));
}

#[test]
fn one_busy_second_in_a_week_is_drawn_at_its_full_height() {
    let points = (0..604_800).map(|second| (f64::from(second), if second == 300_000 { 900.0 } else { 1.0 }));
    for series in
        [Series::line("", Ink::Input, points.clone()), Series::area("", Ink::Input, points).stepped()]
    {
        let scene = scene(&plain().with(series), 800.0, None);
        let drawn = corners(&scene.data[0]);
        assert!(drawn.len() < 3 * 800);
        assert_eq!(drawn.iter().map(|at| at.1).fold(f64::MAX, f64::min), scene.frame.y.px(900.0));
    }
}

#[test]
fn a_zoom_rescales_to_what_it_shows_and_a_gap_breaks_the_line() {
    let values = [1e3, 5.0, 5.0, f64::NAN, 4.0, 6.0, 5.0];
    let chart = plain().with(Series::line("", Ink::Input, (0..).map(f64::from).zip(values)));
    assert_eq!(scene(&chart, 500.0, None).data.len(), 2);
    let frame = scene(&chart, 500.0, Some((1.0, 99.0))).frame;
    assert_eq!((frame.x.from, frame.x.to), (1.0, 6.0));
    assert!((6.0..10.0).contains(&frame.y.to));
}

#[test]
fn labels_of_markers_at_one_place_do_not_cover_each_other() {
    let markers = ["P50", "P70", "Cheapest", "This plan"].map(|label| Marker::x(5.0, label, Ink::Muted));
    let scene = scene(
        &plain().with(Series::line("", Ink::Strong, [(0.0, 0.0), (10.0, 1.0)])).markers(markers),
        500.0,
        None,
    );
    let boxes = rects(&scene.front);
    assert_eq!(boxes.len(), 4);
    for (index, a) in boxes.iter().enumerate() {
        assert!(
            boxes[..index]
                .iter()
                .all(|b| a.left >= b.right || b.left >= a.right || a.top >= b.bottom || b.top >= a.bottom)
        );
    }
}

#[test]
fn the_cursor_reads_the_step_that_it_is_in_and_each_tier_by_itself() {
    let hourly = |name, values: [f64; 2]| {
        Series::area(name, Ink::Api, [0.0, 3_600.0].into_iter().zip(values)).stacked().stepped()
    };
    let chart = Chart::new("", Axis::time(&Clock::utc()), Axis::linear("Cost", Unit::Money))
        .with_all([hourly("Reserved", [40.0, 40.0]), hourly("Burst", [2_500.0, 7.0])]);
    let reading = reading(&chart, &scene(&chart, 500.0, None).frame, 3_500.0, 0.0).unwrap();
    assert_eq!(reading.heading, "1970-01-01 00:00");
    assert_eq!(reading.rows.iter().map(|row| row.2.as_str()).collect::<Vec<_>>(), ["$40", "$2.5k"]);
}

#[test]
fn the_table_joins_series_on_x_and_loses_no_point() {
    let chart = plain()
        .with(Series::band("Range", Ink::Muted, [(1.0, 0.5, 1.5), (2.0, 1.0, 12_345.678)]))
        .with(Series::points("Runs", Ink::Strong, [(2.0, 7.0), (2.0, 8.0)]));
    let exact = exact_rows(&chart).iter().map(|row| row.join("|")).collect::<Vec<_>>();
    assert_eq!(exact, ["x|Range (y), from|Range (y)|Runs (y)", "1|0.5|1.5|", "2|1|12345.678|7", "2|||8"]);
    let (readable, total) = readable_rows(&chart, Some((2.0, 3.0)), 1);
    assert_eq!((readable[1].join("|"), total), ("2|1 to 12.3k|7".to_owned(), 2));
}

fn any_value() -> impl Strategy<Value = f64> {
    let awkward =
        prop::sample::select(vec![0.0, 1.0, -1.0, 1e-300, 1e18, f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
    prop_oneof![awkward, -1e6..1e6]
}

proptest! {
    #![proptest_config(common::seeded(2_000))]

    #[test]
    fn any_values_give_a_scene_of_finite_shapes(
        points in prop::collection::vec((any_value(), any_value()), 0..6),
        (a, b) in (any_value(), any_value()),
        (x_scale, y_scale, form, horizontal) in (0..4usize, 0..2usize, 0..4usize, any::<bool>()),
        width in 0.0..2_000.0,
    ) {
        let axis = |scale: usize| {
            [Axis::linear("", Unit::Seconds), Axis::log("", Unit::Money), Axis::time(&Clock::utc()), Axis::categories("", ["a"])][scale].clone()
        };
        let series = [
            Series::line("", Ink::Api, points.clone()).stepped(),
            Series::area("", Ink::Api, points.clone()).stacked(),
            Series::floating_bars("", Ink::Api, points.clone()),
            Series::points("", Ink::Api, points).labelled(["label"]),
        ];
        let mut chart = Chart::new("", axis(x_scale), axis(y_scale))
            .with(series[form].clone())
            .marker(Marker::point(a, b, "here", Ink::Bad))
            .shades([Shade::x(a, b, "", Ink::Bad)]);
        chart.horizontal = horizontal;
        let scene = scene(&chart, width, Some((a, b)));
        for shape in scene.back.iter().chain(&scene.data).chain(&scene.front) {
            prop_assert!(corners(shape).iter().all(|at| at.0.is_finite() && at.1.is_finite()), "{shape:?}");
        }
        let text = format!("{:?} {:?}", reading(&chart, &scene.frame, scene.frame.x.from, 0.0).map(|it| it.rows), exact_rows(&chart));
        prop_assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}
