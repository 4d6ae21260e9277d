// The simulator's speed in the page's worker, beside the inference-lab crate run natively, and its memory.

import { execFileSync } from "node:child_process";
import { temporaryFile } from "../tests/browser/support/logs.js";
import { withApp } from "../tests/browser/support/page.js";
import { loadlineJson, projectFile } from "../tests/browser/support/project.js";

/** As in the peer's workload: requests a second for each replica, and their mean lengths. */
const [RATE, INPUT_TOKENS, OUTPUT_TOKENS] = [10, 1_000, 200];
const TIMED_REQUESTS = 10e6;
/** Each time is the least of so many, for the peer too. */
const ROUNDS = 3;

/** @param {number} reserved @param {number} [burst] With burst replicas come bursts and a provider. */
function scenario(reserved, burst = 0) {
  const provider = "[[providers]]\nrequests_per_minute = 30000\ntokens_per_minute = 30000000\n";
  const text = `version = 1
    demand = { assumed.size_variation = 0.5, burst.preset = "${burst ? "chat" : "steady"}" }
    fleet = { reserved_replicas = ${reserved}, max_burst_replicas = ${burst} }
    ${burst ? provider : ""}`;
  return temporaryFile("scenario.toml", text);
}

/** Hourly totals of about so many requests. @param {number} replicas @param {number} requests */
function usage(replicas, requests) {
  const hourly = replicas * RATE * 3_600;
  const row = (/** @type {number} */ hour) =>
    `${new Date(Date.UTC(2026, 0, 5, hour)).toISOString()},${hourly},${hourly * INPUT_TOKENS},${hourly * OUTPUT_TOKENS}\n`;
  // A period of one hour would be no longer than its busiest stretch.
  const rows = Array.from({ length: Math.max(2, Math.round(requests / hourly)) }, (_, hour) => row(hour));
  return temporaryFile("usage.csv", `time,requests,input_tokens,output_tokens\n${rows.join("")}`);
}

/**
 * Simulates the whole period in a new browser, and gives the least time and the workers' peak memory.
 * @param {string[]} files
 * @param {number} rounds
 */
function inChromium(files, rounds) {
  return withApp(async (app) => {
    for (const file of files) await app.open(file);
    await app.view("Queue");
    const simulate = async (/** @type {string} */ period) => {
      // There is no button if the busiest stretch, which runs by itself, was the whole period.
      const button = app.page.getByRole("button", { name: `Simulate the ${period}` });
      if (await button.isVisible()) await button.click();
      await app.idle();
      return ((await app.jobs()).findLast((job) => job.name === "RunTrial")?.ms ?? NaN) / 1e3;
    };
    const times = [await simulate("whole period")];
    while (times.length < rounds) {
      // The page remembers a run, so each round is on another seed.
      await app.set("seed", times.length + 1);
      times.push(await simulate("whole period"));
    }
    return { seconds: Math.min(...times), bytes: Math.max(...(await app.workerMemory())) };
  });
}

/** For each deployment that the peer simulates, its name and its best rate. */
function peerRates() {
  const manifest = projectFile("benches/simulation/peer/Cargo.toml");
  const args = ["run", "--quiet", "--release", "--locked", "--example", "rates", "--manifest-path", manifest];
  const run = () => execFileSync("cargo", args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim().split("\n");
  /** @type {Map<string, number>} */
  const best = new Map();
  for (const [name, rate] of Array.from({ length: ROUNDS }, run).flat().map((line) => line.split("\t"))) {
    best.set(name, Math.max(Number(rate), best.get(name) ?? 0));
  }
  return best;
}

/** @param {string} label @param {number} rate @param {string} note */
function print(label, rate, note) {
  console.log(`  ${label.padEnd(34)} ${Math.round(rate).toLocaleString("en-US").padStart(11)}  ${note}`);
}

/**
 * Requests a second in Chromium. The command line counts the same run's requests.
 * @param {number} reserved
 * @param {number} [burst]
 */
async function measure(reserved, burst = 0) {
  const files = [scenario(reserved, burst), usage(reserved + burst, TIMED_REQUESTS)];
  const { requests, tiers } = loadlineJson("simulate", files[0], "--usage", files[1]);
  const shares = Object.entries(tiers).map(([name, tier]) => `${name} ${((100 * tier.completed) / requests.offered).toFixed(0)}%`);
  return { rate: requests.offered / (await inChromium(files, ROUNDS)).seconds, shares: shares.join(", ") };
}

console.log(`Requests simulated a second, at ${RATE} a second for each replica (target: 400 times the peer on gpt-oss-120b)`);
const [peers, one] = [peerRates(), await measure(1)];
print("1 replica, in Chromium", one.rate, "gpt-oss-120b on 2 h100");
for (const [name, rate] of peers) {
  print("inference-lab 1.0, natively", rate, `${name}: Loadline is ${(one.rate / rate).toFixed(0)} times as fast`);
}
const tiered = await measure(40, 24);
print("64 replicas and a provider", tiered.rate, `${(tiered.rate / one.rate).toFixed(2)} of 1 replica's (target: 0.5); ${tiered.shares}`);
const [few, many] = [await measure(8), await measure(512)];
print("8 replicas", few.rate, "");
print("512 replicas", many.rate, `${(few.rate / many.rate).toFixed(2)} times the cost a request at 8 (target: at most 2)`);

console.log("\nThe worker's peak memory at 8 replicas (target: flat)");
for (const millions of [1, 100]) {
  const { bytes } = await inChromium([scenario(8), usage(8, millions * 1e6)], 1);
  console.log(`  ${`${millions} million requests`.padEnd(34)} ${(bytes / 1e6).toFixed(1).padStart(8)} MB`);
}
