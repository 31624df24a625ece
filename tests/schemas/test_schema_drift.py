"""Drift against earlier schemas and against exported data."""

import json
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adfguard_core.schemas import exported_data, exported_files
from adfguard_core.schemas.values import misfit

HEADER = "ColumnName,ColumnType\n"
BLOB = "WorkspaceResourceId=/subscriptions/s/y=2025/m=01/d=31/h=00/m=05/PT05M.json"


def drift(output):
    return {(f["kind"], f["table"], f["column"]): f for f in json.loads(output)["drift"]}


def test_new_columns_and_tables_are_added(save, schema):
    new = [save(f"new/{name}.csv", HEADER + "b,int\na,int") for name in "ABC"]
    old = save("old/A.csv", HEADER + "a,int"), save("old/B.csv", HEADER + "a,long\nb,int")
    comments, add, mapping, create, _ = schema(*new, "--since", *old).split("\n\n")
    assert comments == "// A.b: new column of type long.\n// C: new table."
    assert add == ".alter-merge table ['A'] (['b']:long)"
    assert '"$.a"' in mapping
    assert '"$.b"' in mapping
    assert create.startswith(".create-merge table ['C']")
    assert schema("new", "--since", "new") == "// No drift.\n"


def test_changed_and_removed_columns_need_a_person_and_are_kept(save, schema):
    arguments = save("T.csv", HEADER + "a,string"), "--since", save("last week.csv", HEADER + "a,guid\nb,real")
    assert all(line.startswith("// ") for line in schema(*arguments, code=1).splitlines())
    output = schema(*arguments, "--format", "json", code=1)
    assert list(drift(output)) == [("changed_type", "T", "a"), ("removed_column", "T", "b")]
    assert [column["type"] for column in json.loads(output)["tables"][0]["columns"]] == ["guid", "real"]


def test_a_missing_table_is_reported_unless_tables_were_picked(save, schema):
    a, _ = (save(f"old/{name}.csv", HEADER + "a,int") for name in "AB")
    assert "// B: no longer" in schema(a, "--since", "old", code=1)
    schema(a, "--table", "A", "--since", "old", "--output", "out")
    assert (a.parent.parent / "out/A.kql").read_text() == "// No drift.\n"


def test_data_findings_have_a_count_and_a_place_but_no_value(save, schema):
    files = save("My_CL.csv", HEADER + "n,int\ng,guid"), save("Other.csv", HEADER + "n,string")
    lines = ['{"n": 1}', '{"n": 3000000000, "g": "hush"}', "", '{"n": 3000000000, "new": "hush"}', '{"n": "hush']
    save(f"export/am-my-cl/{BLOB}", "\r\n".join(lines), "utf-8-sig")
    save(f"export/am-heartbeat/{BLOB}", "not read")
    save("export/loose.json", '{"Type": "Other", "n": "x"}', "utf-16")
    output = schema(*files, "--keep-int", "--data", "export", "--format", "json", code=1)
    assert {key: (f["count"], f["first"][-1]) for key, f in drift(output).items()} == {
        ("value_does_not_fit", "My_CL", "n"): (2, "2"),
        ("value_does_not_fit", "My_CL", "g"): (1, "2"),
        ("unknown_field", "My_CL", "new"): (1, "4"),
        ("damaged_line", "My_CL", None): (1, "5"),
        ("not_checked", "am-heartbeat", None): (1, "1"),
        ("unknown_field", "Other", "Type"): (1, "1"),
    }
    assert "hush" not in output
    assert "3000000000" not in output


def test_the_exports_own_fields_do_not_fail_and_checking_nothing_does(save, schema):
    file = save("T.csv", HEADER + "n,int")
    data = save("a.json", '{"n": 3000000000, "_Internal_WorkspaceResourceId": "x"}')
    assert "// T._Internal_WorkspaceResourceId" in schema(file, "--data", data)
    assert "no record" in schema(file, "--data", save("b.json", '{"Type": "Heartbeat"}'), code=2)
    assert "Cannot read" in schema(file, "--data", "absent", code=2)


