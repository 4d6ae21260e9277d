// The inputs, and rough handling of them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TOPICS, loadlineJson, projectFile, visit, visitSmall } from "./support/index.js";
import { SMALL_PLAN, file, hourlyUsage, requestLog, seeded, temporaryFile } from "./support/logs.js";
import { drag, sweep } from "./support/slider.js";
import { hold, holdWorkers } from "./support/workers.js";

/** @typedef {import("./support/index.js").App} App */

/** The plan on screen is what the command line makes of the address bar, and it is confirmed. @param {App} app */
async function assertNothingIsStale(app) {
  await app.idle();
  const { answer } = loadlineJson("plan", app.page.url());
  assert.equal((await app.answer()).slice(-answer.length), answer);
  assert.ok(await app.verdict());
  assert.equal(await app.page.locator(".stale, .updating, .outdated").count(), 0);
  assert.equal(await app.alert(), "");
}

/** @param {App} app */
const sliderKeys = (app) =>
  app.page.locator("aside [type=range]").evaluateAll((sliders) => sliders.map((slider) => slider.dataset.param ?? ""));

/**
 * @param {App} app
 * @param {string} after
 */
async function assertSane(app, after) {
  const text = await app.page.locator(".answer, main, .crash").allInnerTexts();
  assert.doesNotMatch(text.join("\n"), /\bNaN|\binf\b|fault of its own/, after);
  assert.equal(await app.page.locator(".messages [role=alert]").count(), 0, after);
}

test("a slider and its field follow each other, by keyboard too, and reset", async (t) => {
  const app = await visitSmall(t);
  const [before, field] = [await app.answer(), await app.field("fleet.reserved_discount")];
  const slider = app.page.getByRole("slider", { name: "Reserved discount" });
  await app.set("fleet.reserved_discount", 57);
  assert.equal(await slider.inputValue(), "57");
  await slider.press("ArrowRight");
  assert.equal(await field.inputValue(), "58");
  await app.idle();
  assert.notEqual(await app.answer(), before);
  await app.page.getByRole("button", { name: "Reset Reserved discount" }).click();
  await app.idle();
  assert.equal(await app.answer(), before);

  await app.page.getByRole("slider", { name: "Demand scale" }).press("End");
  assert.equal(await app.value("demand.scale"), "10000");
});

test("an empty, half-typed or impossible field is explained and changes nothing", async (t) => {
  const app = await visitSmall(t);
  const [before, field] = [await app.answer(), await app.field("fleet.reserved_discount")];
  for (const typed of ["", "-", "1e", "350", "-4"]) {
    await field.fill("");
    await field.pressSequentially(typed);
    await field.blur();
    await app.idle();
    assert.match(await app.alert(), /nothing changed\. Give a number from 0 to 100 %/, typed);
    assert.deepEqual([await field.inputValue(), await app.answer()], ["35", before], typed);
  }
  await app.set("demand.window", "1 fortnight");
  assert.match(await app.alert(), /not a length of time/);
  assert.equal(await app.answer(), before);
});

test("number fields read what people type, and refuse what could be two things", async (t) => {
  const app = await visitSmall(t);
  for (const [key, typed, read] of [
    ["fleet.on_demand_per_gpu_hour", "2,50", "2.5"],
    ["fleet.reserved_discount", "30%", "30"],
    ["target.ttft_ms", "3k", "3000"],
    ["target.ttft_ms", "1 200", "1200"],
    ["business.arr", "5M", "5000000"],
    ["fleet.staff_cost_per_month", "$1,200", "1200"],
  ]) {
    await app.set(key, typed);
    assert.deepEqual([await app.value(key), await app.alert()], [read, ""], typed);
  }
  const before = await app.answer();
  for (const [key, typed, kept, problem] of /** @type {const} */ ([
    ["fleet.on_demand_per_gpu_hour", "2,500", "2.5", /could be 2500 or 2\.5/],
    ["fleet.reserved_replicas", "10-12", "", /"10-12" is not one number/],
    ["alerts.watch_level", "90", "50", /must rise from Watch to Order/],
  ])) {
    const field = await app.field(key);
    await field.fill("");
    await field.pressSequentially(typed);
    await field.press("Enter");
    await app.idle();
    assert.match(await app.alert(), problem);
    assert.deepEqual([await field.inputValue(), await app.answer()], [kept, before], typed);
  }
});

test("the side panel holds a handful of inputs, and finds the rest by name", async (t) => {
  const app = await visit(t);
  assert.ok((await sliderKeys(app)).length <= 10);
  await app.page.getByRole("searchbox", { name: "Find an input" }).fill("provisioning delay");
  assert.equal((await sliderKeys(app))[0], "fleet.provisioning_minutes");
});

