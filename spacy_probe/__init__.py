"""Induce dependency trees from language models, and score them against treebanks.

spaCy imports this package on every start, so each public name loads on first use. `__init__.pyi`
lists the names, for editors and type checkers as well as for the loader.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
