# SPDX-License-Identifier: GPL-2.0-or-later
"""Reading sacct's saved output: that of each release, and as people really save it."""

import csv
import io
import random

import pytest

from history import expected, jobs
from history.records import answer, notes, sacct
from history.reviewed import job, review, step

RELEASES = ("22.05", "24.11", "26.05")
SMALL = f"--policy {jobs.POLICY}"
JOB = {"JobID": 1, "JobName": "a", "ElapsedRaw": 3600, "Partition": "standard", "Account": "art",
       "ReqTRES": "cpu=1,mem=50G,node=1"}
CLEAN = sacct(JOB, {**JOB, "JobID": 2})


def saved(command, release):
    return (jobs.FOLDER / f"{command}-{release}.txt").read_text()


@pytest.mark.parametrize("release", RELEASES)
def test_review_reads_every_release(resplan, release):
    result = answer(resplan, f"review {SMALL} --interval 1", saved("review", release))
    assert notes(result) == {}
    for name in expected.ADVICE:
        expected.check_advice(result, name)


@pytest.mark.parametrize("command", ["replay", "review"])
@pytest.mark.parametrize("release", RELEASES)
def test_replay_reads_every_release_with_or_without_steps(resplan, command, release):
    expected.check_replay(answer(resplan, f"replay {SMALL}", saved(command, release)))


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


DIALECTS = {
    "quotes where needed": {},
    "quotes everywhere": {"quoting": csv.QUOTE_ALL},
    "semicolons": {"delimiter": ";"},
    "bars and quotes": {"delimiter": "|", "quoting": csv.QUOTE_ALL},
}


@pytest.mark.parametrize("command", ["replay", "review"])
@pytest.mark.parametrize("release", RELEASES)
def test_commas_and_csv_give_the_same_answer_as_bars(resplan, command, release):
    text = saved(command, release)
    header, *lines = text.splitlines()
    lines = [line for line in lines if line.count("|") == header.count("|") and line[0].isdigit()]
    rows = [line.split("|") for line in (header, *lines)]
    args = f"{command} {SMALL}"
    with_bars = answer(resplan, args, "\n".join((header, *lines)))
    assert notes(with_bars).keys().isdisjoint({"unreadable_records", "unreadable_values"})
    assert answer(resplan, args, "\n".join(map(",".join, rows))) == with_bars
    for dialect in DIALECTS.values():
        assert answer(resplan, args, as_csv(rows, **dialect)) == with_bars


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@pytest.mark.parametrize("name", ['say "hi", twice;', '"', "a,b\nc|d"])
def test_a_quoted_value_is_read_whole(resplan, dialect, name):
    record = {**job(), "JobName": name}
    text = as_csv([record.keys(), record.values()], **dialect)
    plain = sacct(record, delimiter="^")
    assert answer(resplan, "review", text) == answer(resplan, "review", plain)


def test_with_commas_a_waiting_job_may_list_partitions_and_tasks(resplan):
    ran = {"JobID": 1, "Partition": "standard", "Account": "art", "ElapsedRaw": 3600,
           "ReqTRES": "cpu=1,mem=50G,node=1", "AllocTRES": "billing=2,cpu=2,mem=50G,node=1"}
    waits = {**ran, "JobID": "2_[1,3-5%2]", "Partition": "standard,windfall", "ElapsedRaw": 0,
             "AllocTRES": ""}
    result = answer(resplan, "replay", sacct(ran, waits, delimiter=","))
    assert [(row["account"], row["jobs"], row["cpu_hours"]) for row in result["accounts"]] == [
        ("art", 2, 2)]


def test_with_commas_a_spare_piece_is_in_the_name_only_if_the_job_ran(resplan):
    ran = {"JobID": 1, "Partition": "standard", "Account": "art", **JOB, "JobName": "a,b"}
    result = answer(resplan, "replay", sacct(ran, {**ran, "JobID": 2, "ElapsedRaw": 0},
                                             delimiter=","))
    assert [(row["account"], row["jobs"]) for row in result["accounts"]] == [("art", 1)]
    assert "input:3: a value holds the delimiter" in notes(result)["unreadable_records"]


def test_replay_warns_where_a_decimal_point_makes_every_job_a_step(resplan):
    result = answer(resplan, "replay", sacct({**JOB, "JobID": 1.0}))
    assert result["total"]["jobs"] == 0 and "only_steps" in notes(result)


def test_review_names_a_missing_column_once(resplan):
    [message] = notes(answer(resplan, "review", CLEAN, 3)).values()
    assert "are missing: State, AllocTRES, NTasks, MaxRSS. Run" in message


def two_jobs(columns, **options):
    first = {key: value for key, value in columns.items() if value is not None}
    return sacct(first, {**first, "JobID": 2}, **options)


