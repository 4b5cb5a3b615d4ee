import pytest

from slimtui.engines.text.failures import find_incidents


def failure_lines(lines):
    return [line for incident in find_incidents(lines) for line in incident.lines]


FAILURES = [
    "FAILED tests/test_log.py::test_level[DEBUG]",
    "E       assert 'DEBUG' == 'INFO'",
    "ls: cannot access DEBUG: No such file or directory",
    "TypeError: total is not a function",
    "KeyError: 'sku'",
    "Uncaught ReferenceError: cart is not defined",
    "ActionView::Template::Error: undefined method `name'",
    "java.lang.NullPointerException",
    'Exception in thread "main" java.lang.IllegalStateException: closed',
    "Unhandled exception. System.IO.IOException: disk full",
    "** (Ecto.NoResultsError) expected at least one result",
    "Segmentation fault (core dumped)",
    "./run.sh: line 4:  8121 Killed                  python train.py",
    "thread 'main' panicked at src/main.rs:4:5:",
    "panic: runtime error: index out of range [3] with length 2",
    "==41==ERROR: AddressSanitizer: heap-use-after-free",
    "src/a.c:3:9: error: 'n' undeclared (first use in this function)",
    "src/a.ts(3,9): error TS2304: Cannot find name 'n'.",
    "Program.cs(7,13): error CS0103: The name 'n' does not exist",
    "error[E0382]: borrow of moved value: `cart`",
    "a.c:(.text+0x1a): undefined reference to `total'",
    "make[1]: *** [Makefile:12: all] Error 2",
    "fatal: not a git repository",
    "CONFLICT (content): Merge conflict in shop/tax.py",
    "npm ERR! code ELIFECYCLE",
    'npm error Missing script: "biuld"',
    "  12:5  error  'n' is not defined  no-undef",
    "[ERROR] Failed to execute goal on project shop",
    "BUILD FAILED in 4s",
    "2026-03-04T10:11:30Z ERROR disk quota reached",
    'time=10:11 level=error msg="pool exhausted"',
    '{"level":"error","msg":"pool exhausted"}',
    "2026/03/04 10:11:30 [error] 7#7: upstream closed",
    "tests/test_tax.py::test_rounding FAILED",
    "test tax::rounds up ... FAILED",
    "--- FAIL: TestRounding (0.00s)",
    "not ok 7 - rounds up",
    "  ✕ rounds up (4 ms)",
    "E   assert 1999 == 2000",
    "===== 1 failed, 41 passed in 3.2s =====",
    "Tests run: 9, Failures: 2, Errors: 0, Skipped: 0",
    "bash: pnpm: command not found",
    "cat: a.txt: No such file or directory",
    "docker: Error response from daemon: no such image.",
    "Process finished with exit code 137",
    "[exit code: 2]",
    "[库存] 错误：连接失败",
    "main.c:3:9: 错误：‘n’未声明",
    "编译失败",
    "Get-Item: Cannot bind argument to parameter 'Path' because it is null.",
    "InvalidArgument: (:) [], RuntimeException",
    "  [-] rounds up 12ms (10ms|2ms)",
    "==41== Conditional jump or move depends on uninitialised value(s)",
    "shop/tax.py:4:6: E0602: Undefined variable 'total' (undefined-variable)",
    "! Undefined control sequence.",
    "    tax_test.go:9: Total() = 1999, want 2000",
    "系统找不到指定的路径。",
    "無法開啟：發生錯誤。",
    "\x1b[1m\x1b[31merror\x1b[0m: could not compile `shop`",
    "2026-03-04T10:11:30.1234567Z ##[error]Process completed with exit code 1.",
]

