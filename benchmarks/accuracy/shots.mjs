// Renders each shot as three.js does by default, and posts its pixels back.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

const TONE_MAPPINGS = {
  neutral: THREE.NeutralToneMapping,
  aces: THREE.ACESFilmicToneMapping,
  agx: THREE.AgXToneMapping,
  reinhard: THREE.ReinhardToneMapping,
  none: THREE.NoToneMapping,
};
const { side, hdr, tone_mapping, shots } = await (await fetch("/job")).json();

const renderer = new THREE.WebGLRenderer({ alpha: true, antialias: false });
renderer.setSize(side, side);
renderer.toneMapping = TONE_MAPPINGS[tone_mapping];
const gl = renderer.getContext();
const environment = await new HDRLoader().loadAsync(hdr);
environment.mapping = THREE.EquirectangularReflectionMapping;
const draco = new DRACOLoader().setDecoderPath("/three/examples/jsm/libs/draco/gltf/");
const loader = new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
loader.register((parser) => ({
  name: "specular-glossiness",
  beforeRoot: () => parser.json.materials?.forEach(restateSpecularGlossiness),
}));

// three.js does not read this extension, and would draw the model white. Its factors have an exact equal in
// two that it does read: with a very high index of refraction, the specular colour is the reflectance itself.
function restateSpecularGlossiness(material) {
  const old = material.extensions?.KHR_materials_pbrSpecularGlossiness;
  if (!old) return;
  if (old.specularGlossinessTexture) throw new Error("A specular-glossiness texture cannot be given to three.js.");
  material.pbrMetallicRoughness = {
    baseColorFactor: old.diffuseFactor,
    baseColorTexture: old.diffuseTexture,
    metallicFactor: 0,
    roughnessFactor: 1 - (old.glossinessFactor ?? 1),
  };
  material.extensions.KHR_materials_specular = { specularColorFactor: old.specularFactor };
  material.extensions.KHR_materials_ior = { ior: 1000 };
}

for (const shot of shots) {
  const model = await loader.loadAsync(shot.url);
  const scene = new THREE.Scene().add(model.scene);
  scene.environment = environment;
  // A skinned mesh is culled by its bounds at rest.
  scene.traverse((object) => (object.frustumCulled = false));
  if (shot.clip !== null) {
    const mixer = new THREE.AnimationMixer(model.scene);
    mixer.clipAction(model.animations[shot.clip]).play();
    mixer.update(shot.time);
  }
  const camera = new THREE.PerspectiveCamera(shot.fov, 1, shot.near, shot.far);
  camera.applyMatrix4(new THREE.Matrix4().fromArray(shot.matrix));
  renderer.render(scene, camera);
  const pixels = new Uint8Array(side * side * 4);
  gl.readPixels(0, 0, side, side, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  await fetch("/picture", { method: "POST", body: pixels });
}
