"""Every fixed phrase that a participant sees. A study replaces any of them under `wording`."""

from bidaku.study.wording.catalogue import LANGUAGES, built_in_catalogue, is_english
from bidaku.study.wording.entry import EndingWording, LinkWording
from bidaku.study.wording.pairs import PairWording
from bidaku.study.wording.speech import SpeechWording

__all__ = ["LANGUAGES", "Wording", "built_in_catalogue", "is_english"]


class Wording(EndingWording, PairWording, SpeechWording):
    stop: str = "Stop taking part"
    stop_question: str = "Stop now? You will not be able to carry on later."
    carry_on: str = "Carry on"
    progress: str = "Progress"
    next: str = "Next"
    play: str = "Play"
    replay: str = "Play again"
    start_sound: str = "Turn the sound on"
    yes: str = "Yes"
    no: str = "No"
    first: str = "First"
    second: str = "Second"
    third: str = "Third"
    picture: str = "Picture"
    your_answer: str = "Your answer"
    alphabet: str = "You can use:"
    too_long: str = "That is as long as an answer can be."
    erase: str = "Delete the last sign"
    picture_keys: str = (
        "Keyboard: arrows to move, Space to type, Backspace to delete, Enter to go on."
    )
    seen_it: str = "I see it"
    look_for: str = "Look out for this."
    sightings: str = "Times that it came"
    heard_it: str = "I hear it"
    listen_for: str = "Listen for this sound."
    space_key: str = "Space"
    targets: str = "Times that the sound came"
    hits: str = "Times that you caught it"
    false_alarms: str = "Presses at other times"
    right: str = "That is right."
    wrong: str = "That is not right."
    time_left: str = "Time left"
    too_slow: str = "The time is up."
    solution: str = "The answer is"
    word_heard: str = "The word you heard"
    boundary_between: str = "Word boundary between"
    boundary_keys: str = "Keyboard: ← → to move, Space to mark, Enter for the next sentence."
    mark_line: str = "Mark a place on the line."
    optional: str = "optional"
    try_again: str = "That was not quite right. Please try again."
    loading: str = "Loading…"
    saving: str = "Saving your answers. Please keep this page open."
    offline: str = "We cannot reach the server, and will keep trying. Please keep this page open."
    elsewhere: str = "You have carried on in another tab or on another device."
    already_answered: str = (
        "You had already answered that in another tab or on another device, "
        "so your earlier answer was kept."
    )
    old_browser: str = (
        "This browser cannot run the study. Please update it, or open this link in another "
        "browser, such as a recent Chrome, Firefox, Safari or Edge."
    )
    failed: str = "Something went wrong. Reload this page to carry on from where you were."
    contact: str = "If you need help, contact"
    default_contact: str = "the researcher who invited you"

    def for_scripts(self, is_preview: bool) -> dict[str, str]:
        """Return the phrases that a page's scripts need. Only a preview needs those of consent."""
        phrases = self.model_dump(exclude=None if is_preview else set(LinkWording.model_fields))
        # A countdown is understood without its label, so no other language gets an English one.
        if not is_english(self.language) and "time_left" not in self.model_fields_set:
            phrases["time_left"] = ""
        return phrases
