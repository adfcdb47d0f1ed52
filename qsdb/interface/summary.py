"""An interface in words and plain units, as a paper would give it."""

from collections.abc import Mapping

SUMMARIZED = ("area", "apolar_share", "core_residues", "hydrogen_bonds", "salt_bridges", "ring_order")


def summarize(features: Mapping[str, float | None]) -> str | None:
    """None for one that has no features but its area."""
    known = {name: value for name, value in features.items() if value is not None}
    if "apolar_share" not in known:
        return None
    counts = [("core_residues", "core residue"), ("hydrogen_bonds", "hydrogen bond"), ("salt_bridges", "salt bridge")]
    parts = [f"{known['area']:.0f} Å², {known['apolar_share']:.0%} apolar"]
    parts += [f"{known[name]:.0f} {noun}{'' if known[name] == 1 else 's'}" for name, noun in counts if name in known]
    order = known.get("ring_order")
    if order == 0:
        parts.append("closes no ring")
    elif order and order > 1:
        parts.append(f"{order:.0f}-fold axis")
    return ", ".join(parts)
