"""nbgrader reads this when it is run in this folder. See docs/homework.md."""

import csv
import os
import sysconfig

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from ottools.spreadsheets import as_cell


class Marks(ExportPlugin):
    """A row for each hand-in, with a column for each task.

    nbgrader's own export quotes nothing, so that a comma in a name moves the marks to other columns.
    """

    def export(self, gradebook: Gradebook) -> None:
        rows = []
        for assignment in gradebook.assignments:
            for student in gradebook.students:
                if assignment.name not in (self.assignment or [assignment.name]):
                    continue
                if student.id not in map(str, self.student or [student.id]):
                    continue
                row = {"assignment": assignment.name, "name": as_cell(student.id), "mark": "not marked"}
                row["out of"] = assignment.max_score
                for work in student.submissions:
                    grades = [grade for notebook in work.notebooks for grade in notebook.grades]
                    is_run = any(g.auto_score is not None or g.manual_score is not None for g in grades)
                    if work.assignment is assignment and is_run:
                        row["mark"] = max(0.0, work.score - work.late_submission_penalty)
                        row |= {grade.name: grade.score for grade in sorted(grades, key=lambda g: g.name)}
                rows.append(row)
        with open(self.to or "marks.csv", "w", encoding="utf-8-sig", newline="") as file:
            table = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
            table.writeheader()
            table.writerows(rows)


# nbgrader runs the program alembic, which it would not find unless the environment had been activated.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "optimal_transport"
c.ExportApp.plugin_class = Marks

# A test cell that was deleted is put back, so that the answer above it still counts.
c.OverwriteCells.add_missing_cells = True

# nbgrader gives 0 for any text on stderr, even NumPy's warning from a right answer. Errors still count.
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "(?s)."

# The hidden tests hold the solutions. The feedback shows their verdicts, and not their code.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
