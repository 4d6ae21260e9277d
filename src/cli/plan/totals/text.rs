//! Several workloads as text for the terminal.

use loadline::{
    chart::table,
    engine::study::{
        customers::Margins,
        headroom::ceiling,
        provisioned::Offer,
        totals::{Planned, Totals},
    },
    explain::{self, answer, workloads},
};

use super::shared::{Shared, assumptions};
use crate::{
    opened::Opened,
    output::{columns, columns_with_text, document, lines},
    plan::{customers, provisioned as units},
};

pub fn text(
    opened: &Opened,
    all: &[Planned],
    shared: &Shared,
    margins: Option<&Margins>,
    check: bool,
) -> String {
    let each = || {
        all.iter()
            .zip(&shared.hosting)
            .map(|(it, hosting)| (it.unit.name.as_str(), &*it.unit.scenario, hosting))
    };
    let pools = shared.pools(all).map(|(it, apart)| workloads::pool(it.unit, &it.answer.outcome, apart));
    let headroom = |it: &Planned| {
        let ceiling = ceiling(it.workload, it.answer.outcome.design.fleet)?;
        Some(format!("{}: {}", it.unit.name, explain::headroom::summary(Some(&ceiling))))
    };
    let checked = all
        .iter()
        .filter(|_| check)
        .map(|it| format!("{}: {}", it.unit.name, answer::check(it.workload, it.answer)));
    let hosting = table(
        workloads::HOSTING_HEADINGS,
        each().map(|(name, scenario, it)| workloads::hosting_row(name, scenario, it)),
    );
    let budget = Totals::of(all).budget;
    let of_units = |(it, offers): (&Planned, &Vec<Offer>)| {
        let findings =
            units::sections(it.workload, it.answer, offers).into_iter().flat_map(|(_, findings)| findings);
        findings.map(|finding| format!("{}: {finding}", it.unit.name)).collect::<Vec<_>>()
    };
    let has_api = shared.hosting.iter().any(|it| it.on_api.is_some());
    let sections = [
        (
            "Workloads, of which --workload gives one in full",
            columns_with_text(&table(workloads::HEADINGS, workloads::rows(all)), &[1, 5]),
        ),
        ("To sign", lines(workloads::commitment(all))),
        (
            "Budget",
            lines([explain::budget::summary(&budget)]) + &columns(&explain::budget::month_rows(&budget)),
        ),
        ("Provisioned throughput and API tiers", lines(all.iter().zip(&shared.offers).flat_map(of_units))),
        ("Customers", customers::text(&opened.split.whole.settings, margins)),
        ("Shared", lines(pools.chain(opened.split.accounts.iter().map(workloads::account)))),
        ("Headroom", lines(all.iter().filter_map(headroom))),
        (
            "API or self-host",
            if has_api {
                lines([workloads::hosting_summary(each())]) + &columns_with_text(&hosting, &[3, 4])
            } else {
                String::new()
            },
        ),
        ("Assumed", lines(assumptions(opened, all))),
        ("Check", lines(checked)),
    ];
    let opening = [
        workloads::headline(all, &opened.coverage),
        workloads::verdict(all),
        workloads::next_step(all, &opened.coverage),
    ];
    document(&opening, sections)
}
