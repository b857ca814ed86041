// The part of three.mjs that runs in the browser.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** @param {string} url */
export async function look(url) {
  const gltf = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).loadAsync(url);
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(1280, 720);
  const pictures = gltf.scenes.map((scene) => draw(renderer, scene));
  draw(renderer, gltf.scene);
  const drawn = renderer.info.render.triangles;
  const scenes = gltf.scenes.map(corners);
  return { version: THREE.REVISION, drawn, scenes, pictures, field: await field(scenes[0]) };
}

/** @param {THREE.WebGLRenderer} renderer @param {THREE.Group} level @returns {string} a data URL */
function draw(renderer, level) {
  const sun = new THREE.DirectionalLight(0xfff2dd, 3);
  sun.position.set(-1, 0.55, 0.3);
  const scene = new THREE.Scene().add(level, sun, new THREE.HemisphereLight(0xaac8ff, 0x806040, 0.9));
  scene.background = new THREE.Color(0x9db8dc);
  level.traverse((part) => (part.frustumCulled = false));
  const camera = new THREE.PerspectiveCamera(45, 16 / 9, 1, 2000);
  camera.position.set(40, 70, 150);
  camera.lookAt(0, 5, 0);
  renderer.render(scene, camera);
  return renderer.domElement.toDataURL();
}

/** @param {THREE.Group} level @returns {number[]} in world space, rounded as a GPU would */
function corners(level) {
  const numbers = [];
  level.traverseVisible((part) => {
    for (const index of part.geometry?.index.array ?? []) {
      const point = part.getVertexPosition(index, new THREE.Vector3()).applyMatrix4(part.matrixWorld);
      numbers.push(...point.toArray().map(Math.fround));
    }
  });
  return numbers;
}

/**
 * Runs the exported GLSL on each point.
 * @param {number[]} points
 * @returns {Promise<number[]>} the field's largest size there, and its least value a little way out
 */
async function field(points) {
  const gl = document.createElement("canvas").getContext("webgl2");
  const include = await (await fetch("/bake/field.glsl")).text();
  const main = `in vec3 p; out vec2 values;
    void main() { values = vec2(dunebake_field(p), dunebake_field(p + 0.1 * dunebake_normal(p))); }`;
  const program = gl.createProgram();
  for (const [stage, code] of [[gl.VERTEX_SHADER, include + main], [gl.FRAGMENT_SHADER, "void main() {}"]]) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, `#version 300 es\n${code}`);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  }
  gl.transformFeedbackVaryings(program, ["values"], gl.INTERLEAVED_ATTRIBS);
  gl.linkProgram(program);
  gl.useProgram(program);

  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(points), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
  const values = new Float32Array((points.length / 3) * 2).fill(NaN);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
  gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, values, gl.STATIC_READ);
  gl.enable(gl.RASTERIZER_DISCARD);
  gl.beginTransformFeedback(gl.POINTS);
  gl.drawArrays(gl.POINTS, 0, points.length / 3);
  gl.endTransformFeedback();
  gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, values);
  const [on, above] = [0, 1].map((which) => values.filter((_, index) => index % 2 === which));
  return [on.reduce((most, value) => Math.max(most, Math.abs(value)), 0), above.reduce((a, b) => Math.min(a, b))];
}
