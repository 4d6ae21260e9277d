// Provisioned throughput: from an offer to a memo, with the command line's numbers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadlineJson, visit } from "./support/index.js";
import { temporaryFile } from "./support/logs.js";

/** @typedef {import("./support/index.js").App} App */

/** Azure's own example: 360,000 weighted tokens a minute. GPUs are left open, at a price that rules them out. */
const ON_TOKENS = `
name = "Steady"
demand.quick = { requests = 60000, per = "hour", input_tokens = 200, output_tokens = 20 }
demand.burst.preset = "steady"
fleet.on_demand_per_gpu_hour = 500

[[providers]]
name = "Our model"
input_per_million = 1.75
output_per_million = 14
`;

/** @param {App} app @param {string} label @param {string} option */
async function choose(app, label, option) {
  await app.page.getByTestId("offer").getByLabel(label).selectOption({ label: option });
  await app.idle();
}

test("a company on an API alone gets from an offer to a memo that it can sign", async (t) => {
  const app = await visit(t, { isPassing: true });
  await app.open(temporaryFile("steady.toml", ON_TOKENS));
  const before = await app.answer();
  await choose(app, "Provisioned as", "Azure PTU, Global");
  // No model's figures are taken for one that the list does not have.
  assert.equal(await app.answer(), before);
  await choose(app, "For the model", "gpt-5.2");
  await app.press("We run no GPUs");
  assert.match(await app.answer(), /^Buy 105 PTUs, pay for [\d.]+% by the token/);
  assert.equal(await app.stat("By the vendor's formula"), "110 PTUs");
  assert.equal(await app.stat("Use to break even"), "85%");
  assert.match(await app.page.getByTestId("provisioned").innerText(), /assumed.*bucket is not published/is);
  assert.equal(await app.answer(), loadlineJson("plan", temporaryFile("offer.toml", await app.scenarioFile())).answer);
  assert.equal(await (await app.newTab(app.page.url())).answer(), await app.answer());

  await app.press("Report");
  const memo = await app.page.locator(".report article").innerText();
  assert.match(memo, /Sign for 105 PTUs of Our model for 12 months: \$278k in all/);
  assert.match(memo, /The vendor's formula\. Buy 110 PTUs/);
  assert.doesNotMatch(memo, /GPU|H100/);
  assert.ok((await app.printedPages()).every((pages) => pages <= 3));
  await app.press("Back to the plan");

  await app.press("Use: No new units");
  assert.match(await app.answer(), /^Buy no PTUs/);
  await app.press("Back to the recommendation");
  assert.match(await app.answer(), /^Buy 105 PTUs/);
  await choose(app, "On a term of", "by the hour");
  assert.match(await app.answer(), /^Buy no PTUs, pay for 100% by the token/);
  assert.equal(await app.stat("Use to break even"), "280%");
});
