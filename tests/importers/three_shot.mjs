// Saves a picture of a web bake's own page: three_shot.mjs CHROMIUM PAGE QUERY WIDTH HEIGHT OUT.png [--no-look]
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { withPage } from "./browser.mjs";

const [chromium, file, query, width, height, path, noLook] = process.argv.slice(2);
await withPage(chromium, dirname(file), async (page) => {
  if (noLook) {
    const body = readFileSync(join(dirname(file), "dunebake.js"), "utf8").replace("mesh.material = material", "mesh");
    await page.route("**/dunebake.js", (route) => route.fulfill({ body, contentType: "text/javascript" }));
  }
  const failed = new Promise((_, reject) => {
    page.on("pageerror", reject);
    page.on("console", (message) => message.type() === "error" && reject(new Error(message.text())));
  });
  await page.setViewportSize({ width: Number(width), height: Number(height) });
  const drawn = async () => {
    await page.goto(`http://localhost/bake/${encodeURIComponent(basename(file))}?${query}`);
    await page.waitForSelector("#status", { state: "detached" });
    await page.screenshot({ path });
  };
  await Promise.race([failed, drawn()]);
});
