//! Habits that many formats share. Each is only a guess, which counts once the oracle has confirmed it.

use crate::lexer::{Extent, Fence, Pattern};

/// Text that no structure is likely to take, and that no string or comment is likely to refuse.
pub(super) const JUNK: &str = "q ?) !q";

/// Junk for between brackets, which not even a list of any words takes.
pub(super) const CODE_JUNK: &str = "| ;; q ?> !q";

/// Junk that does not hold the closer.
pub(super) fn junk_before(closer: &str) -> &'static str {
    if closer == ")" { "q ?] !q" } else { JUNK }
}

/// A pattern of this file, all of which a test reads.
pub(super) fn regex(regex: &str) -> Pattern {
    Pattern::from_regex(regex).unwrap_or(Pattern::NOTHING)
}

/// How a stretch of free text goes on after its opener.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// To the end of the line.
    Line,
    /// To this closer.
    At(&'static str),
    /// The opener goes on with a tag and some more, and the closer has the tag between two texts.
    Tagged {
        tag: &'static str,
        after: &'static str,
        closer: (&'static str, &'static str),
    },
    HereDocument {
        quote: &'static str,
    },
    Indented,
    /// To this closer, with no space on the way. The opener needs a word before it.
    Solid(&'static str),
    /// The opener matches the whole token. This is a member.
    Whole {
        member: &'static str,
    },
}

/// A way to write a string or a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Enclosure {
    pub(super) name: &'static str,
    /// A regular expression.
    pub(super) opener: &'static str,
    pub(super) end: End,
}

pub(super) const COMMENT: &str = "COMMENT";
pub(super) const STRING: &str = "STRING";
pub(super) const PLAIN_STRING: &str = "PLAIN_STRING";
pub(super) const CHARACTER: &str = "CHARACTER";
pub(super) const TEXT: &str = "TEXT";

const fn enclosure(name: &'static str, opener: &'static str, end: End) -> Enclosure {
    Enclosure { name, opener, end }
}

const TAG: &str = "[A-Za-z_][A-Za-z0-9_]*";

/// Junk for where a space or a bracket would end the text.
pub(super) const SOLID_JUNK: &str = "q?!,,@q";

pub(super) const REGEX: &str = "REGEX";

