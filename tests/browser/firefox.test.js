// The main job in Firefox. Playwright drives only its own build of it, so this uses Puppeteer.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { SITE, VIEWS, needs, program, projectFile, visit } from "./support/index.js";
import { requestLog, temporaryFile } from "./support/logs.js";
import { serve } from "./support/server.js";

const NAMES = ["firefox-esr", "firefox"];

test("Firefox imports, fits, simulates and draws, with Chromium's numbers", needs(...NAMES), async (t) => {
  const files = [temporaryFile("log.csv", requestLog(40_000)), projectFile("tests/fixtures/page/sweep.csv")];
  const chromium = await visit(t, { isPassing: true });
  await chromium.open(...files);
  await chromium.set("demand.scale", 12);

  const site = await serve(SITE);
  t.after(site.close);
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: program(...NAMES),
    defaultViewport: { width: 1440, height: 900 },
    timeout: 120_000,
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  /** @type {unknown[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  const idle = () => page.waitForSelector("body:not([data-busy])");

  await page.goto(site.url);
  await page.waitForSelector("[role=tablist]");
  await (await page.$("input[data-testid=open]"))?.uploadFile(...files);
  await page.waitForSelector("[data-testid=import-report]");
  await idle();
  await page.click("[data-param='demand.scale'][type=text]", { count: 3 });
  await page.keyboard.type("12\n");
  await idle();

  for (const [index, view] of VIEWS.entries()) {
    await chromium.page.getByRole("tab", { name: view }).click();
    await chromium.idle();
    await page.click(`[role=tab]:nth-child(${index + 1})`);
    // Business has no chart until there are customers.
    const hasChart = (await chromium.page.locator("canvas").count()) > 0;
    assert.ok(hasChart || view === "Business", view);
    if (hasChart) await page.waitForFunction(() => [...document.querySelectorAll("canvas")].some(({ width }) => width > 300));
    await idle();
    const shown = "[data-testid=answer], .view :is(.stat-value, .caption, td)";
    const texts = await page.$$eval(shown, (all) => all.map((element) => element.textContent));
    assert.deepEqual(texts, await chromium.page.locator(shown).allTextContents(), view);
  }
  assert.deepEqual([errors, await page.$$eval("[role=alert]", (all) => all.length)], [[], 0]);
});