test("an input that another overrules says so", async (t) => {
  const app = await visitSmall(t);
  await app.set("fleet.reserved_replicas", 3);
  assert.ok(await (await app.field("fleet.reserved_percentile")).isDisabled());
  assert.ok(await app.page.getByText("Not used while Reserved replicas is set.").isVisible());
});

test("errors and progress are in view however far the page is scrolled", async (t) => {
  const app = await visitSmall(t, { context: { viewport: { width: 390, height: 700 } } });
  await app.view("Queue");
  await app.page.locator(".view .card").last().scrollIntoViewIfNeeded();
  await app.open(file("empty.csv", ""));
  const { y = -1, height = 0 } = (await app.page.getByRole("alert").boundingBox()) ?? {};
  assert.ok(y >= 0 && y + height <= 700, `at ${y}`);
});

test("a field keeps what is being typed, and emptying an optional one leaves it out", async (t) => {
  const app = await visitSmall(t);
  const [before, scale] = [await app.answer(), await app.field("demand.scale")];
  await app.set("fleet.reserved_replicas", 3);
  assert.match(await app.answer(), /^Reserve 6 /);
  await app.set("fleet.reserved_replicas", "");
  assert.equal(await app.answer(), before);
  await scale.fill("");
  await scale.pressSequentially("0.050", { delay: 30 });
  assert.equal(await scale.inputValue(), "0.050");
  await scale.press("Enter");
  await assertNothingIsStale(app);
});

test("providers can be added and removed", async (t) => {
  const app = await visit(t);
  await app.view("API limits");
  await app.page.getByRole("button", { name: "Add to API providers" }).click();
  await app.set("providers.1.name", "Second");
  await app.page.locator("aside .item", { has: await app.field("providers.0.name") }).getByRole("button", { name: /^Remove/ }).click();
  assert.equal(await app.value("providers.0.name"), "Second");
  assert.equal(await app.page.locator('[data-param^="providers.1."]').count(), 0);
  await assertNothingIsStale(app);
});

/** Finds a slider, drags it to each end, and resets it. @param {import("./support/index.js").App} app @param {string} key */
async function tryBothEnds(app, key) {
  await app.page.getByRole("searchbox").fill(key);
  for (const end of [0, 1]) {
    await drag(app.page, key, [end]);
    await app.quickFigure();
    await assertSane(app, `${key} at ${end}`);
  }
  await app.page.locator("aside .reset").first().dispatchEvent("click");
}

test("every slider goes to both ends", async (t) => {
  const app = await visit(t);
  await app.unfoldInputs();
  const keys = new Set(await sliderKeys(app));
  assert.ok(keys.size > 60);
  await app.open(file("small.toml", `${SMALL_PLAN}[[providers]]\nname = "API"`));
  for (const [index, key] of [...keys].filter((key) => !key.startsWith("demand.estimate")).entries()) {
    await app.turnTo(TOPICS[index % TOPICS.length]);
    await tryBothEnds(app, key);
  }
  await app.turnTo("Usage");
  await assertNothingIsStale(app);
});

for (const seed of [20_260_101, 77_777_777]) {
  test(`random settings give no panic, NaN, hang or stale result (seed ${seed})`, async (t) => {
    const [app, random] = [await visit(t), seeded(seed)];
    const pick = (/** @type {string[]} */ all) => all[Math.floor(random() * all.length)];
    await app.unfoldInputs();
    const keys = await sliderKeys(app);
    const switches = await app.page.locator("aside [role=switch]").evaluateAll((all) => all.map((it) => it.dataset.param ?? ""));
    for (let move = 1; move <= 24; move++) {
      await app.turnTo(pick(TOPICS));
      const key = pick(move % 6 ? keys : switches.filter((key) => /^(levers|overlays)\./.test(key)));
      const field = await app.field(key);
      await (move % 6 ? drag(app.page, key, [random(), random()]) : field.dispatchEvent("click"));
      await app.quickFigure();
      await assertSane(app, `move ${move}, of ${key}`);
    }
    await app.turnTo("Usage");
    await assertNothingIsStale(app);
  });
}

test("dragging on and off while the plan settles ends on a fresh result", async (t) => {
  const app = await visit(t);
  // At 60 moves a second, with pauses in which searches start.
  for (let round = 0; round < 6; round++) {
    await drag(app.page, "demand.scale", sweep(90, 0.3, 0.36 + round / 100));
    await app.page.waitForTimeout(500);
  }
  await assertNothingIsStale(app);
  assert.ok(app.page.workers().length <= 3);
});

