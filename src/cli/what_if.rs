//! `loadline what-if`.

use loadline::{
    engine::{
        design::Design,
        study::{
            answer::{Simulate, settle},
            breaking_point::breaking_point,
            figures::Figures,
            levers::{RankedLever, Ranking, rank},
            runner::finish,
            stress::{Stress, StressResult, stress_tests},
            trial::Event,
        },
        words,
        workload::Workload,
    },
    explain::{
        answer, assumed, caveats,
        demand::{self, WorkedSum},
        levers, stress,
    },
};
use serde_json::{Value, json};

use crate::{
    input::ScenarioArgs,
    output::{Output, Result, columns},
    threads::Threads,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// Also simulate the stress tests and find the breaking point
    #[arg(long)]
    stress: bool,
}

pub fn run(args: &Args) -> Result<Output> {
    args.scenario.open()?.each(&["fleet"], |workload| run_one(args, workload.clone()))
}

fn run_one(args: &Args, workload: Workload) -> Result<Output> {
    let mut warnings = Vec::new();
    let found = finish(settle(&workload, Simulate::IfClose, &Threads));
    let (plan, design) = (&found.outcome, &found.outcome.design);
    let (figures, sums) = (Figures::of(&workload, design.fleet), WorkedSum::all(&workload));
    let ranking = finish(rank(&found.evaluator(&workload), plan, &Threads));
    let lever_json = |ranked: &RankedLever| {
        json!({
            "lever": ranked.lever,
            "is_on": ranked.is_on,
            "note": levers::note(&workload, design, ranked),
            "can_act": ranked.hindrance.is_none(),
            "effect": ranked.effect,
        })
    };
    warnings
        .extend(caveats::warnings(&workload, plan).into_iter().chain(answer::obstacle(&workload, &found)));
    let mut output = Output {
        text: format!(
            "{}\n\n{}\n{}",
            answer::sentence(&workload, &found),
            demand_text(&workload, &figures, &sums),
            levers_text(&workload, design, &ranking)
        ),
        json: json!({
            "fleet": design.fleet,
            "demand": figures,
            "worked_sums": sums,
            "assumptions": caveats::assumptions(&workload),
            "levers": ranking.levers.iter().map(lever_json).collect::<Value>(),
            "together": ranking.together,
        }),
        warnings,
        ..Output::default()
    };
    if args.stress && workload.has_demand() {
        add_stress_tests(&mut output, &workload, design);
    }
    Ok(output)
}

fn demand_text(workload: &Workload, figures: &Figures, sums: &[WorkedSum]) -> String {
    let rows = demand::figures(figures).map(|(label, value)| vec![label.to_owned(), value]);
    let sums = sums.iter().map(|sum| format!("{} {}", sum.result, sum.caveat));
    let notes: String = assumed::of_demand(&workload.demand)
        .into_iter()
        .chain(sums)
        .map(|note| format!("  {note}\n"))
        .collect();
    format!("Demand\n{}{notes}", columns(&rows))
}

fn levers_text(workload: &Workload, design: &Design, ranking: &Ranking) -> String {
    let name =
        |ranked: &RankedLever| format!("{}{}", ranked.lever.label(), if ranked.is_on { " (on)" } else { "" });
    let acting = ranking.levers.iter().filter(|ranked| ranked.hindrance.is_none());
    let table = table(levers::HEADINGS, acting.map(|ranked| (name(ranked), levers::cells(&ranked.effect))));
    let note =
        |ranked: &RankedLever| format!("  {}: {}.\n", name(ranked), levers::note(workload, design, ranked));
    format!(
        "Levers\n  {}\n\n{table}\n{}",
        levers::summary(ranking),
        ranking.levers.iter().map(note).collect::<String>()
    )
}

fn add_stress_tests(output: &mut Output, workload: &Workload, design: &Design) {
    let stresses: Vec<Stress> =
        Stress::ALL.into_iter().filter(|stress| stress.can_happen(workload, design)).collect();
    let results = finish(stress_tests(workload, design, &stresses, &Threads));
    let (event, point) = (Event::at_peak(workload), finish(breaking_point(workload, design, &Threads)));
    output.text += &format!(
        "\nStress tests, each for {} from {}\n{}\n{}. {}\n",
        words::duration(event.length_s()),
        workload.windows.timeline.clock.instant(event.from_s),
        table(
            stress::HEADINGS,
            results.iter().map(|result| (stress::label(result.stress).to_owned(), stress::cells(result)))
        ),
        stress::readiness(&point),
        stress::breaking_point(&point),
    );
    output.json["stress_tests"] = results.iter().map(stress_json).collect();
    output.json["breaking_point"] = json!({ "holds_at": point.holds_at, "breaks_at": point.breaks_at, "range": point.range, "ready": point.is_ready() });
}

fn stress_json(result: &StressResult) -> Value {
    json!({
        "stress": result.stress,
        "minutes_late": result.minutes_late,
        "requests_late": result.requests_late,
        "requests_lost": result.requests_lost,
        "recovery_s": result.recovery.seconds(),
        "extra_cost": result.extra_cost,
    })
}

fn table(headings: [&str; 5], rows: impl Iterator<Item = (String, [String; 5])>) -> String {
    let header = (String::new(), headings.map(str::to_owned));
    let rows =
        [header].into_iter().chain(rows).map(|(name, cells)| [name].into_iter().chain(cells).collect());
    columns(&rows.collect::<Vec<_>>())
}
