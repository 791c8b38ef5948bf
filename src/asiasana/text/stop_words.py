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
# The library's Swedish list has "sex", "beslut" and "rätt".
_SWEDISH = """
    alla allt alltid alltså andra annan annat att av bara bland blev bli blir blivit både båda de
    dem den denna deras dess dessa det detta dig din dina dit ditt dock du då där därför efter
    eftersom ej eller en enligt er era ert ett fanns fick finnas finns fler flera fram från få får
    fått för före genom gjorde gjort gör göra ha hade haft han hans har hela heller henne hennes
    hit hon honom hos hur här i icke igen in inför inga ingen inget innan inom inte ja jag ju kan
    kanske kring kunde kunna kunnat man med medan mellan men mer mest mig min mina mitt mot mycket
    många måste nej ner ni nog nu någon något några när och också ofta olika om oss på redan samma
    samt sedan sig sin sina sitt själv ska skall skulle som så sådan sådana sådant till tills
    under upp ur ut utan vad var vara varför varit varje vars vart vem vi via vid vilka vilken
    vilket vill vår våra vårt åt än ännu är även över
"""
# Stop words that name a subject often enough: "voi" is butter and "får" sheep.
_ALSO_NOUNS = frozenset({"voi", "voin", "får", "vår", "vara"})
# Forms of nouns that have hardened into adverbs and postpositions.
_FINNISH_FORMULAS = """
    aikana aikaan aluksi alussa ansiosta avulla esimerkiksi johdosta kannalta kautta kohdalla
    kuluessa lisäksi lopuksi lopulta mielestä mielestäni mukana myötä osalta osana perusteella
    pohjalta puitteissa puolesta päällä päästä seurauksena sijaan sijasta suhteen takia tavalla
    toimesta tosin varassa välillä yhdessä yhteydessä
"""


def function_words_of(language: str) -> frozenset[str]:
    """The words that are no mention of a concept, whatever noun they look like."""
    own = {"fi": _FINNISH + _FINNISH_FORMULAS, "en": _ENGLISH, "sv": _SWEDISH}
    return frozenset(own.get(language, "").split()) - _ALSO_NOUNS


def stop_words_of(language: str, analyzer: str) -> frozenset[str]:
    if (language, analyzer) == ("sv", "simplemma"):  # models of other analyzers hold the library's
        return frozenset(_SWEDISH.split())
    if language in ("ja", "ko", "zh"):  # a word there is one character, which says too little
        return frozenset()
    if own := {"fi": _FINNISH, "en": _ENGLISH}.get(language):
        return frozenset(own.split())
    return frozenset(safe_get_stop_words({"no": "nb", "nn": "nb"}.get(language, language)))
