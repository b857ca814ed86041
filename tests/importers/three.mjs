// Has three.js load a bake: three.mjs CHROMIUM BAKE
// Prints what it found as JSON, and saves a picture of each scene beside the bake.
import { writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { withPage } from "./browser.mjs";

const [chromium, bake] = process.argv.slice(2);
await withPage(chromium, dirname(bake), async (page) => {
  await page.goto("http://localhost/here/three.html");
  const look = async (url) => JSON.stringify(await (await import("./three_page.mjs")).look(url));
  const { pictures, ...seen } = JSON.parse(await page.evaluate(look, `/bake/${basename(bake)}`));
  pictures.forEach((url, level) => writeFileSync(`${bake}.${level}.png`, Buffer.from(url.split(",")[1], "base64")));
  console.log(JSON.stringify(seen));
});
