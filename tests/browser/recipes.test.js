// The SQL and the PromQL of docs/usage-files.md, run in DuckDB and in Prometheus.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { DuckDBInstance } from "@duckdb/node-api";
import { temporaryFile } from "./support/logs.js";
import { loadlineJson, needs, projectFile } from "./support/project.js";
import { freeAddress, started } from "./support/server.js";

const MANUAL = readFileSync(projectFile("docs/usage-files.md"), "utf8");

/** @param {string} start The first words of a code block, its language included. */
const block = (start) => MANUAL.split("```").find((text) => text.startsWith(start))?.replace(/.*\n/, "").trim() ?? "";

/** @param {string} path */
function totals(path) {
  const usage = loadlineJson("usage", path);
  return [usage.requests, usage.input_tokens, usage.cached_input_tokens, usage.output_tokens, usage.bucket_seconds];
}

test("the SQL reduces a table to a file with the same totals", async () => {
  const [path, database] = [temporaryFile("usage.csv", ""), await (await DuckDBInstance.create()).connect()];
  await database.run(`CREATE TABLE llm_requests AS SELECT
    TIMESTAMPTZ '2026-03-16 10:00:00Z' + INTERVAL (n * 3) SECOND AS created_at, 'model ' || n % 2 AS model, n % 7 AS customer_id,
    n AS prompt_tokens, n % 2 AS cached_tokens, 30 AS completion_tokens FROM range(10000) AS numbers(n)`);
  await database.run(block("sql").replace("usage.csv", path));
  assert.deepEqual(totals(path), [10_000, (9_999 * 10_000) / 2, 5_000, 300_000, 60]);
});

test("the PromQL gives the totals of two servers, of which one restarts", needs("prometheus"), async (t) => {
  const end = Math.floor(Date.now() / 3.6e6) * 3_600 - 4 * 3_600;
  const start = end - 7_200;
  // Each server has 10 requests a minute. The second starts from zero again after an hour.
  const series = (/** @type {string} */ name, /** @type {number} */ perRequest) =>
    ["a", "b"].flatMap((server) =>
      Array.from({ length: 121 }, (_, minute) => {
        const minutesUp = server === "b" && minute > 60 ? minute - 60 : minute + 500;
        return `vllm:${name}_total{instance="${server}",model_name="m"} ${minutesUp * 10 * perRequest} ${start + minute * 60}\n`;
      }),
    );
  const samples = [series("request_success", 1), series("prompt_tokens", 1_000), series("generation_tokens", 200)];
  const metrics = temporaryFile("metrics.txt", `${samples.flat().join("")}# EOF\n`);
  const [cwd, address] = [dirname(metrics), await freeAddress()];
  execFileSync("promtool", ["tsdb", "create-blocks-from", "openmetrics", metrics, "data"], { cwd });
  const options = [`--config.file=${temporaryFile("empty.yml", "{}")}`, "--storage.tsdb.path=data", `--web.listen-address=${address}`];
  const server = spawn("prometheus", options, { cwd, stdio: "ignore" });
  t.after(() => server.kill() && once(server, "exit"));
  await started(`http://${address}/-/ready`);

  const env = { PATH: process.env.PATH, PROMETHEUS: `http://${address}`, QUERY: block("promql"), START: `${start}`, END: `${end}` };
  execFileSync("sh", ["-c", block("sh\ncurl")], { cwd, env, stdio: "pipe" });
  assert.deepEqual(totals(join(cwd, "usage.json")), [2_400, 2_400_000, null, 480_000, 300]);
});
