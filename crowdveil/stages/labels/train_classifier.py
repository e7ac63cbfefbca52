"""The job's classifier: when it is fitted, what it learns from, and what it says of each record.

It has seen the records and the owner's answers, so it must never steer what is published.
"""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from corpus import Encoder
from corpus.models.encoder_with_cache import PRIVATE
from corpus.progress import progress
from crowd import Task
from crowdveil.stages.labels.aggregate_votes import Tally
from crowdveil.stages.labels.doubted_known_labels import alike_together
from crowdveil.stages.labels.no_label_fits_and_drift.mark_records import (
    by_verdict,
    keep_map,
    mark_strays,
    note_arrivals,
    stored_map,
)
from crowdveil.store.database import Store
from crowdveil.store.owner_answers import NO_LABEL
from crowdveil.store.row_types import Prediction, SampledRecord, StoredItem, StoredRecord
from dprewrite.label_topics_and_rest import describe, rest_label, topic

if TYPE_CHECKING:
    import numpy as np

    from aggregation.transfer.classifier import Classifier
    from aggregation.transfer.crossfit import CrossFit
    from aggregation.transfer.features import Texts
    from aggregation.transfer.learner import Evidence, Learner
    from aggregation.transfer.multilabel_learner import MultilabelLearner
    from crowdveil.exported_model.runtime.no_label_fits_and_drift import Familiarity

logger = logging.getLogger(__name__)

FEW_EXAMPLES = 15  # a class with fewer is thin


