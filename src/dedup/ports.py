"""What a company's own order source or analytics sink implements."""

from dedup.application.ports.sink import (
    AnalyticsOrder,
    AnalyticsPerson,
    AnalyticsSink,
    Delivery,
    Pairing,
)
from dedup.application.ports.source import Change, OrderSource
from dedup.domain.model.orders import UnreadableOrder

__all__ = [
    "AnalyticsOrder",
    "AnalyticsPerson",
    "AnalyticsSink",
    "Change",
    "Delivery",
    "OrderSource",
    "Pairing",
    "UnreadableOrder",
]
