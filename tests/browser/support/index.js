// What a browser test imports.

import assert from "node:assert/strict";
import { after } from "node:test";
import { SMALL_PLAN } from "./logs.js";
import { App, launch } from "./page.js";
import { SITE } from "./project.js";
import { serve } from "./server.js";

export * from "./page.js";
export * from "./project.js";

/** @type {ReturnType<typeof launch> | undefined} */
let browser;
after(async () => (await browser)?.close());

/**
 * @typedef {object} Visit
 * @property {string} [link]
 * @property {import("./server.js").Hosting} [hosting]
 * @property {import("playwright-core").BrowserContextOptions} [context] Zone, locale, theme, size.
 * @property {(app: App) => Promise<unknown>} [before] Runs before the page loads.
 * @property {boolean} [isPassing] Goes on once the page is drawn, for a test that opens something else at once.
 */

/**
 * Opens the site in a clean profile, under a strict Content-Security-Policy. The test fails if the
 * page panics, breaks that policy or makes a request to another origin.
 * @param {import("node:test").TestContext} test
 * @param {Visit} [options]
 */
export async function visit(test, { link, hosting, context, before, isPassing } = {}) {
  const site = await serve(SITE, hosting);
  const app = await App.create(await (browser ??= launch()), site.url, context);
  test.after(async () => {
    site.close();
    await app.page.context().close();
    assert.deepEqual(app.faults, []);
  });
  await before?.(app);
  await (isPassing ? app.page.goto(site.url).then(() => app.page.getByRole("tablist").waitFor()) : app.goto(link));
  return app;
}

/**
 * As {@link visit}, on a site whose own scenario settles at once, for tests that have no need of the sample.
 * @param {import("node:test").TestContext} test
 * @param {Visit} [options]
 */
export function visitSmall(test, { hosting, ...options } = {}) {
  /** @type {import("./server.js").Hosting["replace"]} */
  const replace = (name, url) => (name === "scenario.toml" ? SMALL_PLAN : hosting?.replace?.(name, url));
  return visit(test, { ...options, hosting: { ...hosting, replace } });
}
