"""The `sinkhorn-course` command: start, update, progress and sheet. No lesson imports this package."""

import sys

# jsonschema does without this optional checker, whose import alone would double JupyterLab's start.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
