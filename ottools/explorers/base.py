"""What all explorers share: values in, a scene out, and an answer to each thing that the reader does."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

from ottools.explorers.controls import Control, read, written
from ottools.explorers.packing import pack
from ottools.scenes import Scene
from ottools.scenes.panel import Handle
from ottools.scenes.style import PALETTE

Values = dict[str, Any]
Event = dict[str, Any]

KNOB = 400  # pixels of a drag that turn a knob through all its notches, unless it has very few or very many


class Explorer(ABC):
    """A picture that follows its controls. It is shown when it is a cell's last line.

    A subclass gives its `controls` by name, and turns their values into a `Scene` in `draw`. `play` names a
    control that gets a button to play it. `buttons` maps labels to the methods that they call.
    """

    arguments: tuple[tuple[Any, ...], dict[str, Any]]  # from which a page of the book makes it again

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        explorer = super().__new__(cls)
        explorer.arguments = args, kwargs
        return explorer

    def __init__(
        self,
        controls: dict[str, Control],
        play: str | None = None,
        buttons: dict[str, Callable[[], Any]] | None = None,
    ) -> None:
        self.controls, self.play, self.buttons = controls, play, buttons or {}
        self.is_playing = False
        self.message = ""
        self.group = next((control.group for control in controls.values() if control.group), "")
        self.watchers: list[Callable[[], None]] = []  # told when a program changes the picture
        self.widget: Any = None  # once a notebook has shown it
        # The drag that is going on, its handle, and the values at its start.
        self._held: tuple[Any, Handle, Values] | None = None
        self._sent: list[dict[str, Any]] = []
        self.show({name: control.start for name, control in controls.items()})
        self._starts_solved = self.is_solved  # then the challenge is not shown

    @abstractmethod
    def draw(self, values: Values) -> Scene:
        """The scene for these values of the controls."""

    def settle(self, values: Values, changes: Values) -> Values:
        """All the values after some have changed. Override it where one must follow another."""
        return values | changes

    @property
    def values(self) -> Values:
        """The controls' present values, by name."""
        return dict(self._values)

    @property
    def headline(self) -> str:
        """The sentence above the picture."""
        return self.scene.headline

    @property
    def is_solved(self) -> bool:
        """Whether the picture meets the challenge."""
        return bool(self.scene.solved)

    @property
    def recipe(self) -> str | None:
        # The text from which a page of the book makes it again. A page lacks classes from outside `ottools`.
        if not type(self).__module__.startswith("ottools."):
            return None
        moved = {name: value for name, value in self.values.items() if value != self.controls[name].start}
        return pack([type(self).__name__, *self.arguments, moved])

    def set(self, **values: float) -> None:
        """Move several controls, and redraw once. Each takes the closest value that it can."""
        if unknown := [name for name in values if name not in self.controls]:
            raise ValueError(
                f"There is no control called {unknown[0]!r}. Choose from {', '.join(self.controls)}."
            )
        self.change(values)

    def reset(self) -> None:
        """Go back to the first picture."""
        self.is_playing = False
        self.show({name: control.start for name, control in self.controls.items()})

    def change(self, changes: Values) -> None:
        allowed = {name: self.controls[name].allowed(value) for name, value in changes.items()}
        self.show(self.settle(self.values, allowed))

    def show(self, values: Values) -> None:
        self.scene, self._values = self.draw(dict(values)), values
        for watcher in self.watchers:
            self.message = ""
            watcher()

    def answer(self, event: Event) -> str:
        """Do what the painter reports, and give it the new view. Trouble shows under the last picture."""
        watchers, self.watchers = self.watchers, []
        if event["type"] != "repeat":
            self.message = ""
        try:
            getattr(self, f"on_{event['type']}")(event)
        except Exception as error:  # a traceback from a callback would be lost in a log
            self.is_playing, self.message = False, str(error) or repr(error)
        finally:
            self.watchers = watchers
        return self.view(answers=event.get("id"))

    def view(self, answers: Any = None, whole: bool = False) -> str:
        """What the painter shows, as JSON. Unless it is `whole`, a panel that has not changed is null."""
        before = [] if whole else self._sent
        panels = [panel.data() for panel in self.scene.panels]
        self._sent = self._sent if whole else panels
        view = {
            "answers": answers,
            "palette": PALETTE,
            "headline": self.scene.headline,
            "panels": [None if [panel] == before[k : k + 1] else panel for k, panel in enumerate(panels)],
            "controls": self.control_data(),
            "playing": self.is_playing,
            "challenge": "" if self._starts_solved else self.scene.challenge,
            "solved": self.is_solved,
            "message": self.message,
        }
        return json.dumps(view, allow_nan=False, separators=(",", ":"))

    def control_data(self) -> list[dict[str, Any]]:
        shown = {
            name: control for name, control in self.controls.items() if control.group in ("", self.group)
        }
        numbers = [control.data(self._values[name]) | {"name": name} for name, control in shown.items()]
        player = [("play", "Pause" if self.is_playing else "Play")] if self.play else []
        buttons = [*player, *((label, label) for label in self.buttons), ("reset", "Reset")]
        return numbers + [{"kind": "button", "name": name, "label": label} for name, label in buttons]

    def on_hello(self, _: Event) -> None:
        self._sent = []

    on_repeat = on_hello  # the painter has waited long, and the answer or its request may have been lost

    def on_slide(self, event: Event) -> None:
        self.is_playing &= event["name"] != self.play
        self.change({event["name"]: self.controls[event["name"]].notches[event["position"]]})

    def on_type(self, event: Event) -> None:
        name, wanted = event["name"], read(event["text"])
        self.is_playing &= name != self.play
        self.change({name: wanted})
        if written(self._values[name]) != written(wanted):
            label, got = self.controls[name].label, written(self._values[name])
            self.message = (
                f"Here {label} cannot be {written(wanted)}. The picture shows {got}, which is closest."
            )

    def on_hold(self, event: Event) -> None:
        groups = (self.controls[name].group for name in self._handle(event).controls if name)
        self.group = next(filter(None, groups), self.group)

    def on_drag(self, event: Event) -> None:
        if self._held is None or self._held[0] != event["drag"]:
            self._held = event["drag"], self._handle(event), self.values
        _, handle, start = self._held
        if handle.values_at is None:
            (across, down), name = event["moved"], str(handle.controls[1])
            pixels_a_notch = min(max(KNOB / len(self.controls[name].notches), 1), 10)
            changes = {
                name: self.controls[name].stepped(start[name], round((across - down) / pixels_a_notch))
            }
        else:
            wanted = handle.values_at(*event["to"])
            changes = {name: self.controls[name].nearest(value) for name, value in wanted.items()}
        self.show(
            self.settle(self.values | {name: start[name] for name in start if name != self.play}, changes)
        )

    def on_stroke(self, event: Event) -> None:
        self.scene.panels[event["panel"]].stroke(event["trail"])
        self.show(self.values)

    def on_nudge(self, event: Event) -> None:
        handle = self._handle(event)
        names, counts = handle.controls, [-count if handle.against else count for count in event["notches"]]
        if None in names or names[0] == names[1]:  # either pair of arrows moves it
            counts = [sum(counts)] * 2
        moves = [(name, count) for name, count in zip(names, counts, strict=True) if name and count]
        self.change({name: self.controls[name].stepped(self._values[name], count) for name, count in moves})

    def on_press(self, event: Event) -> None:
        if event["name"] == "play" and self.play:
            notches, self.is_playing = self.controls[self.play].notches, not self.is_playing
            if self.is_playing and self._values[self.play] == notches[-1]:
                self.change({self.play: notches[0]})
        else:
            ({"reset": self.reset} | self.buttons)[event["name"]]()

    def on_tick(self, _: Event) -> None:
        if self.is_playing and self.play:  # a tick may still be on its way after Reset
            control = self.controls[self.play]
            self.change({self.play: control.stepped(self._values[self.play], 1)})
            self.is_playing = self._values[self.play] < control.notches[-1]

    def _handle(self, event: Event) -> Handle:
        return self.scene.panels[event["panel"]].handles[event["handle"]]

    def _ipython_display_(self) -> None:
        from ottools.explorers.notebook import display_explorer

        display_explorer(self)
