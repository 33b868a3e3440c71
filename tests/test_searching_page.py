import re
import shlex

from conftest import ROOT

from crisisrank.search import load_topics

PAGE = (ROOT / "docs" / "searching.md").read_text()


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


def test_the_commands_run_and_print_results(cli, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for line in blocks("sh").splitlines():
        command, _, file = line.partition("  #")[0].partition(" > ")
        program, *arguments = shlex.split(command)
        done = cli(*arguments)
        assert (program, done.returncode) == ("crisisrank", 0), line + done.stderr
        assert done.stdout or arguments[0] in ("index", "label", "delete"), line
        assert "No post" not in done.stdout, line
        if file:
            (tmp_path / file.strip()).write_text(done.stdout)


def test_the_python_example_runs(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    made = {}
    exec(blocks("python"), made)
    assert made["needed"][0].id == "s084" and made["similar"] and made["facts"] and made["body"]["size"] == 20


def test_every_bundled_topic_is_listed():
    assert [topic.id for topic in load_topics() if f"`{topic.id}`" not in PAGE] == []
