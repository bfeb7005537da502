import greenroom as gr


class Warden(gr.Script):
    stock: dict[str, int] = gr.field({})
    rounds: list[list[float]] = gr.field([])
    alarms: int = 0

    def on_event(self, name: str, sender: gr.GameObject | None) -> None:
        self.alarms += 1


class Rest(gr.Action):
    pass
