"""Score pairs of files with OpenStructure, under the Python that has it: A1 B1 A2 B2...

Prints, for each pair, qs_global and the CPU seconds that scoring took, ClustalW's included and loading left out.
"""

import os
import sys

import ost
from ost import conop, io
from ost.mol.alg import qsscoring

ost.PushVerbosityLevel(0)
conop.SetDefaultLib(conop.CompoundLib.Load("/var/cache/openstructure/compounds.chemlib"))  # where Debian keeps it
for first, second in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    entities = io.LoadPDB(first, fault_tolerant=True), io.LoadPDB(second, fault_tolerant=True)
    start = sum(os.times()[:4])
    try:
        score = qsscoring.QSscorer(*entities).global_score
    except qsscoring.QSscoreError:
        score = float("nan")
    print(score, sum(os.times()[:4]) - start)
