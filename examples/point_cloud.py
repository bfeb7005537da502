"""A point cloud: a spiral galaxy of 40,000 coloured points, with a ring drawn as a wide line."""

import numpy as np

import greenroom as gr

COUNT = 40_000
random = np.random.default_rng(1)
radius = random.gamma(1.6, 1.2, COUNT).clip(0, 7) * random.uniform(0.8, 1, COUNT)
angle = random.integers(0, 3, COUNT) * 2 * np.pi / 3 + radius * 1.1
scatter = random.normal(0, 1, (COUNT, 3)) * (0.26, 0.08, 0.26) * random.uniform(0.2, 1.5, (COUNT, 1))
positions = np.column_stack([radius * np.cos(angle), np.zeros(COUNT), radius * np.sin(angle)]) + scatter
ramp = np.array([(1, 0.95, 0.75), (1, 0.55, 0.35), (0.65, 0.4, 0.9), (0.3, 0.55, 1)])
colors = np.column_stack([np.interp(radius, (0, 1.2, 2.6, 5), channel) for channel in ramp.T])
stars = gr.Mesh(positions, colors=colors * random.uniform(0.5, 1, (COUNT, 1)))

turn = np.linspace(0, 2 * np.pi, 200)
ring = gr.Mesh(7.5 * np.column_stack([np.cos(turn), 0 * turn, np.sin(turn)]), mode="lines")

scene = gr.Scene()
scene.root.add(gr.Environment(background="color", background_color="#070912"))
scene.create("Stars", gr.MeshRenderer(mesh=stars, point_size=0.035, size_unit="metres", cast_shadows=False))
scene.create("Ring", gr.MeshRenderer(mesh=ring, line_width=3, color="#34406b", cast_shadows=False))
scene.create("Camera", gr.Camera(fov=40), position=(0, 10, 13.5)).look_at((0, -1.5, 0))
gr.render(scene, (960, 600)).save("point_cloud.png")
