from sinkhorn_course.handins.copies import course
from sinkhorn_course.handins.marking import Marking


def report_on(lesson, folder, seconds):
    """What `progress` finds for one lesson in one hand-in."""
    with Marking([folder], [known for known in course() if known.path == lesson], seconds, 1) as marking:
        return next(iter(marking)).reports[0]
