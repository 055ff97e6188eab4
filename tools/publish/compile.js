// Compiles the modules that a page imports as it starts, so that no reader has to. Only Pyodide's own Python
// can write its bytecode. runtime.py runs this in Node.js, in a folder with Pyodide and NumPy's wheel.

const PROGRAM = `
import sys, zipfile

zipfile.ZipFile("/scratch/numpy.zip").extractall(next(path for path in sys.path if "site-packages" in path))

import numpy, numpy.ma, numpy.random, numpy.typing
import ast, base64, dataclasses, decimal, difflib, fractions, importlib.resources, importlib.readers
import inspect, json, linecache, pkgutil, py_compile, string, textwrap, traceback, unicodedata

with zipfile.ZipFile("/scratch/compiled.zip", "w") as compiled:
    modules = {getattr(module, "__file__", None): module for module in list(sys.modules.values())}
    for path, module in modules.items():
        if str(path).endswith(".py") and hasattr(module.__loader__, "get_data"):
            with open("/tmp/module.py", "wb") as source:
                source.write(module.__loader__.get_data(path))
            unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
            py_compile.compile("/tmp/module.py", "/tmp/module.pyc", path, True, invalidation_mode=unchecked)
            compiled.write("/tmp/module.pyc", path + "c")
`;

const { loadPyodide } = await import(new URL("pyodide.mjs", import.meta.url).href);
const python = await loadPyodide();
python.mountNodeFS("/scratch", ".");
python.runPython(PROGRAM);
