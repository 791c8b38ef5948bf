"""Words that carry no subject."""

from stop_words import safe_get_stop_words

# The library's lists for these two are full of subjects: "fire", "computer", "alusta", "apu".
_FINNISH = """
    ei eivät eli emme en ennen entä esim et ette että he heidän heille hyvin hän hänen hänelle
    häntä ilman itse ja jo joiden joita joka jolla jonka jos jossa josta jota jotka jotta juuri
    jälkeen kaikki kanssa koska kuin kuinka kun me meidän meillä mikä miksi minulla minun minä
    missä mistä miten mitä mm mukaan mutta muu muut muuta myös ne niiden niin niistä niitä noin
    nyt näiden näitä nämä ole olemme olen olet oli olisi olivat olla olleet ollut on onko ovat
    paljon pitää saa saada se sekä sen siellä sieltä siihen siinä siis siitä sillä sinun sinä
    sitten sitä tai te tulee tuo tähän tämä tämän tässä tästä tätä vaan vai vaikka vain varten
    vielä voi voida voidaan voin voisi voit voivat vuoksi yli
"""
_ENGLISH = """
    a about above across after again against all almost along also although always am among an and
    another any are around as at be because been before being below between both but by can cannot
    could did do does doing done down during each either else even ever every few for from further
    had has have having he hence her here hers herself him himself his how however i if in into is
    it its itself just least less many may me might more most much must my myself neither no nor
    not now of off often on once only onto or other others our ours out over own per rather same
    several shall she should since so some such than that the their theirs them themselves then
    there thereby therefore these they this those though through throughout thus to too toward
    towards under until up upon us very via was we well were what when where whereas whether which
    while who whom whose why will with within without would yet you your yours
"""


def stop_words_of(language: str) -> frozenset[str]:
    if own := {"fi": _FINNISH, "en": _ENGLISH}.get(language):
        return frozenset(own.split())
    return frozenset(safe_get_stop_words({"no": "nb", "nn": "nb"}.get(language, language)))
