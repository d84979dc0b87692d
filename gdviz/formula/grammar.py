"""Reading a typed formula into a tree. The text is untrusted, so it is never evaluated.

sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed | power)*      a power with no operator multiplies: 2x
signed  = ("+" | "-") signed | power
power   = atom ("^" signed)?
atom    = number | name | function "(" sum ")" | ("max" | "min") "(" sum ("," sum)+ ")" | "(" sum ")"
"""

import re
from dataclasses import dataclass

from gdviz.checks import InputError
from gdviz.formula import names
from gdviz.formula.names import CONSTANTS, FUNCTIONS, OF_SEVERAL
from gdviz.i18n import N_, _

MAX_LENGTH = 300
MAX_DEPTH = 12
NAMES = ("x", "y", *CONSTANTS)  # In a tree, the first variable is always x and the second y.

_SPELLINGS = {"**": "^", "π": "pi", "√": "sqrt", "arctan": "atan"}
_LOOKALIKES = str.maketrans("−–×·⋅∗÷[]{}", "--****/()()") | {code + 0xFEE0: code for code in range(40, 123)}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)"
    rf"|(?P<letters>{names.NAME})|(?P<sign>\*\*|[-+*/^(),π√])|(?P<other>\S)"
)
_HEAD = re.compile(rf"\s*(?![xX]\s*=){names.NAME}\s*(?:\((?P<declared>[\w,\s]*)\)\s*)?=")
_NOT_ALLOWED = {"|": N_("“|” is not part of a formula (write abs(x)) at character {at}: {excerpt}")}


class TwoVariablesError(InputError):
    """A formula has two variables where only one can be drawn."""


@dataclass(frozen=True)
class Node:
    """An operator, function, name or number; where it stands in the text; and what it acts on."""

    word: str
    at: int
    parts: tuple["Node", ...] = ()


def mistake(text: str, at: int, message: str, **values: object) -> InputError:
    """An error that points at a place in the formula. Its message has `{at}` and `{excerpt}`, besides the `values`."""
    excerpt = f"{text[max(at - 20, 0) : at]}▶{text[at : at + 20]}"
    return InputError(message.format(at=at + 1, excerpt=excerpt, **values))


