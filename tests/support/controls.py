"""An experimenter at the Design page's controls, who finds each by its label."""

from tests.support.design_page import settled

_FOLDED = "xpath=ancestor::details[not(@open)]/summary"


class Controls:
    def __init__(self, page, scope=None):
        self.page, self.scope = page, scope or page.locator("#controls")

    def within(self, legend):
        group = self.scope.get_by_role("group", name=legend, exact=True, include_hidden=True)
        return Controls(self.page, group.first)

    def _reach(self, found):
        """Press More until it shows."""
        while found.evaluate("(control) => !!control.closest('details:not([open])')"):
            found.locator(_FOLDED).first.click()
        return found

    def field(self, label):
        inputs = self.scope.locator("input, select, textarea")
        return self._reach(self.scope.get_by_label(label, exact=True).and_(inputs))

    def type(self, label, text):
        self.field(label).fill(text)
        self.page.keyboard.press("Tab")
        settled(self.page)

    def choose(self, label, option):
        self.field(label).select_option(label=option)
        settled(self.page)

    def tick(self, *labels, on=True):
        for label in labels:
            self.field(label).set_checked(on)
            settled(self.page)

    def press(self, name):
        self._reach(
            self.scope.get_by_role("button", name=name, exact=True, include_hidden=True)
        ).click()
        settled(self.page)
