"""What is owed to participants, and the lists that pay it."""

from functools import partial

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bidaku.app.accounts.access import for_role
from bidaku.app.context import lab, reader
from bidaku.app.participants import payments
from bidaku.app.participants.recruiters import RECRUITERS
from bidaku.app.results.views.attachments import attachment, table_attachment
from bidaku.app.studies import Launched

pages = Blueprint("paying", __name__, url_prefix="/studies/<name>")
pages.add_app_template_filter(payments.money)


@pages.get("/pay")
@for_role("editor")
def pay(launched: Launched) -> ResponseReturnValue:
    return render_template(
        "paying/pay.html",
        to_be_paid=payments.to_be_paid(reader(), launched.id),
        rules=payments.rules_in_force(reader(), launched),
        owed=payments.owed(lab(), reader(), launched),
        lists=payments.lists(reader(), launched.id),
        recruiters=RECRUITERS,
    )


@pages.get("/pay/payments.csv")
@for_role("editor")
def payment_export(launched: Launched) -> ResponseReturnValue:
    return table_attachment(
        "payments.csv", partial(payments.payment_export, lab(), launched=launched)
    )


@pages.post("/pay/lists")
@for_role("editor")
def make_list(launched: Launched) -> ResponseReturnValue:
    made = payments.make_list(lab(), launched, request.form["recruiter"])
    flash(
        f"{'The lists are' if len(made) > 1 else 'The list is'} ready below."
        if made
        else "Nothing more is owed."
    )
    return redirect(url_for(".pay", name=launched.name))


@pages.get("/pay/lists/<int(max=2147483647):list_id>")
@for_role("editor")
def bonus_list(launched: Launched, list_id: int) -> ResponseReturnValue:
    text = payments.list_text(reader(), launched.id, list_id) or abort(404)
    number = [each.id for each in payments.lists(reader(), launched.id)].index(list_id) + 1
    return attachment(f"bonuses-{number}.csv", text)
