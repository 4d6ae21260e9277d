// One answer: it settles by itself, and is the same in every view, in the memo, in a link and on the command line.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TOPICS, corpus, loadlineJson, needsCorpus, projectFile, visit, visitSmall } from "./support/index.js";
import { SMALL_PLAN, file, hourlyUsage, temporaryFile } from "./support/logs.js";
import { hold, holdWorkers } from "./support/workers.js";

/** @typedef {import("./support/index.js").App} App */

const SWEEP = corpus("benchmarks/sweeps/imax_gptoss_h100x2_vllm.csv");
const PRICE = "fleet.on_demand_per_gpu_hour";
const VERDICTS = { true: ["meets", "Met"], false: ["misses", "Missed"], null: ["close", "Too close"] };

/** An amount as the page writes it, such as `$41.3k`. @param {string} text */
const amount = (text) => parseFloat(text.replace(/[$,]/g, "")) * 1e3 ** " kMB".indexOf(text.match(/[kMB]$/)?.[0] ?? " ");

/** The monthly cost in a headline. @param {string} sentence */
const monthly = (sentence) => sentence.match(/(\$\S+) (?:a month|in month 1)\.$/)?.[1] ?? "";

/** The row of a table that begins so. @param {App} app @param {string} table @param {string} start */
const row = async (app, table, start) => (await app.table(table)).find(([name]) => name.startsWith(start)) ?? [];

/**
 * Reads the fleet, the cost and the verdict wherever they stand.
 * @param {import("node:test").TestContext} t
 * @param {App} app
 * @param {string[]} args The same inputs, for the command line.
 */
async function assertOneAnswer(t, app, args) {
  const native = loadlineJson("plan", ...args);
  const [verdict, word] = VERDICTS[/** @type {keyof typeof VERDICTS} */ (String(native.meets_target))];
  const [reserved, most] = [native.fleet.reserved_gpus, native.fleet.max_gpus].map((gpus) => gpus.toLocaleString("en-US"));
  const [headline, month, year] = [await app.headline(), monthly(native.answer), await app.stat("Cost a year")];
  assert.deepEqual(headline.slice(0, 4), [native.answer, verdict, year, word]);
  assert.ok(Math.abs(amount(year) / native.cost.per_year - 1) <= 0.005, year);

  const text = () => app.page.getByRole("tabpanel").innerText();
  /** @type {Record<string, () => Promise<void>>} */
  const checks = {
    "What to sign": async () => {
      for (const part of [native.verdict, native.budget.signing.replace(/ by \d.*/, "")]) assert.ok((await text()).includes(part), part);
      assert.deepEqual(await app.page.locator(".choices .marked :is(td:nth-child(2), td > span:first-child)").allInnerTexts(), [month, word]);
    },
    "Why this many": async () => {
      const [, ...cells] = await row(app, "Rules of thumb", "This plan");
      assert.deepEqual([cells.slice(0, 3), cells[4], await app.stat("Cost a month")], [[reserved, most, month], word, month]);
    },
    "Self-host or not": async () => {
      const cells = await row(app, "Ways to serve", "Mixed, as planned");
      assert.deepEqual([cells[1], cells[2], cells[6]], [most, year, word]);
    },
    "GPUs needed": async () => {
      const counts = [await app.stat("Reserved"), await app.stat("With burst")].map((text) => text.split(" ")[0]);
      assert.deepEqual(counts, [reserved, most]);
    },
    Queue: async () => assert.equal(await app.page.getByTestId("verdict").innerText(), native.verdict),
    "A wrong forecast": async () => assert.equal((await row(app, "Ways to sign", "Expected"))[2], year),
  };
  for (const topic of TOPICS) {
    await app.view(topic);
    assert.deepEqual(await app.headline(), headline, topic);
    await checks[topic]?.();
  }

  await app.press("Pin baseline");
  await app.press("Compare");
  for (const [label, value] of [["Reserved GPUs", reserved], ["GPUs with burst", most], ["Cost a month", month], ["Cost a year", year]]) {
    assert.deepEqual(await row(app, "Results side by side", label), [label, value, value, "same"]);
  }
  assert.deepEqual(await app.page.locator("dialog .sides p").allInnerTexts(), [native.answer, native.verdict, native.answer, native.verdict]);
  await app.page.keyboard.press("Escape");
  await app.press("Report");
  const memo = await app.page.locator(".report").innerText();
  for (const part of [native.answer, native.verdict]) assert.ok(memo.includes(part), part);
  await app.press("Back to the plan");

  await app.press("Share");
  const [link, isExact] = [await app.page.getByTestId("link").inputValue(), /^Exact: it opens with the same numbers/m.test(await app.page.getByRole("dialog").innerText())];
  const [reader, ofLink] = [await visit(t, { link }), loadlineJson("plan", link)];
  assert.deepEqual([await reader.answer(), await reader.verdict()], [ofLink.answer, verdict]);
  assert.deepEqual([ofLink.fleet, ofLink.rules], [native.fleet, native.rules]);
  assert.ok(Math.abs(ofLink.cost.per_month / native.cost.per_month - 1) <= (isExact ? 0 : 0.02), `${ofLink.answer} for ${native.answer}`);
}

