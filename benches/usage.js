// Import speed on a log of time, tenant, input and output, beside DuckDB on one thread and Papa Parse;
// and the memory that a 5 GB log takes in Chromium. The files need 6 GB of temporary space.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { seeded, temporaryFile } from "../tests/browser/support/logs.js";
import { launch, withApp } from "../tests/browser/support/page.js";
import { loadlineJson, projectFile } from "../tests/browser/support/project.js";

const [ROWS, HUGE_ROWS] = [5e6, 110e6];
/** Each time is the least of so many. */
const ROUNDS = 3;

/** Rows evenly over 30 days, from 1,000 tenants. @param {number} rows */
function log(rows) {
  const [path, random] = [temporaryFile("log.csv", "timestamp,tenant,input_tokens,output_tokens\n"), seeded(1)];
  const upTo = (/** @type {number} */ most) => Math.ceil(random() * most);
  for (let first = 0; first < rows; first += 1e5) {
    let text = "";
    for (let row = first; row < first + 1e5; row++) {
      const time = new Date(Date.UTC(2026, 0, 5) + (row / rows) * 30 * 86_400e3).toISOString();
      text += `${time},customer-${upTo(1_000)},${upTo(4_000)},${upTo(800)}\n`;
    }
    appendFileSync(path, text);
  }
  return path;
}

/** @param {() => Promise<number | void>} action It may give its own time, in ms. */
async function seconds(action) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    times.push((await action()) ?? performance.now() - start);
  }
  return Math.min(...times) / 1e3;
}

/** @param {string} path */
const inCli = (path) => seconds(async () => void loadlineJson("usage", path, "--window", "1m"));

/** @param {string} path */
async function inDuckDb(path) {
  const database = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
  const query = `SELECT date_trunc('minute', timestamp), count(*), sum(input_tokens), sum(output_tokens) FROM read_csv($1) GROUP BY 1`;
  return seconds(async () => void (await database.run(query, [path])));
}

/** @param {import("../tests/browser/support/page.js").App} app @param {string} path */
async function importMs(app, path) {
  await app.open(path);
  return (await app.jobs()).findLast((job) => job.name === "import")?.ms ?? NaN;
}

/** Totals by the minute, streamed in a blank page. @param {string} path */
async function inPapaParse(path) {
  const browser = await launch();
  const page = await browser.newPage();
  await page.setContent("<input type=file>");
  await page.addScriptTag({ path: projectFile("node_modules/papaparse/papaparse.min.js") });
  await page.locator("input").setInputFiles(path);
  const total = (/** @type {HTMLInputElement} */ input) =>
    new Promise((complete) => {
      const minutes = new Map();
      const chunk = (/** @type {{data: string[][]}} */ { data }) => {
        for (const [time, , tokensIn, tokensOut] of data) {
          const minute = Math.floor(Date.parse(time) / 6e4);
          const sums = minutes.get(minute) ?? minutes.set(minute, [0, 0, 0]).get(minute);
          sums[0] += 1;
          sums[1] += Number(tokensIn);
          sums[2] += Number(tokensOut);
        }
      };
      Reflect.get(window, "Papa").parse(input.files?.[0], { chunk, complete: () => complete(undefined) });
    });
  return seconds(async () => void (await page.locator("input").evaluate(total))).finally(() => browser.close());
}

async function speed() {
  const [path, tenth] = [log(ROWS), log(ROWS / 10)];
  const megabytes = statSync(path).size / 1e6;
  /** @param {string} label @param {number} time @param {string} [note] */
  const print = (label, time, note = "") => console.log(`  ${label.padEnd(24)} ${(megabytes / time).toFixed(0).padStart(5)} MB/s  ${note}`);
  const [duck, cli, cliTenth, papa] = [await inDuckDb(path), await inCli(path), await inCli(tenth), await inPapaParse(path)];
  const [page, pageTenth] = await withApp(async (app) => [await seconds(() => importMs(app, path)), await seconds(() => importMs(app, tenth))]);
  console.log(`A log of ${ROWS / 1e6} million requests, ${megabytes.toFixed(0)} MB`);
  print("DuckDB, one thread", duck);
  print("Papa Parse in Chromium", papa);
  print("Command line", cli, `${(duck / cli).toFixed(2)} times DuckDB (target: 1.25)`);
  print("Page", page, `${(duck / page).toFixed(2)} times DuckDB (target: 1), ${(papa / page).toFixed(1)} times Papa Parse (target: 4)`);
  console.log(`  Ten times the rows take ${(cli / cliTenth).toFixed(1)} times as long, and ${(page / pageTenth).toFixed(1)} on the page (target: at most 11)`);
}

/** The most memory that the tab's process has had, with its workers. Linux only. @param {import("playwright-core").Page} page */
async function peakBytes(page) {
  const session = await page.context().browser()?.newBrowserCDPSession();
  const tabs = (await session?.send("SystemInfo.getProcessInfo"))?.processInfo.filter(({ type }) => type === "renderer") ?? [];
  return Math.max(...tabs.map(({ id }) => 1_024 * Number(readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1])));
}

async function memory() {
  const path = log(HUGE_ROWS);
  const expected = loadlineJson("usage", path);
  await withApp(async (app) => {
    app.page.context().setDefaultTimeout(900_000);
    const longTasks = await app.longTasks();
    const time = await importMs(app, path);
    const [requests, input, , output] = await app.page.getByTestId("import-report").locator("dd").allInnerTexts();
    const totals = [expected.requests, expected.input_tokens, expected.output_tokens];
    assert.deepEqual([requests, input, output], totals.map((total) => total.toLocaleString("en-US")));
    const bytes = process.platform === "linux" ? await peakBytes(app.page) : Math.max(...(await app.workerMemory()));
    console.log(`\nA log of ${(statSync(path).size / 1e9).toFixed(1)} GB on the page: ${(time / 1e3).toFixed(0)} s, with the command line's totals`);
    console.log(`  Peak memory ${(bytes / 1e6).toFixed(0)} MB (target: 1,000); tasks over 50 ms: ${await longTasks()}`);
  });
}

const parts = process.argv.slice(2);
if (!parts.includes("memory")) await speed();
if (!parts.includes("speed")) await memory();
