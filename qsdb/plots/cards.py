"""Pictures of structures in a report, each with its caption."""

import base64
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from qsdb.plots.picture import common_widths, draw, encoded
from qsdb.plots.scene import Scene, legend_of

SIZE = 300  # pixels

STYLE = """
.groups { display: flex; flex-wrap: wrap; gap: 1rem } .cards { display: flex; flex-wrap: wrap; gap: 0 1rem }
.group { max-width: 100%; box-sizing: border-box; padding: .7rem 1rem; border: 1px solid #e3e6ea; border-radius: 10px }
.group h3, .legend { width: 0; min-width: 100%; margin: 0 } .group h3 { font-size: 1rem }
figure { width: 11rem; max-width: 100%; margin: .4rem 0 } figure img { display: block; width: 100% }
figcaption, .legend { color: #52606d; font-size: 13px } figcaption b { color: #1f2933; font-size: 15px }
figcaption p { margin: .1rem 0 } .legend span { margin-right: .8em }
.legend i { display: inline-block; width: .75em; height: .75em; margin-right: .3em; border-radius: 50% }
"""


class Card(NamedTuple):
    id: str  # by which the report's tables link to it
    title: str
    lines: Sequence[str]
    scene: Scene | None  # None if its atoms are not stored


class CardGroup(NamedTuple):
    """Structures in one orientation, at one scale."""

    id: str
    heading: str
    cards: Sequence[Card]


def cards_html(groups: Sequence[CardGroup], anchors: Mapping[str, str]) -> str:
    return '<div class="groups">\n' + "\n".join(_group(each, anchors) for each in groups) + "\n</div>"


def _group(group: CardGroup, anchors: Mapping[str, str]) -> str:
    scenes = [card.scene for card in group.cards if card.scene]
    widths = dict(zip(scenes, common_widths([each.half_width for each in scenes]), strict=True))
    cards = "\n".join(_card(card, anchors[card.id], widths) for card in group.cards)
    names = (f'<span><i style="background: {k}"></i>{escape(name)}</span>' for k, name in legend_of(scenes).items())
    return (
        f'<div class="group" id="{anchors[group.id]}"><h3>{escape(group.heading)}</h3>\n'
        f'<div class="cards">{cards}</div>\n<p class="legend">{" ".join(names)}</p></div>'
    )


def _card(card: Card, anchor: str, widths: Mapping[Scene, float]) -> str:
    picture = "<p>Its atoms are not stored.</p>"
    if card.scene:
        data = base64.b64encode(encoded(draw(card.scene, size=SIZE, half_width=widths[card.scene]), "webp")).decode()
        picture = f'<img alt="{escape(card.title)}" src="data:image/webp;base64,{data}">'
    lines = "".join(f"<p>{escape(line)}</p>" for line in card.lines)
    return f'<figure id="{anchor}">{picture}<figcaption><b>{escape(card.title)}</b>{lines}</figcaption></figure>'
