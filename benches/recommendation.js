// How long the page takes to recommend a plan, and how that plan fares on real usage: over the whole
// period with another seed, beside the rules of thumb that are estimated to cost less.

import { withApp } from "../tests/browser/support/page.js";
import { corpus, loadlineJson, needsCorpus } from "../tests/browser/support/project.js";

const OTHER_SEED = 2;
const CASES = [
  { file: "burstgpt-all-hourly-61d.csv", scale: 100 },
  { file: "servegen-m-large-10min-14d.csv", scale: 1 },
];

/**
 * @typedef {object} Fleet
 * @property {number} committed_replicas
 * @property {number} max_burst_replicas
 * @property {number} reserved_gpus
 * @property {number} max_gpus
 * @property {{per_month: number}} cost
 */

await withApp(async (app) => {
  await app.view("Cost and ROI");
  const start = performance.now();
  await app.page.getByRole("button", { name: "Find the cheapest plan" }).click();
  await app.page.getByText("that it simulated").waitFor();
  const cores = await app.page.evaluate(() => navigator.hardwareConcurrency);
  console.log(`On the sample, in Chromium on ${cores} cores: ${((performance.now() - start) / 1e3).toFixed(1)} s (target: about 10)`);
  console.log(`  ${await app.page.getByTestId("recommendation").innerText()}`);
});

if (needsCorpus.skip) console.log(`skipped real usage: ${needsCorpus.skip}`);
else for (const { file, scale } of CASES) compare(file, scale);

/**
 * @param {string} file
 * @param {number} scale
 */
function compare(file, scale) {
  const inputs = ["--usage", corpus(`usage/real/${file}`), "--set", `demand.scale=${scale}`];
  const { cheapest, rules_of_thumb: rules } = loadlineJson("plan", ...inputs, "--confirm");
  console.log(`\n${file} x ${scale}, on the sample's hardware and prices. The whole period with seed ${OTHER_SEED}:`);
  if (cheapest.reserved_replicas === null) throw new Error(cheapest.verdict);
  console.log(row("", "reserved", "with burst", "estimated", "simulated", "missed", "target"));

  /**
   * @param {string} name
   * @param {Fleet} fleet
   */
  function simulate(name, fleet) {
    const keys = [`fleet.reserved_replicas=${fleet.committed_replicas}`, `fleet.max_burst_replicas=${fleet.max_burst_replicas}`];
    const run = loadlineJson("simulate", ...inputs, ...[...keys, `seed=${OTHER_SEED}`].flatMap((key) => ["--set", key]));
    const costs = [fleet.cost.per_month, run.cost_per_month.total].map((cost) => `$${(cost / 1e3).toFixed(1)}k`);
    const verdict = [`${(100 * run.missed_share).toFixed(2)}%`, run.meets_target ? "met" : "missed"];
    console.log(row(name, `${fleet.reserved_gpus}`, `${fleet.max_gpus}`, ...costs, ...verdict));
    return /** @type {boolean} */ (run.meets_target);
  }

  const holds = simulate("Recommended", cheapest);
  /** @type {(Fleet & {name: string})[]} */
  let cheaper = rules.filter((/** @type {Fleet} */ rule) => rule.cost.per_month < cheapest.cost.per_month);
  cheaper.sort((a, b) => b.cost.per_month - a.cost.per_month);
  // A fleet that misses the target speaks for those with no more reserved and no more in all.
  while (cheaper.length > 0 && !simulate(cheaper[0].name, cheaper[0])) {
    const [missed] = cheaper;
    cheaper = cheaper.filter((rule) => rule.reserved_gpus > missed.reserved_gpus || rule.max_gpus > missed.max_gpus);
  }
  const isCheapest = cheaper.length === 0;
  console.log(`  The recommendation ${holds ? "holds" : "FAILS"}, and ${isCheapest ? "no" : "A"} rule that meets the target is cheaper.`);
  if (!holds || !isCheapest) process.exitCode = 1;
}

/**
 * @param {string} name
 * @param {string[]} cells
 */
function row(name, ...cells) {
  return `  ${name.padEnd(48)}${cells.map((cell) => cell.padStart(11)).join("")}`;
}
