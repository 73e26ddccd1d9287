"""Code as top-level statements. Grading uses these, so their distribution over cells makes no difference."""

__lazy_modules__ = ["IPython.core.inputtransformer2"]

import ast
import functools
import itertools
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

warnings.filterwarnings("ignore", module="<unknown>")  # keeps a student's invalid "\d" off the teacher's terminal


@dataclass(frozen=True)
class Statement:
    text: str
    bound_names: frozenset[str]
    read_names: frozenset[str]
    is_declaration: bool  # it only defines or imports, so it cannot hang
    may_mutate: bool  # it may change the objects that it reads
    is_display_only: bool
    is_stub: bool  # a function with no code, or a name set to None

    @property
    def is_import(self) -> bool:
        return bool(re.match(r"(import|from)\b", self.text))

    @property
    def is_function(self) -> bool:
        return self.text.startswith(("def ", "@"))

    @property
    def modified_names(self) -> frozenset[str]:
        return self.bound_names | self.read_names if self.may_mutate else self.bound_names


@dataclass(frozen=True)
class ParsedCode:
    statements: tuple[Statement, ...]
    syntax_errors: tuple[tuple[str, str], ...] = ()  # the source and the message of each invalid fragment


def parse_code(source: str) -> ParsedCode:
    """Parse the valid parts of `source`. Results are cached, since most cells of a class are identical."""
    return _parse_cell(source) if len(source) < 10_000 else _parse_cell.__wrapped__(source)


@functools.lru_cache(maxsize=1024)
def _parse_cell(source: str) -> ParsedCode:
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    if not (code := _parse_fragment(source)).syntax_errors:
        return code
    # One invalid line must not discard the definitions around it: split at unindented lines outside multiline strings.
    texts = re.split(r"(?m)^(?=(?!else\b|elif\b|except\b|finally\b)[\w!%])", source)
    string_ends = dict(itertools.pairwise(index for index, text in enumerate(texts) if re.search("\"\"\"|'''", text)))
    statements, syntax_errors, index = list[Statement](), list[tuple[str, str]](), 0
    while index < len(texts):
        fragment = _parse_fragment(texts[index])
        if fragment.syntax_errors and index in string_ends:
            joined = _parse_fragment("".join(texts[index : string_ends[index] + 1]))
            if not joined.syntax_errors:
                fragment, index = joined, string_ends[index]
        statements += fragment.statements
        syntax_errors += fragment.syntax_errors
        index += 1
    return ParsedCode(tuple(statements), tuple(syntax_errors))


def _parse_fragment(source: str) -> ParsedCode:
    try:
        try:
            return ParsedCode(tuple(_iterate_statements(source)))
        except SyntaxError:
            return ParsedCode(tuple(_iterate_statements(_transform_ipython(source))))
    except PARSE_ERRORS as error:
        line = (getattr(error, "text", None) or "").strip()[:200]
        reason = getattr(error, "msg", "it is too tangled")
        return ParsedCode((), ((source, f"Python cannot read the line `{line}`: {reason}." if line else f"{reason}."),))


def _transform_ipython(source: str) -> str:
    if not re.search(r"[%!?]|\A\n*[ \t]|>>>|In \[", source):
        return source  # IPython would change nothing, so avoid importing it
    if len(source) * len(re.findall(r"(?m)^[ \t]*[%!?]|= *[%!]|\?$", source)) > 2_000_000:
        raise SyntaxError("it has too many IPython commands")  # IPython tokenizes the whole source again for each
    transformer = TransformerManager()
    try:
        return transformer.transform_cell(source)
    except Exception as error:  # its tokenizer raises several exception types for text that is not code
        raise SyntaxError("this is not Python") from error


def _iterate_statements(source: str) -> Iterator[Statement]:
    nodes, lines = ast.parse(source).body, source.split("\n")
    for node, next_node in itertools.zip_longest(nodes, nodes[1:]):
        first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        shares_line = node.col_offset or (next_node and next_node.col_offset)
        text = ast.unparse(node) if shares_line else "\n".join(lines[first_line - 1 : node.end_lineno])
        yield from _parse_magic_body(node) or [_create_statement(node, text)]


