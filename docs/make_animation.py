"""Record the README's animation of the Lab: `python -m docs.make_animation`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.serving import chromium, server


def main() -> None:
    with TemporaryDirectory() as folder, server(folder) as (url, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 690})
        page.goto(f"{url}/?preset=reversal&pace=15")
        page.get_by_text("Holm").wait_for(timeout=120_000)
        page.get_by_role("button", name="Start", exact=False).first.click()
        page.mouse.move(0, 0)
        page.get_by_role("button", name="Pause").wait_for()
        shots: list[bytes] = []
        while not (shots and page.get_by_text("Holm").count()):
            page.wait_for_timeout(200)
            shots.append(page.screenshot())
        page.wait_for_timeout(700)
        shots.append(page.screenshot())
    frames = [
        Image.open(io.BytesIO(shot)).convert("RGB").resize((960, 518), Image.Resampling.LANCZOS) for shot in shots
    ]
    palette = frames[-1].quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in (frames[-1], *frames[:-1]))
    path = Path(__file__).parents[1] / "assets" / "lab.gif"
    first.save(path, save_all=True, append_images=rest, duration=[3_000] + [150] * len(rest), loop=0)


if __name__ == "__main__":
    main()
