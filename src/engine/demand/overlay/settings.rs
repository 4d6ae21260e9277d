//! The `[overlays]` table. An overlay is on when its table is there.

use crate::engine::param::{Param, choice, section};

section! {
    pub struct Overlays {
        /// The demand of some months from now.
        growth: Option<Growth> = None => Param::table("Growth", Growth::TABLE);
        /// Many users click at once, and each click makes several calls.
        cascade: Option<Cascade> = None => Param::table("Feature cascade", Cascade::TABLE);
        /// Many customers' jobs start at the same hour.
        batch_window: Option<BatchWindow> = None => Param::table("Batch window", BatchWindow::TABLE);
        /// Several times the normal demand, for some hours.
        surge: Option<Surge> = None => Param::table("Viral surge", Surge::TABLE);
        /// One more tenant, far larger than the median.
        new_customer: Option<NewCustomer> = None => Param::table("New large customer", NewCustomer::TABLE);
        /// A second surge, on top of everything else. Stress tests set it.
        stress: Option<Surge> = None => Param::table("Stress test", Surge::TABLE).unlisted();
    }
}

section! {
    pub struct Growth {
        /// Compounds from month to month.
        per_month: f64 = 0.1 => Param::share("Growth a month", -0.9, 1.0).slider(0.0, 0.5).main();
        /// How far ahead to plan. The whole period is raised to that month's level.
        months: f64 = 6.0 => Param::number("Months ahead", "months", 0.0, 36.0).slider(0.0, 24.0).main();
    }
}

section! {
    pub struct Cascade {
        /// Users who click in one rush; the demand scale leaves it alone. Left out: one for every 400 requests in a mean day.
        clicks: Option<f64> = None => Param::number("Clicks", "", 0.0, 1e9).log_slider(10.0, 1e6).main();
        /// Calls to the model that one click sets off.
        calls_per_click: f64 = 8.0 => Param::number("Calls a click", "calls", 1.0, 1e3).slider(1.0, 30.0).main();
        /// How long the rush lasts.
        minutes: f64 = 10.0 => Param::number("Rush lasts", "min", 0.1, 1440.0).log_slider(1.0, 120.0).main();
        /// When it begins. Left out: at the busiest time.
        hour: Option<f64> = None => Param::number("Rush starts at", "o'clock", 0.0, 24.0);
        /// The days on which it happens.
        days: Days = Days::Every => Param::choice("On", Days::OPTIONS);
        /// Tokens that one call sends. Left out: the demand's mean.
        input_tokens: Option<f64> = None => Param::number("Prompt", "tokens", 1.0, 1e7).log_slider(10.0, 2e5);
        /// Tokens that the model writes in one call. Left out: the demand's mean.
        output_tokens: Option<f64> = None => Param::number("Answer", "tokens", 1.0, 1e6).log_slider(10.0, 2e4);
    }
}

section! {
    pub struct BatchWindow {
        /// Requests of all the jobs together; the demand scale leaves it alone. Left out: a tenth of a mean day's.
        requests: Option<f64> = None => Param::number("Requests in all jobs", "requests", 0.0, 1e10).log_slider(100.0, 1e8).main();
        /// How long one job takes to send its requests.
        job_minutes: f64 = 30.0 => Param::number("A job lasts", "min", 0.1, 1440.0).log_slider(1.0, 480.0).main();
        /// When the jobs are all due.
        hour: f64 = 0.0 => Param::number("Jobs start at", "o'clock", 0.0, 24.0).main();
        /// The days on which they run.
        days: Days = Days::Every => Param::choice("On", Days::OPTIONS);
        /// Tokens that one request sends. Left out: the demand's mean.
        input_tokens: Option<f64> = None => Param::number("Prompt", "tokens", 1.0, 1e7).log_slider(10.0, 2e5);
        /// Tokens that the model writes for one request. Left out: the demand's mean.
        output_tokens: Option<f64> = None => Param::number("Answer", "tokens", 1.0, 1e6).log_slider(10.0, 2e4);
    }
}

choice! {
    pub enum Days {
        Every = ("every_day", "Every day"),
        Weekdays = ("weekdays", "Weekdays"),
        Mondays = ("mondays", "Mondays"),
    }
}

section! {
    pub struct Surge {
        /// Requests at the top of the surge over normal. Viral surges reach 5 to 20 times.
        multiple: f64 = 5.0 => Param::number("Surge", "× normal", 0.0, 1e3).log_slider(1.0, 50.0).main();
        /// From normal to the top.
        rise_minutes: f64 = 120.0 => Param::number("Rises in", "min", 0.0, 1e5).slider(0.0, 720.0).main();
        /// How long it stays at the top.
        hold_minutes: f64 = 240.0 => Param::number("Holds for", "min", 0.0, 1e6).slider(0.0, 1440.0).main();
        /// From the top back to normal. Left out: as long as the rise.
        fall_minutes: Option<f64> = None => Param::number("Falls in", "min", 0.0, 1e5).slider(0.0, 1440.0);
        /// The length of prompts at the top of the surge over normal.
        prompt_multiple: f64 = 1.0 => Param::number("Prompts in the surge", "× normal", 0.0, 1e3).log_slider(1.0, 10.0);
        /// The day of the period on which it starts to rise, from 1. Left out: the busiest.
        day: Option<u32> = None => Param::whole("Starts on day", "", 1.0, 1e5).slider(1.0, 90.0);
        /// When it starts to rise. Left out: so that it reaches the top at the busiest time.
        hour: Option<f64> = None => Param::number("Starts at", "o'clock", 0.0, 24.0);
    }
}

section! {
    pub struct NewCustomer {
        /// Its usage over the median customer's. 5 to 10 times is usual for a large one.
        times_median: f64 = 10.0 => Param::number("Size", "× the median", 0.0, 1e6).log_slider(1.0, 1e3).main();
        /// Its usage over that of everyone else together, in place of the size above.
        share_of_demand: Option<f64> = None => Param::share("Or, of all demand", 0.0, 1e3).slider(0.0, 2.0).main();
        /// What the plan calls it.
        name: String = "New customer".to_owned() => Param::text("Name");
        /// The day of the period on which it arrives, from 1.
        day: u32 = 1 => Param::whole("Arrives on day", "", 1.0, 1e5).slider(1.0, 90.0);
        /// The hour at which it arrives.
        hour: f64 = 0.0 => Param::number("Arrives at", "o'clock", 0.0, 24.0);
        /// How long it stays. Left out: for good.
        hours: Option<f64> = None => Param::number("Stays for", "hours", 0.0, 1e6).log_slider(0.1, 1e3);
    }
}
