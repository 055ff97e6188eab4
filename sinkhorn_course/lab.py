"""JupyterLab on a learner's folder: on loopback, behind a token, and with nothing that calls the network."""

import logging
import os
import secrets
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_core.paths import ENV_CONFIG_PATH, jupyter_config_dir, jupyter_config_path
from jupyter_server.extension.config import ExtensionConfigManager
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyterlab.commands import get_user_settings_dir, get_workspaces_dir
from jupyterlab.labapp import LabApp
from traitlets.config import Application, Config

from ottools.course.edition import lessons
from sinkhorn_course import kernels

# Jupyter has hundreds of settings, and many can move the server's folder, expose it or stop it. So we list
# the few that are taken from the user's configuration files, each with the values that are safe.
PREFERENCES: dict[str, Callable[[Any], bool]] = {
    "ServerApp.browser": lambda value: isinstance(value, str),
    "ServerApp.open_browser": lambda value: isinstance(value, bool),
    "ServerApp.port": lambda value: isinstance(value, int) and 1024 <= value < 65000,
    "ServerApp.terminado_settings": lambda value: isinstance(value, dict),
    "ServerApp.use_redirect_file": lambda value: isinstance(value, bool),
    "ServerApp.webbrowser_open_new": lambda value: isinstance(value, int),
    "IdentityProvider.token": lambda value: isinstance(value, str) and bool(value.strip()),
    "LabApp.custom_css": lambda value: isinstance(value, bool),
    "LabApp.expose_app_in_browser": lambda value: isinstance(value, bool),
}
# JupyterLab's offer of news would cover the corner of every picture, and nbgrader's pages are for markers.
SWITCHED_OFF = ("@jupyterlab/apputils-extension:announcements", "@jupyter/nbgrader")
SECOND_PRESS = 5  # seconds within which a second Ctrl+C stops the server


class NoDelay(ZMQChannelsWebsocketConnection):
    """By default, TCP holds an explorer's answer back for 40 ms, behind the message that says "busy"."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def without_extensions(page_config: dict[str, Any], *others: str) -> dict[str, Any]:
    disabled = [*page_config.get("disabledExtensions", []), *SWITCHED_OFF, *others]
    return page_config | {"disabledExtensions": disabled}


def common_settings(folder: Path) -> Config:
    """What a learner's own server and one on the hub have in common."""
    config = Config()
    config.ServerApp.update(
        root_dir=str(folder.resolve()),
        default_url=f"/lab/tree/{lessons()[0].name}",
        kernel_spec_manager_class=kernels.OwnPython,
        kernel_websocket_connection_class=NoDelay,
    )
    config.LabApp.update(
        news_url=None, check_for_updates_class="jupyterlab.NeverCheckForUpdate", extension_manager="readonly"
    )
    return config


def preferences() -> Config:
    """The harmless part of the user's Jupyter configuration."""
    reader = Application(log_level=logging.CRITICAL)  # a broken file is skipped, without a traceback
    for name in ("jupyter_config", "jupyter_server_config", "jupyter_lab_config"):
        reader.load_config_file(name, path=jupyter_config_path())
    kept = Config()
    for setting, is_safe in PREFERENCES.items():
        owner, name = setting.split(".")
        for section in ("NotebookApp", "ServerApp", owner, "LabApp"):  # Jupyter takes them from any of these
            if is_safe(value := reader.config[section].get(name)):
                kept[owner][name] = value
    return kept


def configuration(folder: Path) -> Config:
    config = preferences()
    config.merge(common_settings(folder))
    config.IdentityProvider.setdefault("token", os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24))
    config.MappingKernelManager.transport_encryption = kernels.ENCRYPTION
    config.ServerApp.update(
        ip="127.0.0.1",
        port_retries=50,
        allow_root=True,  # in a container, root is often the only user
        log_level=logging.ERROR,
        tornado_settings={
            "page_config_hook": lambda _, page_config: without_extensions(page_config),
            "static_custom_path": [os.path.join(jupyter_config_dir(), "custom")],
        },
    )
    config.LabApp.update(
        open_browser=config.ServerApp.setdefault("open_browser", True),
        default_url=config.ServerApp.default_url,
        user_settings_dir=get_user_settings_dir(),  # the theme, the keys and all else in the Settings menu
        workspaces_dir=get_workspaces_dir(),
        log_level=logging.ERROR,
    )
    return config


def stop_at_second_press(server: Any) -> None:
    """People press Ctrl+C to copy the address. On Windows, Jupyter would stop at once."""
    presses: list[float] = []

    def pressed(*_: object) -> None:
        presses.append(time.monotonic())
        if len(presses) > 1 and presses[-1] - presses[-2] < SECOND_PRESS:
            server.io_loop.add_callback(server.stop)
        else:
            server.io_loop.add_callback(print, "To stop, save your work and press Ctrl+C twice.", flush=True)

    signal.signal(signal.SIGINT, pressed)


def open_lab(folder: Path) -> None:
    """Open the first lesson in a browser, and serve `folder` until the learner stops us."""
    config = configuration(folder)
    installed = ExtensionConfigManager(read_config_path=ENV_CONFIG_PATH).get_jpserver_extensions()
    extensions = {name: on for name, on in installed.items() if not name.startswith(("nbgrader", "notebook"))}
    os.environ["JUPYTER_NO_CONFIG"] = "1"
    server = LabApp.make_serverapp(config=config, jpserver_extensions=extensions | {"jupyterlab": True})
    server.initialize(argv=[], starter_extension=LabApp.name)
    del os.environ["JUPYTER_NO_CONFIG"]  # so that the learner's kernels and terminals do not inherit it
    address = f"{server.connection_url}{server.default_url[1:]}?token={quote(config.IdentityProvider.token)}"
    greeting = (
        f"JupyterLab is running at this address, in case no browser opens:\n    {address}\n"
        "Leave this window open while you work, and press Ctrl+C twice to stop."
    )
    stop_at_second_press(server)
    server.io_loop.add_callback(print, greeting, flush=True)
    server.start()
