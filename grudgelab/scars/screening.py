"""Seeing to it that nothing is saved before a redaction setting has been applied to it."""

from msgspec.structs import replace

from grudgelab.errors import InputError
from grudgelab.scars.cassette import Cassette
from grudgelab.scars.redaction import redact_cassette, redact_trace
from grudgelab.scars.scar import Scar, Trials
from grudgelab.scars.trace import Trace


def screened_trace(trace: Trace) -> Trace:
    return trace if trace.screened else redact_trace(trace)


def screened_cassette(cassette: Cassette) -> Cassette:
    return cassette if cassette.screened else redact_cassette(cassette)


def screened_scar(scar: Scar) -> Scar:
    cassette, admission, shrink = screened_cassette(scar.cassette), scar.admission, scar.shrink
    proved_or_shrunk = admission is not None or shrink is not None
    if (proved_or_shrunk and _needs_redaction(scar.cassette)) or (
        shrink and _needs_redaction(shrink.original)
    ):
        raise InputError(
            f"The Scar {scar.id} holds secrets, and redacting them now would change the world "
            "that was shrunk or proved. Apply redact_cassette first, then shrink and admit."
        )
    if admission:
        admission = replace(admission, bad=_trials(admission.bad), fixed=_trials(admission.fixed))
    controls = tuple(map(screened_trace, scar.controls))
    return replace(scar, cassette=cassette, admission=admission, controls=controls)


def _needs_redaction(cassette: Cassette) -> bool:
    return screened_cassette(cassette).digest != cassette.digest


def _trials(trials: Trials) -> Trials:
    return replace(trials, example=trials.example and screened_trace(trials.example))
