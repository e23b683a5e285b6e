"""Everyone in the race. To add a peer, write a module like these and list it in PEERS."""

from benchmarks.entrants import (
    celer,
    cyanure,
    e01loss,
    glum,
    liblinear,
    liblinear_process,
    ours,
    readsparse,
    rehline,
    scikit_learn,
    skglm,
    snapml,
)

OURS = ours.SEPARATRIX
PEERS = [
    scikit_learn.SCIKIT_LEARN,
    liblinear.MULTICORE,
    liblinear.OFFICIAL,
    liblinear_process.PROGRAM,
    snapml.SNAPML,
    rehline.REHLINE,
    glum.GLUM,
    scikit_learn.INTELEX,
    cyanure.CYANURE,
    celer.CELER,
    skglm.SKGLM,
    readsparse.READSPARSE,
    e01loss.E01LOSS,
]
ENTRANTS = {entrant.name: entrant for entrant in [OURS, *PEERS]}
