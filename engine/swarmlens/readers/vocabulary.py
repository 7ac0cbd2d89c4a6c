"""What the usual names of columns and rows mean."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_ROLES = {
    "algorithm": r"alg|algo|algorith?m(us|e|o)?|method(e|o)?|metodo|optimi[sz]er|solver|(meta)?heuristic|approach"
    r"|classifier|model|variant|config(uration)?|strategy|technique|verfahren",
    "problem": r"(test|benchmark)?(problem[ae]?|fun[ck]tion|func?|fn|fcn|benchmark|case|task)|fonction|funcion|fid|objf"
    r"|dataset|data",
    "instance": r"instance|inst|iid",
    "dimension": r"dim|dims|dimensions?|dimensionality|ndim|nvars?|size|radius|noise",
    "run": r"run|trial|rep|repeat|repetition|replicat(e|ion)|execution|experiment|attempt|test|sample|fold|index|idx|id"
    r"|no|nr|num|number|row|unnamed0|lauf|versuch|essai|ejecucion|",
    "step": r"iter|iteration|generation|gen|epoch|step|checkpoint",
    "seed": r"(random|rng)?seed|randomstate",
    "budget": r"(eval(uation)?)?budget|max(fes|nfes?|evals|evaluations)",
    "evaluations": r"(n|num|function|f)?eval(uation)?s?|n?fes?|nfev",
    "target": r"target|optimum|optimal|fopt|fstar|knownoptimum",
    "tolerance": r"tolerance|tol|threshold",
    "generator": r"p?rng|generator",
    "word_size": r"wordsize|bits",
    "metric": r"metric|measure|indicator|criterion",
    "other": r"(run|cpu|wall|elapsed|execution)?time(s|ms|sec|seconds|stamp)?|seconds|duration|elapsed|date|notes?"
    r"|comments?|remarks?|status|success|solved|converged|feasible|bks|bestknown(value|solution)?",
    "value": r"(metric|indicator|objective|function|final|best|min|mean)?(value|val|error|err|fitness|result|score"
    r"|objective|obj|cost|loss|fx|fval|wert|fehler|valeur|valor)|(final)?best(f|y|sofar|found)?|fbest|fmin|rawy"
    r"|hv|hypervolume|igd|igdplus|accuracy|auc|r?mse|makespan|reward",
}
_SUMMARY = (
    r"(arithmetic|geometric|overall|grand|sample)?(mean|average|avg|ave|median|std?|stde?v|sd|standarddeviation"
    r"|standarderror|stderr|sem|var|variance|best|worst|min(imum)?|max(imum)?|sum|total|count|iqr|q[13]|range|ranks?"
    r"|ranking|wins?|ties|losses|wtl|pvalue|successrate|sr|mittelwert|mittel|summe|gesamt|stabw|standardabweichung"
    r"|moyenne|mediane|ecarttype|media|promedio)(s|ps|values?|error|ranks?|ranking|fitness|result|std|sd|dev)?"
    r"|friedman.*|(no|number|num|n)(of)?(best|win)s?|bestcount"
)
_FUNCTIONS = (
    "sphere|rosenbrock|rastrigin|ackley|griewan[kg]|schwefel|levy$|michalewicz|zakharov|schaffer|himmelblau|beale|booth"
    "|matyas|easom|eggholder|styblinski|bohachevsky|branin|hartmann?|shekel|alpine|salomon|weierstrass|katsuura|ellip"
    "|bentcigar|cigar|discus|quartic|dixon|goldstein|sixhump|dropwave|happycat|hgbat|lunacek|onemax|leadingones"
    "|pressurevessel|weldedbeam|speedreducer|geartrain|threebartruss|tripod|cantilever"
)
_ALGORITHMS = (
    r"([a-z]|il|sa|cl|co|ipop|bipop|sep)?(de|pso|ga|shade|gwo|woa|abc|aco|cmaes|cma)\d*|jade|jso|es|sa|rs|hho|tlbo|tpe"
    r"|nsga[i\d]*|moead|spea2|random(search)?|neldermead|l?bfgs|hillclimb(er|ing)|ours|proposed|baseline"
)
_VARIANTS = (
    r"rand|best|bin|exp|ring|star|[gl]best|global|local|adaptive|fixed|static|dynamic|default|tuned|old|new|original"
    r"|improved|modified|base|(no)?(restarts?|elitism|archive|ls)|small|medium|large|low|high|on|off|with|without"
    r"|(v|n|p|f|w|c|cr|np|pop|mu|sigma)?\d+"
)


def plain(name: str) -> str:
    """Lower-case letters and digits, without a unit in brackets."""
    name = re.sub(r"\s[(\[].*[)\]]$", "", name)
    return "".join(sign for sign in unicodedata.normalize("NFKD", name.casefold()) if sign.isalnum())


@lru_cache(4_096)
def role(name: str) -> str | None:
    if name and not plain(name) and name not in ("#", "№"):
        return None
    for spelt in (plain(name), re.sub(r"(?<=.)(name|id|no|nr|number|index|s)$", "", plain(name))):
        if found := next((each for each, pattern in _ROLES.items() if re.fullmatch(pattern, spelt)), None):
            return found
    return None


def is_summary(label: str) -> bool:
    worded = " " in label and re.search(r"(?i)\b(average|avg|mean|median|std|ranks?|ranking|wins)\b", label)
    signs = re.fullmatch(r"(?i)[-+−≈=~wtlbe]( ?[/|] ?[-+−≈=~wtlbe]){2}|(25|50|75) ?%", label)
    return bool(worded or signs or re.fullmatch(_SUMMARY, plain(label)))


def is_reference(label: str) -> bool:
    """What a paper prints beside its algorithms, to set them against."""
    known = r"(global|theoretical|known|true)?(opt|optimal|optimum)(value)?|(global|known)(min|minimum|best)"
    return bool(re.fullmatch(rf"{known}|fmin|best|bkv|bias|[lu]b|(lower|upper)bound|cities|nodes", plain(label)))


def is_mean(label: str) -> bool:
    return bool(re.fullmatch(r"(mean|average|avg|ave|mittelwert|moyenne)(value|error|fitness)?", plain(label)))


def is_spread(label: str) -> bool:
    return bool(re.fullmatch(r"(std?|stde?v|sd|standarddeviation|stabw|ecarttype)(dev|value|fitness)?", plain(label)))


def is_step(label: str) -> bool:
    return bool(
        re.fullmatch(r"(iter|iteration|it|gen|generation|step|epoch|checkpoint|n?fes?|evals?|bestat)\d+", plain(label))
    )


def is_run(label: str) -> bool:
    return bool(re.fullmatch(r"(run|trial|rep|seed|study|execution|lauf)\d+|r\d\d?", plain(label)))


def is_dimension(label: str) -> bool:
    return bool(re.fullmatch(r"\d+d(im)?|(d|dim|dimension)\d+", plain(label)))


def is_algorithm(label: str) -> bool:
    """One of the best known."""
    return bool(re.fullmatch(_ALGORITHMS, plain(label)))


def is_variant(label: str) -> bool:
    """A word that often follows an algorithm's name."""
    return bool(re.fullmatch(rf"({_VARIANTS}){{1,3}}", plain(label)[:40]))


def is_problem(label: str) -> bool:
    """F0.5 and P=10 are settings."""
    numbered = r"(f|p|fun|func|function|problem|task|instance|cec|zdt|dtlz|wfg|uf|maf|bbobf?)\d+.{0,12}"
    setting = re.search(r"=|\d[.,]\d", label)
    return bool(
        re.fullmatch(rf"({_FUNCTIONS}).*", plain(label)) or (re.fullmatch(numbered, plain(label)) and not setting)
    )


def are_problems(labels: Sequence[str]) -> bool:
    """At least half of them are known as such. P20 and P50 are sizes of a population."""
    if all(re.fullmatch(r"p\d\d+", plain(label)) for label in labels) and "p01" not in map(plain, labels):
        return False
    return bool(labels) and 2 * sum(map(is_problem, labels)) >= max(len(labels), min(2 * len(labels), 3))
