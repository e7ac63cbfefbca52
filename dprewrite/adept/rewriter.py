"""The rewriter as its users see it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Self, get_args

from corpus import Encoder
from corpus.errors import CrowdveilError, InputError, require
from corpus.progress import progress
from corpus.tables.cells import clean
from dprewrite.adept.mechanism import MAX_LATENT_SIZE, NoiseKind, calibrate
from dprewrite.adept.vocabulary import split_words
from dprewrite.guarantees import Guarantee, check_choice, compose
from dprewrite.noise import Noise
from dprewrite.noise_scale import check_count, check_delta

if TYPE_CHECKING:
    from dprewrite.adept.model import TrainedRewriter

_CHUNK = 512
_PLACEHOLDERS = ("<NAME>", "<LOCATION>", "<DATE>", "<TIME>", "<EMAIL>", "<PHONE>")


class Adept:
    """Rewrites each text by decoding a clipped, noised summary of it.

        adept = Adept(epsilon=300, delta=1e-6).fit(public_texts)
        rewrites = adept.rewrite(private_texts)

    `epsilon` and `delta` cover all `versions` of a text and, after `fit_private`, the training.
    Laplace noise needs no `delta` with `fit`. `noise="textbook"` and `seed` are for simulations,
    and make the guarantee unreleasable. `encoder` is a frozen `corpus.Encoder` to put in front,
    which lets a rewrite follow the meaning of words that the training text lacks. `latent_size`
    defaults to what the noise allows, and `epochs` to about half a minute's work.
    """

    def __init__(
        self,
        *,
        epsilon: float,
        delta: float = 0.0,
        versions: int = 1,
        noise: NoiseKind = "gaussian",
        seed: int | None = None,
        encoder: Encoder | None = None,
        latent_size: int | None = None,
        epochs: int | None = None,
    ) -> None:
        check_choice("noise", noise, get_args(NoiseKind))
        check_count("versions", versions)
        if delta != 0:
            check_delta(delta)
        if epochs is not None:
            check_count("epochs", epochs)
        if latent_size is not None:
            check_count("latent_size", latent_size)
            if latent_size > MAX_LATENT_SIZE:
                raise InputError(f"latent_size is at most {MAX_LATENT_SIZE}; got {latent_size}.")
        self._epsilon, self._delta = epsilon, delta
        self._encoder, self._latent_size, self._epochs = encoder, latent_size, epochs
        self._noise = Noise(seed)
        self._local = calibrate(noise, epsilon, delta, versions=versions, size=latent_size)
        self._mechanism, self._guarantee = self._local, self._local.guarantee
        self._model: TrainedRewriter | None = None

    @property
    def guarantee(self) -> Guarantee:
        """The cost of training and of rewriting each text once. Read it after fitting."""
        releasable = self._guarantee.releasable and self._noise.releasable
        return replace(self._guarantee, releasable=releasable)

    def fit(
        self,
        public_texts: Iterable[str],
        *,
        validation: Iterable[str] | None = None,
        cache: bool = True,
    ) -> Self:
        """Train on texts that anyone may see: rewrites can repeat them word for word.

        `validation` must be public too, and defaults to a tenth of `public_texts`.
        """
        from dprewrite.adept.pretraining import pretrain

        self._model = pretrain(
            _as_texts(public_texts),
            None if validation is None else _as_texts(validation),
            mechanism=self._local,
            encoder=self._encoder,
            epochs=self._epochs,
            cache=cache,
        )
        self._mechanism, self._guarantee = self._local, self._local.guarantee
        return self

    def fit_private(
        self,
        texts: Iterable[str],
        *,
        vocabulary: Iterable[str] | None = None,
        placeholders: Iterable[str] = _PLACEHOLDERS,
    ) -> Self:
        """Train on the private texts with DP-SGD, which makes the guarantee central.

        Every one of `texts` is charged, whether or not it is then rewritten. Rewrites use only
        `placeholders` and the words of `vocabulary`, by default common English ones. Both must be
        chosen without looking at the private texts, and so must the number of texts.
        """
        require("opacus", extra="dpsgd")
        from dprewrite.adept import private_training

        check_delta(self._delta)
        texts = _as_texts(texts)
        words = private_training.english_words() if vocabulary is None else _as_texts(vocabulary)
        if not texts or not any(map(split_words, words)):
            raise InputError("The adept rewriter has nothing to train on. Give it texts and words.")
        kind, versions = self._local.kind, self._local.versions
        training_delta = self._delta if kind == "laplace" else self._delta / 2
        training = private_training.training_budget(self._epsilon, training_delta)
        mechanism = calibrate(
            kind,
            self._epsilon - training.epsilon,
            self._delta - training_delta,
            versions=versions,
            size=self._latent_size,
        )
        self._model = private_training.train_privately(
            texts,
            [*_as_texts(placeholders), *words],
            plan=private_training.plan_training(len(texts), training, self._epochs),
            mechanism=mechanism,
            encoder=self._encoder,
            noise=self._noise,
        )
        self._mechanism, self._guarantee = mechanism, compose([training, mechanism.guarantee])
        return self

    def rewrite(self, texts: Iterable[str]) -> list[tuple[str, ...]]:
        """The versions of each text, in order. Rewriting a text again spends `guarantee` again.

        An empty text is rewritten like any other, since a gap would show that it was empty.
        """
        from dprewrite.adept.model import private_vectors

        model, mechanism = self._model, self._mechanism
        if model is None:
            raise CrowdveilError("Call fit or fit_private before rewrite.")
        texts = _as_texts(texts)
        rewrites: list[tuple[str, ...]] = []
        with progress("Rewriting", len(texts), "texts") as bar:
            for start in range(0, len(texts), _CHUNK):
                chunk = texts[start : start + _CHUNK]
                latents = list(map(model.encode, chunk, private_vectors(self._encoder, chunk)))
                noisy = mechanism.release(latents, self._noise)
                versions = [model.decode(version, mechanism) for version in noisy.swapaxes(0, 1)]
                rewrites.extend(zip(*versions, strict=True))
                bar.update(len(chunk))
        return rewrites


def _as_texts(texts: Iterable[str]) -> list[str]:
    """The texts as a list, without the characters on which a tokeniser or a hash would fail."""
    if isinstance(texts, str):
        raise InputError("Expected a list of texts, and got one string. Put it in a list.")
    checked = []
    for number, text in enumerate(texts, start=1):
        if not isinstance(text, str):
            raise InputError(f"Text {number} is a {type(text).__name__}. Give a string for each.")
        checked.append(clean(text))
    return checked
