// Opens a page in headless Chromium, and answers every request from a file.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const here = dirname(fileURLToPath(import.meta.url));

/**
 * The page is served /bake/ from the folder, /here/ from this one, and any package of a CDN from the installed one.
 * @param {string} executablePath @param {string} bake A folder. @param {(page: import("playwright-core").Page) => Promise<void>} use
 */
export async function withPage(executablePath, bake, use) {
  const args = ["--disable-background-networking", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
  const browser = await chromium.launch({ executablePath, args });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(600_000);
    page.on("console", (message) => console.error(message.text()));
    const folders = { bake, here, npm: join(here, "node_modules") };
    await page.route("**/*", (route) => {
      const path = decodeURIComponent(new URL(route.request().url()).pathname).replace(/^(\/npm\/[^/@]*)@[^/]*/, "$1");
      const [, folder, ...rest] = path.split("/");
      return folder in folders ? route.fulfill({ path: join(folders[folder], ...rest) }) : route.abort();
    });
    await use(page);
  } finally {
    await browser.close();
  }
}
