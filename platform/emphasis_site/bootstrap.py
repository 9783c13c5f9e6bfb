"""Bring a home up to date before a command uses it."""

import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from emphasis_scorer import InputError


def load_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "emphasis_site.settings"
    django.setup()


def open_site() -> None:
    """Load Django, migrate the database if it lags, and give a new site its sample task."""
    load_django()
    from emphasis_site.sample import install_sample_once

    with FileLock(settings.HOME / "setup.lock"):
        migrate()
        install_sample_once()


def migrate() -> None:
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise InputError(f"The database cannot be opened: {error}") from error
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
