"""A family's colour. It follows from the name alone, so it stays when languages or families are added."""

import seaborn as sns
from matplotlib.colors import to_hex

from isogloss.seeds import stable_hash

# Okabe and Ito's colours, then Paul Tol's muted ones: both sets were made for colour-blind readers.
HUES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933")
_MORE = ("#AA4499", "#661100", "#117733", "#000000", "#CC6677", "#6699CC")
_FAMILIES = (
    *("germanic", "romance", "slavic", "indo-aryan", "semitic", "turkic", "bantu", "iranian", "austronesian"),
    *("uralic", "sinitic", "dravidian", "atlantic-congo", "japonic", "koreanic"),
)
_KNOWN = dict(zip(_FAMILIES, HUES + _MORE, strict=True))


def family_colour(name: str) -> str:
    if (folded := name.casefold()) in _KNOWN:
        return _KNOWN[folded]
    shade, hue = divmod(stable_hash("colour", folded) % 36, 12)
    return to_hex(sns.husl_palette(12, h=shade / 36, s=0.85, l=(0.35, 0.5, 0.63)[shade])[hue])


def hues(count: int) -> list[str]:
    """Return distinct colours for things that are not families, such as variants."""
    return [*HUES, *sns.color_palette("husl", max(count - len(HUES), 1)).as_hex()][:count]
