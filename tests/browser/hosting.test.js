// dist/ on the hosts that people really have. Every visit is on plain http, under a strict
// Content-Security-Policy, and fails if a request leaves the origin.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { App, SITE, launch, needs, program, projectFile, visit, visitSmall } from "./support/index.js";
import { STRICT_POLICY, freeAddress, serve, started } from "./support/server.js";

/** The first block of a language in docs/hosting.md. @param {string} language */
function documented(language) {
  return readFileSync(projectFile("docs/hosting.md"), "utf8").split(`\`\`\`${language}\n`)[1].split("```")[0];
}

/** A verdict shows that both the page and its worker ran. @param {App} app */
async function assertWorks(app) {
  assert.equal(await app.verdict(), "meets");
  assert.equal(await app.alert(), "");
}

test("it works under a sub-path", async (t) => {
  await assertWorks(await visitSmall(t, { hosting: { path: "/tools/capacity-v2/" } }));
});

test("it works when .wasm has the wrong MIME type", async (t) => {
  await assertWorks(await visitSmall(t, { hosting: { types: { ".wasm": "text/plain" } } }));
});

test("it works on an intranet: plain http under a name, and no other host to be found", async (t) => {
  const browser = await launch(["--no-proxy-server", "--host-resolver-rules=MAP planner.test 127.0.0.1, MAP * ~NOTFOUND"]);
  const site = await serve(SITE);
  t.after(() => Promise.all([browser.close(), site.close()]));
  const app = await App.create(browser, site.url.replace("127.0.0.1", "planner.test"));
  await app.goto();
  assert.equal(await app.page.evaluate(() => isSecureContext), false);
  await assertWorks(app);
  assert.deepEqual(app.faults, []);
});

const OLD_WORKER = 'postMessage("an older build");';

test("a stale worker in a cache is passed over", async (t) => {
  let served = 0;
  /** @type {import("./support/server.js").Hosting["replace"]} */
  const replace = (name, url) => (name === "worker.js" && !url.searchParams.has("fresh") && ++served ? OLD_WORKER : undefined);
  await assertWorks(await visitSmall(t, { hosting: { replace } }));
  assert.ok(served > 0);
});

test("a worker that stays stale is refused, and no plan is claimed", async (t) => {
  const app = await visitSmall(t, { hosting: { replace: (name) => (name === "worker.js" ? OLD_WORKER : undefined) } });
  assert.match(await app.alert(), /from another version/);
  assert.equal(await app.verdict(), null);
  // A reload does without the opening, whose answer is provisional.
  await app.navigate("reload");
  assert.match(await app.alert(), /from another version/);
  assert.deepEqual([await app.answer(), await app.verdict()], ["There is no plan yet.", null]);
});

test("a worker's error goes once it has recovered", async (t) => {
  let isStale = true;
  const app = await visitSmall(t, { hosting: { replace: (name) => (name === "worker.js" && isStale ? OLD_WORKER : undefined) } });
  isStale = false;
  await app.press("Try again");
  await assertWorks(app);
});

test("a host that has no .wasm files is named as the cause", async (t) => {
  const app = await visit(t, { hosting: { replace: (name) => (name.endsWith(".wasm") ? null : undefined) } });
  assert.match(await app.alert(), /answered 404 for .*\.wasm/);
});

test("opened as a file, it says how to serve it", async (t) => {
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(SITE, "index.html")).href);
  assert.match(await page.getByRole("alert").innerText(), /opened as a file/);
  assert.ok(await page.getByText("python3 -m http.server").isVisible());
});

/** @param {string} text */
const withScenario = (text) => ({ replace: (/** @type {string} */ name) => (name === "scenario.toml" ? text : undefined) });

test("a site's scenario gives the defaults, and changes no link", async (t) => {
  const app = await visit(t, { hosting: withScenario(documented("toml")) });
  const price = await app.field("fleet.on_demand_per_gpu_hour");
  assert.equal(await price.inputValue(), "2.6");
  await app.set("fleet.on_demand_per_gpu_hour", 9);
  await app.page.getByRole("button", { name: "Reset On-demand price" }).click();
  assert.equal(await price.inputValue(), "2.6");

  const sender = await visitSmall(t);
  await sender.set("demand.scale", 3);
  const recipient = await visit(t, { hosting: withScenario(documented("toml")), link: sender.page.url() });
  assert.equal(await recipient.answer(), await sender.answer());
});

test("a mistake in a site's scenario is named; a page served in its place is not one", async (t) => {
  const broken = await visit(t, { hosting: withScenario("[fleet]\nreserved_discount = 30\n") });
  assert.match(await broken.alert(), /fleet\.reserved_discount/);
  await assertWorks(await visit(t, { hosting: withScenario("<!doctype html><title>Home</title>") }));
});

test("the documented nginx set-up serves it, compressed", needs("nginx"), async (t) => {
  const root = mkdtempSync(join(tmpdir(), "loadline-nginx-"));
  chmodSync(root, 0o755);
  cpSync(SITE, join(root, "loadline"), { recursive: true, dereference: true });
  const address = await freeAddress();
  const server = documented("nginx").replace("listen 80", `listen ${address}`).replace("/srv/www", root);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${root}/${use};`);
  const config = `daemon off; pid ${root}/pid; events {} http { access_log off; ${folders.join(" ")} ${server} }`;
  writeFileSync(join(root, "nginx.conf"), config);
  const nginx = spawn(program("nginx") ?? "nginx", ["-e", "stderr", "-c", join(root, "nginx.conf")], { stdio: "ignore" });
  const [browser, exited] = [await launch(), once(nginx, "exit")];
  t.after(async () => {
    nginx.kill();
    await Promise.all([browser.close(), exited]);
    rmSync(root, { recursive: true });
  });

  const url = `http://${address}/loadline/`;
  await started(url);
  const { headers } = await fetch(`${url}loadline-worker_bg.wasm`, { method: "HEAD" });
  assert.equal(headers.get("content-type"), "application/wasm");
  assert.equal(headers.get("content-encoding"), "gzip");
  assert.equal(headers.get("content-security-policy"), STRICT_POLICY);
  const app = await App.create(browser, url);
  await app.goto();
  await assertWorks(app);
  assert.deepEqual(app.faults, []);
});
