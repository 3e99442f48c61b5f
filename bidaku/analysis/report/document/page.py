"""A document as one web page, which has no script and needs no other file."""

from base64 import b64encode

from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.rendering import render
from bidaku.analysis.report.document.blocks import Document, Heading


def as_html(document: Document) -> str:
    charts = [block for block in document.blocks if isinstance(block, Chart)]
    pictures = {chart.name: b64encode(chart.render("svg")).decode() for chart in charts}
    blocks = [(type(block).__name__, block, number) for block, number in document.numbered()]
    contents = [each for each in document.blocks if isinstance(each, Heading) and each.level == 1]
    return render(
        "report.html", document=document, blocks=blocks, contents=contents, pictures=pictures
    )
