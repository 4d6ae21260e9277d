// Opening benchmarks, answering what they lack, and choosing hardware.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadlineJson, projectFile, visitSmall } from "./support/index.js";
import { SMALL_PLAN, temporaryFile } from "./support/logs.js";

/** @param {string} name */
const fixture = (name) => projectFile(`tests/fixtures/hardware/${name}`);

/** @param {import("./support/index.js").App} app */
const report = (app) => app.page.getByTestId("benchmark-report");

/** @param {import("./support/index.js").App} app */
const deployment = (app) => app.page.getByRole("combobox", { name: "Deployment", exact: true });

/**
 * @param {import("./support/index.js").App} app
 * @param {string} label
 * @param {number} value
 */
async function enter(app, label, value) {
  const field = app.page.getByRole("textbox", { name: label, exact: true });
  await field.fill(String(value));
  await field.blur();
  await app.idle();
}

test("a sweep is fitted as on the command line, and the link holds the fit", async (t) => {
  const app = await visitSmall(t);
  await app.open(fixture("sweep.csv"));
  assert.match(await report(app).innerText(), /model-a on 2 × H100, fitted to 8 runs/);
  await app.page.waitForFunction(() => location.hash.length > 200);
  const native = loadlineJson("plan", temporaryFile("small.toml", SMALL_PLAN), "--bench", fixture("sweep.csv"));
  assert.deepEqual(loadlineJson("plan", app.page.url()).sizing, native.sizing);
});

test("a run can be edited or left out", async (t) => {
  const app = await visitSmall(t);
  await app.open(fixture("sweep.csv"));
  await app.view("Hardware");
  await enter(app, "Output tokens/s of run 3", 400);
  assert.match(await report(app).innerText(), /line 4: its concurrency is 16/);
  await app.page.getByRole("checkbox", { name: "Fit run 3" }).uncheck();
  await app.idle();
  assert.match(await report(app).innerText(), /fitted to 7 runs/);
});

test("what a file lacks is asked for, and the plan waits", async (t) => {
  const app = await visitSmall(t);
  const before = await app.answer();
  await app.open(fixture("vllm-throughput.json"));
  assert.match(await report(app).innerText(), /lack the mean input length/);
  assert.equal(await app.answer(), before);
  await enter(app, "Mean input tokens", 1000);
  assert.match(await report(app).innerText(), /1 is assumed/);
  await enter(app, "GPUs that served it", 4);
  assert.match(await report(app).innerText(), /on 4 × GPU, fitted to 1 run/);
});

test("one of several deployments is picked, and later files can join earlier ones", async (t) => {
  const app = await visitSmall(t);
  await app.open(fixture("inferencemax-two-deployments.json"));
  await report(app).getByRole("combobox").selectOption("1");
  await app.idle();
  assert.match(await app.answer(), /B200/);
  const run = readFileSync(fixture("sglang-console.txt"), "utf8").replace("110.00", "120.00");
  await app.open({ name: "run.txt", mimeType: "text/plain", buffer: Buffer.from(run) });
  await report(app).getByRole("button", { name: "Add the earlier 1 run" }).click();
  await app.idle();
  assert.match(await report(app).innerText(), /2 × B200, fitted to 2 runs/);
});

test("a run that is added twice counts once, and another deployment stays apart", async (t) => {
  const app = await visitSmall(t);
  await app.open(fixture("sweep.csv"));
  await app.open(fixture("sweep.csv"));
  await app.press("Add the earlier 8 runs");
  assert.match(await report(app).innerText(), /fitted to 8 runs[^]*count once/);

  const onFour = readFileSync(fixture("sweep.csv"), "utf8").replaceAll("H100,2,", "H100,4,");
  await app.open({ name: "four.csv", mimeType: "text/csv", buffer: Buffer.from(onFour) });
  await app.press("Add the earlier 8 runs");
  assert.match(await report(app).innerText(), /on 4 × H100, fitted to 8 runs[^]*are of 2 deployments/);
  await report(app).getByRole("combobox").selectOption("0");
  await app.idle();
  assert.match(await report(app).innerText(), /on 2 × H100, fitted to 8 runs/);
});

