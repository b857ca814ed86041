// Runs the page of a bake with --3d-tiles, and prints what it saw as JSON.
//
//     stream.mjs CHROMIUM FOLDER settle QUERY [OUT.png]    what a still camera at 1080p loads
//     stream.mjs CHROMIUM FOLDER fly PATH.json OUT.png     the background's pixels along [eye, target] pairs
import { statSync } from "node:fs";
import { join } from "node:path";
import { withPage } from "./browser.mjs";

const [chromium, folder, mode, argument, picture] = process.argv.slice(2);
const open = async (page, query) => {
  await page.goto(`http://localhost/bake/tiles.html?${query}`);
  await page.waitForSelector("#status", { state: "detached" });
};
const isSettled = () => {
  const { queued, downloading, parsing } = bake.tiles.stats;
  return bake.tiles.visibleTiles.size > 0 && queued + downloading + parsing === 0 && !bake.tiles.processNodeQueue.running;
};

/** Meshes come one at a time, as over a slow line, and nothing is drawn until all are there. */
async function settle(page) {
  let [bytes, files, wholeAfter, line] = [0, 0, null, Promise.resolve()];
  const step = () => page.evaluate(() => ((renderer.draw ??= renderer.render), (renderer.render = () => {}), draw()));
  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.route(/\/bake\/(tree\/|tileset)/, (route) => {
    const path = join(folder, new URL(route.request().url()).pathname.slice("/bake/".length));
    if (!path.endsWith(".glb")) return (bytes += statSync(path).size), route.fulfill({ path });
    line = line.then(async () => {
      await page.waitForSelector("#status", { state: "detached" });
      await step();
      [bytes, files] = [bytes + statSync(path).size, files + 1];
      await route.fulfill({ path });
      await page.waitForFunction((count) => (draw(), bake.tiles.stats.loaded >= count), files, { polling: 50 });
      if (await page.evaluate(() => (draw(), bake.tiles.visibleTiles.size > 0))) wholeAfter ??= bytes;
    });
  });
  await open(page, argument);
  for (let calm = 0; calm < 5; calm = (await page.evaluate(isSettled)) ? calm + 1 : 0) await step(), await page.waitForTimeout(100);
  const shown = await page.evaluate(() => ({ meshes: bake.tiles.visibleTiles.size, colliders: bake.colliders.length }));
  if (picture) await page.evaluate(() => ((renderer.render = renderer.draw), draw())), await page.screenshot({ path: picture });
  return { ...shown, files, bytes, wholeAfter };
}

/** It does not wait for meshes on the way. The last frame is drawn again with one of them taken out. */
async function fly(page) {
  const path = JSON.parse(argument);
  await page.setViewportSize({ width: 480, height: 270 });
  await open(page, `eye=${path[0][0]}&target=${path[0][1]}&error=2`);
  await page.waitForFunction(() => bake.tiles.visibleTiles.size > 0, null, { polling: 50 });
  const frame = ([eye, target]) => {
    scene.background = scene.fog?.color.clone().setRGB(1, 0, 1);
    camera.position.set(...eye), controls.target.set(...target), controls.update(), draw();
    const [gl, { width, height }] = [renderer.getContext(), renderer.domElement];
    const pixels = new Uint8Array(4 * width * height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    // One of a pixel's four samples is enough.
    let background = 0;
    for (let at = 0; at < pixels.length; at += 4) background += Math.min(pixels[at], pixels[at + 2]) - pixels[at + 1] > 25;
    return { background, depths: [...new Set([...bake.tiles.visibleTiles].map((tile) => tile.internal.depth))] };
  };
  const frames = [];
  for (const stop of path) frames.push(await page.evaluate(frame, stop)), await page.waitForTimeout(30);
  await page.waitForFunction(isSettled, null, { polling: 100 });
  await page.screenshot({ path: picture });
  await page.evaluate(() => bake.tiles.visibleTiles.forEach((tile) => (tile.engineData.scene.visible = tile.children.length > 0)));
  return { frames, withoutLeaves: await page.evaluate(frame, path.at(-1)) };
}

await withPage(chromium, folder, async (page) => {
  const failed = new Promise((_, reject) => {
    page.on("pageerror", reject);
    page.on("console", (message) => message.type() === "error" && reject(new Error(message.text())));
  });
  console.log(JSON.stringify(await Promise.race([failed, { settle, fly }[mode](page)])));
});
