"""Parses the stand-in's statement logs with sqlglot, and checks that each statement carried Thaw's tag."""

import json
import logging
import re
import sys

import sqlglot
from sqlglot import exp

# The tests set their tables up through `thaw sql`, whose text is not Thaw's.
TESTS_OWN = "thaw:sql"

# What sqlglot lacks. "The SQL" in docs/snowflake.md names the page of Snowflake's manual that shows each.
OPAQUE_STATEMENTS = (
    "EXPLAIN",
    "SHOW GRANTS TO ROLE",
    "SHOW PARAMETERS IN USER",
    "SHOW PARAMETERS LIKE 'TIMEZONE'",
    "SHOW PIPES IN DATABASE",
    "SHOW STREAMS IN DATABASE",
    "SHOW TASKS IN DATABASE",
    "SHOW TRANSACTIONS",
)
UNKNOWN_FUNCTIONS = {
    "DYNAMIC_TABLE_GRAPH_HISTORY",
    "GET_OBJECT_REFERENCES",
    "POLICY_REFERENCES",
    "ST_ASEWKB",
    "ST_ASGEOJSON",
    "ST_ASWKB",
    "SYSTEM$ABORT_TRANSACTION",
    "SYSTEM$CLUSTERING_INFORMATION",
    "SYSTEM$LAST_CHANGE_COMMIT_TIME",
    "TO_GEOGRAPHY",
    "TO_GEOMETRY",
}
CAST_OF_A_BIND = "?::"
REQUIRED_ELEMENT = re.compile(r"(\b(?:ARRAY|MAP)\((?:[^()]|\([^()]*\))*?) NOT NULL\)")

# Without these, the log is not that of the whole suite.
REQUIRED = ("MERGE INTO", "CHANGES(", " AS C0, ", "MD5_NUMBER_UPPER64", "FROM VALUES", "SHOW TABLES", "EXPLAIN")

# The check has to refuse each of these.
WRONG = ("SELECT (1", "MERGE INTO t USING", "SELECT NO_SUCH_FUNCTION(1)", "SHOW NONSENSE", "EXPLAIN SELECT (1")


def read(sql):
    """Returns what sqlglot lacks for the statement. Raises if it is not understood for any other reason."""
    if CAST_OF_A_BIND in sql:
        return {CAST_OF_A_BIND} | read(sql.replace(CAST_OF_A_BIND, "? ::"))
    if REQUIRED_ELEMENT.search(sql):
        return {"ARRAY(type NOT NULL)"} | read(REQUIRED_ELEMENT.sub(r"\1)", sql))
    tree = sqlglot.parse_one(sql, read="snowflake")
    if tree.find(exp.Command):
        if sql.startswith("EXPLAIN "):
            return {"EXPLAIN"} | read(sql.removeprefix("EXPLAIN "))
        command = re.sub(r' "([^"]|"")+"$', "", sql)
        if command not in OPAQUE_STATEMENTS:
            raise ValueError("sqlglot keeps it as an opaque command")
        return {command}
    functions = {call.name.upper() for call in tree.find_all(exp.Anonymous)}
    if functions - UNKNOWN_FUNCTIONS:
        raise ValueError(f"unknown function {', '.join(functions - UNKNOWN_FUNCTIONS)}")
    return functions


def judge(statements):
    lacking, faults = {}, []
    for sql in statements:
        try:
            lacking[sql] = read(sql)
        except (sqlglot.errors.SqlglotError, ValueError) as error:
            faults.append(f"{str(error).splitlines()[0]}: {sql[:500]}")
    return lacking, faults


def shape(sql):
    """Statements that differ only in their numbers, test names or count of bound rows are parsed once."""
    return re.sub(r"(\(\?(, \?)*\)(, )?)+|T[0-9A-F]{8}|\d+", "0", sql)


def main(files):
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    entries = [json.loads(line) for file in files for line in open(file, encoding="utf-8")]
    own = [entry["sql"] for entry in entries if entry["tag"] != TESTS_OWN]
    forms = {shape(sql): sql for sql in own}.values()

    lacking, faults = judge(forms)
    faults += {f"no tag: {entry['sql'][:200]}" for entry in entries if not entry["tag"].startswith("thaw:")}
    faults += [f"the tests sent no {part}" for part in REQUIRED if not any(part in sql for sql in forms)]
    faults += [f"this check accepts {sql}" for sql in judge(WRONG)[0]]

    opaque = sum(1 for lacks in lacking.values() if lacks.intersection(OPAQUE_STATEMENTS))
    print(f"{len(own)} statements in {len(forms)} forms, besides {len(entries) - len(own)} of the tests' own.")
    print(f"sqlglot {sqlglot.__version__} parses {len(lacking) - opaque} forms, and has no grammar for {opaque}.")
    print("It lacks:", ", ".join(sorted(set().union(*lacking.values()))))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
