"""ProMod3's default pipeline, for the system's Python: TEMPLATE.pdb ALIGNMENTS.json MODEL.pdb.

The JSON maps each template chain to its two aligned rows, the target's first. The CPU seconds of the modelling are
printed, without those of the imports.
"""

import json
import sys
import time
from pathlib import Path

from ost import io, seq
from promod3 import modelling

template_path, alignments_path, model_path = sys.argv[1:]
template = io.LoadPDB(template_path)
start = time.process_time()
alignments = seq.AlignmentList()
for name, (target_row, template_row) in json.loads(Path(alignments_path).read_text()).items():
    alignment = seq.CreateAlignment(seq.CreateSequence("target", target_row), seq.CreateSequence(name, template_row))
    alignment.AttachView(1, template.Select(f"cname={name}"))
    alignments.append(alignment)
model = modelling.BuildFromRawModel(modelling.BuildRawModel(alignments))
print(time.process_time() - start)
io.SavePDB(model, model_path)
