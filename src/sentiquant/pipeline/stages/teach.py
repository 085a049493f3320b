"""Have a task's teacher label its sample. No other stage asks the teacher."""

from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.storage import write_json


def run(workspace: Workspace, name: str) -> None:
    record = {}
    if workspace.params.tasks[name].teacher:
        from sentiquant.pipeline.teaching.asking import ask_teacher  # scorers are slow to import

        record = ask_teacher(workspace, name)
    write_json(record, workspace.teacher_record(name))
