// Starts the page. It is a classic script, so that it can still explain itself under file://.
//
// The opening comes first: a small program that paints the provisional answer. Then the page is downloaded.

(() => {
  const { js = "", wasm = "" } = document.currentScript?.dataset ?? {};

  /** How long the opening may compute before the page is loaded without its answer. */
  const PATIENCE_MS = 5_000;

  /** The site's own scenario, which takes the sample's place. Some hosts answer any path with a page. */
  async function siteScenario() {
    const response = await fetch("scenario.toml", { cache: "no-cache" }).catch(() => undefined);
    const text = response?.ok ? await response.text() : "";
    return text.trimStart().startsWith("<") ? "" : text;
  }

  /** @param {string} file */
  async function compile(file) {
    const response = await fetch(file);
    if (!response.ok) throw new Error(`the server answered ${response.status} for ${file}`);
    // Streaming insists on the right MIME type, which not every server sends.
    return response.headers.get("Content-Type") === "application/wasm"
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer());
  }

  /**
   * What the opening finds: the answer's sentence, whether it is the sample's, and the jobs behind it.
   * @param {Promise<string>} siteText
   * @returns {Promise<[string?, boolean?, unknown[]?]>}
   */
  async function firstAnswer(siteText) {
    // The opening's files have no hash in their names, so they borrow the page's.
    const query = `?with=${wasm.split("/").pop()}`;
    const worker = new Worker(`opening.js${query}`, { type: "module" });
    try {
      const reply = new Promise((resolve) => {
        worker.addEventListener("message", ({ data }) => resolve(data));
        worker.addEventListener("error", () => resolve([]));
      });
      const [module, scenario] = await Promise.all([compile(`loadline-opening_bg.wasm${query}`), siteText]);
      worker.postMessage({ module, scenario, fragment: location.hash });
      return await Promise.race([reply, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, []))]);
    } finally {
      worker.terminate();
    }
  }

  /** The theme that the page will take: the one that was chosen there, or else the system's. */
  function theme() {
    const ofSystem = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    try {
      return localStorage.getItem("loadline.theme") ?? ofSystem;
    } catch {
      return ofSystem;
    }
  }

  /** @param {Promise<string>} siteText */
  async function showFirstAnswer(siteText) {
    const [sentence, isSample, jobs] = await firstAnswer(siteText);
    const template = document.querySelector("#boot template");
    if (!sentence || !(template instanceof HTMLTemplateElement)) return;
    template.content.querySelector("[data-testid=answer]")?.replaceChildren(sentence);
    if (!isSample) template.content.querySelector(".subject")?.replaceChildren();
    document.querySelector("#boot h1")?.replaceWith(template.content);
    document.getElementById("boot")?.classList.add("answered");
    Object.assign(window, { openingJobs: jobs });
    // It is painted before the page takes the thread. A tab in the background has no frames to wait for.
    await new Promise((painted) => {
      requestAnimationFrame(() => setTimeout(painted));
      setTimeout(painted, 200);
    });
  }

  async function start() {
    document.documentElement.className = theme();
    if (location.protocol === "file:") throw new Error("it was opened as a file");
    const siteText = siteScenario();
    // An entry with a state is a reload or a way back: the page is in the cache, and has a record that is more
    // exact than the link. And whatever stops the opening, the page either does without it or explains it.
    if (history.state === null) await showFirstAnswer(siteText).catch(() => undefined);
    const address = new URL(js, location.href).href;
    const [page, module, scenario] = await Promise.all([import(address), compile(wasm), siteText]);
    document.getElementById("boot")?.setAttribute("data-scenario", scenario);
    await page.default({ module_or_path: module });
  }

  start().catch((/** @type {Error} */ error) => {
    const status = document.getElementById("boot-status");
    status?.setAttribute("role", "alert");
    status?.replaceChildren(`Loadline could not start: ${error.message}.`);
    document.getElementById("boot")?.classList.add("failed");
    document.body.removeAttribute("data-busy");
  });
})();
