// Loads a bake of `--engine web` into three.js, with its levels and its materials.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * @typedef {object} Bake
 * @property {THREE.Group} scene A THREE.LOD for each tile, which the renderer switches.
 * @property {THREE.Mesh[]} colliders In no scene. Each has `userData.material`, a name, and may have `userData.friction`.
 */

/**
 * @param {string | URL} url A .glb, a .gltf, or the manifest.json of a folder of tiles.
 * @returns {Promise<Bake>}
 */
export async function loadBake(url) {
  url = new URL(url, document.baseURI);
  const isSet = url.pathname.endsWith(".json");
  const manifest = isSet && (await (await get(url)).json());
  if (manifest && !manifest.complete) throw new Error(`${url}: its bake is not finished`);
  const files = manifest ? manifest.tiles.map((tile) => new URL(tile.file, url)) : [url];
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  const parts = await Promise.all(files.map((file) => loader.loadAsync(file.href)));
  const nodes = parts.flatMap((part) => part.scenes.flatMap((scene) => scene.children));
  nodes.forEach(toBakeSpace);

  const levels = nodes.filter((node) => !node.userData.collider);
  if (levels.length > 0 && !levels[0].material.map) {
    const beside = (name) => new URL(isSet ? name : url.pathname.replace(/[^.]*$/, name), url);
    const material = new LookMaterial(...(await loadLook(beside)), parts[0].scene.userData.materials.length);
    levels.forEach((mesh) => (mesh.material = material));
  }
  const tiles = Map.groupBy(levels, (mesh) => String(mesh.userData.tile));
  const scene = new THREE.Group();
  tiles.forEach((meshes) => scene.add(switched(meshes)));
  return { scene, colliders: nodes.filter((node) => node.userData.collider).flatMap(grounds) };
}

/**
 * @typedef {object} Stream
 * @property {THREE.Group} scene In the scene's own space, also for a world that is on the globe.
 * @property {import("3d-tiles-renderer").TilesRenderer} tiles Give it your camera, and call its `update` each frame.
 * @property {THREE.Box3} bounds
 * @property {THREE.Mesh[]} colliders Those of the leaves that are loaded now.
 */

/**
 * @param {string | URL} url The tileset.json of a bake with `--3d-tiles`.
 * @returns {Promise<Stream>} Once the tileset is read. Its meshes follow as the camera needs them.
 */
export async function streamBake(url) {
  url = new URL(url, document.baseURI);
  const { TilesRenderer } = await import("3d-tiles-renderer/three");
  const tiles = new TilesRenderer(url.href);
  const loader = new GLTFLoader(tiles.manager).setMeshoptDecoder(MeshoptDecoder);
  const afterRoot = ({ scene, scenes }) => {
    const nodes = scenes.flatMap(({ children }) => children);
    nodes.forEach(toBakeSpace);
    scene.colliders = nodes.filter((node) => node.userData.collider).flatMap(grounds);
  };
  tiles.manager.addHandler(/\.glb$/, loader.register(() => ({ name: "dunebake", afterRoot })));
  const { extras, root } = await new Promise((resolve, reject) => {
    tiles.addEventListener("load-root-tileset", ({ tileset }) => resolve(tileset));
    tiles.addEventListener("load-error", ({ error }) => reject(error));
    tiles.update();
  });

  const look = await loadLook((name) => new URL(extras[name], url));
  let material;
  tiles.addEventListener("load-model", ({ scene }) => {
    material ??= new LookMaterial(...look, scene.userData.materials.length);
    scene.children.forEach((mesh) => Object.assign(mesh, { material, castShadow: true, receiveShadow: true }));
  });
  // A tileset has Z up.
  const placed = new THREE.Matrix4().fromArray(root.transform ?? new THREE.Matrix4().elements);
  tiles.group.applyMatrix4(placed.multiply(new THREE.Matrix4().makeRotationX(Math.PI / 2)).invert());
  const [x, y, z, halfX, , , , halfY, , , , halfZ] = root.boundingVolume.box;
  const [centre, size] = [new THREE.Vector3(x, z, -y), new THREE.Vector3(halfX, halfZ, halfY).multiplyScalar(2)];
  return {
    scene: new THREE.Group().add(tiles.group),
    tiles,
    bounds: new THREE.Box3().setFromCenterAndSize(centre, size),
    get colliders() {
      const all = [];
      tiles.forEachLoadedModel((model) => all.push(...model.colliders));
      return all;
    },
  };
}

/** @param {(name: string) => URL} locate @returns {Promise<[string, THREE.Texture]>} The shader's code, and its atlas. */
function loadLook(locate) {
  return Promise.all([get(locate("look.glsl")).then((code) => code.text()), loadAtlas(locate("look.png"))]);
}

/** @param {URL} url @returns {Promise<Response>} */
async function get(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response;
}

/** It holds its own mip levels, and numbers beside colours. @param {URL} url @returns {Promise<THREE.Texture>} */
async function loadAtlas(url) {
  const image = await createImageBitmap(await (await get(url)).blob(), { colorSpaceConversion: "none" });
  const settings = { flipY: false, generateMipmaps: false, minFilter: THREE.LinearFilter, needsUpdate: true };
  return Object.assign(new THREE.Texture(image), settings);
}

