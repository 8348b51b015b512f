// Does whole jobs in a running portal: node run.js BROWSER PROGRAM URL [PATTERN].
// PATTERN chooses among "WAY JOB", such as "phone tasks".
import puppeteer from "puppeteer-core";
import * as jobs from "./jobs.js";
import { Person } from "./person.js";

const [browserName, executablePath, site, pattern = ""] = process.argv.slice(2);

const ways = {
  desktop: { by: "pointer", width: 1280, height: 800 },
  phone: { by: "pointer", width: 375, height: 740, audits: true },
  keyboard: { by: "keyboard", width: 1024, height: 700 },
};

// Neither browser can look up a name, so they reach only the portal.
const launching = {
  chromium: {
    browser: "chrome",
    args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  },
  firefox: { browser: "firefox", extraPrefsFirefox: { "network.dns.disabled": true, "network.proxy.type": 0 } },
};

const browser = await puppeteer.launch({ ...launching[browserName], executablePath, networkEnabled: false, timeout: 120_000 });
try {
  const page = await browser.newPage(), errors = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => errors.push(String(error)));
  // A refusal by the server is logged too, and some jobs provoke one.
  page.on("console", (m) => m.type() === "error" && !m.text().startsWith("Failed to load") && errors.push(m.text()));
  page.on("dialog", (dialog) => dialog.accept());
  for (const [wayName, way] of Object.entries(ways)) {
    await page.setViewport({ width: way.width, height: way.height });
    for (const [name, job] of Object.entries(jobs).filter(([name]) => `${wayName} ${name}`.match(pattern))) {
      const began = Date.now();
      await job(new Person(page, site, way, wayName.slice(0, 3) + "zor")).catch((error) => errors.push(error.stack));
      console.log(errors.length > 0 ? "FAIL" : "ok", wayName, name, `${Date.now() - began} ms`, ...errors);
      if (errors.splice(0).length > 0) process.exitCode = 1;
    }
  }
} finally {
  await browser.close();
}
