// Prints the Khronos validator's findings about one .glb or .gltf, as JSON.
const { readFileSync } = require("fs");
const { dirname, join } = require("path");

const file = process.argv[2];
const externalResourceFunction = async (uri) => new Uint8Array(readFileSync(join(dirname(file), decodeURIComponent(uri))));
require("gltf-validator")
  .validateBytes(new Uint8Array(readFileSync(file)), { externalResourceFunction, maxIssues: 0 })
  .then((report) => console.log(JSON.stringify(report.issues)));
