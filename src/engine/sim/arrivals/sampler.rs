//! One stream's requests in the current step: their sizes, tenants and calls.

use super::lanes::Lanes;
use crate::engine::{
    demand::{Class, Stream},
    random::{Choice, Random},
    serving::hardware::Mix,
    sim::{Origin, Request, System},
    stats::ratio,
};

#[derive(Debug, Clone)]
pub(super) struct Sampler {
    stream: u16,
    class: Class,
    /// Input and output lengths over their means.
    shapes: Vec<(f64, f64)>,
    input_tokens: f64,
    cached_share: f64,
    output_tokens: f64,
    tenants: Choice,
    first_tenant: u16,
    chain: Option<Chain>,
    lanes: Option<Box<Lanes>>,
}

/// The random bits that choose each part of a request.
#[derive(Debug, Clone, Copy)]
pub(super) struct Draws {
    size: u32,
    tenant: u32,
    calls: u32,
}

#[derive(Debug, Clone)]
struct Chain {
    lengths: Vec<u16>,
    length: Choice,
    mean_calls: f64,
    tool_s: f64,
}

impl Sampler {
    pub fn new(system: &System, index: usize, stream: &Stream) -> Self {
        let lengths =
            || stream.sizes.iter().map(|size| (f64::from(size.input_tokens), f64::from(size.output_tokens)));
        let totals = lengths().fold((0.0, 0.0), |sum, each| (sum.0 + each.0, sum.1 + each.1));
        let relative = |tokens: f64, total: f64| {
            if total > 0.0 { tokens * stream.sizes.len() as f64 / total } else { 1.0 }
        };
        let shapes = lengths().map(|each| (relative(each.0, totals.0), relative(each.1, totals.1)));
        let shapes: Vec<_> = if stream.sizes.is_empty() { vec![(1.0, 1.0)] } else { shapes.collect() };
        let chain = stream.chain.as_ref().filter(|chain| !chain.calls.is_empty()).map(|chain| {
            let lengths: Vec<u16> =
                chain.calls.iter().map(|(calls, _)| (*calls).clamp(1, u16::MAX.into()) as u16).collect();
            let shares = chain.calls.iter().map(|(_, share)| *share);
            let calls: f64 =
                lengths.iter().zip(shares.clone()).map(|(calls, share)| f64::from(*calls) * share).sum();
            let mut length = Choice::default();
            length.set(shares.clone());
            Chain { lengths, length, mean_calls: ratio(calls, shares.sum()).max(1.0), tool_s: chain.tool_s }
        });
        Self {
            stream: index as u16,
            class: stream.class,
            lanes: Lanes::new(system, index, stream, &shapes).map(Box::new),
            shapes,
            input_tokens: 0.0,
            cached_share: 0.0,
            output_tokens: 0.0,
            tenants: Choice::default(),
            first_tenant: if stream.tenant_shares.is_empty() {
                system.demand.tenants.len() as u16
            } else {
                0
            },
            chain,
        }
    }

    /// Takes a step's sizes and tenants, and returns the tasks that start in it. An idle step keeps
    /// the last sizes, for the later calls of tasks that are under way.
    pub fn enter(&mut self, system: &System, stream: &Stream, step: usize) -> f64 {
        let (load, named_tenants) = (stream.loads[step], system.demand.tenants.len());
        if load.requests <= 0.0 {
            return 0.0;
        }
        let mix = Mix::of(&load);
        (self.input_tokens, self.output_tokens) = (mix.input_tokens, mix.output_tokens);
        self.cached_share = ratio(mix.cached_input_tokens, mix.input_tokens);
        if let Some(lanes) = &mut self.lanes {
            lanes.set_rate(ratio(load.requests * system.fraction, system.demand.covered_of_step_s(step)));
        }
        if !stream.tenant_shares.is_empty() {
            let share = |tenant: usize| stream.tenant_shares.get(tenant).map_or(0.0, |share| share.at(step));
            let named = (0..named_tenants).map(share);
            self.tenants.set(named.clone().chain([(1.0 - named.sum::<f64>()).max(0.0)]));
        }
        load.requests / self.chain.as_ref().map_or(1.0, |chain| chain.mean_calls)
    }

    #[inline(always)]
    pub fn draw(&self, random: &mut Random) -> Draws {
        let bits = random.bits();
        let calls = if self.chain.is_some() { random.bits() as u32 } else { 0 };
        Draws { size: bits as u32, tenant: (bits >> 32) as u32, calls }
    }

    /// A request that stands alone, or a task's first call.
    #[inline(always)]
    pub fn first_call(&self, arrival_s: f64, draws: Draws) -> Request {
        let mut request = self.sized(arrival_s, draws.size);
        request.tenant = self.first_tenant + self.tenants.pick(draws.tenant) as u16;
        if let Some(chain) = &self.chain {
            request.chained = true;
            request.calls_left = chain.lengths[chain.length.pick(draws.calls)] - 1;
        }
        request
    }

    pub fn next_call(&self, call: &Request, finished_s: f64, random: &mut Random) -> Request {
        let arrival_s = finished_s + self.chain.as_ref().map_or(0.0, |chain| chain.tool_s);
        Request {
            tenant: call.tenant,
            chained: true,
            calls_left: call.calls_left - 1,
            task_elapsed_s: call.task_elapsed_s + (arrival_s - call.arrival_s) as f32,
            ..self.sized(arrival_s, random.bits() as u32)
        }
    }

    #[inline(always)]
    fn sized(&self, arrival_s: f64, draw: u32) -> Request {
        // The draw's whole part picks a shape, and its fraction rounds tokens so that means are kept.
        let scaled = u64::from(draw) * self.shapes.len() as u64;
        let (shape, dither) =
            (self.shapes[(scaled >> 32) as usize], f64::from(scaled as u32) / 4_294_967_296.0);
        let (origin, input_tokens) = match &self.lanes {
            None => (Origin::NONE, shape.0 * self.input_tokens),
            Some(lanes) => lanes.call(arrival_s, draw, &self.shapes, self.input_tokens),
        };
        Request {
            origin,
            cached_input_tokens: (input_tokens * self.cached_share + dither) as u32,
            stream: self.stream,
            class: self.class,
            ..Request::new(
                arrival_s,
                (input_tokens + dither) as u32,
                (shape.1 * self.output_tokens + dither) as u32,
            )
        }
    }
}
