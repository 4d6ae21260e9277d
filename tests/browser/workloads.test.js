// Several models in one plan: the proposed split, the bill check, pools, and what is stored.

import assert from "node:assert/strict";
import { test } from "node:test";

import { loadlineJson, visit } from "./support/index.js";
import { temporaryFile } from "./support/logs.js";

/**
 * Three days of hours.
 * @param {string} name
 * @param {Record<string, [number, string]>} models Each one's requests in a busy hour, and what a thousand were billed.
 */
function usage(name, models) {
  const rows = Array.from({ length: 72 }, (_, hour) =>
    Object.entries(models).map(([model, [busy, cost]], index) => {
      const requests = (hour + 12 * index) % 24 < 12 ? busy : busy / 10;
      return `${1773619200 + hour * 3600},${model},${requests},${requests * 1000},${requests * 100},${cost && (Number(cost) * requests) / 1000}`;
    }),
  );
  return temporaryFile(name, ["timestamp,model,requests,input_tokens,output_tokens,cost", ...rows.flat()].join("\n"));
}

// A thousand requests list at $4 on the first, and at $1.50 on the second.
const BOUGHT = usage("bought.csv", { "gpt-5.4": [1000, "3.2"], "claude-haiku-4-5": [500, "1.2"], "house-model": [100, ""] });

/** @param {import("./support/page.js").App} app @param {string} name */
async function show(app, name) {
  await app.page.getByRole("combobox", { name: "Workload", exact: true }).selectOption({ label: name });
  await app.idle();
}

test("an export of several models opens to a plan for each, and its bill is checked", async (t) => {
  const app = await visit(t, { isPassing: true });
  await app.open(BOUGHT);
  assert.equal(await app.answer(), loadlineJson("plan", "--usage", BOUGHT).answer);
  assert.deepEqual((await app.table("Workloads")).map(([name]) => name), ["Workload", "gpt-5.4", "claude-haiku-4-5", "Total"]);
  const bill = app.page.getByTestId("bill");
  assert.match(await bill.innerText(), /You were billed \$150\.48\. That is 20% under the \$188\.10 of list prices/);

  await app.press("Use the billed rates");
  assert.equal(await app.answer(), loadlineJson("plan", "--usage", BOUGHT, "--billed-rates").answer);
  await app.navigate("goBack");

  assert.match(await app.answer(), /leaves out 1 model with no price/);
  for (const label of ["Input price", "Output price"]) {
    await bill.getByRole("group", { name: "house-model" }).getByLabel(label).fill("10");
    await app.page.keyboard.press("Enter");
    await app.idle();
  }
  // 730 hours of $2.20, $0.4125 and $0.605.
  assert.match(await app.answer(), /^For 3 workloads, .*\$2\.35k a month\.$/);
});

test("a change goes to all workloads or to the one on screen, and a link, a file and a reload keep all", async (t) => {
  const app = await visit(t, { isPassing: true });
  await app.open(BOUGHT);
  await show(app, "claude-haiku-4-5");
  await app.set("demand.scale", 2);
  assert.equal(await app.value("providers.0.input_per_million"), "1");
  await app.set("providers.0.input_per_million", 3);
  await app.set("providers.0.prices_by_model", false);
  // 730 hours of twice $2.20 and twice $0.9625.
  const answer = await app.answer();
  assert.match(answer, /\$4\.62k a month/);
  assert.equal(loadlineJson("plan", temporaryFile("saved.toml", await app.scenarioFile())).answer, answer);
  assert.equal(await (await app.newTab(app.page.url())).answer(), answer);
  await app.navigate("reload");
  assert.equal(await app.answer(), answer);

  await app.press("Report");
  assert.match(await app.page.locator(".report").innerText(), /For 2 workloads[^]*The bill[^]*claude-haiku-4-5 in detail/);
});

test("a pool is made in the editor, and says what it saves", async (t) => {
  const app = await visit(t, { isPassing: true });
  await app.open(usage("hosted.csv", { day: [300, ""], night: [200, ""] }));
  assert.match(await app.answer(), /^For 2 workloads, reserve 4 H100s/);
  await app.press("Edit");
  for (const name of ["day", "night"]) {
    await app.page.getByRole("dialog").getByRole("group", { name, exact: true }).getByLabel("Pool").fill("Shared");
    await app.page.keyboard.press("Enter");
    await app.idle();
  }
  assert.match(await app.answer(), /^For 2 workloads, reserve 2 H100s/);
  assert.match(await app.page.getByTestId("workloads").innerText(), /The pool Shared \(day and night\) saves \$3\.8k a month/);
  await app.press("Plan all as one");
  assert.match(await app.answer(), /^Reserve 2 H100s/);
  assert.equal(await app.page.getByTestId("workloads").count(), 0);
});

test("the price list is fetched only for usage that names models, and usage opens without it", async (t) => {
  let asked = 0;
  const replace = (/** @type {string} */ name) => (name === "prices.csv" ? (asked++, null) : undefined);
  const app = await visit(t, { hosting: { replace } });
  assert.equal(asked, 0);
  await app.open(BOUGHT);
  assert.match(await app.page.getByTestId("import-report").innerText(), /prices\.csv, could not be loaded/);
});
