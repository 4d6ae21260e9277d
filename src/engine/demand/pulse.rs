//! Work that starts at one moment and lasts a while, and the delays that spread it.
//!
//! Everything here is a closed-form running total, so steps of any length see the same work.

/// When the parts of a pulse start, after the moment that they were all due.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Delays {
    None,
    /// Evenly over this long.
    Jitter {
        within_s: f64,
    },
    /// In equal groups, this far apart.
    Cohorts {
        count: u32,
        gap_s: f64,
    },
}

impl Delays {
    pub fn longest_s(self) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Jitter { within_s } => within_s,
            Self::Cohorts { count, gap_s } => f64::from(count - 1) * gap_s,
        }
    }

    pub fn mean_s(self) -> f64 {
        self.longest_s() / 2.0
    }

    /// The share of a pulse of `length_s` that comes between two times after it was due.
    pub fn share_between(self, length_s: f64, from_s: f64, to_s: f64) -> f64 {
        (self.done(length_s, to_s) - self.done(length_s, from_s)).max(0.0)
    }

    fn done(self, length_s: f64, time_s: f64) -> f64 {
        let undelayed = |time_s: f64| (time_s / length_s).clamp(0.0, 1.0);
        match self {
            Self::Jitter { within_s } if within_s > 0.0 => {
                (ramp_area(time_s, length_s) - ramp_area(time_s - within_s, length_s)) / within_s
            }
            Self::Cohorts { count, gap_s } => {
                let cohorts = (0..count).map(|cohort| undelayed(time_s - f64::from(cohort) * gap_s));
                cohorts.sum::<f64>() / f64::from(count)
            }
            _ => undelayed(time_s),
        }
    }

    /// The share of jobs of `length_s` that run together at the worst moment.
    pub fn overlap(self, length_s: f64) -> f64 {
        let share = match self {
            Self::None => 1.0,
            Self::Jitter { within_s } => length_s / within_s,
            Self::Cohorts { count, gap_s } => (length_s / gap_s).ceil() / f64::from(count),
        };
        share.min(1.0)
    }
}

/// The area up to `time_s` under a line that climbs from 0 to 1 in `rise_s` and stays there.
pub(super) fn ramp_area(time_s: f64, rise_s: f64) -> f64 {
    if time_s <= 0.0 {
        0.0
    } else if time_s < rise_s {
        time_s * time_s / (2.0 * rise_s)
    } else {
        time_s - rise_s / 2.0
    }
}