def test_memory_is_bounded_by_line_length_and_field_names(save, schema, monkeypatch):
    monkeypatch.setattr(exported_files, "LONGEST_LINE", 20)
    monkeypatch.setattr(exported_data, "MOST_NAMES", 2)
    data = save("a.json", "x" * 70 + "\n" + "".join(f'{{"f{n}": 1}}\n' for n in range(9)))
    found = drift(schema(save("T.csv", HEADER + "n,int"), "--data", data, "--format", "json", code=1))
    assert [(f["count"], f["first"][-1]) for f in found.values()] == [(1, "1"), (1, "2"), (8, "3")]


GUID = "5a4db0c5-0000-4000-8000-000000000002"
FITS = {
    "int": ([2**31 - 1, -(2**31), "7", 1.0, None, ""], [2**31, "2147483648", 1.5, True, "x", []]),
    "long": ([2**63 - 1], [2**63, 1e30]),
    "real": ([1, "1.5e3", "NaN", "-Infinity", float("inf")], ["1,5", {}, True, "1e999", 10**400]),
    "decimal": ([1, 1.5, "-0.25"], ["NaN", "Infinity", float("nan"), float("-inf"), "1e999", True]),
    "guid": ([GUID, f"{{{GUID}}}"], ["{" + GUID, "}" + GUID + "{", "{}", 5]),
    "bool": ([True, "False", 0], ["yes", 2]),
    "datetime": (
        ["2025-01-31T12:34:56.1234567Z", "2025-01-31 12:34", "2025-01-31"],
        ["2025-02-30T00:00:00Z", "31/01/2025", "2025-01-31x12:34", "2025-W01-1", 5],
    ),
    "timespan": (["-1.02:03:04.5", "10675199.02:48:05", 5], ["25:00:00", "soon", "10675199.02:48:06", 2**63]),
    "string": (["x" * 2**20, 5], ["é" * (2**19 + 1)]),
    "dynamic": ([{"a": [1]}, "x"], [["x" * 2**20]]),
}


@pytest.mark.parametrize("kind", FITS)
def test_what_fits(kind):
    fitting, others = FITS[kind]
    assert not any(misfit(kind, value) for value in fitting)
    assert all(misfit(kind, value) for value in others)


EVERY_TYPE = HEADER + "".join(f"{kind},{kind}\n" for kind in FITS)
FITTING = json.dumps({kind: fitting[-1] for kind, (fitting, _) in FITS.items()}).encode()
with_files = settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@with_files
@given(st.lists(st.dictionaries(st.sampled_from(list(FITS)), json_values), max_size=4))
def test_every_value_that_does_not_fit_is_counted(save, schema, records):
    records = [*records, {"int": "x"}]
    data = save("a.json", "\n".join(json.dumps(record, ensure_ascii=False) for record in records))
    output = schema(save("T.csv", EVERY_TYPE), "--keep-int", "--data", data, "--format", "json", code=1)
    counted = Counter(f["column"] for f in json.loads(output)["drift"] for _ in range(f["count"]))
    assert counted == Counter(kind for record in records for kind, value in record.items() if misfit(kind, value))


@with_files
@given(st.integers(1, len(FITTING) - 1), st.binary(max_size=4).filter(lambda noise: b"}" not in noise))
def test_a_line_cut_anywhere_is_reported_and_the_next_is_still_read(save, schema, cut, noise):
    data = save("a.json", "")
    data.write_bytes(b"\n".join([FITTING, FITTING[:cut] + noise, b'{"int": "x"}']))
    found = drift(schema(save("T.csv", EVERY_TYPE), "--data", data, "--format", "json", code=1))
    assert list(found) == [("damaged_line", "T", None), ("value_does_not_fit", "T", "int")]
    assert found["damaged_line", "T", None]["first"] == f"{data}, line 2"
