// TABLES
private static final int NO_GAP = 0, BLANK_GAP = 1, BROKEN_GAP = 2;
private static final int TRIVIA_ROLE = 1, CONTINUATION_ROLE = 2, ECHO_ROLE = 3;

private static final class Nest {
    int index;
    String opener;
    java.util.Set<Integer> forbidden = new java.util.HashSet<>();
}

private final java.util.ArrayDeque<Token> ready = new java.util.ArrayDeque<>();
private final java.util.ArrayDeque<Nest> nests = new java.util.ArrayDeque<>(java.util.List.of(new Nest()));
private final java.util.ArrayDeque<Integer> depths = new java.util.ArrayDeque<>();
private int gap, column, before = -1;

/** A row has a digit for each token and for the end: 0 if it cannot come, and 2 if it comes with a marker. */
private char verdict(int index) {
    int[] places = PLACES[before < 0 ? 0 : PLACES_AFTER[before]];
    return ROWS[places[3 * NEST_MODES[nests.peek().index] + gap]].charAt(index);
}

private boolean mayCome(int index) {
    return verdict(index) != '0';
}

private void mark(int type, Token next) {
    int start = next.getStartIndex();
    ready.add(_factory.create(_tokenFactorySourcePair, type, "", DEFAULT_TOKEN_CHANNEL, start, start - 1,
        next.getLine(), next.getCharPositionInLine()));
}

private void markGap(int index, Token next) {
    if (verdict(index) == '2') mark(gap == NO_GAP ? LearnedParser.TOUCH : LearnedParser.NEWLINE, next);
}

private void indent(int to, Token next) {
    for (; !depths.isEmpty() && depths.peek() > to; depths.pop()) mark(LearnedParser.DEDENT, next);
    if (to > (depths.isEmpty() ? 0 : depths.peek())) {
        depths.push(to);
        mark(LearnedParser.INDENT, next);
    }
}

private void read() {
    if (SKIPS_BOM == 1 && _input.index() == 0 && _input.LA(1) == 0xFEFF) _input.consume();
    Token token = super.nextToken();
    Nest nest = nests.peek();
    String text = token.getText();
    int index = token.getType() - FIRST_TYPE;
    if (token.getType() == Token.EOF) {
        if (ENDS_LAST_LINE == 1) gap = BROKEN_GAP;
        markGap(ROLES.length, token);
        indent(0, token);
        ready.add(token);
    } else if (index == ROLES.length || ROLES[index] == ECHO_ROLE && !text.equals(nest.opener)
            || !nest.forbidden.isEmpty() && text.codePoints().anyMatch(nest.forbidden::contains)) {
        ((WritableToken) token).setType(OTHER);
        ready.add(token);
    } else if (ROLES[index] == TRIVIA_ROLE || ROLES[index] == CONTINUATION_ROLE) {
        gap = Math.max(gap, ROLES[index] == TRIVIA_ROLE && text.indexOf('\n') >= 0 ? BROKEN_GAP : BLANK_GAP);
    } else {
        boolean indents = MODE_INDENTS[NEST_MODES[nest.index]] == 1;
        if (indents && gap == BLANK_GAP && before >= 0 && OPENS_BLOCK[before] == 1) gap = BROKEN_GAP;
        markGap(index, token);
        if (indents && (gap == BROKEN_GAP || before < 0)) indent(column, token);
        ready.add(token);
        if (NEST_CLOSERS[nest.index].charAt(index) == '1') {
            nests.pop();
        } else if (OPENS_NEST[index] > 0) {
            Nest inner = new Nest();
            inner.index = OPENS_NEST[index];
            inner.opener = text;
            inner.forbidden.addAll(nest.forbidden);
            for (int character : NEST_FORBIDS[nest.index]) inner.forbidden.add(character);
            nests.push(inner);
        }
        gap = NO_GAP;
        before = index;
    }
    text.codePoints().forEach(own -> column = own == '\n' ? 0 : own == '\t' ? (column / 8 + 1) * 8 : column + 1);
}

@Override
public Token nextToken() {
    while (ready.isEmpty()) read();
    return ready.peek().getType() == Token.EOF ? ready.peek() : ready.poll();
}

@Override
public void reset() {
    super.reset();
    ready.clear();
    depths.clear();
    while (nests.size() > 1) nests.pop();
    gap = column = 0;
    before = -1;
}
