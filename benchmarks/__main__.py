"""Run the named benchmarks, or all of them: python -m benchmarks [NAME...]."""

import subprocess
import sys
from pathlib import Path

HEADER = {"commands": "| Elapsed time, warm | Command | Python function |"}

available = [path.stem.removeprefix("bench_") for path in sorted(Path(__file__).parent.glob("bench_*.py"))]
for name in sys.argv[1:] or available:
    print(f"\n## {name}\n\n{HEADER.get(name, '| Measure | Result | Target |')}\n|---|---|---|", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.bench_{name}"], check=True)
