"""How `python course.py` fills .venv. It runs before anything is installed: standard library only."""
