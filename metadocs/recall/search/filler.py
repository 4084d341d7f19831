"""Words that say nothing about what a query is after."""

_ENGLISH = """
a about after again all also am an and any anything are aren as at be because been before being
best but by can cannot could couldn did didn do does doesn doing don each ever for from get gets
getting go going good got had has hasn have having he her here him his how i if in into is isn it
its just keep know let like look looks may me might mine more most much must my need no nor not
now of off ok okay on once one only onto or our ours out over please really shall she should so
some someone something still such tell than thanks that the their them then there these they thing
things this those to too up upon us use used using versus very via vs want was wasn way we were
what when where whether which while who whom whose why will with without won would yes you your
"""
# Spanish, Portuguese, French, Italian and German, less those that are also terms of the trade.
_OTHERS = """
al como con cual cuando de del donde el en es esta la las lo los para pero por porque que se un
una y da dos em nao uma au aux avec ce dans des du est et je le les nous ou pas pour pourquoi qui
sur une che della di il non auf das dem den der ein eine fur ich im ist mit nicht und von warum
wie wir wo zu
"""
_CHINESE = "什么 为什 怎么 如何 我们 这个 那个 一个 可以 是否 哪里 在哪 的是 么办 解决 请问"

FILLER = frozenset(f"{_ENGLISH} {_OTHERS} {_CHINESE}".split())