def _parse_magic_body(node: ast.stmt) -> tuple[Statement, ...]:
    """Return the statements under a cell magic that runs its body unchanged, so that their definitions are found."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic"), [ast.Constant(magic), _, ast.Constant(body)])):
            return parse_code(str(body)).statements if magic in ("time", "capture", "prun") else ()
    return ()


def _create_statement(node: ast.stmt, text: str) -> Statement:
    is_declaration, is_display_only = _is_declaration(node), _is_display_only(node)
    only_binds = isinstance(node, ast.Assign) and {*map(type, node.targets)} <= {ast.Name, ast.Tuple}
    may_mutate = not (is_declaration or only_binds or is_display_only)
    return Statement(text, *_collect_names(node), is_declaration, may_mutate, is_display_only, _is_stub(node))


def _collect_names(node: ast.stmt) -> tuple[frozenset[str], frozenset[str]]:
    """Return the module-level names that `node` binds, and those that it reads."""
    bound_names, read_names, local_names, global_names = set[str](), set[str](), set[str](), set[str]()
    children = list(ast.walk(node))
    # The variable of a comprehension or a lambda has its own scope, so it may share a function's name.
    scoped = {name for child in children if isinstance(child, ast.comprehension) for name in ast.walk(child.target)}
    for child in children:
        match child:
            case ast.Name(name) if child in scoped:
                local_names.add(name)
            case ast.Name(name, context):
                (read_names if isinstance(context, ast.Load) else bound_names).add(name)
            case ast.arg(name):
                local_names.add(name)
            case ast.alias(name, alias):
                bound_names.add(alias or name.partition(".")[0])
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                bound_names.add(name)
            case ast.Global(names):
                global_names.update(names)
    read_names |= {f"global {name}" for name in global_names}
    if isinstance(node, FunctionNode):
        signature_names = {child.id for child in ast.walk(node.args) if isinstance(child, ast.Name)}
        called_names = {getattr(child.func, "id", "") for child in children if isinstance(child, ast.Call)}
        shadowed_names = bound_names | (local_names - called_names) | {argument.arg for argument in node.args.args}
        read_names = (read_names - shadowed_names) | global_names | signature_names
    bound_names = {node.name} if isinstance(node, FunctionNode | ast.ClassDef) else bound_names
    return frozenset(bound_names), frozenset(read_names)


def _is_declaration(node: ast.stmt) -> bool:
    if isinstance(node, FunctionNode):
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        return not node.decorator_list and all(isinstance(value, ast.Constant) for value in defaults)
    if isinstance(node, ast.Import | ast.ImportFrom):
        return ast.unparse(node).split()[1] in ("math", "random", "collections", "itertools", "beadkit")
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant) and type(node.targets[0]) is ast.Name


def _is_display_only(node: ast.stmt) -> bool:
    match node:
        case ast.With([ast.withitem(ast.Call(ast.Name("when_ready")))]):
            return True
        case ast.Expr(ast.Call(ast.Name(name))):
            return name in ("show", "check", "print", "display")
    return isinstance(node, ast.Expr) and not isinstance(node.value, ast.Call)


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()], ast.Constant(value)):
            return value is None or value is ...
    return isinstance(node, ast.FunctionDef) and all(map(_is_placeholder, node.body))


def _is_placeholder(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(ast.Call(ast.Name(name)) | ast.Name(name)):
            return name == "NotImplementedError"
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def find_bound_names(source: str) -> set[str]:
    return {name for statement in parse_code(source).statements for name in statement.bound_names}


def find_dependencies(names: Iterable[str], statements: Sequence[Statement]) -> tuple[set[str], set[Statement]]:
    """Return the names that `names` transitively depend on, and the `statements` that bind or mutate them."""
    # Calling a function does not mutate it, and no statement binds a built-in.
    mutable_names = {name for statement in statements if not statement.is_declaration for name in statement.bound_names}
    writers = defaultdict(list)
    for statement in statements:
        for name in statement.bound_names | (statement.modified_names & mutable_names):
            writers[name].append(statement)
    required_names, required_statements, pending = set[str](), set[Statement](), [*names, "*"]
    while pending:
        if (name := pending.pop()) not in required_names:
            required_names.add(name)
            for statement in set(writers.get(name, ())) - required_statements:
                required_statements.add(statement)
                pending += writers if statement.read_names & {"eval", "exec", "globals"} else statement.read_names
    return required_names, required_statements