@dataclass(frozen=True)
class Trainer:
    store: Store
    task: Task
    tally: Tally
    encoder: Encoder

    def predictions(self) -> dict[str, Prediction]:
        """For each record that has a text; for none while nobody has voted.

        A record keeps its prediction until there is something new to learn from.
        """
        classifier = self._refit_if_due()
        known = self.store.model.predictions()
        new = [record for record in self._readable() if record.handle not in known]
        if new and (classifier := classifier or self.classifier()):
            texts, familiarity = self.texts(new), self.familiarity()
            with self.store.transaction():
                self.store.model.add(_predictions(new, classifier, classifier.probabilities(texts)))
                mark_strays(self.store, familiarity, new, texts.vectors)
                note_arrivals(self.store, familiarity, new, texts.vectors)
            known = self.store.model.predictions()
        return known

    def classifier(self) -> "Classifier | None":
        """The stored one. If `forget` has erased it, it is fitted on the records that remain."""
        from aggregation.transfer.classifier import Classifier

        self._refit_if_due()
        if (arrays := self.store.model.arrays()) is not None:
            try:
                return Classifier.from_bytes(arrays)
            except ValueError:
                logger.warning("The model in %s is damaged, and is fitted again.", self.store.path)
        records = self._readable()
        if (fitted := self._fit(records, self.texts(records))) is None:
            return None
        self.store.model.keep(fitted.classifier.to_bytes())
        return fitted.classifier

    def shareable_classifier(self) -> "Classifier | None":
        """A function of the task, the published texts and their votes, and of nothing else.

        Each text is encoded alone, since the last bits of a vector can tell of its batch.
        Control questions are left out, because no guarantee covers them.
        """
        published = [item for item in self.published() if not item.answer]
        evidence = self._evidence(published, self.encoder.encode_each)
        return None if evidence is None else self._learner(evidence).classifier({})

    def familiarity(self) -> "Familiarity | None":
        """The stored classifier's map of the records. None if there are too few."""
        if self.classifier() and (found := stored_map(self.store)):
            return found
        found = self._map(self.published(), self._encode, self._readable())
        keep_map(self.store, found)
        return found

    def shareable_familiarity(self) -> "Familiarity | None":
        """It reads what `shareable_classifier` does."""
        published = [item for item in self.published() if not item.answer]
        return self._map(published, self.encoder.encode_each, None)

    def has_news(self) -> bool:
        """Whether there is anything to learn. An answer that leaves with its record is not news."""
        now, before = self._training_data(), self.store.trained_on
        if before is None or before["evidence"] != now["evidence"]:
            return True
        return not set(now["answers"]) <= set(before["answers"])

    def texts(self, records: Sequence[StoredRecord]) -> "Texts":
        from aggregation.transfer.features import Texts

        texts = [record.text for record in records]
        return Texts(self._encode(texts), texts)

    def published(self) -> list[StoredItem]:
        """The texts whose votes count."""
        return [i for i in self.store.items.published() if i.text.strip() and not i.vetoed]

    def _encode(self, texts: list[str]) -> "np.ndarray":
        return self.encoder.encode(texts, scope=PRIVATE)

    def _readable(self) -> list[StoredRecord]:
        return [record for record in self.store.records.all() if record.text.strip()]

    def _training_data(self) -> dict[str, Any]:
        """Hashes of all that a fit learns from, but for the unlabelled records."""
        store, tally = self.store, self.tally
        votes: list[tuple[Any, ...]] = [(v.item, v.worker, v.label) for v in store.votes.all()]
        votes += [(item, *map(sorted, reach)) for item, reach in store.votes.in_part().items()]
        controls = [(item.id, item.answer) for item in self.published() if item.answer]
        rest = () if self.task.rest is None else (self.task.rest,)
        setting = (self.task.labels, hints(self.task), tally.method, tally.target, *rest)
        checked = store.checks.answers().items()
        answers = [*store.reviews.answers().items(), *checked, *(("held out", a) for a in checked)]
        answers += [("known", answer) for answer in store.known.answers().items()]
        answers += store.answers_in_part().items()
        answers += [(record.handle, NO_LABEL) for record in self._given_no_label()]
        return {
            "evidence": store.hash(votes, controls, setting, self.encoder.name),
            "answers": sorted({store.hash(answer) for answer in answers}),
        }

    def _refit_if_due(self) -> "Classifier | None":
        if not self.has_news():
            return None
        store, training_data = self.store, self._training_data()
        records, predictions = self._readable(), []
        texts = self.texts(records)
        if fitted := self._fit(records, texts):
            model = fitted.classifier
            predictions = _predictions(records, model, model.probabilities(texts))
            by_handle = {record.handle: record for record in records}
            known = [by_handle[handle] for handle in self._known_outside_sample(records, texts)]
            predictions += _predictions(known, model, fitted.known_held_out)
            sample = [by_handle[handle] for handle in store.checks.answers()]
            predictions += _predictions(sample, model, fitted.held_out, fitted.before_sample)
        familiarity = self._map(self.published(), self._encode, records) if fitted else None
        # Records that come together with news are still compared with those before them.
        old_map, earlier = stored_map(store), store.model.predictions()
        new = [row for row, record in enumerate(records) if record.handle not in earlier]
        with store.transaction():
            store.model.clear()
            if fitted:
                store.model.keep(fitted.classifier.to_bytes())
            store.model.add(predictions)
            keep_map(store, familiarity)
            mark_strays(store, familiarity, records, texts.vectors)
            note_arrivals(store, old_map, [records[n] for n in new], texts.vectors[new])
            store.trained_on = training_data
        return fitted.classifier if fitted else None

    def _fit(self, records: Sequence[StoredRecord], texts: "Texts") -> "CrossFit | None":
        import numpy as np

        from aggregation.transfer.crossfit import cross_fit

        if (evidence := self._evidence(self.published(), self._encode)) is None:
            return None
        rows = {record.handle: row for row, record in enumerate(records)}
        store = self.store
        reviewed, sampled, known = (
            dict(zip([rows[h] for h in answers], self._coded(answers.values()), strict=True))
            for answers in (
                store.reviews.answers(),
                store.checks.answers(),
                self._known_outside_sample(records, texts),
            )
        )
        for handle, bounds in store.answers_in_part().items():
            if handle in rows:
                least, most = self.task.choices.ticks(bounds)
                reviewed[rows[handle]] = np.where(least == most, least, np.nan)
        with progress("Finding records that are alike", seconds=2):
            learner = self._learner(evidence, texts, (*reviewed, *known, *sampled))
        return cross_fit(learner, reviewed | known, sampled, self.tally.target_column, list(known))

    @property
    def _learner(self) -> "type[Learner | MultilabelLearner]":
        from aggregation.transfer.learner import Learner
        from aggregation.transfer.multilabel_learner import MultilabelLearner

        return MultilabelLearner if self.task.multiple else Learner

    def _coded(self, answers: Iterable[str]) -> tuple[Any, ...]:
        """As the learner takes them: each as its label's number, or as a row of ticks."""
        if self.task.multiple:
            return tuple(self.task.choices.ticks(answers))
        return tuple(map(self.task.labels.index, answers))

    def _known_outside_sample(
        self, records: Sequence[StoredRecord], texts: "Texts"
    ) -> dict[str, str]:
        """In the order in which they are dealt into folds, which owes nothing to the answers."""
        known, sampled = self.store.known.answers(), self.store.checks.answers()
        rows = [n for n, r in enumerate(records) if r.handle in known and r.handle not in sampled]
        handles = [records[rows[n]].handle for n in alike_together(texts.vectors[rows])]
        return {handle: known[handle] for handle in handles}

    def _given_no_label(self) -> list[SampledRecord]:
        return [record for record in self.store.reviews.all() if record.label == NO_LABEL]

    def _map(
        self,
        published: Sequence[StoredItem],
        encode: Callable[[list[str]], "np.ndarray"],
        records: Sequence[StoredRecord] | None,
    ) -> "Familiarity | None":
        """The sample's answers stay out of it, so that they can measure it."""
        from crowdveil.stages.labels.no_label_fits_and_drift.learn import Sightings, fit_familiarity

        labelled, unplaced = by_verdict(self.store, published)
        if records is not None:
            answered = self.store.answers().keys() - self.store.checks.answers().keys()
            labelled += [record.text for record in records if record.handle in answered]
            unplaced += [record.text for record in self._given_no_label()]
        seen = Sightings(*map(encode, (labelled, unplaced, [t for t, _ in hints(self.task)])))
        vectors = None if records is None else encode([record.text for record in records])
        has_rest = self.task.multiple or rest_label(self.task) is not None  # "none" is one
        return fit_familiarity(seen, vectors, has_rest=has_rest)

    def _after_label_changes(
        self, published: Sequence[StoredItem], posteriors: "np.ndarray"
    ) -> "np.ndarray":
        """Add what voided votes still say. NaN marks each label that a change has left open."""
        import numpy as np

        labels, in_part = self.task.labels, self.store.votes.in_part()
        posteriors = posteriors.copy()
        for row, item in enumerate(published):
            if item.id in in_part:
                posteriors[row] = in_part[item.id].ticks(labels)
        if self.task.multiple:  # a label that workers were not offered is unknown, and not absent
            added = cache(self.store.editions.history().added_since)
            editions = self.store.editions.first_offered()
            unoffered = [np.isin(labels, added(editions[item.id])) for item in published]
            posteriors[np.array(unoffered)] = np.nan
        return posteriors

    def _evidence(
        self, published: Sequence[StoredItem], encode: Callable[[list[str]], "np.ndarray"]
    ) -> "Evidence | None":
        import numpy as np

        from aggregation.transfer.features import Texts
        from aggregation.transfer.learner import Evidence

        if not published:
            return None
        posteriors = self.tally.text_posteriors([item.id for item in published])
        if np.isnan(posteriors).all():
            return None
        posteriors = self._after_label_changes(published, posteriors)
        won = np.sum(posteriors > 0.5, axis=0)
        thin = [label for label, n in zip(self.task.labels, won, strict=True) if n < FEW_EXAMPLES]
        texts, hinted = [item.text for item in published], hints(self.task, thin)
        wording = [text for text, _ in hinted]
        return Evidence(
            Texts(encode(texts), texts),
            posteriors,
            Texts(encode(wording), wording) if hinted else None,
            self._coded(answer for _, answer in hinted),
            None if (rest := rest_label(self.task)) is None else self.task.labels.index(rest),
        )


def hints(task: Task, thin: Collection[str] = ()) -> list[tuple[str, str]]:
    """Texts whose label the task itself gives. A bare name such as "no" or "other" is not one.

    The question stands for a bare "yes" only if that is `thin`, since it is a poor example.
    """
    described = []
    for label in task.labels:
        subject = topic(task, label)
        if label in task.descriptions or subject == describe(task, label):
            described.append((describe(task, label), label))
        elif subject and label in thin:
            described.append((subject, label))
    return [*described, *task.examples.items()]


def _predictions(
    records: Sequence[StoredRecord],
    classifier: "Classifier",
    probabilities: "np.ndarray",
    before_sample: "np.ndarray | None" = None,
) -> list[Prediction]:
    before = [None] * len(records) if before_sample is None else before_sample.tolist()
    before = [bytes(guess) if isinstance(guess, list) else guess for guess in before]
    cuts = None if classifier.thresholds is None else classifier.thresholds.astype("<f4").tobytes()
    return [
        Prediction(record.handle, record.digest, row.tobytes(), earlier, thresholds=cuts)
        for record, row, earlier in zip(records, probabilities.astype("<f4"), before, strict=True)
    ]
