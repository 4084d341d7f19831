"""What is said in the recorded home, and what the model makes of it."""

from tests.support.stories import operation


def note(title, text, quote=None, **fields):
    fields = {"type": "fact", "scope": "project", **fields}
    return operation("ADD note", quote or text, title=title, text=text, **fields)


# Each is both a line of dialogue and the text of the note with that title.
FACTS = {
    "Invoice numbers": "Invoice numbers restart every January with the year as their prefix",
    "Refund window": "Customers may ask for a refund within fourteen days of delivery",
    "Fax gateway": "Reminders leave through an old fax gateway in the basement",
    "Ledger backups": "The ledger is copied to cold storage each Friday evening",
    "Paper statements": "Paper statements are printed by a bureau across town",
    "Tax rounding": "Tax is rounded once for each line and never on the total",
    "Dunning letters": "Dunning letters come in three grades of rising sternness",
    "Office plants": "The ferns beside the printer get watered on alternate mornings",
    "Currency table": "Exchange rates are fetched at noon from the central bank",
    "Audit trail": "Auditors read a separate replica that lags by one hour",
    "Credit notes": "A credit note always points back at its original invoice",
    "Late fees": "Late fees begin accruing after a grace period of ten days",
    "Bank holidays": "Direct debits skip bank holidays and move to the following weekday",
    "Gift cards": "Gift cards cannot be combined with seasonal vouchers",
    "Basket size": "A basket holds at most fifty distinct articles",
    "Parcel labels": "Parcel labels need the recipient's postcode in large type",
    "Payment terms": "Wholesale buyers settle their accounts at the end of each quarter",
    "Draft posts": "Unpublished posts stay hidden from the feed until their date arrives",
    "Stock counts": "Warehouse shelves are counted by hand every spring",
}
ERROR = "KeyError: 'settlement_date'"
BUG_PROMPT = f"The export dies with {ERROR}, please look"
BUG_ANSWER = "Cancelled orders in `export/rows.py` lack that column. They are skipped now."
BUG = operation(
    "ADD bug",
    "lack that column",
    title="The export died on cancelled orders",
    symptom=f"`{ERROR}`",
    cause="Cancelled orders in `export/rows.py` lack that column.",
    fix="Skip cancelled orders.",
    proof="The export ran through.",
    dead_ends="The time zone was not at fault.",
    tags="export, orders",
)
PREFERENCE = "Always write my commit messages in British English"


def fact(title):
    return note(title, FACTS[title])
