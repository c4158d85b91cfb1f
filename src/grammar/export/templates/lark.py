"""A Lark parser with the grammar's own lexer: `parser().parse(text)`."""

import functools
import re

import lark

# TABLES
NO_GAP, BLANK, LINE_BREAK = range(3)
TOKEN, TRIVIA, CONTINUATION, ECHO = range(4)
MARKERS = ["TOUCH", None, "NEWLINE"]


@functools.cache
def matchers(row):
    """A row has a digit for each terminal and for the end: 0 if it cannot come, and 2 if it comes with a marker."""
    return [(index, re.compile(regex).match) for index, (_, regex) in enumerate(TERMINALS) if row[index] != "0"]


class Lexer(lark.lexer.Lexer):
    def __init__(self, _configuration):
        pass

    def lex(self, text):
        at = int(bool(SKIPS_BOM) and text.startswith("\ufeff"))
        line, column, gap, before = 1, 0, NO_GAP, None
        nests, depths = [(0, None, "")], [0]

        def token(name, value=""):
            return lark.Token(name, value, at, line, column + 1, end_pos=at + len(value))

        while True:
            nest, opener, forbidden = nests[-1]
            mode = NEST_MODES[nest]
            rows = [ROWS[row] for row in PLACES[0 if before is None else PLACES_AFTER[before]][3 * mode : 3 * mode + 3]]
            if at == len(text):
                break
            index, end = None, at
            for candidate, match in matchers(rows[gap]):
                found = match(text, at)
                if found and found.end() > end:
                    index, end = candidate, found.end()
            value = text[at:end]
            if not value or ROLES[index] == ECHO and value != opener or any(own in value for own in forbidden):
                raise lark.UnexpectedCharacters(text, at, line, column + 1)

            if ROLES[index] in (TRIVIA, CONTINUATION):
                gap = max(gap, LINE_BREAK if ROLES[index] == TRIVIA and "\n" in value else BLANK)
            else:
                if MODE_INDENTS[mode] and gap == BLANK and before is not None and OPENS_BLOCK[before]:
                    gap = LINE_BREAK
                if rows[gap][index] == "2":
                    yield token(MARKERS[gap])
                if MODE_INDENTS[mode] and (gap == LINE_BREAK or before is None):
                    while depths[-1] > column:
                        depths.pop()
                        yield token("DEDENT")
                    if depths[-1] < column:
                        depths.append(column)
                        yield token("INDENT")
                yield token(TERMINALS[index][0], value)
                if NEST_CLOSERS[nest][index] == "1":
                    nests.pop()
                elif OPENS_NEST[index]:
                    nests.append((OPENS_NEST[index], value, {*forbidden, *map(chr, NEST_FORBIDS[nest])}))
                gap, before = NO_GAP, index

            *lines, last = value.split("\n")
            line, column = line + len(lines), 0 if lines else column
            column += len((" " * (column % 8) + last.replace("\r", " ")).expandtabs()) - column % 8
            at = end

        gap = LINE_BREAK if ENDS_LAST_LINE else gap
        if rows[gap][-1] == "2":
            yield token(MARKERS[gap])
        yield from (token("DEDENT") for _ in depths[1:])


def parser(**options):
    """The options are those of `lark.Lark`."""
    return lark.Lark(GRAMMAR, **{"parser": PARSER, "lexer": Lexer, **options})
