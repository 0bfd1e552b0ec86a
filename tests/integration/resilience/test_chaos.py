"""Two runners are killed again and again, and nothing is lost or doubled.

Meanwhile orders change, PostgreSQL crashes, the source is emptied and refilled, the runners' clock
jumps, and an operator erases and decides.

DEDUP_TEST_CHAOS_KILLS and DEDUP_TEST_CHAOS_SEED give the long form; add -s for its figures.
"""

import os
import random
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from dedup import Deduplicator, Journal
from dedup.adapters.exchange.source import SqlSource
from tests.integration.resilience.accidents import MOMENTS, Operator, freeze_while
from tests.integration.resilience.booking_desk import BookingDesk
from tests.integration.resilience.bookings import customer_ids, groups
from tests.integration.resilience.forked import SharedClock
from tests.integration.resilience.installation import sql
from tests.integration.resilience.processes import eventually
from tests.mirror import Mirror

KILLS = int(os.environ.get("DEDUP_TEST_CHAOS_KILLS", "10"))
SEED = int(os.environ.get("DEDUP_TEST_CHAOS_SEED", "1"))
# The other accidents come round once in this many kills.
ROUND = min(50, KILLS)
SETTINGS = {
    # Polling alone must get it right, and no accident may be blamed on an order.
    "DEDUP_SCAN__RECONCILE_SECONDS": "86400",
    "DEDUP_RETRIES__ATTEMPTS": "1",
    "DEDUP_SCAN__BATCH_ORDERS": "100",
    "DEDUP_SCAN__OVERLAP_SECONDS": "30",
}


def clean_import(site, order_ids, journal):
    """Group the final source in a new store, under the same erasures and decisions."""
    source = SqlSource(site.source)
    site.callback(source.close)
    with Deduplicator.in_memory() as fresh:
        fresh.privacy.replay(Journal(journal.erasures))
        fresh.submit(source.read(order_ids))
        fresh.process()
        fresh.privacy.replay(journal)
        return customer_ids(fresh)


def alert_kinds(dedup):
    return {alert.kind for alert in dedup.status().alerts}


def test_nothing_is_lost_or_doubled(stoppable, install):
    site, dice, clock = install(stoppable.create_database), random.Random(SEED), SharedClock()
    desk = BookingDesk(site.source, SEED, people=1000 + 20 * KILLS)
    (dedup := site.connect()).migrate()
    operator, mirror = Operator(dedup, desk, SEED), Mirror(dedup)
    runners = [site.fork(clock, **SETTINGS) for _ in range(2)]
    killed, accidents = Counter(), Counter()

    def crash():
        writer = freeze_while(dice.choice(MOMENTS[:2]), runners, site, dice)
        stoppable.stop("immediate")
        writer.send(signal.SIGCONT)
        stoppable.start()

    # By the tenth of a round at which each happens. A wrong clock lasts for one kill.
    schedule = {
        1: ("refills in steps", lambda: desk.refills.put("in steps")),
        3: ("fast clocks", lambda: clock.be_wrong_by(days=365)),
        5: ("crashes of PostgreSQL", crash),
        6: ("atomic refills", lambda: desk.refills.put("at once")),
        8: ("slow clocks", lambda: clock.be_wrong_by(days=-3650)),
    }
    schedule = {tenth * ROUND // 10: accident for tenth, accident in schedule.items()}
    with ThreadPoolExecutor(2) as pool:
        at_work = [pool.submit(desk.work), pool.submit(operator.work)]
        try:
            for number in range(KILLS):
                if accident := schedule.get(number % ROUND):
                    accident[1]()
                    accidents[accident[0]] += 1
                moment = MOMENTS[number % len(MOMENTS)]
                victim = freeze_while(moment, runners, site, dice)
                victim.kill()
                runners[runners.index(victim)] = site.fork(clock, **SETTINGS)
                killed[moment] += 1
                clock.be_wrong_by(days=0)
            eventually(lambda: len(operator.done) == 3 or at_work[1].done(), "the operator")
        finally:
            desk.closing.set()
            operator.closing.set()
        for worker in at_work:
            worker.result()

    sold = "SELECT order_id, total_amount::text FROM orders WHERE status = 'sold'"
    site.wait_for_amounts(amounts := dict(sql(site.source, sold)))
    eventually(lambda: not dedup.check() and not dedup.status().pending, "the runners to catch up")
    # A poll that met a refill raises `held_back`, which only reconciliation clears.
    eventually(lambda: alert_kinds(dedup) <= {"held_back"}, "the other alerts to clear")
    for runner in runners:
        runner.wait_for_log("runner started")
        assert runner.terminate() == 0

    ids, status, journal = customer_ids(dedup), dedup.status(), dedup.privacy.journal()
    assert groups(ids) == groups(clean_import(site, desk.orders, journal))
    assert operator.erased <= {erasure.key for erasure in journal.erasures}
    assert operator.decided <= {frozenset(made.ends) for made in journal.decisions}
    assert site.analytics_ids() == ids
    assert site.amounts() == amounts
    mirror.assert_equals_the_store()
    assert status.dead_letters == 0
    site.cli("check")
    held_back, found = "held_back" in alert_kinds(dedup), dedup.reconcile()
    assert (found.orders_unchanged + found.orders_not_sold, found.repaired) == (found.orders, 0)
    assert "held_back" not in alert_kinds(dedup)
    assert len(amounts) < len(desk.orders)
    assert status.customers < status.links
    print(
        f"\nSeed {SEED}: {killed.total()} kills {dict(killed)}, {dict(accidents)}, the operator "
        f"{dict(operator.done)}, {desk.changes} changes. Left {status.orders} orders, "
        f"{status.links} links and {status.customers} customers. Held back: {held_back}."
    )
