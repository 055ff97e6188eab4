import argparse

from tools.publish import book, runtime, slides
from tools.publish.cells import ROOT

parser = argparse.ArgumentParser(
    prog="python course.py publish", description="Build the book and the slides."
)
parser.add_argument("--fetch", action="store_true", help="only fetch what it needs, to publish offline later")
if parser.parse_args().fetch:
    runtime.prepared()
else:
    site = ROOT / "site"
    book.build(site)
    slides.build(site)
    print(f"Open {site / 'index.html'}. The slides are linked from it.")