SAME_AS_CLEAN = {
    "CRLF and a BOM": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR alone": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "no last line break": CLEAN.rstrip(),
    "a last delimiter, from -p": CLEAN.replace("\n", "|\n"),
    "two files joined": sacct(JOB) + sacct({**JOB, "JobID": 2}),
    "lines above the header": "Jobs of November\n\n$ sacct -P -o JobID,Account\nsep=|\n" + CLEAN,
    "a data frame": as_csv([["", *JOB], *([row, *{**JOB, "JobID": row + 1,
                                                  "ElapsedRaw": 3600.0}.values()]
                                          for row in range(2))]),
    "a space after the header": CLEAN.replace("\n", " \n", 1),
    "commas": two_jobs(JOB, delimiter=","),
    "commas in a name": two_jobs({**JOB, "JobName": 'a,"b,lr=1'}, delimiter=","),
    "commas in lists": two_jobs({**JOB, "NodeList": "a[1,3],b2", "Start": "Unknown",
                                 "Flags": "SchedMain,StartReceived"}, delimiter=","),
    "empty rows of a spreadsheet": two_jobs(JOB, delimiter=";") + ";;;;;\n",
    "tabs": two_jobs(JOB, delimiter="\t"),
    "a long delimiter": two_jobs({**JOB, "JobName": "a|b^"}, delimiter="^|^"),
    "other columns": two_jobs({**JOB, "ExitCode": "0:0", "WorkDir": "/a|b"}),
    "the delimiter in a name": two_jobs({**JOB, "JobName": "|a|3600|"}),
    "line breaks in a name": two_jobs({**JOB, "JobName": "a\n\n3|b\n"}),
    "a name that looks like the rest": two_jobs({**JOB, "JobName": "a|b|c|d|e\nf"}),
    "line breaks in the last column": two_jobs({**JOB, "Comment": "a\nb|c\n\n7"}),
    "line breaks in the first column": two_jobs({"Comment": "a\nb", **JOB}),
    "an old ReqMem beside ReqTRES": two_jobs({**JOB, "ReqMem": "7Mc"}),
    **{f"ReqMem as {old}": two_jobs({**JOB, "ReqTRES": None, "ReqCPUS": 1, "ReqMem": old,
                                     "ReqNodes": 1}) for old in ("51200Mc", "50Gn")},
    "dates with a space": two_jobs({"Start": "2026-12-25 15:14:59", **JOB}),
    "separate columns": two_jobs({**JOB, "ReqTRES": None, "ElapsedRaw": None, "ReqCPUS": 1,
                                  "ReqMem": "51200M", "ReqNodes": 1, "Elapsed": "01:00:00"}),
}


@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_file_reads_like_a_clean_one(resplan, text):
    result = answer(resplan, "replay", text)
    assert result["raised"] == {"jobs": 2, "cpu_hours": 2, "cpu_hours_change": 18}
    clean = answer(resplan, "replay", CLEAN)
    # The clean file has no times, so these two may know more.
    assert {key for key in clean if result[key] != clean[key]} <= {"period", "partitions"}


@pytest.mark.parametrize("old", ["25Gc", "50Gn"])
def test_an_old_reqmem_is_for_each_cpu_or_node(resplan, old):
    text = two_jobs({**JOB, "ReqTRES": None, "ReqCPUS": 4, "ReqMem": old, "ReqNodes": 2})
    assert answer(resplan, "replay", text)["worst"][0]["asked_memory_mib"] == 100 * 1024


def test_an_old_reqmem_does_not_stop_a_review(resplan):
    records = [job(2, 8, ReqMem="4Gc"), step(0, MaxRSS="900M", ReqMem="4Gc")]
    assert review(resplan, records)["used"]["peak_node_mib"] == 900


@pytest.mark.parametrize("column, value", [("Start", "12/25/2026 3:14 PM"), ("ReqMem", "lots")])
def test_an_odd_value_that_is_not_needed_costs_no_record(resplan, column, value):
    for columns in ({column: value, **JOB}, {**JOB, column: value}):
        result = answer(resplan, "replay", two_jobs(columns))
        assert result["raised"] == answer(resplan, "replay", CLEAN)["raised"]
        assert f"input:2: '{value}' is no value of {column}" in notes(result)["unreadable_values"]


def run_of(job_id, start="2026-03-01T00:00:00", hours=1):
    return {**JOB, "JobID": job_id, "Start": start, "ElapsedRaw": 3600 * hours}


