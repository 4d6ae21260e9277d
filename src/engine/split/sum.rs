//! A pool's demand as the sum of its workloads' totals, where no one filter of the rows gives it.

use std::sync::Arc;

use super::{align, unit::Member};
use crate::engine::{
    demand::{
        Demand, DemandSettings, Load, Profile, RequestSize, Stream,
        sharing::Sharing,
        usage::{ModelUse, Roster},
    },
    param::Span,
    scenario::{Scenario, Settings},
    stats::ratio,
    workload::{
        Workload,
        customers::{CustomerBase, apply_rate_limits},
    },
};

/// The sum is given about so many sample sizes of requests.
const SAMPLE_SIZES: f64 = 64.0;

/// `settings` are the pool's, but for its demand.
pub fn scenario(whole: &Scenario, members: &[Member], mut settings: Settings) -> Scenario {
    // A scale that they have in common is kept out of the sum and in the settings, so that its slider still acts.
    let common = |factor: fn(&DemandSettings) -> f64| match factor(&members[0].scenario.settings.demand) {
        first if members.iter().all(|other| factor(&other.scenario.settings.demand) == first) => first,
        _ => Some(factor(&whole.settings.demand)).filter(|factor| *factor > 0.0).unwrap_or(1.0),
    };
    (settings.demand.scale, settings.demand.prompt_scale) =
        (common(|it| it.scale), common(|it| it.prompt_scale));
    settings.usage = whole.settings.usage.clone();
    let customers = customers(whole, members, &settings);
    Scenario { profile: Some(Arc::new(Profile { customers, ..summed(members, &settings.demand) })), settings }
}

/// Who pays: the customers of the usage, or else those of the largest estimate, as for workloads that are apart.
fn customers(whole: &Scenario, members: &[Member], pool: &Settings) -> Option<Arc<Roster>> {
    let largest = || {
        let sized =
            members.iter().map(|it| (Workload::new(&it.scenario, None).tokens_per_month(), &it.scenario));
        sized.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, scenario)| scenario)
    };
    let is_estimated = whole.profile.is_none() && !pool.business.plans.is_empty();
    let base = CustomerBase::of(if is_estimated { largest()? } else { whole })?;
    // The pool will count each customer `multiple` times, and there are to be as many as in `base`.
    let multiple = pool.demand.scale * pool.overlays.growth.as_ref().map_or(1.0, |growth| growth.factor());
    let (times, mut roster) = (ratio(base.multiple, multiple), base.roster);
    if times != 1.0 {
        for account in &mut Arc::make_mut(&mut roster).accounts {
            account.count *= times;
            account.revenue_per_month = account.revenue_per_month.map(|revenue| revenue * times);
            [account.load, account.peak, account.other] =
                [account.load, account.peak, account.other].map(|it| it * times);
        }
    }
    Some(roster)
}

fn summed(members: &[Member], pool: &DemandSettings) -> Profile {
    let steps_s = || {
        members
            .iter()
            .map(|it| it.scenario.profile.as_ref().map_or(Span::HOUR.seconds(), |it| it.timeline.step_s))
    };
    let step_s = steps_s().min().unwrap_or(1);
    let relative = |own: f64, pool: f64| if own == pool { 1.0 } else { own / pool };
    let scale = |member: &Member| relative(member.scenario.settings.demand.scale, pool.scale);
    let demand = |member: &Member| {
        let (source, own) = (member.scenario.source(), &member.scenario.settings.demand);
        let settings = DemandSettings {
            scale: scale(member),
            prompt_scale: relative(own.prompt_scale, pool.prompt_scale),
            ..own.clone()
        };
        let mut given = source.demand(&settings);
        apply_rate_limits(&member.scenario, &mut given);
        source.refine(given, &settings, step_s)
    };
    let demands: Vec<Demand> = members.iter().map(demand).collect();
    let base = align::base(
        members.iter().zip(&demands).map(|(member, demand)| (&member.scenario, &demand.timeline)),
    );
    let Demand { timeline, covered_s, missing_s, .. } = &demands[base];
    let (mut loads, mut streams) = (vec![Load::default(); timeline.len], Vec::new());
    for (member, demand) in members.iter().zip(&demands) {
        let own = align::aligned(&member.scenario, &demand.timeline, &demand.loads(), timeline);
        loads.iter_mut().zip(own).for_each(|(sum, load)| *sum += load);
        streams.extend(
            demand.streams.iter().map(|stream| (stream, ratio(stream.total().requests, demand.known_s()))),
        );
    }
    let per_s = |demand: &Demand| demand.total() * ratio(1.0, demand.known_s());
    let sharings: Vec<_> = demands.iter().map(Demand::sharing).collect();
    let sharings: Vec<_> = sharings.iter().map(Option::as_ref).zip(demands.iter().map(per_s)).collect();
    let imported = || members.iter().filter_map(|member| Some((member, member.scenario.profile.as_ref()?)));
    let scaled = |member: &Member, model: &ModelUse| ModelUse {
        all: model.all.times(scale(member)),
        batch: model.batch.map(|batch| batch.times(scale(member))),
        billed_cost: model.billed_cost.map(|cost| cost * scale(member)),
        ..model.clone()
    };
    Profile {
        source: imported().next().map_or("the workloads' estimates".to_owned(), |(_, it)| it.source.clone()),
        timeline: timeline.clone(),
        loads,
        covered_s: *covered_s,
        missing: missing_s
            .iter()
            .map(|(from_s, to_s)| (timeline.step_at(*from_s), timeline.step_at(to_s - 1e-3) + 1))
            .collect(),
        has_requests: true,
        has_input: true,
        has_output: true,
        from_log: false,
        rounded: imported().any(|(_, profile)| profile.rounded),
        sizes: sizes(&streams),
        burstiness: imported()
            .filter_map(|(_, it)| it.burstiness)
            .max_by(|a, b| a.variation.total_cmp(&b.variation)),
        sharing: Sharing::merged(&sharings),
        tenants: Vec::new(),
        median_tenant_share: None,
        models: imported()
            .flat_map(|(member, it)| it.models.iter().map(move |model| scaled(member, model)))
            .collect(),
        parts: Vec::new(),
        customers: None,
    }
}

/// A sample of request sizes. Each stream, given with its requests a second, adds its part of them, taken evenly from its
/// own sample and scaled to its mean size.
fn sizes(streams: &[(&Stream, f64)]) -> Vec<RequestSize> {
    let all: f64 = streams.iter().map(|(_, rate)| rate).sum();
    let of_stream = |&(stream, rate): &(&Stream, f64)| {
        let (total, count) = (stream.total(), (SAMPLE_SIZES * ratio(rate, all)).ceil() as usize);
        let tokens = |index: usize, sum: f64, of: fn(&RequestSize) -> u32| {
            let mean: f64 =
                ratio(stream.sizes.iter().map(|size| f64::from(of(size))).sum(), stream.sizes.len() as f64);
            let size = stream.sizes.get((2 * index + 1) * stream.sizes.len() / (2 * count));
            (ratio(sum, total.requests) * size.map_or(1.0, |size| ratio(of(size).into(), mean))).round()
                as u32
        };
        let size = |index: usize| RequestSize {
            input_tokens: tokens(index, total.input_tokens, |size| size.input_tokens),
            output_tokens: tokens(index, total.output_tokens, |size| size.output_tokens),
        };
        (0..count).map(size).collect::<Vec<_>>()
    };
    streams.iter().flat_map(of_stream).collect()
}
