//! The stress tests and the breaking point.

use std::sync::Arc;

use loadline::{
    chart::what_if as charts,
    engine::study::{
        breaking_point::BreakingPoint,
        stress::{Stress, StressResult},
        trial::Event,
    },
    explain::stress,
    worker::jobs::plan::{FindBreakingPoint, RunStressTests},
};

use crate::prelude::*;

/// It keeps no results itself. They are looked up under the confirmed plan, so those of another plan never show.
#[derive(Clone, Copy)]
struct StressTests {
    task: Task,
    /// Notified as each test ends.
    news: Trigger,
}

impl StressTests {
    fn plan(self) -> Option<Arc<Plan>> {
        self.news.track();
        settling().confirmed()
    }

    /// The run with nothing wrong, and then each test that has run.
    fn results(self) -> Vec<StressResult> {
        let Some(plan) = self.plan() else { return Vec::new() };
        let runs = Stress::ALL.iter().filter_map(|stress| plan.known::<RunStressTests>(stress.label()));
        let mut results: Vec<StressResult> = runs.flat_map(|run| Vec::clone(&run)).collect();
        sort_by(&mut results, |a, b| a.stress.is_some().cmp(&b.stress.is_some()));
        results.dedup_by_key(|result| result.stress);
        results
    }

    fn breaking_point(self) -> Option<Arc<BreakingPoint>> {
        self.plan()?.known::<FindBreakingPoint>("")
    }

    fn run(self, mut stresses: Vec<Stress>, find_breaking_point: bool) {
        let Some(plan) = untrack(|| self.plan()) else { return };
        let (task, design) = (self.task, plan.design());
        stresses.retain(|stress| stress.can_happen(&plan.workload, &design));
        task.start(async move {
            for stress in stresses {
                plan.study(stress.label(), task, |subject, _| RunStressTests {
                    subject,
                    design,
                    stresses: vec![stress],
                })
                .await?;
                self.news.notify();
            }
            if find_breaking_point {
                plan.study("", task, |subject, _| FindBreakingPoint { subject, design }).await?;
                self.news.notify();
            }
            Ok(())
        });
    }
}

pub fn view(plan: Live<Plan>) -> AnyView {
    let tests = StressTests { task: Task::default(), news: Trigger::new() };
    Effect::watch(|| settling().confirmed().is_some(), move |_, _, _| tests.task.cancel(), false);
    let results = Memo::new(move |_| tests.results());
    let has_results = Memo::new(move |_| !results.read().is_empty());
    let cannot_run = Memo::new(move |_| {
        tests.task.is_running() || !settling().confirmed().is_some_and(|plan| plan.workload.has_demand())
    });
    let chart = move || {
        let workload = &plan.read().workload;
        charts::stress_misses(&workload.windows.timeline.clock, Event::at_peak(workload), &results.read())
    };
    let run_all = move || {
        view! { <button class="primary" disabled=cannot_run on:click=move |_| tests.run(Stress::ALL.into(), true)>"Run all"</button> }
    };
    let cases = [None].into_iter().chain(Stress::ALL.map(Some));
    view! {
        <Card title="Stress tests" caption=move || caption(&plan.read()) actions=run_all>
            <Progress task=tests.task label="Simulating" />
            {breaking_point(tests, cannot_run)}
            <div class="table rows stresses" tabindex="0" role="group" aria-label="Stress tests">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">"Test"</th>
                            {stress::HEADINGS.map(|text| view! { <th scope="col" class="num">{text}</th> }).collect_view()}
                        </tr>
                    </thead>
                    <tbody>{cases.map(|stress| row(tests, plan, results, stress, cannot_run)).collect_view()}</tbody>
                </table>
            </div>
            <p class="hint">
                "A minute is late when more of its requests miss the target than the target allows. Lost requests get no answer. Recovery is the time from the end of the trouble until requests are on target again."
            </p>
        </Card>
        <Show when=move || has_results.get()>
            <ChartCard chart />
        </Show>
    }
    .into_any()
}

fn caption(plan: &Plan) -> String {
    if !plan.workload.has_demand() {
        return "There is no demand to test.".to_owned();
    }
    let event = Event::at_peak(&plan.workload);
    format!(
        "Each goes wrong for {} at the peak, from {}. It is simulated request by request on this plan's fleet, which is not sized again.",
        words::duration(event.length_s()),
        plan.workload.windows.timeline.clock.instant(event.from_s),
    )
}

fn breaking_point(tests: StressTests, cannot_run: Memo<bool>) -> AnyView {
    let finding = move || match tests.breaking_point() {
        Some(point) => {
            let tone = if point.is_ready() { Tone::Good } else { Tone::Bad };
            view! { <b class=tone.class()>{stress::readiness(&point)}"."</b>" "{stress::breaking_point(&point)} }.into_any()
        }
        None => "At what share of the projected peak does the target first fail?".into_any(),
    };
    view! {
        <div class="lever breaking-point">
            <button aria-label="Run: Breaking point" disabled=cannot_run on:click=move |_| tests.run(Vec::new(), true)>"Run"</button>
            <b>"Breaking point"</b>
            <span role="status" data-testid="breaking-point">{finding}</span>
        </div>
    }
    .into_any()
}

fn row(
    tests: StressTests,
    plan: Live<Plan>,
    results: Memo<Vec<StressResult>>,
    stress: Option<Stress>,
    cannot_run: Memo<bool>,
) -> AnyView {
    let obstacle = Memo::new(move |_| {
        let plan = plan.read();
        stress.filter(|it| !it.can_happen(&plan.workload, &plan.design())).map(stress::why_not)
    });
    let figures =
        Memo::new(move |_| results.read().iter().find(|result| result.stress == stress).map(stress::cells));
    let button = move |stress: Stress| {
        view! {
            <button
                aria-label=format!("Run: {}", stress.label())
                disabled=move || cannot_run.get() || obstacle.get().is_some()
                on:click=move |_| tests.run(vec![stress], false)
            >
                "Run"
            </button>
        }
    };
    view! {
        <tr hidden=move || stress.is_none() && figures.read().is_none()>
            <th scope="row">
                <div class="lever">
                    {stress.map(button)}
                    <span>{stress::label(stress)}</span>
                    {move || obstacle.get().map(|text| view! { <span class="hint">{text}</span> })}
                </div>
            </th>
            {move || cells(stress::HEADINGS, figures.get().unwrap_or_default())}
        </tr>
    }
    .into_any()
}
