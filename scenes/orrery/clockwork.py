"""What moves the orrery. Change a number and save: the editor reloads this file, in Play too."""

import greenroom as gr

DEGREES_A_SECOND = {
    "SunBone1": 95.0,
    "SunBone2": 60.0,
    "SunBone3": 38.0,
    "SunBone4": 22.0,
    "SunBone5": 12.0,
    "SunBone6": 7.0,
    "EarthBone": 200.0,
    "JupiterBone1": 170.0,
    "JupiterBone2": 110.0,
}


class Clockwork(gr.Script):
    """Turns the bones of the Actor that it is in. The planets and moons hang from them, and so follow."""

    speed: float = gr.field(1.0, help="Multiplies the speed of every bone.")

    def update(self, dt: float) -> None:
        sun = self.object.actor
        for name, rate in DEGREES_A_SECOND.items():
            if bone := sun.find(name):
                bone.rotation.y += rate * self.speed * dt


class Spin(gr.Script):
    """Turns an object about its own vertical axis."""

    speed: float = gr.field(60.0, unit="°/s")

    def update(self, dt: float) -> None:
        self.object.rotation.y += self.speed * dt
