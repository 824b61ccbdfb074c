"""A copy of this project, for a test to change as a developer would."""

import shutil

from .project import REPOSITORY


def copy_checkout(folder):
    for name in ("dbt_project", "loaders", "macros", "profiles", "scripts", "seeds", "tests/dbt"):
        shutil.copytree(REPOSITORY / name, folder / name)
    shutil.copy(REPOSITORY / "dbt_project.yml", folder)
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))
