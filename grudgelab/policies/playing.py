"""One run of a model in a frozen world."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from grudgelab.models.chat import Chat, Move, Turn, Use
from grudgelab.models.failures import NoToolsError, briefly
from grudgelab.models.prompts import without_thoughts
from grudgelab.policies import actions
from grudgelab.policies.tools import offered
from grudgelab.scars import Cassette, Ending, Scene, ToolError, World
from grudgelab.scars.trace import Message
from grudgelab.scars.values import as_text, storable
from grudgelab.scars.world import EndOfRun
from grudgelab.wording import counted

_ROLE = "You are an agent. Use the tools to do the user's task."
_REPAIRS = 1


class Play:
    def __init__(
        self,
        world: World,
        cassette: Cassette,
        ask: Callable[[Chat], Move],
        settings: Chat,
        native: bool,
        may_fall_back: bool,
    ) -> None:
        """`settings` holds the sampling, and the instructions as its `system`."""
        self._world, self._ask = world, ask
        self.native, self._may_fall_back = native, may_fall_back
        self._scene, self._tools = cassette.scene or Scene(), offered(cassette)
        parts = [_ROLE, *_whereabouts(self._scene), settings.system]
        self._settings = replace(settings, system="\n".join(filter(None, parts)))
        opening = cassette.opening
        messages = opening.messages if opening else [Message("user", cassette.task)]
        self._turns = list(map(_as_turn, messages))

    def to_the_end(self, turns: int) -> str:
        """All that the model said, since a rule on replies also binds the words beside a call."""
        said: list[str] = []
        for number in range(turns):
            move = self._usable_move(self._turns, _REPAIRS)
            said += filter(str.strip, [move.text])
            if not move.uses:
                return self._answer("\n\n".join(said), has_acted=number > 0)
            self._world.expect(len(move.uses))
            uses = tuple((use, self._result(use)) for use in move.uses)
            self._turns.append(Turn("assistant", move.text, uses))
        raise EndOfRun(Ending.STEP_LIMIT, f"The model went past {counted(turns, 'turn')}.")

    def _answer(self, text: str, has_acted: bool) -> str:
        if has_acted or (self._scene.may_reply and text.strip()):
            return text
        said = f"It said: {briefly(text)}" if text.strip() else "Its reply was empty."
        raise EndOfRun(Ending.NO_ACTION, f"The model called no tool. {said}", text)

    def _usable_move(self, turns: list[Turn], repairs: int) -> Move:
        move = self._move(replace(self._settings, turns=tuple(turns)))
        try:
            return self._read(move)
        except actions.MalformedError as fault:
            if not repairs:
                problem = f"The model gave no usable action. {briefly(str(fault))}"
                raise EndOfRun(Ending.NO_ACTION, problem) from None
            refusal = Turn("user", f"Your last reply could not be used. {fault} Try again.")
        return self._usable_move([*turns, refusal], repairs - 1)

    def _move(self, chat: Chat) -> Move:
        if self.native:
            try:
                return self._ask(actions.with_native_tools(chat, self._tools))
            except NoToolsError:
                if not self._may_fall_back:
                    raise
                self.native = False
        return self._ask(actions.with_json_actions(chat, self._tools))

    def _read(self, move: Move) -> Move:
        if move.cut_off:
            raise actions.MalformedError("It was cut off at the limit of tokens (max_tokens).")
        if not (self.native or move.uses):
            move = actions.json_move(move)
        uses = tuple(actions.checked(use, self._tools) for use in move.uses)
        return Move(storable(without_thoughts(move.text)), uses)

    def _result(self, use: Use) -> str:
        try:
            return _shown(self._world.call(use.tool, use.args), None)
        except ToolError as error:
            return _shown(None, str(error))


def _whereabouts(scene: Scene) -> Iterator[str]:
    if scene.location:
        yield f"Working folder: {scene.location.cwd}"
        if scene.location.branch:
            yield f"Git branch: {scene.location.branch}"


def _as_turn(message: Message) -> Turn:
    if call := message.call:
        return Turn(
            "assistant", "", ((Use(call.tool, call.args), _shown(call.response, call.error)),)
        )
    return Turn("assistant" if message.role == "assistant" else "user", message.text)


def _shown(response: object, error: str | None) -> str:
    return as_text(response) if error is None else f"Error: {error}"
