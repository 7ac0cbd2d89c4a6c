"""Files as people save them give the same runs as clean ones."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import swarmlens
from swarmlens import InputError
from swarmlens.base.files import decode_text
from swarmlens.readers.numbers import number
from swarmlens.readers.questions import Ambiguous
from swarmlens.readers.sources import files as input_files
from tests.support.result_files import ioh, read, workbook, zipped


@st.composite
def saving(draw):
    """A way to save rows of names and numbers."""
    separator, mark = draw(st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", ",,", "x."]))
    encoding, end = (
        draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])),
        draw(st.sampled_from(["\n", "\r\n", "\r"])),
    )
    title, gap = draw(st.booleans()), draw(st.booleans())

    def save(rows):
        rows = [["Results of 12 March"], []] * title + rows[:2] + [[]] * gap + rows[2:]
        if separator == "x":
            return workbook(data=rows)
        cells = [
            [f"{cell:.10e}".replace(".", mark) if isinstance(cell, float) else str(cell) for cell in row]
            for row in rows
        ]
        return end.join(
            separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in cells
        ).encode(encoding)

    return save


NAMES = st.lists(
    st.sampled_from(["DE", "CMA-ES", "Évolution", "k-NN(k=1)", "PSO 2", "a, b", "D", "<b>x</b>"]),
    min_size=2,
    max_size=4,
    unique=True,
)
SEEDS = st.integers(0, 2**32).map(np.random.default_rng)


def values(rng, count):
    return [float(f"{value:.10e}") for value in rng.normal(size=count) * 10.0 ** rng.integers(-9, 9)]


@settings(max_examples=120)
@given(NAMES, SEEDS, saving(), st.sampled_from([None, "", "Run", "SEED"]), st.booleans())
def test_a_column_an_algorithm(names, rng, save, index, summary):
    columns = {name: values(rng, rng.integers(3, 9)) for name in names}
    rows = [names] + [
        [each[i] if i < len(each) else "" for each in columns.values()] for i in range(max(map(len, columns.values())))
    ]
    if index is not None:
        rows = [[i or index, *row] for i, row in enumerate(rows)]
        rows += [
            [label, *(float(pick(each)) for each in columns.values())]
            for label, pick in (("Mean", np.mean), ("BEST", min))
        ] * summary
    assert read(save(rows)) == columns


@given(NAMES, SEEDS, saving(), st.permutations(range(4)), st.sampled_from([str.lower, str.upper, str]))
def test_a_row_a_run(names, rng, save, order, case):
    expected = {problem: {name: values(rng, rng.integers(2, 6)) for name in names} for problem in ("Sphere", "F2")}
    rows = [
        [name, problem, run, value]
        for problem, found in expected.items()
        for name, each in found.items()
        for run, value in enumerate(each)
    ]
    rows = [list(map(case, ["Algorithm", "Function", "Run", "Best fitness"])), *rows]
    assert read(save([[row[i] for i in order] for row in rows])) == expected


@given(NAMES, SEEDS, saving(), st.booleans())
def test_problems_by_algorithms(names, rng, save, turned):
    table = {f"F{n}": values(rng, len(names)) for n in range(1, 6)}
    rows = [["", *names], *([problem, *row] for problem, row in table.items())]
    rows = list(map(list, zip(*rows, strict=True))) if turned else [*rows, ["Mean rank", *range(len(names))]]
    assert read(save(rows)) == {
        problem: {name: [value] for name, value in zip(names, row, strict=True)} for problem, row in table.items()
    }


@given(
    SEEDS,
    st.sampled_from([11, 14, 16]),
    st.integers(5, 30),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["   ", "\t", ", "]),
)
def test_cec_matrices(rng, checkpoints, runs, turned, counted, separator):
    curves = -np.sort(-rng.exponential(size=(checkpoints, runs)), axis=0).round(8)
    matrix = np.vstack([curves, rng.integers(1_000, 9_000, runs)]) if counted else curves
    text = "\r\n".join(separator.join(map(str, row)) for row in (matrix.T if turned else matrix))
    assert read({"my_DE_F3_D10.txt": text}) == {"F3 10D": {"my_DE": curves[-1].tolist()}}


@given(SEEDS)
def test_iohprofiler_in_a_zip_file(rng):
    expected = {name: values(rng, 4) for name in ("HC", "RS")}
    files = {f"{name}/IOHprofiler_f1.json": ioh(name, each) for name, each in expected.items()}
    extra = {
        "HC/data/IOHprofiler_f1_DIM2.dat": "evaluations raw_y\n1 9",
        "__MACOSX/._x.json": "\0",
        "README.txt": "Run 3 times.",
    }
    assert read({"all.zip": zipped(files | extra)}) == {"f1 Sphere 2D": expected}


TWO_PROBLEMS = {"F1": {"A": [1], "B": [2]}, "F2": {"A": [3], "B": [4]}}
AB = {"A": [0.5, 1.25, 2.5], "B": [3.5, 4.75, 6.5]}


@pytest.mark.parametrize(
    "text",
    [
        "A B\n0.5 3.5\n1.25 4.75\n2.5 6.5",
        "# A B\n  0,5    3,5\n 1,25   4,75\n  2,5    6,5\n",
        "sep=;\nA;B;\n0.5;3.5;\n1.25;4.75;\n2.5;6.5;\n;;\nSource: my thesis;;",
        '"A" "B"\n"1" 0.5 3.5\n"2" 1.25 4.75\n"3" 2.5 6.5'.replace('"A"', '"" "A"'),
        "| A | B |\n|---|---|\n| 0.5 | 3.5 |\n| 1.25 | 4.75 |\n| 2.5 | 6.5 |",
        "A,B\n0.5,3.5\n1.25,4.75\nA,B\n2.5,6.5",
        "run,A,B\n-,-,-\n1,0.5,3.5\n2,1.25,4.75\n3,2.5,6.5",
        "A,B\n(error),(error)\n0.5,3.5\n1.25,4.75\n2.5,6.5",
        "A,B\n0.5,3.5\n1.25,4.75\n2.5,6.5\n\n1.417,4.917\n1.01,1.5",
        "A,B\n0.5,3.5\n1.25,4.75\n2.5,6.5\nMean,\n1.4,4.9",
        "A,B,\n0.5,3.5,\n1.25,4.75,\n2.5,6.5,\n1.4,4.9,average",
        "Dimension,10\nDate,2024-03-01\n\n,A,B\nrun 1,0.5,3.5\nrun 2,1.25,4.75\nrun 3,2.5,6.5\nStd. dev.,1,1.5",
        "Run,A,B\n1,0.5,3.5\n2,1.25,4.75\n3,2.5,6.5\nMean,1.4,4.9\nTime (s),0.8,0.9\n95% CI,1,2",
        "run,A_error,A_time,B_error,B_time\n1,0.5,9,3.5,9\n2,1.25,9,4.75,9\n3,2.5,9,6.5,9",
        "method,seed,fun,nfev\nA,1,0.5,9\nA,2,1.25,9\nA,3,2.5,9\nB,1,3.5,9\nB,2,4.75,9\nB,3,6.5,9",
        "Algorithm,1,2,3\nA,0.5,1.25,2.5\nB,3.5,4.75,6.5",
        "A,0.5,1.25,2.5\nB,3.5,4.75,6.5",
        "A,0.5\nA,1.25\nA,2.5\nB,3.5\nB,4.75\nB,6.5",
        "Wer;Ergebnis\nA;0,5\n;1,25\n;2,5\nB;3,5\nB ;4,75\nB;6,5",
        "method,run,time,error\nA,1,9,0.5\nA,2,9,1.25\nA,3,9,2.5\nA,mean,9,1.4\nB,1,9,3.5\nB,2,9,4.75\nB,3,9,6.5",
    ],
)
def test_ordinary_files(text):
    assert read(text) == AB


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A,B\n1,6\n2,7\n3,8\n4,9\n5,", {"A": [1, 2, 3, 4, 5], "B": [6, 7, 8, 9]}),
        ("A    B\n1.5  2.5\n     3.5\n", {"A": [1.5], "B": [2.5, 3.5]}),
        (
            "A,B,C,D,E,F\n1,2,3,4,5,6\n2,3,4,5,6,9",
            {name: [n, n + 1 + 2 * (n == 6)] for n, name in enumerate("ABCDEF", 1)},
        ),
        ("run,10,20\n1,0.5,0.7\n2,0.6,0.8", {"10": [0.5, 0.6], "20": [0.7, 0.8]}),
        ("A;B\n1.234,5;2\n1.000;0,5", {"A": [1234.5, 1000], "B": [2, 0.5]}),
        ("A,B\n1,inf\n2,−∞", {"A": [1, 2], "B": [math.inf, -math.inf]}),
        ("Size,A,B\n5,1,2\n5,3,4\n9,5,6", {"Size 5": {"A": [1, 3], "B": [2, 4]}, "Size 9": {"A": [5], "B": [6]}}),
        (
            "f,dim,A,B\n1,10,.5,.6\n1,30,.7,.8",
            {"f 1 10D": {"A": [0.5], "B": [0.6]}, "f 1 30D": {"A": [0.7], "B": [0.8]}},
        ),
        (
            ",A,B\nF1,1.5 ± 0.1,2e-3 (1e-4)\nF2,3 ± 1,4 (2)+",
            {"F1": {"A": [1.5], "B": [0.002]}, "F2": {"A": [3], "B": [4]}},
        ),
        (
            ",,A,B\nF1,Mean,1,2\n,Std,9,9\nF2,Mean,3,4\n,Std,9,9",
            {"F1": {"A": [1], "B": [2]}, "F2": {"A": [3], "B": [4]}},
        ),
        (
            ",A,,B,\n,Mean,Std,Mean,Std\nF1,1,9,2,9\nF2,3,9,4,9",
            {"F1": {"A": [1], "B": [2]}, "F2": {"A": [3], "B": [4]}},
        ),
        ("F1,,F2,\nA,B,A,B\n1,2,3,4", {"F1": {"A": [1], "B": [2]}, "F2": {"A": [3], "B": [4]}}),
        (",A,B\nF1,1,2\n,(0.3),(0.1)\nF2,3,4\n,(0.9),(0.1)\nFriedman rank,1,2", TWO_PROBLEMS),
        ("Function,A Mean,A Std,B Mean,B Std\nF1,1,9,2,9\nF2,3,9,4,9", TWO_PROBLEMS),
        ("Function,Algorithm,Best,Mean,Std\nF1,A,0,1,9\nF1,B,0,2,9\nF2,A,0,3,9\nF2,B,0,4,9", TWO_PROBLEMS),
        ("Run,FES,Heuristic\n1,0.5,1.5\n2,0.6,1.6", {"FES": [0.5, 0.6], "Heuristic": [1.5, 1.6]}),
        ("algo,run,error\nA,1,1\nA,2,2\nB,1,3\nB,2,4\nTotal,6,10", {"A": [1, 2], "B": [3, 4]}),
        ("algo,error\nDÉ,1\nDE\u0301,2\nＤÉ,3", {"DÉ": [1, 2, 3]}),
        ("algo,run,evals,best\nA,1,10,9\nA,1,20,5\nA,2,10,8\nA,2,20,4", {"A": [5, 4]}),
    ],
)
def test_tables_that_are_easy_to_misread(text, expected):
    assert read(text) == expected


def test_values_that_only_fall_may_be_curves_which_is_asked():
    def table(order):
        return "A,B\n" + "\n".join(f"{n}.5,{n}.25" for n in order)

    with pytest.raises(Ambiguous, match=r"2 algorithms on 1 problem, 1 run each .*: --roles rows=step"):
        read(table(range(12, 0, -1)))
    assert read(table(range(12, 0, -1)), roles="rows=step") == {"A": [1.5], "B": [1.25]}
    assert len(read(table([3, 9, 1, 7, 12, 5, 2, 8]))["A"]) == 8


def test_missing_values_keep_their_place():
    np.testing.assert_equal(read("A,B\n1,NaN\n,2\n3,#N/A\n4,"), {"A": [1, np.nan, 3, 4], "B": [np.nan, 2, np.nan]})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1.0D-03", 1e-3),
        ("1 234.5", 1234.5),
        ("45%", 0.45),
        ("1.5-", None),
        ("2.5E+01-", 25),
        ("2.5 ≈", 2.5),
        ("(0.3)", None),
        ("2×10^-3", 0.002),
        ("1_0", None),
        ("1.2.3", None),
    ],
)
def test_numbers(text, value):
    assert number(text, ".") == value


@pytest.mark.parametrize(
    ("files", "hint", "expected"),
    [
        ("A;B\n1,234;5,678\n2,345;6", "decimal", {"A": [1234, 2345], "B": [5678, 6]}),
        ("1,5\n2,25", "decimal", {"column 1": [1, 2], "column 2": [5, 25]}),
        ("algorithm,metric,value\nA,HV,1\nA,EP,2\nA,HV,3", "metric", {"A": [1, 3]}),
        ("algorithm,hv,igd\nA,1,2\nA,3,4", "metric", {"A": [1, 3]}),
        ("algorithm,iris,wine\nA,1,2\nB,3,4", "roles", {"iris": {"A": [1], "B": [3]}, "wine": {"A": [2], "B": [4]}}),
        ("algorithm,pop,run,value\nA,5,1,1\nA,9,1,2", "problem_columns", {"pop 5": {"A": [1]}, "pop 9": {"A": [2]}}),
        (
            "algorithm,kind,value\nA,x,1\nA,x,2\nA,y,3\nA,y,4",
            "roles",
            {"x": {"A": [1, 2]}, "y": {"A": [3, 4]}},
        ),
        ("A,B\n1,1\n1,2\n2,2\n1.33333333,1.66666667", "last_rows", {"A": [1, 1, 2], "B": [1, 2, 2]}),
        ({"a.json": ioh("HC", [1]), "b.json": ioh("HC", [2])}, "parts", {"f1 Sphere 2D": {"HC": [1, 2]}}),
    ],
    ids=range(9),
)
def test_an_ambiguous_file_gets_a_question_and_its_answer_settles_it(files, hint, expected):
    with pytest.raises(Ambiguous) as caught:
        read(files)
    answer = caught.value.answers[0]
    assert answer.hint == hint and read(files, **{hint: answer.value}) == expected


def test_files_and_sheets_are_algorithms_or_problems_and_never_pooled():
    assert read({"de.txt": "1.5\n2.5", "pso.csv": "run,error\n1,3\n2,4"}) == {"de": [1.5, 2.5], "pso": [3, 4]}
    assert read({"de/out.txt": "1.5\n2.5", "pso/out.txt": "3.5 4.5"}) == {"de/out": [1.5, 2.5], "pso/out": [3.5, 4.5]}
    assert read({"A_2024_01.txt": "1 0.5\n2 1.25\n3 2.5"}) == {"A_2024_01": AB["A"]}
    assert read({"A_F1.txt": "1", "B_F1.txt": "2", "A_F2.txt": "3", "B_F2.txt": "4"}) == TWO_PROBLEMS
    book = workbook(notes=[["Read me"]], f1=[["A", "B"], [1, 2]], f2=[["A", "B"], [3, 4]])
    assert read({"book.xlsx": book}) == {"f1": {"A": [1], "B": [2]}, "f2": {"A": [3], "B": [4]}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no numbers"),
        ("A,B\n1,2\n3,oops\n4,5", "row 3 has 'oops'"),
        ("A,B\n1,0.5 s\n2,0.7 s", "row 2 has '0.5 s'"),
        ("A,B\n1,(0.5)\n2,(0.7)\n3,0.9", "which is not a number"),
        ("A,A \n1,2\n3,4", "two columns called"),
        ("A,B\n1,2\nF2,\n3,4", "row 3 has 'F2'"),
        ("1;value\nA;A\nB;B", "no column of results"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not text"),
        (b"PK\3\4broken", "damaged"),
        (b"\xd0\xcf\x11\xe0", "not a workbook"),
        ("1\n" * 5_000_001, "limit"),
    ],
    ids=range(11),
)
def test_bad_files_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_names_without_rows_are_refused():
    with pytest.raises(InputError, match="no runs"):
        read("A;1;B", header="yes")


def test_a_zip_file_is_refused_by_its_unzipped_size(monkeypatch):
    monkeypatch.setattr(input_files, "MAX_BYTES", 10**5)
    with pytest.raises(InputError, match="Unzipped"):
        read({"a.zip": zipped({"a.csv": "1\n" * 10**5})})


@settings(max_examples=300)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["", "1", "2", "0.5", "A", "F1", "run", "Mean", "algorithm", "value", "nan"]), max_size=4
        ),
        max_size=6,
    )
)
def test_any_table_is_read_or_refused_in_words(rows):
    try:
        assert read("\n".join(map(",".join, rows)))
    except InputError as refusal:
        assert str(refusal).splitlines()[0].endswith((".", ":"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text", ["A,B\n1±2,3±4\n", "PSO–2,DE™\n" + "1,2\n" * 40, "x²,Größe\n1×10^3,2\n", "é,è\n" + "Küçük,1\n" * 9]
)
def test_signs_survive_in_each_encoding(text, encoding):
    assert decode_text(text.encode(encoding), "file") == text


def test_a_frame_is_not_sniffed():
    frame = pd.DataFrame({"a;b": np.float32([0.1, 1.234, np.nan]), 'c\td"': [1.234, 5.678, 6.912]})
    found = swarmlens.compare(frame, tolerance=0.1).to_dict()["algorithms"]
    assert [(name, each["runs"], each["successes"]) for name, each in found.items()] == [("a;b", 2, 1), ('c d"', 3, 0)]


def test_a_frames_labels_read_as_pandas_prints_them_and_lists_come_first():
    dated = pd.DataFrame([[1.5, 2], [3, 4.5]], columns=pd.to_datetime(["2020-01-01", "2020-01-02"]))
    assert list(swarmlens.compare([dated, {"C": [1, 2]}]).to_dict()["algorithms"]) == ["C", "2020-01-01", "2020-01-02"]
