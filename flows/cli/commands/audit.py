"""`crowdveil audit`: try to tell neighbouring inputs apart, and compare the result with ε."""

import math

import click

from corpus.errors import CrowdveilError


@click.command()
@click.argument("mechanisms", nargs=-1)
@click.option("--epsilon", default=1.0, show_default=True, help="The ε to claim and to test.")
@click.option("--delta", default=1e-3, show_default=True, help="A smaller δ needs more trials.")
@click.option("--versions", default=1, show_default=True, help="For adept and nearest.")
@click.option("--trials", default=20_000, show_default=True, help="Runs on each of two inputs.")
@click.option("--confidence", default=0.99, show_default=True, help="Of each lower bound.")
@click.option("--seed", type=int, help="Fast and repeatable, but skips the real samplers.")
def command(
    mechanisms: tuple[str, ...],
    epsilon: float,
    delta: float,
    versions: int,
    trials: int,
    confidence: float,
    seed: int | None,
) -> None:
    """Test the mechanisms' ε with a distinguishing attack.

    MECHANISMS are any of adept, nearest and synthetic, or one attack by its printed name; the
    default is all. It reads none of your data and spends no budget. It exits 1 if a lower bound
    on ε passes the claim. An audit can refute a guarantee, and can never prove one.
    """
    from dprewrite.audit import audit
    from dprewrite.audit.games import GAMES
    from dprewrite.guarantees import check_choice

    families = {name: name.partition("-")[0] for name in GAMES}
    for wanted in mechanisms:
        check_choice("A mechanism", wanted, tuple(sorted({*families, *families.values()})))
    names = [name for name in GAMES if not mechanisms or {name, families[name]} & set(mechanisms)]

    refuted = []
    for name in names:
        finding = audit(
            name,
            epsilon=epsilon,
            delta=delta,
            versions=versions,
            trials=trials,
            confidence=confidence,
            seed=seed,
        )
        if finding.refuted:
            refuted.append(name)
            verdict = "REFUTED"
        elif finding.reach <= finding.claim.epsilon:
            verdict = f"untested: {trials:,} trials can show no more than {finding.reach:.1f}"
        else:
            verdict = "not refuted"
        click.echo(
            f"{name:18}  claims ε = {finding.claim.epsilon:<5.3g}, δ = {finding.claim.delta:<5g}  "
            f"measured ε ≥ {math.floor(finding.lower_bound * 1000) / 1000:.3f} "
            f"with {confidence * 100:.10g}% confidence  {verdict}"
        )
    if seed is not None:
        click.echo("The noise was seeded, so the samplers of a real release were not tested.")
    if refuted:
        raise CrowdveilError(
            f"The audit refuted the guarantee of {', '.join(refuted)}. Run it again to rule out "
            "chance. If it repeats, publish nothing with that rewriter, and report the fault."
        )