test("a killed worker is replaced, and its usage read again", async (t) => {
  const [app, unharmed] = [await visitSmall(t), await visitSmall(t)];
  for (const each of [app, unharmed]) await each.open(temporaryFile("log.csv", requestLog(20_000)));
  await Promise.all(app.page.workers().map((worker) => worker.evaluate(() => void setTimeout(close))));
  await app.jobs();
  for (const each of [app, unharmed]) await each.set("demand.scale", 3);
  assert.deepEqual([await app.answer(), await app.alert()], [await unharmed.answer(), ""]);
  assert.ok((await app.jobs()).some(({ name }) => name === "restore"));
});

test("a second file during an import takes its place", async (t) => {
  const app = await visitSmall(t);
  await app.page.getByTestId("open").setInputFiles(temporaryFile("first.csv", requestLog(2_000_000)));
  await app.page.getByRole("progressbar", { name: /Reading/ }).waitFor();
  await app.open(temporaryFile("second.csv", hourlyUsage(3)));
  assert.match(await app.page.getByTestId("import-report").innerText(), /\b72 rows/);
  await assertNothingIsStale(app);
});

test("an import that is cancelled as its result arrives changes nothing", async (t) => {
  const app = await visitSmall(t, {
    // Clicks Cancel just before the page hears that a job which showed progress has finished.
    before: ({ page }) =>
      page.addInitScript(() => {
        window.Worker = class extends Worker {
          /** @param {ConstructorParameters<typeof Worker>} args */
          constructor(...args) {
            super(...args);
            this.addEventListener("message", ({ data }) => {
              const bar = document.querySelector('progress[aria-label*="last.csv"]');
              if (data[1] instanceof Uint8Array) bar?.parentElement?.querySelector("button")?.click();
            });
          }
        };
      }),
  });
  const unharmed = await visitSmall(t);
  for (const each of [app, unharmed]) await each.open(temporaryFile("log.csv", requestLog(20_000)));
  await app.open(temporaryFile("last.csv", requestLog(300_000).replace(/,(\d+)\n/g, ",1$1\n")));
  for (const each of [app, unharmed]) await each.set("demand.scale", 3);
  assert.deepEqual([await app.answer(), await app.alert()], [await unharmed.answer(), ""]);
});

test("files that are dropped during a search end on their own plan", async (t) => {
  const app = await visitSmall(t, { before: holdWorkers });
  const release = await hold(app, "Settle");
  const scale = await app.field("demand.scale");
  await scale.fill("0.2").then(() => scale.blur());
  await app.page.getByTestId("standing").getByText("Provisional").waitFor();
  await app.page.getByTestId("open").setInputFiles([temporaryFile("usage.csv", hourlyUsage(2)), projectFile("tests/fixtures/page/sweep.csv")]);
  await app.page.getByTestId("import-report").waitFor();
  await release();
  await assertNothingIsStale(app);
  assert.match(await app.page.getByTestId("import-report").innerText(), /\b48 rows/);
});

test("the sliders of contracts, offers, plans and units go to both ends", async (t) => {
  const app = await visitSmall(t);
  const lists = `
    held = [{ gpus = 2, per_gpu_hour = 2, months_left = 3 }]
    offers = [{ per_gpu_hour = 2 }]
    runway.steps = [{ month = 3, adds = 0.2 }]
    business = { customers = 100, plans = [{ name = "Pro", price_per_month = 20 }] }
    providers = [{ output_per_million = 5, provisioned = { per_unit_month = 200 } }]
  `;
  await app.open(file("lists.toml", lists + SMALL_PLAN));
  await app.unfoldInputs();
  const keys = new Set((await sliderKeys(app)).filter((key) => /^(held|offers|runway\.steps|business\.plans)\.|\.provisioned\./.test(key)));
  assert.ok(keys.size > 20, [...keys].join());
  for (const key of keys) await tryBothEnds(app, key);
  await assertNothingIsStale(app);
});

test("a worker that is killed in the middle of a search is replaced", async (t) => {
  const app = await visitSmall(t, { before: ({ page }) => page.clock.install() });
  await app.page.getByTestId("open").setInputFiles(temporaryFile("usage.csv", hourlyUsage(3)));
  await app.page.getByTestId("standing").getByText("Provisional").waitFor();
  await Promise.all(app.page.workers().map((worker) => worker.evaluate(() => void setTimeout(close))));
  // A busy worker may be silent for 30 s before it is given up.
  await app.page.clock.runFor(31_000);
  await assertNothingIsStale(app);
});
