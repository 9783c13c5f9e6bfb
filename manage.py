#!/usr/bin/env python
"""Django's command-line utility. Run it with the Python of `.venv`, which `make run` creates."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "emphasis_site.settings")
    execute_from_command_line(sys.argv)
