"""A Gymnasium environment: walk to the goal. Each episode starts by restoring one snapshot."""

from typing import Any

import gymnasium
import numpy as np

import greenroom as gr


class Reach(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 15}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode, self.scene = render_mode, (scene := gr.Scene())
        self.observation_space = gymnasium.spaces.Box(-50, 50, (2,))
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,))
        scene.create("Sun", gr.Light3D(), rotation=(-55, 35, 0))
        scene.create("Camera", gr.Camera(), position=(0, 7, 10)).look_at((0, -1, 0))
        scene.create("Floor", gr.MeshRenderer(color="#7d9c78"), gr.Collider3D(), position=(0, -1, 0), scale=(12, 1, 12))
        self.goal = scene.create("Goal", gr.MeshRenderer(mesh="builtin:sphere", color="#ffcc33"))
        self.agent = scene.create("Agent", gr.MeshRenderer(color="#3d7bff"), gr.Collider3D())
        self.body, self.start = self.agent.add(gr.Body()), scene.snapshot()

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.scene.restore(self.start)
        self.goal.position.x, self.goal.position.z = self.np_random.uniform(-5, 5, 2)
        return np.array((self.goal.position - self.agent.position).xz, np.float32), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.body.velocity.x, self.body.velocity.z = action * 4
        self.scene.step(1 / 15)
        way = np.array((self.goal.position - self.agent.position).xz, np.float32)
        return way, -(distance := float(np.hypot(*way))), distance < 1.5, self.scene.time > 10, {}

    def render(self) -> Any:
        return np.array(gr.render(self.scene, size=(800, 450)).color[..., :3])


if __name__ == "__main__":
    env, done = Reach("rgb_array"), False
    way = env.reset(seed=4)[0]
    while not done:
        way, _reward, done, *_ = env.step(way / np.hypot(*way))
    print(f"Reached the goal after {env.scene.time:.1f} s")
    gr.render(env.scene, size=(800, 450)).save("gymnasium_env.png")
