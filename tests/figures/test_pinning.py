import numpy as np
import pytest
from matplotlib.image import imread

from isogloss.figures import style


def drawn(path):
    """With all that has ticks of its own: a factor, an offset, a reversed and a log axis, a bar, and 3D."""
    figure = style.new_figure(6, 3)
    figure.add_subplot(231, xlabel="x", ylabel="y").plot([0, 3e-9], [1e6, 1e6 + 1])
    figure.add_subplot(232, xlim=(0.3, -0.3), yscale="log", ylim=(1, 100), ylabel="y")
    figure.colorbar(figure.add_subplot(233).imshow(np.eye(3)), label="bar")
    figure.add_subplot(234, xlabel="x").set_aspect("equal", adjustable="datalim")
    figure.add_subplot(235, projection="3d", xlabel="x")
    style.save(figure, {"png": path}, "title", "subject")
    return imread(path)


@pytest.mark.parametrize("width", [None, 3.3])
def test_pinning_moves_no_pixel(tmp_path, monkeypatch, width):
    style.apply_style(width)
    pinned = drawn(tmp_path / "pinned.png")
    for name in ("ignore_empty_labels", "pin_layout"):
        monkeypatch.setattr(style, name, lambda _: None)
    plain = drawn(tmp_path / "plain.png")
    style.apply_style()
    np.testing.assert_array_equal(pinned, plain)
