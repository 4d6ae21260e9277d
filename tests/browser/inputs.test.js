// The inputs, and rough handling of them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { VIEWS, loadlineJson, visit } from "./support/index.js";
import { hourlyUsage, requestLog, seeded, temporaryFile } from "./support/logs.js";
import { drag, sweep } from "./support/slider.js";

/** @typedef {import("./support/index.js").App} App */

/** The plan on screen is what the command line makes of the address bar, and it has been simulated. @param {App} app */
async function assertNothingIsStale(app) {
  await app.idle();
  const { answer } = loadlineJson("plan", app.page.url());
  assert.equal((await app.answer()).slice(0, answer.length), answer);
  assert.equal(await app.page.locator(".stale, .updating").count(), 0);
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
  assert.equal(await app.alert(), "", after);
}

test("a slider and its field follow each other, by keyboard too, and reset", async (t) => {
  const app = await visit(t);
  const [before, field] = [await app.answer(), await app.field("fleet.reserved_discount")];
  const slider = app.page.getByRole("slider", { name: "Reserved discount" });
  await app.set("fleet.reserved_discount", 57);
  assert.equal(await slider.inputValue(), "57");
  await slider.press("ArrowRight");
  assert.equal(await field.inputValue(), "58");
  assert.notEqual(await app.answer(), before);
  await app.page.getByRole("button", { name: "Reset Reserved discount" }).click();
  await app.idle();
  assert.equal(await app.answer(), before);

  await app.page.getByRole("slider", { name: "Demand scale" }).press("End");
  assert.equal(await (await app.field("demand.scale")).inputValue(), "10000");
});

test("an empty, half-typed or impossible field is explained and changes nothing", async (t) => {
  const app = await visit(t);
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

test("a field keeps what is being typed, and emptying an optional one leaves it out", async (t) => {
  const app = await visit(t);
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
  await app.page.getByRole("button", { name: "Add to API providers" }).click();
  await app.set("providers.1.name", "Second");
  await app.page.locator("aside .item", { has: await app.field("providers.0.name") }).getByRole("button", { name: /^Remove/ }).click();
  assert.equal(await (await app.field("providers.0.name")).inputValue(), "Second");
  assert.equal(await app.page.locator('[data-param^="providers.1."]').count(), 0);
  await assertNothingIsStale(app);
});

test("every slider goes to both ends", async (t) => {
  const app = await visit(t);
  const keys = await sliderKeys(app);
  assert.ok(keys.length > 40);
  for (const [index, key] of keys.entries()) {
    await app.page.getByRole("tab", { name: VIEWS[index % VIEWS.length], exact: true }).dispatchEvent("click");
    for (const end of [0, 1]) {
      await drag(app.page, key, [end]);
      await assertSane(app, `${key} at ${end}`);
    }
    await app.page.locator(".field", { has: app.page.locator(`[data-param="${key}"]`) }).locator(".reset").first().dispatchEvent("click");
  }
  await assertNothingIsStale(app);
});

for (const seed of [20_260_101, 77_777_777, 1_234_567_890]) {
  test(`random settings give no panic, NaN, hang or stale result (seed ${seed})`, async (t) => {
    const [app, random] = [await visit(t), seeded(seed)];
    const pick = (/** @type {string[]} */ all) => all[Math.floor(random() * all.length)];
    for (let move = 1; move <= 48; move++) {
      const key = pick(await sliderKeys(app));
      await drag(app.page, key, [random(), random()]);
      await app.page.getByRole("tab", { name: pick(VIEWS), exact: true }).dispatchEvent("click");
      if (move % 6 === 0) {
        const switches = app.page.locator('aside [role=switch]:is([data-param^="levers"], [data-param^="overlays"])');
        await switches.nth(Math.floor(random() * (await switches.count()))).evaluate((/** @type {HTMLElement} */ it) => it.click());
      }
      await assertSane(app, `move ${move}, of ${key}`);
      if (move % 16 === 0) await assertNothingIsStale(app);
    }
  });
}

test("a minute's dragging during a simulation ends on a fresh result", async (t) => {
  const app = await visit(t);
  // At 60 moves a second, with pauses in which simulations start.
  for (let round = 0; round < 12; round++) {
    await drag(app.page, "demand.scale", sweep(300, 0.3, 0.36 + round / 100));
    await app.page.waitForTimeout(300);
  }
  await assertNothingIsStale(app);
  assert.ok(app.page.workers().length <= 2);
});

test("a killed worker is replaced, and its usage read again", async (t) => {
  const app = await visit(t);
  await app.open(temporaryFile("log.csv", requestLog(20_000)));
  await app.set("demand.scale", 3);
  const before = await app.answer();
  await app.set("demand.scale", 1);
  await Promise.all(app.page.workers().map((worker) => worker.evaluate(() => void setTimeout(close))));
  await app.jobs();
  await app.set("demand.scale", 3);
  assert.deepEqual([await app.answer(), await app.alert()], [before, ""]);
  assert.ok((await app.jobs()).some(({ name }) => name === "restore"));
});

test("a second file during an import takes its place", async (t) => {
  const app = await visit(t);
  await app.page.getByTestId("open").setInputFiles(temporaryFile("first.csv", requestLog(2_000_000)));
  await app.page.getByRole("progressbar", { name: /Reading/ }).waitFor();
  await app.open(temporaryFile("second.csv", hourlyUsage(3)));
  assert.match(await app.page.getByTestId("import-report").innerText(), /\b72 rows/);
  await assertNothingIsStale(app);
});

test("an import that is cancelled as its result arrives changes nothing", async (t) => {
  const app = await visit(t, {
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
  await app.open(temporaryFile("log.csv", requestLog(20_000)));
  await app.set("demand.scale", 3);
  const before = await app.answer();
  await app.set("demand.scale", 1);
  await app.open(temporaryFile("last.csv", requestLog(300_000).replace(/,(\d+)\n/g, ",1$1\n")));
  await app.set("demand.scale", 3);
  assert.deepEqual([await app.answer(), await app.alert()], [before, ""]);
});
