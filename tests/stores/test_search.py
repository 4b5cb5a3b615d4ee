from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store
from slimtui.stores.search import results_containing
from tests.stores.dsh_log import DshLog
from tests.stores.views import DATA


def test_only_a_results_own_text_is_searched(tmp_path):
    log = DshLog()
    log.prompt("GRÖSSE 错误")
    for text in ("Größe", "no match", "GRÖSSE 错误"):
        log.step(text, command="grep größe")
    log.save(tmp_path)
    sessions = open_store(tmp_path).sessions

    def found(*arguments):
        return [result.text.load()[0] for result in results_containing(sessions, *arguments)]

    assert found("grö") == ["Größe", "GRÖSSE 错误"]
    assert (found("GRÖ", False), found("错误"), found("grep")) == (["GRÖSSE 错误"],) * 2 + ([],)


def test_originals_are_searched_and_copies_are_not():
    demo = open_store(DEMO)
    slimmed = next(result for result in demo.results if result.text is not result.logged)
    hidden = next(
        x for x in slimmed.text.load()[0].split("\n") if x not in slimmed.logged.load()[0]
    )
    assert slimmed in results_containing(demo.sessions, hidden)
    forks = open_store(DATA / "dsh/v4-forks")
    assert results_containing(forks.sessions, "") == forks.results
