"""What a runner loads before its first poll. The fork server imports this once."""

import gc
from importlib import import_module

from dedup import Settings
from dedup.domain.matching.matcher import Matcher

for module in (
    "dedup.adapters.analytics.sink",
    "dedup.adapters.exchange.source",
    "dedup.adapters.store.store",
    "dedup.entrypoints.cli",
    "dedup.entrypoints.library.deduplicator",
    "dedup.entrypoints.runner.monitoring",
    "phonenumbers",
    "psycopg",
    "pytest",
    "sqlalchemy.dialects.postgresql.psycopg",
    "tests.integration.resilience.forked",
):
    import_module(module)

MATCHER = Matcher(Settings().words, Settings().phone_region)
assert MATCHER.fingerprint
# Or each child's first collection would copy every page.
gc.freeze()