/// A regular expression between slashes. Parsers check its syntax, so this is a safe subset, with groups three deep.
fn slashed() -> Pattern {
    let code = r"\\x[0-7][0-9a-fA-F]|\\u[0-9a-cA-CefEF][0-9a-fA-F]{3}";
    let range = r"[01]-[1-9]|[2-7]-[7-9]|a-[b-z]|A-[B-Z]|[ !]-~|\\x00-\\x[01][0-9a-fA-F]|\\x[01][0-9a-fA-F]-\\x[2-7][0-9a-fA-F]";
    let count = regex(r"([*+?]|\{([0-9]{1,2},?|[01],[1-9]|[2-4],[4-9]|[0-9],[1-9][0-9])\})\??").named("regex_count");
    // With the flag for Unicode, only the marks that mean something may be escaped.
    let body = |name: &str, escaped: &str, anchors: &str| {
        let escape = format!(r"\\[{escaped}dDfnrsStvwW]|{code}");
        let class = format!(r"\[\^?-?([ -%'-,.-Z_-~\u{{a0}}-\u{{2027}}]|&|\\-|{escape}|{range}|[a-z\[][\[^]?)+-?\]");
        let atom = format!(r##"[ !"#%&',\-.0-9:;<=>@A-Z_`a-z~\u{{a0}}-\u{{2027}}]|{escape}|{class}"##);
        let (atom, anchor) = (regex(&atom).named(name), regex(&format!(r"[\^$|]|\\[{anchors}]")));
        let behind = regex(r"\(\?<[=!]").then(atom.clone().plus()).then(")");
        (0..4).fold(Pattern::NOTHING, |inner, depth| {
            let group = regex(r"\((\?[:=!])?").then(inner).then(")");
            let item = atom.clone().or(group).then(count.clone().optional());
            item.or(anchor.clone()).or(behind.clone().only_if(depth == 3)).plus()
        })
    };
    let lax = body("regex_atom", r" -/:-@\[-`{-~", "bBAzZ").then(regex("/(g?i?m?|ig|mi|mg|[sxy])"));
    let strict = body("unicode_atom", r"$(-+./?\[-^{-}", "bB").then(regex("/(g?i?m?s?u|ug|iug|ui)"));
    Pattern::from("/").then(lax.or(strict))
}

/// A regular expression that no parser takes which checks them.
pub(super) const BROKEN_REGEX: &str = "/)q{2,1}(**/";

/// What only some of those parsers take in one, each with a regular expression that has it.
pub(super) const REGEX_PIECES: [(&str, &str); 3] =
    [(r"\\[ux]", r"/\x)\u)/"), (r"\[([ -\[^-~]|\\[ -~])*\]", "/[/)]q/"), (r"\r?\n|\t", "/q)\n)q/")];

/// Any text between slashes, with no flags. It may have these pieces too.
pub(super) fn unchecked_regex(pieces: impl Iterator<Item = &'static str>) -> Pattern {
    let plain = r"[ -)+-.0-Z\]-~\u{a0}-\u{2027}]";
    let escape = r"\\[ -tvwy-~]|\\x[0-9a-fA-F]{2}|\\u[0-9a-cA-CefEF][0-9a-fA-F]{3}";
    let usual = regex(&format!(r"{escape}|\[([ -.0-\[^-~]|{escape})*\]|{plain}"));
    let piece = pieces.map(regex).fold(usual, Pattern::or).named("regex_piece");
    Pattern::from("/").then(piece.clone()).then(piece.or("*").star()).then("/")
}

/// Opens a first line that names the program for a script.
pub(super) const INTERPRETER: &str = "#! ?/";

const DECLARATION: &str = "DECLARATION";

/// The usual forms of the instruction with which markup begins. Parsers check its syntax.
const USUAL_DECLARATION: &str =
    r#"<\?xml version=("1\.0"|'1\.0')( encoding=("(UTF|utf)-8"|'(UTF|utf)-8'))?( standalone="(yes|no)")? ?\?>"#;

/// Any other instruction between `<?` and `?>`.
const INSTRUCTION: &str = r"<\?([a-wyzA-WYZ]|x[a-ln-z]|xml-)[a-zA-Z0-9_\-]*( ([\t\n ->@-~]|\?+[\t\n -=@-~])*\?*)?\?>";

/// The marks with which a directive begins.
pub(super) const DIRECTIVE_MARKS: &str = "#`";

/// The name of the line break that ends a directive.
pub(super) const LINE_END: &str = "LINE_END";

/// Blanks and the text after them, up to a comment in slashes or a line break. A backslash may continue the line.
pub(super) fn rest_of_line(is_continued: bool) -> Pattern {
    let (plain, next_line) = (r"[^\x00\r\n/\\]", regex(r"\\\r?\n[ \t]*").only_if(is_continued));
    let solid = regex(r"[^\x00- /\\]|/[^\x00\r\n*/\\]");
    let unit =
        regex(&format!(r"{plain}|/[^\x00\r\n*\\]|\\[^\x00\r\n/]")).or(next_line.clone().plus().then(solid.clone()));
    regex("[ \t]+").then(next_line.star()).then(solid).then(unit.star())
}

/// Where several openers match, the longest is tried first.
pub(super) const ENCLOSURES: &[Enclosure] = &[
    enclosure(STRING, "\"", End::At("\"")),
    enclosure(STRING, "'", End::At("'")),
    enclosure(STRING, "`", End::At("`")),
    enclosure(STRING, "\"\"\"", End::At("\"\"\"")),
    enclosure(STRING, "'''", End::At("'''")),
    enclosure(STRING, r"\[", End::Tagged { tag: "=*", after: r"\[", closer: ("]", "]") }),
    enclosure(STRING, "", End::Tagged { tag: "#+", after: "\"", closer: ("\"", "") }),
    enclosure(STRING, "\"", End::Tagged { tag: "[A-Za-z_]{0,16}", after: r"\(", closer: (")", "\"") }),
    enclosure(STRING, r"\$", End::Tagged { tag: "([A-Za-z_][A-Za-z0-9_]*)?", after: r"\$", closer: ("$", "$") }),
    enclosure(STRING, r"\{", End::Tagged { tag: "[a-z_]*", after: r"\|", closer: ("|", "}") }),
    enclosure("HERE_DOCUMENT", "<<[-~<]? ?", End::HereDocument { quote: "" }),
    enclosure("HERE_DOCUMENT", "<<[-~<]? ?'", End::HereDocument { quote: "'" }),
    enclosure("HERE_DOCUMENT", "<<[-~<]? ?\"", End::HereDocument { quote: "\"" }),
    enclosure("TEXT_BLOCK", "[|>][-+]?", End::Indented),
    enclosure(
        REGEX,
        r"/([^\\/\[\n*]|\\.|\[([^\\\]\n]|\\.)*\])([^\\/\[\n]|\\.|\[([^\\\]\n]|\\.)*\])*/[a-z]*",
        End::Whole { member: "/q @[)]q/" },
    ),
    enclosure(CHARACTER, r"\$([^\\]|\\[^x^0-7]|\\[0-7]{1,3})", End::Whole { member: "$)" }),
    enclosure(CHARACTER, r"#\\(.|space|newline|tab)", End::Whole { member: "#\\)" }),
    enclosure(STRING, r"\(", End::Solid(")")),
    enclosure(STRING, r"(%[A-Za-z]?|~[A-Za-z])\(", End::At(")")),
    enclosure(STRING, r"(%[A-Za-z]?|~[A-Za-z])\[", End::At("]")),
    enclosure(STRING, r"(%[A-Za-z]?|~[A-Za-z])\{", End::At("}")),
    enclosure(STRING, "%[A-Za-z]!", End::At("!")),
    enclosure(STRING, r"(%[A-Za-z]|~[A-Za-z])\|", End::At("|")),
    enclosure(STRING, "(%[A-Za-z]|~[A-Za-z])/", End::At("/")),
    enclosure("EXPANSION", r"\$\{", End::At("}")),
    enclosure("SECTION", r"<!\[CDATA\[", End::At("]]>")),
    enclosure(DECLARATION, r"<\?xml [^<>]*\?>", End::Whole { member: r#"<?xml version="1.0"?>"# }),
    enclosure("INSTRUCTION", INSTRUCTION, End::Whole { member: "<?q ?) <q?>" }),
    enclosure(COMMENT, "//", End::Line),
    enclosure(COMMENT, "#", End::Line),
    enclosure(COMMENT, INTERPRETER, End::Line),
    enclosure(COMMENT, "--", End::Line),
    enclosure(COMMENT, ";", End::Line),
    enclosure(COMMENT, "%", End::Line),
    enclosure(COMMENT, r"/\*", End::At("*/")),
    enclosure(COMMENT, r"\(\*", End::At("*)")),
    enclosure(COMMENT, r"\{-", End::At("-}")),
    enclosure(COMMENT, r"\{", End::At("}")),
    enclosure(COMMENT, r"#\|", End::At("|#")),
    enclosure(COMMENT, "#=", End::At("=#")),
    enclosure(COMMENT, "<!--", End::At("-->")),
    enclosure(COMMENT, r"(--|#)\[", End::Tagged { tag: "=*", after: r"\[", closer: ("]", "]") }),
    enclosure(COMMENT, "=begin", End::Tagged { tag: "", after: r"\r?\n", closer: ("\n=end", "") }),
    enclosure(
        COMMENT,
        "=(pod|head[1-4]|item|over|encoding)",
        End::Tagged { tag: "", after: "[ \n]", closer: ("\n=cut", "") },
    ),
];

/// The comments that are tried although no example has one.
pub(super) const LIKELY_COMMENTS: [(&str, &str); 4] = [("//", "\n"), ("#", "\n"), ("--", "\n"), ("/*", "*/")];

impl Enclosure {
    /// The fence that it is, if no regular pattern finds its end. Its body is still to be learned.
    pub(super) fn fence(&self) -> Option<Fence> {
        let (tag, after, extent) = match self.end {
            End::Tagged { tag, after, closer } => (tag, after, Extent::Closer(closer.0.into(), closer.1.into())),
            End::HereDocument { quote } => (TAG, quote, Extent::HereDocument),
            End::Indented => ("", "", Extent::Indented),
            End::Line | End::At(_) | End::Solid(_) | End::Whole { .. } => return None,
        };
        let [before, tag, after] = [self.opener, tag, after].map(regex);
        Some(Fence { before, tag, after, body: Pattern::EMPTY, extent })
    }

    /// For a token that its opener matches whole, the members that parsers are likely to take.
    pub(super) fn safe_part(&self) -> Pattern {
        match self.name {
            REGEX => slashed(),
            DECLARATION => regex(USUAL_DECLARATION),
            _ => regex(self.opener),
        }
    }

    pub(super) fn beginning(&self) -> Pattern {
        self.fence().map_or_else(|| regex(self.opener), |fence| fence.opener())
    }
}

/// Escapes that are longer than a backslash and one character. Each has a member that shows whether it holds, and of
/// one family only the first that holds counts.
pub(super) const ESCAPES: &[&[(&str, &str)]] = &[
    &[(r"\\x(?<hex>[0-9a-fA-F]){2}", r"\xff"), (r"\\x[0-7](?<hex>[0-9a-fA-F])", r"\x41")],
    &[
        (r"\\u(?<hex>[0-9a-fA-F]){4}", r"\ud800"),
        (r"\\u([0-9a-cefA-CEF][0-9a-fA-F]|[dD][0-7])(?<hex>[0-9a-fA-F]){2}", r"\u0041"),
    ],
    &[(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F](?<hex>[0-9a-fA-F]){2}", r"\ud83d\ude00")],
    &[(r"\\U(000[1-9a-fA-F][0-9a-fA-F]|0010[0-9a-fA-F]|0000[0-9a-cefA-CEF])(?<hex>[0-9a-fA-F]){3}", r"\U0001f600")],
    &[
        (r"\\u\{(?<hex>[0-9a-fA-F]){1,5}\}", r"\u{d800}"),
        (
            r"\\u\{((10[0-9a-fA-F]|[1-9a-fA-F][0-9a-fA-F]|[0-9a-cefA-CEF])(?<hex>[0-9a-fA-F]){3}|[0-9a-fA-F]{1,3}|[dD][0-7][0-9a-fA-F]{2})\}",
            r"\u{41}",
        ),
    ],
    &[(r"\\([01][0-9][0-9]|2[0-4][0-9]|25[0-5])", r"\199"), (r"\\[0-3][0-7][0-7]", r"\101")],
    &[(r"\\\r\n", "\\\r\n")],
    &[("&(amp|lt|gt|quot|apos);", "&quot;")],
    &[(
        "&#(0*(9|1[03]|3[2-9]|[4-9][0-9]|[1-9][0-9]{2,3}|[1-4][0-9]{4})|x0*([9aAdD]|[2-9a-fA-F][0-9a-fA-F]{1,2}|1[0-9a-fA-F]{2}|[1-9a-cA-C][0-9a-fA-F]{3}));",
        "&#x41;",
    )],
    &[("%(?<hex>[0-9a-fA-F]){2}", "%aF")],
];

/// What often follows a backslash.
pub(super) const ESCAPED: &str = "\\\"'/0abefnrtv\n";

/// Ways to put code into a string.
pub(super) const HOLES: [(&str, &str); 6] =
    [("${", "}"), ("#{", "}"), ("$(", ")"), ("\\(", ")"), ("{", "}"), ("[", "]")];

/// Ways to put code into free text, each with a name for its delimiters. A comment's closer has two characters.
pub(super) const ISLANDS: [(&str, [&str; 2]); 6] = [
    ("OUTPUT", ["{{", "}}"]),
    ("TAG", ["{%", "%}"]),
    (COMMENT, ["{#", "#}"]),
    ("CODE", ["<%", "%>"]),
    ("VALUE", ["<%=", "%>"]),
    (COMMENT, ["<%#", "%>"]),
];

/// Marks inside such a delimiter that say what becomes of the white space outside.
pub(super) const TRIMS: &str = "-+~";

/// Ways to write tags: what stands before the name that opens, before the name that closes, and what closes without one.
pub(super) const TAGS: [(&str, &str, Option<&str>); 4] =
    [("<", "</", Some("/>")), ("[", "[/", None), ("\\begin{", "\\end{", None), ("{{#", "{{/", None)];

/// Pairs of marks that are one operator even where a space between them gives another valid text.
pub(super) const OPERATORS: [&str; 9] = ["&&", "||", "++", "--", "**", "<-", "->", "<<", "&^"];

/// Operators that tend to stand in the same places, parted by spaces. The commonest of each family come first.
pub(super) const OPERATOR_FAMILIES: [&str; 3] = [
    "+= -= |= *= /= %= &= ^= <<= >>= >>>= **= //= &&= ||= ??= &^= @= .=",
    "== <= >= != === !== <> ~= <=>",
    "+ / % * & | ^ << >> >>> ** // && || ?? &^ @",
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexer::Matcher;

    #[test]
    fn each_pattern_is_well_formed_and_has_its_member() {
        for enclosure in ENCLOSURES {
            assert!(enclosure.beginning().shortest().is_some_and(|opener| !opener.is_empty()), "{enclosure:?}");
        }
        let wholes = ENCLOSURES.iter().filter_map(|enclosure| match enclosure.end {
            End::Whole { member } => Some((enclosure.safe_part(), member)),
            _ => None,
        });
        let escapes = ESCAPES.iter().copied().flatten().map(|&(pattern, member)| (regex(pattern), member));
        for (pattern, member) in escapes.chain(wholes).chain([(rest_of_line(true), " a / \\\n b")]) {
            assert!(Matcher::new(&[pattern]).matches(member), "{member}");
        }
    }
}
