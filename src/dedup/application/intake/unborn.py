"""Identifies people who were skipped for a birth date in the future, once that day has come.

Such a date is a typo, or the host's clock was slow.
"""

import attrs

from dedup.application.stages import stage2
from dedup.application.stages.stage1 import doubted_birth_date, identify_again
from dedup.application.summary import Summary
from dedup.application.transaction import Writer


def identify_the_born(writer: Writer) -> Summary:
    with writer.transaction(long_running=True) as tx:
        today, normaliser = tx.now.date(), tx.matcher.normaliser
        births = [
            (born, skipped.key.order_id)
            for skipped in tx.uow.skipped.all()
            if (born := doubted_birth_date(skipped, normaliser))
        ]
        changes = identify_again(tx, {order_id for born, order_id in births if born <= today})
        tx.enqueue_for_analytics(stage2.regroup(tx, changes))
        next_birth = min((born for born, _ in births if born > today), default=None)
        tx.uow.state.save(attrs.evolve(tx.uow.state.get(), next_birth=next_birth))
        tx.commit()
    return tx.summary
