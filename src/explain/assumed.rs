//! What was assumed about the demand.

use crate::engine::{
    demand::{
        Assumption, Burstiness, Demand,
        day::DayShape,
        estimate::{Estimate, Feature},
    },
    stats::ratio,
    words::{compact, count, duration, number, percent, plural, stretch, times},
};

pub fn of_demand(demand: &Demand) -> Vec<String> {
    demand.assumptions.iter().map(|assumption| sentence(assumption, demand)).collect()
}

fn sentence(assumption: &Assumption, demand: &Demand) -> String {
    let (clock, step_s) = (&demand.timeline.clock, f64::from(demand.timeline.step_s));
    let text_if = |holds: bool, text: String| if holds { text } else { String::new() };
    match *assumption {
        Assumption::Quick { requests, per, peak_multiplier, growth_buffer } => {
            let buffer = text_if(growth_buffer > 0.0, format!(" plus {} for growth", percent(growth_buffer)));
            let shape = match peak_multiplier > 1.0 {
                true => format!("peaking at {} the mean for two hours a day", times(peak_multiplier)),
                false => "the same at every hour".to_owned(),
            };
            format!("Demand is an estimate: {} requests {per}{buffer}, {shape}.", number(requests))
        }
        Assumption::Estimate { customers, days, ref day } => format!(
            "Demand is an estimate: {} over {}, with {}.",
            plural(customers.into(), "customer"),
            plural(days.into(), "day"),
            day_shape(day),
        ),
        Assumption::CustomersAlike => {
            "The top customers cannot use less than an even share, so all customers are taken to be alike."
                .to_owned()
        }
        Assumption::SystemPromptCut { ref feature } => {
            format!("The system prompt of \"{feature}\" is longer than its prompt, so it is cut to that.")
        }
        Assumption::TaskShares { ref feature, total } => {
            let outcome =
                if total > 0.0 { "they are scaled to 100%" } else { "its calls an action are used" };
            format!("The shares of tasks in \"{feature}\" add up to {}, so {outcome}.", percent(total))
        }
        Assumption::RequestSize { has_requests, has_input, has_output, input_tokens, output_tokens } => {
            request_size([has_requests, has_input, has_output], input_tokens, output_tokens)
        }
        Assumption::EvenBuckets { bucket_s } => format!(
            "The usage has totals for every {}. Inside each, load is assumed to be even but for the burst setting.",
            stretch(bucket_s.into()),
        ),
        Assumption::DayShape { bucket_s, ref day } => format!(
            "The usage has totals for every {}, so the shape of the day is assumed: {}, which makes the busiest hour {} the day's mean.",
            stretch(bucket_s.into()),
            day_shape(day),
            times(day.peak_over_mean()),
        ),
        Assumption::NoWholeWindow { covered_s } => format!(
            "The demand fills no whole window of {}, so the rate over the fullest {} stands for one. Choose a shorter window to see percentiles.",
            duration(step_s),
            duration(covered_s),
        ),
        Assumption::Growth { factor, months, per_month } => format!(
            "Demand is {} today's, after {} months of {} growth.",
            times(factor),
            number(months),
            percent(per_month),
        ),
        Assumption::NewCustomer { ref name, share, assumed_median } => {
            let median = assumed_median.map_or_else(String::new, |median| {
                format!(
                    " The demand names no customers, so the median one is assumed to use {} of it.",
                    percent(median)
                )
            });
            format!("{name} adds {} to the demand.{median}", percent(share))
        }
        Assumption::Rush { name, requests, length_s, start_s, days } => {
            let advice = format!(
                " Windows of {} average that out: shorten the sizing window to size for it.",
                duration(step_s)
            );
            format!(
                "The {} adds {} requests in {} from {} ({}).{}",
                name.to_lowercase(),
                compact(requests),
                duration(length_s),
                clock.time_of_day(start_s),
                days.to_lowercase(),
                text_if(length_s < step_s, advice),
            )
        }
        Assumption::Surge { start_s, multiple, hold_s } => format!(
            "A surge from {} reaches {} normal and holds for {}.",
            clock.instant(start_s),
            times(multiple),
            duration(hold_s),
        ),
        Assumption::OutsidePeriod { overlay } => format!(
            "The {} falls outside the period and changes nothing. Give it another day or hour.",
            overlay.to_lowercase(),
        ),
        Assumption::StaggerLimitRaised { under_use } => format!(
            "Staggered jobs do not all fit under {} of the busiest hour, so the limit is raised until they do.",
            percent(under_use),
        ),
        Assumption::Diverted { service, share_of_list } => {
            let price = share_of_list.map_or_else(String::new, |share| {
                format!(" to charge {} of the first provider's prices and", percent(share))
            });
            format!("The {service} is assumed{price} to take all that it is sent.")
        }
        Assumption::Unpriced { service } => format!(
            "The {service} takes no work, since it has no price. Type its input and output prices, or add an API provider."
        ),
    }
}

/// `has` says whether the usage has requests, prompt tokens and answer tokens.
fn request_size(has: [bool; 3], input_tokens: f64, output_tokens: f64) -> String {
    let figures = has.into_iter().zip(["request counts", "prompt tokens", "answer tokens"]);
    let lacking: Vec<&str> = figures.filter(|(has, _)| !has).map(|(_, name)| name).collect();
    let (input, output) =
        (format!("{} tokens in", count(input_tokens)), format!("{} tokens out", count(output_tokens)));
    let size = match has {
        [true, false, true] => input,
        [true, true, false] => output,
        _ => format!("{input} and {output}"),
    };
    format!("The usage has no {}, so a request is assumed to have {size}.", lacking.join(" or "))
}

/// `75% of a day's volume in the 9 hours from 09:00`.
pub fn day_shape(day: &DayShape) -> String {
    if day.business_hours == 24 {
        return "a day with no night".to_owned();
    }
    let (share, hours) = (percent(day.business_share), plural(day.business_hours.into(), "hour"));
    format!("{share} of a day's volume in the {hours} from {:02}:00", day.start_hour)
}

/// To follow "Arrivals".
pub fn bursts(burstiness: &Burstiness) -> String {
    if burstiness.variation == 0.0 {
        return "come at a steady rate (Poisson)".to_owned();
    }
    let (spread, length) = (percent(burstiness.variation), duration(burstiness.duration_s));
    format!("stray from their hourly mean by {spread}, in spells of {length}")
}

/// What an estimate's p50, p90, p95 and p99 customer use.
pub fn customers(estimate: &Estimate) -> String {
    let tokens = estimate.weekday().tokens();
    let at = |percentile: f64| {
        format!("p{percentile} {}", compact(tokens * estimate.customers.share_at_percentile(percentile)))
    };
    format!("A customer's tokens on a weekday: {}.", [50.0, 90.0, 95.0, 99.0].map(at).join(", "))
}

/// What one of its features weighs.
pub fn feature(estimate: &Estimate, feature: &Feature) -> String {
    let (action, noun) = (feature.action(), if feature.chain().is_some() { "task" } else { "action" });
    format!(
        "A mean {noun}: {} {}, {} tokens. In all, {} of tokens.",
        number(action.requests),
        if action.requests == 1.0 { "call" } else { "calls" },
        compact(action.tokens()),
        percent(ratio(estimate.weekday_of(feature).tokens(), estimate.weekday().tokens())),
    )
}
