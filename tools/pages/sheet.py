"""Writes the puzzles as Markdown, for a reader on GitHub, where the game cannot run."""

import posixpath
from typing import Any

from . import PLAY

PAGES = {"en": PLAY.parent / "puzzles.md", "zh": PLAY.parent / "puzzles.zh.md"}
NOTICE = "<!-- `make pages` writes this file from the folder play/puzzles. Do not edit it. -->\n"
OPENING = {"en": """\
# The puzzles

**[中文](puzzles.zh.md)** · Each program makes a promise, and some order of its threads' steps breaks
it. Find that order on paper, or [be the scheduler](viewer.md#be-the-scheduler) in a browser.
""", "zh": """\
# 谜题

**[English](puzzles.md)** · 每个程序都有一个承诺，而线程的某种执行顺序会打破它。\
你可以在纸上找出这个顺序，也可以在浏览器里[当一回调度器](viewer.zh.md#你来当调度器)。
"""}
SECTION = {"en": """
## {title}

**To play it,** open `docs/play/index.html` from your clone in a browser, and choose {number}.

{setting} **Break this promise:** {promise}

{code}

<details><summary>Hint</summary>

{hint}
</details>
<details><summary>Answer</summary>

{why}

[The fix]({fixed}): {mend}
</details>
""", "zh": """
## {title}

**怎么玩：** 克隆仓库，用浏览器打开 `docs/play/index.html`，选第 {number} 关。

{setting} **打破这个承诺：** {promise}

{code}

<details><summary>提示</summary>

{hint}
</details>
<details><summary>答案</summary>

{why}

[修复方法]({fixed})：{mend}
</details>
"""}


def markdown(puzzles: list[dict[str, Any]], language: str) -> str:
    sections = [_section(number, puzzle, language) for number, puzzle in enumerate(puzzles, 1)]
    return NOTICE + OPENING[language] + "".join(sections)


def _section(number: int, puzzle: dict[str, Any], language: str) -> str:
    broken = puzzle["broken"]
    past_the_includes = broken["source"].split("\n\n", 1)[-1].rstrip()
    section = SECTION[language].format(
        **puzzle["text"][language], number=number,
        code=f"```cpp excerpt {broken['file']}\n{past_the_includes}\n```",
        fixed=posixpath.relpath(puzzle["mended"]["file"], "docs"))
    if not puzzle["reading"]:
        return section
    lesson = puzzle["reading"][language]
    page = posixpath.normpath(f"play/{lesson['page']}")
    return f"{section}\n→ [{puzzle['lesson']} · {lesson['title']}]({page})\n"
