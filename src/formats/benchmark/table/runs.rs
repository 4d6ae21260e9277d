//! A table's rows as runs, once each column has its role.

use super::{
    names,
    role::Role::{self, *},
    sheet::{Row, Sheet, Skipped, figure},
};
use crate::{
    engine::{
        fit::{self, Point, Results, Setup},
        words::percent,
    },
    formats::{
        benchmark::{reader::gpu_count, server},
        text::{date::looks_like_date, name::squash},
    },
};

/// Names and values that begin or end so number the repeats of a test, or remark on them.
const OF_REPEATS: [&str; 14] = [
    "run", "rep", "trial", "iter", "round", "attempt", "seed", "id", "file", "note", "comment", "status",
    "time", "#",
];

/// The role of each column.
#[derive(Clone)]
pub(super) struct Roles(pub Vec<Role>);

impl Roles {
    /// The column that gives a figure, in whichever unit.
    pub fn column(&self, role: Role) -> Option<usize> {
        self.0.iter().position(|own| own.rivals(role))
    }

    pub fn has(&self, role: Role) -> bool {
        self.column(role).is_some()
    }
}

pub(super) fn read(sheet: &Sheet, roles: &Roles) -> Results {
    let (mut points, mut places, mut skipped) = (Vec::new(), Vec::new(), Skipped::default());
    for (place, (row, line)) in sheet.rows().zip(&sheet.lines).enumerate() {
        match row.check_width().and_then(|()| run(row, roles)) {
            Ok(point) => {
                points.push(Point { origin: line.place.clone(), ..point });
                places.push(place);
            }
            Err(problem) => skipped.add(&line.place, &problem),
        }
    }
    let unused = (0..sheet.header.len())
        .filter(|column| roles.0[*column] == Unused && is_label(&sheet.header[*column]));
    let cells = |column: usize| {
        places.iter().map(|place| sheet.lines[*place].cells.get(column).map_or("", |cell| &**cell)).collect()
    };
    let sections =
        places.iter().map(|place| sheet.lines[*place].section.trim_start_matches(['#', ' '])).collect();
    for (name, labels) in unused.map(|column| (&*sheet.header[column], cells(column))).chain([("", sections)])
    {
        keep_apart(&mut points, name, labels, sheet);
    }
    Results { points, warnings: skipped.warnings(), ..Results::default() }
}

fn is_of_repeats(text: &str) -> bool {
    let text = text.to_lowercase();
    OF_REPEATS.iter().any(|word| text.starts_with(word) || text.ends_with(word))
}

fn is_label(name: &str) -> bool {
    !is_of_repeats(name) && !server::knows(name)
}

/// Where one load was measured under several labels, such as `fp8` and `bf16`, each is a deployment.
fn keep_apart(points: &mut [Point], name: &str, labels: Vec<&str>, sheet: &Sheet) {
    let mut distinct = labels.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let is_word = |label: &&str| {
        figure(label, sheet.decimal).is_none() && !is_of_repeats(label) && !looks_like_date(label)
    };
    // Numbers from 0 or 1 up count repeats, and fractions are results.
    let is_setting = !name.is_empty()
        && names::guess(name).is_none()
        && !names::is_statistic(name)
        && distinct.iter().all(|label| label.parse::<u32>().is_ok())
        && !distinct.iter().all(|label| label.parse().is_ok_and(|number: usize| number <= distinct.len()));
    if !(2..=100).contains(&distinct.len()) || !(is_setting || distinct.iter().all(is_word)) {
        return;
    }
    let is_rerun = |a: &Point, b: &Point| {
        let near = |a: Option<f64>, b: Option<f64>| a.zip(b).is_none_or(|(a, b)| a.max(b) <= 1.1 * a.min(b));
        (a.concurrency, a.request_rate) == (b.concurrency, b.request_rate)
            && near(a.input_tokens, b.input_tokens)
            && near(a.output_tokens, b.output_tokens)
            && a.setup.agrees_with(&b.setup)
    };
    let is_compared = |run: usize| {
        (0..run).any(|other| labels[other] != labels[run] && is_rerun(&points[other], &points[run]))
    };
    // A name for each row tells nothing apart, unless the table is a comparison at one load.
    let is_grouping =
        2 * distinct.len() <= points.len() || points.iter().all(|point| is_rerun(point, &points[0]));
    // A measured number repeats by chance. A setting has the same several loads under each of its values.
    let is_grid = || {
        let reruns = |run: &Point| points.iter().filter(|other| is_rerun(run, other)).count();
        let uses = |label: &&str| labels.iter().filter(|other| *other == label).count();
        2 * distinct.len() <= points.len()
            && distinct.iter().all(|label| uses(label) * distinct.len() == points.len())
            && points.iter().all(|run| reruns(run) == distinct.len())
    };
    if is_grouping && (!is_setting || is_grid()) && (0..points.len()).any(is_compared) {
        for (point, label) in points.iter_mut().zip(labels) {
            let label = if is_setting { format!("{name} {label}") } else { label.to_owned() };
            server::add_settings(point, [label.chars().take(80).collect()]);
        }
    }
}