# The records, then the jobs and the hours that they held their one CPU.
REPEATS = {
    "overlapping dumps": ([run_of(1), run_of(2), run_of(2), run_of(3), run_of(1)], 3, 3),
    "still running in the first": ([run_of(1), run_of(1, hours=5)], 1, 5),
    "still running in the last": ([run_of(1, hours=5), run_of(1)], 1, 5),
    "pending in the first": ([run_of(1, "Unknown", 0), run_of(1)], 1, 1),
    "requeued": ([run_of(1), run_of(1, "2026-03-02T00:00:00")] * 2, 1, 2),
    "ids that are alike": ([run_of(name) for name in (
        1, "1_0", "1_1", "1_65536", "2_0", 65537, "3+0", "3+1")] * 2, 8, 8),
}


@pytest.mark.parametrize("records, count, hours", REPEATS.values(), ids=REPEATS)
def test_replay_counts_each_job_and_each_hour_once(resplan, records, count, hours):
    result = answer(resplan, "replay", sacct(*records))
    assert result["total"] == {"jobs": count, "cpu_hours": hours, "cpu_hours_change": 9 * hours}
    assert len(result["worst"]) == result["requests"]["lacking"] == count
    assert sum(worst["cpu_hours_change"] for worst in result["worst"]) == 9 * hours
    assert "repeated_records" in notes(result)


@pytest.mark.parametrize("text, cause", [
    ("", "it is empty"),
    (CLEAN.split("\n", 1)[1], "without -n"),
    (CLEAN.split("\n", 1)[1] + CLEAN, ":1: the line of column names is missing"),
    ("JobID    JobName\n-------- -------\n", "with -P"),
    ("       JobID    JobName\n", "with -P"),
    (two_jobs(JOB, delimiter=":"), "without --delimiter"),
    ('{\n  "jobs": [\n', "from sacct --json, and resplan reads only sacct's columns. Run sacct -P "
                         "with --format=JobID,"),
    ('{"jobs": [], "meta": {}}', "this is JSON"),
    ("JobID|Partition|Account|Elapsed\n", "are missing: ReqTRES. Run"),
    ("JobID|Partition|ReqCPUS|NNodes\n",
     ":1: these columns are missing: Account, ReqTRES or ReqMem, ElapsedRaw or Elapsed."),
    (sacct({**JOB, "ElapsedRaw": "soon"}), "standard input:2: 'soon' is no value of ElapsedRaw"),
    (sacct({**JOB, "ReqTRES": "cpu=" + "9" * 30}), "no value of ReqTRES"),
    (CLEAN.replace("", "\0"), "UTF-16"),
    (sacct({"Cluster": "lion", **JOB}), "the cluster 'lion', which is not in"),
])
def test_a_file_that_cannot_be_used_gets_its_cause(resplan, text, cause):
    [message] = notes(answer(resplan, "replay", text, 3)).values()
    assert cause in message


@pytest.mark.parametrize("line, cause", [
    ("7|cut short", "it has 2 of the 6 columns"),
    ("7|a|1|standard|art|lots", "'lots' is no value of ReqTRES"),
    ("7|a" + "|" * 5000, "where it ends is unclear"),
])
def test_one_bad_record_is_counted_and_costs_no_other(resplan, line, cause):
    result = answer(resplan, "replay", CLEAN.replace("\n2|", f"\n{line}\n2|"))
    warning = notes(result)["unreadable_records"]
    assert result["total"]["jobs"] == 2
    assert "1 record" in warning and "input:3: " in warning and cause in warning


def test_a_record_with_two_readings_is_not_guessed(resplan):
    first = {"JobID": 1, "JobName": "a", "Account": "art", "SubmitLine": "sbatch", **JOB}
    result = answer(resplan, "replay", sacct(first, {**first, "JobName": "a|physics"}))
    assert result["total"]["jobs"] == 1 and "unclear" in notes(result)["unreadable_records"]


def test_records_of_other_clusters_are_left_out(resplan):
    text = sacct({"Cluster": "ocelote", **JOB}, {"Cluster": "elgato", **JOB})
    for args, cluster, change in (("", "ocelote", 8), ("-M elgato", "elgato", 12)):
        result = answer(resplan, f"replay {args}", text)
        assert (result["cluster"], result["total"]["cpu_hours_change"]) == (cluster, change)
        assert "other_clusters" in notes(result)


@pytest.mark.parametrize("command", ["replay", "review"])
def test_damaged_files_get_an_answer_and_no_raw_control_character(resplan, command):
    draw = random.Random(1)
    for _ in range(25):
        text = list(saved(command, "24.11"))
        for _ in range(40):
            text[draw.randrange(len(text))] = draw.choice(
                ["", "|", "\n", "9" * 9, "9" * 20, "\x1b", "_", ".", ",", " -"])
        result = resplan(f"{command} {SMALL} --from -", input="".join(text))
        assert result.returncode in (0, 3) and "\x1b" not in result.stdout + result.stderr
