"""A schema is a function of named choices. The next one keeps most of them, so it is both near and valid."""

import random
from typing import Self, TypeVar, cast

T = TypeVar("T")


class Choices:
    def __init__(self, chance: random.Random, earlier: dict[str, object], change: float) -> None:
        self._chance, self._earlier, self._change = chance, earlier, change
        self._made: dict[str, object] = {}

    @classmethod
    def first(cls, chance: random.Random) -> Self:
        return cls(chance, {}, 0)

    def next(self) -> "Choices":
        return Choices(self._chance, self._earlier | self._made, self._chance.choice((0.05, 0.15, 0.4)))

    def pick(self, key: str, *options: T) -> T:
        """One of the options. An option that is given twice is twice as likely."""
        return self._choose(key, options, self._change)

    def lasting(self, key: str, *options: T) -> T:
        """The same, but no later schema chooses otherwise."""
        return self._choose(key, options, 0)

    def often(self, key: str) -> bool:
        return self.pick(key, True, True, True, False)

    def maybe(self, key: str) -> bool:
        return self.pick(key, True, False)

    def rarely(self, key: str) -> bool:
        return self.pick(key, True, False, False, False)

    def _choose(self, key: str, options: tuple[T, ...], change: float) -> T:
        if key not in self._made:
            stays = key in self._earlier and self._earlier[key] in options and self._chance.random() >= change
            self._made[key] = self._earlier[key] if stays else self._chance.choice(options)
        return cast("T", self._made[key])
