import re
import secrets

import httpx

from crowd import FilesBackend

USER = "ana@example.org"
NO_ANALYTICS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


def label_the_queue(tab, address, task, choices):
    """Work through the queue of "Label All Tasks", which must offer each of these texts once.

    Label Studio offers the tasks that someone else has begun in a random order.
    """
    tab.goto(address)
    tab.get_by_role("button", name="Label All Tasks").click()
    waiting = {item.text.splitlines()[0]: choice for item, choice in choices}
    while waiting:
        any_waiting = re.compile("|".join(map(re.escape, waiting)))
        shown = tab.locator(".lsf-htx-richtext", has_text=any_waiting).inner_text()
        choice = waiting.pop(shown.splitlines()[0])
        heading = tab.get_by_role("heading", name="Is it worth").inner_text()
        assert heading.replace("\u2060", "") == task.question
        assert tab.locator(".lsf-choices input:checked").count() == 0  # nobody else's answer shows
        tab.locator(".lsf-choices input").nth(choice).click()
        with tab.expect_response(
            lambda reply: reply.request.method == "POST" and "/annotations" in reply.url
        ):
            tab.get_by_test_id("bottombar-submit-button").click()


def test_two_accounts_label_the_same_tasks(install, serve, tab, task, batch, tmp_path):
    program, secret = install("label-studio", "1.23.2") / "label-studio", secrets.token_hex(16)
    places = {name: str(tmp_path / "home") for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME")}
    options = (
        "start --no-browser --internal-host 127.0.0.1 --port {port} --enable-legacy-api-token "
        f"--username {USER} --password {secret} --user-token {secret}"
    )
    url = serve(program, *options.split(), env=NO_ANALYTICS | places)

    backend = FilesBackend(task, tmp_path, format="label-studio")
    backend.publish(batch)
    headers = {"Authorization": f"Token {secret}"}
    with httpx.Client(base_url=f"{url}/api", headers=headers, trust_env=False, timeout=90) as api:

        def call(method, path, **request):
            reply = api.request(method, path, **request)
            assert reply.is_success, reply.text
            return reply.json()

        config = (tmp_path / "outbox/config.xml").read_text(encoding="utf-8")
        project = call("POST", "/projects/", json={"title": "Trip", "label_config": config})["id"]
        tasks = ("round-1.json", (tmp_path / "outbox/round-1.json").read_bytes())
        call("POST", f"/projects/{project}/import", files={"file": tasks})
        call("PATCH", f"/projects/{project}/", json={"maximum_annotations": 2})
        call("POST", "/tasks/4/annotations/", json={"result": [], "was_cancelled": True})
        call("POST", "/tasks/4/annotations/", json={"result": []})

        # The first account has answered the last task, so only the second is offered it.
        people = {"login": (USER, [0, 1, 2]), "signup": ("bo@example.org", [1, 1, 0, 0])}
        for door, (email, choices) in people.items():
            tab.goto("about:blank")
            tab.context.clear_cookies()
            tab.goto(f"{url}/user/{door}/")
            tab.fill("[name=email]", email)
            tab.fill("[name=password]", secret)
            with tab.expect_navigation():
                tab.locator("form").first.evaluate("form => form.submit()")
            answers = zip(batch.items, choices, strict=False)
            label_the_queue(tab, f"{url}/projects/{project}/data", task, answers)
        export = api.get(f"/projects/{project}/export", params={"exportType": "JSON"})

    assert [len(entry["annotations"]) for entry in export.json()] == [2, 2, 2, 3]
    (tmp_path / "inbox/export.json").write_bytes(export.content)
    first, second = task.labels
    assert {(vote.item, vote.worker): vote.label for vote in backend.collect()} == {
        ("i0", "user-1"): first,
        ("i1", "user-1"): second,
        ("i2", "user-1"): None,
        ("i0", "user-2"): second,
        ("i1", "user-2"): second,
        ("i2", "user-2"): first,
        ("i3", "user-2"): first,
    }
