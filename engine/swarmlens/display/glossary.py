"""Plain explanations of the terms in our sentences and tables. HTML shows them when the pointer rests on a term."""

import re
from html import escape

# Each key is a regular expression for a term, and must have no capturing group. Where two overlap, the earlier counts.
TERMS = {
    r"S?PSO(?: 20\d\d)?": "Particle swarm optimisation: a swarm of trial points flies through the search space, pulled "
    "towards the best places that it knows. SPSO is its standard version.",
    r"KISS|Mersenne Twister|PCG64|C rand\(\)": "A generator: a formula that makes numbers which look random.",
    r"Q(?= \((?:simulated|file))": "A generator that builds each number from the next few bits of a long sequence.",
    r"p(?= [=≤] )|p-values?": "How often chance alone would give a gap at least this large if there were no real "
    "difference. At 0.05 or less, a difference counts as established.",
    r"Holm": "Several tests give chance several tries. Holm's correction raises the p-values to allow for that.",
    r"[Ee]valuations to target": "All the evaluations that were spent, divided by the number of successes.",
    r"evaluations": "Each time the optimiser asks how good a point is. They are its cost.",
    r"[Ss]uccess rates?|success": "A run succeeds if it ends within the tolerance of the best possible value.",
    r"tolerance": "How close to the best possible value a run must come to count as a success.",
    r"budget": "How many evaluations of the function one run may spend.",
    r"[Ss]tandard deviation|sd": "How far a typical run lies from the mean.",
    r"[Mm]eans?(?! that| within)": "The average over the runs. A few very bad runs can dominate it.",
    r"[Mm]edians?": "The middle result: half the runs end better, and half worse.",
    r"quartiles?|IQR": "A quarter of the runs end below the lower quartile, and a quarter above the upper. "
    "IQR is the gap.",
    r"percentile": "So many runs in a hundred end at or below this value.",
    r"[Rr]anks?": "Results put in order, so that only which is better counts, and not by how much.",
    r"errors?": "How far a run's best value is from the best possible one.",
    r"bands?|confidence sequences?": "A range for the true success rate that stays trustworthy however often you look.",
    r"[Ii]ntervals?": "A range that holds the true value in 95 of 100 such experiments.",
    r"reversal": "One side is shown to be better by one criterion, and the other by another.",
    r"established": "Shown by a test: chance alone would seldom give such results.",
    r"pairings": "Each run of one algorithm, set against each run of the other.",
    r"clamped": "Moved back to the edge of the search space, after leaving it.",
    r"(?:[Ii]n)?[Ff]easible": "A run is feasible if its best point meets all constraints, and infeasible if not.",
    r"within noise": "So small that chance alone could explain it.",
    r"exploratory": "Chosen or stopped after seeing the results, so it needs confirming on new runs.",
    r"seeds?": "The number that a generator starts from. The same seed gives the same runs.",
    r"word size|\d+-bit": "How many bits of each random number are kept. With 3 bits there are only 8 "
    "different numbers.",
    r"skew(?:ed|ness)": "Lopsided: most runs are alike, and a few lie far out on one side.",
    r"variance": "The square of the standard deviation: how much a figure scatters.",
    r"optimum": "The best point of a problem.",
    r"Flat": "A test problem with the same value everywhere, which shows where an optimiser looks when "
    "nothing guides it.",
    r"informants?": "The particles whose best places a particle hears about.",
    r"exploit(?:ation)?": "Looking near what is known to be good. Exploration is looking elsewhere.",
    r"Lévy": "A law of chance with rare, enormous jumps.",
    r"Wilson|Newcombe": "A formula for the interval of a rate, or of a difference of rates, that also holds near "
    "0 and 100 %.",
    r"bootstrap-t": "An interval found by drawing from the runs again and again, which allows for their lopsidedness.",
    r"order statistics": "The interval's ends are two of the runs themselves.",
    r"Fisher": "The exact test of whether two success rates differ.",
    r"studentised permutation": "A test that shuffles the runs between the sides to see what chance alone gives.",
    r"Brunner-Munzel|Mann-Whitney": "A test of whether one side tends to end better than the other.",
    r"Welch|Shapiro-Wilk": "Welch's t-test compares means, and assumes bell-shaped results. Shapiro-Wilk checks that.",
    r"A12": "The chance that a run of the first side ends better than one of the second. 0.5 is even.",
    r"Friedman": "A test of whether the algorithms' ranks over several problems differ by more than chance.",
    r"sign tests?|Wilcoxon|Nemenyi": "A test of whether one of two algorithms wins on more problems than "
    "chance allows.",
    r"χ²": "How far counts are from what is expected. The larger, the less uniform.",
}
_EXPLANATIONS = list(TERMS.values())

# This matches any term as a whole word. Each term is a group, so the number of the group says which one matched.
_TERM_GROUPS = "|".join(f"({pattern})" for pattern in TERMS)
_ANY_TERM = re.compile(rf"(?<![\w-])(?=\w)(?:{_TERM_GROUPS})(?!\w)")
_SPACED_PERCENT_SIGN = re.compile(r"(?<=\d) %")


def with_glossary(text: str) -> str:
    """Turn plain text into HTML in which the first mention of each term carries its explanation.

    It also keeps each percent sign on the same line as its number.
    """
    parts = []
    explained_terms = set()
    copied_up_to = 0
    for mention in _ANY_TERM.finditer(text):
        term_number = mention.lastindex or 0  # counted from 1; a match always has one
        if term_number in explained_terms:
            continue
        explained_terms.add(term_number)
        explanation = _EXPLANATIONS[term_number - 1]
        parts.append(escape(text[copied_up_to : mention.start()]))
        parts.append(f'<abbr tabindex="0" title="{escape(explanation)}">{escape(mention[0])}</abbr>')
        copied_up_to = mention.end()
    parts.append(escape(text[copied_up_to:]))
    return _SPACED_PERCENT_SIGN.sub("\N{NO-BREAK SPACE}%", "".join(parts))
