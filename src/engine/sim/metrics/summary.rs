//! The report, from what was recorded.

use super::{Cell, Recorder, histogram::Histogram};
use crate::engine::{
    demand::{Class, day::HOUR_S},
    evaluation::{Attainment, Evaluation},
    sim::{
        Report, System,
        fleet::{BURST, Fleet},
        report::{Counts, Group, ProviderReport, Tasks, TierReport},
    },
    stats::ratio,
    verdict::{Verdict, judged_share},
};

/// A run that misses its target is overloaded when this part of its requests failed or were left waiting.
const OVERLOADED_SHARE: f64 = 0.01;

impl Recorder {
    pub fn report(
        &self,
        system: &System,
        fleet: &Fleet,
        providers: Vec<ProviderReport>,
        is_replayed: bool,
    ) -> Report {
        let all = group("", self.cells.iter(), system);
        let class =
            |class: Class| group(class.label(), self.cells.iter().skip(class as usize).step_by(2), system);
        let classes = [Class::Interactive, Class::Batch].map(class);
        let judged = all.requests.judged();
        let failed_misses = all.requests.missed - self.late_by_tier.iter().sum::<u64>();
        let mut causes = self.causes.clone();
        causes.sort_by_key(|(_, misses)| std::cmp::Reverse(*misses));
        let series = self.buckets.series(system);
        let burst_replica_s = fleet.pools[BURST].lifetimes_s() / system.fraction;
        let completed_by = |tier: usize| {
            series
                .buckets
                .iter()
                .map(|bucket| (bucket.completed[tier] * system.fraction).round() as u64)
                .sum()
        };
        let tiers =
            [0, 1, 2].map(|tier| TierReport { completed: completed_by(tier), late: self.late_by_tier[tier] });
        let (range_s, full) =
            ((system.stretch.from_s, system.stretch.to_s), |count: u64| count as f64 / system.fraction);
        let evaluation = Evaluation {
            span_s: range_s.1 - range_s.0,
            known_s: system.demand.known_within_s(range_s),
            burst_replica_s,
            provider_loads: providers
                .iter()
                .map(|provider| (provider.load + provider.provisioned_load * -1.0) * (1.0 / system.fraction))
                .collect(),
            unit_loads: providers.iter().map(|it| it.provisioned_load * (1.0 / system.fraction)).collect(),
            diverted_cost: system.demand.side_cost(range_s.0, range_s.1),
            served: tiers.map(|tier| full(tier.completed)),
            unserved: full(failed_misses),
            refused_by_quota: full(all.requests.failed - failed_misses),
            classes: classes.each_ref().map(|class| Attainment {
                judged: class.requests.judged() / system.fraction,
                missed: full(class.requests.missed),
            }),
        };
        let meets_target =
            Verdict::allows(&system.settings.target, judged_share(&system.settings, &evaluation));
        Report {
            clock: system.demand.timeline.clock.clone(),
            from_s: system.stretch.from_s,
            to_s: system.stretch.to_s,
            is_whole_period: system.is_whole_period(),
            fraction: system.fraction,
            burstiness: (!is_replayed).then_some(system.demand.burstiness),
            target: system.settings.target.clone(),
            requests: all.requests,
            missed_share: all.requests.missed_share(),
            started_in_time_share: 1.0 - ratio(self.started_late as f64, judged),
            meets_target,
            overloaded: !meets_target
                && (failed_misses + self.waiting_at_end as u64) as f64 > OVERLOADED_SHARE * judged,
            ttft_ms: all.ttft_ms,
            tpot_ms: self.tpot.summary(),
            latency_ms: self.latency.summary(),
            wait_ms: self.wait.summary(),
            tasks: self.tasks(),
            tiers,
            classes: classes.into_iter().filter(|class| class.requests.offered > 0).collect(),
            tenants: self.tenants(system),
            providers,
            causes,
            evaluation,
            burst_replica_hours: burst_replica_s / HOUR_S,
            burst_starts: fleet.pools[BURST].starts,
            interruptions: fleet.pools[BURST].interruptions,
            input_tokens: self.input_tokens,
            cached_share: ratio(self.cached_input_tokens as f64, self.input_tokens as f64),
            preemptions: self.buckets.preemptions(),
            peak_kv_share: series.buckets.iter().map(|bucket| bucket.kv_share).fold(0.0, f64::max),
            series,
        }
    }

    fn tasks(&self) -> Option<Tasks> {
        let tasks = Tasks {
            completed: self.task_time.count(),
            failed: self.failed_tasks,
            time_ms: self.task_time.summary(),
        };
        (tasks.completed + tasks.failed > 0).then_some(tasks)
    }

    fn tenants(&self, system: &System) -> Vec<Group> {
        let named = &system.demand.tenants;
        let names = named.iter().map(String::as_str).chain((!named.is_empty()).then_some("Everyone else"));
        let groups = names.zip(self.cells.chunks(2)).map(|(name, cells)| group(name, cells.iter(), system));
        groups.filter(|group| group.requests.offered > 0).collect()
    }
}

fn group<'a>(name: &str, cells: impl Iterator<Item = &'a Cell>, system: &System) -> Group {
    let (mut requests, mut ttft) = (Counts::default(), Histogram::default());
    for cell in cells.filter(|cell| cell.counts.offered > 0) {
        ttft.merge(&cell.ttft);
        requests.offered += cell.counts.offered;
        requests.failed += cell.counts.failed;
        requests.missed += cell.counts.missed;
        requests.over_quota += cell.counts.over_quota;
        requests.degraded += cell.counts.degraded;
    }
    requests.completed = ttft.count();
    let meets_target = Verdict::allows(&system.settings.target, requests.missed_share());
    Group { name: name.to_owned(), requests, ttft_ms: ttft.summary(), meets_target }
}
