"""Rewriting the reference solution in a student's variable names, by the role that each variable has."""

import ast
from collections import defaultdict

from beadkit.diagnosis.source import Source, list_parameters, list_variables

BEAM_WIDTH = 3
UNMATCHED_SCORE = 0.2


def rename_reference(reference: Source, student: Source) -> list[Source]:
    """Return the likeliest renamings of the first function of `reference`, best first."""
    functions = reference.functions[0], student.functions[0]
    reference_roles, student_roles = _collect_roles(reference), _collect_roles(student)
    parameters = dict(zip(*map(list_parameters, functions), strict=False))
    student_names = list_variables(functions[1])
    beam = [(0.0, parameters)]
    for name in list_variables(functions[0]):
        if name not in parameters:
            options = {
                other: len(roles & reference_roles[name]) / len(roles | reference_roles[name])
                for other in student_names
                if (roles := student_roles[other]) & reference_roles[name]
            }
            options[f"new_{name}" if name in student_names else name] = UNMATCHED_SCORE
            extended = [
                (total + score, mapping | {name: other})
                for total, mapping in beam
                for other, score in options.items()
                if other not in mapping.values()
            ]
            beam = sorted(extended, key=lambda item: -item[0])[:BEAM_WIDTH]
    nodes = [node for node in ast.walk(functions[0]) if isinstance(node, ast.Name | ast.arg)]
    names = [(node, node.id if isinstance(node, ast.Name) else node.arg) for node in nodes]
    return [
        Source(reference.apply_edits(*(reference.replace_node(n, mapping[x], "", 0) for n, x in names if x in mapping)))
        for _, mapping in beam
    ]


def _collect_roles(source: Source) -> defaultdict[str, set[str]]:
    roles = defaultdict[str, set[str]](set)
    for node in ast.walk(source.functions[0]):
        if isinstance(node, ast.Name):
            parent, statement = source.parents[node], source.find_statement(node)
            is_stored, kind = isinstance(node.ctx, ast.Store), type(parent).__name__.replace("comprehension", "For")
            field = next((name for name, value in ast.iter_fields(parent) if value is node), "")
            roles[node.id] |= {f"{kind}.{field} {getattr(parent, 'attr', '')}"}
            if is_stored:
                origin = getattr(parent, "value", None) or getattr(parent, "iter", None)
                roles[node.id] |= {f"stored {type(statement).__name__} {bool(source.find_loop(node))}"}
                roles[node.id] |= {f"from {ast.unparse(getattr(origin, 'func', origin))[:20]}"} if origin else set()
    return roles
