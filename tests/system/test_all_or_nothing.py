"""However `generate` ends, the project is as it was, or as it should be, or one more run from that."""

import random
import shutil
import time
import unittest

from harness import Project, on_engines, settings

MODELS = 30


def declare(project: Project) -> None:
    for number in range(MODELS):
        project.write(f"app/Models/M{number}.ts", f"export default defineModel({{ name: 'M{number}' }})\n")


def reset(project: Project) -> None:
    for folder in ("database", "storage"):
        shutil.rmtree(project.root / folder, ignore_errors=True)


class AllOrNothing(unittest.TestCase):
    @on_engines("sqlite")
    def test_killed_while_writing(self, project: Project) -> None:
        declare(project)
        project.varve("generate")
        finished = project.tree()
        chance = random.Random(1)
        interrupted = 0
        for attempt in range(12):
            reset(project)
            # Alternately before and after the point of no return.
            sign = project.root / "database/migrations/.varve-drafts" / ("moves.json" if attempt % 2 else "")
            process = project.start("generate")
            while process.poll() is None and not sign.exists():
                pass
            time.sleep(chance.random() / 5000)
            process.kill()
            project.finish(process)
            interrupted += project.tree() != finished
            project.finish(project.start("generate"))
            self.assertEqual(project.tree(), finished)
        self.assertGreater(interrupted, 0)

    @on_engines("sqlite")
    def test_a_write_that_fails_leaves_nothing(self, project: Project) -> None:
        declare(project)
        before = project.tree()
        # The limit on a file's size lets the migrations through, and stops the snapshot as a full disk would.
        limited = project.spawn(
            ["bash", "-c", 'trap "" XFSZ; ulimit -f 4; exec "$0" generate', str(settings.binary())]
        )
        outcome = project.finish(limited).require_refusal("io")
        self.assertIn("cannot write", outcome.stderr)
        self.assertEqual(project.tree(), before)

    @on_engines("sqlite")
    def test_runs_at_once_do_not_interleave(self, project: Project) -> None:
        declare(project)
        outcomes = [project.finish(run) for run in [project.start("generate") for _ in range(4)]]
        self.assertEqual(
            sorted("no changes" in outcome.stdout for outcome in outcomes), [False, True, True, True]
        )
        self.assertEqual(len(project.migrations()), MODELS)
        project.varve("verify")
