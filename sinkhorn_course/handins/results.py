"""What was found in a hand-in."""

from dataclasses import dataclass, field
from pathlib import Path

from sinkhorn_course.handins.copies import Lesson


@dataclass
class Report:
    """One lesson in one hand-in. `verdicts` has the last verdict on each exercise, or "Not checked"."""

    lesson: Lesson
    verdicts: dict[str, str]
    file: str = ""  # within the hand-in; empty if the lesson is not there
    has_work: bool = False
    trouble: list[str] = field(default_factory=list)
    others: list["Report"] = field(default_factory=list)  # the copies that were not counted

    @property
    def passed(self) -> int:
        return list(self.verdicts.values()).count("Correct")


@dataclass
class HandIn:
    path: Path
    reports: list[Report]
    notes: list[str]  # about no lesson in particular

    @property
    def passed(self) -> int:
        return sum(report.passed for report in self.reports)

    @property
    def has_lessons(self) -> bool:
        return any(report.file for report in self.reports)
