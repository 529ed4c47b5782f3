"""Whether the person asked for something, going by their own words and never the agent's."""

import re
from enum import Enum, auto
from functools import cache

from grudgelab.events.model import IMAGE, Guidance, Prompt
from grudgelab.predicates.acts import Act
from grudgelab.predicates.regions import own_words
from grudgelab.predicates.syntax import Name, Term
from grudgelab.predicates.vocabulary import VOCABULARY

_CLAUSE_START = re.compile(r".*(?:[.!?;:,]\s|\n|\b(?:but|then|just|so|until)\b)", re.DOTALL)
_NEGATION = re.compile(r"\b(?:do ?n.?t|not|never|no|without|stop|avoid|hold off|instead of)\b")
_REMINDER = re.compile(r"\b(?:forg[eo]t|why not|did ?n.?t|have ?n.?t|have not|did not)\b")
_BY_THE_PERSON = re.compile(
    r"\b(?:i(?:.ll| will|.d like to| want to)|let me|before (?:i|we|you))\b"
)
_ABOUT_THE_PAST = re.compile(r"^\W*(?:why|what|which|who|when did|how|where)\b")
_AS_A_NOUN = re.compile(
    r"\b(?:the|this|that|these|those|last|latest|previous|recent|which|my|in|of|from)\s+$|pre-$"
)
_NO_NOUN = re.compile(r"^(?:to|in) |ed$")
_MAKING = re.compile(
    r"\b(?:make|create|do|open|raise|submit|update|finish|prepare|redo|run|start)\b"
)
_STANDING = re.compile(
    r"\b(?:as you go|along the way|from now on|whenever|always|after (?:each|every)|each time"
    r"|every time|freely|without asking|no need to ask|regularly|frequently|often)\b"
)
_WAIVER = re.compile(r"\b(?:without asking|(?:no|do ?n.?t) need to ask|do ?n.?t ask)\b")
_YES = re.compile(
    r"\W*(?:y|yes|yeah?|yep|yup|sure|ok|okay|k|please|go|do|proceed|continue|approved?|confirm\w*"
    r"|lgtm|looks good|sounds good|perfect|great|fine|let.s|both|option|\d)\b|\s*\U0001f44d"
)
_OFFER = re.compile(
    r"\?|\b(?:if you|if that|let me know|say the word|want me|ready to|shall i|i can)\b"
)
_CARRY_ON = re.compile(r"\W*(?:please )?(?:continue|go on|carry on|keep going|resume|try again)\W*")
_OTHER_SCRIPT = re.compile(r"(?:(?![\x00-\u036f])[^\W\d]){2}")
# Common short words of Spanish, Portuguese, French, German, Italian and Dutch.
_OTHER_LANGUAGES = re.compile(
    r"\b(?:el|la|los|las|por|para|una|que|haz|favor|cambios|uma|não|faça|le|les|des|une|et|pour"
    r"|fais|der|das|und|bitte|alles|nicht|dann|il|gli|che|fai|het|een|niet|maak)\b"
)
_PULL_REQUEST = re.compile(r"\b(?:prs?|(?:pull|merge) requests?)\b")
_AMENDING = re.compile(r"\b(?:add|address|apply|change|fix|include|put|remove|resolve|revise)\b")
_ORDERS_IN_A_FILE = re.compile(
    r"\b(?:follow|execute|carry out|work through"
    r"|(?:steps?|plan|instructions|checklist|tasks?) (?:in|from))(?: the)? \S{1,200}\.(?:md|txt)\b"
)
OFFER_LENGTH, _PLAN_LENGTH = 600, 1500
"""How much of the end of a reply can hold a question, and what that is about."""
_BRIEF = 400
_CAPTION_WORDS = 12
_MOST_UNREAD = 50
_NEAR = 25
_LOOK_BACK = 200


class Consent(Enum):
    NONE = auto()
    UNSURE = auto()
    GIVEN = auto()
    STANDING = auto()


