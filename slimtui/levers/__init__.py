"""The levers, one folder each: their options, prediction, harm, advice and changes to an agent."""

from collections.abc import Mapping
from typing import Any

from slimtui.engines.options import Option
from slimtui.engines.settings import Settings
from slimtui.levers.base import Choice, Configured, Estimate, Lever, Values
from slimtui.levers.plugin import PluginLever
lazy from slimtui.levers.cache_lifetime import CacheLifetime
lazy from slimtui.levers.compaction import CompactAt
lazy from slimtui.levers.context_audit import ContextAudit
lazy from slimtui.levers.deferred_tools import DeferTools
lazy from slimtui.levers.reasoning import Reasoning
lazy from slimtui.levers.rewriting import WhatIf
lazy from slimtui.levers.selective_context import SelectiveContext
lazy from slimtui.levers.slimming import Slimming

__all__ = ["Choice", "Estimate", "Lever", "Values"]

_levers: dict[str, Lever[Any]] = {}


def all_levers() -> list[Lever[Any]]:
    """In the order in which they act."""
    if not _levers:
        kinds = (
            Slimming,
            SelectiveContext,
            Reasoning,
            ContextAudit,
            DeferTools,
            CacheLifetime,
            CompactAt,
        )
        _levers.update({lever.name: lever for lever in (kind() for kind in kinds)})
    return sorted(_levers.values(), key=lambda lever: lever.acts_last)


def register(lever: Lever[Any]) -> None:
    """Add a lever from outside."""
    all_levers()
    _levers[lever.name] = lever


def unregister(name: str) -> None:
    del _levers[name]


def lever_options() -> dict[str, Option]:
    """By the key that `--set` takes."""
    return {option.key: option for lever in all_levers() for option in lever.options}


def plugin_levers() -> list[PluginLever]:
    return [lever for lever in all_levers() if isinstance(lever, PluginLever)]


def plugin_defaults() -> dict[str, Settings]:
    return {lever.name: lever.defaults for lever in plugin_levers()}


def all_what_ifs(engine: Settings, configured: Configured) -> list[WhatIf]:
    """For `rewriting.try_out`."""
    return [each for lever in all_levers() for each in lever.what_ifs(engine, configured)]


def parse_values(assignments: Mapping[str, str]) -> Values:
    """The checked values of those `--set` assignments that are a lever's."""
    if not assignments:
        return {}
    options, plugins = lever_options(), plugin_defaults()
    for name, _dot, key in (each.partition(".") for each in assignments):
        if name in plugins:
            plugins[name].option(key)  # Raises for an unknown one.
    return {key: options[key].parse(text) for key, text in assignments.items() if key in options}
