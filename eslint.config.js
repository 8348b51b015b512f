import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/", ".cache/", "internal/serve/portal/static/lib/"] },
  js.configs.recommended,
  { files: ["*.js", "test/**"], languageOptions: { globals: globals.node } },
  { files: ["internal/serve/portal/static/**", "internal/serve/oauth/*.js", "bench/*.js"], languageOptions: { globals: globals.browser } },
];
