"""Write a job's classifier to a folder, with a model card."""

from functools import partial
from pathlib import Path

from corpus.errors import InputError
from corpus.models.downloads import REVISIONS
from crowdveil import pipeline
from crowdveil.exported_model.encoder_to_onnx import convert_encoder
from crowdveil.exported_model.fit_word_shortcut import fit_word_shortcut
from crowdveil.exported_model.folder import package_name, require_room, write_folder
from crowdveil.exported_model.runtime.files import Description
from crowdveil.exported_model.runtime.predictor import PROBE
from crowdveil.report import job_statistics, model_card
from crowdveil.stage_context import Job
from crowdveil.stages.labels.label_records import voters
from dprewrite.label_topics_and_rest import has_rest


def export_model(job: Job, path: Path, *, shareable: bool) -> Path:
    """Nothing that goes into a shareable folder may be computed from a record or an answer."""
    store, settings, task = job.store, job.settings, job.inputs.task
    public, encoder = job_statistics.published(store, settings), job.encoder.name
    require_room(path)
    if shareable:
        _require_guarantee(job, public)
        classifier = job.trainer.shareable_classifier()
    else:
        if not public.labelled or job.trainer.has_news():
            pipeline.label(job)  # so that labels.csv, the card's figures and the model agree
            pipeline.write_report(job)
        classifier = job.trainer.classifier()
    if classifier is None:
        raise InputError("No published text has a label, so there is no model to export.")
    familiarity = job.trainer.shareable_familiarity() if shareable else job.trainer.familiarity()
    arrays = classifier.arrays() | (familiarity.arrays() if familiarity else {})
    if not shareable:
        records = job.trainer.texts([r for r in store.records.all() if r.text.strip()])
        arrays |= fit_word_shortcut(classifier, familiarity, records)
    encoder_folder = Path(encoder).expanduser()
    about = Description(
        question=task.question,
        labels=list(task.labels),
        shareable=shareable,
        voters=voters(store, settings),
        encoder=encoder_folder.name if encoder_folder.is_dir() else encoder,
        encoder_revision=REVISIONS.get(encoder),
        probe=job.encoder.encode_each([PROBE])[0].tolist(),
    )
    # So that `forget` can find what a kill leaves half written.
    store.exports = sorted({*(store.exports or ()), str(path.resolve())})
    # An encoder in a folder may have been tuned on private texts, so it is never shared.
    has_encoder = not (shareable and encoder_folder.is_dir())
    use = model_card.use(
        about, package_name(path), has_encoder=has_encoder, has_rest=has_rest(task)
    )
    if shareable:
        text = model_card.shareable(about, task, public)
    else:
        about.text_columns, about.id_column = settings.data.text_columns, settings.data.id
        answers, in_part = len(store.answers()), len(store.answers_in_part())
        text = model_card.private(about, task, public, store.results or {}, answers, in_part)
    write_encoder = partial(convert_encoder, job.encoder) if has_encoder else None
    write_folder(path, about, arrays, f"{text}\n{use}", write_encoder)
    return path


def _require_guarantee(job: Job, public: job_statistics.Published) -> None:
    guarantees = [release.guarantee for release in job.store.releases.all()]
    if not all(guarantees):
        reason = "its texts were shown with no guarantee, so a model of them has none either"
    elif not public.may_share or not all(g and g.releasable for g in guarantees):
        reason = (
            "it is a simulation, whose texts and votes were drawn from the records at no charge"
        )
    else:
        return
    raise InputError(
        f"This job has no shareable model: {reason}. Export it without --shareable, and keep it "
        "as private as the records."
    )
