"""One learner's JupyterLab on the hub. It runs as the learner, so root writes nothing in their home."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from traitlets.config import Config

from sinkhorn_course import lab
from sinkhorn_course.folder import copy_missing_lessons
from sinkhorn_course.terminal import FOLDER_VARIABLE


def move_in() -> Path:
    """Close the home to others, and give the folder of lessons, with any that it lacked."""
    Path.home().chmod(0o700)
    folder = Path(os.environ[FOLDER_VARIABLE]).expanduser()
    copy_missing_lessons(folder)
    return folder


def configuration(folder: Path) -> Config:
    config = lab.common_settings(folder)
    # The default is a login shell, which resets the PATH and so loses `sinkhorn-course`.
    config.ServerApp.terminado_settings = {"shell_command": [os.environ.get("SHELL", "/bin/sh")]}
    # Anyone on the machine can connect to a TCP port. These sockets are files in a private folder.
    config.KernelManager.transport = "ipc"
    config.MappingKernelManager.cull_idle_timeout = 3600  # seconds, once no tab shows the notebook
    return config


def without_debugger(page_config: dict[str, Any]) -> dict[str, Any]:
    """The debugger opens a TCP port, on which it runs code for anyone."""
    return lab.without_extensions(page_config, "@jupyterlab/debugger-extension")


def serve(folder: Path) -> None:
    from jupyterhub.singleuser.extension import JupyterHubSingleUser

    server = JupyterHubSingleUser.initialize_server(argv=[], config=configuration(folder))
    settings = server.web_app.settings
    from_hub = settings["page_config_hook"]
    settings["page_config_hook"] = lambda handler, page: without_debugger(from_hub(handler, page))
    server.start()


def main() -> None:
    folder = move_in()
    # A learner's processes must not keep hold of the hub's log or terminal.
    with (Path.home() / ".jupyter-server.log").open("wb") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    # Not in the home, as the path of a socket has at most 107 bytes.
    with TemporaryDirectory(prefix="jupyter-") as runtime:
        os.environ["JUPYTER_RUNTIME_DIR"] = runtime
        serve(folder)


if __name__ == "__main__":
    main()