test("a picture and a failed run among results are skipped", async (t) => {
  const app = await visitSmall(t);
  /** @type {(name: string, buffer: Buffer) => {name: string, mimeType: string, buffer: Buffer}} */
  const file = (name, buffer) => ({ name, mimeType: "text/plain", buffer });
  await app.open(
    file("chart.png", Buffer.from("89504e470d0a", "hex")),
    file("failed.json", Buffer.from('{"completed": 0, "total_input_tokens": 0}')),
    file("sweep.csv", readFileSync(fixture("sweep.csv"))),
  );
  assert.match(await report(app).innerText(), /fitted to 8 runs[^]*chart\.png is a picture[^]*every request failed/);
  assert.equal(await app.alert(), "");
});

test("a table in doubt is asked about, with the figures that disagree", async (t) => {
  const app = await visitSmall(t);
  const before = await app.answer();
  const table = "users,isl,osl,output tok/s,ttft_ms,tpot_ms\n8,1000,200,4800,110,9.5\n";
  await app.open({ name: "own.csv", mimeType: "text/csv", buffer: Buffer.from(table) });
  assert.match(await app.page.getByRole("dialog").innerText(), /is 4,800 tokens\/s at line 2, but .* makes 800/);
  assert.equal(await app.answer(), before);
  await app.page.getByLabel("output tok/s holds").selectOption("total_tokens_per_s");
  await app.press("Read the runs");
  await app.view("Hardware");
  assert.equal(await app.page.getByLabel("Output tokens/s of run 1").inputValue(), "800");
  assert.equal(await app.alert(), "");
});

test("a table with no known name gets from the usage screen to its own", async (t) => {
  const app = await visitSmall(t);
  await app.open(fixture("table-unknown.csv"));
  await app.press("This is a load test");
  await app.page.getByLabel("speed holds").selectOption("unused");
  assert.ok(await app.button("Read the runs").isDisabled());
  const roles = { lanes: "concurrency", ask: "input_tokens", reply: "output_tokens", first: "mean_ttft_s", gap: "mean_tpot_ms" };
  for (const [column, role] of Object.entries(roles)) await app.page.getByLabel(`${column} holds`).selectOption(role);
  await app.press("Read the runs");
  assert.match(await report(app).innerText(), /fitted to 4 runs/);
});

test("a file that holds a link opens as its scenario", async (t) => {
  const app = await visitSmall(t);
  const { link } = loadlineJson("link", temporaryFile("small.toml", SMALL_PLAN), "--set", "demand.scale=3");
  await app.open({ name: "link.txt", mimeType: "text/plain", buffer: Buffer.from(`${link}\n`) });
  assert.equal(await app.value("demand.scale"), "3");
});

test("a file of failed requests is refused, and the plan survives", async (t) => {
  const app = await visitSmall(t);
  const before = await app.answer();
  const buffer = Buffer.from('{"completed": 0, "total_input_tokens": 0}');
  await app.open({ name: "failed.json", mimeType: "application/json", buffer });
  assert.match(await app.alert(), /failed\.json holds no result: every request failed/);
  assert.equal(await app.answer(), before);
});

test("hardware comes from a preset, from specifications or from a flat rate", async (t) => {
  const app = await visitSmall(t);
  await app.view("Hardware");
  assert.match(await app.page.locator(".command").innerText(), /--seed \$\(date \+%s\)/);
  await app.page.getByRole("button", { name: "Use gpt-oss-120b on 1 × B200" }).click();
  await app.idle();
  assert.match(await app.answer(), /B200/);

  await deployment(app).selectOption("specs");
  await app.page.getByRole("combobox", { name: "Model", exact: true }).selectOption("Llama 3.1 405B");
  await app.set("deployment.gpus_per_replica", 1);
  assert.match(await app.page.locator(".source .bad").innerText(), /weights do not fit/);

  await deployment(app).selectOption("flat");
  await app.idle();
  assert.equal(await app.stat("Error"), "Unknown");
});
