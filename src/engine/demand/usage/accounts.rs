//! From the rows to each customer's plan and totals.

use super::{
    Account, Dimension, Labels, MAX_PLANS, PlanUse, Roster, Subscriber, Subscriptions, Usage, UsageSettings,
    idle_per_load, roster::thousandths,
};
use crate::engine::{demand::Load, stats::ratio};

/// Gives each tenant the plan of its latest row, or of the list. Returns how many have rows under several plans.
pub fn assign_plans(usage: &mut Usage, list: &[Subscriber]) -> usize {
    if !usage.labels.has(Dimension::Tenant) {
        return 0;
    }
    let [tenants, names] = [Dimension::Tenant, Dimension::Plan].map(|it| &usage.labels.names[it as usize]);
    let (mut plans, mut has_changed) = (vec![""; tenants.len()], vec![false; tenants.len()]);
    if usage.labels.has(Dimension::Plan) {
        usage.visit(None, true, |_, label, _| {
            let tenant = usage.labels.index(label, Dimension::Tenant);
            let plan = &names[usage.labels.index(label, Dimension::Plan)];
            if !plan.eq_ignore_ascii_case(plans[tenant]) && plan != Labels::NONE {
                has_changed[tenant] = !plans[tenant].is_empty() && tenants[tenant] != Labels::NONE;
                plans[tenant] = plan;
            }
        });
    }
    usage.subscriptions = Subscriptions::new(tenants, &plans, list);
    has_changed.into_iter().filter(|has| *has).count()
}

/// The peak is looked for in steps of `step_s`, or in longer ones where tenants are known only by those.
pub(super) fn roster(usage: &Usage, settings: &UsageSettings, step_s: u32, known_s: f64) -> Option<Roster> {
    let Subscriptions { plans, customers, limited } = &usage.subscriptions;
    if customers.is_empty() {
        return None;
    }
    let (kept, bucket_s) = (usage.labels.kept(settings), usage.buckets(true).map_or(1, |it| it.step_s));
    let timeline = usage.timeline(settings, step_s.next_multiple_of(bucket_s));
    let tenant = |label: u32| usage.labels.index(label, Dimension::Tenant);
    let mut totals = vec![0.0; timeline.len];
    let mut by_plan = vec![totals.clone(); plans.len().min(MAX_PLANS + 1)];
    usage.visit(kept.as_deref(), true, |time_s, label, load| {
        let (step, weight) = (timeline.step_at(time_s), usage.weight(&load));
        totals[step] += weight;
        if let Some(own) = by_plan.get_mut(customers[tenant(label)].plan) {
            own[step] += weight;
        }
    });
    let missing = usage.missing_steps(settings, &timeline).iter().map(|(from, to)| to - from).sum();
    let idle = idle_per_load(&totals, missing);
    let mut accounts: Vec<Account> = customers.iter().map(account).collect();
    usage.visit(kept.as_deref(), true, |time_s, label, load| {
        let account = &mut accounts[tenant(label)];
        account.load += load;
        account.peak += load * idle[timeline.step_at(time_s)];
    });
    if let Some(kept) = &kept {
        let left_out: Vec<bool> = kept.iter().map(|is_kept| !is_kept).collect();
        usage.visit(Some(&left_out), true, |_, label, load| accounts[tenant(label)].other += load);
    }
    accounts.retain_mut(|account| {
        // Further digits would only lengthen the scenario file.
        account.peak = account.peak.map(|amount| (amount * 100.0).round() / 100.0);
        (account.count > 0.0 || account.load != Load::default())
            && (settings.tenants.is_empty() || settings.tenants.contains(&account.name))
    });
    let plan_use = |(plan, name): (usize, &String)| {
        let own = by_plan.get(plan).into_iter().flatten();
        let mut shares: Vec<u16> =
            own.zip(&totals).map(|(own, all)| thousandths(ratio(*own, *all))).collect();
        if shares.windows(2).all(|pair| pair[0] == pair[1]) {
            shares.resize(1, 0);
        }
        PlanUse { name: name.clone(), thousandths: shares, limited: limited[plan] }
    };
    let plans = plans.iter().enumerate().map(plan_use).collect();
    let mut roster = Roster { known_s, start_s: timeline.start_s, step_s: timeline.step_s, plans, accounts };
    roster.sort();
    Some(roster)
}

fn account(customer: &Subscriber<usize>) -> Account {
    Account {
        name: customer.name.clone(),
        plan: customer.plan,
        count: f64::from(customer.name != Labels::NONE),
        revenue_per_month: customer.revenue_per_month,
        ..Account::default()
    }
}
