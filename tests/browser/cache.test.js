// A team that serves a coding agent, from its log of sessions to the memo.

import assert from "node:assert/strict";
import { test } from "node:test";
import { visitSmall } from "./support/index.js";
import { file, seeded } from "./support/logs.js";

const PLAN = `
deployment = { kv_tokens = 1000000, speed = 0.3 }
target.ttft_ms = 20000
fleet.max_burst_replicas = 0
`;

/** An hour of sessions whose ten calls each add 4,000 tokens, so that 45 of 55 parts were sent before. */
function sessions() {
  const random = seeded(1);
  const rows = Array.from({ length: 9_000 }, (_, call) => {
    const [session, turn] = [Math.floor(call / 10), call % 10];
    return [4 * session + 10 * (turn + random()), `secret-${session}`, 4_000 * (turn + 1), 1];
  });
  return file("agent.csv", ["time_s,session,input_tokens,output_tokens", ...rows].join("\n"));
}

test("a log of sessions is planned with routing by prefix, and its link keeps the hit rate", async (t) => {
  const app = await visitSmall(t);
  await app.open(file("plan.toml", PLAN));
  await app.open(sessions());
  assert.match(await app.page.getByRole("group", { name: "Alternatives" }).innerText(), /Routing by load/);

  await app.view("GPUs needed");
  const card = (/** @type {typeof app} */ tab) => tab.page.locator(".card", { hasText: "What routing by prefix saves" }).innerText();
  assert.match(await card(app), /Prompts repeat 82% of their tokens[^]*Routing by load would cost \$[\d.]+k a month, which is \$[\d.]+k more/);
  assert.doesNotMatch(JSON.stringify(await app.scenarioFile()), /secret/);
  const received = await app.newTab(app.page.url());
  await received.view("GPUs needed");
  assert.match(await card(received), /Prompts repeat 82% of their tokens/);

  await app.press("Report");
  assert.match(await app.page.locator(".report article").innerText(), /most of its prompt cached[^]*Prompts repeat 82%/);
});
