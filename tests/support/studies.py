"""Read what a study holds."""

from swarmlens.studies.export import to_csv
from swarmlens.studies.study import Study


def exported(path):
    return "".join(to_csv(Study(path)))
