// Starts the page. It is a classic script, so that it can still explain itself under file://.

(() => {
  const { js = "", wasm = "" } = document.currentScript?.dataset ?? {};

  /** The site's own scenario, which takes the sample's place. Some hosts answer any path with a page. */
  async function siteScenario() {
    const response = await fetch("scenario.toml", { cache: "no-cache" }).catch(() => undefined);
    const text = response?.ok ? await response.text() : "";
    return text.trimStart().startsWith("<") ? "" : text;
  }

  async function compile() {
    const response = await fetch(wasm);
    if (!response.ok) throw new Error(`the server answered ${response.status} for ${wasm}`);
    // Streaming insists on the right MIME type, which not every server sends.
    return response.headers.get("Content-Type") === "application/wasm"
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer());
  }

  async function start() {
    if (location.protocol === "file:") throw new Error("it was opened as a file");
    const address = new URL(js, location.href).href;
    const [page, module, scenario] = await Promise.all([import(address), compile(), siteScenario()]);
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
