import { createRequire } from "node:module";

const installed = createRequire(new URL("../../.deps/lint-plugins/", import.meta.url));

export default [
  installed("@eslint/js").configs.recommended,
  ...installed("typescript-eslint").configs.strict,
  // Tests have no annotations.
  { files: ["tests/**"], languageOptions: { globals: { console: "readonly" } } },
  {
    files: ["profiles/**"],
    languageOptions: { parserOptions: { project: `${import.meta.dirname}/tsconfig.json` } },
    rules: {
      // tsc finds these, and knows Node's globals.
      "no-undef": "off",
      // A verdict that is not awaited is a call that runs undecided.
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
    },
  },
];
