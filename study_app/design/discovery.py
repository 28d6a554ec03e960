"""Finds the classes of a package, so that adding one takes no file but its own."""

import importlib
import pkgutil
from typing import Any


def subclasses(package: str, base: type) -> list[Any]:
    """The classes in a package's modules that extend `base`."""
    modules = [
        importlib.import_module(f"{package}.{found.name}")
        for found in pkgutil.iter_modules(importlib.import_module(package).__path__)
    ]
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, base)
        and member.__module__ == module.__name__
    ]


def named_subclasses(package: str, base: type) -> list[Any]:
    """Those that set a `name` of their own."""
    return [each for each in subclasses(package, base) if "name" in vars(each)]
