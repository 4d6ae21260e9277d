// Runs the opening off the page's thread. It gets the compiled module and what is being opened, and answers with
// what `firstAnswer` found, or with an empty list. The query names the build, as in worker.js.

const loading = import(`./loadline-opening.js${location.search}`).catch(() => undefined);

addEventListener("message", async ({ data: { module, fragment, scenario } }) => {
  try {
    const opening = await loading;
    await opening.default({ module_or_path: module });
    postMessage(opening.firstAnswer(fragment, scenario) ?? []);
  } catch {
    // The page meets the same fault, and explains it.
    postMessage([]);
  }
});
