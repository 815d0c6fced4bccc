import csv
import io
import pickle
import re
import string
import zipfile

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from lib import FileError, FileWarning, rank, read_counts, read_table
from lib.files import _cells, errors

HEADER = "name,successes,trials\n"
CLEAN = [["Søren", 7, 10], ["Åse", 300, 1200]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "counts"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_counts(path, **options).to_numpy().tolist()

    return read


def workbook(*, formats=(), **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for address, number_format in formats:
            sheet[address].number_format = number_format
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_saved_by_danish_excel(read, encoding, newline):
    text = (
        "Straffekast, efterår, 2024;;;\n;;;\nNavn;Scoringer;Forsøg;Andel\n"
        "Søren;7;10;0,7\n;;;\n\nÅse;300;1.200;0,25\nI alt;307;1.210;\n"
        "Kilde: klubben;;;\n"
    )
    assert read(text.replace("\n", newline).encode(encoding)) == CLEAN


@pytest.mark.parametrize(
    "header",
    [
        "Player,Made,Attempts",
        " PLAYER , FTM , FTA ",
        "Name,Field goals made,Field goals attempted",
        "Ward,Survived (30 days),Number of operations",
        "School name,Pupils passed,Pupils tested",
        "Team,Wins,Games",
        "Afdeling,Antal helbredte,Patienter i alt",
        "Skole,Bestaaet,Antal elever",
        "Dice,k,n",
        ",successes,trials",
    ],
)
def test_ordinary_headers(read, header):
    assert read(f"{header}\nSøren,7,10\nÅse,300,1200") == CLEAN


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Team,Games,Player,Attempts,Made,Made %\nX,3,A,10,7,70", "A"),
        ("Nr,Hospital,Ward,Patients,Cured,Expected cured\n1,X,A,10,7,2", "A"),
        ("Attempts,Player,Made\n10,A,7", "A"),
        (",Baker,Made,Attempts\n0,A,7,10", "A"),
        ("Player,FG,FGA,FT,FTA,FT%\nA,1,2,7,10,.7", "A"),
        ("Fornavn\tEfternavn\tMål\tSkud\nA\tB\t7\t10", "A B"),
        ("sep=|\nName|Made|Attempts\n|-|-\nA|7|10\nName|Made|Attempts", "A"),
        (HEADER + "A,7,10,\n,7,10\n# end", "A"),
    ],
)
def test_ordinary_layouts(read, text, name):
    assert read(text) == [[name, 7, 10]]


def test_keywords_choose_the_columns(read):
    text = "Player,Coach,Made,Good,All\nA,B,1,7,10"
    assert read(text, name="coach", successes="Good", trials="All") == [["B", 7, 10]]


@pytest.mark.parametrize("name", [{}, {"name": "Stue"}])
def test_keywords_for_a_file_with_no_other_columns(read, name):
    text = "Stue,Fald,Ophold\nSøren,7,10\nÅse,300,1200"
    assert read(text, successes="Fald", trials="Ophold", **name) == CLEAN


def test_names_stay_as_typed(read):
    names = ["NA", "nan", "None", "007", "1e3", "$x$", "<b>", "=1+1", "#1", "&amp;"]
    expected = [[name, 1, 2] for name in names]
    assert read(HEADER + "".join(f"{name},1,2\n" for name in names)) == expected


@given(
    st.lists(
        st.tuples(st.text("Bø7 ,;|\t\"'\n"), st.integers(0, 10**9), st.integers(0, 99)),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(",;\t|"),
)
def test_what_csv_writes_is_read_back(read, units, delimiter):
    rows = [[f"{i}{text}.", k, k + misses] for i, (text, k, misses) in enumerate(units)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["name", "k", "n"], *rows])
    assert read(text.getvalue(), totals="keep") == rows  # a row may be a sum by chance


