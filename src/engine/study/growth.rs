//! How fast demand grows, and its level in each month ahead. The budget, the runway and the return all use this one.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::engine::{
    demand::{
        day::{MONTH_S, WEEK_S},
        settings::Overlays,
    },
    scenario::{
        Settings,
        settings::{MOST_LEVEL, RunwaySettings},
    },
    stats::ratio,
    workload::Workload,
};

pub const FEWEST_WEEKS: usize = 4;
/// Demand that shrinks is followed down to this part of today's.
const LEAST_LEVEL: f64 = 1e-4;

/// Growth a month, as a share.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "source")]
pub enum Growth {
    Typed {
        per_month: f64,
    },
    /// The range is the 90% confidence interval of a fit to weekly totals.
    Fitted {
        per_month: f64,
        low: f64,
        high: f64,
        weeks: usize,
    },
    /// The interval holds zero.
    Unclear {
        low: f64,
        high: f64,
        weeks: usize,
    },
    TooLittleHistory,
}

impl Growth {
    pub fn of(workload: &Workload) -> Self {
        let settings = workload.settings();
        match settings.runway.growth_per_month {
            Some(per_month) => Self::Typed { per_month },
            None if settings.overlays == Overlays::default() => fitted_growth(workload),
            // A customer or a surge that was laid over the usage is no trend.
            None => fitted_growth(
                &workload.with_settings(Settings { overlays: Overlays::default(), ..settings.clone() }),
            ),
        }
    }

    /// What is planned for.
    pub fn expected(self) -> f64 {
        self.rates().map_or(0.0, |[_, central, _]| central)
    }

    /// Low, central and high, where a trend is claimed.
    pub fn rates(self) -> Option<[f64; 3]> {
        match self {
            Self::Typed { per_month } => Some([per_month; 3]),
            Self::Fitted { per_month, low, high, .. } => Some([low, per_month, high]),
            Self::Unclear { .. } | Self::TooLittleHistory => None,
        }
    }
}

/// Demand as a multiple of that which is given.
#[derive(Debug, Clone, PartialEq)]
pub struct Projection {
    pub growth_per_month: f64,
    runway: RunwaySettings,
    /// The growth that an overlay has put into the demand already.
    included: f64,
}

impl Projection {
    pub fn expected(workload: &Workload) -> Self {
        Self::new(workload.settings(), Growth::of(workload).expected())
    }

    pub fn new(settings: &Settings, growth_per_month: f64) -> Self {
        let included = settings.overlays.growth.as_ref().map_or(1.0, |overlay| overlay.factor());
        Self { growth_per_month, runway: settings.runway.clone(), included }
    }

    /// So many months after month 1. The growth overlay has brought some growth forward already, which must not count
    /// twice: if it holds six months' worth, demand stays level for six months and grows from then on.
    pub fn after(&self, months: f64) -> f64 {
        let ahead = ratio(libm::log(self.included), libm::log1p(self.growth_per_month).abs())
            * self.growth_per_month.signum();
        let steps = self.runway.level_after(0.0, months);
        steps * libm::pow(1.0 + self.growth_per_month, (months - ahead.max(0.0)).max(0.0))
    }

    /// What a month is planned for. Months count from 1.
    pub fn level(&self, month: u32) -> f64 {
        self.after(f64::from(month - 1)).clamp(LEAST_LEVEL, MOST_LEVEL)
    }

    /// The months until it first reaches a level, if it does within `most`.
    pub fn months_to(&self, level: f64, most: u32) -> Option<f64> {
        // Steps come only at a month's start, so within one it moves one way.
        let just_before = |month: u32| f64::from(month + 1) - 1e-9;
        let month = (0..most)
            .find(|month| self.after(f64::from(*month)).max(self.after(just_before(*month))) >= level)?;
        let (mut early, mut late) = (f64::from(month), just_before(month));
        while self.after(early) < level && late - early > 1e-12 {
            let middle = early.midpoint(late);
            *(if self.after(middle) < level { &mut early } else { &mut late }) = middle;
        }
        Some(early)
    }
}

/// Whole weeks cancel the shape of the day and of the week, and are close to independent.
fn fitted_growth(workload: &Workload) -> Growth {
    let windows = &workload.windows;
    let per_week = (WEEK_S / f64::from(windows.timeline.step_s)).round().max(1.0) as usize;
    let end = windows.counted.iter().rposition(|counted| *counted).map_or(0, |last| last + 1);
    let log_mean = |weeks_back: usize| {
        let steps = end - (weeks_back + 1) * per_week..end - weeks_back * per_week;
        let counted = steps.filter(|step| windows.counted[*step]);
        let (count, sum) =
            counted.fold((0.0, 0.0), |(count, sum), step| (count + 1.0, sum + workload.need.replicas[step]));
        let months = -((weeks_back * per_week) as f64) * f64::from(windows.timeline.step_s) / MONTH_S;
        (count >= 0.9 * per_week as f64 && sum > 0.0).then(|| (months, libm::log(sum / count)))
    };
    let points: Vec<(f64, f64)> = (0..end / per_week).filter_map(log_mean).collect();
    let weeks = points.len();
    if weeks < FEWEST_WEEKS {
        return Growth::TooLittleHistory;
    }
    let (slope, margin) = slope_with_margin(&points);
    let [low, per_month, high] =
        [slope - margin, slope, slope + margin].map(|slope| libm::expm1(slope.min(20.0)));
    if low <= 1e-9 && high >= -1e-9 {
        Growth::Unclear { low, high, weeks }
    } else {
        Growth::Fitted { per_month, low, high, weeks }
    }
}

/// The least-squares slope, and half the width of its 90% confidence interval.
fn slope_with_margin(points: &[(f64, f64)]) -> (f64, f64) {
    let count = points.len() as f64;
    let sum = |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|&(x, y)| term(x, y)).sum::<f64>();
    let (mean_x, mean_y) = (sum(&|x, _| x) / count, sum(&|_, y| y) / count);
    let spread = sum(&|x, _| (x - mean_x) * (x - mean_x));
    let slope = ratio(sum(&|x, y| (x - mean_x) * (y - mean_y)), spread);
    let residual = |x: f64, y: f64| y - mean_y - slope * (x - mean_x);
    let variance = ratio(sum(&|x, y| residual(x, y) * residual(x, y)) / (count - 2.0), spread);
    // Rounded as in a printed table, since statrs's last bits differ between targets.
    let t = StudentsT::new(0.0, 1.0, count - 2.0).map_or(0.0, |t| (t.inverse_cdf(0.95) * 1e3).round() / 1e3);
    (slope, t * variance.sqrt())
}
