"""The fixed phrases with which a run begins and ends."""

from typing import Annotated, Literal

from pydantic import Field, field_serializer

from bidaku.asking import Ask
from bidaku.options import Options
from bidaku.study.wording.catalogue import LANGUAGES, is_english


class LinkWording(Options):
    """What the server writes into the page that a study's link opens."""

    language: Annotated[
        str,
        Ask(
            "Language of the study",
            first=True,
            offers=LANGUAGES,
            hint="Buttons, usual prompts and ready-made questions follow it. A language model "
            "made the translations: have a speaker check them, and correct any under More. "
            "The built-in voice stays American: see Voice.",
        ),
    ] = Field("en", pattern=r"^[A-Za-z0-9-]{2,20}$")
    direction: Annotated[
        Literal["ltr", "rtl"],
        Ask(
            "Direction of writing",
            offers={"ltr": "Left to right", "rtl": "Right to left"},
            words={"": "As the language is written"},
        ),
    ] = "ltr"
    agree: str = "I agree, and want to take part"
    decline: str = "I do not want to take part"
    declined: str = "You have not joined the study, and nothing was saved. You can close this page."
    begin: str = "Begin"
    needs_script: str = "This study needs JavaScript. Turn it on, then reload this page."
    draft: str = "This study has not opened yet. Please try again later."
    paused: str = "This study is paused. Please try again later."
    closed: str = "This study has closed. Thank you for your interest."
    full: str = "This study has all the participants that it needs. Thank you for your interest."
    busy: str = "Many people are joining at once. Please wait a minute, then try again."
    in_use: str = (
        "Other people are using all the places just now. One should be free soon, "
        "so please try again in a few minutes."
    )
    check_again: str = "Try again"
    unavailable: str = "This study cannot start just now. Please try again later."
    barred: str = "You have taken a related study, so we cannot offer you this one. Thank you."
    already_started: str = (
        "This ID has already started the study. Go back to the tab or device that you used, "
        "or ask the researcher for a link."
    )
    changed: str = "This page has just been updated. Please read it again."
    bad_link: str = "This link is incomplete. Open the study again from the site that invited you."
    accept_first: str = "This is a preview. Accept the task to begin."
    participant_number: str = "Participant number"
    bad_number: str = (
        "A participant number can have letters, digits, points and hyphens, but no spaces."
    )
    number_used: str = "This participant number has been used in this study. Enter another."
    recovery: str = "To carry on where you stopped, enter your link or code. The researcher has it."
    bad_recovery: str = (
        "That link or code does not fit. Check it, or ask the researcher for a new one."
    )
    coming_back: str = "I have done an earlier part of this study"
    earlier_part: str = "Enter the link or the completion code that you were given last time."
    no_earlier_part: str = (
        "This link is for people who have done an earlier part of the study, "
        "and we cannot tell which of them you are."
    )


class EndingWording(LinkWording):
    """What the page's scripts say to somebody who comes back, and on the last screen."""

    unfinished: str = "This study has already been started on this device."
    already_finished: str = "This study has already been finished on this device."
    link_used: str = "This link belongs to somebody who has already started the study."
    not_your_link: str = "Please open the study from your own invitation."
    not_me: str = "That was somebody else"
    resume: str = "That was me: carry on"
    show_code: str = "That was me: show my code"
    interrupted: str = "In case you are interrupted"
    own_link: str = "This link brings you back to where you were. Keep it to yourself."
    stopped: str = "You have left the study. Thank you for your time."
    submit: str = "Submit"
    return_study: str = "Please return the study on the site that invited you."
    go_back: str = "Return to the site that invited you"
    saved: str = "Your answers are saved."
    finished: str = "Thank you"
    code: str = "Your completion code is"
    remember: str = "Nobody else uses this device: remember my code"
    remembered: str = "The study's link will show this code again on this device."
    forget: str = "This device is shared: forget my code"
    forgotten: str = "The link will show no codes on this device. Please note yours down."
    next_participant: str = "Next participant"
    screened_out: str = "Thank you for trying. We cannot go on with the study this time."
    unpaired: str = "We could not find you a partner in time. Thank you for waiting."
    partner_left: str = "Your partner has left, so the study ends here. Your answers are saved."
    dropped: str = "The time for your turn ran out, so your partner could not go on with you."
    part_finished: str = "You have finished this part, and your answers are saved."
    next_part: str = "The next part"
    too_early: str = "The next part has not opened yet. Please come back between these times."
    part_open: str = "The next part is open. Begin when you can do all of it without a break."
    missed: str = "The time for the next part has passed, so the study ends here. Thank you."
    opens: str = "Opens"
    closes: str = "Begin by"
    begin_part: str = "Begin the next part"
    return_by_link: str = "To come back, open this link on any device. Keep it to yourself."
    return_by_site: str = (
        "To come back, go through the site that invited you. "
        "If that fails, use this link, and keep it to yourself."
    )
    return_by_number: str = "When you come back, give the same participant number."
    earlier_claim: str = "The part that you finished still counts."
    earlier_code: str = "I still need to claim the last part"

    @field_serializer("interrupted")
    def _unless_untranslated(self, phrase: str) -> str:
        """It stands under every trial, where a study in another language must not show English."""
        return phrase if is_english(self.language) or "interrupted" in self.model_fields_set else ""