fn run(row: Row, roles: &Roles) -> Result<Point, String> {
    let (number, per_s) = (|role| row.number(roles.column(role)), |role| row.per_s(roles.column(role)));
    let ms =
        |role: Role| row.ms(roles.column(role), if roles.0.contains(&role.in_seconds()) { 1e3 } else { 1.0 });
    let mut point = Point {
        setup: setup(row, roles)?,
        mean_ttft_ms: ms(TtftMs)?,
        mean_tpot_ms: ms(TpotMs)?,
        mean_latency_ms: ms(LatencyMs)?,
        completed_per_s: per_s(RequestThroughput)?,
        total_tokens_per_s: per_s(TotalThroughput)?,
        failed_requests: number(FailedRequests).unwrap_or_default().unwrap_or(0.0),
        ..load(row, roles)?
    };
    let unused = row.header.iter().zip(row.cells).zip(&roles.0).filter(|(_, role)| **role == Unused);
    server::describe(&mut point, unused.map(|((name, cell), _)| (name.as_str(), cell.clone())));
    if !row.header.iter().any(|name| server::knows(name)) {
        point.setup.settings.take_if(|settings| settings.is_empty());
    }
    let of_all_gpus =
        per_s(ThroughputPerGpu)?.zip(point.setup.gpus).map(|(each, gpus)| each * f64::from(gpus));
    point.output_tokens_per_s = per_s(Throughput)?.or(of_all_gpus);
    point.mean_tpot_ms = point.mean_tpot_ms.or(per_s(SpeedPerUser)?.map(|speed| 1e3 / speed));
    if point.output_tokens_per_s.is_none() && point.completed_per_s.is_none() {
        let tokens = point.input_tokens.zip(point.output_tokens).map(|(input, output)| input + output);
        point.completed_per_s = point.total_tokens_per_s.zip(tokens).map(|(per_s, tokens)| per_s / tokens);
    }
    point.output_tokens_per_s = point.known_output_tokens_per_s();
    reconcile_output_length(&mut point, row.text(roles.column(RequestThroughput)));
    match share(row, roles.column(SuccessShare))? {
        Some(0.0) => point.num_requests = Some(0.0),
        Some(served @ ..1.0) if point.failed_requests == 0.0 => {
            point.note(format!(
                "{} of its requests failed, and its figures cover only the others",
                percent(1.0 - served)
            ));
        }
        _ => {}
    }
    Ok(if point.mean_tpot_ms.is_none() { point.with_derived_tpot() } else { point })
}

/// Tokens over requests a second is the length that answers had, if that cell has the digits to tell.
fn reconcile_output_length(point: &mut Point, requests_cell: Option<&str>) {
    let Some((cell, tokens_per_s)) = requests_cell.zip(point.output_tokens_per_s) else { return };
    let is_precise = cell.chars().filter(char::is_ascii_digit).skip_while(|digit| *digit == '0').count() >= 3;
    let by_times = || Some((point.mean_latency_ms? - point.mean_ttft_ms?) / point.mean_tpot_ms? + 1.0);
    match (point.output_tokens, point.completed_per_s.map(|per_s| tokens_per_s / per_s)) {
        // A table often gives the length that was asked for, and answers end sooner.
        (Some(asked), Some(real))
            if is_precise && asked.fract() == 0.0 && (0.5..0.97).contains(&(real / asked)) =>
        {
            point.output_tokens = Some(real);
        }
        (None, _) if !is_precise => {
            point.completed_per_s = by_times().map(|tokens| tokens_per_s / tokens).or(point.completed_per_s);
        }
        _ => {}
    }
}

