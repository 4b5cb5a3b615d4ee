"""A lever and an agent that slimtui has never heard of, seen through its commands."""

import json
from contextlib import closing

import pytest

from slimtui import levers
from slimtui.agents import register_agent, unregister_agent
from slimtui.agents.facts import CompactionFacts, Facts
from slimtui.agents.installing import Configuration, Control
from slimtui.agents.installing.json_file import JsonFile
from slimtui.commands.main import main
from slimtui.engines.options import Option
from slimtui.stores.model import Usage
from tests.agents.toy_database import Toy, ToyReader, add_step, connect


class ShortPrefix(levers.Lever):
    name, title = "shortPrefix", "Shorten the system prompt"
    options = (Option("prefixCut", 0, "Tokens to take out.", trials=(1000, 8000)),)

    def predict(self, replay, inputs):
        return replay.without([inputs.choice.values["prefixCut"]] * len(replay.sent))


class GrowingReader(ToyReader):
    def read(self, row):
        self.model = "claude-opus-4-6"
        self.add_request(Usage(15_000 + 5000 * row["id"], 5000, 100))
        return True


class ToyConfiguration(Configuration):
    agent_name = "toy"

    def user_files(self):
        return [JsonFile(self.home / "toy.json")]

    @property
    def controls(self):
        return {"prefixCut": self._control("cut"), "compactAt": self._control("limit")}

    def _control(self, key):
        (file,) = self.user_files()
        return Control(
            lambda: file.get(self.seen, key), lambda draft, value: draft.put(file, (key,), value)
        )


class TunableToy(Toy):
    def reader(self):
        return GrowingReader

    def facts(self):
        return Facts(CompactionFacts(default_threshold=lambda window: None))

    def configuration(self, home, profile=None):
        return ToyConfiguration(home, profile)


@pytest.fixture(autouse=True)
def settings_file(user_home):
    register_agent(TunableToy())
    levers.register(ShortPrefix())
    with closing(connect(user_home / ".toy")) as connection:
        for _request in range(100):
            add_step(connection, "a", "")
    yield user_home / ".toy/toy.json"
    levers.unregister(ShortPrefix.name)
    unregister_agent("toy")


@pytest.fixture
def run(capsys):
    def output(*arguments):
        assert main(list(arguments)) == 0
        text = capsys.readouterr().out
        return json.loads(text) if "--json" in arguments else text

    return output


def test_the_ledger_advises_and_predicts_them(run):
    advised = {each["name"]: each for each in run("ledger", "--json")["levers"]}
    assert list(advised) == ["compactAt", "shortPrefix"]
    assert advised["shortPrefix"]["settings"] == {"prefixCut": 8000}
    assert "Shorten the system prompt: prefixCut=8000" in run("ledger")
    money = run("ledger", "--json", "--set", "prefixCut=8000")["money"]
    assert money["netSavedPercentOfBill"] == advised["shortPrefix"]["netSavedPercentOfBill"] > 1


def test_tune_has_their_curves(run):
    shown = run("tune", "--full")
    assert "Shorten the system prompt" in shown and "Compact earlier" in shown


def test_on_writes_the_advice_and_off_takes_it_back(run, settings_file):
    settings_file.write_text('{"mine": 1}')
    assert "Shorten the system prompt" in run("on", "--advised", "--yes")
    written = json.loads(settings_file.read_text())
    assert (written["mine"], written["cut"]) == (1, 8000) and written["limit"] >= 100_000
    assert run("ledger", "--json")["levers"] == []
    run("off", "--yes")
    assert settings_file.read_text() == '{"mine": 1}'
