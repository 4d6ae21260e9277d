// The Queue view, API limits and headroom, each against the command line or a sum on paper.

import assert from "node:assert/strict";
import { test } from "node:test";

import { loadlineJson, projectFile, visit, visitSmall } from "./support/index.js";
import { file, hourlyUsage, temporaryFile } from "./support/logs.js";

const SMALL = ["--set", "demand.scale=0.05", "--set", "demand.estimate.days=7", "--set", "deployment.max_batch=4"];

const open = (t, ...args) => visit(t, { link: loadlineJson("link", ...args).link });

test("a whole-period run shows progress and can be called off", async (t) => {
  const app = await visit(t);
  await app.view("Queue");
  const before = [await app.answer(), await app.stat("Fast enough")];
  await app.button("Simulate the whole period").click();
  await app.page.waitForFunction(() => document.querySelector("[role=tabpanel] progress")?.value > 0);
  await app.press("Simulate the busiest stretch");
  assert.deepEqual([await app.answer(), await app.stat("Fast enough")], before);
});

test("over a long period, a caption does not call a mean a peak", async (t) => {
  const app = await visitSmall(t);
  await app.open(file("hours.csv", hourlyUsage(60)));
  await app.set("demand.scale", 0.01);
  await app.view("Queue");
  await app.press("Simulate the whole period");
  const caption = await app.page.getByRole("figure", { name: "Demand, by where" }).locator(".caption").innerText();
  assert.match(caption, /Each point is the mean of .*, so shorter peaks are higher/);
});

test("zero demand, zero prices and a target out of reach each give a sentence", async (t) => {
  for (const [keys, sentence] of [
    [["demand.scale=0"], /no demand/],
    [["fleet.on_demand_per_gpu_hour=0"], /priced at \$0/],
    [["target.tpot_ms=1"], /No number of replicas meets the target/],
  ]) {
    const app = await open(t, ...SMALL, ...keys.flatMap((key) => ["--set", key]));
    for (const topic of ["What to sign", "Why this many", "Headroom and churn", "A wrong forecast"]) {
      await app.view(topic);
      const text = await app.page.locator("main").textContent();
      assert.match(text, sentence);
      assert.doesNotMatch(text, /NaN|\binf\b|Infinity/);
    }
  }
});

test("every episode can be listed with its time at its level, and the exported rules are the command line's", async (t) => {
  // One replica of 100 tokens a second serves 3,600 such requests an hour. Each day has six hours at 60% and one at 90%.
  const hours = Array.from({ length: 240 }, (_, hour) => [hour * 3_600, hour % 24 === 12 ? 3_240 : hour % 24 >= 6 && hour % 24 < 12 ? 2_160 : 360]);
  const usage = temporaryFile("hours.csv", `bucket_start_s,requests,input_tokens,output_tokens\n${hours.map(([time, n]) => `${time},${n},0,${100 * n}\n`).join("")}`);
  const plan = temporaryFile("plan.toml", "[fleet]\nreserved_replicas = 1\nmax_burst_replicas = 0\n[deployment.flat]\noutput_tokens_per_s = 100\n");
  const app = await visitSmall(t);
  await app.open(plan, usage);
  await app.view("Headroom");
  await app.press("Show all 10");
  const [, ...rows] = await app.table("Past episodes");
  assert.deepEqual(rows.map((row) => row.slice(1, 5)), Array(10).fill(["7 h", "90%", "Urgent", "1 h"]));
  await app.page.getByRole("group", { name: "Past episodes" }).getByRole("button").first().click();
  assert.ok(await app.button("Show all").isVisible());
});

test("the Queue view names the bottleneck, jumps to the worst stretch and tries other seeds", async (t) => {
  const app = await open(t, projectFile("examples/surge-outruns-provisioning.toml"));
  await app.view("Queue");
  assert.match(await app.page.getByTestId("bottleneck").innerText(), /provisioning/i);
  await app.press("Jump to the worst stretch");
  assert.ok((await app.button("Show all").count()) >= 6, "every chart zooms with it");
  await app.press("Try 5 seeds");
  assert.match(await app.page.getByTestId("seed-range").innerText(), /5 seeds/);
});

