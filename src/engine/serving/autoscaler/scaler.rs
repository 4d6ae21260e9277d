//! From a reading to a count: the target, the tolerance, the stabilisation window, the step limits and the bounds.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::engine::serving::settings::{Autoscaler, Metric, StepLimit};

/// The default of Kubernetes' horizontal autoscaler.
const USUAL_HOLD_MINUTES: f64 = 5.0;

/// The two rules that a search may choose.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub target_use: f64,
    pub scale_down_minutes: f64,
}

impl Scaling {
    /// As the settings give them, with the usual values for what they leave open.
    pub fn given(settings: &Autoscaler, provisioning_minutes: f64) -> Self {
        let (target_use, hold_minutes) = match settings.metric {
            // The router usually moves on at 80%, and served tokens must pass the target by the tolerance before that.
            Metric::Tokens => (0.7, USUAL_HOLD_MINUTES),
            Metric::Demand => (0.8, provisioning_minutes.max(USUAL_HOLD_MINUTES)),
        };
        Self {
            target_use: settings.target_use.unwrap_or(target_use),
            scale_down_minutes: settings.scale_down_minutes.unwrap_or(hold_minutes),
        }
    }
}

/// Its counts are of burst replicas, which stand beside so many `reserved` ones.
#[derive(Debug, Clone)]
pub struct Scaler {
    metric: Metric,
    replicas_per_need: f64,
    hold_s: f64,
    tolerance: f64,
    /// Up, and down.
    steps: [Option<StepLimit>; 2],
    /// With the reserved.
    least: u32,
    cap: u32,
    /// What it last asked for. The pool has fewer while a replica is lost or cannot be started.
    count: u32,
    /// The recommendations of the last `hold_s` that no later one exceeds, with their times.
    highs: VecDeque<(f64, u32)>,
    /// When the count changed, and what it was before, as far back as a step limit looks.
    changes: VecDeque<(f64, u32)>,
}

impl Scaler {
    pub fn new(settings: &Autoscaler, scaling: Scaling, cap: u32) -> Self {
        Self {
            metric: settings.metric,
            replicas_per_need: 1.0 / scaling.target_use,
            hold_s: scaling.scale_down_minutes * 60.0,
            tolerance: settings.tolerance,
            steps: settings.step_limits(),
            least: settings.least_replicas(),
            cap,
            count: 0,
            highs: VecDeque::new(),
            changes: VecDeque::new(),
        }
    }

    /// Starts as if the need had always been so, and returns the count.
    pub fn begin(&mut self, now_s: f64, need: f64, reserved: u32, scheduled: u32) -> u32 {
        let wanted = self.burst_for(need * self.replicas_per_need, reserved);
        self.resume(wanted.max(scheduled).max(self.least.saturating_sub(reserved)), [(now_s, wanted)]);
        self.count
    }

    /// Goes on from another's count and [`Self::highs`].
    pub fn resume(&mut self, count: u32, highs: impl IntoIterator<Item = (f64, u32)>) {
        (self.count, self.highs) = (count.min(self.cap), highs.into_iter().collect());
        self.changes.clear();
    }

    pub fn highs(&self) -> Vec<(f64, u32)> {
        self.highs.iter().copied().collect()
    }

    /// The count to have from now on. The need and the backlog are in replicas, and `size` is what the pool has.
    #[inline]
    pub fn poll(
        &mut self,
        now_s: f64,
        (need, backlog): (f64, f64),
        reserved: u32,
        size: u32,
        scheduled: u32,
    ) -> u32 {
        let wanted = self.recommend(need, backlog, reserved, size);
        let highest = self.highest_with(now_s, wanted);
        let stable = if wanted > self.count { wanted } else { highest.min(self.count) };
        let limited = if stable == self.count { stable } else { self.limit(now_s, stable, reserved) };
        let count = limited.max(scheduled).max(self.least.saturating_sub(reserved)).min(self.cap);
        if count != self.count && self.steps.iter().any(Option::is_some) {
            self.changes.push_back((now_s, self.count));
        }
        self.count = count;
        count
    }

    #[inline]
    fn recommend(&self, need: f64, backlog: f64, reserved: u32, size: u32) -> u32 {
        match self.metric {
            // Kubernetes compares the metric with its target, over all replicas and before any rounding.
            Metric::Tokens => {
                let (replicas, now) =
                    ((need + backlog) * self.replicas_per_need, f64::from(reserved + self.count));
                if (replicas - now).abs() <= self.tolerance * now {
                    self.count
                } else {
                    self.burst_for(replicas, reserved)
                }
            }
            Metric::Demand => {
                let wanted = self.burst_for(need * self.replicas_per_need + backlog, reserved);
                let is_small_change = f64::from(wanted.abs_diff(size)) <= self.tolerance * f64::from(size);
                // The cap is let through, or a fleet just under it would never reach it.
                if is_small_change && wanted < self.cap { size } else { wanted }
            }
        }
    }

    #[inline]
    fn burst_for(&self, replicas: f64, reserved: u32) -> u32 {
        rounded_up(replicas).saturating_sub(reserved).min(self.cap)
    }

    /// The highest recommendation of the stabilisation window, which now ends in this one.
    #[inline]
    fn highest_with(&mut self, now_s: f64, wanted: u32) -> u32 {
        match self.highs.back_mut() {
            // Most polls recommend what the last did.
            Some((time_s, last)) if *last == wanted => *time_s = now_s,
            _ => {
                while self.highs.back().is_some_and(|(_, earlier)| *earlier <= wanted) {
                    self.highs.pop_back();
                }
                self.highs.push_back((now_s, wanted));
            }
        }
        while self.highs.len() > 1 && self.highs[0].0 + self.hold_s <= now_s {
            self.highs.pop_front();
        }
        self.highs[0].1
    }

    /// As far toward `wanted` as the step limit allows, counted from the fleet of one period ago.
    fn limit(&mut self, now_s: f64, wanted: u32, reserved: u32) -> u32 {
        let is_within = |time_s: f64, step: &StepLimit| time_s + step.period_s > now_s + 1e-6;
        while let Some((time_s, _)) = self.changes.front()
            && !self.steps.iter().flatten().any(|step| is_within(*time_s, step))
        {
            self.changes.pop_front();
        }
        let Some(step) = &self.steps[usize::from(wanted < self.count)] else { return wanted };
        let first = self.changes.iter().find(|(time_s, _)| is_within(*time_s, step));
        let then = first.map_or(self.count, |(_, before)| *before);
        let most = step.replicas.max(rounded_up(step.share * f64::from(reserved + then)));
        match wanted > self.count {
            true => wanted.min(then.saturating_add(most)).max(self.count),
            false => wanted.max(then.saturating_sub(most)).min(self.count),
        }
    }
}

/// Without `ceil`, which is a call on some targets. A last bit over a whole number does not count.
#[inline]
fn rounded_up(replicas: f64) -> u32 {
    let replicas = replicas * (1.0 - 1e-7);
    (replicas as u32).saturating_add(u32::from(f64::from(replicas as u32) < replicas))
}
