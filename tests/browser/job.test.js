// The main job: usage and a benchmark in; a sized, simulated and priced plan out, with the command line's numbers.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { TOPICS, corpus, loadlineJson, needsCorpus, projectFile, visit, visitSmall } from "./support/index.js";
import { hourlyUsage, temporaryFile } from "./support/logs.js";

/** @typedef {import("./support/index.js").App} App */

const SWEEP = corpus("benchmarks/sweeps/imax_gptoss_h100x2_vllm.csv");

/** Keeps the bytes of the workers' outputs, in which every float is whole. @param {App} app */
function recordOutputs(app) {
  return app.page.addInitScript(() => {
    const outputs = [];
    Object.assign(window, { outputs });
    window.Worker = class extends Worker {
      /** @param {ConstructorParameters<typeof Worker>} args */
      constructor(...args) {
        super(...args);
        this.addEventListener("message", ({ data }) => {
          if (data[1] instanceof Uint8Array) outputs.push(data[1]);
        });
      }
    };
  });
}

/**
 * The answer is the command line's, and the simulation's floats are the same to the last bit.
 * @param {App} app
 * @param {string[]} args
 */
async function assertSameAsCli(app, args) {
  assert.equal(await app.answer(), loadlineJson("plan", ...args).answer);
  await app.view("Queue");
  const native = loadlineJson("simulate", ...args, "--period", "busiest");
  assert.ok(native.requests.completed > 1_000);
  const outputs = await app.page.evaluate(() => Reflect.get(window, "outputs").splice(0));
  const output = Buffer.concat(outputs);
  for (const measure of ["ttft_ms", "latency_ms"]) {
    for (const figure of ["mean", "p50", "p95", "p99"]) {
      const bits = Buffer.from(Float64Array.of(native[measure][figure]).buffer);
      assert.ok(output.includes(bits), `${measure}.${figure} is ${native[measure][figure]} natively`);
    }
  }
}

/** Each view has charts, and each chart a caption and something drawn in colour or as a line. @param {App} app */
async function assertEveryChartIsDrawn(app) {
  for (const view of TOPICS) {
    await app.view(view);
    const charts = await app.page.locator("main .chart:visible").evaluateAll((cards) =>
      cards.map((card) => {
        const canvas = /** @type {HTMLCanvasElement} */ (card.querySelector("canvas"));
        const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data.buffer;
        return {
          title: card.querySelector("h3")?.textContent,
          caption: card.querySelector(".caption")?.textContent,
          colours: new Set(new Uint32Array(pixels ?? new ArrayBuffer(0))).size,
          pixelsPerPx: Math.round(canvas.width / canvas.clientWidth),
        };
      }),
    );
    // These have no chart until a test is run, an API is added, or there are customers.
    assert.ok(charts.length > 0 || ["Stress tests", "API limits", "Customers and plans"].includes(view), `${view} has no chart`);
    for (const { title, caption, colours, pixelsPerPx } of charts) {
      assert.ok(caption && colours > 20 && pixelsPerPx === 2, `${view}: ${title}: ${caption}, ${colours}, ${pixelsPerPx}`);
    }
    assert.doesNotMatch(await app.page.locator(".app").innerText(), /\bNaN|\binf\b/, view);
  }
}

/**
 * Output tokens in each whole window of a file, counted here without the product.
 * @param {string} path
 * @param {number} windowS
 */
function outputByWindow(path, windowS) {
  const [header, ...rows] = readFileSync(path, "utf8").trim().split(/\r?\n/).map((line) => line.split(","));
  const column = header.findIndex((name) => /output|generated|response/i.test(name));
  const isLog = Number.isNaN(Number(rows[0][0]));
  const windowOf = (/** @type {string[]} */ [time]) =>
    Math.floor((isLog ? Date.parse(`${time.replace(" ", "T")}Z`) / 1e3 : Number(time)) / windowS);
  const totals = Array(windowOf(rows[rows.length - 1]) - windowOf(rows[0]) + 1).fill(0);
  for (const row of rows) totals[windowOf(row) - windowOf(rows[0])] += Number(row[column]);
  return (isLog ? totals.slice(1, -1) : totals).sort((a, b) => a - b);
}

