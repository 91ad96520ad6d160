import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "out", ".tools"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  // Some tests pass functions to a page.
  { files: ["host/*/page/*.js", "tests/preview-page.test.mjs"], languageOptions: { globals: globals.browser } },
];
