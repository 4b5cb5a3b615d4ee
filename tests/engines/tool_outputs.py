"""Made-up long outputs in the shapes of many tools, each with what a reader must see of it."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass

NOUNS = [
    "atlas",
    "beacon",
    "cedar",
    "delta",
    "ember",
    "fjord",
    "grove",
    "harbor",
    "iris",
    "juniper",
]
NOUNS += [
    "kelp",
    "lumen",
    "maple",
    "nectar",
    "onyx",
    "prism",
    "quartz",
    "raven",
    "sierra",
    "tundra",
]


@dataclass
class ToolOutput:
    lines: list[str]
    must_keep: list[str]  # parts of lines
    most_tokens: int = 4000

    @property
    def text(self):
        return "\n".join(self.lines) + "\n"


OUTPUTS: dict[str, Callable[[random.Random], ToolOutput]] = {}


def output(make):
    OUTPUTS[make.__name__] = make
    return make


def names(pick, count, joint="-"):
    return [joint.join(each) for each in pick.sample(_TRIPLES, count)]


_TRIPLES = [(a, b, c) for a in NOUNS for b in NOUNS for c in NOUNS]


def plant(lines, planted, share=0.55):
    at = int(len(lines) * share)
    return [*lines[:at], *planted, *lines[at:]]


# Headings


@output
def phpcs_report(pick):
    lines, keep = [], []
    for n, name in enumerate(names(pick, 90, "_")):
        heading = f"FILE: /var/www/app/{name}.php"
        rows = [
            f" {pick.randrange(10, 99)} | WARNING | Line exceeds 120 characters; contains"
            f" {pick.randrange(121, 180)} characters"
            for _ in range(5)
        ]
        if n == 47:
            rows[3] = " 61 | ERROR   | The use of function eval() is forbidden"
            keep = [heading, rows[3]]
        found = f"FOUND {int(n == 47)} ERRORS AND {5 - (n == 47)} WARNINGS AFFECTING 5 LINES"
        lines += ["", heading, "-" * 70, found, "-" * 70, *rows, "-" * 70, ""]
    return ToolOutput(lines, keep)


@output
def pylint_modules(pick):
    lines, keep = [], []
    for n, name in enumerate(names(pick, 80, "_")):
        heading = f"************* Module app.{name}"
        rows = [
            f"C:{pick.randrange(300):3}, 0: Missing docstring (missing-docstring)" for _ in range(8)
        ]
        if n == 41:
            rows[5] = "E: 88,11: Undefined variable 'sesion' (undefined-variable)"
            keep = [heading, rows[5]]
        lines += [heading, *rows]
    return ToolOutput(lines, keep)


@output
def ansible_tasks(pick):
    lines, keep = ["PLAY [web] " + "*" * 60, ""], []
    for n, name in enumerate(names(pick, 70, " ")):
        heading = f"TASK [common : set up {name}] " + "*" * 30
        rows = [f"{pick.choice(['ok', 'changed'])}: [web{host:02}.internal]" for host in range(24)]
        if n == 33:
            rows[19] = 'fatal: [web19.internal]: UNREACHABLE! => {"msg": "No route to host"}'
            keep = [heading, rows[19]]
        lines += [heading, *rows, ""]
    return ToolOutput(lines, keep)


@output
def mercurial_patches(pick):
    lines, keep = [], []
    for n, name in enumerate(names(pick, 20, "_")):
        heading = f"changeset:   {900 - n}:{pick.getrandbits(48):012x}"
        keep += [heading, f"summary:     rework {name}"]
        lines += [heading, "user:        dev", "date:        Mon Mar 02 10:00:00 2026 +0000"]
        lines += [keep[-1], "", f"diff -r 1a2b3c4d5e6f -r 6f5e4d3c2b1a lib/{name}.py"]
        lines += [f"--- a/lib/{name}.py", f"+++ b/lib/{name}.py", "@@ -1,20 +1,20 @@"]
        lines += [f"{sign}    {v} = load({v!r})" for sign in "-+" for v in names(pick, 20, "_")]
        lines.append("")
    return ToolOutput(lines, keep)


@output
def recursive_listing(pick):
    lines, keep = [], []
    for folder in names(pick, 40):
        keep.append(f"./assets/{folder}:")
        lines += [keep[-1], *(f"{name}.png" for name in names(pick, 40)), ""]
    return ToolOutput(lines, keep)


@output
def diff_of_many_files(pick):
    lines, keep = [], []
    for name in names(pick, 130, "_"):
        keep.append(f"b/src/{name}.go")
        lines += [f"diff --git a/src/{name}.go b/src/{name}.go", "index 1a2b3c4..5d6e7f8 100644"]
        lines += [f"--- a/src/{name}.go", f"+++ b/src/{name}.go", "@@ -1,6 +1,6 @@"]
        lines += [f"{sign}\t{v} := next()" for sign in "-+" for v in names(pick, 6, "")]
    return ToolOutput(lines, keep)


# JSON


@output
def search_hits_json(pick):
    hits = [
        {"_id": name, "_source": {"health": "green", "shards": pick.randrange(1, 9)}}
        for name in names(pick, 700)
    ]
    hits[391]["_source"]["health"] = "red"
    answer = {"took": 12, "hits": {"total": 700, "hits": hits}, "scroll_id": "c2Nhbg"}
    return ToolOutput([json.dumps(answer)], [hits[391]["_id"], '"red"', "scroll_id"])


@output
def indented_json(pick):
    items = [
        {"TargetId": name, "Port": 443, "Health": {"State": "healthy"}} for name in names(pick, 300)
    ]
    items[170]["Health"] = {"State": "draining"}
    lines = json.dumps({"Targets": items}, indent=4).splitlines()
    return ToolOutput(lines, [items[170]["TargetId"], "draining"])


@output
def json_after_headers(pick):
    items = [{"订单": name, "code": 0, "msg": "成功"} for name in names(pick, 600)]
    items[333] |= {"code": 40012, "msg": "余额不足"}
    body = json.dumps({"data": items}, ensure_ascii=False)
    lines = ["HTTP/2 200", "content-type: application/json", "", body]
    return ToolOutput(lines, [items[333]["订单"], "余额不足"])


@output
def checks_keyed_by_name(pick):
    checks = {name: {"ok": True, "ms": pick.randrange(5, 50)} for name in names(pick, 800)}
    failing = list(checks)[450]
    checks[failing]["ok"] = False
    return ToolOutput([json.dumps({"checks": checks})], [failing])


# Danger


@output
def pulumi_preview(pick):
    rows = [
        f" {sign}   ├─ aws:{pick.choice(['s3:Bucket', 'iam:Role', 'rds:Instance']):14}"
        f" {name:26} {step}"
        for name in names(pick, 500)
        for sign, step in [
            pick.choices(
                [("+ ", "create"), ("~ ", "update"), ("- ", "delete"), ("+-", "replace")],
                [45, 45, 5, 5],
            )[0]
        ]
    ]
    lines = ["Previewing update (prod):", "     Type      Name      Plan", *rows]
    return ToolOutput(lines, [row for row in rows if row.endswith(("delete", "replace"))])


@output
def cdk_diff(pick):
    rows = [
        f"[{pick.choices('+~-', [47, 47, 6])[0]}] AWS::SQS::Queue {name}"
        f" {name}{pick.getrandbits(32):08X}"
        for name in names(pick, 450, "")
    ]
    return ToolOutput(["Stack Prod", "Resources", *rows], [r for r in rows if r.startswith("[-]")])


@output
def migration_script(pick):
    lines = [f"ALTER TABLE {name} ADD COLUMN note text;" for name in names(pick, 300, "_")]
    lines += [f"CREATE INDEX ON {name} (created_at);" for name in names(pick, 300, "_")]
    losses = [f"ALTER TABLE {name} DROP COLUMN note;" for name in names(pick, 25, "_")]
    losses += [f"TRUNCATE {name};" for name in names(pick, 12, "_")]
    lines += losses
    pick.shuffle(lines)
    return ToolOutput(lines, losses)


@output
def scan_in_paragraphs(pick):
    lines, keep = [], []
    for name in names(pick, 160):
        level = pick.choices(["Low", "Medium", "High"], [50, 42, 8])[0]
        place = f"   Location: ./app/{name}.py:{pick.randrange(200)}:4"
        issue = f">> Issue: [B{pick.randrange(100, 700)}] Unchecked use of {pick.choice(NOUNS)}."
        lines += [issue, f"   Severity: {level}   Confidence: {pick.choice(['High', 'Low'])}"]
        lines += [place, "-" * 50]
        keep += [issue, place] * (level == "High")
    return ToolOutput(lines, keep)


@output
def scan_in_chinese(pick):
    rows = [
        f"| {name} | CNVD-2026-{pick.randrange(10000, 99999)} |"
        f" {pick.choices(['低危', '中危', '高危'], [46, 46, 8])[0]} | 请升级 |"
        for name in names(pick, 450)
    ]
    header = "| 组件 | 编号 | 等级 | 建议 |"
    return ToolOutput(
        [header, "|---|---|---|---|", *rows], [header, *(r for r in rows if "高危" in r)]
    )


@output
def commit_subjects(pick):
    lines = [
        f"{pick.getrandbits(28):07x} {pick.choice(['feat', 'fix', 'chore'])}({pick.choice(NOUNS)}):"
        f" {pick.choice(['tidy', 'add', 'speed up', 'rename'])} {name}"
        for name in names(pick, 700, " ")
    ]
    breaking = "9c1d2e3 feat(cedar)!: rename iris kelp onyx"
    return ToolOutput(plant(lines, [breaking]), [breaking])


@output
def address_with_password_in_diff(pick):
    added = [f"+  {name}: https://{name}.example/v1" for name in names(pick, 700)]
    secret = "+  kelp-store: https://admin:made-up-Zk39q@kelp.example/v1"
    head = ["diff --git a/urls.yml b/urls.yml", "--- a/urls.yml", "+++ b/urls.yml"]
    return ToolOutput([*head, "@@ -0,0 +1,701 @@", *plant(added, [secret])], [secret])


@output
def plan_with_signs_alone(pick):
    rows = [f"  {pick.choices('+~-', [47, 47, 6])[0]} Storage/{name}" for name in names(pick, 700)]
    return ToolOutput(["Resource changes:", *rows], [row for row in rows if row[2] == "-"])


@output
def status_letters(pick):
    rows = [f"{pick.choices('MAD', [47, 47, 6])[0]}\tsrc/{name}.py" for name in names(pick, 900)]
    return ToolOutput(rows, [row for row in rows if row[0] == "D"])


@output
def scan_with_scores_alone(pick):
    scores = [pick.uniform(9, 9.9) if n % 15 == 7 else pick.uniform(2, 8.9) for n in range(600)]
    rows = [
        f"{name:28} CVE-2026-{pick.randrange(1000, 9999)} {score:.1f}"
        for name, score in zip(names(pick, 600), scores, strict=True)
    ]
    return ToolOutput(["PACKAGE  ID  CVSS", *rows], [row for row in rows if row[-3] == "9"])


@output
def scan_as_json(pick):
    findings = [
        {"id": name, "severity": pick.choices(["LOW", "MEDIUM", "HIGH"], [48, 47, 5])[0]}
        for name in names(pick, 600)
    ]
    worst = [each["id"] for each in findings if each["severity"] == "HIGH"]
    return ToolOutput([json.dumps({"findings": findings})], worst)


# Odd rows


@output
def services_table(pick):
    rows = [
        f"{name:28}{state:10}{start}"
        for name in names(pick, 600, "")
        for state, start in [pick.choice([("Running", "Automatic"), ("Stopped", "Manual")])]
    ]
    odd = f"{'cedaririsagent':28}{'Stopped':10}Automatic"
    header = f"{'Name':28}{'Status':10}StartType"
    return ToolOutput(
        ["", header, f"{'----':28}{'------':10}---------", *plant(rows, [odd])], [header, odd]
    )


@output
def disk_usage(pick):
    rows = [
        f"/dev/mapper/{name:26} 500G {used * 5:4}G {500 - used * 5:4}G {used:3}% /mnt/{name}"
        for name in names(pick, 400)
        for used in [pick.randrange(20, 45)]
    ]
    full = f"/dev/mapper/{'kelp-iris-data':26} 500G  500G    0G 100% /mnt/kelp-iris-data"
    return ToolOutput(["Filesystem Size Used Avail Use% Mounted on", *plant(rows, [full])], [full])


@output
def backup_sizes_csv(pick):
    rows = [f"{name},done,{pick.randrange(80_000, 99_000)}" for name in names(pick, 900)]
    empty = "onyx-maple-main,done,12"
    return ToolOutput(["job,state,bytes", *plant(rows, [empty])], ["job,state,bytes", empty])


@output
def archive_listing(pick):
    rows = [
        f"-rw-r--r-- ci/ci {pick.randrange(1000, 9999)} 2026-03-04 10:00 pkg/lib/{name}.js"
        for name in names(pick, 600)
    ]
    hidden = "-rw-r--r-- ci/ci 1204 2026-03-04 10:00 pkg/lib/.npmrc"
    return ToolOutput(plant(rows, [hidden]), [hidden])


# A message before its trace


@output
def nested_causes_in_chinese(pick):
    def frames():
        return [
            f"\tat org.acme.{n}.Bean.run(Bean.java:{pick.randrange(900)})"
            for n in names(pick, 120, ".")
        ]

    log = [
        f"2026-03-04 10:00:{n % 60:02} 信息 已加载模块 {name}"
        for n, name in enumerate(names(pick, 200))
    ]
    keep = [
        "2026-03-04 10:01:00 严重 应用启动中止",
        "Caused by: org.acme.PoolException: 无法创建连接池",
    ]
    keep.append("Caused by: java.net.UnknownHostException: db-primary")
    return ToolOutput([*log, *(line for each in keep for line in [each, *frames()]), *log], keep)


@output
def goroutine_dump(pick):
    lines = [f"level=info msg=synced shard={name}" for name in names(pick, 200)]
    keep = ["fatal error: concurrent map writes", "main.(*Cache).Put(0xc000112000)"]
    lines += [keep[0], "", "goroutine 71 [running]:", keep[1], "\t/app/cache.go:41 +0x5c", ""]
    for n, name in enumerate(names(pick, 200, "")):
        lines += [f"goroutine {n + 100} [select]:", f"main.{name}(0xc000{n:06x})"]
        lines += [f"\t/app/{name}.go:{n} +0x1f", ""]
    return ToolOutput(lines, keep)


@output
def redrawn_upload(pick):
    lines = [f"{name}.bin  10%\r{name}.bin  60%\r{name}.bin 100%" for name in names(pick, 500)]
    drawn_over = "kelp.bin  10%\rkelp.bin: Permission denied\rkelp.bin 100%               "
    return ToolOutput(plant(lines, [drawn_over]), ["kelp.bin: Permission denied"], 1000)


# Nothing to say


@output
def flood_of_one_error(pick):
    lines = [
        f"2026-03-04 10:{n // 60:02}:{n % 60:02} ERROR redis: connection refused"
        f" (attempt {n}, waited {pick.randrange(90, 110)}ms)"
        for n in range(2000)
    ]
    other = "2026-03-04 10:18:20 ERROR disk quota exceeded on /var/spool"
    return ToolOutput(plant(lines, [other]), [lines[0], other, lines[-1]], 600)


@output
def flood_of_one_trace(pick):
    lines = []
    for n in range(300):
        lines += [f"[{n}] TypeError: Cannot read properties of null (reading 'id')"]
        lines += ["    at render (/app/view.js:14:9)", "    at handle (/app/server.js:88:3)"]
        lines += [f"[{n}] GET /items/{pick.randrange(999)} 500"]
    return ToolOutput(lines, lines[:3], 800)


@output
def flood_of_one_warning(pick):
    lines = [f"2026-03-04 10:00:{n % 60:02} WARN pool is busy ({n})" for n in range(2000)]
    other = "2026-03-04 10:00:20 INFO pool grew to 40 connections"
    return ToolOutput(plant(lines, [other]), [lines[0], other, lines[-1]], 600)


@output
def composer_install(pick):
    packages = [
        f"{pick.choice(NOUNS)}/{name} (v{pick.randrange(9)}.1.0)" for name in names(pick, 200)
    ]
    lines = ["Installing dependencies from lock file"]
    lines += [f"  - Downloading {each}" for each in packages]
    lines += [f"  - Installing {each}: Extracting archive" for each in packages]
    keep = [
        "Package onyx/mail is abandoned, you should avoid using it.",
        "Generating autoload files",
    ]
    return ToolOutput([*lines, *keep], keep, 600)


@output
def install_in_chinese(pick):
    lines = ["正在读取软件包列表... 完成"]
    for name in names(pick, 250):
        version = f"{pick.randrange(9)}.{pick.randrange(20)}-1"
        lines += [
            f"准备解压 .../lib{name}_{version}_amd64.deb ...",
            f"正在解压 lib{name} ({version}) ...",
        ]
        lines += [f"正在设置 lib{name} ({version}) ..."]
    return ToolOutput([*lines, "安装完成"], ["安装完成"], 600)
