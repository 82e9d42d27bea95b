"""Django's admin with a few users and groups, whose lists can be sorted and filtered in thousands of ways."""

import sys

from tests.support.applications.application import Application

USERS, GROUPS = ("admin", "ada", "brian", "carol", "dennis"), ("editors", "reviewers", "guests")
_CONTENT = f"""
from django.contrib.auth.models import Group, User
groups = [Group.objects.create(name=name) for name in {GROUPS}]
User.objects.create_superuser("admin", "admin@site.test", "secret")
for number, name in enumerate({USERS[1:]}):
    user = User.objects.create_user(name, f"{{name}}@site.test", first_name=name.title(), is_staff=number % 2)
    user.groups.add(groups[number % 3])
"""
_SESSION = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.get(username="admin"))
print(client.cookies["sessionid"].value)
"""


class DjangoAdmin(Application):
    """`cookie` signs its administrator in."""

    records = [
        f"{Application.url}/admin/auth/{model}/{number}/change/"
        for model, names in (("user", USERS), ("group", GROUPS))
        for number in range(1, len(names) + 1)
    ]

    def start(self):
        self.run(sys.executable, "-m", "django", "startproject", "office", self.folder)
        manage = [sys.executable, "-u", self.folder / "manage.py"]
        self.run(*manage, "migrate")
        session = self.run(*manage, "shell", "--command", _CONTENT + _SESSION).split()[-1]
        self.cookie = f"sessionid={session}"
        self.serve(*manage, "runserver", "--noreload", self.port, port=self.port, log=self.log)
