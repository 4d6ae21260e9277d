// Loads the worker. Its files have no hash in their names, so they take this script's query, which
// names the build: a cache then cannot hand an old engine to a new page.

import(`./loadline-worker.js${location.search}`)
  .then((worker) => worker.default({ module_or_path: `loadline-worker_bg.wasm${location.search}` }))
  .catch((/** @type {Error} */ error) => postMessage(`not loaded: ${error.message}`));
