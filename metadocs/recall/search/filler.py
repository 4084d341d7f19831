"""Words that say nothing about what a query is after."""

from metadocs.base import language

_ENGLISH = """
again am anything aren being best cannot couldn didn doesn doing don ever gets getting go going
good hasn having he her here him his isn keep know let like look looks may might mine most much
must need nor off ok okay onto ours over please really shall she someone something still such tell
thanks thing things upon use used using versus via vs want wasn way whether whom whose without won
yes
"""
# Spanish, Portuguese, French, Italian and German, less those that are also terms of the trade.
_OTHERS = """
al como con cual cuando de del donde el en es esta la las lo los para pero por porque que se un
una y da dos em nao uma au aux avec ce dans des du est et je le les nous ou pas pour pourquoi qui
sur une che della di il non auf das dem den der ein eine fur ich im ist mit nicht und von warum
wie wir wo zu
"""
_CHINESE = "什么 为什 怎么 如何 我们 这个 那个 一个 可以 是否 哪里 在哪 的是 么办 解决 请问"

FILLER = language.FILLER | frozenset(f"{_ENGLISH} {_OTHERS} {_CHINESE}".split())
