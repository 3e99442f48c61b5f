import io

from PIL import Image

from bidaku.analysis.figures.charts import Chart


def leave_undrawn(monkeypatch):
    """Drawing takes most of a small fit's time. Each figure's file holds its title instead."""
    # Word takes only a real picture.
    Image.new("1", (1, 1)).save(pixel := io.BytesIO(), "PNG")

    def render(chart, formats):
        for each in formats:
            chart._pictures[each] = pixel.getvalue() * (each == "png") + chart.title.encode()

    monkeypatch.setattr(Chart, "_render", render)
