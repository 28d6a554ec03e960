"""A module that is loaded into an embedded engine.

There are two engines, because neither does both jobs. A call into QuickJS costs a fraction of one
into V8, which suits a server's ticks. V8 runs long work many times faster, which suits simulated
play. Where QuickJS has no wheel, V8 does both, and 40 servers then fill two cores.
"""

import json
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Self

from drizzle.errors import GameError
from drizzle.javascript.modules import linked

# It takes and gives JSON, because that means the same to both engines.
_CALL = "(text) => {{ const [name, ...values] = JSON.parse(text); return JSON.stringify({}[name](...values) ?? null); }}"  # noqa: E501


class _Engine(NamedTuple):
    evaluate: Callable[[str], Any]
    error: type[Exception]
    close: Callable[[], None]


def _quickjs() -> _Engine:
    import quickjs

    return _Engine(quickjs.Context().eval, quickjs.JSException, lambda: None)


def _v8() -> _Engine:
    from py_mini_racer import JSEvalException, MiniRacer

    racer = MiniRacer()
    return _Engine(racer.eval, JSEvalException, racer.close)


class Script:
    """Use it from one thread, and close it. The module has the language alone: no timers or I/O."""

    def __init__(
        self,
        module: Path | str,
        *,
        long_calls: bool = False,
        stand_ins: Mapping[Path, str] | None = None,
    ) -> None:
        code = linked(Path(module).absolute(), stand_ins)
        self._name = Path(module).name
        self._engine = _v8() if long_calls or not find_spec("quickjs") else _quickjs()
        try:
            self._call = self._engine.evaluate(
                f"const $exports = {code};{_CALL.format('$exports')}"
            )
        except self._engine.error as error:
            self.close()
            raise GameError(f"{self._name} could not be loaded: {error}") from None

    def call(self, name: str, *values: object) -> Any:
        """Call a function that the module exports. Its arguments and its result travel as JSON."""
        return json.loads(self.call_as_text(name, *values))

    def call_as_text(self, name: str, *values: object) -> str:
        """The same, for a caller that reads the result's JSON itself."""
        try:
            return str(self._call(json.dumps([name, *values])))
        except self._engine.error as error:
            raise GameError(f"{name} of {self._name} failed: {error}") from None

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
