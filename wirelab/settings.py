"""Every setting comes from the environment; docs/reference.md lists them."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from django.utils.functional import lazy

from sandbox.addresses import in_url
from wirelab import datadir, extras

env = environ.Env()

_PACKAGE = Path(__file__).resolve().parent
# The wheel carries `templates` and `static` inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def _path(name: str) -> Path | None:
    value = env.str(name, "")
    return Path(value).expanduser().resolve() if value else None


DATA_DIR = _path("WIRELAB_DATA_DIR") or platformdirs.user_data_path("wirelab", appauthor=False)
COURSE_DIR = _path("WIRELAB_COURSE")
EXTRA_COURSE_DIR = _path("WIRELAB_EXTRA_COURSE")
SERVERS_FILE = _path("WIRELAB_SERVERS")
SHARED_SERVERS_FILE = _path("WIRELAB_SHARED_SERVERS")
PUBLIC_URL = env.str("WIRELAB_PUBLIC_URL", "").rstrip("/")
DATABASE_URL = env.str("DATABASE_URL", "")
REDIS_URL = env.str("REDIS_URL", "")
REFERENCE_URL = env.str("WIRELAB_REFERENCE_URL", "").rstrip("/")
PEER_HOST = env.str("WIRELAB_PEER_HOST", "") or "127.0.0.1"
TRACES_GB = env.str("WIRELAB_TRACES_GB", "") or "20"

DEBUG = env.bool("WIRELAB_DEBUG", False)
# Lazy, so that commands which sign nothing (lint, diagram) leave no folder behind.
SECRET_KEY = env.str("WIRELAB_SECRET_KEY", "") or lazy(datadir.prepare, str)(DATA_DIR)

_public = urlsplit(PUBLIC_URL)
# `serve` adds the addresses that it listens on.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(in_url(_public.hostname))
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _public.scheme == "https"
if SECURE_SSL_REDIRECT:
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Browsers' preload lists ask for a year, so nobody can commit the host to one for good.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CSRF_COOKIE_NAME = "wirelab_csrf"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "wirelab.views.csrf_failure"
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024 * 1024

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "connect-src": ["'self'"],
        # A tool's image or sound is shown from the bytes that it sent, never fetched.
        "img-src": ["'self'", "data:"],
        "media-src": ["'self'", "data:"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-src": ["'self'"],  # A mission, in its lesson.
        "frame-ancestors": ["'none'"],
    }
}

INSTALLED_APPS = [
    "wirelab",  # First, so that its `runserver` replaces the one in staticfiles.
    "classroom",
    "lessons",
    "lessons.missions",
    "lessons.review",
    "lessons.exam",
    "sandbox",
    "learners",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.staticfiles",
    "django_htmx",
    "template_partials",
]

MIDDLEWARE = [
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "learners.middleware.learner_middleware",
]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

ROOT_URLCONF = "wirelab.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {"context_processors": ["django.template.context_processors.request"]},
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static", _PACKAGE.parent / "sandbox/wire/diagram/static"]

#: How long a write waits for a lock before its visitor is told to try again.
LOCK_SECONDS = 10

DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "wirelab.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # In WAL mode, NORMAL loses nothing when the process is killed.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
            "transaction_mode": "IMMEDIATE",
            "timeout": LOCK_SECONDS,
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "wirelab.layer.Layer", "CONFIG": {"capacity": 10_000}}
}
CACHES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}

if DATABASE_URL:
    DATABASES["default"] = extras.postgresql(DATABASE_URL, LOCK_SECONDS)
if REDIS_URL:
    CHANNEL_LAYERS["default"], CACHES["default"] = extras.redis(REDIS_URL)

USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"outages": {"()": "wirelab.outages.OneLine"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "filters": ["outages"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # A 404, or a message broken on purpose, is the visitor's news and not the operator's.
    "loggers": {name: {"handlers": [], "level": "ERROR"} for name in ("django", "mcp")},
}