for (const [title, name] of [["SaaS with spiky", "spiky-saas"], ["API-only start-up", "api-startup"], ["A surge that outruns", "surge-outruns-provisioning"]]) {
  test(`${name} has one fleet, one cost and one verdict`, async (t) => {
    const app = await visitSmall(t);
    await app.example(title);
    await assertOneAnswer(t, app, [projectFile(`examples/${name}.toml`)]);
  });
}

for (const [name, scale] of /** @type {const} */ ([["burstgpt-all-hourly-61d.csv", 10], ["azure-2023-conv.csv", 20]])) {
  test(`${name} and a real sweep have one fleet, one cost and one verdict`, needsCorpus, async (t) => {
    const [app, usage] = [await visit(t, { isPassing: true }), corpus(`usage/real/${name}`)];
    await app.open(usage, SWEEP);
    assert.equal(await app.answer(), loadlineJson("plan", "--usage", usage, "--bench", SWEEP).answer);
    await app.set("demand.scale", scale);
    await assertOneAnswer(t, app, ["--usage", usage, "--bench", SWEEP, "--set", `demand.scale=${scale}`]);
  });
}

/** @param {App} app */
const boxes = (app) =>
  app.page.locator("[role=tablist], .decision-card, .first-screen .chart, aside").evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));

test("the quick figure is marked, and becomes the confirmed one with no click and no jump", async (t) => {
  const app = await visit(t, { before: holdWorkers });
  const [before, standing] = [await app.answer(), app.page.getByTestId("standing")];
  const release = await hold(app, "Settle");
  await (await app.field("demand.scale")).fill("0.5");
  await standing.getByText("Provisional").waitFor();
  assert.match(await app.answer(), /^Reserve .* in month 1\.$/);
  assert.notEqual(await app.answer(), before);
  assert.deepEqual([await app.verdict(), await app.page.locator("body[data-busy]").count()], [null, 1]);
  assert.ok(await standing.getByRole("progressbar").isVisible());
  const provisional = await boxes(app);
  await release();
  await app.idle();
  assert.deepEqual([await app.verdict(), await standing.innerText()], ["meets", "Month 1 confirmed by simulation, later months by the flow model"]);
  assert.deepEqual(await boxes(app), provisional);
});

test("a newer change cancels older work", async (t) => {
  const app = await visitSmall(t, { before: holdWorkers });
  const release = await hold(app, "Settle");
  for (const price of ["8", "2"]) {
    const [before, field] = [await app.answer(), await app.field(PRICE)];
    await field.fill(price).then(() => field.blur());
    await app.page.getByTestId("answer").filter({ hasNotText: before }).waitFor();
  }
  await release();
  await app.idle();
  // One replica of two GPUs: 2 x 730 hours x $2, less 35%.
  assert.equal(await app.answer(), "Reserve 2 H100s: $1.9k a month.");
});

