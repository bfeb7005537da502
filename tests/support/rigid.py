"""Small scenes with RigidBodies."""

import greenroom as gr

G = 9.81


class Log(gr.Script):
    def start(self):
        self.events = []

    def on_collision_enter(self, hit):
        self.events.append(("enter", hit))

    def on_collision_exit(self, hit):
        self.events.append(("exit", hit))

    def on_joint_break(self, joint):
        self.events.append(("break", joint))

    @property
    def kinds(self):
        return [kind for kind, _ in self.events]


def floored(*, flat=False, at=(0, 0, 0)):
    """A scene with a floor whose top is at `at`."""
    scene = gr.Scene()
    collider = gr.Collider2D(size=(200, 1)) if flat else gr.Collider3D(size=(200, 1, 200))
    scene.create("Floor", collider, position=(at[0], at[1] - 0.5, at[2]))
    return scene


def crate(parent, position, *more, shape="box", name=None, **values):
    collider = (gr.Collider2D if shape in ("rectangle", "circle", "polygon") else gr.Collider3D)(shape=shape)
    return parent.create(name, collider, gr.RigidBody(**values), *more, position=position)


def body(obj):
    return obj.require(gr.RigidBody)


def run(scene, seconds, each=lambda: None):
    """Step, and give what `each` returns after every step."""
    return [(scene.step(), each())[1] for _ in range(round(seconds * 60))]
