"""A team at work in one Git repository, over one database with rows.

Each step is drawn at random. After a refusal it does what the hint says. Whenever `migrate --rewind`
succeeds, the database must have the schema of the checkout, and its first row.
"""

import json
import random
import re
import subprocess
from collections import Counter

from harness import Outcome, Project
from harness.project import require
from system.faults.trial import Failure

TABLES = ("kilns", "sheds")
COLUMNS = ("fuel", "glaze", "cone", "door", "flue")
TYPES = ("'integer'", "'text'", "'integer', default: 1", "'integer', required: true")

Models = dict[str, dict[str, str]]  # By table and column, the attribute's source.


class Team:
    def __init__(self, project: Project, seed: int) -> None:
        self.project, self.dice = project, random.Random(seed)
        self.log: list[str] = []
        self.counts: Counter[str] = Counter()
        self.branches = ["main"]
        self.git("init", "-b", "main")
        project.write(".gitignore", "storage\n")
        self.declare({table: {} for table in TABLES})
        self.generate()
        self.commit()
        self.migrate()
        project.db.sql("INSERT INTO kilns (name) VALUES ('first')")

    def git(self, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        self.log.append(" ".join(["git", *arguments]))
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "core.editor=true"]
        return subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.project.root,
            env=self.project.env,
            capture_output=True,
            text=True,
            check=check,
        )

    def varve(self, *arguments: str) -> Outcome:
        outcome = self.project.run(*arguments)
        self.log.append(" ".join(["varve", *arguments, "\n" + str(outcome)]))
        self.counts.update(f"refused as {code}" for code in outcome.errors)
        return outcome

    def models(self, revision: str = "") -> Models:
        """The models are written from this file, which is simpler to merge than they are."""
        text = (
            self.git("show", f"{revision}:models.json").stdout
            if revision
            else self.project.tree("models.json")["models.json"]
        )
        models: Models = json.loads(text)
        return models

    def declare(self, models: Models) -> None:
        self.project.write("models.json", json.dumps(models))
        for table, columns in models.items():
            attributes = "".join(f"{name}: {{ type: {text} }}, " for name, text in columns.items())
            self.project.write(
                f"app/Models/{table}.ts",
                f"export default defineModel({{ name: '{table}', table: '{table}',"
                f" attributes: {{ name: {{ type: 'string' }}, {attributes} }} }})\n",
            )

    def generate(self, *flags: str) -> None:
        outcome = self.varve("generate", *flags)
        if outcome.errors == {"cannot-amend"}:
            self.generate(*(flag for flag in flags if flag != "--amend"))
        elif outcome.errors and outcome.errors <= {"data-loss", "needs-backfill"}:
            self.generate(*flags, "--force")
        else:
            require(outcome.code == 0, "generate is stuck")

    def migrate(self) -> None:
        flags = ["--rewind"]
        for _ in range(20):
            outcome = self.varve("migrate", *flags)
            if outcome.code == 0:
                break
            fills = re.findall(r"`--fill (\S+)=SQL`", outcome.stderr)
            finds = re.findall(r"(\w+)\.(\w+): \d+ rows? .*\n.*This finds them", outcome.stderr)
            flags += [word for column in fills for word in ("--fill", f"{column}=1")]
            for table, column in finds:
                self.project.db.sql(f"UPDATE {table} SET {column} = '1'")
            if outcome.errors == {"rollback-loses-data"}:
                flags.append("--force")
            else:
                require(fills or finds, "migrate is stuck")
        require(outcome.code == 0, "migrate goes round in circles")
        # The snapshot is in no commit, so it may be another branch's until `generate` has run.
        history = self.project.tree("*.sql") | self.project.tree("varve.*")
        self.generate()
        require(
            history == self.project.tree("*.sql") | self.project.tree("varve.*"),
            "generate changed the history",
        )
        self.project.converges()
        self.counts["migrated"] += 1

    def commit(self) -> None:
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "work")

    def edit(self, *flags: str) -> None:
        models = self.models()
        table = self.dice.choice(TABLES)
        columns, name = models[table], self.dice.choice(COLUMNS)
        free = [each for each in COLUMNS if each not in columns]
        action = self.dice.choice(["change", "drop", "rename"]) if name in columns else "change"
        if action == "change":
            columns[name] = self.dice.choice(TYPES)
        elif action == "rename" and free and not flags:
            columns[free[0]] = columns.pop(name)
            flags = ("--rename", f"{table}.{name}={free[0]}")
        else:
            del columns[name]
        self.declare(models)
        self.generate(*flags)

    def amend(self) -> None:
        self.edit("--amend")

    def branch(self) -> None:
        self.commit()
        self.branches.append(f"branch{len(self.branches)}")
        self.git("checkout", "-b", self.branches[-1])

    def switch(self) -> None:
        self.commit()
        self.git("checkout", self.dice.choice(self.branches))

    def merge(self) -> None:
        self.commit()
        theirs = self.dice.choice(self.branches)
        if self.git("merge", theirs, check=False).returncode != 0:
            self.settle("HEAD", theirs)
        self.commit()

    def rebase(self) -> None:
        self.commit()
        stopped = self.git("rebase", self.dice.choice(self.branches), check=False).returncode != 0
        while stopped:
            self.settle("HEAD", "REBASE_HEAD")
            self.git("add", "-A")
            stopped = self.git("rebase", "--continue", check=False).returncode != 0

    def settle(self, shared: str, incoming: str) -> None:
        """Of two files that cannot both run, the one that `shared` has stays."""
        ours, theirs = self.models(shared), self.models(incoming)
        self.declare({table: ours[table] | theirs[table] for table in TABLES})
        folder = self.project.history_folder()
        kept = self.git("ls-tree", "--name-only", shared, "database/migrations/").stdout.split()
        outcome = self.varve("resolve")
        if "branches-collide" in outcome.errors:
            for file in folder.glob("*.sql"):
                file.unlink()
            self.git("checkout", shared, "--", *(path for path in kept if path.endswith(".sql")))
            outcome = self.varve("resolve")
        require(outcome.code == 0, "resolve is stuck")
        self.generate()

    def work(self, steps: int) -> None:
        actions = [self.edit] * 4 + [
            self.amend,
            self.branch,
            self.switch,
            self.switch,
            self.merge,
            self.rebase,
        ]
        for _ in range(steps):
            action = self.dice.choice(actions)
            action()
            self.counts[action.__name__] += 1
            if self.dice.random() < 0.4:
                self.migrate()
        self.migrate()
        require(self.varve("verify").code == 0, "the history does not verify")
        require(self.project.db.sql("SELECT name FROM kilns") == ["first"], "the first row is gone")


def try_teamwork(project: Project, seed: int, steps: int = 25) -> Counter[str]:
    team = Team(project, seed)
    try:
        team.work(steps)
    except (AssertionError, subprocess.CalledProcessError) as error:
        raise Failure("\n".join([f"{project.engine}, seed {seed}: {error}", *team.log])) from None
    return team.counts