@pytest.mark.parametrize(
    ("row", "options", "expected"),
    [
        ('A,300,"1,200"', {}, [300, 1200]),
        ('A,300.00,"1,200.00"', {}, [300, 1200]),
        ("A;1\xa0000;4.000.000", {}, [1000, 4_000_000]),
        ("A;７;１２", {}, [7, 12]),
        ("A;7,0;1e+05", {}, [7, 100_000]),
        ("A;1.000;4.000", {"thousands": "."}, [1000, 4000]),
        ("A;1.000;4.000", {"thousands": ","}, [1, 4]),
    ],
)
def test_ways_to_write_a_count(read, row, options, expected):
    assert read(HEADER.replace(",", row[1]) + row, **options) == [["A", *expected]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A;1.000;4.000", r"row 2, column 'successes'.*'1.000'.*thousands="),
        ("A,1.000,4.000", r"row 2, column 'successes'.*'1.000'.*thousands="),
        ("A,1,2.125", r"row 2, column 'trials'.*thousands="),
        ("A;1;2.125\nB;1;2.5", r"row 2.*'2.125', not a whole number"),
        ("A,1,200,300", "row 2 has 4 cells"),
    ],
)
def test_thousands_are_never_guessed(read, row, message):
    with pytest.raises(ValueError, match=message):
        read(HEADER.replace(",", row[1]) + row)


@pytest.mark.parametrize(
    "row",
    [
        *("B,12,10", "B,-1,10", "B,2.5,10", "B,,10", "B,1,", "B,,", "B,1", "#2,,"),
        *(",1,10", "B,1,inf", "B,1,1e999", "B,<5,10", "B,1,1e13", '"B,1,2\nC,1,2'),
    ],
)
def test_impossible_counts_name_the_row(read, row):
    with pytest.raises(ValueError, match=r"counts: row 4\b"):
        read(f"{HEADER}\nA,0,0\n{row}\n")


def test_nought_of_nought_gets_the_prior_mean(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text(HEADER + "A,0,0\nB,10,100\nC,90,100", encoding="utf-8")
    assert rank(read_counts(path))["score"][0] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        (HEADER, {}, "no rows"),
        ("A,1,2\nB,3,4", {}, "needs a header row"),
        ("Name,Made,Missed\nA,1,2", {}, "belong together.*'Missed'"),
        ("Lab,Positive tests,Negative tests\nA,1,2", {}, "belong together"),
        ("Player,Goals,Games\nA,1,2", {}, "belong together"),
        ("Ward,Died,Survived,Patients\nA,1,2,3", {}, "'Died'.*'Survived'"),
        ("Player,FT,FT,FTA\nA,1,2,3", {}, "could each be"),
        (HEADER + "A,1,2", {"name": "Navn"}, "no column for name"),
        (HEADER + "A,1,2", {"successes": "trials", "trials": "trials"}, "different"),
        (HEADER + "A,1,2", {"season": 2014}, "no column is called season"),
        (HEADER + "A,1,2", {"thousands": "x"}, "thousands"),
        (b"\xd0\xcf\x11\xe0\x00\x00", {}, "neither text nor xlsx"),
        (b"PK\x03\x04 cut short", {}, "xlsx"),
    ],
)
def test_refusals_name_the_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(_cells, "MAX_BYTES", 10_000)
    for content in "x" * 10_001, workbook(s=[["x" * 20_000]]):
        with pytest.raises(ValueError, match="limit is 10,000 bytes"):
            read(content)


@pytest.mark.parametrize("total", ["TOT", "2TM"])
def test_a_traded_player_counts_once(read, total):
    text = f"Rk,Player,Tm,FT,FTA\n1,A,X,1,2\n1,A,{total},4,6\n1,A,Y,3,4\n2,A,Z,5,5"
    assert read(text) == [["A", 4, 6], ["A", 5, 5]]
    with pytest.raises(ValueError, match="row 3: the total for 'A'"):
        read(text.replace("4,6", "4,7"))


def test_a_no_break_space_does_not_make_another_player(read):
    text = "Player,Tm,FT,FTA\nA\xa0B,TOT,4,6\nA B,X,1,2\nA  B,Y,3,4"
    assert read(text) == [["A\xa0B", 4, 6]]


def test_seasons(read):
    text = "År,Navn,Mål,Skud\n2023,A,1,2\n2024,A,3,4"
    assert read(text, season=2024) == [["A", 3, 4]]
    assert len(read(text.replace("2024,A", "2024,B"))) == 2
    with pytest.raises(ValueError, match="several seasons"):
        read(text)
    with pytest.raises(ValueError, match="one of 2023, 2024"):
        read(text, season=2025)
    with pytest.raises(ValueError, match="row 4 has no season"):
        read(text + "\n,B,1,2", season=2024)


