import pytest

from rogeo import RogeoError
from tests.support.tables import decoded, kinds, read


def arff(attribute, *rows, **options):
    head = f"@relation r\n@attribute x {attribute}\n@attribute y {{a,b}}\n@data\n"
    return read(head + "\n".join(rows), name="t.arff", **options)


LONG_LIST = ",".join(f"v{number}" for number in range(300))


@pytest.mark.parametrize(
    ("attribute", "rows", "values"),
    [
        ("integer", ["0.1,a", "0.9,b"], [0.1, 0.9]),
        ("REAL", ["1e-3 , a % why", "% a comment", "", "-2,b"], [0.001, -2]),
        ("\tnumeric\t", ["1\ta", "2 b"], [1, 2]),
        ("numeric", ["1,a,{3}", "?,b"], [1, None]),
        ("numeric", ["{1 b}", "{0 2.5}"], [0, 2.5]),
        ("{EU,NA,eu}", ["NA,a", "EU,b", "eu,a", "?,b"], ["NA", "EU", "eu", None]),
        ("{1,2,10}", ["10,a", "2,b"], ["10", "2"]),
        ("{'?',x}", ["'?',a", "?,b", "x,b"], ["?", None, "x"]),
        (
            "{'New York',\n \"it's, 5%\"}",
            ["'New York',a", "'it\\'s, 5%',b"],
            ["New York", "it's, 5%"],
        ),
        (f"{{{LONG_LIST}}} % a comment", ["v7,a", "v299,b"], ["v7", "v299"]),
        ("string", [r"'C:\data',a", r"'C:\\x',b"], [r"C:\data", r"C:\x"]),
    ],
)
def test_what_wekas_specification_allows(attribute, rows, values):
    assert decoded(arff(attribute, *rows))["x"] == values


@pytest.mark.parametrize(
    ("attribute", "written"),
    [
        ("date", "1970-01-03T12:00:00"),
        ('date "yyyy-MM-dd HH:mm"', '"1970-01-03 12:00"'),
        ("DATE 'd MMM yy h a'", "'3 Jan 70 12 PM'"),
    ],
)
def test_a_date_follows_its_format(attribute, written):
    assert decoded(arff(attribute, f"{written},a", "?,b", date=["x"]))["x"] == [2.5, None]


def test_a_declared_class_called_na_stays():
    text = "@relation r\n@attribute x real\n@attribute y {EU,NA,APAC}\n@data\n1,EU\n2,NA\n4,APAC\n"
    data = read(text, name="t.arff")
    assert data.labels.spellings == ["APAC", "EU", "NA"]
    assert kinds(data) == {"x": "number"}


@pytest.mark.parametrize(
    ("attribute", "row", "cause"),
    [
        (f"{{{LONG_LIST},New York}}", "v1,a", "line 2: 'New York' has a space"),
        ("{p,q", "p,a", "line 3: the values of 'x' do not end"),
        ("relational", "1,a", "line 2: the type of 'x'"),
        ("{p,q}", "r,a", "line 6: 'r' in 'x' is not a declared value"),
        ("numeric", "one,a", "line 6: 'one' in 'x' is not a number"),
        ("numeric", "1,5,a", "line 6: it has 3 values for 2"),
        ("string", "'open,a", "line 6: a quote is never closed"),
        ("date", "yesterday,a", "line 6: 'yesterday' in 'x' is not a date"),
        ("numeric", "{2 1}", "line 6: '2' is not an attribute's index"),
    ],
)
def test_a_fault_is_named_with_its_line(attribute, row, cause):
    with pytest.raises(RogeoError, match=cause):
        arff(attribute, "?,b", row)
