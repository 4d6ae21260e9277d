// Whole decisions, from files to the memo. Those on provisioned throughput and on one model's price have their own files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { projectFile, visitSmall } from "./support/index.js";
import { file } from "./support/logs.js";

/**
 * A day of hourly totals, with 1,000 tokens in and 100 out a request.
 * @param {string} columns
 * @param {[string, number][]} parts Each one's values of those columns, and its requests an hour.
 */
function usage(columns, parts) {
  const hours = Array.from({ length: 24 }, (_, hour) => 1_773_619_200 + hour * 3_600);
  const rows = hours.flatMap((time) => parts.map(([labels, count]) => [time, labels, count, 1_000 * count, 100 * count]));
  return file("usage.csv", [`timestamp,${columns},requests,input_tokens,output_tokens`, ...rows].join("\n"));
}

/** @param {import("./support/index.js").App} app */
async function memoOf(app) {
  await app.press("Report");
  assert.ok((await app.printedPages()).every((pages) => pages <= 3));
  return app.page.locator(".report article").innerText();
}

test("a platform team with a contract, two quotes and two growing models", async (t) => {
  const app = await visitSmall(t);
  await app.open(projectFile("tests/fixtures/page/sweep.csv"));
  await app.open(usage("model", [["large", 9_000], ["small", 4_000]]));
  assert.match(await app.page.locator(".before-signing").innerText(), /2 models, which this plan serves as one/);
  await app.press("Plan each model apart");
  await app.press("Add to Contracts held");
  await app.set("held.0.gpus", 4);
  for (const [index, price] of [2.3, 3.9].entries()) {
    await app.press("Add to Offers");
    await app.set(`offers.${index}.per_gpu_hour`, price);
  }
  await app.set("runway.growth_per_month", 30);
  assert.match(await app.answer(), /^For 2 workloads, .* in month 1\.$/);
  assert.match(await app.stat("Next order due"), /^\d+ \w{3} \d{4}$/);
  const [, first] = String(await app.download(app.button("Download the budget"))).split("\n");
  assert.match(first, /on Offer 1 \(small\)/);
  // The four that are held for one model, and four for the other.
  assert.equal(first.split(",")[3], "8");

  const memo = await memoOf(app);
  // The quotes hold for both models, and the contract for the one under which it was typed.
  assert.match(memo, /^small, on .*: Sign \d+ \w+ for a year \(Offer 1\) now.* in all, used or not/m);
  assert.doesNotMatch(memo, /^small, .*You hold/m);
  assert.match(memo, /^large, .*You hold 4 /m);
  assert.match(memo, /No order uses Offer 2 \(a year at \$3\.90 a GPU-hour\)/);
  assert.match(memo, /Later months are not simulated/);
  assert.match(memo, /The next order is due by/);
});

test("a flat price over two bought models has one margin, and nothing about GPUs", async (t) => {
  const app = await visitSmall(t);
  await app.open(file("plan.toml", '[[business.plans]]\nname = "Pro"\nprice_per_month = 1000\n'));
  // A thousand requests list at $4 on the first, and at $1.50 on the second: $292 and $1,095 a month.
  await app.open(usage("tenant,plan,model", [["Light,Pro,gpt-5.4", 100], ["Heavy,Pro,claude-haiku-4-5", 1_000]]));
  const side = await app.page.locator("aside").innerText();
  assert.match(side, /Input price/);
  assert.doesNotMatch(side, /On-demand price|GPU throughput|Contracts held/);

  const memo = await memoOf(app);
  assert.match(memo, /is \$2k a month, and serving them costs \$1\.39k: a margin of \$613[^]*Heavy[^]* in detail/);
  assert.doesNotMatch(memo, /Margin a month|A filter leaves|Reserved GPUs|On-demand price|H100/);
});
