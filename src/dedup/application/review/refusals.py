"""The errors with which a decision, or its undoing, is turned down."""

from dedup.domain.errors import BadInput, NotFound, Refused
from dedup.domain.model.decisions import Decision
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase


def one_link_twice(key: LinkKey) -> BadInput:
    return BadInput(phrase("one_link_twice", "Both links are {link}. Name two.", link=str(key)))


def only_link(key: LinkKey) -> Refused:
    return Refused(
        phrase(
            "only_link",
            "{link} is its customer's only link, so there is nothing to part.",
            link=str(key),
        )
    )


def two_identifiers() -> Refused:
    return Refused(
        phrase(
            "same_across_identifiers",
            "This would join two different PESELs, or other lifelong numbers. If one of them is "
            "wrong, correct it on its order first.",
        )
    )


def changed() -> Refused:
    return Refused(
        phrase(
            "record_changed",
            "This record has changed since it was shown, so nothing was saved. Look at it again.",
        )
    )


def already_decided(decision: Decision) -> Refused:
    return Refused(
        phrase(
            "already_decided",
            "{operator} has already decided on these records (decision {number}), "
            "so nothing more was saved.",
            operator=decision.operator,
            number=decision.number,
        )
    )


def not_own(decision: Decision) -> Refused:
    return Refused(
        phrase(
            "not_own_decision",
            "Decision {number} was made by {operator}, so it was not undone.",
            operator=decision.operator,
            number=decision.number,
        )
    )


def already_undone(decision: Decision) -> NotFound:
    return NotFound(
        phrase(
            "already_undone",
            "{operator} has already undone decision {number}, so nothing more was changed.",
            operator=decision.undone_by,
            number=decision.number,
        )
    )


def no_decision(which: int | tuple[LinkKey, LinkKey]) -> NotFound:
    if isinstance(which, int):
        return NotFound(
            phrase(
                "no_decision",
                "No decision number {number} stands. `dedup review decisions` lists them.",
                number=which,
            )
        )
    return NotFound(
        phrase(
            "no_decision_on_pair",
            "No decision on {a} and {b} stands. `dedup review decisions` lists them.",
            a=str(which[0]),
            b=str(which[1]),
        )
    )


def contradicts(decision: Decision) -> Refused:
    one_person, two_people = phrase("one_person", "one person"), phrase("two_people", "two people")
    return Refused(
        phrase(
            "contradiction",
            "This contradicts decision {number}: {operator} decided on {day} "
            "that {a} and {b} are {verdict}. Undo that first.",
            number=decision.number,
            operator=decision.operator,
            day=f"{decision.decided_at:%Y-%m-%d}",
            a=str(decision.a),
            b=str(decision.b),
            verdict=one_person if decision.same else two_people,
        )
    )
