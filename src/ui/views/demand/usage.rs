//! The usage: its volume, its shape over time, and who causes it.

use loadline::{
    chart::demand,
    engine::{
        demand::{Load, Profile, day::DAY_S},
        stats::ratio,
        workload::Workload,
    },
};

use super::{filters, percentiles, who};
use crate::prelude::*;

pub fn view(_: Live<Plan>) -> AnyView {
    let (workload, link) = (app().workload, ChartLink::default());
    let has_day_shape =
        Memo::new(|_| app().committed.read().profile.as_deref().is_some_and(Profile::needs_day_shape));
    // The zoom is a range of time, which new demand may not cover, so it is reset.
    let period = Memo::new(move |_| workload.read().demand.covered_s);
    Effect::watch(move || period.track(), move |_, _, _| link.zoom.set(None), false);
    view! {
        {filters::filters()}
        <Stats figures=move || figures(&workload.read(), app().scenario.read().profile.as_deref()) />
        <Show when=move || has_day_shape.get()>
            <ChartCard chart=move || demand::day_shape(&workload.read().settings().demand.assumed.day) />
        </Show>
        <ChartCard link chart=move || demand::tokens(&workload.read()) />
        <ChartCard link chart=move || demand::requests(&workload.read()) />
        <ChartCard chart=move || demand::week(&workload.read()) />
        {percentiles::percentiles()}
        {who::peak()}
        {who::customers()}
    }
    .into_any()
}

fn figures(workload: &Workload, profile: Option<&Profile>) -> Vec<Figure> {
    let (windows, scale) = (&workload.windows, workload.settings().demand.scale);
    let (day, window_s) = (windows.rate() * DAY_S, windows.timeline.step_s);
    let basis = |is_given: &dyn Fn(&Profile) -> bool| match profile {
        Some(profile) if is_given(profile) => "measured",
        Some(_) => "assumed",
        None => "estimated",
    };
    let scaled = if scale == 1.0 { String::new() } else { format!(", scaled {}", words::times(scale)) };
    let in_and_out = |load: Load| {
        format!("{} in, {} out", words::compact(load.input_tokens), words::compact(load.output_tokens))
    };
    let request = day * ratio(1.0, day.requests);
    let cached = Some(ratio(day.cached_input_tokens, day.input_tokens)).filter(|share| *share > 0.0);
    let cached =
        cached.map(|share| format!(", {} of input cached", words::percent(share))).unwrap_or_default();
    vec![
        Figure::new("Requests a day", words::compact(day.requests))
            .note(format!("Mean of {}{scaled}", words::duration(workload.demand.known_s())))
            .basis(basis(&|profile| profile.has_requests)),
        Figure::new("Tokens a day", words::compact(day.tokens()))
            .note(in_and_out(day))
            .basis(basis(&|profile| profile.has_input && profile.has_output)),
        Figure::new("Tokens a request", words::compact(request.tokens()))
            .note(in_and_out(request) + &cached)
            .basis(basis(&|profile| !profile.needs_request_size())),
        Figure::new("Peak over mean", words::times(windows.peak_over_mean()))
            .note(format!("Tokens in the busiest {}", words::stretch(window_s.into())))
            .basis(basis(&|profile| profile.from_log || profile.timeline.step_s <= window_s)),
    ]
}
