"""A lidar fan.

A script casts rays, finds the targets by their tag, and shows what it senses with debug drawing.
"""

from pyglm import glm

import greenroom as gr


class Lidar(gr.Script):
    def update(self, dt: float) -> None:
        debug, eye, seen = self.scene.debug, self.object.world_position, set()
        for angle in range(-60, 61, 2):
            direction = glm.rotateY(self.object.forward, glm.radians(angle))
            hit = self.scene.raycast(eye, direction, 9)
            debug.line(eye, hit.point if hit else eye + direction * 9, "tomato" if hit else "#4fd1ff99")
            if hit:
                seen.add(hit.object)
        for target in self.scene.find_all(tag="target"):
            if target in seen and (bounds := target.bounds):
                low, high = bounds
                debug.box((low + high) / 2, high - low + 0.2, "gold")
                debug.text(target.world_position + target.up * 1.3, f"{glm.distance(eye, target.world_position):.1f} m")


scene = gr.Scene()
scene.root.add(gr.Environment(background="color", background_color="#10141c"))
scene.create("Camera", gr.Camera(fov=42), position=(0, 9, 10)).look_at((0, 0, -0.6))
scene.create("Sun", gr.Light3D(), rotation=(-55, 35, 0))
scene.create("Floor", gr.MeshRenderer(color="#2a3342"), position=(0, -0.05, 0), scale=(60, 0.1, 60))
scene.create("Robot", gr.MeshRenderer(mesh="builtin:sphere", color="white"), Lidar(), position=(0, 0.5, 4))
scene.create("Wall", gr.MeshRenderer(color="slategray"), gr.Collider3D(), position=(2.6, 0.6, 0), scale=(3, 1.2, 0.3))
for x, z in [(-4, 0.5), (-1.8, -2.5), (0.4, -3.8), (3.8, -2.5)]:
    scene.create(None, gr.MeshRenderer(color="peru"), gr.Collider3D(), position=(x, 0.5, z), tags={"target"})

scene.step()
gr.render(scene, (960, 540), debug=True).save("lidar.png")
