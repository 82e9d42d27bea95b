"""django-helpdesk with six tickets, which a plain link reassigns."""

import sqlite3
import sys
from contextlib import closing

from tests.support.applications.application import Application

_SETTINGS = """
SECRET_KEY, DEBUG, SITE_ID, ROOT_URLCONF, STATIC_URL = "test", True, 1, "desk_urls", "/static/"
DATABASES = {{"default": {{"ENGINE": "django.db.backends.sqlite3", "NAME": "{folder}/desk.db"}}}}
CONTRIB = "admin auth contenttypes sessions sites messages staticfiles humanize".split()
INSTALLED_APPS = [*(f"django.contrib.{{name}}" for name in CONTRIB), "rest_framework", "helpdesk"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
BACKEND = "django.template.backends.django.DjangoTemplates"
TEMPLATES = [{{"BACKEND": BACKEND, "APP_DIRS": True, "OPTIONS": {{"context_processors": PROCESSORS}}}}]
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
LOGIN_URL, LOGIN_REDIRECT_URL, HELPDESK_TEAMS_MODE_ENABLED = "/login/", "/dashboard/", False
"""
_URLS = """
from django.contrib import admin
from django.urls import include, path
urlpatterns = [path("admin/", admin.site.urls), path("", include("helpdesk.urls"))]
"""
_CONTENT = """
from django.contrib.auth.models import User
from django.core.management import call_command
from helpdesk.models import Queue, Ticket
call_command("migrate", verbosity=0)
User.objects.create_superuser("admin", "admin@site.test", "correct-horse-7")
queue = Queue.objects.create(title="Support", slug="support")
for number in range(6):
    Ticket.objects.create(title=f"Printer {number}", queue=queue, submitter_email="ann@site.test")
"""


class Helpdesk(Application):
    signing_in = {
        "login_url": f"{Application.url}/login/",
        "login": {"username": "admin", "password": "correct-horse-7"},
    }

    def start(self):
        (self.folder / "desk_settings.py").write_text(_SETTINGS.format(folder=self.folder))
        (self.folder / "desk_urls.py").write_text(_URLS)
        env = {"PYTHONPATH": str(self.folder), "DJANGO_SETTINGS_MODULE": "desk_settings"}
        django = [sys.executable, "-u", "-m", "django"]
        self.run(sys.executable, "-c", "import django; django.setup()" + _CONTENT, env=env)
        self.serve(*django, "runserver", "--noreload", self.port, port=self.port, log=self.log, env=env)

    def state(self):
        """Every row of the help desk's tables."""
        with closing(sqlite3.connect(self.folder / "desk.db")) as database:
            tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'helpdesk*'")
            return {name: database.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables.fetchall()}
