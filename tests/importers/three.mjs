// Has three.js load a bake in headless Chromium: three.mjs CHROMIUM BAKE
// Prints what it found as JSON, and saves a picture of each scene beside the bake.
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, bake] = process.argv.slice(2);
const folders = { bake: dirname(bake), here: dirname(fileURLToPath(import.meta.url)) };
const args = ["--disable-background-networking", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const browser = await chromium.launch({ executablePath, args });
try {
  const page = await browser.newPage();
  page.on("console", (message) => console.error(message.text()));
  // Every request is answered from a file.
  await page.route("**/*", (route) => {
    const [, folder, ...rest] = decodeURIComponent(new URL(route.request().url()).pathname).split("/");
    return folder in folders ? route.fulfill({ path: join(folders[folder], ...rest) }) : route.abort();
  });
  await page.goto("http://localhost/here/three.html");
  const look = async (url) => JSON.stringify(await (await import("./three_page.mjs")).look(url));
  const { pictures, ...seen } = JSON.parse(await page.evaluate(look, `/bake/${basename(bake)}`));
  pictures.forEach((url, level) => writeFileSync(`${bake}.${level}.png`, Buffer.from(url.split(",")[1], "base64")));
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
