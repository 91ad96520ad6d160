import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "fuzz/target", "out", ".tools", "host/page/runtime/vendor", "shared/blocks/blocks"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.mjs", "npm/*.js"], languageOptions: { globals: globals.node } },
  // A template's page uses what its scripts declare.
  {
    files: ["shared/template*/**/*.js", "bench/films/object/*.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, __hyperframes: "readonly" } },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
  // Some tests pass functions to a page.
  {
    files: [
      "host/app/site/*.js",
      "host/page/runtime/**/*.js",
      "host/studio/page/**/*.js",
      "tests/preview-page.test.mjs",
    ],
    languageOptions: { globals: globals.browser },
  },
];