HARMLESS = [
    "12:00:01 DEBUG cache: open shop.lock: no such file or directory",
    "✖ 2 problems (0 errors, 2 warnings)",
    "Unable to find image 'shop:latest' locally",
    "Subject: *** weekly report ***",
    "tests/test_a.py::test_error_on_timeout PASSED",
    "tests/test_a.py::test_parse[ERROR: bad input] PASSED",
    "test errors::failed_to_open ... ok",
    "  ✓ throws TypeError: on a bad id (3 ms)",
    "ok 4 - permission denied is reported",
    "--- PASS: TestConnectionRefused (0.00s)",
    "=== RUN   TestPanic/segmentation fault",
    "Found 0 errors in 12 files",
    "Tests run: 9, Failures: 0, Errors: 0, Skipped: 0",
    "test result: ok. 10 passed; 0 failed; 0 ignored",
    "# FAIL:  0",
    "# ERROR: 0",
    "Process finished with exit code 0",
    "    0 个错误",
    "成功: 12，失败: 0",
    "未发现错误，编译完成",
    "gcc -Wall -Werror -c src/error.c -o error.o",
    "   Compiling thiserror v1.0.61",
    "Downloading http-errors-2.0.0.tgz",
    "src/errors/NotFoundError.java",
    "warning: unused variable `n`",
    '    raise ValueError("no such file or directory")',
    "    except KeyError:",
    "class PaymentError(Exception):",
    '    throw new TypeError("error: bad id");',
    '    console.error("ERROR: command failed");',
    '    log.Fatalf("failed to open: %v", err)',
    "    error: string;",
    "    onError: (e) => retry(e),",
    "    # fails with permission denied on Windows",
    "LOG_LEVEL=ERROR",
    "    level = logging.ERROR",
    'lib/a.py:12:    raise OSError("connection refused")',
    '+    return "fatal: no remote"',
    "    {:error, reason} -> {:error, reason}",
    "## Error handling",
    "### [CRITICAL] Race in the lock file",
    "| Stop | Exit code only | Exit code 2 stops the action |",
    "You must choose one approach for each of the hooks. Exit code 2 ignores JSON.",
    "Expected: FAIL with a missing name",
    "The new test should FAIL at first.",
    "It prints `fatal: no remote` and stops.",
    '80-\t\tt.Fatalf("copy failed: %v", err)',
    "    cart_test.go:12: got 3 rows, as expected",
    "==41== ERROR SUMMARY: 0 errors from 0 contexts",
    "  [+] reports Access is denied 4ms (3ms|1ms)",
]

BLOCKS = {
    "python": """\
Traceback (most recent call last):
  File "shop/api.py", line 40, in post
    pay(order)
shop.Declined: zone 7""",
    "java": """\
java.lang.IllegalStateException: closed
\tat shop.Cart.add(Cart.java:12)
Caused by: java.io.IOException: gone
\tat shop.Disk.read(Disk.java:7)
\t... 14 more""",
    "unknown words above frames": """\
the till has jammed
    at open (/shop/till.js:3:9)
    at main (/shop/index.js:8:1)""",
    "go": """\
panic: assignment to entry in nil map
goroutine 1 [running]:
main.add(...)
\t/shop/main.go:8 +0x1d""",
    "rust": """\
error[E0308]: mismatched types
 --> src/main.rs:2:18
  |
2 |     let n: u32 = "7";
  |                  ^^^ expected `u32`""",
    "pytest": """\
_______________ test_rounding _______________
    def test_rounding():
>       assert total() == 2000
E       assert 1999 == 2000
tests/test_tax.py:9: AssertionError""",
    "jest": """\
  ● tax › rounds up
    Expected: 2000
    Received: 1999
      at Object.<anonymous> (tax.test.js:9:20)""",
    "phpunit": """\
1) TaxTest::testRounding
RuntimeException: no rate
/shop/tests/TaxTest.php:9""",
    "powershell": """\
Get-Item : Cannot find path 'C:\\a' because it does not exist.
At line:1 char:1
    + CategoryInfo          : ObjectNotFound: (C:\\a:String)""",
    "powershell in Chinese": """\
不能对 Null 值表达式调用方法。
所在位置 C:\\shop\\build.ps1:7 字符: 1
+ $cart.Add(1)
+ ~~~~~~~~~~~~
    + FullyQualifiedErrorId : InvokeMethodOnNull""",
    "powershell 7": """\
Test-Till: C:\\shop\\build.ps1:108
Line |
 108 |  Test-Till
     |  ~~~~~~~~~
     | the till is jammed""",
}


