// three.js's side of cases/transforms.py: sets every quaternion from a typed array, then settles the tree.
import { Object3D } from "three";

const [count, fan, offset, lastAngle] = JSON.parse(process.argv[2]);
const nodes = [];
for (let index = 0; index < count; index++) {
  const node = new Object3D();
  node.name = `n${index}`;
  node.position.fromArray(offset);
  if (index) nodes[Math.floor((index - 1) / fan)].add(node);
  nodes.push(node);
}

const quaternions = new Float64Array(count * 4);
let milliseconds = Infinity;
for (let left = 29; left >= 0; left--) {
  const half = ((lastAngle - left) * Math.PI) / 360;
  for (let index = 0; index < count; index++) quaternions.set([0, Math.sin(half), 0, Math.cos(half)], index * 4);
  const start = performance.now();
  for (let index = 0; index < count; index++) nodes[index].quaternion.fromArray(quaternions, index * 4);
  nodes[0].updateMatrixWorld();
  milliseconds = Math.min(milliseconds, performance.now() - start);
}
console.log(JSON.stringify({ milliseconds, tip: nodes.at(-1).matrixWorld.elements.slice(12, 15) }));
