// three.js's side of cases/animating.py: a mixer for each character, then every world matrix.
import { readFileSync } from "node:fs";
import { AnimationMixer, Scene } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

// three.js's file loader reports progress with an event that only browsers have.
globalThis.ProgressEvent ??= Event;

const [path, starts, steps] = JSON.parse(process.argv[2]);
const gltf = JSON.parse(readFileSync(path, "utf8"));
// A clip finds the bones of a clone by name.
gltf.nodes.forEach((node, index) => (node.name = `n${index}`));
const model = await new GLTFLoader().parseAsync(gltf, "");
const scene = new Scene();
const mixers = starts.map((start) => {
  const character = clone(model.scene);
  scene.add(character);
  const mixer = new AnimationMixer(character);
  mixer.clipAction(model.animations[0]).play();
  return mixer.setTime(start);
});

let milliseconds = Infinity;
for (let step = 0; step < steps; step++) {
  const start = performance.now();
  for (const mixer of mixers) mixer.update(1 / 60);
  scene.updateMatrixWorld();
  milliseconds = Math.min(milliseconds, performance.now() - start);
}
const tip = scene.children.at(-1).getObjectsByProperty("isBone", true).at(-1);
console.log(JSON.stringify({ milliseconds, tip: tip.matrixWorld.elements.slice(12, 15) }));
