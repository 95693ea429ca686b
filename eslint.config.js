import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "perfbisect-*/", "web/uplot/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["web/**"], languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } } },
  // Tests and benchmarks run in Node.js, and send functions into the page.
  {
    files: ["tests/**", "bench/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
