// The page's own speed and size, on the sample: what is downloaded, the time from a slider's move to its repaint, to
// the quick figure and to the confirmed answer, and the longest task on the page's thread during background work.

import { requestLog, temporaryFile } from "../tests/browser/support/logs.js";
import { App, VIEWS, launch } from "../tests/browser/support/page.js";
import { SITE, projectFile } from "../tests/browser/support/project.js";
import { gzippedKB, serve } from "../tests/browser/support/server.js";
import { drag, sweep } from "../tests/browser/support/slider.js";

const FIRST_KB = 800;
const FRAME_MS = 1000 / 60;
const QUICK_MS = 100;
const CONFIRMED_MS = 3_000;
const MOVES = 201;
/** Each slider's stretch, which lies around the sample's own value. @type {[string, number, number][]} */
const SLIDERS = [
  ["demand.scale", 0.3, 0.38],
  ["deployment.speed", 0.44, 0.56],
  ["fleet.on_demand_per_gpu_hour", 0.18, 0.36],
];

/** @type {{name: string, atMs: number}[]} */
const served = [];
const site = await serve(SITE, { replace: (name) => void served.push({ name, atMs: Date.now() }) });
const browser = await launch();
try {
  const app = await App.create(browser, site.url);
  await opening(app);
  await settling(app);
  await repaints(app);
  await backgroundWork(app);
} finally {
  site.close();
  await browser.close();
}

/** Opens the sample, and says what the server was asked for before and after its first answer. @param {App} app */
async function opening(app) {
  await app.page.addInitScript(() => {
    const shown = { answered: "[data-testid=answer]", usable: "[data-testid=open]", confirmed: "[data-verdict]" };
    /** @type {Record<string, number>} */
    const paintedMs = { start: performance.timeOrigin };
    Object.assign(window, { paintedMs });
    const look = () => {
      for (const [stage, selector] of Object.entries(shown)) if (document.querySelector(selector)) paintedMs[stage] ??= Date.now();
      if (!paintedMs.confirmed) requestAnimationFrame(look);
    };
    look();
  });
  await app.goto();
  const { start, answered, usable, confirmed } = await app.page.evaluate(() => Reflect.get(window, "paintedMs"));
  const kB = (/** @type {number} */ untilMs) =>
    gzippedKB(SITE, served.filter(({ name, atMs }) => name !== "scenario.toml" && atMs <= untilMs).map(({ name }) => name));
  const after = (/** @type {number} */ atMs) => `after ${((atMs - start) / 1e3).toFixed(1)} s`;
  console.log(`Until the first answer is painted (target: ${FIRST_KB} kB): ${kB(answered)} kB gzipped, ${after(answered)}`);
  console.log(`Until the answer is confirmed: ${kB(confirmed)} kB gzipped, ${after(confirmed)}. The inputs work ${after(usable)}`);
}

/** @param {number[]} times @param {number} targetMs */
function summary(times, targetMs) {
  const sorted = times.toSorted((a, b) => a - b);
  const [p50, p95] = [0.5, 0.95].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  return `p50 ${p50.toFixed(1).padStart(6)} ms, p95 ${p95.toFixed(1).padStart(6)} ms (${(p95 / targetMs).toFixed(2)} of the target)`;
}

/**
 * Moves a slider and lets it go. Gives the milliseconds until the quick figure is painted, and the confirmed one.
 * @param {App} app
 * @param {string} key
 * @param {number} position
 */
function move(app, key, position) {
  return app.page.locator(`aside [data-param="${key}"][type=range]`).evaluate(async (/** @type {HTMLInputElement} */ input, part) => {
    const start = performance.now();
    const until = async (/** @type {() => unknown} */ holds) => {
      do await new Promise(requestAnimationFrame);
      while (!holds());
      return performance.now() - start;
    };
    input.valueAsNumber = Number(input.min) + part * (Number(input.max) - Number(input.min));
    for (const event of ["input", "change"]) input.dispatchEvent(new Event(event, { bubbles: true }));
    const quick = await until(() => !document.querySelector("[data-testid=standing]")?.textContent?.includes("Updating"));
    return { quick, confirmed: await until(() => document.querySelector("[data-verdict]")) };
  }, position);
}

/** @param {App} app */
async function settling(app) {
  const times = [];
  const longTasks = await app.longTasks();
  for (const [key, from, to] of SLIDERS) {
    const before = await app.value(key);
    for (let step = 0; step < 8; step++) {
      await app.jobs();
      const time = await move(app, key, from + ((to - from) * step) / 7);
      await app.idle();
      // An answer that was remembered says nothing of the time that one takes.
      if ((await app.jobs()).some(({ name }) => name === "Settle")) times.push(time);
    }
    await app.set(key, before);
  }
  console.log(`\nFrom a slider's move on the Plan view, over ${times.length} moves`);
  console.log(`  The quick figure, within ${QUICK_MS} ms:       ${summary(times.map(({ quick }) => quick), QUICK_MS)}`);
  console.log(`  The confirmed answer, within ${CONFIRMED_MS} ms:  ${summary(times.map(({ confirmed }) => confirmed), CONFIRMED_MS)}`);
  console.log(`  Tasks over 50 ms on the page's thread: ${await longTasks()}`);
}

/** @param {App} app */
async function repaints(app) {
  console.log(`\nA dragged slider's own repaint at 1440x900, within ${FRAME_MS.toFixed(1)} ms`);
  const [key, from, to] = SLIDERS[0];
  for (const view of VIEWS) {
    await app.view(view);
    await app.field(key);
    console.log(`  ${view.padEnd(9)} ${summary(await drag(app.page, key, sweep(MOVES, from, to)), FRAME_MS)}`);
    await app.set(key, 1);
  }
}

/** @param {App} app */
async function backgroundWork(app) {
  console.log("\nTasks over 50 ms on the page's thread (target: none)");
  await app.view("Queue");
  const longTasks = await app.longTasks();
  const log = temporaryFile("requests.csv", requestLog(2_000_000));
  const work = {
    "Simulation": () => app.set("demand.scale", 1.5),
    "Fit": () => app.open(projectFile("tests/fixtures/page/sweep.csv")),
    "Import of 2M rows": () => app.open(log),
  };
  for (const [name, action] of Object.entries(work)) {
    await action();
    console.log(`  ${name.padEnd(18)} ${await longTasks()}`);
  }
}