@pytest.mark.parametrize(
    ("text", "n_units", "message"),
    [
        (HEADER + "Bo,1,2\nbo ,3,4", 2, "'Bo' in rows 2 and 3"),
        ("Rk,Player,Tm,FT,FTA\n1,A,X,1,2\n2,A,X,3,4", 2, "share a name"),
        (HEADER + "A,1,2\nB,3,4\nTotal,9,9", 2, "row 4, 'Total', is left out"),
        (HEADER + "A,1,2\nNord i alt,1,3", 1, "row 3, 'Nord i alt', is left out"),
        (HEADER + "A,1,2\n\nPrinted on Monday,,", 1, "from row 4 on"),
        ("Name,Games,Made,Attempts,Points\nA,1,2,3", 1, "row 2 is shorter"),
    ],
)
def test_doubtful_rows_get_a_warning(read, text, n_units, message):
    with pytest.warns(FileWarning, match=message):
        assert len(read(text)) == n_units


def test_a_workbook(read):
    rows = [["Title"], [], [None, "Navn", "Mål", "Skud"], [None, 7, 7.0, "10", "note"]]
    content = workbook(Notes=[["Read me"]], Data=rows, formats=[("B4", "000")])
    assert read(content) == [["007", 7, 10]]


def test_one_of_several_sheets(read):
    head = ["name", "k", "n"]
    content = workbook(first=[head, CLEAN[0]], second=[head, CLEAN[1]])
    assert read(content, sheet="second") == CLEAN[1:]
    with pytest.warns(FileWarning, match="first.*second.*sheet="):
        assert read(content) == CLEAN[:1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["A", "=5+7", 20], r"cell B2 holds =5\+7, never calculated"),
        (["=D1", 1, 20], "cell A2 holds =D1"),
        (["=D1", "=D2", "=D3"], "cell B2 holds =D2"),
        (["A", 1, 1.234], "cell C2 .* not a whole number"),
        (["A", True, 1], "cell B2 .* not a whole number"),
    ],
)
def test_cells_of_a_workbook_that_hold_no_count(read, row, message):
    with pytest.raises(ValueError, match=message):
        read(workbook(s=[["name", "k", "n"], row, ["B", 1, 2]]))


def test_a_calculated_formula_gives_its_value(read):
    content = workbook(s=[["name", "k", "n"], ["A", 1, 2], ["B", "=5+7", 20]])
    saved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(saved, "w") as new,
    ):
        for name in old.namelist():
            xml = re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>12</v>", old.read(name))
            new.writestr(name, xml)
    assert read(saved.getvalue()) == [["A", 1, 2], ["B", 12, 20]]


def test_a_million_rows(tmp_path):
    path = tmp_path / "million.csv"
    rows = (f"u{i},{i % 97},100\n" for i in range(1_000_000))
    path.write_text(HEADER + "".join(rows) + "best,100,100", encoding="utf-8")
    ranked = rank(read_counts(path))
    assert len(ranked) == 1_000_001
    assert ranked["name"].iloc[:2].tolist() == ["best", "u96"]


