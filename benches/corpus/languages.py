"""Each language's parser, and the Debian packages that its files come from."""

import ast
import os
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKERS = ROOT / "benches/corpus/workers"
# All that is fetched, built or learned goes here.
HOME = Path(os.environ.get("REAL_BENCH", ROOT / "target/corpus")).resolve()
PYTHON = HOME / "venv/bin/python"
SHORTEST_FILE = 200


def whole(text: str) -> Iterable[str]:
    return [text] if len(text) >= SHORTEST_FILE else []


def statements(text: str) -> Iterable[str]:
    return (part.strip() + ";\n" for part in text.split(";\n"))


def patterns(source: str) -> Iterable[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("re.") and node.args:
            if isinstance(value := getattr(node.args[0], "value", None), str) and "\n" not in value:
                yield value


@dataclass
class Language:
    packages: str  # Debian's, which hold the files
    files: str  # a regular expression for their paths
    worker: str
    install: str = "true"  # a shell command, run in HOME
    pieces: Callable[[str], Iterable[str]] = whole


def command(*words: object) -> str:
    return shlex.join(map(str, words))


def apt(package: str, program: str) -> str:
    return f"(command -v {program} || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends {package})"


def pip(requirement: str) -> str:
    return command(PYTHON, "-m", "pip", "install", "-q", requirement)


def npm(requirement: str) -> str:
    return command("npm", "install", "--silent", "--prefix", ".", requirement)


def python(parser: str) -> str:
    return command(PYTHON, WORKERS / "parsers.py", parser)


def node(parser: str) -> str:
    return command("env", f"NODE_PATH={HOME / 'node_modules'}", "node", WORKERS / "parsers.js", parser)


GO = "/usr/lib/go-1.19/bin/go"  # where Debian's package puts it
PYTHON_CODE = "python3-django python3-twisted python3-networkx python3-sphinx ansible-core python3-sqlalchemy"
LANGUAGES = {
    "python": Language(PYTHON_CODE, r"\.py$", python("python")),
    "go": Language(
        "golang-1.19-src",
        r"\.go$",
        command(HOME / "go-worker"),
        f"{apt('golang-1.19-go', GO)} && {command(GO, 'build', '-o', 'go-worker', WORKERS / 'go.go')}",
    ),
    "lua": Language(
        "nmap-common lua-penlight prosody luarocks awesome neovim-runtime lua-check",
        r"\.(lua|nse)$",
        command("lua5.4", WORKERS / "lua.lua"),
        apt("lua5.4", "lua5.4"),
    ),
    "javascript": Language(
        "npm eslint webpack node-undici node-postcss node-ajv node-jsdom",
        r"\.[cm]?js$",
        node("javascript"),
        npm("acorn@8.15.0"),
    ),
    "rust": Language(
        "rust-src librust-tokio-dev librust-futures-util-dev librust-rayon-dev",
        r"(/library/|/registry/|/compiler/).*\.rs$",
        command(HOME / "target/release/worker"),
        command("cp", "-rT", WORKERS / "rust", "syn")
        + " && cargo build -q --release --target-dir target --manifest-path syn/Cargo.toml",
    ),
    "sql": Language(
        "postgresql-15 postgresql-15-partman postgresql-15-pgtap mediawiki roundcube-core",
        r"\.sql$",
        python("sql"),
        pip("pglast==8.9"),
        statements,
    ),
    "css": Language(
        "mediawiki python3-django python3-docutils sphinx-common libjs-jquery-ui dokuwiki",
        r"(?<!min)\.css$",
        node("css"),
        npm("css-tree@3.1.0"),
    ),
    "xml": Language(
        "docbook-xsl fontconfig-config adwaita-icon-theme gsettings-desktop-schemas",
        r"\.(xml|xsl|svg|conf)$",
        python("xml"),
    ),
    "yaml": Language("ansible", r"\.ya?ml$", python("yaml"), pip("pyyaml==6.0.2")),
    "regex": Language(f"{PYTHON_CODE} ansible", r"\.py$", python("regex"), pieces=patterns),
    "shell": Language("bash-completion", r"/completions/", python("shell")),
}