test("the sample's numbers are the command line's", async (t) => {
  await assertSameAsCli(await visit(t, { before: recordOutputs }), []);
});

for (const { file, window, windowS } of [
  { file: "burstgpt-all-hourly-61d.csv", window: "1h", windowS: 3_600 },
  { file: "azure-2023-conv.csv", window: "1m", windowS: 60 },
]) {
  test(`${file} and a benchmark give totals, percentiles, a plan, a simulation and every chart`, needsCorpus, async (t) => {
    const usage = corpus(`usage/real/${file}`);
    const app = await visit(t, { before: recordOutputs, context: { deviceScaleFactor: 2 }, isPassing: true });
    await app.open(usage, SWEEP);
    assert.equal(await app.alert(), "");

    /** @type {Record<string, string | number>[]} */
    const all = JSON.parse(readFileSync(corpus("usage/real/expected.json"), "utf8"));
    const expected = all.find((entry) => entry.file === `real/${file}`) ?? {};
    const report = await app.page.getByTestId("import-report").innerText();
    for (const total of [expected.requests, expected.input_tokens, expected.output_tokens]) {
      assert.ok(report.includes(total.toLocaleString("en-US")), `${total} is not in: ${report}`);
    }

    await app.set("demand.window", window);
    await assertPercentiles(app, outputByWindow(usage, windowS).map((tokens) => (tokens * 60) / windowS));

    await assertSameAsCli(app, ["--usage", usage, "--bench", SWEEP, "--set", `demand.window=${window}`]);
    await assertEveryChartIsDrawn(app);
  });
}

/**
 * @param {App} app
 * @param {number[]} sorted Output tokens a minute.
 */
async function assertPercentiles(app, sorted) {
  await app.view("GPUs needed");
  const [header, ...rows] = await app.table("GPUs at each percentile");
  const column = header.findIndex((name) => /output/i.test(name));
  for (const [label, share] of Object.entries({ P50: 0.5, P70: 0.7, P90: 0.9, P95: 0.95, P99: 0.99, Peak: 1 })) {
    const cell = rows.find((row) => row[0].startsWith(label))?.[column] ?? "";
    const shown = parseFloat(cell.replaceAll(",", "")) * (cell.endsWith("M") ? 1e6 : cell.endsWith("k") ? 1e3 : 1);
    const expected = sorted[Math.ceil(share * sorted.length) - 1];
    // The page writes three digits.
    assert.ok(Math.abs(shown / expected - 1) <= 0.005, `${label} is ${expected}, shown as ${cell}`);
  }
}

test("files are told apart by content when dropped or pasted", async (t) => {
  const app = await visitSmall(t);
  const dropped = await app.page.evaluateHandle(
    (texts) => {
      const transfer = new DataTransfer();
      texts.forEach((text, index) => transfer.items.add(new File([text], `download (${index})`)));
      return transfer;
    },
    [hourlyUsage(3), "[fleet]\non_demand_per_gpu_hour = 2.5\n"],
  );
  await app.page.dispatchEvent("main", "drop", { dataTransfer: dropped });
  await app.idle();
  assert.match(await app.page.getByTestId("import-report").innerText(), /\b72 rows/);
  assert.equal(await app.value("fleet.on_demand_per_gpu_hour"), "2.5");

  const sweep = projectFile("tests/fixtures/page/sweep.csv");
  await app.page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, readFileSync(sweep, "utf8").replaceAll(",", "\t"));
  await app.idle();
  const scenario = temporaryFile("price.toml", "[fleet]\non_demand_per_gpu_hour = 2.5\n");
  const { answer } = loadlineJson("plan", scenario, "--usage", temporaryFile("usage.csv", hourlyUsage(3)), "--bench", sweep);
  assert.equal((await app.answer()).slice(0, answer.length), answer);
});

test("a bad file gets an error that names it, and the plan survives", async (t) => {
  const app = await visitSmall(t);
  const before = await app.answer();
  for (const [name, text] of [["empty.csv", ""], ["login.csv", "<!doctype html><html>Sign in</html>"], ["plan.toml", "[fleet]\nsafety = 2\n"]]) {
    await app.open(temporaryFile(name, text));
    assert.ok((await app.alert()).includes(name), `${name}: ${await app.alert()}`);
    assert.equal(await app.answer(), before);
  }
});