@pytest.mark.parametrize("harm", ["Deaths", "Infections", "Antal dødsfald"])
def test_harm_is_read_only_when_named(read, harm):
    text = f"Hospital,{harm},Operations\nA,7,10"
    with pytest.raises(FileError, match=f"successes='{harm}'.*higher_is_better=False"):
        read(text)
    assert read(text, successes=harm) == [["A", 7, 10]]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Player,3P,3PA,FT,FTA\nA,7,10,1,20", {"successes": "3P"}),
        ("Player,3P,3PA,FT,FTA\nA,7,10,1,20", {"trials": "3PA"}),
        ("Player,FG,FGA,FT,PTS\nA,7,10,1,20", {}),
        ("Team,GP,Wins,Shots\nA,10,7,90", {}),
        ("Team,Made 2023,Attempts 2024,Attempts 2023\nA,7,20,10", {}),
        ("Ward,Bedsores,Patients\nA,7,10", {"successes": "Bedsores"}),
    ],
)
def test_the_true_pair_is_found(read, text, options):
    assert read(text, **options) == [["A", 7, 10]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("School;Students;Took exam;Passed\nA;20;10;7", {}, "Students.*Took exam"),
        ("Player,3P,FTA\nA,7,10", {"successes": "3P"}, "'Player', '3P', 'FTA'"),
        ("Team,Wins,Shots\nA,7,10", {}, "belong together"),
        ("Team,Wins,Games\nA,7,x", {"name": "Games"}, "belong together"),
        ("School,Pupils,Passed\n,n,%\nA,100,70", {}, "cell C2 holds '%'"),
        ("School,Pupils,Passed (%)\nA,100,70", {}, "belong together"),
        ("A,rate (%),n\nA,7,100", {"successes": "rate (%)"}, "not counts"),
        ("A,Cured,Cases ('000)\nA,7,100", {}, "belong together"),
        ("A,Cured,Cases ('000)\nA,7,100", {"trials": "Cases ('000)"}, "not counts"),
    ],
)
def test_what_is_no_pair_of_counts_is_refused(read, text, options, message):
    with pytest.raises(FileError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    "text",
    [
        "Elevnavn;Klasse;Kast;Scoringer\nA;1x;10;7\nB;2y;9;1",
        "Student name;Class;Attempts;Made\nA;1x;10;7\nB;2y;9;1",
        "Region,Trust,Patients,Cured\nN,A,10,7\nN,B,9,1",
        "Hospital,Consultant,Patients,Cured\nN,A,10,7\nN,B,9,1",
        "Køn;Område;Elever;Bestået\nI alt;A;10;7\nI alt;B;9;1",
        "Køn;Område;n;k\nI alt;A;10;7\nMænd;A;4;3\nKvinder;A;6;4\nI alt;B;9;1",
        "Comment,Baker,n,k\nill,A,10,7\nnew,B,9,1",
        "Code,Age,Baker,n,k\nx1,31,A,10,7\nx2,32,B,9,1",
    ],
)
def test_the_names_are_what_tells_the_rows_apart(read, text):
    assert read(text) == [["A", 7, 10], ["B", 1, 9]]


@pytest.mark.parametrize("name", ["All schools", "Alle gymnasier", "Nord i alt", ""])
def test_a_named_total_is_left_out(read, name):
    assert len(read(HEADER + f"All Saints,7,10\nTotal Gym,1,9\n{name},8,19")) == 2


@pytest.mark.parametrize(
    "rows",
    [
        "A,7,10 Danmark,10,28 B,1,9 C,2,9",
        "Danmark,8,19 A,7,10 B,1,9",
        "Hovedstaden,8,19 A,7,10 B,1,9 Sjælland,5,17 C,2,9 D,3,8",
        "A,7,10 B,1,9 Hovedstaden,8,19 C,2,9 D,3,8 Sjælland,5,17 Danmark,13,36",
        "Danmark,13,36 Hovedstaden,8,19 A,7,10 B,1,9 Sjælland,5,17 C,2,9 D,3,8",
        "Hovedstaden,80,190 A,70,100 B,10,90 C,20,90 D,30,85 E,33,81 F,9,77",
    ],
)
def test_a_sum_under_another_name_needs_a_decision(read, rows):
    text, names = HEADER + rows.replace(" ", "\n"), re.findall(r"(\w+),\d+,", rows)
    with pytest.raises(FileError, match="looks like a sum.*totals='drop'"):
        read(text)
    assert [row[0] for row in read(text, totals="keep")] == names
    units = [name for name in names if len(name) == 1]
    assert [row[0] for row in read(text, totals="drop")] == units


def test_a_nameless_row_must_be_the_sum_of_the_units(read):
    text = "Player,Tm,FT,FTA\nA,TOT,4,6\nA,X,1,2\nA,Y,3,4\nB,X,1,5\n,,5,11"
    assert read(text) == [["A", 4, 6], ["B", 1, 5]]
    with pytest.raises(FileError, match="row 6, column 'Player': the name is empty"):
        read(text.replace("5,11", "5,12"))


@pytest.mark.parametrize("name", ["Total", ""])
def test_a_kept_subtotal_casts_no_doubt_on_the_grand_total(read, name):
    rows = f"Nord,8,19 A,7,10 B,1,9 Syd,5,17 C,2,9 D,3,8 {name},13,36"
    found = read(HEADER + rows.replace(" ", "\n"), totals="keep")
    assert [row[0] for row in found] == ["Nord", "A", "B", "Syd", "C", "D"]


def test_the_zero_that_xlsxwriter_stores_is_no_value(read):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "home", "away", "successes", "trials"])
        sheet.write_row(1, 0, ["A", 3, 4, "=B2+C2", 10])
    with pytest.raises(FileError, match=r"D2 holds =B2\+C2, never calculated"):
        read(saved.getvalue())


