"""A procedural city: towers made from a cube's arrays, with lit windows from a random texture."""

import numpy as np

import greenroom as gr

random = np.random.default_rng(4)
pane = np.pad(np.ones((4, 4)), 2)
lit = np.kron((random.random((32, 32)) < 0.35) * random.uniform(0.5, 1, (32, 32)), pane)
facade = gr.Material(
    base_color_texture=gr.Texture(0.8 - 0.55 * np.tile(pane, (32, 32))),
    emissive_texture=gr.Texture(lit),
    emissive="#ffc670",
    emissive_strength=2.5,
)
cube = gr.Mesh.load("builtin:cube")
assert cube.normals is not None and cube.uvs is not None
cube_uvs, is_wall = cube.uvs, cube.normals[:, 1:2] == 0


def tower(width: int, floors: int) -> gr.Mesh:
    """One window to a metre on the walls, and none on the roof."""
    uvs = (cube_uvs * (width, floors) + random.integers(0, 32, 2)) / 32 * is_wall
    return gr.Mesh((cube.positions + np.array([0, 0.5, 0])) * (width, floors, width), cube.faces, cube.normals, uvs)


scene = gr.Scene()
for x in range(-72, 73, 9):
    for z in range(-72, 73, 9):
        floors = 2 + int(random.uniform(0.2, 1) * (4 + 36 * np.exp(-(x * x + z * z) / 900)))
        tint = random.uniform(0.55, 0.9) + random.uniform(0, 0.1, 3)
        look = gr.MeshRenderer(mesh=tower(int(random.integers(4, 8)), floors), material=facade, color=tint)
        scene.create(f"Tower {x} {z}", look, position=(x, 0, z))
scene.create("Ground", gr.MeshRenderer(mesh="builtin:plane", color="#30323c", roughness=1), scale=(2000, 1, 2000))
dusk = scene.root.add(gr.Environment(fog_density=0.006, fog_start=110, bloom=0.3, shadow_distance=250))
dusk.sky_color = "#3c4f8a"
dusk.horizon_color = dusk.ground_color = dusk.fog_color = "#e9a583"
scene.create("Sun", gr.Light3D(color="#ffb482", intensity=3), rotation=(-16, -50, 0))
scene.create("Camera", gr.Camera(fov=38), position=(62, 42, 88)).look_at((0, 11, 0))
gr.render(scene, (960, 600)).save("procedural_city.png")
