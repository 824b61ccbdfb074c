"""Redshift SQL to DuckDB SQL. SUPER is JSON whose numbers are marked strings, to keep their digits."""

import sqlglot
from sqlglot import exp

NUMBER = "\x01"

# Each of these has a page in the Amazon Redshift Database Developer Guide.
CONSTRUCTS = [
    "Select",
    "From",
    "Join",
    "Where",
    "Group",
    "Having",
    "Order",
    "Ordered",
    "Limit",
    "Distinct",
    "With",
    "CTE",
    "Union",
    "Subquery",
    "Table",
    "TableAlias",
    "Alias",
    "Column",
    "Identifier",
    "Star",
    "Literal",
    "Null",
    "Boolean",
    "Paren",
    "Tuple",
    "Values",
    "Dot",
    "Bracket",
    "AtIndex",
    "Window",
    "Case",
    "If",
    "Cast",
    "DataType",
    "DataTypeParam",
    "Var",
    "Exists",
    "In",
    "Is",
    "Not",
    "And",
    "Or",
    "EQ",
    "NEQ",
    "GT",
    "GTE",
    "LT",
    "LTE",
    "Like",
    "Between",
    "RegexpLike",
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Neg",
    "DPipe",
    "Create",
    "Schema",
    "ColumnDef",
    "ColumnConstraint",
    "DefaultColumnConstraint",
    "NotNullColumnConstraint",
    "Properties",
    "TemporaryProperty",
    "DistStyleProperty",
    "DistKeyProperty",
    "SortKeyProperty",
    "Insert",
    "Update",
    "Delete",
    "Drop",
    "Alter",
    "AlterRename",
    "Abs",
    "Coalesce",
    "ConvertTimezone",
    "Count",
    "CurrentDate",
    "CurrentTimestamp",
    "Extract",
    "Greatest",
    "Least",
    "Left",
    "Length",
    "Lower",
    "MD5",
    "Max",
    "Median",
    "Min",
    "Nullif",
    "Pad",
    "RegexpReplace",
    "Replace",
    "Right",
    "Round",
    "RowNumber",
    "SplitPart",
    "Sum",
    "Trim",
]
FUNCTIONS = [
    "get_array_length",
    "is_bigint",
    "json_serialize",
    "json_size",
    "json_typeof",
    "pg_backend_pid",
]
RESERVED = [
    "all",
    "array",
    "backup",
    "both",
    "check",
    "column",
    "default",
    "delta",
    "desc",
    "end",
    "explicit",
    "full",
    "group",
    "identity",
    "ignore",
    "language",
    "new",
    "off",
    "offset",
    "oid",
    "old",
    "only",
    "open",
    "order",
    "partition",
    "percent",
    "primary",
    "raw",
    "restore",
    "snapshot",
    "system",
    "table",
    "tag",
    "timestamp",
    "top",
    "user",
]

MACROS = f"""
create macro rs_text(v) as ltrim(v ->> '$', '{NUMBER}');
create macro rs_json_typeof(v) as case
    when json_type(v) = 'VARCHAR' then if(starts_with(v ->> '$', '{NUMBER}'), 'number', 'string')
    else lower(json_type(v)) end;
create macro rs_json_serialize(v) as
    coalesce(regexp_replace(v::varchar, '"\\\\u0001([^"]*)"', '\\1', 'g'), 'null');
create macro rs_json_size(v) as strlen(rs_json_serialize(v));
create macro rs_get_array_length(v) as if(json_type(v) = 'ARRAY', json_array_length(v)::bigint, null);
create macro rs_is_bigint(v) as rs_json_typeof(v) = 'number'
    and regexp_matches(rs_text(v), '^-?[0-9]+$') and try_cast(rs_text(v) as bigint) is not null;
create macro rs_scalar(v, kinds) as if(contains(kinds, rs_json_typeof(v)), rs_text(v), null);
create macro rs_truncated(v, scale) as if(
    contains(lower(v::varchar), 'e'), v::varchar,
    regexp_replace(v::varchar, '(\\.[0-9]{{' || scale || '}})[0-9]+$', '\\1'));
create macro rs_whole(v) as if(
    typeof(v) = 'VARCHAR' and not regexp_matches(v::varchar, '^ *[-+]?[0-9]+ *$'),
    error('Invalid digit in ' || v::varchar), v);
create macro rs_clock(v) as if(
    regexp_matches(v::varchar, '\\.999999[5-9]'), error('Invalid timestamp'), v);
"""


class Unsupported(Exception):
    pass


def translate(sql, case_sensitive):
    try:
        tree = sqlglot.parse_one(sql, read="redshift")
    except sqlglot.errors.SqlglotError as error:
        raise Unsupported(f"syntax error: {error}") from None
    for node in tree.walk():
        _check(node)
    items = {node.this.alias for node in tree.find_all(exp.AtIndex)}
    for node in reversed(list(tree.dfs())):
        if (new := _rewrite(node, items, case_sensitive)) is not None:
            node.replace(new)
    if isinstance(tree, exp.Alter):
        # DuckDB cannot add a column with a check, so an added one has no limit on its bytes.
        for column in tree.find_all(exp.ColumnDef):
            column.set("constraints", None)
    if isinstance(tree, exp.Create):
        tree.set("no_schema_binding", False)
    return tree.sql("duckdb", comments=False)


