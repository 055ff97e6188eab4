import os
import shutil

import pytest


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The book and the decks, built by whichever worker asks first. Tests must leave them as they are."""
    pytest.importorskip("myst_nb", reason="publishing needs the teach extra")
    from filelock import FileLock

    from tools.publish import book, slides

    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    folder = shared / "the clone" / "site"
    with FileLock(shared / "site.lock"):
        if not (shared / "site.built").exists():
            shutil.rmtree(folder, ignore_errors=True)
            book.build(folder)
            slides.build(folder)
            (shared / "site.built").touch()
    return folder
