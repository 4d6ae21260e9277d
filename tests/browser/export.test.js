// The settings that the page exports.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { ScaledObject } from "@kubernetes-models/keda/keda.sh/v1alpha1/ScaledObject";
import { parse } from "yaml";

import { loadline, visitSmall } from "./support/index.js";
import { temporaryFile } from "./support/logs.js";

const PLAN = `
name = "no"
demand.estimate.days = 1
fleet = { reserved_replicas = 4, max_burst_replicas = 20 }
autoscaler = { look_ahead = true, step_down = { period_s = 300 }, prewarm = [{ replicas = 2 }] }
providers = [{ output_per_million = 0.5 }]
`;

test("the page exports the command line's files, says what differs, and KEDA's schema takes its file", async (t) => {
  const plan = temporaryFile("plan.toml", PLAN);
  loadline("plan", plan, "--export", dirname(plan));
  const written = (/** @type {string} */ name) => readFileSync(join(dirname(plan), name), "utf8");
  // Kubernetes reads YAML 1.1, where a bare no is false.
  new ScaledObject(parse(written("keda.yaml"), { version: "1.1" })).validate();

  const app = await visitSmall(t);
  await app.open(plan);
  await app.page.getByText("Export the settings").click();
  for (const name of ["vllm-args.txt", "keda.yaml", "litellm.yaml", "alerts.yml"]) {
    const [download] = await Promise.all([app.page.waitForEvent("download"), app.press(`Download ${name}`)]);
    assert.equal(download.suggestedFilename(), name);
    assert.equal(readFileSync(await download.path(), "utf8"), written(name));
  }
  assert.match(await app.page.getByTestId("exports").innerText(), /Not as simulated: Kubernetes does not scale ahead/);
});
