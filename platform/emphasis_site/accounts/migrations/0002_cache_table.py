"""The table of the shared cache, so that `migrate` alone is enough to run the site."""

from typing import Any

from django.core.management import call_command
from django.db import migrations


def create_table(apps: Any, editor: Any) -> None:
    call_command("createcachetable", database=editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunPython(create_table, migrations.RunPython.noop)]
