"""A progress bar on standard error, shown only in a terminal."""

from types import TracebackType
from typing import Self

from tqdm import tqdm


class Bar:
    def __init__(self, unit: str) -> None:
        self._bar = tqdm(unit=f" {unit}", disable=None, leave=False, dynamic_ncols=True)
        self._activity = ""

    def show(self, activity: str, done: int, total: int, remark: str = "") -> None:
        if activity != self._activity:
            self._activity = activity
            self._bar.set_description(activity, refresh=False)
            self._bar.reset(total)
        self._bar.set_postfix_str(remark, refresh=False)
        self._bar.update(done - self._bar.n)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._bar.close()
