"""The keys of the grid's IPA keyboard: the symbols that an ordinary keyboard lacks."""

from bidaku.stimuli.speech.kal.inventory import NAMES

_KEYS = {
    "Syllables": """. syllable break, ˈ primary stress, ˌ secondary stress, ː long, ˑ half-long""",
    "Vowels": """ɪ near-close front, ɛ open-mid front, æ near-open front, ə schwa,
        ʌ open-mid back unrounded, ɑ open back, ɔ open-mid back rounded, ʊ near-close back,
        ɚ r-coloured schwa, ɝ r-coloured open-mid central, ʏ near-close front rounded,
        ø close-mid front rounded, œ open-mid front rounded, ɶ open front rounded, ɨ close central,
        ʉ close central rounded, ɘ close-mid central, ɵ close-mid central rounded,
        ɜ open-mid central, ɞ open-mid central rounded, ɐ near-open central,
        ɯ close back unrounded, ɤ close-mid back unrounded, ɒ open back rounded""",
    "Fricatives": """ʃ voiceless postalveolar, ʒ voiced postalveolar,
        tʃ voiceless postalveolar affricate, dʒ voiced postalveolar affricate, θ voiceless dental,
        ð voiced dental, ɸ voiceless bilabial, β voiced bilabial, ʂ voiceless retroflex,
        ʐ voiced retroflex, ɕ voiceless alveolo-palatal, ʑ voiced alveolo-palatal,
        ç voiceless palatal, ʝ voiced palatal, ɣ voiced velar, χ voiceless uvular, ʁ voiced uvular,
        ħ voiceless pharyngeal, ʕ voiced pharyngeal, ɦ voiced glottal, ɬ voiceless lateral,
        ɮ voiced lateral""",
    "Sonorants": """ŋ velar nasal, ɹ alveolar approximant, ɱ labiodental nasal, ɳ retroflex nasal,
        ɲ palatal nasal, ɴ uvular nasal, ɾ alveolar tap, ɽ retroflex flap, ʙ bilabial trill,
        ʀ uvular trill, ʋ labiodental approximant, ɻ retroflex approximant, ɰ velar approximant,
        ɥ labial-palatal approximant, ʍ voiceless labial-velar, ɭ retroflex lateral,
        ʎ palatal lateral, ʟ velar lateral""",
    "Stops": """ʔ glottal, ʈ voiceless retroflex, ɖ voiced retroflex, ɟ voiced palatal,
        ɢ voiced uvular, ɓ bilabial implosive, ɗ alveolar implosive, ʄ palatal implosive,
        ɠ velar implosive, ʘ bilabial click, ǀ dental click, ǃ postalveolar click,
        ǂ palatal click, ǁ lateral click""",
    "Marks": """ʰ aspirated, ʷ labialised, ʲ palatalised, ˠ velarised, ˤ pharyngealised,
        ʼ ejective, \u0303 nasalised, \u0325 voiceless, \u0329 syllabic, \u032a dental,
        \u0330 creaky, \u0324 breathy, \u0361 tie bar""",
    "Tones": """˥ extra high, ˦ high, ˧ mid, ˨ low, ˩ extra low""",
}


def ipa_keys() -> dict[str, list[tuple[str, str, bool]]]:
    """Return each row's keys: a symbol, its name, and whether it is a built-in voice's phone."""
    keys = {
        row: [key.strip().split(" ", 1) for key in text.split(",")] for row, text in _KEYS.items()
    }
    return {row: [(x, name, x in NAMES) for x, name in own] for row, own in keys.items()}