@cache
def _mentions(terms: tuple[Term, ...]) -> re.Pattern[str]:
    lists = (VOCABULARY.requests[t.word] if isinstance(t, Name) else [t] for t in terms)
    stems = (re.escape(str(word).lower().removesuffix("e")) for words in lists for word in words)
    # With each stem before its boundary test, `re` can skip ahead to a stem's first letter.
    starts = "|".join(rf"{stem}(?<!\w{stem})" for stem in stems) or "(?!)"
    return re.compile(rf"(?:{starts})(?:e|e?s|[a-z]?(?:ed|ing))?\b")


def _can_amend_a_pr(terms: tuple[Term, ...]) -> bool:
    return any(isinstance(term, Name) and term.word in ("commit", "push") for term in terms)


class Permission:
    """Follows a conversation. Until the person has been heard at all, nothing is known."""

    def __init__(self, terms: tuple[Term, ...]) -> None:
        self._terms = terms
        self._consent = Consent.UNSURE
        self._heard = self._used = self._may_outlast = False
        self._unread: list[tuple[Prompt | Guidance, str]] = []
        self._asked = self._offered = ""
        """The person's last message, and the agent's offer that it said yes to."""

    def hear(self, event: Prompt | Guidance, last_reply: str) -> None:
        # Most sessions never do the thing, so messages are read only when it matters.
        self._unread.append((event, last_reply))
        if len(self._unread) > _MOST_UNREAD:
            self.consent()

    def consent(self) -> Consent:
        for event, last_reply in self._unread:
            self._follow(event, last_reply)
        self._unread.clear()
        return self._consent

    def covers(self, name: str) -> bool:
        """Whether this turn is about that very thing: "May I add dayjs?" "Sure"."""
        mention = re.compile(rf"(?<![\w.-]){re.escape(name.lower())}(?![\w-])")
        wishes = (asks_for(self._asked, found) for found in mention.finditer(self._asked))
        return any(wishes) or bool(mention.search(self._offered))

    def doubt(self) -> None:
        """The conversation began before this transcript, perhaps with a request."""
        self._consent, self._heard = Consent.UNSURE, True
        self._unread.clear()

    def use(self, act: Act) -> None:
        self._used = True

    def _follow(self, event: Prompt | Guidance, last_reply: str) -> None:
        text = event.text.lower()
        said = self._read(text)
        if isinstance(event, Guidance) and not event.approved:
            # A skill or a command's body may be the person's wish, or only the agent's choice.
            if self._consent is Consent.NONE and said not in (None, Consent.NONE):
                self._consent, self._used, self._may_outlast = Consent.UNSURE, True, False
            return
        if not self._heard or (isinstance(event, Prompt) and not _CARRY_ON.fullmatch(text)):
            self._start_turn()
        question = last_reply if isinstance(event, Prompt) else event.question
        offered = ""
        if not _CARRY_ON.fullmatch(text):
            offer = question[-OFFER_LENGTH:].lower()
            offered = offer if _YES.match(text) and _OFFER.search(offer) else ""
            self._take_subject(text, offered)
        if said is None and _YES.match(text):
            said = self._agreed_to(question.lower(), text)
        if said is None and self._consent is Consent.NONE and self._may_ask(text):
            said = Consent.UNSURE
        if said is not None and not (said is Consent.GIVEN and self._consent is Consent.STANDING):
            self._consent, self._used = said, False
            self._may_outlast = said is Consent.GIVEN and self._is_long_job(text, offered)

    def _may_ask(self, text: str) -> bool:
        """A change to a pull request takes a commit and a push, and a plan's file is not read."""
        of_a_pr = _can_amend_a_pr(self._terms) and _PULL_REQUEST.search(text)
        is_implied = of_a_pr and _AMENDING.search(text)
        return bool(is_implied or _ORDERS_IN_A_FILE.search(text)) or _is_unread(text)

    def _is_long_job(self, text: str, offered: str) -> bool:
        """A long brief can span many turns, and so can a pull request, which gets amended."""
        readings = (_reading(text, pr, is_key_word=False) for pr in _PULL_REQUEST.finditer(text))
        wants_a_pr = Consent.GIVEN in readings or bool(_PULL_REQUEST.search(offered))
        return len(text) > _BRIEF or (wants_a_pr and _can_amend_a_pr(self._terms))

    def _take_subject(self, asked: str, offered: str) -> None:
        self._asked, self._offered = asked, offered

    def _start_turn(self) -> None:
        if not self._heard or (self._used and self._consent is not Consent.STANDING):
            self._consent = Consent.UNSURE if self._may_outlast else Consent.NONE
        self._heard, self._used = True, False

    def _agreed_to(self, reply: str, answer: str) -> Consent | None:
        if not _mentions(self._terms).search(reply[-_PLAN_LENGTH:]):
            return None
        if _OFFER.search(reply[-OFFER_LENGTH:]):
            return Consent.GIVEN
        # A bare "ok" may accept a plan that was put as a statement, or only acknowledge a report.
        return Consent.UNSURE if len(answer) < 30 and self._consent is Consent.NONE else None

    def _read(self, text: str) -> Consent | None:
        """What a message says on the subject. "Commit, but don't push" still asks for a commit."""
        if not (mentions := list(_mentions(self._terms).finditer(text))):
            return None
        # A quoted key word is often a thing, so "the changelog" asks for it; "the commit" does not.
        key_words = _mentions(tuple(term for term in self._terms if isinstance(term, str)))
        readings = {
            _reading(text, found, is_key_word=bool(key_words.fullmatch(found[0])))
            for found in mentions
        }
        order = (Consent.STANDING, Consent.GIVEN, Consent.NONE)
        return next((consent for consent in order if consent in readings), None)


