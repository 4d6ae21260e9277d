// Loadline in Chromium, driven as a user would drive it.

import { readFile } from "node:fs/promises";
import { chromium } from "playwright-core";
import { SITE, program } from "./project.js";
import { serve } from "./server.js";

/** Each view's topics. @type {Record<string, string[]>} */
const TOPICS_BY_VIEW = {
  Plan: ["What to sign", "Why this many", "Self-host or not"],
  Demand: ["Usage", "Levers"],
  Capacity: ["GPUs needed", "Hardware", "API limits"],
  Queue: ["Queue"],
  Risks: ["Headroom", "A wrong forecast", "Stress tests"],
  Business: ["Customers and plans", "Headroom and churn"],
};
export const VIEWS = Object.keys(TOPICS_BY_VIEW);
export const TOPICS = Object.values(TOPICS_BY_VIEW).flat();

/** @param {string[]} [args] */
export function launch(args = []) {
  const executablePath = program(process.env.LOADLINE_CHROMIUM ?? "chromium", "chromium-browser", "google-chrome");
  if (!executablePath) throw new Error("Chromium is not on PATH. Install it, or name it in LOADLINE_CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-quic", ...args] });
}

/** One tab in a clean profile of its own. */
export class App {
  /**
   * @param {import("playwright-core").Browser} browser
   * @param {string} url
   * @param {import("playwright-core").BrowserContextOptions} [options]
   */
  static async create(browser, url, options) {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    context.setDefaultTimeout(Number(process.env.LOADLINE_TIMEOUT_MS ?? 120_000));
    return new App(await context.newPage(), url);
  }