/** Undoes the quantization, exactly. The look then stays on a bake that is moved. @param {THREE.Object3D} node */
function toBakeSpace(node) {
  node.updateMatrix();
  node.traverse(({ geometry }) => {
    const steps = geometry?.getAttribute("position");
    if (!steps) return;
    const metres = new THREE.BufferAttribute(new Float32Array(3 * steps.count), 3);
    for (let at = 0; at < steps.count; at++) metres.setXYZ(at, steps.getX(at), steps.getY(at), steps.getZ(at));
    geometry.setAttribute("position", metres.applyMatrix4(node.matrix));
    geometry.computeBoundingBox();
    geometry.computeBoundingSphere();
  });
  node.position.setScalar(0);
  node.scale.setScalar(1);
  node.updateMatrixWorld();
}

/** @param {THREE.Mesh[]} levels Of one tile, the finest first. @returns {THREE.LOD} */
function switched(levels) {
  const lod = new THREE.LOD();
  const bounds = levels[0].userData.bounds?.map((corner) => new THREE.Vector3(...corner));
  if (bounds) lod.position.lerpVectors(...bounds, 0.5);
  for (const mesh of levels) {
    mesh.position.sub(lod.position);
    mesh.castShadow = mesh.receiveShadow = true;
    lod.addLevel(mesh, mesh.userData.near ?? 0);
  }
  return lod;
}

/** @param {THREE.Object3D} node A collider. @returns {THREE.Mesh[]} One for each of its materials. */
function grounds(node) {
  const { materials, ...extras } = node.userData;
  return (node.isMesh ? [node] : node.children).map((mesh, at) => {
    mesh.userData = { ...extras, material: materials[at].name, friction: materials[at].friction };
    return mesh;
  });
}

/** three.js' standard material, on the surface that the bake's own code gives. */
export class LookMaterial extends THREE.MeshStandardMaterial {
  /** @param {string} code @param {THREE.Texture} atlas @param {number} materials How many the bake has. */
  constructor(code, atlas, materials) {
    super({ vertexColors: true });
    Object.assign(this, { code, atlas, materials });
  }

  /** @param {LookMaterial} source @returns {this} */
  copy(source) {
    return Object.assign(super.copy(source), { code: source.code, atlas: source.atlas, materials: source.materials });
  }

  /** @returns {string} */
  customProgramCacheKey() {
    return this.code;
  }

  /** @param {THREE.WebGLProgramParametersWithUniforms} shader */
  onBeforeCompile(shader) {
    const sets = [0, 1, 2, 3].filter((set) => this.materials > Math.max(4 * set, 1));
    const each = (line) => sets.map(line).join("\n");
    const columns = [0, 1, 2, 3].map((set) => (sets.includes(set) ? `vWeights${set}` : `vec4(${+!set}, 0, 0, 0)`));
    const varyings = `varying vec3 vPlace; varying vec3 vFacing; flat varying mat3 vToView;
      ${each((set) => `varying vec4 vWeights${set};`)}`;

    shader.uniforms.dunebakeAtlas = { value: this.atlas };
    shader.vertexShader = withChunks(shader.vertexShader, {
      common: (chunk) => `${chunk}\n${varyings}\n${each((set) => `attribute vec4 _weights_${set};`)}`,
      begin_vertex: (chunk) => `${chunk}
        vPlace = position; vFacing = normal; vToView = normalMatrix;
        #ifdef USE_INSTANCING
          vToView *= transpose(inverse(mat3(instanceMatrix)));
        #endif
        ${each((set) => `vWeights${set} = _weights_${set};`)}`,
    });
    // vToView turns normals, so from the other side it turns directions back.
    shader.fragmentShader = withChunks(shader.fragmentShader, {
      lights_physical_pars_fragment: (chunk) => `${chunk}\n${varyings}\n${this.code}
        dunebake_Surface look;
        void withGlint(IncidentLight light, vec3 p, vec3 n, vec3 v, vec3 c, PhysicalMaterial it, inout ReflectedLight sum) {
          vec3 toLight = normalize(light.direction * vToView);
          sum.directSpecular += RECIPROCAL_PI * light.color * dunebake_glint(look, toLight);
          light.color *= dunebake_over_horizon(look.facing, toLight);
          RE_Direct(light, p, n, v, c, it, sum);
        }
        #undef RE_Direct
        #define RE_Direct withGlint`,
      color_fragment: () => `
        vec3 toEye = normalize((isOrthographic ? vec3(0, 0, 1) : vViewPosition) * vToView);
        look = dunebake_surface(vPlace, vFacing, toEye, mat4(${columns}), vColor.a);
        diffuseColor.rgb *= look.colour;`,
      normal_fragment_maps: () => `
        normal = normalize(vToView * look.normal);
        roughnessFactor = look.roughness;
        metalnessFactor = look.metallic;`,
      aomap_fragment: () => `
        reflectedLight.indirectDiffuse *= look.occlusion;
        reflectedLight.indirectSpecular *= look.occlusion;`,
    });
  }
}

/** @param {string} shader @param {Record<string, (include: string) => string>} changes By chunk. @returns {string} */
function withChunks(shader, changes) {
  return shader.replace(/#include <(\w+)>/g, (include, name) => changes[name]?.(include) ?? include);
}
