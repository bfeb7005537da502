"""A surface from numpy: plot a function of x and z as a smooth mesh, coloured by height."""

import numpy as np

import greenroom as gr

SIDE = 200
x, z = np.meshgrid(np.linspace(-5, 5, SIDE), np.linspace(-5, 5, SIDE))
radius = np.hypot(x, z)
y = 2 * np.cos(3 * radius) / (1 + radius**2 / 2)

# Two triangles for each cell of the grid, anticlockwise from above.
corner = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
faces = (corner + np.array([0, SIDE, 1, 1, SIDE, SIDE + 1])).reshape(-1, 3)
ramp = np.array([(0.1, 0.15, 0.5), (0.1, 0.55, 0.65), (0.95, 0.8, 0.3), (0.9, 0.25, 0.15)])
colors = np.column_stack([np.interp(y.ravel(), (-0.8, 0, 0.6, 1.8), channel) for channel in ramp.T])
mesh = gr.Mesh(np.dstack([x, y, z]).reshape(-1, 3), faces, normals="smooth", colors=colors)

scene = gr.Scene()
scene.root.add(gr.Environment(background="color", intensity=0.7))
scene.create("Surface", gr.MeshRenderer(mesh=mesh, material=gr.Material(roughness=0.35, double_sided=True)))
scene.create("Sun", gr.Light3D(), rotation=(-35, -60, 0))
scene.create("Camera", gr.Camera(fov=35), position=(9.5, 9, 12)).look_at((0, -0.7, 0))
gr.render(scene, (960, 600)).save("numpy_surface.png")
