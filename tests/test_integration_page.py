import os
import re
import subprocess
import sysconfig

from conftest import ROOT
from hosts import call, fill, host_client, name_of


def test_the_examples_run_and_print_results(new_url, cluster, tmp_path, capsys):
    prefix = name_of(new_url())
    page = (ROOT / "docs" / "integration.md").read_text()
    page = re.sub(r"\b(tweets|tweets_ranked|live)\b", rf"{prefix}-\1", page)
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert {language for language, _ in blocks} == {"sh", "python"}

    fill(f"{cluster}/{prefix}-tweets", 60)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"ES": cluster, "PATH": path}
    dialect = call("GET", cluster)["version"].get("distribution", "elasticsearch")
    variables = {"es": host_client(cluster), "dialect": dialect}
    installed = set()
    try:
        for language, code in blocks:
            if language == "python":
                exec(code, variables)
                printed = capsys.readouterr().out
            else:
                command = ["bash", "-eo", "pipefail", "-c", code]
                done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
                installed.update(re.findall(rf"^(_\w+) +(\S*{prefix}\S*)$", done.stdout, re.MULTILINE))
                assert done.returncode == 0, code + done.stderr
                printed = re.sub(r"^_\w+ .*", "", done.stdout, flags=re.MULTILINE)
            assert printed.strip() not in ("", "[]") and not re.search(
                r'No post|null[]\n]|"errors":true', printed
            ), code
    finally:
        for kind, id in installed:
            call("DELETE", f"{cluster}/{kind}/{id}")
    assert "enriched 0 + already done 60" in printed
