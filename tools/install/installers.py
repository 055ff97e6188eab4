"""pip, which has the last word, and uv, which is several times faster and is told what pip would do."""

import json
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from tools.install.environment import Environment
from tools.install.job import NETWORK, Failed, Job

PIP = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1", "PIP_USER": "0"}

# `pip config list` will not do: newer versions list every file's values, and not in order of precedence.
READ_SETTINGS = """import json
from pip._internal.commands import create_command
parser = create_command("install").parser
parser.config.load()
print(json.dumps(dict(parser._get_ordered_configuration_items())))"""

# pip's settings, and the variables that mean the same to uv.
TRANSLATIONS = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "find-links": ["UV_FIND_LINKS"],
    "constraint": ["UV_CONSTRAINT"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"],
    "timeout": ["UV_HTTP_TIMEOUT"],
    "default-timeout": ["UV_HTTP_TIMEOUT"],
    "retries": ["UV_HTTP_RETRIES"],
}
# These have no bearing on which packages an environment gets, or from where.
NO_BEARING = {
    *("break-system-packages", "cache-dir", "config-file", "disable-pip-version-check", "no-cache-dir"),
    *("no-color", "no-input", "no-python-version-warning", "no-warn-script-location", "progress-bar"),
    *("quiet", "require-virtualenv", "root-user-action", "user", "verbose"),
}


@cache
def pip_settings(environment: Environment) -> dict[str, str] | None:
    """What `pip install` takes from its files and from the environment, or None if it will not say."""
    answer = environment.ask(READ_SETTINGS)
    return json.loads(answer) if answer else None


def for_uv(settings: dict[str, str] | None) -> dict[str, str] | None:
    """The variables that make uv follow pip's settings. None if there is one that it could not follow."""
    if settings is None or settings.keys() - TRANSLATIONS.keys() - NO_BEARING:
        return None
    # Unless told so, uv takes a package from the first index that has it, where pip compares them all.
    variables = {"UV_NO_CONFIG": "1", "UV_INDEX_STRATEGY": "unsafe-best-match"}
    for name, value in settings.items():
        if name in ("extra-index-url", "find-links", "constraint", "trusted-host"):
            value = ("," if name == "find-links" else " ").join(value.split())
        variables |= dict.fromkeys(TRANSLATIONS.get(name, []), value)
    if "no-cache-dir" in settings:
        variables["UV_NO_CACHE"] = "1"
    elif "UV_CACHE_DIR" in os.environ:
        variables["UV_CACHE_DIR"] = os.environ["UV_CACHE_DIR"]
    elif "cache-dir" in settings:
        variables["UV_CACHE_DIR"] = str(Path(settings["cache-dir"], "uv").expanduser())
    return variables


def describe(output: str) -> str:
    """A few words on what pip or uv is doing, from the last of its lines that tells."""
    for line in reversed(output.splitlines()):
        if re.match(r"Installing collected|Prepared \d", line):
            return "unpacking"
        if "Retrying" in line:
            return "waiting for the network"
        if found := re.match(r"\s*(?:Downloading|Collecting|Processing|Using cached) (\S+)", line):
            return "fetching " + re.split(r"[^\w]", unquote(found[1]).replace("\\", "/").split("/")[-1])[0]
    return "choosing versions"


def get_pip(job: Job) -> None:
    if "pip" not in job.environment.packages():
        with job.environment.changing():
            job.run("ensurepip", describe=lambda _: "making .venv")


def install(job: Job, *arguments: str) -> None:
    """Install in place, with uv if it can be had and can do it, and otherwise with pip."""
    environment = job.environment

    def run(module: str, *arguments: str | Path, variables: dict[str, str]) -> None:
        with environment.changing():
            job.run(module, *arguments, variables=variables, describe=describe)

    get_pip(job)
    packages, variables = environment.packages(), for_uv(pip_settings(environment))
    # An environment that has the course and no uv lacks little or nothing, and we may be offline.
    if variables and ("uv" in packages or "sinkhorn_course" not in packages):
        try:
            if "uv" not in packages:
                run("pip", "install", "--retries=1", "--only-binary=uv", "uv", variables=PIP)
            return run(
                "uv", "pip", "install", "--python", environment.python, *arguments, variables=variables
            )
        except Failed as failure:
            if str(failure) == NETWORK:  # a local source may still serve, but pip would wait 8 s a package
                arguments = ("--retries=1", *arguments)
    run("pip", "install", "--no-compile", *arguments, variables=PIP)


def compile_all(job: Job) -> None:
    """Compile every module now, so that no lesson or test has to."""
    with suppress(Failed):  # some packages carry files that are not meant for this Python
        job.run("compileall", "-qq", "-j0", job.environment.site)
