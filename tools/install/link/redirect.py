"""In .venv, this takes the name of one of the course's packages, and loads that package from the clone.

An editable install would use a .pth file. Python skips that file when iCloud hides it, and on Windows,
Python 3.11 cannot start if the path in it has a letter such as Á.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

spec = spec_from_file_location(__name__, Path(sys.prefix).parent / __name__ / "__init__.py")
assert spec and spec.loader
sys.modules[__name__] = module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
