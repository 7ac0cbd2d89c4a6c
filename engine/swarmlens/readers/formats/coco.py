"""The `.info` summaries of COCO, and of IOHprofiler's older format, which took after it."""

import re

import numpy as np

from swarmlens.base.errors import InputError
from swarmlens.readers.formats.logs import Beside, course_of, problem_fields, sample_of
from swarmlens.readers.series import Series

_FIELD = re.compile(r"""(\w+) = (?:'([^']*)'|"([^"]*)"|([^,\s]+))""")
_RUN = re.compile(r"(\d+):(\d+)\|([^,;\s]+)")
_ROUNDED = "COCO's summaries keep two digits of each value: bring the whole folder, with its .dat files, for more."
_GUESSED = "Higher is taken as better, as it is in the PBO suite."


def is_info(text: str) -> bool:
    return bool(re.match(r"\s*(suite|funcId|function|algorithm) = ", text))


def read(text: str, where: str, beside: Beside) -> list[Series]:
    """Each entry has a line of fields, a comment, and a line that names its data file and lists its runs."""
    found, fields = [], dict[str, str]()
    for line in (line for line in text.splitlines() if line.strip() and not line.startswith("%")):
        if is_info(line):
            fields = {name: "".join(values) for name, *values in _FIELD.findall(line)}
        elif runs := _RUN.findall(line):
            found.append(_entry(fields, runs, beside(line.partition(",")[0].strip().replace("\\", "/")), where))
    if not found:
        raise InputError(f"{where} is a summary of COCO or IOHprofiler, but lists no run of a single objective.")
    return [each._replace(run=f"{where} {number}") for number, each in enumerate(found)]


def _entry(fields: dict[str, str], runs: list[tuple[str, ...]], data: str | None, where: str) -> Series:
    try:
        name, problem = fields["algId"], f"f{fields['funcId']} {fields['DIM']}D"
        spent, values = np.array([run[1:] for run in runs], float).T
    except KeyError as error:
        raise InputError(f"The summary {where} has no {error}.") from None
    except ValueError:
        raise InputError(f"The summary {where} has a run whose result is not a number.") from None
    coco, stated = "Precision" in fields, fields.get("maximization", "").upper()[:1]
    maximise = stated == "T" if stated else fields.get("suite", "").upper() == "PBO"
    caveats, at_best = [_GUESSED] * (maximise and not stated), np.zeros(len(runs), bool)
    if course := course_of(data, spent, maximise):
        logged = np.array([run[-1] for run in course.values])
        values = logged if coco else np.where(np.isclose(logged, values, 1e-5, 0), logged, values)
        at_best = (
            np.array([steps[(run == run[-1]).argmax()] for steps, run in zip(course.steps, course.values, strict=True)])
            == spent
        )
    caveats += [_ROUNDED] * (coco and not course)
    known = {"curves": course, "instances": tuple(run[0] for run in runs), "caveats": tuple(caveats)}
    bbob = fields.get("suite", "bbob" * coco).lower() == "bbob"
    about = {"is_from_bbob_log": bbob, **problem_fields(fields["funcId"], fields["DIM"])}
    sample = sample_of(name, values, spent, at_best, "COCO" if coco else "IOHprofiler", **known, **about)
    return Series(
        sample, problem, maximise=maximise if stated or maximise or coco else None, variant=fields.get("algInfo", "")
    )