test("with files open, the first screen has what to sign, the cost by tier, the verdict and the warnings", async (t) => {
  const app = await visit(t, { isPassing: true });
  await app.open(file("usage.csv", hourlyUsage(3)));
  const parts = { ".next": /^Sign \d+ H100s for a year now/, ".decision-card": /Meets the target/, ".first-screen .chart": /Month 1: Reserved/, ".before-signing": /The plan is for the sample's/ };
  for (const [selector, expected] of Object.entries(parts)) {
    const { y = NaN, height = NaN } = (await app.page.locator(selector).boundingBox()) ?? {};
    assert.ok(y > 0 && y + height <= 900, `${selector} ends at ${y + height}`);
    assert.match(await app.page.locator(selector).innerText(), expected);
  }
  // The sample's API and revenue are not the user's.
  assert.doesNotMatch(await app.scenarioFile(), /Overflow API|30000000/);
});

test("the sample's hardware gets no warning once it is picked on purpose", async (t) => {
  const app = await visitSmall(t);
  await app.open(file("usage.csv", hourlyUsage(1)));
  const [before, beside] = [await app.answer(), app.page.locator(".before-signing")];
  assert.match(await beside.innerText(), /the sample's hardware/);
  await app.page.getByRole("combobox", { name: "Deployment", exact: true }).selectOption({ label: "gpt-oss-120b on 2 × H100" });
  await app.idle();
  await app.navigate("reload");
  assert.equal(await app.answer(), before);
  assert.doesNotMatch(await beside.innerText(), /sample's hardware|It is gpt-oss/);
});

test("each alternative is one click from being the plan, at its price, and one click brings the recommendation back", async (t) => {
  const app = await visitSmall(t);
  const provider = '[[providers]]\nname = "API"\ninput_per_million = 3\noutput_per_million = 12\nrequests_per_minute = 300\n';
  await app.open(file("plan.toml", `${SMALL_PLAN.replace("requests = 1", "requests = 12")}[autoscaler]\nscale_down_minutes = 20\n${provider}`));
  const [recommended, saved, [, ...rows]] = [await app.headline(), await app.scenarioFile(), await app.table("Alternatives")];
  const names = await app.page.locator(".choices th[scope=row]").evaluateAll((all) => all.map((it) => it.firstChild?.textContent ?? ""));
  assert.ok(names.includes("The API alone") && names.length >= 4, names.join());
  for (const [index, name] of [...names.entries()].slice(1)) {
    await app.press(`Use: ${name}`);
    assert.equal(monthly(await app.answer()), rows[index][1], name);
    assert.ok(rows[index][4].startsWith(await app.stat(/^Speed target/)), name);
    assert.match(rows[index][4], name === "The API alone" ? /^Missed.*never served or paid for/ : /% slow/);
  }
  await app.navigate("reload");
  await app.press("Back to the recommendation");
  assert.deepEqual([await app.headline(), await app.scenarioFile()], [recommended, saved]);
});

test("the values that are not the user's are listed, edited in place, and named in the memo", async (t) => {
  const app = await visit(t);
  const list = app.page.getByTestId("borrowed");
  assert.match(await list.innerText(), /Demand[^]*the sample's[^]*Hardware[^]*On-demand price[^]*default/);
  await app.open(temporaryFile("usage.csv", hourlyUsage(3)), projectFile("tests/fixtures/page/sweep.csv"));
  assert.doesNotMatch(await list.innerText(), /sample/);
  const [before, price] = [amount(await app.stat("Cost a year")), list.getByRole("spinbutton", { name: "On-demand price" })];
  await price.fill("");
  await price.pressSequentially("2,00");
  await price.press("Enter");
  await app.idle();
  // Without an API, the whole bill follows the price of a GPU.
  assert.ok(Math.abs(amount(await app.stat("Cost a year")) / before - 0.5) < 0.01);
  await price.blur();
  assert.doesNotMatch(await list.innerText(), /On-demand price/);
  await app.press("Report");
  const listed = await app.page.locator(".report section", { hasText: "Whose numbers these are" }).innerText();
  assert.match(listed, /Reserved discount, 35%, is a default/);
  assert.doesNotMatch(listed, /On-demand price/);
});

test("a link's reader gets the sender's plan until an input changes, and again once it is changed back", async (t) => {
  // A plan that the search would not choose, so that a search would show.
  const keys = ["fleet.reserved_replicas", "fleet.max_burst_replicas"];
  const noted = `searched = ${JSON.stringify(keys)}\n${SMALL_PLAN}[fleet]\nreserved_replicas = 3\nmax_burst_replicas = 0\n`;
  const sender = await visitSmall(t);
  await sender.open(file("noted.toml", noted));
  const reader = await visit(t, { link: sender.page.url() });
  assert.match(await reader.answer(), /^Reserve 6 H100s/);
  assert.deepEqual([await reader.inForce(), await reader.value(keys[0])], [[], ""]);
  await reader.set("levers.response_cache", true);
  assert.match(await reader.answer(), /^Reserve 2 H100s/);
  await reader.set("levers.response_cache", false);
  assert.match(await reader.answer(), /^Reserve 6 H100s/);
});
