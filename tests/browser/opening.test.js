// The first answer, which a small program paints before the page and its worker are downloaded.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { App, SITE, launch, loadlineJson } from "./support/index.js";
import { SMALL_PLAN, temporaryFile } from "./support/logs.js";
import { gzippedKB, serve } from "./support/server.js";
import { holdWorkers } from "./support/workers.js";

const browser = await launch();
after(() => browser.close());

/**
 * Begins a visit in which no plan ever settles, and the page's module arrives only after `loadPage`.
 * @param {import("node:test").TestContext} t
 * @param {{link?: string, siteScenario?: string, hasOpening?: boolean}} options
 */
async function begin(t, { link = "", siteScenario, hasOpening = true }) {
  /** @type {string[]} */
  const served = [];
  const replace = (/** @type {string} */ name) => {
    if (name === "scenario.toml") return siteScenario;
    served.push(name);
    return !hasOpening && name.includes("opening") ? null : undefined;
  };
  const site = await serve(SITE, { replace });
  const app = await App.create(browser, site.url);
  t.after(async () => {
    site.close();
    await app.page.context().close();
    assert.deepEqual(app.faults, []);
  });
  await holdWorkers(app);
  await app.page.addInitScript(() => {
    Reflect.set(window, "heldJob", "Settle");
    // However slow the machine, the boot script waits for the opening.
    const wait = setTimeout;
    Reflect.set(window, "setTimeout", (run, ms, ...args) => (ms === 5_000 ? 0 : wait(run, ms, ...args)));
  });
  let release = () => {};
  const released = new Promise((resolve) => (release = () => resolve(undefined)));
  await app.page.route(/\/loadline-page[^/]*\.wasm$/, (route) => released.then(() => route.continue()));
  await app.page.goto(site.url + new URL(link, site.url).hash);
  async function loadPage() {
    release();
    await app.page.locator("#boot").waitFor({ state: "detached" });
  }
  return { app, served, loadPage };
}

const linkTo = (/** @type {string} */ text) => loadlineJson("link", temporaryFile("scenario.toml", text)).link;
const TWO_WORKLOADS = `${SMALL_PLAN}
[[workloads]]
name = "Chat"
[[workloads]]
name = "Search"
demand.quick = { requests = 20, per = "second" }
`;

const CASES = {
  "the sample": () => ({}),
  "a site's own scenario": () => ({ siteScenario: SMALL_PLAN }),
  "a link, on a site with its own scenario": () => ({ link: linkTo(SMALL_PLAN.replace("requests = 1", "requests = 30")), siteScenario: SMALL_PLAN }),
  "a link with two workloads": () => ({ link: linkTo(TWO_WORKLOADS) }),
};

for (const [name, options] of Object.entries(CASES)) {
  test(`the first answer for ${name} comes within 800 kB, and is the page's own quick figure`, async (t) => {
    const { app, served, loadPage } = await begin(t, options());
    const first = await app.answer();
    assert.ok(gzippedKB(SITE, served) <= 800, served.join());
    assert.deepEqual([await app.page.getByTestId("standing").innerText(), await app.verdict()], ["Provisional", null]);
    assert.equal(await app.page.locator(".sample").count(), name === "the sample" ? 1 : 0);

    // The page takes it over, and no worker works it out again.
    await loadPage();
    assert.deepEqual([await app.answer(), await app.jobs()], [first, []]);

    const without = await begin(t, { ...options(), hasOpening: false });
    await without.loadPage();
    await without.app.page.getByTestId("answer").filter({ hasText: / (a month|in month 1)/ }).waitFor();
    assert.equal(await without.app.answer(), first);
  });
}

test("a link that does not open gets no first answer", async (t) => {
  const { app, served, loadPage } = await begin(t, { link: linkTo(SMALL_PLAN).slice(0, -20) });
  while (!served.some((name) => name.startsWith("loadline-page"))) await app.page.waitForTimeout(50);
  assert.equal(await app.page.getByTestId("answer").count(), 0);
  await loadPage();
  assert.match(await app.alert(), /cut short/);
});
