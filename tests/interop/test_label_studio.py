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


def test_round_trip(install, serve, tab, task, batch, tmp_path):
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

        def post(path, **request):
            reply = api.post(path, **request)
            assert reply.is_success, reply.text
            return reply.json()

        config = (tmp_path / "outbox/config.xml").read_text(encoding="utf-8")
        project = post("/projects/", json={"title": "Round trip", "label_config": config})["id"]
        tasks = ("round-1.json", (tmp_path / "outbox/round-1.json").read_bytes())
        post(f"/projects/{project}/import", files={"file": tasks})

        tab.goto(f"{url}/user/login/")
        tab.fill("[name=email]", USER)
        tab.fill("[name=password]", secret)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        for number, item in enumerate(batch.items[:3], start=1):
            tab.goto(f"{url}/projects/{project}/data?task={number}")
            tab.locator(".lsf-htx-richtext", has_text=item.text).wait_for()
            heading = tab.get_by_role("heading", name="Is it worth").inner_text()
            assert heading.replace("\u2060", "") == task.question
            tab.locator(".lsf-choices input").nth(number - 1).click()
            with tab.expect_response(
                lambda reply: reply.request.method == "POST" and "/annotations" in reply.url
            ):
                tab.get_by_role("button", name="Submit").click()
        post("/tasks/4/annotations/", json={"result": [], "was_cancelled": True})
        post("/tasks/4/annotations/", json={"result": []})
        export = api.get(f"/projects/{project}/export", params={"exportType": "JSON"})

    assert [len(entry["annotations"]) for entry in export.json()] == [1, 1, 1, 2]
    (tmp_path / "inbox/export.json").write_bytes(export.content)
    votes = {vote.item: vote.label for vote in backend.collect()}
    assert votes == {"i0": task.labels[0], "i1": task.labels[1], "i2": None}
