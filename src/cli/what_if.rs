//! `loadline what-if`.

use loadline::engine::{
    plan::{
        Plan,
        demand::{Figures, WorkedSum},
        what_if::{BreakingPoint, Effect, RankedLever, Ranking, Stress, StressResult, StressTest},
    },
    words,
};
use serde_json::{Value, json};

use crate::{
    input::{Loaded, ScenarioArgs, finish},
    output::{Output, Result, columns},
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
    let loaded = args.scenario.load()?;
    let plan = Plan::estimate(&loaded.scenario);
    let figures = Figures::of(&loaded.scenario, &plan);
    let sums = WorkedSum::all(&loaded.scenario, &plan);
    let ranking = Ranking::of(&loaded.scenario);
    let mut output = Output {
        text: format!(
            "{}\n\n{}\n{}",
            plan.answer(),
            demand_text(&plan, &figures, &sums),
            levers_text(&ranking)
        ),
        json: json!({
            "demand": figures,
            "worked_sums": sums,
            "assumptions": plan.assumptions(),
            "levers": ranking.levers,
            "together": ranking.together,
        }),
        warnings: [loaded.warnings.clone(), plan.warnings()].concat(),
        ..Output::default()
    };
    if args.stress && plan.has_demand() {
        add_stress_tests(&mut output, &loaded, &plan);
    }
    Ok(output)
}

fn demand_text(plan: &Plan, figures: &Figures, sums: &[WorkedSum]) -> String {
    let rows = figures.labelled().map(|(label, value)| vec![label.to_owned(), value]);
    let sums = sums.iter().map(|sum| format!("{} {}", sum.result, sum.caveat));
    let notes: String =
        plan.demand.assumptions.iter().cloned().chain(sums).map(|note| format!("  {note}\n")).collect();
    format!("Demand\n{}{notes}", columns(&rows))
}

fn levers_text(ranking: &Ranking) -> String {
    let name =
        |ranked: &RankedLever| format!("{}{}", ranked.lever.label(), if ranked.is_on { " (on)" } else { "" });
    let acting = ranking.levers.iter().filter(|ranked| ranked.can_act);
    let table = table(Effect::HEADINGS, acting.map(|ranked| (name(ranked), ranked.effect.cells())));
    let notes: String =
        ranking.levers.iter().map(|ranked| format!("  {}: {}.\n", name(ranked), ranked.note)).collect();
    format!("Levers\n  {}\n\n{table}\n{notes}", ranking.summary())
}

fn add_stress_tests(output: &mut Output, loaded: &Loaded, plan: &Plan) {
    let test = StressTest::new(plan);
    let stresses: Vec<Stress> =
        Stress::ALL.into_iter().filter(|stress| stress.obstacle(plan).is_none()).collect();
    let results = finish(test.run(&stresses, loaded.simulator()));
    let point = finish(BreakingPoint::find(plan, loaded.simulator()));
    output.text += &format!(
        "\nStress tests, each for {} from {}\n{}\n{}. {}\n",
        words::duration(test.event.length_s()),
        plan.windows.timeline.clock.instant(test.event.from_s),
        table(
            StressResult::HEADINGS,
            results.iter().map(|result| (result.label().to_owned(), result.cells()))
        ),
        point.verdict(),
        point.finding(),
    );
    output.json["stress_tests"] = results.iter().map(stress_json).collect();
    output.json["breaking_point"] =
        json!({ "holds_at": point.holds_at, "breaks_at": point.breaks_at, "ready": point.is_ready() });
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