fn setup(row: Row, roles: &Roles) -> Result<Setup, String> {
    let gpus = row.number(roles.column(Gpus))?;
    if gpus.is_some_and(|gpus| gpus.fract() != 0.0) || gpu_count(gpus).is_some() != gpus.is_some() {
        return Err(row.refusal(roles.column(Gpus), "a whole number from 1 to 1,024"));
    }
    let name = |role| row.text(roles.column(role)).unwrap_or_default();
    // `2x H100` or `H100 x2`.
    let counted =
        name(Gpu).split_once(['x', '×']).or(name(Gpu).split_once("X ")).and_then(|(before, after)| {
            let count = |text: &str| text.trim().parse::<f64>().ok().filter(|count| *count <= 128.0);
            count(before).map(|gpus| (gpus, after)).or(count(after).map(|gpus| (gpus, before)))
        });
    Ok(Setup {
        model: name(Model).to_owned(),
        gpu: counted.map_or(name(Gpu), |(_, gpu)| gpu.trim()).to_owned(),
        gpus: gpu_count(gpus.or(counted.map(|(gpus, _)| gpus))),
        engine: name(Engine).to_owned(),
        settings: None,
    })
}

/// A row's load, without its results.
pub(super) fn load(row: Row, roles: &Roles) -> Result<Point, String> {
    let (text, number) = (|role| row.text(roles.column(role)), |role| row.number(roles.column(role)));
    let arrivals = match text(Arrivals).map(str::to_ascii_lowercase).as_deref() {
        None => None,
        Some("closed") => Some(fit::Arrivals::Closed),
        Some("poisson") => Some(fit::Arrivals::Poisson),
        Some("even") => Some(fit::Arrivals::Even),
        Some("burst") => Some(fit::Arrivals::Burst),
        Some(_) => return Err(row.refusal(roles.column(Arrivals), "closed, poisson, even or burst")),
    };
    let is_unlimited =
        |role| text(role).is_some_and(|cell| cell == "-1" || cell == "∞" || squash(cell).starts_with("inf"));
    let concurrency = if is_unlimited(Concurrency) { None } else { number(Concurrency)? };
    let length_spread = number(LengthSpread)?;
    if length_spread.is_some_and(|spread| !(0.0..=1.0).contains(&spread)) {
        return Err(row.refusal(roles.column(LengthSpread), "a share from 0 to 1"));
    }
    let num_requests = number(Requests)?;
    let each =
        |role| Ok::<_, String>(number(role)?.zip(num_requests).map(|(total, requests)| total / requests));
    let pair = |cell: &str| {
        let (input, output) = cell.split_once(['/', 'x', '×', ':', '_', '-'])?;
        Some((figure(input, row.decimal)?.value, figure(output, row.decimal)?.value))
    };
    let lengths =
        text(Lengths).map(|cell| pair(cell).ok_or_else(|| row.refusal(roles.column(Lengths), "two lengths")));
    let (input, output) = lengths.transpose()?.unzip();
    let input_tokens = each(TotalInputTokens)?.or(number(InputTokens)?).or(input);
    let cached_share = share(row, roles.column(CachedShare))?;
    Ok(Point {
        concurrency,
        request_rate: if is_unlimited(RequestRate) { None } else { row.per_s(roles.column(RequestRate))? },
        arrivals: arrivals
            .or((is_unlimited(RequestRate) && concurrency.is_none()).then_some(fit::Arrivals::Burst)),
        num_requests,
        input_tokens,
        output_tokens: each(TotalOutputTokens)?.or(number(OutputTokens)?).or(output),
        cached_input_tokens: number(CachedInputTokens)?
            .or(cached_share.zip(input_tokens).map(|(share, all)| share * all)),
        length_spread,
        ..Point::default()
    })
}

/// From 0 to 1, though the column may be in percent.
fn share(row: Row, column: Option<usize>) -> Result<Option<f64>, String> {
    let name = column.map(|column| row.header[column].to_lowercase()).unwrap_or_default();
    let is_in_points = ["%", "pct", "percent"].iter().any(|unit| name.contains(unit))
        && !row.text(column).is_some_and(|cell| cell.ends_with('%'));
    Ok(row.number(column)?.map(|share| if is_in_points || share > 1.0 { share / 100.0 } else { share }))
}
