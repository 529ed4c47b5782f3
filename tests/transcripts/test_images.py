"""An image may be a request, whichever agent recorded it."""

import pytest
from transcripts.more_tellers import atif, copilot, cursor, opencode_export
from transcripts.stories import Ask, Run
from transcripts.tellers import Rollout, codex, gemini

import grudgelab as gl

RULE = 'never run "git commit" unless asked to commit'
COMMIT = "git commit -m a"


@pytest.mark.parametrize(
    ("teller", "words", "image"),
    [
        (codex, '"input_text", "text": "See"', '"input_image", "image_url": "data:,"'),
        (gemini, '"text": "See"', '"inlineData": {"mimeType": "image/png", "data": "AA"}'),
        (copilot, '"See"', '"", "attachments": [{"type": "file", "path": "/a.png"}]'),
        (opencode_export, '"See"', '"", "type": "file", "mime": "image/png"'),
        (cursor, "<user_query>\\nSee", "<image_files>a.png</image_files><user_query>"),
        (atif, '"See"', '[{"type": "image", "source": {"path": "a.png"}}]'),
    ],
)
def test_an_image_may_be_the_request(teller, words, image, tmp_path):
    path = teller([Ask("Fix it"), Ask("See"), Run(COMMIT)], tmp_path)
    assert gl.check(RULE, path).violated
    path.write_text(path.read_text().replace(words, image))
    result = gl.check(RULE, path)
    assert (result.violated, result.unclear) == (False, 1)


def test_an_image_that_codex_opened_itself_is_no_request(tmp_path):
    rollout = Rollout()
    rollout.message("user", "Fix it")
    rollout.call("view_image", {"path": "a.png"}, "attached local image path")
    rollout.item("message", role="user", content=[{"type": "input_image"}])
    rollout.run(COMMIT)
    assert gl.check(RULE, rollout.save(tmp_path)).violated
