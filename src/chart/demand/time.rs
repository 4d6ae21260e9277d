//! Demand over time, over the week and over an assumed day.

use crate::explain::assumed;
use crate::{
    chart::{Axis, Chart, Ink, Series, Shade, Unit},
    engine::{
        demand::{Clock, Load, day::DayShape},
        stats::ratio,
        words,
        workload::Workload,
    },
};

const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub fn tokens(workload: &Workload) -> Chart {
    let area = |name, ink, figure| Series::area(name, ink, by_minute(workload, figure)).stacked().stepped();
    over_time(workload, "Tokens", Load::tokens)
        .with(area("Output", Ink::Output, |load: &Load| load.output_tokens))
        .with(area("Input", Ink::Input, |load: &Load| load.input_tokens))
        .height(220.0)
}

pub fn requests(workload: &Workload) -> Chart {
    let figure = |load: &Load| load.requests;
    over_time(workload, "Requests", figure)
        .with(Series::area("", Ink::Requests, by_minute(workload, figure)).stepped())
        .height(160.0)
}

fn by_minute(workload: &Workload, figure: fn(&Load) -> f64) -> Vec<(f64, f64)> {
    let timeline = &workload.windows.timeline;
    Series::over(
        timeline,
        workload.windows.loads.iter().map(|load| figure(load) * 60.0 / f64::from(timeline.step_s)),
    )
}

fn over_time(workload: &Workload, name: &str, figure: fn(&Load) -> f64) -> Chart {
    let (windows, timeline) = (&workload.windows, &workload.windows.timeline);
    let window_s = f64::from(timeline.step_s);
    let caption = windows.busiest(figure).filter(|_| workload.has_demand()).map_or_else(
        || "There is no demand.".to_owned(),
        |step| {
            format!(
                "The busiest {}, from {}, has {} a minute, against a mean of {}. Drag across the chart to zoom.",
                words::stretch(window_s),
                timeline.clock.instant(timeline.time_s(step)),
                words::compact(figure(&windows.loads[step]) * 60.0 / window_s),
                words::compact(figure(&windows.rate()) * 60.0),
            )
        },
    );
    let missing = workload
        .demand
        .missing_s
        .iter()
        .map(|(from_s, to_s)| Shade::x(*from_s, *to_s, "Missing data", Ink::Muted));
    Chart::new(
        format!("{name} over time"),
        Axis::time(&timeline.clock),
        Axis::linear(format!("{name} a minute"), Unit::Number),
    )
    .caption(caption)
    .shades(missing)
}

pub fn week(workload: &Workload) -> Chart {
    let (hours, timeline) = (workload.windows.week(), &workload.windows.timeline);
    let seen = || hours.iter().enumerate().filter_map(|(hour, rate)| Some((hour, (*rate)?)));
    let mut caption = match seen().rev().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| workload.has_demand())
    {
        Some((hour, rate)) => format!(
            "{} from {:02}:00 is the busiest, at {} the mean.",
            DAYS[hour / 24],
            hour % 24,
            words::times(ratio(rate, workload.windows.rate().tokens()))
        ),
        None => "There is no demand.".to_owned(),
    };
    if timeline.step_s > 3_600 {
        caption += " Choose a sizing window of an hour or less to tell the hours apart.";
    }
    let zone = match &timeline.clock {
        Clock::Relative => {
            caption += " There are no dates, so the start is taken as Monday at midnight.";
            "Hour of the day".to_owned()
        }
        Clock::Calendar { zone, .. } => format!("Hour of the day ({zone})"),
    };
    let rows = hours
        .chunks(24)
        .map(|day| day.iter().map(|rate| rate.map_or(f64::NAN, |rate| rate * 60.0)).collect());
    Chart::new("The week, hour by hour", hour_axis(zone), Axis::categories("", DAYS.map(|day| &day[..3])))
        .caption(caption)
        .heat("Mean tokens a minute", Unit::Number, Ink::Input, rows.collect())
        .height(210.0)
}

pub fn day_shape(shape: &DayShape) -> Chart {
    Chart::new(
        "The assumed shape of a day",
        hour_axis("Hour of the day".to_owned()),
        Axis::linear("Share of the day", Unit::Share),
    )
    .caption(day_shape_caption(shape))
    .with(Series::bars("", Ink::Muted, shape.hourly_shares()))
    .height(150.0)
}

pub fn day_shape_caption(shape: &DayShape) -> String {
    format!(
        "The usage does not say which hours are busy. Assuming {} makes the busiest hour {} the day's mean. Change it under Demand, in the inputs.",
        assumed::day_shape(shape),
        words::times(shape.peak_over_mean())
    )
}

fn hour_axis(label: String) -> Axis {
    Axis::categories(label, (0..24).map(|hour| format!("{hour:02}")))
}
