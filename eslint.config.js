import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/", ".cache/"] },
  js.configs.recommended,
  { files: ["*.js", "test/**"], languageOptions: { globals: globals.node } },
  { files: ["internal/serve/portal/static/**"], languageOptions: { globals: globals.browser } },
];
