"""Splink on the same file: `python -m benchmarks.peer ORDERS.csv TRUTH.csv` prints its figures.

It gets what a careful user would give it: cleaned text, this project's diminutives, term
frequencies, a guard against twins, and the threshold at which it scores best.
"""

import json
import resource
import sys
import time
from pathlib import Path

import duckdb
import pandas as pd
import splink.comparison_level_library as level
import splink.comparison_library as comparison
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from dedup.adapters.files.truth import read_truth
from dedup.domain.matching.accuracy import Placed, measure
from dedup.domain.model.orders import LinkKey
from dedup.domain.normalisation.folding import squeeze
from dedup.domain.vocabulary import ExtraWords, vocabulary_with

THRESHOLDS = (0.9, 0.5, 0.99)

CLEANED = r"""
    CREATE MACRO folded(text) AS nullif(trim(strip_accents(replace(lower(text), 'ł', 'l'))), '');
    CREATE TABLE people AS
    SELECT * FROM (
        SELECT
            row_number() OVER () AS unique_id, order_id, order_person_id,
            coalesce(formal, split_part(folded(first_name), ' ', 1)) AS given,
            regexp_replace(folded(last_name), '([scz]k)a\b', '\1i', 'g') AS family,
            replace(upper(gender), 'K', 'F') AS sex,
            nullif(birth_date, '1900-01-01') AS born,
            CASE WHEN email LIKE '%@%' AND email NOT ILIKE 'brak%' THEN lower(email) END AS mail,
            nullif(right(regexp_replace(phone, '\D', '', 'g'), 9), '') AS tel,
            regexp_replace(folded(street), '^ul(ica|\.)| m\. |\W', '', 'g')
                || replace(postal_code, '-', '') AS home,
            lde_id AS account
        FROM read_csv($orders, all_varchar = true)
        LEFT JOIN diminutives ON form = split_part(folded(first_name), ' ', 1)
    ) WHERE given || family || sex || born IS NOT NULL
"""


def diminutives():
    words = vocabulary_with(ExtraWords())
    formal = set(map(squeeze, words.female_names + words.male_names))
    common = set(words.common_first_names)
    listed = {**words.female_diminutives, **words.male_diminutives}
    # A form that fits several names goes to a common one.
    names = sorted(listed, key=common.__contains__)
    forms = {squeeze(form): squeeze(name) for name in names for form in listed[name]}
    return pd.DataFrame(
        [one for one in forms.items() if one[0] not in formal], columns=["form", "formal"]
    )


def model():
    def graded(column, *near, decisive):
        rest = level.ElseLevel()
        if decisive:
            # Twins agree on everything else.
            rest = rest.configure(m_probability=1e-25, fix_m_probability=True)
        equal = level.ExactMatchLevel(column, term_frequency_adjustments=True)
        slip = level.DamerauLevenshteinLevel(column, 1)
        return comparison.CustomComparison(
            [level.NullLevel(column), equal, slip, *near, rest], column
        )

    crosswise = level.ColumnsReversedLevel("given", "family", symmetrical=True)
    same_birthday = "born_l[6:] = born_r[6:] AND abs(born_l[:4]::INT - born_r[:4]::INT) < 15"
    day_for_month = "born_l = born_r[:5] || born_r[9:] || born_r[5:7]"
    return SettingsCreator(
        link_type="dedupe_only",
        comparisons=[
            graded("given", crosswise, decisive=True),
            graded("family", level.JaroWinklerLevel("family", 0.9), crosswise, decisive=False),
            graded("born", *map(level.CustomLevel, (day_for_month, same_birthday)), decisive=True),
            *map(comparison.ExactMatch, ("sex", "account")),
            *(
                comparison.ExactMatch(contact).configure(term_frequency_adjustments=True)
                for contact in ("mail", "tel", "home")
            ),
        ],
        blocking_rules_to_generate_predictions=[
            *(
                block_on(*pair)
                for pair in (("born", "given"), ("born", "family"), ("given", "family"))
            ),
            block_on("account"),
            "l.born = r.born AND l.family = r.given",
        ],
    )


def main(orders, truth):
    started = time.perf_counter()
    database = duckdb.connect()
    database.register("diminutives", diminutives())
    database.execute(CLEANED, {"orders": orders})
    linker = Linker(DuckDBAPI(database).register("people"), model(), log_level="ERROR")
    exact = [block_on("given", "family", "born")]
    linker.training.estimate_probability_two_random_records_match(exact, recall=0.85)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=1)
    for fixed in (("born", "given"), ("given", "family")):
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(*fixed))
    pairs = linker.inference.predict(threshold_match_probability=min(THRESHOLDS))
    for threshold in THRESHOLDS:
        clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, threshold)
        found = clusters.as_pandas_dataframe()
        if threshold == THRESHOLDS[0]:
            peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print(json.dumps({"seconds": time.perf_counter() - started, "peak_mb": peak_mb}))
        keys = map(LinkKey, found["order_id"], found["order_person_id"])
        ids = dict(zip(keys, found["cluster_id"], strict=True))
        placed = {key: Placed(number, number, False) for key, number in ids.items()}
        wrong = measure(read_truth(Path(truth)), placed).people_wrong_per_10k
        print(threshold, json.dumps({"people_wrong_per_10k": wrong}))


if __name__ == "__main__":
    main(*sys.argv[1:])
