"""The dialogue that OpenCode, Gemini CLI and Cline are recorded on."""

from tests.support.world import wait_until

FIX = "The cart total is wrong for two items. Please fix it."
NARRATION = "I will run the check first."
QUESTION, CHOICES = "How should prices be stored?", ("Floats", "Decimals")
TYPED_ANSWER = 'Neither: integer cents, as in "1999" for €19.99'
FIXED = "Fixed: the discount was taken once per item.\n\nPrices are now integer cents."
CLEAN, REFUSAL, LEFT = "Clean up.", "Never delete build, it is a mount", "I left build alone."
PLAN_IT = "Plan the move to a new tax table."
PLAN = "1. Add the table.\n2. Copy the rates.\n3. Drop the old one."
OBJECTION, PLANNED = "Keep the old table for a month", "The plan is ready."
SUMMARY = "So far the cart was fixed."
LATER, LATER_ANSWER = "Is rounding done per line?", "No, once per order."
IN_FORK, FORK_ANSWER = "What if we used Decimal?", "It would need a JSON encoder."
SCRIPTED, SCRIPTED_ANSWER = "count", "There are two files."

CHECK = "python3 check.py"
CHECK_ERROR = "AssertionError: total is 10, not 20"
MENDED_CART = "def total(prices, discount):\n    return sum(prices) - discount\n"
FILES = {
    "cart.py": MENDED_CART.replace("- discount", "- discount * len(prices)"),
    "check.py": "from cart import total\n\ngot = total([10, 20], 10)\n"
    "assert got == 20, f'total is {got}, not 20'\n",
}


def wait_for(find):
    return wait_until(find, seconds=120, every=0.2)
