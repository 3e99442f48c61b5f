"""The fixed phrases with which a run begins and ends."""

from typing import Literal

from pydantic import Field

from bidaku.options import Options


class LinkWording(Options):
    """What the server writes into the page that a study's link opens."""

    language: str = Field("en", pattern=r"^[A-Za-z0-9-]{2,20}$")
    direction: Literal["ltr", "rtl"] = "ltr"
    agree: str = "I agree, and want to take part"
    decline: str = "I do not want to take part"
    declined: str = "You have not joined the study, and nothing was saved. You can close this page."
    begin: str = "Begin"
    unfinished: str = "This study has already been started on this device."
    resume: str = "That was me: carry on"
    already_finished: str = "This study has already been finished on this device."
    show_code: str = "That was me: show my code"
    needs_script: str = "This study needs JavaScript. Turn it on, then reload this page."
    draft: str = "This study has not opened yet. Please try again later."
    paused: str = "This study is paused. Please try again later."
    closed: str = "This study has closed. Thank you for your interest."
    full: str = "This study has all the participants that it needs. Thank you for your interest."
    busy: str = "Many people are joining at once. Please wait a minute, then try again."
    barred: str = "You have taken a related study, so we cannot offer you this one. Thank you."
    already_started: str = (
        "This ID has already started the study. Go back to the tab or device that you used, "
        "or ask the researcher for a link."
    )
    changed: str = "This page has just been updated. Please read it again."
    bad_link: str = "This link is incomplete. Open the study again from the site that invited you."
    accept_first: str = "This is a preview. Accept the task to begin."


class EndingWording(LinkWording):
    """What the last screen says."""

    stopped: str = "You have left the study. Thank you for your time."
    submit: str = "Submit"
    return_study: str = "Please return the study on the site that invited you."
    go_back: str = "Return to the site that invited you"
    saved: str = "Your answers are saved."
    finished: str = "Thank you"
    code: str = "Your completion code is"
    remembered: str = "The study's link will show this code again on this device."
    forget: str = "This device is shared: forget my code"
    forgotten: str = "The link will show no codes on this device. Please note yours down."
    screened_out: str = "Thank you for trying. We cannot go on with the study this time."
