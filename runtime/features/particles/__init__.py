"""Particle emitters."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.particle_system:ParticleSystem")
    registry.add_system(f"{__name__}.system:Particles", Phase.PARTICLES, serves="ParticleSystem")
    registry.add_pass(f"{__name__}.render.particle_pass:ParticlePass", serves="ParticleSystem")
