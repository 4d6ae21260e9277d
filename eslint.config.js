import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "**/target"] },
  js.configs.recommended,
  {
    // Tests run in Node and hand functions to the page, so both sets of names are in use.
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];