@pytest.mark.parametrize("line", FAILURES)
def test_finds_a_failure(line):
    assert failure_lines(["starting", line, "done"]) == [1]


@pytest.mark.parametrize("line", HARMLESS)
def test_leaves_alarming_words_alone(line):
    assert failure_lines(["starting", line, "done"]) == []


@pytest.mark.parametrize("block", BLOCKS.values(), ids=BLOCKS)
@pytest.mark.parametrize("dress", ["{line}", "{line}\r", "{n}: {line}", "{n:6}→{line}"])
def test_takes_the_whole_block_and_no_more(block, dress):
    lines = ["starting", *block.split("\n"), "", "done"]
    dressed = [dress.format(n=n, line=line) for n, line in enumerate(lines, 1)]
    assert failure_lines(dressed) == list(range(1, len(lines) - 2))


@pytest.mark.parametrize(
    ("start", "passes", "fails"),
    [
        ("=== RUN   ", "--- PASS: ", "--- FAIL: "),
        ("[ RUN      ] ", "[       OK ] ", "[  FAILED  ] "),
    ],
)
def test_what_a_passing_test_prints_is_no_failure(start, passes, fails):
    printed = ["Error: context deadline exceeded", "    a_test.go:9: got 1, want 2"]
    lines = [f"{start}A", *printed, f"{passes}A (0s)", f"{start}B", *printed, f"{fails}B (0s)"]
    assert failure_lines(lines) == [5, 6, 7]


def test_a_docstring_lists_exceptions_without_failing():
    assert failure_lines(["    Raises:", "        KeyError: If the sku is unknown."]) == []


@pytest.mark.parametrize(
    "lines", [[], [""], ["\ud83d"], ["expected " * 200_000], [" " * 10**6 + "at "]]
)
def test_odd_input_has_no_failures(lines):
    assert failure_lines(lines) == []


DOCUMENT = """\
# 订单服务

## 错误处理

支付失败，订单会回到待付款状态。
网关返回异常：记录日志并重试三次
- 校验失败：返回 400
1. 连接超时，重新排队

| 状态 | 含义 |
|---|---|
| 500 | 内部错误 |

## Troubleshooting

Failed to connect means that the `broker` is down. It then prints:

```
# with --verbose
Traceback (most recent call last):
  File "pay.py", line 9, in pay
KeyError: 7
```

- ERROR: disk full is printed when the quota is used up""".split("\n")  # noqa: SIM905


def test_a_document_that_talks_about_errors_is_no_failure():
    assert failure_lines(DOCUMENT) == []
    assert failure_lines([f"{number}: {line}" for number, line in enumerate(DOCUMENT, 1)]) == []
    assert failure_lines([f"docs/订单.md:{n}:{line}" for n, line in enumerate(DOCUMENT, 1)]) == []
    assert failure_lines(["如果支付失败，系统会自动重试。", "- 上传出错，请检查网络。"]) == []


def test_a_failure_after_a_document_is_found():
    lines = [*DOCUMENT, "构建失败：找不到模块 cart", "TypeError: total is not a function"]
    assert failure_lines(lines) == [len(DOCUMENT), len(DOCUMENT) + 1]


def test_what_a_passing_java_class_prints_is_no_failure():
    def run(failures):
        totals = f"[INFO] Tests run: 2, Failures: {failures}, Errors: 0, Skipped: 0"
        return failure_lines(["[INFO] Running shop.CartTest", "java.io.IOException: shut", totals])

    assert (run(0), run(1)) == ([], [1, 2])
