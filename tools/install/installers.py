"""Installing packages. We try uv with pip's settings, as it is several times faster, and fall back to pip."""

import ast
import re
import shutil

from tools.install import environment
from tools.install.job import NETWORK, Failed, Job

TRANSLATIONS = {  # pip's settings, and the variables that mean the same to uv
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "constraint": "UV_CONSTRAINT",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "HTTP_PROXY HTTPS_PROXY http_proxy https_proxy",
    "timeout": "UV_HTTP_TIMEOUT",
    "default-timeout": "UV_HTTP_TIMEOUT",
    "retries": "UV_HTTP_RETRIES",
    "cache-dir": "UV_CACHE_DIR",
    "no-cache-dir": "UV_NO_CACHE",
}
HARMLESS = {  # these do not affect which packages an environment gets, or from where
    *("break-system-packages", "config-file", "disable-pip-version-check", "no-color", "no-input", "quiet"),
    *("no-warn-script-location", "progress-bar", "require-virtualenv", "root-user-action", "user", "verbose"),
}


def pip_settings() -> dict[str, str]:
    """The settings of `pip install`. If two files disagree on one, the key "ambiguous" says so."""
    listing, settings = environment.ask("-m", "pip", "config", "list"), dict[str, str]()
    for section in ("global", "install", ":env:"):  # each overrides the one before
        pairs = re.findall(rf"(?m)^{section}\.([\w-]+)=(.*\S)", listing)
        settings |= {name: value for name, text in pairs if (value := ast.literal_eval(text))}
        if len(set(pairs)) > len(dict(pairs)):
            settings["ambiguous"] = section
    return settings


def for_uv(settings: dict[str, str]) -> dict[str, str] | None:
    """The variables that make uv follow pip's settings. None if there is one that it could not follow."""
    if settings.keys() - TRANSLATIONS.keys() - HARMLESS:
        return None
    # Unless told so, uv takes a package from the first index that has it, where pip compares them all.
    variables = {"UV_NO_CONFIG": "1", "UV_INDEX_STRATEGY": "unsafe-best-match"}
    for name, value in settings.items():
        if name in ("extra-index-url", "find-links", "constraint", "trusted-host"):
            value = ("," if name == "find-links" else " ").join(value.split())
        variables |= dict.fromkeys(TRANSLATIONS.get(name, "").split(), value)
    return variables


def install(job: Job, *arguments: str) -> None:
    with environment.changing():
        variables, packages = for_uv(pip_settings()), environment.packages()
        # Do not download uv into an environment that already has the course, as we may be offline.
        if variables and ("uv" in packages or "sinkhorn_course" not in packages):
            try:
                if "uv" not in packages:
                    job.run("pip", "install", "--retries=1", "--only-binary=uv", "uv")
                job.run("uv", "pip", "install", "--python", environment.PYTHON, *arguments, **variables)
                return
            except Failed as failure:
                if (
                    str(failure) == NETWORK
                ):  # a local source may still serve, but pip would wait 8 s a package
                    arguments = ("--retries=1", *arguments)
        job.run("pip", "install", "--no-compile", *arguments)


def install_link(job: Job, project: str) -> None:
    install(job, "--no-index", "--no-deps", "--no-build-isolation", "--force-reinstall", project)
    for package in ("ottools", "sinkhorn_course"):
        shutil.copyfile(f"{project}/redirect.py", environment.site() / f"{package}.py")


def install_nbgrader(job: Job, *requirements: str) -> None:
    """Leave out Jupyter Notebook, which its command does not use, and which could downgrade JupyterLab."""
    install(job, "--no-deps", *requirements)
    needs = environment.ask("-c", "import importlib.metadata as m; print(*m.requires('nbgrader'), sep='\\n')")
    install(job, *(need for need in needs.splitlines() if not re.search(r"^notebook\b|\bextra *==", need)))
