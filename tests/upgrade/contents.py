"""All that a user can read from a store, as JSON values."""

from dedup.entrypoints.plain_data import plain


def contents_of(dedup):
    customers = list(dedup.customers())
    return plain(
        {
            "access_log": dedup.privacy.access_log(),
            "export": list(dedup.export()),
            "dossiers": [dedup.privacy.view(customer.id) for customer in customers],
            "skipped": dedup.skipped(),
            "journal": dedup.privacy.journal(),
            "decisions": dedup.review.decisions(),
            "suggestions": dedup.review.suggestions(),
            "changes": dedup.changes(),
            "dead_letters": dedup.dead_letters.list(),
            "report": dedup.report(),
        }
    )
