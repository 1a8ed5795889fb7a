"""The ASGI entry point."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wirelab.settings")
django.setup(set_prefix=False)

from wirelab.routing import application  # noqa: E402

__all__ = ["application"]
