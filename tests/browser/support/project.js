// Where the built site, the command line, the corpus and the browsers are.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

/** @param {string} path From the project's root. */
export const projectFile = (path) => resolve(import.meta.dirname, "../../..", path);

export const SITE = projectFile(process.env.LOADLINE_SITE ?? "dist");
export const CLI = projectFile(process.env.LOADLINE_CLI ?? "target/release/loadline");
const CORPUS = projectFile(process.env.LOADLINE_CORPUS ?? "../shared");

/** @param {string} path */
export const corpus = (path) => join(CORPUS, path);

/** The options of a test that reads the corpus. */
export const needsCorpus = { skip: !existsSync(corpus("usage")) && "LOADLINE_CORPUS names no corpus" };

/** @param {string[]} args */
export function loadline(...args) {
  return execFileSync(CLI, args, { cwd: projectFile(""), encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** @param {string[]} args */
export const loadlineJson = (...args) => JSON.parse(loadline(...args, "--json"));

/** @param {string[]} names The first of these that is on PATH, or in a system folder. */
export function program(...names) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(existsSync);
}

/**
 * The options of a test that runs a program. CI installs them all, and skips nothing.
 * @param {string[]} names
 */
export const needs = (...names) => ({ skip: !process.env.CI && !program(...names) && `${names[0]} is not installed` });