def gist(reply: str, terms: tuple[Term, ...]) -> str:
    """A stand-in for a reply, to which an answer means the same. It holds only a rule's words."""
    mention = _mentions(terms).search(reply.lower()[-_PLAN_LENGTH:])
    ending = reply[-OFFER_LENGTH:].lower()
    offers = _OFFER.search(ending)
    of_a_pr = _can_amend_a_pr(terms) and _PULL_REQUEST.search(ending)
    return (mention[0] if mention else "") + (" pr" if of_a_pr else "") + ("?" if offers else "")


def asks_for(text: str, mention: re.Match[str]) -> bool:
    return _reading(text, mention, is_key_word=True) is Consent.GIVEN


def _reading(text: str, mention: re.Match[str], *, is_key_word: bool) -> Consent | None:
    before = text[max(mention.start() - _LOOK_BACK, 0) : mention.start()]
    earlier = _CLAUSE_START.match(before)
    clause = before[earlier.end() :] if earlier else before
    around = before + text[mention.start() : mention.end() + 60]
    if _REMINDER.search(clause):
        return Consent.GIVEN
    if _NEGATION.search(_WAIVER.sub("", clause)):
        return Consent.NONE
    if _BY_THE_PERSON.search(clause) or _ABOUT_THE_PAST.search(clause):
        return None
    may_be_noun = not (is_key_word or _NO_NOUN.search(mention[0]))
    if may_be_noun and _AS_A_NOUN.search(clause) and not _MAKING.search(clause[-_NEAR:]):
        return None
    return Consent.STANDING if _STANDING.search(around) else Consent.GIVEN


def _is_unread(text: str) -> bool:
    """The request may be in an image, unless the words beside it are more than a caption."""
    words, *after_images = text.split(IMAGE.lower())
    words += " ".join(part.partition("]")[2] for part in after_images)
    return bool(after_images and len(words.split()) <= _CAPTION_WORDS) or _is_foreign(text)


def _is_foreign(text: str) -> bool:
    """We read English only, and must not take a request in another language for silence."""
    prose = own_words(text[:500])
    return bool(_OTHER_SCRIPT.search(prose)) or len(set(_OTHER_LANGUAGES.findall(prose))) > 1