def test_an_old_encoding_must_be_named(read):
    content = (HEADER + "Søren,7,10\nÅse,300,1200").encode("mac_roman")
    assert read(content, encoding="mac_roman") == CLEAN
    for options in {}, {"encoding": "utf-8"}:
        with pytest.raises(FileError, match="encoding="):
            read(content, **options)


def test_a_missing_file_says_where_it_looked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileError, match="no such file") as caught:
        read_counts("skoler.csv")
    error = pickle.loads(pickle.dumps(caught.value))
    assert "findes ikke" in error.danish
    assert all(str(tmp_path / "skoler.csv") in t for t in (str(error), error.danish))


def test_both_languages_tell_the_same_facts():
    for texts in errors._MESSAGES.values():
        fields = [{f[1] for f in string.Formatter().parse(t)} for t in texts.values()]
        assert fields[0] - {None} == fields[1] - {None}


def test_it_tells_its_columns_and_keeps_the_others(tmp_path, capsys):
    path = tmp_path / "a.csv"
    path.write_bytes(b"Skole;Kode;Snit;Elever;Bestod;name\nA;01;7,5;10;7;\nB;02;;9;1;")
    table = read_counts(path, other_columns=True)
    told = "a.csv: name='Skole', successes='Bestod', trials='Elever'\n"
    assert capsys.readouterr().err == told
    assert list(table) == ["name", "successes", "trials", "Kode", "Snit", "name_"]
    assert table.iloc[0].tolist()[:5] == ["A", 7, 10, "01", 7.5]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A;1.200;1.150,5\n\nB;3;4,25\nI alt;1.203;1.154,8", [1200, 1150.5, 3, 4.25]),
        ("A,1.234,2.345\nB,5,1", [1.234, 2.345, 5, 1]),
        ("A;１２．５;2\nB;5;1", [12.5, 2, 5, 1]),
        ("A;1,234;2,345\nB;5;1", [1.234, 2.345, 5, 1]),
        ("A;−0,5;12 %\nB;1e-3;7,5 %", [-0.5, 12, 0.001, 7.5]),
    ],
)
def test_a_table_of_other_numbers(tmp_path, rows, expected):
    path = tmp_path / "a.csv"
    path.write_text(f"Title\n{rows[1].join(['Ward', 'O', 'E'])}\n{rows}", "utf-8")
    table = read_table(path, observed="O", expected="E")
    assert table["name"].tolist() == ["A", "B"]
    assert table[["observed", "expected"]].to_numpy().ravel().tolist() == expected


def test_percentages_beside_a_total_that_has_none(tmp_path):
    (tmp_path / "a.csv").write_text("Ward;Share\nA;12%\nB;15%\nTotal;", "utf-8")
    with pytest.warns(FileWarning, match="'Total', is left out"):
        table = read_table(tmp_path / "a.csv", share="Share")
    assert table["share"].tolist() == [12, 15]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A;1.234;2", "thousands="),
        ("A;..;2\nB;1;2", "cell B2 holds '..', not a number"),
        ("A;1;", "cell C2 is empty"),
        ("A;12;9,5\nB;3;4,25\nDanmark;15;13,8", "looks like a sum"),
    ],
)
def test_a_table_refuses_what_is_unclear(tmp_path, rows, message):
    (tmp_path / "a.csv").write_text(f"Ward;O;E\n{rows}", "utf-8")
    with pytest.raises(FileError, match=message):
        read_table(tmp_path / "a.csv", observed="O", expected="E")


def test_codes_stay_text_and_any_space_marks_thousands(tmp_path):
    text = "Name,Passed,Pupils,Code\nA,1,5\u2002000,10_100\nB,2,7\u200a000,101_100"
    (tmp_path / "a.csv").write_text(text, "utf-8")
    table = read_counts(tmp_path / "a.csv", other_columns=True)
    assert table["Code"].tolist() == ["10_100", "101_100"]
    assert table["trials"].tolist() == [5000, 7000]


def test_a_wide_table_is_read_without_a_warning(tmp_path):
    header = ",".join(f"c{i}" for i in range(120))
    (tmp_path / "a.csv").write_text(f"name,{header}\nA" + ",1" * 120, "utf-8")
    assert read_table(tmp_path / "a.csv", first="c0").shape == (1, 121)