def _check(node):
    name = type(node).__name__
    if isinstance(node, exp.Anonymous):
        if node.name.lower() not in FUNCTIONS:
            raise Unsupported(f"function {node.name} is not on the stand-in's list")
    elif name not in CONSTRUCTS:
        raise Unsupported(f"{name} is not on the stand-in's list: {node.sql()[:80]}")
    elif isinstance(node, exp.Identifier) and not node.quoted and node.name.lower() in RESERVED:
        raise Unsupported(f"syntax error at or near the reserved word {node.name}")
    elif isinstance(node, exp.CTE) and node.args.get("materialized") is not None:
        raise Unsupported("syntax error at or near MATERIALIZED")
    check_hazards(node)


def check_hazards(node):
    """SQL that Redshift accepts, but may fail on, depending on the plan that it picks."""
    if _can_fail(node) and _is_in_a_branch(node):
        raise Unsupported(
            f"Invalid: a branch may run on rows that it does not select: {node.sql()[:80]}"
        )
    if isinstance(node, exp.Where) and node.this == exp.false() and node.parent.find(exp.AtIndex):
        raise Unsupported(
            "Invalid: an always-false query runs on the leader node, which cannot unnest"
        )


def _can_fail(node):
    """A cast from computed text to a number or a time, or the serializing of a whole document."""
    if isinstance(node, exp.Cast) and not node.to.is_type(*exp.DataType.TEXT_TYPES):
        value = node.this
        is_text = isinstance(value, exp.Cast) and value.to.is_type(*exp.DataType.TEXT_TYPES)
        return is_text or isinstance(value, exp.Case | exp.DPipe)
    is_serialize = isinstance(node, exp.Anonymous) and node.name.lower() == "json_serialize"
    return is_serialize and node.expressions[0].name == "document"


def _is_in_a_branch(node):
    while node.parent and not isinstance(node, exp.Select):
        if isinstance(node.parent, exp.If | exp.Case) and node.arg_key in ("true", "default"):
            return True
        node = node.parent
    return False


def _call(name, *arguments):
    return exp.Anonymous(this=name, expressions=[exp.convert(value) for value in arguments])


def _is_super(node):
    return isinstance(node, exp.Anonymous) and node.name == "json_extract"


def _rewrite(node, items, case_sensitive):
    def step(value, key):
        return _call("json_extract", value, f'$."{key if case_sensitive else key.lower()}"')

    if isinstance(node, exp.Column) and not node.is_star:
        roots = 1 if node.parts[0].name in items else 2
        if len(node.parts) > roots:
            value = exp.column(*reversed(node.parts[:roots]))
            for part in node.parts[roots:]:
                value = step(value, part.name)
            return value
    elif isinstance(node, exp.Dot):
        return step(node.this, node.expression.name)
    elif isinstance(node, exp.Bracket):
        return _call("json_extract", node.this, f"$[{node.expressions[0].name}]")
    elif isinstance(node, exp.AtIndex):
        array = _call("json_extract", node.this.this, "$[*]").sql("duckdb")
        return exp.Var(
            this=f"lateral (select unnest({array}) as {node.this.alias}, "
            f"generate_subscripts({array}, 1) - 1 as {node.expression.name})"
        )
    elif isinstance(node, exp.Anonymous) and node.name.lower() in FUNCTIONS:
        return _call(f"rs_{node.name.lower()}", *node.expressions)
    elif isinstance(node, exp.Cast):
        return _cast(node.this, node.to)
    elif isinstance(node, exp.RegexpReplace):
        return _call("regexp_replace", node.this, node.expression, node.args["replacement"], "g")
    elif isinstance(node, exp.CurrentTimestamp):
        return exp.Var(this="date_trunc('second', timezone('UTC', now()))")
    elif isinstance(node, exp.ColumnDef):
        _limit_bytes(node)
    elif isinstance(node, exp.Properties):
        node.set("expressions", list(node.find_all(exp.TemporaryProperty)))
    return None


def _limit_bytes(column):
    if column.kind.is_type(exp.DataType.Type.SUPER):
        column.set("kind", exp.DataType.build("json"))
    elif column.kind.is_type(*exp.DataType.TEXT_TYPES):
        size = column.kind.expressions[0].name if column.kind.expressions else 256
        check = f"check (strlen({column.this.sql('duckdb')}) <= {size})"
        column.append("constraints", exp.ColumnConstraint(kind=exp.Var(this=check)))


def _cast(value, to):
    """A cast from SUPER gives null for a bad value; any other raises. Decimals are truncated."""
    sizes = [int(parameter.name) for parameter in to.expressions]
    is_text = to.is_type(*exp.DataType.TEXT_TYPES)
    cast = exp.Cast
    if _is_super(value):
        kinds = "string" if is_text else "boolean" if to.is_type("boolean") else "number string"
        value, cast = _call("rs_scalar", value, kinds), exp.TryCast
    elif to.is_type("int", "bigint"):
        value = _call("rs_whole", value)
    elif to.is_type("timestamp"):
        value = _call("rs_clock", value)
    if to.is_type("decimal"):
        value = _call("rs_truncated", value, sizes[1] if len(sizes) > 1 else 0)
    result = cast(this=value, to=to)
    return _call("left", result, sizes[0]) if is_text and sizes else result