  /**
   * @param {import("playwright-core").Page} page
   * @param {string} url
   * @param {string[]} [faults] Panics, uncaught errors, policy violations, native dialogs and requests to other origins.
   */
  constructor(page, url, faults = []) {
    this.faults = faults;
    this.page = page;
    this.url = url;
    page.on("pageerror", (error) => this.faults.push(error.stack ?? error.message));
    page.on("dialog", (dialog) => {
      this.faults.push(`dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) this.faults.push(message.text());
    });
    page.context().on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) this.faults.push(`request: ${request.url()}`);
    });
  }

  /** @param {string} [link] A fragment, or a link of which only the fragment counts. */
  async goto(link = "") {
    await this.page.goto(this.url + new URL(link, this.url).hash);
    await this.idle();
  }

  /** Waits until no import or simulation runs, and the page is painted. */
  async idle() {
    do {
      await this.page.locator("body:not([data-busy])").waitFor({ state: "attached" });
      await this.page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
    } while (await this.page.locator("body[data-busy]").count());
    this.faults.push(...(await this.page.locator(".crash").allTextContents()));
  }

  /** Waits for the quick figure of the inputs on screen, or for their confirmed plan. */
  quickFigure() {
    return this.page.getByTestId("standing").filter({ hasNotText: "Updating" }).waitFor({ state: "attached" });
  }

  /** @param {string[] | {name: string, mimeType: string, buffer: Buffer}[]} files */
  async open(...files) {
    await this.page.getByTestId("open").setInputFiles(files);
    await this.idle();
  }

  /** Goes to a topic without waiting for its figures. @param {string} topic */
  async turnTo(topic) {
    const view = VIEWS.find((name) => TOPICS_BY_VIEW[name].includes(topic)) ?? topic;
    await this.page.getByRole("tab", { name: view, exact: true }).click();
    if (view !== topic) await this.page.getByRole("group", { name: "Topics" }).getByRole("button", { name: topic }).click();
  }

  /** @param {string} topic */
  async view(topic) {
    await this.turnTo(topic);
    await this.idle();
  }

  /** @param {string | RegExp} name */
  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** @param {string | RegExp} name */
  async press(name) {
    await this.button(name).click();
    await this.idle();
  }

  /** @param {string} name */
  async example(name) {
    await this.page.getByText("Examples", { exact: true }).click();
    await this.page.locator(".menu-list").getByRole("button", { name }).first().click();
    await this.idle();
  }

  /** @param {"goBack" | "goForward" | "reload"} move */
  async navigate(move) {
    await this.page[move]();
    await this.idle();
  }

  /** Saves the plan in the browser, and leaves the dialog open. @param {string} name */
  async save(name) {
    await this.press("Scenarios");
    await this.page.getByRole("dialog").getByLabel("Name").fill(name);
    await this.press("Save in this browser");
  }

  /** @param {import("playwright-core").Locator} button */
  async download(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return readFile(await download.path());
  }

  async scenarioFile() {
    await this.press("Scenarios");
    const bytes = await this.download(this.button("Download scenario file"));
    await this.page.keyboard.press("Escape");
    return bytes.toString();
  }

  /** Another tab of the same profile. @param {string} [link] */
  async newTab(link) {
    const tab = new App(await this.page.context().newPage(), this.url, this.faults);
    await tab.goto(link);
    return tab;
  }

  /**
   * A key's field, switch or list. One that is not on screen is found by its key, as a user would by its name.
   * @param {string} key
   */
  async field(key) {
    const field = this.page.locator(`[data-param="${key}"]:not([type=range])`).first();
    if (!(await field.count())) await this.page.getByRole("searchbox", { name: "Find an input" }).fill(key);
    await field.evaluate((element) => {
      for (let fold = element.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
    });
    return field;
  }

  /** Unfolds the side panel's list of every input. */
  async unfoldInputs() {
    for (const folds = this.page.locator("aside details:not([open])"); await folds.count(); await this.idle()) {
      await folds.evaluateAll((all) => all.forEach((fold) => fold.setAttribute("open", "")));
    }
  }

  /** What a key's field shows. @param {string} key */
  async value(key) {
    return (await this.field(key)).inputValue();
  }

  /**
   * Adds a name to a filter or to a role's columns.
   * @param {string} list
   * @param {string} name
   */
  async pick(list, name) {
    const field = this.page.getByRole("combobox", { name: list, exact: true });
    await field.fill(name);
    await field.press("Enter");
    await this.idle();
  }

  /** What stands beside the answer as changing it. */
  inForce() {
    return this.page.getByRole("list", { name: "In force" }).getByRole("listitem").allInnerTexts();
  }

  /**
   * Enters a value as the field shows it, so a share as a percentage.
   * @param {string} key
   * @param {string | number | boolean} value
   */
  async set(key, value) {
    const field = await this.field(key);
    if (typeof value === "boolean") await field.setChecked(value);
    else if (await field.evaluate((element) => element.tagName === "SELECT")) await field.selectOption(String(value));
    else await field.fill(String(value)).then(() => field.blur());
    await this.idle();
  }

  /** The worker jobs that have finished since the last call, each timed from its sending to its reply. */
  jobs() {
    return this.page.evaluate(() => {
      const measures = performance.getEntriesByType("measure");
      performance.clearMeasures();
      return measures.map(({ name, duration }) => ({ name, ms: duration }));
    });
  }

  /** Starts to watch the page's thread. The result describes its tasks of over 50 ms since it was last called. */
  async longTasks() {
    const tasks = await this.page.evaluateHandle(() => {
      /** @type {PerformanceEntry[]} */
      const entries = [];
      new PerformanceObserver((list) => entries.push(...list.getEntries())).observe({ type: "longtask" });
      return entries;
    });
    return async () => {
      const durations = await tasks.evaluate((entries) => entries.splice(0).map(({ duration }) => duration));
      return durations.length ? `${durations.length}, the longest ${Math.max(...durations)} ms` : "none";
    };
  }

  /** Each worker's WebAssembly memory in bytes. It never shrinks, so this is its peak. */
  workerMemory() {
    const bytes = async () => {
      const module = await import(`./loadline-worker.js${location.search}`);
      return /** @type {number} */ ((await module.default()).memory.buffer.byteLength);
    };
    return Promise.all(this.page.workers().map((worker) => worker.evaluate(bytes)));
  }

  /** How many pages it prints on: of A4, and of Letter. */
  async printedPages() {
    const counts = [];
    for (const format of ["A4", "Letter"]) {
      counts.push((await this.page.pdf({ format })).toString("latin1").match(/\/Type \/Page\b/g)?.length ?? 0);
    }
    return counts;
  }

  answer() {
    return this.page.getByTestId("answer").innerText();
  }

  /** `meets`, `misses` or `close`; null until the plan is confirmed. */
  verdict() {
    return this.page.getByTestId("answer").getAttribute("data-verdict");
  }

  /** The answer, its verdict and the four figures beside it. */
  async headline() {
    return [await this.answer(), await this.verdict(), ...(await this.page.locator(".answer .stat-value").allInnerTexts())];
  }

  /** All errors on screen, as one text. */
  async alert() {
    return (await this.page.getByRole("alert").allInnerTexts()).join("\n");
  }

  /** @param {string | RegExp} label The value of the first figure with this label. */
  stat(label) {
    const named = this.page.locator(".stat-label").getByText(label, { exact: true });
    return this.page.locator(".stat", { has: named }).locator(".stat-value").first().innerText();
  }

  /** @param {string} label The cells of the table with this label, header first. */
  table(label) {
    const rows = this.page.getByRole("group", { name: label, exact: true }).locator("tr");
    return rows.evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent ?? "")));
  }
}

/**
 * Opens the built site, runs `action`, and closes everything.
 * @template T
 * @param {(app: App) => Promise<T>} action
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function withApp(action, options) {
  const [browser, site] = await Promise.all([launch(), serve(SITE)]);
  try {
    const app = await App.create(browser, site.url, options);
    await app.goto();
    return await action(app);
  } finally {
    site.close();
    await browser.close();
  }
}
