//! The time that steps take: one that prefills, or a run that only decodes.

use crate::engine::serving::hardware::StepCost;

/// An arrival this close after a step's start joins it, so that round times do not hang on a last bit.
const SAME_INSTANT_S: f64 = 1e-9;
/// From 2^52 on a float has no fraction. So adding this rounds a number, and leaves it in the lowest bits.
const WHOLE_NUMBERS: f64 = (1_u64 << 52) as f64;

/// Steps in which the same sequences decode. Each holds one more token a step, so the times of the
/// steps are an arithmetic series.
#[derive(Debug, Clone, Copy)]
pub(super) struct DecodeSeries {
    pub first_s: f64,
    growth_s: f64,
}

impl DecodeSeries {
    pub const NONE: Self = Self { first_s: 0.0, growth_s: 0.0 };

    #[inline(always)]
    pub fn duration_s(&self, steps: u32) -> f64 {
        self.sum_s(steps.into())
    }

    /// The fewest steps that last `duration_s` or longer, and how long they last. `None` unless that is under `most`.
    #[inline(always)]
    pub fn cover(&self, duration_s: f64, most: u32) -> Option<(u32, f64)> {
        let duration_s = duration_s - SAME_INSTANT_S;
        if duration_s <= 0.0 {
            return Some((0, 0.0));
        }
        // The growth seldom saves a step, so the count without it is tried first.
        let mut shifted = duration_s / self.first_s + 0.5 + WHOLE_NUMBERS;
        if self.sum_s(shifted - WHOLE_NUMBERS - 1.0) >= duration_s {
            shifted = self.steps_in(duration_s) + 0.5 + WHOLE_NUMBERS;
        }
        let steps = shifted - WHOLE_NUMBERS;
        (steps < most.into()).then(|| (shifted.to_bits() as u32, self.sum_s(steps)))
    }

    /// The inverse of the sum, in the form that stays exact as the growth goes to zero.
    #[cold]
    fn steps_in(&self, duration_s: f64) -> f64 {
        let linear_s = self.first_s - 0.5 * self.growth_s;
        2.0 * duration_s / (linear_s + (linear_s * linear_s + 2.0 * self.growth_s * duration_s).sqrt())
    }

    #[inline(always)]
    fn sum_s(&self, steps: f64) -> f64 {
        steps * (self.first_s + 0.5 * self.growth_s * (steps - 1.0))
    }
}

/// For each batch that has occurred, the milliseconds of a decode step that do not depend on its contexts.
#[derive(Debug, Clone, Default)]
pub(super) struct BatchCosts(Vec<f64>);

impl BatchCosts {
    #[inline(always)]
    pub fn series(&mut self, cost: &StepCost, sequences: usize, kv_tokens: u64) -> DecodeSeries {
        let batch_ms = self.0.get(sequences).copied().unwrap_or_else(|| self.extend_to(cost, sequences));
        DecodeSeries {
            first_s: (batch_ms + cost.per_kv_token * kv_tokens as i64 as f64) * 1e-3,
            growth_s: cost.per_kv_token * f64::from(sequences as u32) * 1e-3,
        }
    }

    #[cold]
    fn extend_to(&mut self, cost: &StepCost, sequences: usize) -> f64 {
        let ms = |batch: f64| cost.fixed + cost.per_sequence * batch + cost.per_sqrt_sequence * batch.sqrt();
        self.0.extend((self.0.len()..=sequences).map(|batch| ms(batch as f64)));
        self.0[sequences]
    }
}

/// What reading `tokens` prompt tokens adds to a step, after `position` tokens that are in memory.
#[inline(always)]
pub(super) fn chunk_ms(cost: &StepCost, position: u64, tokens: u32) -> f64 {
    let tokens = f64::from(tokens);
    tokens * (cost.per_prefill_token + cost.per_prefill_attention * (position as i64 as f64 + 0.5 * tokens))
}
