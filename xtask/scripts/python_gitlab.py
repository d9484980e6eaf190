"""Drives each family of the GitLab simulator's endpoints with python-gitlab.

    python_gitlab.py URL totals|no-totals

The checks run in order, on the world that xtask/src/python_gitlab.rs builds.
"""

import sys
import warnings

import gitlab

URL, TOTALS = sys.argv[1], sys.argv[2] == "totals"
warnings.simplefilter("error", UserWarning)  # The client warns of a bad Link or an unread page.


def client(name):
    return gitlab.Gitlab(URL, private_token=f"token-{name}")


def project(name, key="acme/app"):
    return client(name).projects.get(key, lazy=True)


def same(found, expected):
    assert found == expected, f"found {found!r}, expected {expected!r}"


def refused(status, call, *args, **options):
    try:
        call(*args, **options)
    except gitlab.GitlabError as error:
        return same(error.response_code, status)
    raise AssertionError(f"accepted, expected {status}")


def each(manager, field, **filters):
    return [getattr(row, field) for row in manager.list(get_all=True, **filters)]


def check(function):
    function()
    print(f"  ok  {function.__name__.replace('_', ' ')}", flush=True)


app = project("bob")


@check
def users_and_tokens():
    bearer = gitlab.Gitlab(URL, oauth_token="token-bob")
    bearer.auth()
    same((bearer.user.id, bearer.user.username), (2, "bob"))
    same(each(bearer.users, "id", username="CAROL"), [3])
    same(each(bearer.users, "id", username="nobody"), [])
    same(client("reader").personal_access_tokens.get("self").scopes, ["read_api"])
    refused(401, client("nobody").auth)
    refused(403, project("reader").issues.create, {"title": "No"})


@check
def project_and_members():
    found = client("bob").projects.get("acme/app")
    same((found.id, found.default_branch, found.http_url_to_repo), (42, "main", f"{URL}/acme/app.git"))
    refused(404, client("stranger").projects.get, 42)
    same(project("bob", "acme/old").issues.get(1).title, "Task 1")
    refused(405, project("bob", "acme/old").issues.create, {"title": "No"})
    same(each(app.members_all, "access_level"), [40, 30, 30, 20, 10, 30])
    same(app.members_all.get(4).username, "rita")
    refused(404, app.members_all.get, 6)


@check
def issue_lists():
    pages = app.issues.list(iterator=True, per_page=500)
    same((pages.per_page, pages.total, pages.total_pages), (100, 250, 3) if TOTALS else (100, None, None))
    same([issue.iid for issue in pages], list(range(250, 0, -1)))
    same(each(app.issues, "iid", labels=["seed", "even"], state="opened", sort="asc"), list(range(2, 250, 2)))
    same(each(app.issues, "iid", iids=[1, 2, 3], **{"not[labels]": "even,unknown"}), [3, 1])
    same(each(app.issues, "iid", author_username="bob"), [])
    same(each(app.issues, "iid", issue_type="task"), [])
    moved = app.issues.get(250)
    same((moved.state, moved.description, moved.moved_to_id is None), ("closed", None, False))
    same(each(app.issues, "iid", updated_after=moved.closed_at), [250])
    refused(400, app.issues.list, state="open")


@check
def issue_writes_and_events():
    issue = app.issues.create(
        {"title": " 日本語 ", "description": "a\r\nb \n", "labels": ["new", "odd"], "assignee_ids": [3, 2]}
    )
    same((issue.iid, issue.title, issue.description, issue.labels), (251, "日本語", "a\nb", ["new", "odd"]))
    same([user["username"] for user in issue.assignees], ["carol"])
    same(each(app.issues, "iid", assignee_id=3), [251])
    changed = app.issues.update(251, {"add_labels": "x,y", "remove_labels": "y,odd", "assignee_ids": [0]})
    same((changed["labels"], changed["assignee"]), (["new", "x"], None))
    issue = app.issues.get(251)  # save() sends again each list that was read from the object.
    for event, state in [("close", "closed"), ("reopen", "opened")]:
        issue.state_event = event
        issue.save()
        same((issue.state, issue.closed_at is None), (state, state == "opened"))
    same(each(issue.resourcestateevents, "state"), ["closed", "reopened"])
    same(each(issue.resourcelabelevents, "action"), ["add", "add", "add", "remove"])
    same(project("guest").issues.create({"title": "Mine", "labels": ["odd"]}).labels, [])
    refused(403, project("guest").issues.update, 1, {"title": "Not mine"})
    refused(400, app.issues.create, {"title": "x" * 256})


