//! One resource's use over time, and its past episodes, each a click away.

use loadline::{
    chart::headroom,
    engine::study::headroom::{Episode, Resource, episodes},
    explain::headroom::{action_at, name, percent_used, time_at_level},
};

use crate::prelude::*;

const LISTED: usize = 8;

/// `first` is a fallback. When the list of resources becomes empty, these cards may be drawn once more before they go.
pub fn cards(plan: Live<Plan>, resources: Memo<Vec<Resource>>, first: Resource) -> AnyView {
    let (picked, link) = (RwSignal::new(String::new()), ChartLink::default());
    let name = move |resource: &Resource| name(plan.read().settings(), resource.kind);
    let resource = Memo::new(move |_| {
        let resources = resources.read();
        let found = resources.iter().find(|resource| name(resource) == *picked.read());
        found.or(resources.first()).unwrap_or(&first).clone()
    });
    // The last resource may be of other demand, for the moment until these cards go.
    let fits = move || resource.read().uses.len() == plan.read().workload.windows.loads.len();
    let chart = move || headroom::timeline(&plan.read().workload, &resource.read());
    let options = move || resources.read().iter().map(|resource| (name(resource), name(resource))).collect();
    let picker = move || {
        view! { <Select label="Resource" options value=move || name(&resource.read()) on_pick=move |name| picked.set(name) /> }
    };
    let worst = Memo::new(move |_| {
        let (workload, resource) = (&plan.read().workload, resource.read());
        let mut all = if fits() { episodes(workload, &resource) } else { Vec::new() };
        sort_by(&mut all, |a, b| b.peak.total_cmp(&a.peak));
        let row = |episode: Episode| Row {
            began: workload.windows.timeline.clock.instant(episode.from_s),
            at_level: time_at_level(workload, &resource, &episode),
            peak: percent_used(episode.peak),
            episode,
        };
        all.into_iter().map(row).collect::<Vec<_>>()
    });
    view! {
        <ChartCard link chart actions=picker />
        <Show when=move || !worst.read().is_empty()>{list(worst, link)}</Show>
    }
    .into_any()
}

#[derive(Clone, PartialEq)]
struct Row {
    episode: Episode,
    began: String,
    at_level: String,
    peak: String,
}

fn list(worst: Memo<Vec<Row>>, link: ChartLink) -> AnyView {
    let shows_all = RwSignal::new(false);
    let listed = move || {
        worst
            .read()
            .iter()
            .take(if shows_all.get() { usize::MAX } else { LISTED })
            .cloned()
            .collect::<Vec<_>>()
    };
    let (shown, element) = memo_while_seen(Box::new(listed));
    let actions = move || {
        let text = move || {
            if shows_all.get() {
                format!("Show the worst {LISTED}")
            } else {
                format!("Show all {}", worst.read().len())
            }
        };
        view! { <button hidden=move || worst.read().len() <= LISTED on:click=move |_| shows_all.update(|all| *all = !*all)>{text}</button> }
    };
    view! {
        <Card title="Past episodes" caption="The worst first. Choose one to zoom the chart above to it." actions>
            <div class="table" node_ref=element tabindex="0" role="group" aria-label="Past episodes">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">"Began"</th>
                            <th scope="col" class="num">"Above Watch"</th>
                            <th scope="col" class="num">"Peak use"</th>
                            <th scope="col">"Alert"</th>
                            <th scope="col" class="num">"At that level"</th>
                            <th scope="col">"Action"</th>
                        </tr>
                    </thead>
                    <tbody>{move || shown.get().into_iter().map(|episode| row(episode, link)).collect_view()}</tbody>
                </table>
            </div>
        </Card>
    }
    .into_any()
}

fn row(Row { episode, began, at_level, peak }: Row, link: ChartLink) -> impl IntoView {
    let length_s = episode.to_s - episode.from_s;
    let zoom = move |_| link.zoom.set(Some((episode.from_s - 2.0 * length_s, episode.to_s + 2.0 * length_s)));
    view! {
        <tr>
            <th scope="row"><button class="link" on:click=zoom>{began}</button></th>
            <td class="num">{words::duration(length_s)}</td>
            <td class="num">{peak}</td>
            <td>{episode.severity.label()}</td>
            <td class="num">{at_level}</td>
            <td>{action_at(episode.severity)}</td>
        </tr>
    }
}
