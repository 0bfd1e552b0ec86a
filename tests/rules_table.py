"""`python -m tests.rules_table` prints the manual's table of the pair rules."""

from dedup.domain.matching.judging import TABLE
from dedup.domain.matching.rules import verdict_of


def rules_table():
    rows = (f"| `{it.rule.name}` | {it.condition} | {verdict_of(it.rule)} |" for it in TABLE)
    return "\n".join(["| rule | given | verdict |", "|---|---|---|", *rows]) + "\n"


if __name__ == "__main__":
    print(rules_table(), end="")
