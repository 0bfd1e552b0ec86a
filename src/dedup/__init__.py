"""Works out which people on a tour operator's orders are the same customer.

The names in `__init__.pyi`, `dedup.ports` and `dedup.testing` are the public API. Each is loaded at
its first use, so that `dedup --help` answers at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
