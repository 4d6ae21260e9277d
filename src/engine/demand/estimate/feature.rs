//! One thing that customers do with the model: a feature, or an agent.

use crate::engine::{
    demand::{Assumption, CallChain, Class, Load, sharing::Sharing},
    param::{Param, section},
};

section! {
    pub struct Feature {
        /// What the plan calls it.
        name: String = "Chat".to_owned() => Param::text("Name").main();
        /// How often one customer uses it on a weekday. For an agent, its tasks.
        actions_per_day: f64 = 200.0 => Param::number("Actions a customer", "a day", 0.0, 1e7).log_slider(0.1, 1e4).main();
        /// Calls to the model that one action makes.
        calls_per_action: f64 = 1.0 => Param::number("Calls an action", "calls", 0.0, 1e3).slider(1.0, 20.0).main();
        /// Tokens that one call sends, with its instructions and context.
        input_tokens: f64 = 1000.0 => Param::number("Prompt", "tokens", 1.0, 1e7).log_slider(10.0, 2e5).main();
        /// Tokens that the model writes in one call.
        output_tokens: f64 = 250.0 => Param::number("Answer", "tokens", 1.0, 1e6).log_slider(10.0, 2e4).main();
        /// Someone waits for interactive work. Batch work can be put off.
        class: Class = Class::Interactive => Param::choice("Class", Class::OPTIONS).main();
        /// The part of a prompt that already comes from the prompt cache. On GPUs a system prompt or turns take its place.
        cached_share: f64 = 0.0 => Param::share("Prompt already cached", 0.0, 0.99);
        /// The start of the prompt that all its calls have in common.
        system_prompt_tokens: f64 = 0.0 => Param::number("System prompt", "tokens", 0.0, 1e7).slider(0.0, 30_000.0);
        /// Calls in one conversation or session. Each sends the earlier ones again, and the prompt above is their mean.
        turns: f64 = 1.0 => Param::number("Turns a session", "calls", 1.0, 1e4).log_slider(1.0, 200.0);
        /// The mean time from one of those calls to the next.
        turn_gap_s: f64 = 60.0 => Param::number("Time between turns", "s", 0.1, 1e6).log_slider(1.0, 3600.0);
        /// How long a call takes, to count those in flight. Left out: as long as on your hardware.
        call_s: Option<f64> = None => Param::number("Time a call", "s", 0.0, 1e5).log_slider(0.1, 600.0);
        /// Makes it an agent, whose calls each wait for the last. Takes the place of calls an action.
        tasks: Vec<TaskLength> = Vec::new() => Param::list("Calls a task", TaskLength::TABLE, 16);
        /// How long an agent's tools run between two calls.
        tool_s: f64 = 0.0 => Param::number("Tool time", "s", 0.0, 3600.0).slider(0.0, 60.0);
    }
}

section! {
    pub struct TaskLength {
        /// Calls to the model that such a task makes.
        calls: u32 = 3 => Param::whole("Calls", "calls", 1.0, 1e3).log_slider(1.0, 200.0).main();
        /// The part of all tasks that are this long. Shares are scaled to add up to 100%.
        share: f64 = 1.0 => Param::share("Share of tasks", 0.0, 1.0).main();
    }
}

impl Feature {
    /// An agent to start from: most of its tasks are short, and a few are very long.
    pub fn agent() -> Self {
        Self {
            name: "Agent".to_owned(),
            actions_per_day: 10.0,
            input_tokens: 4000.0,
            tasks: vec![TaskLength { calls: 3, share: 0.95 }, TaskLength { calls: 40, share: 0.05 }],
            tool_s: 2.0,
            ..Self::default()
        }
    }

    fn task_shares(&self) -> f64 {
        self.tasks.iter().map(|length| length.share).sum()
    }

    /// An agent's distribution of calls a task.
    pub fn chain(&self) -> Option<CallChain> {
        let total = self.task_shares();
        let used = self.tasks.iter().filter(|length| length.share > 0.0);
        (total > 0.0).then(|| CallChain {
            calls: used.map(|length| (length.calls, length.share / total)).collect(),
            tool_s: self.tool_s,
        })
    }

    pub fn sharing(&self) -> Option<Sharing> {
        Sharing::of_conversations(self.system_prompt_tokens / self.input_tokens, self.turns, self.turn_gap_s)
    }

    /// The spread of prompts that comes of their growing from turn to turn: standard deviation over mean.
    pub(super) fn spread_of_turns(&self) -> f64 {
        let own_share = (1.0 - self.system_prompt_tokens / self.input_tokens).max(0.0);
        own_share * ((self.turns - 1.0) / (3.0 * (self.turns + 1.0))).sqrt()
    }

    /// The load of a mean action.
    pub fn action(&self) -> Load {
        let mean_calls =
            |chain: CallChain| chain.calls.iter().map(|&(calls, share)| f64::from(calls) * share).sum();
        let call = Load {
            cached_input_tokens: self.input_tokens * self.cached_share,
            ..Load::request(self.input_tokens, self.output_tokens)
        };
        call * self.chain().map_or(self.calls_per_action, mean_calls)
    }

    /// What gives way where its figures cannot all hold.
    pub(super) fn contradiction(&self) -> Option<Assumption> {
        let (feature, total) = (self.name.clone(), self.task_shares());
        if self.system_prompt_tokens > self.input_tokens {
            return Some(Assumption::SystemPromptCut { feature });
        }
        (!self.tasks.is_empty() && (total - 1.0).abs() > 1e-6)
            .then_some(Assumption::TaskShares { feature, total })
    }
}
