"""A program that renders on a Dask cluster at 127.0.0.1, kills a worker midway, and prints what came of it.

Given the scheduler's address, it is one of the workers.
"""

import asyncio
import os
import subprocess
import sys
import time
from threading import Thread

HOST = "127.0.0.1"
NO_DASHBOARD = {"dashboard": False, "dashboard_address": f"{HOST}:0"}
"""Dask serves a few pages even with no dashboard, so those get the host too."""


def stay_local(event, arguments):
    """Stops the call before it is made. Left to itself, Dask listens on every interface and probes a public address."""
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else HOST
    else:
        host = arguments[0] if event in ("socket.getaddrinfo", "socket.gethostbyname") else HOST
    if host != HOST:
        print(f"refused {event} for {host!r}", file=sys.stderr)
        raise PermissionError(host)


async def serve(address):
    from distributed import Worker

    async with Worker(address, host=HOST, nthreads=1, death_timeout=60, **NO_DASHBOARD) as worker:
        await worker.finished()


def render(client, workers):
    import numpy as np

    import greenroom as gr

    scene = gr.Scene()
    cube = scene.create("Cube", gr.MeshRenderer(color="#ff8000"))

    def picture(renderer, number):
        cube.rotation.y = 7 * number
        return renderer.render(scene, (48, 32), quality="low")

    def job(renderer, number):
        if number == 5 and not os.path.exists("stuck"):
            with open("stuck.part", "w") as file:
                file.write(str(os.getpid()))
            os.replace("stuck.part", "stuck")
            time.sleep(120)
        return picture(renderer, number)

    def kill_the_stuck_one():
        while not os.path.exists("stuck"):
            time.sleep(0.02)
        with open("stuck") as file:
            workers[int(file.read())].kill()

    before = len(client.nthreads())
    Thread(target=kill_the_stuck_one, daemon=True).start()
    frames = list(gr.render_many(job, range(12), client.get_executor()))
    with gr.Renderer() as renderer:
        expected = [picture(renderer, number) for number in range(12)]
    print("different pictures:", len({frame.color.tobytes() for frame in frames}))
    print("same as a plain loop:", np.array_equal(frames, expected))
    print(f"workers: {before} before, {len(client.nthreads())} after")
    left = client.run(lambda: len(sys.modules["greenroom.render.many.worker"]._workers))
    print("renderers left:", list(left.values()))


def main():
    from distributed import Client, LocalCluster

    options = {"host": HOST, "protocol": "tcp", "dashboard_address": None, "scheduler_kwargs": NO_DASHBOARD}
    with LocalCluster(n_workers=0, **options) as cluster, Client(cluster.scheduler_address) as client:
        started = [subprocess.Popen([sys.executable, __file__, cluster.scheduler_address]) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=90)
            render(client, {each.pid: each for each in started})
        finally:
            for each in started:
                each.kill()
                each.wait()


if __name__ == "__main__":
    sys.addaudithook(stay_local)
    # The modules beside this one must not stand in for those that Dask imports.
    del sys.path[0]
    asyncio.run(serve(sys.argv[1])) if sys.argv[1:] else main()
