"""Making one entry of two that tell the same story."""

from collections.abc import Iterable
from itertools import zip_longest

from metadocs.entries.entry import MAX_RECEIPTS, Entry, Receipt

MAX_JOINED_RECEIPTS = 2 * MAX_RECEIPTS


def joined(kept: Entry, absorbed: Entry, more: Iterable[Receipt] = ()) -> Entry:
    """The words of `kept`, with the receipts and basis of both. `more` get what room is left."""
    # In turns, newest first, so that an entry which was joined before cannot crowd out the other.
    turns = zip_longest(reversed(kept.receipts), reversed(absorbed.receipts))
    both = [receipt for turn in turns for receipt in turn if receipt]
    wanted = list(dict.fromkeys([*both, *more]))[:MAX_JOINED_RECEIPTS]
    if not kept.hand_edited:
        kept = kept.without_receipts(lambda receipt: receipt not in wanted)
    entry = kept.with_receipts(wanted, MAX_JOINED_RECEIPTS)
    basis = kept.basis.after(absorbed.basis)
    if basis == kept.basis:
        return entry
    return entry.with_id(kept.id).with_keys(**basis.as_comment())
