// The quarterly review and the memo.

import assert from "node:assert/strict";
import { test } from "node:test";
import { visitSmall } from "./support/index.js";
import { SMALL_PLAN, file, tenantUsage } from "./support/logs.js";

/** @typedef {import("./support/index.js").App} App */

const FIRST = file("first.csv", tenantUsage({ days: 2 }));
const NEXT = file("next.csv", tenantUsage({ days: 2, firstDay: 91, growth: 1.5 }));

/** Then, now and the change. @param {App} app @param {string} table @param {string} label */
const drift = async (app, table, label) => (await app.table(`Drift in ${table}`)).find(([name]) => name === label)?.slice(1) ?? [];

/** @param {string} sentence */
const monthly = (sentence) => sentence.match(/(\$\S+) (?:a month|in month 1)\.$/)?.[1];

test("a forecast is not applied again to the usage that came of it", async (t) => {
  const app = await visitSmall(t);
  await app.open(FIRST);
  await app.set("demand.scale", 1.5);
  await app.open(NEXT);
  assert.deepEqual([await app.value("demand.scale"), (await drift(app, "demand", "Requests a day"))[2]], ["1", "same"]);
  await app.press("Apply the old forecast again");
  assert.match((await drift(app, "demand", "Requests a day"))[2], /\(\+50%\)/);
});

test("the review comes in one sitting, outlasts a reload, follows a price, and can keep the old fleet", async (t) => {
  const app = await visitSmall(t);
  await app.open(FIRST);
  const then = await app.answer();
  await app.open(file("next.csv", tenantUsage({ days: 2, firstDay: 91, growth: 3 })));
  await app.navigate("reload");
  assert.match((await drift(app, "demand", "Requests a day"))[2], /\(\+200%\)/);
  const now = monthly(await app.answer());
  await app.set("fleet.on_demand_per_gpu_hour", 8);
  assert.notEqual(monthly(await app.answer()), now);
  assert.deepEqual((await drift(app, "the plan", "Cost a month")).slice(0, 2), [monthly(then), monthly(await app.answer())]);

  const kept = (await app.page.getByTestId("review").innerText()).match(/would now cost (\S+) a month/)?.[1];
  await app.press("Keep the old fleet");
  const fleet = (/** @type {string} */ sentence) => sentence.match(/^Reserve \d+ \w+(, burst to \d+)?/)?.[0] ?? "none";
  assert.deepEqual([fleet(await app.answer()), monthly(await app.answer())], [fleet(then), kept]);
});

test("then is the plan as it was saved, and of the document on screen", async (t) => {
  const app = await visitSmall(t);
  await app.open(FIRST);
  await app.set("fleet.reserved_replicas", 9);
  await app.save("A");
  await app.page.keyboard.press("Escape");
  await app.press("Pin baseline");
  await app.open(file("B.toml", SMALL_PLAN), file("b.csv", tenantUsage({ days: 2, growth: 3 })));
  await app.press("Swap");
  await app.open(NEXT);
  assert.match((await drift(app, "demand", "Requests a day"))[2], /\(\+50%\)/);
  assert.equal((await drift(app, "the plan", "Reserved GPUs"))[0], "18");
});

test("the memo has the review, the volume, the term and the levers, and no input that was not used", async (t) => {
  const app = await visitSmall(t);
  await app.open(FIRST);
  await app.set("levers.response_cache", true);
  await app.set("fleet.term_months", 24);
  await app.set("fleet.safety_factor", 1.3);
  await app.open(NEXT);
  await app.press("Report");
  const memo = await app.page.locator(".report").innerText();
  for (const expected of [
    /Review: the plan then and now[^]*first\.csv[^]*next\.csv[^]*would now cost/,
    /Demand\s+\S+ requests and \S+ tokens a day, from next\.csv/,
    /a month for 24 months: \$\S+ in all/,
    /holds only if these are in place\. Response cache: answers 15% of requests/,
  ]) {
    assert.match(memo, expected);
  }
  assert.doesNotMatch(await app.page.locator(".input-list").innerText(), /Safety factor|Assumed prompt|Churn|vllm bench/);
  assert.doesNotMatch(memo, /no other level|vllm bench/);
  assert.equal(memo.match(/3×/g)?.length, 1);
  for (const pages of await app.printedPages()) assert.ok(pages === 2 || pages === 3, `${pages} pages`);
});