test("the Limits view says that tokens bind first, and a higher limit clears it", async (t) => {
  const app = await open(t, projectFile("examples/token-limited.toml"));
  await app.view("API limits");
  assert.match(await app.stat("Binds first"), /^Tokens a minute/);
  assert.equal(await app.stat(/^Speed target/), "Missed");
  await app.set("providers.0.tokens_per_minute", 1e8);
  assert.equal(await app.stat(/^Speed target/), "Met");
});

test("the traffic that limits are held against never changes by itself", async (t) => {
  const app = await open(t, ...SMALL, "--set", "fleet.reserved_replicas=40", "--set", "fleet.max_burst_replicas=0");
  await app.view("API limits");
  assert.equal(await app.page.getByRole("combobox", { name: "Traffic" }).inputValue(), "0");
  assert.equal(await app.stat("Binds first"), "Nothing");
  // Its limits are no vendor's, so no tier is suggested.
  assert.equal(await app.stat("Smallest tier that passes"), "–");
});

test("a small API user is led from GPUs to the tier that they need, and the one day that it is outgrown", async (t) => {
  const app = await visitSmall(t, { before: ({ page }) => page.clock.setSystemTime("2026-06-01") });
  // A million tokens a day each way cost $912.50 a month at $5 and $25.
  const days = Array.from({ length: 31 }, (_, day) => `2026-03-${String(day + 1).padStart(2, "0")},1000000,1000000\n`);
  await app.open(temporaryFile("days.csv", `date,input_tokens,output_tokens\n${days.join("")}`));
  assert.match(await app.page.getByTestId("decision").innerText(), /Add an API before you sign/);
  await app.page.getByRole("combobox", { name: "Add an API" }).selectOption("claude-opus-5");
  await app.idle();
  assert.match(await app.answer(), /^Run no GPUs, send 100% to the API: \$91[23] a month/);
  await app.set("fleet.reserved_replicas", 0);
  await app.set("fleet.max_burst_replicas", 0);
  await app.view("API limits");
  // 75% in 9 hours is twice the mean of 24.
  assert.match(await app.page.getByRole("tabpanel").innerText(), /in the 9 hours from 09:00 makes the busiest hour 2× the day's mean/);
  await app.page.getByRole("combobox", { name: "Present tier" }).selectOption("Anthropic Start");
  await app.set("runway.growth_per_month", 100);
  assert.equal(await app.stat("Smallest tier that passes"), "Anthropic Build");
  const dates = (await app.table("Tiers")).slice(1).map((row) => row.at(-1));
  // About $900 doubles up to the cap of $1,000 within days, and up to $200,000 in under eight months.
  assert.match(dates.join("; "), /^now; 2026-04-0\d, which has passed; 2026-11-2\d$/);
  await app.page.getByRole("combobox", { name: "Present tier" }).selectOption("Anthropic Build");
  await app.idle();
  assert.equal(`${await app.stat("Capacity runs out")}, which has passed`, dates[1]);
});

test("a plan that misses the target is one click from one that meets it", async (t) => {
  const app = await open(t, ...SMALL, "--set", "fleet.reserved_replicas=1", "--set", "fleet.max_burst_replicas=0", "--set", "providers=[]");
  assert.equal(await app.verdict(), "misses");
  assert.match(await app.page.getByTestId("decision").innerText(), /Do not sign this fleet/);
  await app.press("Back to the recommendation");
  assert.equal(await app.verdict(), "meets");
});

test("a plan that misses only at the peak meets the target, in the Queue view too", async (t) => {
  // One hour in 60 days brings five times the load, and 0.35% of all requests.
  const hours = Array.from({ length: 1_440 }, (_, hour) => `${hour * 3_600},${hour === 700 ? 25_000 : 5_000}\n`);
  const usage = temporaryFile("hours.csv", `bucket_start_s,requests\n${hours.join("")}`);
  const fleet = "[fleet]\nreserved_replicas = 1\nmax_burst_replicas = 0\n[deployment]\nmax_batch = 8\n[demand.burst]\npreset = 'steady'";
  const app = await open(t, temporaryFile("plan.toml", fleet), "--usage", usage);
  assert.equal(await app.stat(/^Speed target/), "Met");
  await app.view("Queue");
  assert.match(await app.page.getByTestId("verdict").innerText(), /^Meets the target/);
  assert.ok(parseFloat(await app.stat("Fast enough")) < 99);
});
