from random import Random

import pytest

from bidaku.errors import UserError
from bidaku.notes import Caution, collecting
from bidaku.tables import decode_text, using_encoding

LISTS = {
    "windows-1252": "fenêtre garçon été forêt château élève",
    "mac-roman": "Mädchen Bäume größer Tür schön Straße",
    "windows-1254": "ağaç ışık kuş çiçek güneş öğrenci",
    "windows-1251": "молоко берёза улица яблоко звезда щука",
    "windows-1253": "θάλασσα ήλιος δέντρο νερό ψωμί σπίτι",
    "windows-1255": "שולחן חלון ילדה תפוח מים לחם",
    "windows-1256": "كتاب مدرسة شمس قمر بيت ماء",
    "cp932": "猫 犬 学校 水 山 先生",
    "cp949": "고양이 학교 사과 바다 하늘 나무",
    "gb18030": "学校 苹果 朋友 老师 太阳 电话",
}


def as_list(words):
    return "word,group\r\n" + "".join(f"{word},a\r\n" for word in words.split())


def read(content):
    with collecting() as notes:
        return decode_text(content, "list.csv"), notes


@pytest.mark.parametrize("encoding", LISTS)
def test_a_list_in_a_code_page_reads_as_its_words_and_the_guess_is_shown(encoding):
    text, [said] = read(as_list(LISTS[encoding]).encode(encoding))
    assert text == as_list(LISTS[encoding])
    assert isinstance(said, Caution)
    assert f"taken to be {encoding}" in said
    assert all(word in said for word in LISTS[encoding].split())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("chosen", ["", "cp1251"])
def test_unicode_needs_no_remark_and_no_setting_spoils_it(encoding, chosen):
    with using_encoding(chosen):
        assert read(as_list("ʃiː θæŋ b?d").encode(encoding)) == (as_list("ʃiː θæŋ b?d"), [])


def test_ipa_after_a_long_stretch_of_ascii_is_still_utf8():
    assert read(("ba,1\n" * 100_000 + "ʃa,1\n").encode())[0].endswith("ʃa,1\n")


def test_a_chosen_encoding_overrides_the_guess():
    with using_encoding("CP1257"):
        text, [said] = read(as_list("ąžuolas").encode("cp1257"))
    assert text == as_list("ąžuolas")
    assert said == "list.csv was read as windows-1257 (Baltic), as asked: ąžuolas."
    assert not isinstance(said, Caution)


def test_a_short_list_of_kana_which_detection_misses_is_flagged_and_can_be_chosen():
    content = (kana := as_list("ねこ さくら みず")).encode("cp932")
    assert isinstance(read(content)[1][0], Caution)
    with using_encoding("shift_jis"):
        assert read(content)[0] == kana


@pytest.mark.parametrize("vowels", ["aeiouéè", "aeiouäöü"])
def test_western_nonce_words_stay_western(vowels):
    rng = Random(0)
    for _ in range(20):
        nonce = (
            "".join(rng.choice("ptkbdgml") + rng.choice(vowels) for _ in "12") for _ in range(8)
        )
        words = as_list(" ".join(nonce))
        assert read(words.encode("cp1252"))[0] == words


def test_a_central_european_list_is_flagged_with_its_own_reading_and_can_be_chosen():
    content = (czech := as_list("čaj řeka město kůň pět")).encode("cp1250")
    [said] = read(content)[1]
    assert isinstance(said, Caution)
    assert "In windows-1250 (Central European) they would be: čaj, řeka" in said
    with using_encoding("windows-1250"):
        assert read(content)[0] == czech


def test_the_words_shown_include_a_rare_letter():
    words = " ".join([*(f"été{n}" for n in range(30)), "garçon"])
    assert "garçon" in read(as_list(words).encode("cp1252"))[1][0]


def test_a_byte_that_the_chosen_encoding_lacks_is_named_by_line():
    with using_encoding("utf-8"), pytest.raises(UserError, match=r"list\.csv:3: this is not utf-8"):
        read(as_list("ba été").encode("cp1252"))


@pytest.mark.parametrize("name", ["klingon", "unicode_escape", "rot13", "a\0"])
def test_only_a_character_set_can_be_chosen(name):
    with pytest.raises(UserError, match="is not an encoding"), using_encoding(name):
        pass


def test_ipa_that_excel_turned_into_question_marks_is_named():
    _, [said] = read(as_list("ʃip bəd ba кот").encode("cp1252", "replace"))
    assert isinstance(said, Caution)
    assert "“?” in place of letters: ?ip, b?d, ???. Excel" in said


def test_questions_and_addresses_are_not_taken_for_lost_letters():
    assert read(b"Is it a word? Really???\nhttps://example.org/?PID=1\n?\n")[1] == []
