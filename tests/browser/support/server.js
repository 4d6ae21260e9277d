// A static file server on loopback, which can misbehave in the ways that real hosts do.

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

export const STRICT_POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; " +
  "connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".csv": "text/csv",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * @typedef {object} Hosting
 * @property {string} [path] Where the site lies, with a slash at each end.
 * @property {Record<string, string>} [types] MIME types in place of the right ones.
 * @property {(name: string, url: URL) => string | Buffer | null | undefined} [replace]
 *   Other content for a file, or null for a 404.
 */

/**
 * @param {string} folder
 * @param {Hosting} [hosting]
 */
export async function serve(folder, { path = "/", types = {}, replace } = {}) {
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "/", "http://127.0.0.1");
    const name = url.pathname.slice(path.length) || "index.html";
    const replaced = url.pathname.startsWith(path) ? replace?.(name, url) : null;
    const body = replaced === undefined ? await readFile(join(folder, name)).catch(() => null) : replaced;
    const type = { ...TYPES, ...types }[extname(name)] ?? "application/octet-stream";
    response.writeHead(body === null ? 404 : 200, { "Content-Type": type, "Content-Security-Policy": STRICT_POLICY });
    response.end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}${path}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The size of some of a site's files, each counted once and compressed by itself. @param {string} folder @param {string[]} names */
export const gzippedKB = (folder, names) =>
  Math.round([...new Set(names)].reduce((sum, name) => sum + gzipSync(readFileSync(join(folder, name))).length, 0) / 1e3);

/** An address on loopback that another server can take. */
export async function freeAddress() {
  const probe = await serve("");
  probe.close();
  return new URL(probe.url).host;
}

/** Waits up to a minute for a server that is starting. @param {string} url */
export async function started(url) {
  for (let tries = 0; tries < 600 && !(await fetch(url).catch(() => null))?.ok; tries++) await sleep(100);
}