@check
def notes_and_quick_actions():
    notes = app.issues.get(1).notes
    note = notes.create({"body": "First\r\n/assign @carol"})
    same((note.body, note.author["username"]), ("First", "bob"))
    same(notes.create({"body": "/close"}).get_id(), None)
    issue = app.issues.get(1)
    same((issue.state, issue.assignee["username"], issue.user_notes_count), ("closed", "carol", 1))
    notes.create({"body": "Secret", "internal": True})
    same(each(notes, "system"), [False, False, True])
    same(each(notes, "body", activity_filter="only_comments", sort="asc"), ["First", "Secret"])
    same(each(project("guest").issues.get(1).notes, "body", per_page=1), ["First", "assigned to @carol"])
    refused(403, project("carol").issues.get(1).notes.update, note.id, {"body": "Mine"})
    same(notes.update(note.id, {"body": "Edited"})["body"], "Edited")
    note.delete()
    refused(404, notes.get, note.id)


@check
def labels():
    lock = {"name": "lock/1", "color": "#ff0000", "description": "held"}
    label = app.labels.create(lock)
    refused(409, app.labels.create, lock)
    same((app.labels.get("lock/1").id, app.labels.get(label.id).description), (label.id, "held"))
    same(each(app.labels, "name", search="LOCK"), ["lock/1"])
    app.labels.delete(label.id)
    refused(404, app.labels.delete, label.id)
    app.labels.delete("new")
    same(app.issues.get(251).labels, ["x"])
    refused(403, project("guest").labels.create, lock)


@check
def branches_and_templates():
    same(app.branches.create({"branch": "a/b", "ref": "main"}).commit, app.branches.get("main").commit)
    for name, ref in [("a/b", "main"), ("a", "main"), ("c", "missing")]:
        refused(400, app.branches.create, {"branch": name, "ref": ref})
    app.branches.delete("a/b")
    refused(404, app.branches.get, "a/b")
    same(each(app.branches, "name"), ["armed", "login", "main"])
    same(each(app.protectedbranches, "name"), ["main"])
    same(app.protectedbranches.get("main").merge_access_levels[0]["access_level"], 40)
    same(each(app.issue_templates, "name"), ["Task"])
    same(app.issue_templates.get("Task").content, "## Goal")


@check
def merge_requests():
    mrs = app.mergerequests
    fields = {"source_branch": "login", "target_branch": "main", "title": "Draft: Login"}
    mr = mrs.create({**fields, "description": "Implements #2"})
    same((mr.iid, mr.draft, mr.sha), (2, True, app.branches.get("login").commit["id"]))
    refused(409, mrs.create, fields)
    refused(422, mrs.create, {**fields, "target_branch": "login"})
    same(mrs.create({**fields, "target_branch": "missing"}).iid, 3)
    same(mrs.update(3, {"state_event": "close"})["state"], "closed")
    same(each(mrs, "iid", source_branch="login", state="opened"), [2])
    diffs = client("bob").http_list("/projects/42/merge_requests/2/diffs")
    same((len(diffs), mr.changes()["changes"]), (1, diffs))
    same(each(mrs.get(1).pipelines, "status"), ["success", "failed"])
    same(mrs.get(1).head_pipeline["status"], "success")


@check
def discussions():
    mr = app.mergerequests.get(2)
    mr.notes.create({"body": "Alone"})
    thread = mr.discussions.create({"body": "Why?"})
    thread.notes.create({"body": "Because."})
    same(each(mr.discussions, "individual_note"), [True, False])
    refused(403, project("rita").mergerequests.get(2).discussions.update, thread.id, {"resolved": True})
    notes = mr.discussions.update(thread.id, {"resolved": True})["notes"]
    same([(note["body"], note["resolved"]) for note in notes], [("Why?", True), ("Because.", True)])


@check
def merges():
    as_alice = project("alice").mergerequests.get(2)
    refused(405, as_alice.merge)
    same(app.mergerequests.update(2, {"title": "Login"})["draft"], False)
    refused(401, app.mergerequests.get(2).merge)
    same(as_alice.merge()["state"], "merged")
    same(app.issues.get(2).state, "closed")
    same(app.mergerequests.get(1).merge_when_pipeline_succeeds, True)
    same(app.mergerequests.update(1, {"title": "Armed"})["state"], "merged")
