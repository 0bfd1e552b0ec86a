"""The settings, and how they are read from a file and the environment."""

from dedup.entrypoints.settings.settings import (
    ConsoleSettings,
    NamedSource,
    Settings,
    settings_template,
)

__all__ = ["ConsoleSettings", "NamedSource", "Settings", "settings_template"]
