"""Made-up Maven and Gradle logs, in which compiler errors stand among a passing test's traces."""

import random

SOURCES = "/home/ci/work/shop/core/src/main/java/org/example/shop"
CLASSES = ("Cart", "Coupon", "Invoice", "Ledger", "Refund", "Stock", "TaxTable")
MESSAGES = (
    "cannot find symbol",
    "package org.example.money does not exist",
    "incompatible types: {} cannot be converted to long",
    "method does not override or implement a method from a supertype",
    "';' expected",
    "cannot access org.example.money.{}",
)
FORMS = {
    "maven": "[ERROR] {path}:[{line},9] {message}",
    "forked": "[ERROR] {path}:[{line},9] error: {message}",
    "nested": "[INFO] [ERROR] {path}:[{line},9] {message}",
    "actions": "Error:  {path}:[{line},9] {message}",
    "annotation": "##[error]{path}:[{line},9] {message}",
    "bare": "{path}:[{line},9] {message}",
    "javac": "{path}:{line}: error: {message}",
    "ant": "    [javac] {path}:{line}: error: {message}",
}
FRAMEWORK = (
    "java.base/jdk.internal.reflect.NativeMethodAccessorImpl.invoke0(Native Method)",
    "java.base/jdk.internal.reflect.NativeMethodAccessorImpl.invoke(NativeMethodAccessorImpl.java:{})",
    "java.base/java.lang.reflect.Method.invoke(Method.java:{})",
    "org.junit.runners.model.FrameworkMethod$1.runReflectiveCall(FrameworkMethod.java:{})",
    "org.junit.runners.ParentRunner.runChildren(ParentRunner.java:{})",
    "org.apache.maven.surefire.junit4.JUnit4Provider.execute(JUnit4Provider.java:{})",
)


def downloads(pick, count):
    for _ in range(count):
        name = pick.choice(CLASSES).lower() + str(pick.randrange(999))
        yield f"[INFO] Downloading from central: https://repo.example/org/{name}/{name}.pom"


def passing_test(pick, name):
    yield f"[INFO] Running org.example.shop.{name}Test"
    yield f"java.lang.IllegalStateException: the {name.lower()} was closed on purpose"
    yield f"\tat org.example.shop.{name}.close({name}.java:41)"
    yield f"\tat org.example.shop.{name}Test.survivesClosing({name}Test.java:77)"
    for number in range(30):
        yield "\tat " + FRAMEWORK[number % len(FRAMEWORK)].format(pick.randrange(20, 600))
    yield f"[INFO] Tests run: 9, Failures: 0, Errors: 0, Skipped: 0 - in shop.{name}Test"


def failed_build(seed, form, count, kinds=None, goes_on=False):
    """A log and its compiler errors, of the first `kinds` messages."""
    pick = random.Random(seed)
    lines = [*downloads(pick, 200)]
    for name in pick.sample(CLASSES, 3):
        lines += passing_test(pick, name)
    lines += ["[INFO] Compiling 212 source files to /home/ci/work/shop/core/target/classes"]
    lines += ["[INFO] " + "-" * 61, "[ERROR] COMPILATION ERROR : ", "[INFO] " + "-" * 61]
    errors = []
    for number in range(count):
        message = pick.choice(MESSAGES[:kinds]).format(pick.choice(CLASSES))
        path = f"{SOURCES}/{CLASSES[number * len(CLASSES) // count]}.java"
        errors.append(FORMS[form].format(path=path, line=20 + 7 * number, message=message))
        lines.append(errors[-1])
        if message == "cannot find symbol":
            lines += [f"  symbol:   class {pick.choice(CLASSES)}Id", "  location: class Basket"]
    lines += [f"[INFO] {count} errors", "[INFO] " + "-" * 61]
    if goes_on:
        lines += [*downloads(pick, 300), *passing_test(pick, "Report")]
    lines += [f"[INFO] shop-{name.lower()} {'.' * 40} SKIPPED" for name in CLASSES]
    lines += ["[INFO] BUILD FAILURE", "[INFO] Total time:  41.2 s"]
    lines += ["[ERROR] Failed to execute goal compile on project core: Compilation failure"]
    return "\n".join(lines) + "\n", errors