def parse(text: str, variables: int | None = None) -> tuple[Node, tuple[str, ...]]:
    """Read a formula into a tree and its variables' names, or raise an InputError that points at the mistake."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(_("Type a formula, such as x^2 - 4x - 5."))
    if len(text) > MAX_LENGTH:
        message = _("A formula can have at most {max_length} characters; this one has {count:,}.")
        raise InputError(message.format(max_length=MAX_LENGTH, count=len(text)))
    plain = re.sub(r"\s", " ", text).translate(_LOOKALIKES)
    head = _HEAD.match(plain)
    declared = [names.plain(name) for name in re.findall(names.NAME, head["declared"] or "")] if head else []
    if set("".join(declared).lower()) <= {"x", "y"}:  # x and y need no declaring, and always come in that order.
        declared = ["x", "y"] if head and ",y)" in head[0].replace(" ", "") else []
    elif not (len(set(declared)) == len(declared) <= 2 and all(map(names.is_variable, declared))):
        raise InputError(
            _("A formula takes one or two different variables, and none can be named e, pi or a function.")
        )
    tokens = _tokens(text, list(_TOKEN.finditer(plain, head.end() if head else 0)), declared)
    used = [token for token in tokens if re.match(names.LETTER, token.word) and names.is_variable(token.word)]
    chosen = _variables(text, used, declared, variables)
    inner = dict(zip(chosen, "xy", strict=False))
    parser = _Parser(text, [Node(inner.get(token.word, token.word), token.at) for token in tokens])
    tree = parser.sum(0)
    if parser.next.word:
        raise parser.unexpected()
    if variables == 1 and len(chosen) == 2:
        message = _("Only one variable can be used here, but this formula has two: {first} and {second}.")
        raise TwoVariablesError(message.format(first=chosen[0], second=chosen[1]))
    return tree, chosen


def _variables(text: str, used: list[Node], declared: list[str], wanted: int | None) -> tuple[str, ...]:
    """The names of the variables, in order. A second is supplied if two are wanted."""
    seen = list(dict.fromkeys(token.word for token in used))
    for token in used:
        if declared and token.word not in declared:
            raise _unknown(text, token, declared)
        if not declared and not names.is_short(token.word) and {"x", "y"} & set(seen):  # More likely a typing error.
            raise _unknown(text, token, ["x", "y"])
        if not declared and re.fullmatch("[xy][2-9]", token.word) and token.word[0] + "1" not in seen:
            message = _("Unexpected “{word}” (write a power with ^) at character {at}: {excerpt}")
            raise mistake(text, token.at + 1, message, word=token.word[1])
        if seen.index(token.word) == 2:
            message = _(
                "A formula can have two variables, but after {first} and {second} comes a third "
                "at character {at}: {excerpt}"
            )
            raise mistake(text, token.at, message, first=seen[0], second=seen[1])
    chosen = [name for name in declared if wanted != 1 or name in seen] or [*names.ordered(seen)] or ["x"]
    if chosen == ["y"] and wanted != 1:
        return "x", "y"
    return (chosen[0], "y") if wanted == 2 and len(chosen) == 1 else tuple(chosen)


def _unknown(text: str, token: Node, variables: list[str]) -> InputError:
    known = ", ".join((*variables, *CONSTANTS, *FUNCTIONS))
    message = _("Unknown name “{word}” (known: {known}) at character {at}: {excerpt}")
    return mistake(text, token.at, message, word=token.word, known=known)


def _tokens(text: str, matches: list[re.Match[str]], declared: list[str]) -> list[Node]:
    alone = {names.plain(match["letters"]) for match in matches if match["letters"]}
    variables = declared or [name for name in alone if names.is_short(name) and names.is_variable(name)]
    if not declared:
        uncalled = {names.plain(match[0]) for match in matches if not _is_called(match)}
        variables += [word for word in names.whole_words(alone, variables) if word in uncalled]
    tokens = []
    for match in matches:
        word, at = match.group(), match.start()
        if match.lastgroup == "other":
            message = _NOT_ALLOWED.get(word, N_("“{word}” is not part of a formula at character {at}: {excerpt}"))
            raise mistake(text, at, _(message), word=word)
        if match.lastgroup == "letters":
            words = names.split(word, variables)
            new = [part for part in words if names.is_variable(part) and part not in (*variables, "x", "y")]
            if _is_called(match) and len(word) > 1 and new:  # erf(x) and asin(x) are not products.
                raise _unknown(text, Node(word, at), declared or ["x", "y"])
            tokens += [Node(_SPELLINGS.get(part, part), at) for part in words]
        elif match.lastgroup == "raised":
            tokens += [Node("^", at), *(Node(part, at) for part in re.findall(r"-|\d+", word.translate(_RAISED)))]
        else:
            tokens.append(Node(_SPELLINGS.get(word, word.lower()), at))
    return [*tokens, Node("", len(text))]


def _is_called(match: re.Match[str]) -> bool:
    return match.string[match.end() :].lstrip().startswith("(")


def _is_number(node: Node) -> bool:
    return node.word[:1] in tuple("0123456789.")


class _Parser:
    def __init__(self, text: str, tokens: list[Node]) -> None:
        self.text, self.tokens = text, tokens[::-1]

    @property
    def next(self) -> Node:
        return self.tokens[-1]

    def unexpected(self) -> InputError:
        if not self.next.word:
            return mistake(self.text, self.next.at, _("The formula ends too soon at character {at}: {excerpt}"))
        if self.next.word == ",":
            message = _(
                "“,” can only separate the arguments of max or min (write decimals with a point) "
                "at character {at}: {excerpt}"
            )
            return mistake(self.text, self.next.at, message)
        message = _("Unexpected “{word}” at character {at}: {excerpt}")
        return mistake(self.text, self.next.at, message, word=self.next.word)

    def sum(self, depth: int) -> Node:
        tree = self.product(depth)
        while self.next.word in ("+", "-"):
            sign = self.tokens.pop()
            tree = Node(sign.word, sign.at, (tree, self.product(depth)))
        return tree

    def product(self, depth: int) -> Node:
        tree, divided = self.signed(depth), False
        while True:
            token = self.next
            if token.word in ("*", "/"):
                self.tokens.pop()
                tree, divided = Node(token.word, token.at, (tree, self.signed(depth))), token.word == "/"
            elif token.word in (*NAMES, *FUNCTIONS, "("):
                is_fraction = all(map(_is_number, tree.parts)) and self.text[token.at - 1].isspace()  # 1/2 x
                if divided and not is_fraction:
                    message = _(
                        "Add brackets, as in 1/(2x) or (1/2)x, to show what the divisor is at character {at}: {excerpt}"
                    )
                    raise mistake(self.text, token.at, message)
                tree, divided = Node("*", token.at, (tree, self.power(depth))), False
            else:
                return tree

    def signed(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            message = _("The formula nests more than {most} deep at character {at}: {excerpt}")
            raise mistake(self.text, self.next.at, message, most=MAX_DEPTH)
        if self.next.word not in ("+", "-"):
            return self.power(depth)
        sign = self.tokens.pop()
        return Node(sign.word, sign.at, (Node("0", sign.at), self.signed(depth + 1)))

    def power(self, depth: int) -> Node:
        base = self.atom(depth)
        if self.next.word != "^":
            return base
        tree = Node("^", self.tokens.pop().at, (base, self.signed(depth + 1)))
        runs_on = self.next.word in (*NAMES, "(") and self.text[self.next.at - 1].isdigit()
        if runs_on and base.word == "e":
            message = _(
                "Add brackets, as in e^(2x) or (e^2)x, to show what the exponent is at character {at}: {excerpt}"
            )
            raise mistake(self.text, self.next.at, message)
        return tree

    def atom(self, depth: int) -> Node:
        token = self.next
        if token.word in FUNCTIONS:
            self.tokens.pop()
            if self.next.word == "^" and self.tokens[-2].word in ("2", "3", "4"):  # sin²(x)
                sign, exponent = self.tokens.pop(), self.tokens.pop()
                self.tokens.append(token)
                return Node("^", sign.at, (self.atom(depth + 1), exponent))
            if self.next.word != "(" and not (self.text[token.at] == "√" and self.next.word != "sqrt"):
                message = _("{name} needs brackets, as in {name}(x), at character {at}: {excerpt}")
                raise mistake(self.text, self.next.at, message, name=token.word)
            if token.word not in OF_SEVERAL:
                return Node(token.word, token.at, (self.atom(depth),))
            *others, tree = self.bracketed(depth, several=True)
            if not others:
                message = _("{name} needs two or more arguments, as in {name}(0, x), at character {at}: {excerpt}")
                raise mistake(self.text, token.at, message, name=token.word)
            for other in reversed(others):
                tree = Node(token.word, token.at, (other, tree))
            return tree
        if token.word == "(":
            return self.bracketed(depth)[0]
        if token.word in NAMES or _is_number(token):
            return self.tokens.pop()
        raise self.unexpected()

    def bracketed(self, depth: int, several: bool = False) -> list[Node]:
        """What stands between two brackets. Each further argument of max or min is nested one deeper."""
        opening, inside = self.tokens.pop(), [self.sum(depth + 1)]
        while several and self.next.word == ",":
            self.tokens.pop()
            inside.append(self.sum(depth + len(inside)))
        if not self.next.word:
            raise mistake(self.text, opening.at, _("A bracket is never closed at character {at}: {excerpt}"))
        if self.next.word != ")":
            raise self.unexpected()
        self.tokens.pop()
        return inside
