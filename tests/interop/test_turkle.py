import os
import secrets
import subprocess

import httpx

from crowd import FilesBackend

# Turkle's package is a Django app, and needs a site around it.
SETTINGS = """
SECRET_KEY = {secret!r}
DEBUG = USE_TZ = TURKLE_AUTO_ACCEPT_DEFAULT = True
ROOT_URLCONF, STATIC_URL, LOGIN_REDIRECT_URL = "site_urls", "/static/", "/"
X_FRAME_OPTIONS = "SAMEORIGIN"
DATABASES = dict(default=dict(ENGINE="django.db.backends.sqlite3", NAME={database!r}))
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
INSTALLED_APPS = ["turkle", "guardian", "rest_framework", "djaa_list_filter2"] + [
    "django.contrib." + name
    for name in "admin auth contenttypes sessions messages staticfiles".split()
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend", "guardian.backends.ObjectPermissionBackend"
]
TEMPLATES = [dict(
    BACKEND="django.template.backends.django.DjangoTemplates",
    APP_DIRS=True,
    OPTIONS=dict(context_processors=[
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]),
)]
"""
URLS = """
from django.contrib import admin
from django.urls import include, path
urlpatterns = [
    path("", include("turkle.urls")),
    path("", include("django.contrib.auth.urls")),
    path("admin/", admin.site.urls),
    path("api/", include("turkle.api.urls")),
]
"""


def test_round_trip(install, serve, tab, task, batch, tmp_path):
    django, password = install("turkle", "3.1.0") / "django-admin", secrets.token_hex()
    settings = SETTINGS.format(secret=secrets.token_hex(), database=str(tmp_path / "turkle.db"))
    (tmp_path / "site_settings.py").write_text(settings)
    (tmp_path / "site_urls.py").write_text(URLS)
    env = {
        "PYTHONPATH": str(tmp_path),
        "DJANGO_SETTINGS_MODULE": "site_settings",
        "DJANGO_SUPERUSER_PASSWORD": password,
    }
    for command in (
        "migrate -v0",
        "createsuperuser --noinput --username ana --email a@example.org",
    ):
        subprocess.run([django, *command.split()], env=os.environ | env, check=True)
    url = serve(django, "runserver", "--noreload", "127.0.0.1:{port}", env=env)

    backend = FilesBackend(task, tmp_path, format="mturk-csv")
    backend.publish(batch)
    with httpx.Client(
        base_url=f"{url}/api", auth=("ana", password), trust_env=False, timeout=90
    ) as api:

        def create(kind, file, field, **fields):
            content = {field: (tmp_path / "outbox" / file).read_text(encoding="utf-8")}
            reply = api.post(f"/{kind}/", json={"name": file, "filename": file} | content | fields)
            assert reply.status_code == 201, reply.text
            return reply.json()["id"]

        project = create("projects", "template.html", "html_template")
        number = create("batches", "round-1.csv", "csv_text", project=project)

        tab.goto(f"{url}/login/")
        tab.fill("[name=username]", "ana")
        tab.fill("[name=password]", password)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        tab.goto(f"{url}/batch/{number}/accept_next_task/")
        given = [*task.labels, None, task.labels[0]]
        for item, label in zip(batch.items, given, strict=True):
            frame = tab.frame_locator("iframe")
            assert frame.locator("h1").inner_text() == task.question
            assert frame.locator("fieldset .text").inner_text() == item.text
            frame.get_by_label(label or "Can't tell").check()
            with tab.expect_navigation():
                frame.get_by_role("button", name="Submit").click()

        # The API counts its Content-Length in characters, which cuts off a file that holds emoji.
        tab.goto(f"{url}/admin/turkle/batch/")
        with tab.expect_download() as download:
            tab.get_by_role("link", name="CSV results").click()
        download.value.save_as(tmp_path / "inbox/results.csv")

    votes = {vote.item: vote.label for vote in backend.collect()}
    assert votes == {item.id: label for item, label in zip(batch.items, given, strict=True)}
