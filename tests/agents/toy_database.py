"""An agent from outside that keeps its sessions in SQLite."""

import json
import sqlite3

from slimtui.agents.base import Agent
from slimtui.stores.databases import SessionDatabase, Version
from slimtui.stores.logs.builder import SessionBuilder
from slimtui.stores.logs.calls import Meaning
from slimtui.stores.model import Usage


def interpret(tool, arguments, folder, blocks, failed):
    return Meaning("bash", arguments.get("command", ""))


class ToyDatabase(SessionDatabase):
    file_pattern = "toy*.db"
    tables = ("step",)

    def versions(self, connection):
        query = "SELECT session, sum(length(data)), count(*), max(updated) FROM step GROUP BY 1"
        return {name: Version(size, rest) for name, size, *rest in connection.execute(query)}

    def rows(self, connection, session_id):
        query = "SELECT id, data FROM step WHERE session = ? ORDER BY id"
        return (
            {"id": n, **json.loads(data)} for n, data in connection.execute(query, [session_id])
        )


class ToyReader(SessionBuilder):
    agent = "toy"
    interpret = staticmethod(interpret)

    def read(self, row):
        self.add_request(Usage(0, 100, 10))
        self.context.append(
            self.entries("reply", self.add_call(str(row["id"]), "sh", row["input"]))
        )
        self.add_result(str(row["id"]), [row["output"]], False, [], row["id"])
        return True


class Toy(Agent):
    name = "toy"
    title = "Toy"
    home_variable = "TOY_HOME"
    home_name = ".toy"
    own_logs = "toy*.db"
    database = ToyDatabase()

    def reader(self):
        return ToyReader

    def interpreter(self):
        return interpret


def connect(home, journal="WAL"):
    home.mkdir(exist_ok=True)
    connection = sqlite3.connect(home / "toy.db", autocommit=True)
    connection.executescript(f"""
        PRAGMA journal_mode = {journal};
        CREATE TABLE step (id INTEGER PRIMARY KEY, session, updated DEFAULT 0, data);
        CREATE TABLE account (token);
        INSERT INTO account VALUES ('credential');
    """)
    return connection


def add_step(connection, session, output):
    data = json.dumps({"input": {"command": "make"}, "output": output})
    connection.execute("INSERT INTO step (session, data) VALUES (?, ?)", [session, data])
